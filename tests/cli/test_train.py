import json

import pytest

from twite import Linker, TwiteError
from twite.base import packaged


def write_gold(path, count):
    """Posts of a user to whom "Washington" is always the state."""
    texts = [
        f"{verb} Washington {when}"
        for verb in ("back in", "leaving", "rain in", "flying to")
        for when in range(count)
    ]
    mentions = [
        {"start": text.index("W"), "end": text.index("W") + 10, "title": "Washington (state)"}
        for text in texts
    ]
    path.write_text(
        "\n".join(
            json.dumps({"text": text, "mentions": [m]}) for text, m in zip(texts, mentions, strict=True)
        )
    )


def test_a_refitted_model_learns_the_users_sense_and_keeps_the_rest(twite, tmp_path, linker):
    write_gold(tmp_path / "gold.jsonl", 25)
    assert twite("train", "gold.jsonl", "--out", "mine.json").returncode == 0
    text = "Barack Obama arrives in Washington tonight"
    refitted = json.loads(twite("link", "--text", text, "--model", "mine.json").stdout)["mentions"]
    assert [mention.title for mention in linker.link(text).mentions] == ["Barack Obama", "Washington, D.C."]
    assert [mention["title"] for mention in refitted] == ["Barack Obama", "Washington (state)"]


def test_too_little_gold_is_refused(twite, tmp_path):
    write_gold(tmp_path / "gold.jsonl", 1)
    assert "only 4 gold links" in twite("train", "gold.jsonl", "--out", "mine.json").stderr
    assert not (tmp_path / "mine.json").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer format"),
        ({"local": None}, "damaged"),
        ({"full": {"mean": [], "scale": [], "layers": []}}, "wrong sizes"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, builtin_kb, change, message):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(packaged.RANKER.read_bytes()) | change))
    with pytest.raises(TwiteError, match=message):
        Linker(builtin_kb, model=tmp_path / "model.json")
