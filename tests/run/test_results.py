import json
import os
import stat
from pathlib import Path

import pytest

from twite.base.files import written_whole
from twite.config import OPTIONS
from twite.run.checkpoint import Checkpoint


@pytest.fixture(autouse=True)
def posts(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "in Berlin"}\nbroken\n')
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(
    ("name", "mode"), [("out.jsonl", 0o600), ("out.csv.gz", 0o640), ("out.parquet", 0o664)]
)
def test_a_replaced_result_keeps_its_mode_and_nothing_beside_it_is_more_open(link, monkeypatch, name, mode):
    Path(name).touch()
    Path(name).chmod(mode)
    record, seen = Checkpoint.record, []
    monkeypatch.setattr(
        Checkpoint, "record", lambda *both: seen.append(mode_of(both[0].folder)) or record(*both)
    )
    link("in.jsonl", "-o", name, "--overwrite", status=3)
    assert [mode_of(name + end) for end in ("", ".settings.json", ".rejects.jsonl")] == [mode] * 3
    assert seen == [0o700]


def test_rejects_that_were_made_private_stay_so(link):
    link("in.jsonl", "-o", "out.jsonl", status=3)
    Path("out.jsonl.rejects.jsonl").chmod(0o600)
    link("in.jsonl", "-o", "out.jsonl", "--overwrite", status=3)
    assert (mode_of("out.jsonl"), mode_of("out.jsonl.rejects.jsonl")) == (0o644, 0o600)


def test_any_commands_file_is_private_while_it_replaces_a_private_one(tmp_path):
    (path := tmp_path / "counts.csv").touch(0o600)
    with written_whole(path, overwrite=True) as file:
        assert mode_of(file.fileno()) == 0o600
    with written_whole(tmp_path / "new.csv"):
        pass
    assert (mode_of(path), mode_of(tmp_path / "new.csv")) == (0o600, 0o644)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out.unfinished/thesis.txt", "chapter one"),
        ("out.unfinished/state.json", '{"version": 1, "job": {}}'),
        ("out.unfinished", "a file"),
        ("out.settings.json", '{"version": 1, "theme": "dark"}'),
        ("out.settings.json", "[]"),
        ("out.rejects.jsonl", '{"text": "set aside by hand"}\n'),
    ],
)
def test_what_twite_did_not_write_is_left_alone(link, name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content)
    before = sorted(Path().rglob("*"))
    refusal = link("in.jsonl", "-o", "out", "--overwrite", "--restart", status=1).stderr
    assert "is in the way" in refusal
    assert (Path(name).read_text(), sorted(Path().rglob("*"))) == (content, before)


def stop_after_a_checkpoint(link):
    Path("in.txt").write_text("hi\n" * 1100)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("twite.run.results.Result.publish", lambda *_: os.rmdir("missing"))
        assert "posts are saved" in link("in.txt", "-o", "out", status=1).stderr


def test_a_file_that_the_user_put_in_the_work_folder_stays(link):
    stop_after_a_checkpoint(link)
    Path("out.unfinished/notes.txt").write_text("mine")
    link("in.txt", "-o", "out")
    assert os.listdir("out.unfinished") == ["notes.txt"]


@pytest.mark.parametrize(("version", "said"), [(99, "newer format (99)"), (0, "format version 0")])
def test_other_versions_of_checkpoints_and_settings_are_refused_by_name(link, version, said):
    def change(path):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"version": version}))

    stop_after_a_checkpoint(link)
    change(Path("out.unfinished/state.json"))
    assert said in link("in.txt", "-o", "out", status=1).stderr
    link("in.txt", "-o", "out", "--restart")
    change(Path("out.settings.json"))
    assert said in link("in.txt", "-o", "out", "--overwrite", status=1).stderr


def test_every_option_of_the_linker_is_in_the_settings(link):
    link("--text", "hi", "-o", "out")
    assert set(json.loads(Path("out.settings.json").read_text())["linker"]) == {"twite", "kb", *OPTIONS}
