import random

import msgspec
import pytest

from twite import Post
from twite.linking.collection import Collection, sample_of

FOOTBALL = [
    "Enner Valencia scores again for Ecuador against Qatar at the World Cup",
    "What a header by Enner Valencia, Ecuador lead 2-0",
    "Enner Valencia is the captain that Ecuador needed today",
    "Moisés Caicedo and Enner Valencia were the best players on the pitch",
    "Ecuador beat Qatar in the opening match thanks to Enner Valencia",
    "Pervis Estupiñán crosses and Enner Valencia finishes",
]
SHORT = "Valencia with his second goal of the night"
UNRELATED = [
    "Microsoft shares fell after the earnings call",
    "Taylor Swift announced three more dates in Toronto",
    "Heavy rain is expected across Kerala this weekend",
    "just finished Breaking Bad for the third time",
    "The Senate passed the bill late on Tuesday",
    "NASA delayed the launch again",
]


def title_of(linker, text):
    return linker.link(text).mentions[0].title


def test_a_collection_explains_its_short_names(linker):
    assert title_of(linker.adapted_to([*FOOTBALL, SHORT]), SHORT) == "Enner Valencia"
    first_name = "Enner is unstoppable today"
    assert title_of(linker.adapted_to([*FOOTBALL, first_name]), first_name) == "Enner Valencia"
    assert title_of(linker, first_name) is None


def test_the_explanation_says_when_the_collection_decided(linker):
    explaining = linker.adapted_to(FOOTBALL).with_options(explain=True)
    [decided], [plain] = (
        explaining.link(text).mentions for text in ("Enner is unstoppable", "I love Microsoft")
    )
    assert "The collection decided" in decided.explanation.summary
    assert "The collection decided" not in plain.explanation.summary


def test_a_country_means_its_team_only_in_a_collection_on_sport(linker):
    text = "Ecuador beat Qatar 2-0"
    [decided, *_] = linker.adapted_to(FOOTBALL).with_options(explain=True).link(text).mentions
    assert decided.title == "Ecuador national football team"
    assert "The collection decided" in decided.explanation.summary
    assert title_of(linker, text) == title_of(linker.adapted_to(UNRELATED), text) == "Ecuador"


def test_unrelated_posts_change_no_link(linker):
    adapted = linker.adapted_to(UNRELATED)
    for text in [*UNRELATED, "Justin from accounting brought cake", "we took the train to Valencia"]:
        assert [each.title for each in adapted.link(text).mentions] == [
            each.title for each in linker.link(text).mentions
        ]


def test_one_post_does_not_spread_to_a_plain_other_sense(linker):
    trips = [f"day {day} of our holiday in Valencia, the beaches are lovely" for day in range(30)]
    assert title_of(linker.adapted_to([FOOTBALL[0], *trips]), trips[0]) == "Valencia"


def test_what_is_learned_does_not_depend_on_order_or_batches(linker):
    posts = [Post(text) for text in FOOTBALL + UNRELATED]
    apart = Collection.of(linker.observe([post]) for post in reversed(posts))
    assert (
        apart == linker.learn(posts) == msgspec.msgpack.decode(msgspec.msgpack.encode(apart), type=Collection)
    )


def test_a_post_is_linked_alike_alone_and_in_a_batch(linker):
    texts = [*FOOTBALL, SHORT, *UNRELATED]
    together = [post.mentions for post in linker.adapted_to(texts).link_many(texts)]
    assert together == [linker.adapted_to(texts).link(text).mentions for text in texts]


def test_the_sample_is_bounded_and_the_same_in_any_order_or_parts():
    posts = [Post(f"post {number % 700}", lang=random.Random(number).choice("ab")) for number in range(1000)]
    sample = sample_of(posts, 50)
    assert len({post.text for post in sample}) == len(sample) == 50
    assert sample_of(reversed(posts), 50) == sample
    assert sample_of([*sample_of(posts[:300], 50), *sample_of(posts[300:], 50)], 50) == sample


def test_adapting_needs_many_posts(linker):
    with pytest.raises(ValueError, match="many posts"):
        linker.adapted_to("one text")
