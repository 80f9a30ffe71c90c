import json
import resource
import signal
import subprocess
import sys
import time

import pyarrow.parquet as pq
import pytest

COUNT = 6000
QUICK = ["--method", "prior", "--tagger", "dictionary"]
LINES = [
    json.dumps({"text": f"Berlin to Paris {n % 4000}", "n": n}) if n % 2500 else "broken"
    for n in range(1, COUNT + 1)
]
CONTENT = "\n".join(LINES) + "\n"


def command(*arguments):
    return [sys.executable, "-m", "twite", "link", *arguments]


def stopped(folder, arguments, how):
    """A run that is stopped after a checkpoint, as it waits for the rest of its input."""
    with subprocess.Popen(
        command("-", *arguments), cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdin.write("\n".join(LINES[:3500]).encode() + b"\n")
        process.stdin.flush()
        while not list(folder.glob("*.unfinished/state.json")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(how)
        assert process.wait() != 0
        assert b"Traceback" not in process.stderr.read()


def with_a_full_disk(folder, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    return subprocess.run(command(*arguments), cwd=folder, preexec_fn=limit, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("how", "ending", "method"),
    [
        (signal.SIGKILL, "jsonl", QUICK),
        (signal.SIGINT, "csv.gz", ["--method", "collective", "--tagger", "dictionary"]),
    ],
)
def test_a_stopped_run_goes_on_to_the_same_result(twite, tmp_path, how, ending, method):
    options = [*method, "--keep", "n", "--workers", "1"]
    stopped(tmp_path, ["-o", f"out.{ending}", *options], how)
    assert not (tmp_path / f"out.{ending}").exists()
    changed = twite("link", "-", "-o", f"out.{ending}", *options, stdin=CONTENT.replace("Paris 7", "Rome 7"))
    assert "the input has changed" in changed.stderr
    assert "Going on after" in twite("link", "-", "-o", f"out.{ending}", *options, stdin=CONTENT).stderr
    twite("link", "-", "-o", f"whole.{ending}", *options, stdin=CONTENT)
    for beside in ("", ".rejects.jsonl"):
        assert (tmp_path / f"out.{ending}{beside}").read_bytes() == (
            tmp_path / f"whole.{ending}{beside}"
        ).read_bytes()
    assert not list(tmp_path.glob("*.unfinished"))


def test_a_full_disk_loses_nothing_and_changes_are_refused(twite, tmp_path, small_kb):
    (tmp_path / "in.jsonl").write_text(CONTENT)
    run = ["in.jsonl", "-o", "out.parquet", *QUICK]
    assert "posts are saved" in with_a_full_disk(tmp_path, *run).stderr
    assert "--min-confidence has changed" in twite("link", *run, "--min-confidence", "0.9").stderr
    assert "the KB has changed" in twite("link", *run, "--kb", small_kb.folder).stderr
    (tmp_path / "in.jsonl").write_text(CONTENT[:-10] + CONTENT[-10:].replace("0", "1"))
    assert "the input has changed" in twite("link", *run).stderr
    (tmp_path / "in.jsonl").write_text(CONTENT)
    assert "Going on after" in twite("link", *run, "--workers", "2").stderr
    assert pq.read_table(tmp_path / "out.parquet")["row"].to_pylist() == [
        n for n in range(1, COUNT + 1) if n % 2500
    ]


def test_restart_begins_again(twite, tmp_path):
    (tmp_path / "in.jsonl").write_text(CONTENT)
    with_a_full_disk(tmp_path, "in.jsonl", "-o", "out.jsonl", *QUICK)
    (tmp_path / "in.jsonl").write_text(LINES[0])
    assert twite("link", "in.jsonl", "-o", "out.jsonl", "--restart").returncode == 0
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 1
