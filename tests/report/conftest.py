import json

import pytest
from click.testing import CliRunner

from tests.report.corpus import POSTS, write
from twite.cli.report import report as command


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs the command in this process, and gives the rows that it prints. Its notes are in `report.said`."""
    monkeypatch.chdir(tmp_path)

    def report(*arguments, posts=POSTS, path=None):
        path = path or write(tmp_path / "a [1]*.jsonl", posts)
        result = CliRunner().invoke(
            command, [str(path), *map(str, arguments)], standalone_mode=False, catch_exceptions=False
        )
        report.said, report.printed = result.stderr, result.stdout
        return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]

    return report


@pytest.fixture
def table(report):
    def table(*columns, posts=POSTS, path=None, **options):
        arguments = []
        for name, values in options.items():
            option = "--" + {"types": "type", "kinds": "kind"}.get(name, name).replace("_", "-")
            for value in values if isinstance(values, list) else [values]:
                arguments += [option] if value is True else [option, value]
        rows = report(*arguments, posts=posts, path=path)
        table.remarks = report.said
        return [tuple(row[name] for name in columns) for row in rows]

    return table
