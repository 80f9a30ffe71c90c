import pytest
from click.testing import CliRunner

from twite.cli.main import commands


@pytest.fixture
def link(tmp_path, monkeypatch):
    """Runs `twite link` in this process, in the test's own folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(commands, ["link", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
