"""The accuracy and calibration of `joint` on the test sets, with three KBs, and its plot.

python -m benchmarks.accuracy
"""

import shutil
import tempfile
from pathlib import Path

import duckdb
import matplotlib.pyplot as plt
import numpy as np

from benchmarks.running import print_markdown
from training.paths import REPOSITORY, SAMPLE_KB, SHARED, WORK
from twite import Linker
from twite.base import packaged
from twite.evaluation.calibration import judged_links
from twite.evaluation.gold import read_gold
from twite.evaluation.report import Report, evaluate_linker
from twite.kb.store import KnowledgeBase
from twite.kb_build.compile import compile_kb

SETS = {
    "TweekiGold": SHARED / "gold/test/tweekigold.jsonl",
    "NEEL 2016": SHARED / "gold/test/neel2016.jsonl",
    "Meij": SHARED / "gold/test/meij.jsonl",
}
SCALED_KB = WORK / "sample-kb-times-40"


def build_scaled_kb() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for table in ("entities", "links", "classes"):
            shutil.copyfile(SHARED / "kb" / f"{table}.parquet", Path(folder) / f"{table}.parquet")
        aliases = duckdb.read_parquet(str(SHARED / "kb" / "aliases.parquet"))
        aliases.select("* replace (count * 40 as count)").write_parquet(f"{folder}/aliases.parquet")
        compile_kb(Path(folder), SCALED_KB)


def figures(report: Report) -> list[object]:
    assert report.links
    assert report.f1_interval
    return [
        report.links.precision,
        report.links.recall,
        report.links.f1,
        "{:.1f} to {:.1f}".format(*report.f1_interval),
        report.candidate_recall or "",
        "" if report.calibration_error is None else f"{report.calibration_error:.3f}",
    ]


def plot(kb: KnowledgeBase) -> None:
    figure, (curves, calibration) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
    for name in ("TweekiGold", "NEEL 2016"):
        gold = read_gold(SETS[name], kb)
        default = evaluate_linker(gold, Linker(kb))
        assert default.links
        linked = list(Linker(kb, min_confidence=0.02).link_many(each.post for each in gold))
        judged = judged_links(gold, linked, handles=default.scores_handles)
        confidence, is_right = np.array(sorted(judged, key=lambda link: -link[0])).T
        right = is_right.cumsum()
        (line,) = curves.plot(
            100 * right[30:] / default.links.wanted,
            (100 * right / np.arange(1, len(right) + 1))[30:],
            label=name,
        )
        curves.plot(default.links.recall, default.links.precision, "o", color=line.get_color())
        bins = [np.minimum(confidence * 5, 4).astype(int) == number for number in range(5)]
        calibration.plot(
            [confidence[each].mean() for each in bins],
            [is_right[each].mean() for each in bins],
            "o-",
            label=name,
        )
    curves.set(
        xlabel="Recall, %",
        ylabel="Precision, %",
        xlim=(0, 100),
        ylim=(50, 101),
        title="As --min-confidence falls (dots: the default)",
    )
    calibration.plot([0, 1], [0, 1], ":", color="grey")
    calibration.set(
        xlabel="Mean confidence, in five bins", ylabel="Share of links that are right", title="Calibration"
    )
    for axes in (curves, calibration):
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left" if axes is curves else "upper left")
    figure.savefig(REPOSITORY / "docs" / "images" / "precision-recall.png", dpi=100)


def main() -> None:
    if not SCALED_KB.exists():
        build_scaled_kb()
    sample = KnowledgeBase(SAMPLE_KB)
    linkers = {
        "Sample KB": Linker(sample),
        "Sample KB, anchors times 40": Linker(SCALED_KB),
        "Built-in KB": Linker(packaged.BUILTIN_KB),
        "Sample KB, gold spans": Linker(sample, tagger="given"),
    }
    print_markdown(
        "joint",
        ("Set", "Setting", "P", "R", "F1", "95% interval", "Candidate recall", "Calibration error"),
        (
            [name, setting, *figures(evaluate_linker(read_gold(path, sample), linker))]
            for name, path in SETS.items()
            for setting, linker in linkers.items()
            if name != "Meij" or setting == "Sample KB"
        ),
    )
    plot(sample)


if __name__ == "__main__":
    main()
