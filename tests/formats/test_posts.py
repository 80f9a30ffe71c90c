import gzip

import pytest

from twite import TwiteError, read_posts


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content)
    return [(post.id, post.text) for post in read_posts(tmp_path / name, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "café\n\nb\u2028c\n".encode()),
        ("windows.txt", "\ufeffcafé\r\n\r\nb\u2028c".encode()),
        ("old-mac.txt", "café\r \rb\u2028c\r".encode()),
        ("packed.txt.gz", gzip.compress("café\n\nb\u2028c\n".encode())),
        ("records.jsonl", '{"text": "café"}\n\n{"id": 3, "text": "b\u2028c", "likes": 2}\n'.encode()),
        ("records", '\ufeff{"text": "café", "mentions": null}\r\n{"id": "3", "text": "b\u2028c"}'.encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, name, content) == [("1", "café"), ("3", "b\u2028c")]


def test_long_ids_stay_exact(tmp_path):
    assert read(tmp_path, "a.jsonl", b'{"id": 1234567890123456789, "text": ""}') == [
        ("1234567890123456789", "")
    ]


def test_text_that_looks_like_json_can_be_read_as_text(tmp_path):
    assert read(tmp_path, "a.txt", b"{hugs} to all") == [("1", "{hugs} to all")]
    assert read(tmp_path, "a.txt", b'{"a"}', format="text") == [("1", '{"a"}')]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"text": "b', "line 2"),
        ("a.jsonl", b'{"tweet": "a"}', "line 1.*text"),
        ("a.jsonl", b'{"id": 1.2e18, "text": "a"}', "line 1.*id"),
        ("a.jsonl", b'{"text": "a", "mentions": [{"start": 0, "end": 5}]}', "line 1.*outside its text"),
        ("a.jsonl", b'{"text": "a", "x": ' + b"[" * 100_000, "line 1"),
        ("a.txt", "ok\ncafé".encode("cp1252"), "line 2.*UTF-8"),
        ("a.txt", "hello".encode("utf-16-le"), "line 1.*UTF-8"),
        ("a.txt.gz", gzip.compress(b"hello")[:-6], "cannot read"),
        ("a.csv", b"id,text\n1,hi", "is a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(TwiteError, match=message):
        read(tmp_path, name, content)
