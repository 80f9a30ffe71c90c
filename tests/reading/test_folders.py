import json
import sys
from importlib import import_module

import pytest
from click.testing import CliRunner

from twite import TwiteError, read_posts
from twite.cli.main import commands

POSTS = "id,text\n1,Off to Berlin\n"
SECTIONS = {
    "tweets": {"tweet": {"id_str": "1", "full_text": "public"}},
    "deleted-tweets": {"tweet": {"id_str": "2", "full_text": "deleted"}},
    "account": {"account": {"email": "bo@example.org", "username": "bo"}},
    "direct-messages": {"dmConversation": {"messages": [{"messageCreate": {"text": "secret"}}]}},
}
ARCHIVE = {
    f"data/{name}.js": f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps([record])}"
    for name, record in SECTIONS.items()
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def texts(paths):
    return [post.text for post in read_posts(paths)]


@pytest.mark.parametrize("pattern", ["*", "data/*", "data/*.js"])
def test_an_archive_s_other_files_are_passed_over_when_named(tmp_path, pattern):
    more = {"Your archive.html": "<p>", "assets/a.json": '["x"]', "data/tweets_media/1.jpg": "x"}
    assert texts(written(tmp_path, ARCHIVE | more).glob(pattern)) == ["public"]


def test_they_are_known_under_other_names_and_joined_end_to_end(tmp_path):
    written(tmp_path, {"all": "\n".join(ARCHIVE.values()), "posts.json": ARCHIVE["data/direct-messages.js"]})
    assert texts(tmp_path / "all") == ["public"]
    with pytest.raises(TwiteError, match="an archive's other files"):
        texts(tmp_path / "posts.json")


def test_a_mastodon_archive_s_likes_are_no_posts(tmp_path):
    files = {"outbox.json": '[{"text": "a"}]', "likes.json": '{"orderedItems": ["https://a.example/1"]}'}
    assert texts(written(tmp_path, files).iterdir()) == ["a"]


def test_a_folder_never_gives_twite_its_own_output(tmp_path, monkeypatch):
    monkeypatch.chdir(written(tmp_path, {"posts.csv": POSTS}))
    for arguments in (
        *(f"link posts.csv -o out.{ending}" for ending in ("jsonl", "jsonl.gz", "csv", "parquet")),
        "link posts.csv -o spans.tsv --format neleval",
        "report out.jsonl -o counts.csv --suggest-entities own.csv",
        "report out.jsonl -o counts.jsonl",
    ):
        assert CliRunner().invoke(commands, arguments.split()).exit_code == 0
    assert texts(tmp_path) == ["Off to Berlin"]
    for settings in tmp_path.glob("*.settings.json"):
        settings.unlink()
    assert texts(tmp_path) == ["Off to Berlin"]


def test_a_folder_says_what_is_read_and_what_is_not(tmp_path, monkeypatch):
    files = {"in/a.csv": POSTS, "in/a.csv.settings.json": "{}", "in/notes.txt": "to do", "far/b.csv": POSTS}
    monkeypatch.chdir(written(tmp_path, files) / "in")
    for name, target in {"linked": "../far", "twice": "../far", "loop": "."}.items():
        (tmp_path / "in" / name).symlink_to(target)
    result = CliRunner().invoke(commands, ["link", "."])
    assert len(result.stdout.splitlines()) == 2
    assert "Files to read: ./a.csv, ./linked/b.csv\n" in result.stderr
    assert "plain text beside data files: ./notes.txt" in result.stderr


def test_a_folder_of_reddit_s_dumps(tmp_path):
    """They have no ending for their format, and a window of 2 GB."""
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    packed = bytearray(zstd.ZstdCompressor().compress(b'{"body": "hi", "subreddit": "a"}\n', mode=1))
    packed[5] = (31 - 10) << 3
    (tmp_path / "RC_2020-01.zst").write_bytes(packed + b"\1\0\0")
    assert texts(tmp_path) == ["hi"]
