import pytest

from tests.report.corpus import POSTS, write
from twite.reading.linked import open_linked
from twite.report import counts
from twite.report.selection import Question, remarks, select


@pytest.fixture
def table(tmp_path):
    def table(*columns, posts=POSTS, path=None, **question):
        with open_linked([str(path or write(tmp_path / "a [1]*.jsonl", posts))]) as corpus:
            selection = select(corpus, Question(**question))
            rows = [
                dict(zip(counts.header(selection), row, strict=True))
                for row in counts.count_rows(corpus, selection)
            ]
        table.remarks = " ".join(remarks(selection))
        return [tuple(row[name] for name in columns) for row in rows]

    return table
