"""Small files as other tools write them, against the right results in `expected.json`."""

import json
from pathlib import Path

import pytest

from twite import read_posts

FILES = Path(__file__).with_name("files")
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_it_is_read_with_no_options(name):
    for post, expected in zip(read_posts(FILES / name), EXPECTED[name]["posts"], strict=True):
        fields = dict(expected)
        assert (post.created_at or "").startswith(fields.pop("created_at", ""))
        assert all(mention in post.text for mention in fields.pop("links", ()))
        assert {field: getattr(post, field) for field in fields} == fields
