import json
import os
import pty
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "twite", "link"]
MANY = "".join(f"Liverpool beat Arsenal {number} times, says @nytimes in Paris\n" for number in range(3000))


def test_text_gives_a_record_and_one_note(twite):
    result = twite("link", "--text", "Barack Obama lands in Berlin")
    assert [mention["qid"] for mention in json.loads(result.stdout)["mentions"]] == ["Q76", "Q64"]
    assert "built-in KB" in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_terminal_gets_a_table_without_the_posts_escape_codes():
    reader, terminal = pty.openpty()
    subprocess.run([*COMMAND, "--text", "\x1b[2J flying to Berlin"], stdout=terminal, check=True)
    shown = os.read(reader, 10_000).decode()
    assert "https://en.wikipedia.org/wiki/Berlin" in shown
    assert "Confidence" in shown
    assert "\x1b" not in shown


def test_workers_change_nothing(twite, tmp_path):
    """The padding makes a few posts into a file of several parts."""
    posts = ({"text": text, "padding": "x" * 20_000} for text in MANY.splitlines()[:500])
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    one, two = (twite("link", "posts.jsonl", "--workers", workers).stdout for workers in (1, 2))
    assert one == two
    assert [json.loads(line)["id"] for line in one.splitlines()] == [str(number) for number in range(1, 501)]


def test_a_live_stream_is_answered_line_by_line():
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text in ("first", "second"):
            process.stdin.write(f"{text}\n".encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["text"] == text


def test_head_ends_it_quietly(tmp_path, small_kb):
    (tmp_path / "posts.txt").write_text(MANY)
    command = [*COMMAND, tmp_path / "posts.txt", "--kb", small_kb.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_bad_line_is_named_and_the_stream_goes_on(twite):
    result = twite("link", "-", stdin='{"text": "fine"}\n{"text": 5}\n{"text": "too"}\n')
    assert result.returncode == 3
    assert "standard input, line 2: the text is not a string" in result.stderr
    assert [json.loads(line)["row"] for line in result.stdout.splitlines()] == [1, 3]


def test_output_replaces_nothing_unasked(twite, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "hi"}\n')
    (tmp_path / "bad.jsonl").write_text("broken\n")
    assert twite("link", "in.jsonl", "-o", "out.jsonl").returncode == 0
    assert "--overwrite" in twite("link", "in.jsonl", "-o", "out.jsonl").stderr
    assert "also the input" in twite("link", "in.jsonl", "-o", "in.jsonl", "--overwrite").stderr
    assert twite("link", "bad.jsonl", "-o", "out.jsonl", "--overwrite").returncode == 1
    assert (
        tmp_path / "out.jsonl"
    ).read_text() == '{"id":"1","text":"hi","mentions":[],"lang":"en","row":1}\n'
    assert len(list(tmp_path.iterdir())) == 4


def test_rejects_and_settings_lie_beside_the_result(twite, tmp_path, builtin_kb):
    (tmp_path / "in.csv").write_text("id,text,lang,date\n1,hi,en,soon\n2,a,b,c,d\n3,hola,es,2020-01-31\n")
    result = twite("link", "in.csv", "-o", "out.jsonl", "--min-confidence", "0.6")
    assert result.returncode == 3
    for told in ("text = text, id = id, time = date", "not be read: 1", "rejected: 1"):
        assert told in result.stderr
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 2
    reject = json.loads((tmp_path / "out.jsonl.rejects.jsonl").read_text())
    assert (reject["line"], reject["row"], "5 cells" in reject["reason"]) == (3, 2, True)
    settings = json.loads((tmp_path / "out.jsonl.settings.json").read_text())
    assert settings["linker"]["kb"]["build_id"] == builtin_kb.manifest.build_id
    assert (settings["linker"]["min_confidence"], settings["counts"]["rejected"]) == (0.6, 1)

    (tmp_path / "in.csv").write_text("id,text\n1,hi\n")
    assert twite("link", ".", "-o", "out.jsonl", "--overwrite").returncode == 0
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 1
    assert not (tmp_path / "out.jsonl.rejects.jsonl").exists()


def test_a_later_files_columns_are_checked_first(twite, tmp_path):
    (tmp_path / "a.csv").write_text("text\nhi\n")
    (tmp_path / "b.csv").write_text("text,tweet\nhi,ho\n")
    result = twite("link", "a.csv", "b.csv")
    assert (result.returncode, result.stdout) == (1, "")
    assert "b.csv: the text could be text or tweet; name it with --text-column" in result.stderr


def test_the_model_runtime_reports_to_nobody(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([*COMMAND, "--text", "Paris"], env=environment, check=True, capture_output=True)
    # With its telemetry on, it keeps a device id and a queue of events in the home folder.
    assert not list(tmp_path.rglob("*nnx*"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "--text"),
        (["missing.txt"], 1, "no file missing.txt"),
        (["--text", "a", "--method", "best"], 2, "unknown method"),
        (["--text", "a", "--kb", "nowhere"], 1, "no KB folder"),
        (["--text", "a", "--model", "nowhere"], 1, "cannot read the model"),
        (["--text", "a", "-o", "a.xlsx"], 2, "does not write"),
        (["--text", "a", "--engine", "ray"], 2, "Parquet parts"),
        (["--text", "a", "-o", "no/where.jsonl"], 1, "cannot write"),
    ],
)
def test_errors(twite, arguments, status, message):
    result = twite("link", *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_linking_loads_no_heavy_library():
    script = "import sys, twite; twite.Linker().link('Paris'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "twite.linker" in loaded
    assert loaded.isdisjoint({"torch", "duckdb", "pyarrow", "wordfreq", "twite.kb_build"})


@pytest.mark.parametrize("arguments", [["a.jsonl"], ["."], ["-"], ["a.jsonl", "-o", "/dev/stdout"]])
def test_standard_output_is_never_an_input(tmp_path, arguments):
    (path := tmp_path / "a.jsonl").write_text('{"text": "hi"}\n')
    with path.open("ab") as output, path.open() as same:
        result = subprocess.run(
            [*COMMAND, *arguments], stdin=same, stdout=output, stderr=subprocess.PIPE, cwd=tmp_path
        )
    assert (result.returncode, path.read_text()) == (1, '{"text": "hi"}\n')
    assert b"also the input" in result.stderr


def test_output_into_the_input_folder_is_not_read_back(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "hi"}\n' * 3000)
    with (tmp_path / "results.jsonl").open("wb") as output:
        subprocess.run([*COMMAND, "."], stdout=output, cwd=tmp_path, timeout=60, check=True)
    assert len((tmp_path / "results.jsonl").read_text().splitlines()) == 3000
