"""One post of each kind that linkers get wrong. `[[text|title|title]]` marks the right links."""

import re
from pathlib import Path

import pytest

from twite import Post

MARK = re.compile(r"\[\[(.*?)\]\]")
CASES = [line.split("\t") for line in Path(__file__).with_name("posts.tsv").read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("kind", "marked"), CASES, ids=[kind for kind, _ in CASES])
def test_marked_posts(linker, kind, marked):
    text, wanted = "", []
    for place, part in enumerate(MARK.split(marked)):
        name, *titles = part.split("|") if place % 2 else [part]
        if place % 2:
            wanted.append((len(text), len(text) + len(name), titles or [name]))
        text += name
    mentions = linker.link(text).mentions
    for start, end, titles in wanted:
        touching = [each for each in mentions if each.start < end and start < each.end]
        if titles == ["!"]:
            assert not touching
        elif links := [(each.start, each.end, each.title) for each in touching if each.linked]:
            assert links in [[(start, end, title)] for title in titles]
        else:
            assert "" in titles, f"{text[start:end]} is not linked"


@pytest.mark.parametrize(
    ("platform", "handle", "title"),
    [
        (None, "@Delta", "Delta Air Lines"),
        ("x", "@Delta", "Delta Air Lines"),
        ("tiktok", "@Delta", None),
        ("mastodon", "@delta@cats.example", None),
        ("bluesky", "@delta.bsky.social", None),
        ("bluesky", "@washingtonpost.com", "The Washington Post"),
    ],
)
def test_a_handle_belongs_to_its_platform(linker, platform, handle, title):
    [mention] = linker.link(Post(f"thanks to {handle} for this", platform=platform)).mentions
    assert (mention.text, mention.title) == (handle, title)


def test_a_full_name_explains_a_first_name_in_its_post(linker):
    mentions = linker.link("Erling Haaland scored twice tonight, and Erling could have had four").mentions
    assert [mention.title for mention in mentions] == ["Erling Haaland"] * 2


def test_the_date_picks_an_events_edition(linker):
    def title_in(year):
        post = Post("Can't wait for the World Cup to kick off next week", created_at=f"{year}-06-01T10:00:00")
        return linker.link(post).mentions[0].title

    assert (title_in(2022), title_in(2026)) == ("2022 FIFA World Cup", "2026 FIFA World Cup")
