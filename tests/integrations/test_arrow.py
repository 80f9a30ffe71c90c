import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from twite import Linker, TwiteError, link_arrow
from twite.integrations import arrow

TEXTS = ["Barack Obama lands in Berlin", None, "nothing here"]
PAGE = Path(__file__).parents[2] / "docs" / "guides" / "clusters.md"


def qids(batch, column="mentions"):
    return [[mention["qid"] for mention in row] for row in batch[column].to_pylist()]


@pytest.mark.parametrize("make", [pa.record_batch, pa.table])
def test_each_row_gets_its_mentions(make):
    batch = make({"n": [1, 2, 3], "text": TEXTS})
    linked = link_arrow(batch)
    assert (type(linked), linked.select(["n", "text"])) == (type(batch), batch)
    assert qids(linked) == [["Q76", "Q64"], [], []]
    assert link_arrow(batch.slice(0, 0)).schema == linked.schema


def test_a_linker_is_loaded_and_adapted_once_for_its_options(monkeypatch):
    loads, samples = [], []
    monkeypatch.setattr(arrow, "Linker", lambda **options: loads.append(options) or Linker(**options))
    monkeypatch.setattr(Linker, "adapted_to", lambda linker, sample: samples.append(sample) or linker)
    for _ in range(3):
        linked = link_arrow(pa.table({"post": TEXTS}), "post", into="names", sample=TEXTS, explain=True)
    assert (loads, samples) == ([{"explain": True}], [(TEXTS[0], TEXTS[2])])
    assert linked["names"][0][0]["explanation"]["summary"].as_py()


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ({"text": TEXTS}, "not a dict"),
        (pa.table({"body": TEXTS}), "name one of body"),
        (pa.table({"text": TEXTS, "mentions": TEXTS}), "with into="),
        (pa.table({"text": [[1]]}), "not text"),
    ],
)
def test_refusals(batch, message):
    with pytest.raises(TwiteError, match=message):
        link_arrow(batch)


@pytest.mark.parametrize("library", ["pyspark", "dask", "datasets"])
def test_the_guides_recipe(library, tmp_path):
    if not find_spec(library):
        pytest.skip(f"needs {library}")
    if library == "pyspark" and not shutil.which("java"):
        pytest.skip("needs Java on the PATH")
    pq.write_table(pa.table({"n": [1, 2, 3], "text": TEXTS}), tmp_path / "posts.parquet")
    [recipe] = (
        code for code in re.findall(r"```py\n(.*?)```", PAGE.read_text(), re.DOTALL) if library in code
    )
    on_loopback = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # so that Java starts sooner
        "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "cache"),
    }
    subprocess.run([sys.executable, "-c", recipe], cwd=tmp_path, env=os.environ | on_loopback, check=True)
    assert qids(pq.read_table(tmp_path / "linked.parquet").sort_by("n")) == [["Q76", "Q64"], [], []]
