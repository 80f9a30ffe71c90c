import hashlib
import json
import shutil
import zipfile

import pytest

from tests.kb_build.imitation import run_kb
from twite import TwiteError
from twite.kb.store import KnowledgeBase


@pytest.fixture(scope="module")
def packed(small_kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "small.zip"
    output = run_kb("pack", path, "--kb", small_kb.folder)
    assert hashlib.sha256(path.read_bytes()).hexdigest() in output
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_installed_kb_is_the_packed_one_and_becomes_the_default(packed, small_kb, tmp_path):
    assert "by default" in run_kb("install", packed)
    assert contents(KnowledgeBase().folder) == contents(small_kb.folder)
    run_kb("pack", tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == packed.read_bytes()
    for arguments in (("install", packed), ("pack", tmp_path / "again.zip")):
        with pytest.raises(TwiteError, match="--overwrite"):
            run_kb(*arguments)
        run_kb(*arguments, "--overwrite")


def test_from_an_address(server, packed, small_kb, tmp_path):
    server.files["small.zip"], server.faults = packed.read_bytes(), ["", "drop"]
    address, checksum = f"{server.address}/small.zip?download=1", hashlib.sha256(packed.read_bytes())
    run_kb("install", address, "--out", tmp_path / "kb", "--sha256", checksum.hexdigest())
    assert contents(tmp_path / "kb") == contents(small_kb.folder)
    with pytest.raises(TwiteError, match="SHA-256"):
        run_kb("install", address, "--out", tmp_path / "other", "--sha256", "0" * 64)
    with pytest.raises(TwiteError, match="404"):
        run_kb("install", f"{server.address}/missing.zip", "--out", tmp_path / "other")
    assert [path.name for path in tmp_path.iterdir()] == ["kb"]


def with_manifest(entries, **changes):
    stored = json.dumps(json.loads(entries["manifest.json"]) | changes).encode()
    sums = entries["SHA256SUMS"] + f"{hashlib.sha256(stored).hexdigest()}  manifest.json\n".encode()
    return entries | {"manifest.json": stored, "SHA256SUMS": sums}


def listing(name, size=0):
    return {name: {"size": size, "spot_checksum": 0, "checksum": 0}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda entries: entries | {"title.npy": entries["title.npy"][:-1] + b"?"},
            "title.npy does not match",
        ),
        (lambda entries: entries | {"title.npy": bytes(1 << 20)}, "wrong size"),
        (lambda entries: entries | {"../outside.txt": b"x"}, "no part of a KB"),
        (lambda entries: with_manifest(entries, files=listing("../outside.npy")), "damaged"),
        (lambda entries: with_manifest(entries, subfolder=".."), "damaged"),
        (lambda entries: with_manifest(entries, version=99), "newer format"),
        (lambda entries: {"notes.txt": b"x"}, "not made by"),
        (lambda entries: {name: each for name, each in entries.items() if name != "senses.npy"}, "senses"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(packed, small_kb, tmp_path, change, message):
    with zipfile.ZipFile(packed) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name, content in change({name: good.read(name) for name in good.namelist()}).items():
            bad.writestr(name, content)
    out = shutil.copytree(small_kb.folder, tmp_path / "home" / "kb")
    with pytest.raises(TwiteError, match=message):
        run_kb("install", tmp_path / "bad.zip", "--out", out, "--overwrite")
    assert (list(out.parent.iterdir()), contents(out)) == ([out], contents(small_kb.folder))


def test_a_cut_or_missing_file_is_named(packed, tmp_path):
    (tmp_path / "cut.zip").write_bytes(packed.read_bytes()[:-500])
    for name, message in (("cut.zip", "cut.zip is damaged"), ("none.zip", "none.zip.*No such file")):
        with pytest.raises(TwiteError, match=message):
            run_kb("install", tmp_path / name, "--out", tmp_path / "kb")
