import pandas as pd
import polars as pl
import pytest

from twite import TwiteError, link_column

TEXTS = ["Barack Obama lands in Berlin", None, "nothing here", "off to Rome"]


def test_pandas_keeps_the_index(linker):
    frame = pd.DataFrame({"post": [*TEXTS, float("nan"), pd.NA]}, index=list("abcdef"))
    table = link_column(frame["post"], linker)
    assert list(zip(table.index, table["position"], table["title"], strict=True)) == [
        ("a", 0, "Barack Obama"),
        ("a", 0, "Berlin"),
        ("d", 3, "Rome"),
    ]
    assert len(frame.join(table)) == 7
    assert link_column(frame["post"][1:3], linker).dtypes.equals(table.dtypes)


def test_polars(linker):
    table = link_column(pl.Series(TEXTS), linker)
    assert table.select("position", "qid").rows() == [(0, "Q76"), (0, "Q64"), (3, "Q220")]
    assert link_column(pl.Series([None]), linker).schema == table.schema


def test_anything_else_is_refused():
    with pytest.raises(TwiteError, match="not a DataFrame"):
        link_column(pd.DataFrame({"post": TEXTS}))


def test_a_notebook_shows_a_post_as_text(linker):
    shown = linker.link("<script>x</script> 🎉 off to Berlin")._repr_html_()
    assert "&lt;script&gt;" in shown
    assert ">Berlin</mark>" in shown
    assert 'href="https://en.wikipedia.org/wiki/Berlin"' in shown


def test_the_linker_adapts_to_the_column_unless_told_not_to(linker, monkeypatch):
    seen = []
    monkeypatch.setattr(linker, "adapted_to", lambda posts: seen.append([it.text for it in posts]) or linker)
    link_column(pl.Series(TEXTS), linker, context="post")
    link_column(pl.Series(TEXTS), linker)
    assert seen == [list(filter(None, TEXTS))]
    with pytest.raises(TwiteError, match="not 'file'"):
        link_column(pl.Series(TEXTS), linker, context="file")
