"""The examples in the docs, run in order in a copy of the examples folder, and the docs' links."""

import csv
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Code, and the output that the page shows directly below it.
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
INSTALL = re.compile(r"pip install \S+ && ")
# These install, download, need large data or run until stopped. Ray and the servers have tests of their own.
NOT_RUN = re.compile(r"pip install|python -m|twite (kb build|serve|label)|--engine ray|bilstm|^cd ")
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text()) and page.stem != "models"]
# Not the whole folder, since a reader who follows the docs leaves results in it.
EXAMPLES = ["posts.csv", "gold.jsonl", "football/posts.csv", "football/labels.jsonl"]


def on_a_terminal(command, **options):
    """The exit status, and all that a reader would see."""
    screen, terminal = pty.openpty()
    seen = b""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal, **options
    ) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux ends a terminal's output
            while part := os.read(screen, 1 << 16):
                seen += part
    os.close(screen)
    return process.returncode, seen.decode()


def shows(output, shown):
    """Whether the shown lines follow each other in the output. An … stands for anything left out."""

    def squeezed(text):
        # A progress bar redraws its line, and only the last drawing stays.
        text = re.sub(r"in [\d.]+ s\b", "in some seconds", text)
        lines = (line.rpartition("\r")[2].split() for line in text.replace("\r\n", "\n").split("\n"))
        return [" ".join(words) for words in lines if words]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in squeezed(shown)
    )
    return bool(re.search(f"^{pattern}", "\n".join(squeezed(output)) + "\n", re.MULTILINE))


def table_rows(text):
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        yield from (dict(zip(header, row, strict=True)) for row in rows)


def is_rounded(shown, row):
    """Whether a page's row is a file's, but for its other columns and its last digits."""

    def agrees(cell, value):
        try:
            return abs(float(cell) - float(value)) <= 0.51 * 10 ** -len(cell.partition(".")[2])
        except ValueError:
            return cell == value

    return all(name in row and agrees(cell, row[name]) for name, cell in shown.items())


def test_shown_output_must_match():
    assert shows("a  1\r\nb 2\r\nc 3\r\n", "a 1\n…\nc …\n")
    assert not shows("a 1\nb 2\nc 3\n", "a 1\nc 3\n")
    assert not shows("a 12\n", "a 1\n")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, tmp_path, request):
    folder = tmp_path / "examples"
    for name in EXAMPLES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "examples" / name, folder / name)
    text = page.read_text()
    if page.stem == "service":
        text = text.replace("http://127.0.0.1:8000/", str(request.getfixturevalue("client").base_url))
    elif page.stem == "python":
        pytest.importorskip("spacy", reason="needs the spacy extra")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "*",
    }
    for language, code, shown in BLOCK.findall(text):
        lines = "\n".join(line for line in INSTALL.sub("", code).splitlines() if not NOT_RUN.search(line))
        command = (
            ["bash", "-eo", "pipefail", "-c", lines] if language == "sh" else [sys.executable, "-c", code]
        )
        status, output = on_a_terminal(command, cwd=folder, env=environment)
        assert status == 0, f"{code}\n{output}"
        assert not lines.strip() or shows(output, shown), f"{code}\n{output}"
    if page.stem == "tutorial":
        written = [
            row for path in folder.glob("*.csv") for row in csv.DictReader(path.open(encoding="utf-8-sig"))
        ]
        assert len(rows := list(table_rows(text))) > 5
        assert [shown for shown in rows if not any(is_rounded(shown, row) for row in written)] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CREDITS.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
