"""The examples in the docs, run in order in a copy of the examples folder, and the docs' links."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These install, download, need large data or run until stopped. Ray and the servers have tests of their own.
NOT_RUN = re.compile(r"pip install|python -m|twite (kb build|serve|label)|--engine ray|bilstm|^cd ")
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text()) and page.stem != "models"]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, request):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text = page.read_text()
    if page.stem == "tutorial":
        shared = request.getfixturevalue("shared")
        shutil.copy(shared / "exports" / "kaggle-airline.csv", folder / "Tweets.csv")
        with gzip.open(shared / "corpora" / "stocknet.jsonl.gz") as lines:
            (folder / "stocknet.jsonl.gz").write_bytes(gzip.compress(b"".join(islice(lines, 1000))))
    elif page.stem == "service":
        text = text.replace("http://127.0.0.1:8000/", str(request.getfixturevalue("client").base_url))
    elif page.stem == "python":
        pytest.importorskip("spacy", reason="needs the spacy extra")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "*",
    }
    for language, code in BLOCK.findall(text):
        lines = "\n".join(line for line in code.splitlines() if not NOT_RUN.search(line))
        command = (
            ["bash", "-eo", "pipefail", "-c", lines] if language == "sh" else [sys.executable, "-c", code]
        )
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{code}\n{result.stderr}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CREDITS.md"], ids=lambda page: page.name)
def test_links(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
