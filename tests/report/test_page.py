import html
import re
from pathlib import Path

import pytest

from tests.report import test_correction
from tests.report.corpus import POSTS, marked, post, write

HOSTILE = "</svg><script>alert(1)</script><img src=//a.invalid/x onerror=alert(2)>"
# The boxes of all that is drawn, by selector.
BOXES = """selector => [...document.querySelectorAll(selector)]
    .map(each => each.getBoundingClientRect().toJSON())
    .filter(box => box.width)"""


@pytest.fixture
def written(report):
    """The page's text, with a bar between table cells."""

    def written(posts, *arguments):
        report("-o", "a.html", "--overwrite", *arguments, posts=posts)
        written.html = Path("a.html").read_text()
        body = re.sub(r"</t[hd]>", "|", written.html.partition("<body>")[2])
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())

    return written


def place(name, lat, lon, posts):
    about = {"type": "LOC", "kind": "city", "lat": lat, "lon": lon}
    return [marked(f"{name}{n}", name, (name, name, about)) for n in range(posts)]


def test_the_page_runs_no_post(written, page, tmp_path):
    hostile = post("9", f"JFK Texas {HOSTILE}", mood=HOSTILE)
    hostile["mentions"][0] |= {"qid": "Q1", "title": "<b>$x^$</b>", "url": "javascript:alert(3)"}
    written([*POSTS, hostile], "--compare", "mood")
    page.goto((tmp_path / "a.html").as_uri())
    for part in (HOSTILE, "<b>$x^$</b>", "Kennedy Airport"):
        assert part in page.locator("body").text_content()
    assert page.locator("script, img, b, a[href^=javascript]").count() == 0


def test_the_totals_are_sums_of_the_table(written, report):
    posts = POSTS + place("Nowhereville", None, None, 1)
    text, rows = written(posts), report(posts=posts)
    mentions, addressed = (sum(row[name] for row in rows) for name in ("mentions", "addressed"))
    assert f"Entities|{len(rows)}| Mentions|{mentions}| Unlinked names|2| Addressed|{addressed}|" in text
    assert sum(row["type"] == "LOC" for row in rows) == 4
    assert "Places mentioned: 4. With coordinates, and so on a map: 3." in text


def test_an_empty_corpus(written):
    assert "No entity is mentioned." in written([])
    assert "No post has a time." in written([{"text": "Ann", "mentions": [{"title": "Ann Alt"}]}])


def timeline(written, times):
    text = written([post(str(n), "JFK", None, time) for n, time in enumerate(times)])
    return text, re.search(r'aria-label="Kennedy Airport: ([\d, ]+)"', written.html)[1]


def test_one_instant_is_one_peak(written):
    text, bars = timeline(
        written, ["2025-02-03T12:00:00Z", "2025-02-03T07:00:00-05:00", "2025-02-03T21:00:00+09:00"]
    )
    assert bars == "3"
    assert "Times follow UTC" in text


def test_a_span_of_minutes_keeps_its_first_and_last_post(written):
    times = ["2025-02-03T12:00:00", *["2025-02-03T12:02:10"] * 2000, "2025-02-03T12:04:30"]
    text, bars = timeline(written, times)
    assert bars == "1, 0, 2000, 0, 1"
    assert "Posts per minute" in text


def test_a_few_posts_over_a_week_are_counted_by_day(written):
    assert timeline(written, [f"2025-02-0{day}T12:00:00" for day in (1, 1, 3, 6)])[1] == "2, 0, 1, 0, 0, 1"


def test_a_wrong_date_is_left_out_and_told(written):
    text, bars = timeline(written, ["2020-01-01", "2020-01-03", "0001-01-01", "1970-01-01", None])
    assert bars == "1, 0, 1"
    assert (
        "Posts with no time: 1. Posts left out of this chart, since their times lie far from all others: 2."
        in text
    )


def test_intervals_comparison_and_audit_fit_every_size(written, page, tmp_path):
    gold = write(tmp_path / "gold.jsonl", test_correction.GOLD)
    extra = [
        each | {"side": "press" * 9, "created_at": "2025-02-03"} for each in place("Oslo", 59.9, 10.7, 3)
    ]
    text = written(test_correction.POSTS + extra, "--gold", gold, "--compare", "side")
    for part in (
        "fans 50.0% (4",
        "more labels would halve",
        "side: press Ann Alt † 50.0% against",
        "differs between",
    ):
        assert part in text
    page.goto((tmp_path / "a.html").as_uri())
    for media, width in (("screen", 1200), ("screen", 390), ("print", 680)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert max(box["right"] for box in page.evaluate(BOXES, "svg, td, span, p, text")) <= width
        assert min(box["width"] for box in page.evaluate(BOXES, ".row svg")) > 200


def test_the_maps_share_a_scale_and_labels_cover_no_dot(written, page, tmp_path):
    cities = [("Boston", 42.36, -71.06, 36), ("Providence", 41.82, -71.41, 9), ("Paris", 48.86, 2.35, 9)]
    cities += [("London", 51.5, -0.12, 4), ("Brussels", 50.85, 4.35, 4), ("Hartford", 41.76, -72.67, 1)]
    assert "36 posts" in written([each for city in cities for each in place(*city)])
    radii = {name: float(radius) for radius, name in re.findall(r'r="([\d.]+)"><title>(\w+)', written.html)}
    assert radii["Paris"] == radii["Providence"] == radii["Boston"] / 2 == radii["Hartford"] * 3
    page.goto((tmp_path / "a.html").as_uri())
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        labels, dots = page.evaluate(BOXES, ".label"), page.evaluate(BOXES, ".dot")
        assert len(labels) >= 4
        assert min(label["height"] for label in labels) >= 10
        for one, other in ((label, dot) for label in labels for dot in dots):
            assert any(
                one[a] >= other[b] or other[a] >= one[b] for a, b in (("left", "right"), ("top", "bottom"))
            )
