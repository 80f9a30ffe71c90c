import pytest

from tests.report.corpus import POSTS, post, write
from twite.reading.linked import open_linked
from twite.report.page import render
from twite.report.selection import Question, select

HOSTILE = "</svg><script>alert(1)</script><img src=//a.invalid/x onerror=alert(2)>"


@pytest.fixture
def shown(page, tmp_path):
    def shown(posts):
        with open_linked([str(write(tmp_path / "a.jsonl", posts))]) as corpus:
            (tmp_path / "a.html").write_text(render(corpus, select(corpus, Question()), "a.jsonl"))
        page.goto((tmp_path / "a.html").as_uri())
        return " ".join(page.locator("body").text_content().split())

    return shown


def test_the_page_has_every_part_and_runs_no_post(shown, page):
    hostile = post("9", f"JFK Texas {HOSTILE}")
    hostile["mentions"][0] |= {"qid": "Q1", "title": "<b>$x^$</b>", "url": "javascript:alert(3)"}
    text = shown([*POSTS, hostile])
    for part in ("Posts7", "Distinct entities5", "LOC1010100.0%4", "Kennedy Airport", "Zork 2", HOSTILE):
        assert part in text
    assert page.locator("svg").count() == 4
    assert page.locator("svg text", has_text="<b>$x^$</b>").count() >= 1
    assert page.locator("script, img, b, a[href^=javascript]").count() == 0


def test_an_empty_corpus(shown, page):
    assert "No entity is mentioned." in shown([])
    assert page.locator("svg").count() == 0


def test_a_corpus_with_no_times_or_just_one(shown):
    assert "No post has a time." in shown([post("1", "JFK")])
    assert "Posts per hour" in shown(
        [post("1", "JFK", None, "2020-01-01"), post("2", "JFK", None, "0001-01-01")]
    )
