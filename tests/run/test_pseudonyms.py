import json
import os
from pathlib import Path

import pytest

SECRET = "zelda"
POSTS = [
    {"id": f"https://cats.example/@{SECRET}/{number}", "author": author, "text": text, "who": author}
    for number, (author, text) in enumerate(
        [(SECRET, "Barack Obama in Chicago"), (SECRET, "Obama in Chicago"), ("link", "Obama speaks")]
    )
]


@pytest.fixture(autouse=True)
def posts(tmp_path):
    (tmp_path / f"{SECRET}.jsonl").write_text("".join(json.dumps(post) + "\n" for post in POSTS))
    (tmp_path / f"{SECRET}-2.jsonl").write_text(f'{{"text": "hi"}}\n{{"{SECRET}": 5}}\n{SECRET}\n')


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_no_file_holds_an_id_an_author_or_a_files_name(link):
    options = ["--keep", "who", "--method", "collective", "--explain", "--pseudonymise"]
    result = link(f"{SECRET}.jsonl", f"{SECRET}-2.jsonl", "-o", "out.jsonl", *options, status=3)
    assert "not anonymous" in result.stderr
    written = {path.name: path.read_text() for path in Path().glob("out*")}
    assert sorted(written) == ["out.jsonl", "out.jsonl.rejects.jsonl", "out.jsonl.settings.json"]
    assert SECRET not in "".join(written.values())
    posts = [json.loads(line) for line in written["out.jsonl"].splitlines()]
    assert posts[0]["author"] == posts[1]["author"] == posts[1]["who"] != posts[2]["author"]
    assert len({post["id"] for post in posts}) == 4
    swayed_by = {
        id_ for post in posts for each in post["mentions"] for id_ in each["explanation"].get("posts", ())
    }
    assert set() < swayed_by <= {post["id"] for post in posts}
    rejects = [json.loads(line) for line in written["out.jsonl.rejects.jsonl"].splitlines()]
    assert [(each["file"], each["line"]) for each in rejects] == [
        (posts[3]["file"], 2),
        (posts[3]["file"], 3),
    ]


def test_codes_repeat_only_with_the_same_key(link):
    def authors(*options):
        return {post["author"] for post in records(link(f"{SECRET}.jsonl", "--pseudonymise", *options))}

    assert authors().isdisjoint(authors())
    assert authors("--key", "study.key") == authors("--key", "study.key") != authors("--key", "other.key")
    assert os.stat("study.key").st_mode & 0o077 == 0


def test_a_password_is_no_key(link):
    Path("weak.key").write_text("hunter2\n")
    assert "not a key" in link(f"{SECRET}.jsonl", "--pseudonymise", "--key", "weak.key", status=1).stderr
    assert "--pseudonymise" in link(f"{SECRET}.jsonl", "--key", "weak.key", status=2).stderr


def test_posts_that_share_a_rounded_id_stay_apart(link):
    Path("in.csv").write_text("id,author,text\n5.7E+17,ana,hi\n5.7E+17,ben,ho\n7,ana,hm\n7,ana,hm\n")
    first, second, third, fourth = (post["id"] for post in records(link("in.csv", "--pseudonymise")))
    assert (first != second, third) == (True, fourth)


def test_a_run_goes_on_with_the_key_that_it_began_with(link):
    Path("in.csv").write_text("author,text\n" + "ana,hi\n" * 1100)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("twite.run.results.Result.publish", lambda *_: os.rmdir("missing"))
        link("in.csv", "-o", "out", "--pseudonymise", status=1)
    assert os.stat("out.unfinished").st_mode & 0o077 == 0
    assert "--pseudonymise or its key has changed" in link("in.csv", "-o", "out", status=1).stderr
    assert "Going on" in link("in.csv", "-o", "out", "--pseudonymise").stderr
    assert len({json.loads(line)["author"] for line in Path("out").read_text().splitlines()}) == 1
