import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

from tests.browsers import browser, browser_name, new_page, page  # noqa: F401
from tests.running_service import started
from tests.tables import write_tables
from twite import Linker
from twite.base import packaged
from twite.kb.store import KnowledgeBase
from twite.kb_build.compile import compile_kb

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_user_kb(tmp_path, monkeypatch):
    monkeypatch.delenv("TWITE_KB", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("TWITE_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "gold").is_dir():
        pytest.skip("needs the third-party data in ../shared, which is not in the repository")
    return folder


@pytest.fixture(scope="session")
def small_kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    compile_kb(write_tables(folder / "tables"), folder / "kb", core_list=None)
    return KnowledgeBase(folder / "kb")


@pytest.fixture(scope="session")
def builtin_kb():
    return KnowledgeBase(packaged.BUILTIN_KB)


@pytest.fixture(scope="session")
def linker(builtin_kb):
    return Linker(builtin_kb)


@pytest.fixture
def twite(tmp_path):
    """Runs the command in the test's own folder."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "twite", *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=120
        )
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def client():
    with started("serve", "--workers", "1") as running:
        yield running
    assert running.log == ""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A whole run fails if a test file gives no test, unless it skipped itself for lack of an extra."""
    narrowed = config.args_source == pytest.Config.ArgsSource.ARGS or config.option.lf or config.option.ignore
    found = {item.path for item in items} | _skipped_files
    if not narrowed and (missed := sorted(set(Path(__file__).parent.rglob("test_*.py")) - found)):
        raise pytest.UsageError(f"these test files were not collected: {', '.join(map(str, missed))}")


def pytest_collectreport(report):
    if not report.passed:
        _skipped_files.add(Path(__file__).parents[1] / report.fspath)


_skipped_files = set()
