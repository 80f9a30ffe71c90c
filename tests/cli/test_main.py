import copy
import json
import os
import pty
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from twite.base.terminal import safe_for_terminal
from twite.cli import main

TEXT = "in Berlin \x1b]0;hello\x07 \x9b2J \r \u202e"


@pytest.mark.parametrize("out", [[], ["-o", "/dev/stdout"]])
def test_no_control_character_reaches_a_terminal(out):
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "twite", "link", "--text", TEXT, "--format", "csv", *out]
    subprocess.run(command, stdout=terminal, check=True)
    shown = os.read(reader, 10_000).decode().replace("\r\r\n", "\n")
    assert "Q64" in shown
    assert set(shown).isdisjoint("\x1b\x07\x9b\r\u202e")


def test_json_on_a_terminal_still_means_the_same():
    reader, terminal = pty.openpty()
    with open(terminal, "wb") as file:
        safe_for_terminal(file).write(json.dumps(TEXT, ensure_ascii=False).encode())
        shown = os.read(reader, 1000).decode()
    assert (shown.isascii(), json.loads(shown)) == (True, TEXT)


@pytest.mark.parametrize(
    "arguments", [["link", "in.csv", "--text-column", "body"], ["link", "\x1b[2J"], ["kb", "info", "\x1b[2J"]]
)
def test_no_control_character_is_in_an_error(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("text,\x1b[2J\x9b\nhi,ho\n")
    result = CliRunner().invoke(main.commands, arguments, color=True)
    assert "[2J" in result.stderr
    assert set(result.stderr).isdisjoint("\x1b\x9b")


def test_on_windows_only_the_names_of_files_are_expanded(tmp_path, monkeypatch):
    given = {}
    link = copy.deepcopy(main.link)
    link.callback = given.update
    windows = SimpleNamespace(**vars(os) | {"name": "nt", "environ": {}})
    for module in (main, click.core):
        monkeypatch.setattr(module, "os", windows)
    monkeypatch.setattr(main, "commands", click.Group(commands=[link]))
    monkeypatch.setattr(main.signal, "signal", lambda *_: None)
    monkeypatch.setattr(
        sys, "argv", ["twite", "link", "*.csv", "[1].txt", "--text", "$PATH *", "-o", "~/out"]
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name in ("b.csv", "a.csv", "1.txt", "[1].txt"):
        (tmp_path / name).touch()
    with pytest.raises(SystemExit):
        main.main()
    assert given["files"] == ("a.csv", "b.csv", "[1].txt")
    assert (given["texts"], given["out"]) == (("$PATH *",), str(tmp_path / "out"))
