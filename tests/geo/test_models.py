import json
import random

import pytest

from twite import Post, TwiteError
from twite.geo import evaluation, training
from twite.geo.examples import Example, words_of
from twite.geo.locating import locate
from twite.geo.model import LocationModel
from twite.geo.origins import OriginColumns
from twite.geo.pipeline import Linking, examples_of

HOMES = {"lakeshore": (41.88, -87.63), "bayou": (29.76, -95.37), "drizzle": (47.61, -122.33)}


def examples(authors, *, telling_words=True):
    """Each author uses their town's word, or else mentions a place near it."""
    chance, made = random.Random(authors), []
    for author in range(authors):
        word, (lat, lon) = list(HOMES.items())[author % 3]
        for number in range(4):
            text = " ".join(chance.sample(["so", "tired", "lunch", "now", "lol"], 3) + [word] * telling_words)
            places = [] if telling_words or number else [locate(lat + 0.05, lon)]
            made.append(Example(f"{author}-{number}", f"{authors}-{author}", text, places, locate(lat, lon)))
    return made


def accuracy(model, test):
    return evaluation.evaluate(model, test).per_author["state_accuracy"]


def test_places_follow_the_text():
    example = Example("1", None, "Concert! http://t.co/x", [locate(34.044, -118.266)])
    assert words_of(example, with_places=True) == ["concert", "in Los Angeles, California", "in California"]


@pytest.mark.parametrize("learner", ["linear", "bilstm"])
def test_a_model_learns_words_and_survives_its_file(learner, tmp_path):
    if learner == "bilstm":
        pytest.importorskip("torch", reason="needs the geo extra")
    (tmp_path / "model").write_bytes(training.train(examples(60), learner, "none", 0).to_bytes())
    figure = accuracy(LocationModel.load(tmp_path / "model"), examples(30))
    assert (figure.value, figure.interval, figure.majority) == (100, (100, 100), 33.3)


@pytest.mark.parametrize(("places", "is_right"), [("none", False), ("names", True), ("coordinates", True)])
def test_linked_places_tell_what_the_words_do_not(places, is_right):
    model = training.train(examples(60, telling_words=False), "linear", places, 0)
    assert (accuracy(model, examples(30, telling_words=False)).value > 90) == is_right


@pytest.mark.parametrize(
    ("lat", "lon", "message"),
    [
        (40.8, None, "longitude is missing"),
        (-73.9, 40.8, "look swapped"),
        (-118.2, 34.0, "look swapped"),
        (240, -73.9, "out of range"),
        ("north", -73.9, "not a number"),
    ],
)
def test_bad_coordinates_name_their_row(lat, lon, message):
    with pytest.raises(TwiteError, match=f"row 7 .*{message}"):
        examples_of([Post("hi", "a", row=7, kept={"lat": lat, "lon": lon})], OriginColumns(), None)


@pytest.mark.parametrize(("again", "states"), [(False, ["Texas"]), (True, ["Illinois"])])
def test_a_linked_file_keeps_its_links_unless_a_kb_is_named(builtin_kb, again, states):
    stored = [
        {"type": "LOC", "title": "Houston", "kind": "city", "lat": 29.76, "lon": -95.37, "confidence": 1}
    ]
    post = Post("We landed in Chicago", "1", kept={"mentions": stored, "row": 1})
    (example,) = examples_of([post], None, Linking(lambda: builtin_kb, 1, again))
    assert [place.state for place in example.places] == states


def test_training_authors_are_left_out_of_the_scores():
    seen, unseen = examples(60), examples(30)
    model = training.train(seen, "linear", "none", 0)
    shouted = [each._replace(author=f"@{each.author}") for each in seen[:20]]
    mixed, only_seen = evaluation.evaluate(model, shouted + unseen), evaluation.evaluate(model, seen)
    assert (mixed.authors, mixed.training_authors, mixed.scored_on_training_authors) == (30, 5, False)
    assert (only_seen.authors, only_seen.scored_on_training_authors) == (60, True)
    assert "60-1" not in repr(model.description)


@pytest.mark.parametrize(("version", "message"), [(0, "version 0"), (3, "newer format")])
def test_unknown_versions_are_refused(tmp_path, version, message):
    model = training.train(examples(9), "linear", "none", 0)
    model.description.version = version
    (tmp_path / "model").write_bytes(model.to_bytes())
    with pytest.raises(TwiteError, match=message):
        LocationModel.load(tmp_path / "model")


def test_the_commands(twite, tmp_path):
    rows = [
        f'{each.author};{each.text};"{each.origin.lat}";{each.origin.lon}'.replace(".", ",")
        for each in examples(9)
    ]
    (tmp_path / "in.csv").write_text(
        "\n".join(["user;text;Latitude;Longitude", *rows, "x;in Paris;48,85;2,35", "y;hi;;"])
    )
    assert (
        "row 38 (id 38): the coordinates are missing" in twite("geo", "train", "in.csv", "--out", "m").stderr
    )
    assert (
        "1 from outside the United States"
        in twite("geo", "train", "in.csv", "--out", "m", "--skip-missing").stderr
    )
    scores = json.loads(twite("geo", "evaluate", "in.csv", "--model", "m", "--skip-missing").stdout)
    assert (scores["authors"], scores["per_post"]["city_accuracy"]["value"]) == (9, 100)
    linked = twite("link", "-", stdin='{"text": "off to Seattle", "author": "zed"}').stdout
    guess = json.loads(twite("geo", "predict", "-", "--model", "m", "--per", "author", stdin=linked).stdout)
    assert (guess["author"], guess["state"], guess["city"]) == ("zed", "Washington", "Seattle, Washington")
    assert "not a model" in twite("geo", "predict", "in.csv", "--model", "in.csv").stderr
