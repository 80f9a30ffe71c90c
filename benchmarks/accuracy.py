"""The accuracy and calibration of `joint` on the test sets, and their plot.

python -m benchmarks.accuracy

The links are left in work/, so that another scorer can check them.
"""

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.gold_sets import TITLES, linked_set, scored
from benchmarks.running import print_markdown
from training.paths import REPOSITORY, SAMPLE_KB, WORK
from twite import LinkedPost, Linker
from twite.base import packaged
from twite.evaluation.calibration import judged_links
from twite.evaluation.gold import GoldPost
from twite.evaluation.report import Report
from twite.writing.record_lines import record_line

HEADER = ("P", "R", "F1", "95% interval", "Candidate recall", "Calibration error")
Linked = tuple[list[GoldPost], list[LinkedPost]]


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


def plot(results: dict[str, Linked], linker: Linker) -> None:
    figure, (curves, calibration) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
    for name, (gold, linked) in results.items():
        report = scored(gold, linked, linker)
        assert report.links
        judged = judged_links(gold, linked, handles=report.scores_handles)
        confidence, is_right = np.array(sorted(judged, key=lambda link: -link[0])).T
        right = is_right.cumsum()
        recall, precision = 100 * right / report.links.wanted, 100 * right / np.arange(1, len(right) + 1)
        curves.plot(recall[30:], precision[30:], "-o", markevery=[-1], label=TITLES[name])
        fifths = np.array_split(np.arange(len(confidence)), 5)
        means = ([values[each].mean() for each in fifths] for values in (confidence, is_right))
        calibration.plot(*means, "o-", label=TITLES[name])
    curves.set(xlabel="Recall, %", ylabel="Precision, %", xlim=(0, 100), ylim=(60, 101))
    curves.set_title("As --min-confidence falls to the default (dots)")
    calibration.plot([0.4, 1], [0.4, 1], ":", color="grey")
    calibration.set(xlabel="Mean confidence of each fifth of the links", ylabel="Share that are right")
    calibration.set_title("Calibration")
    for axes in (curves, calibration):
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left" if axes is curves else "upper left")
    figure.savefig(REPOSITORY / "docs" / "images" / "precision-recall.png", dpi=100)


def main() -> None:
    for kb, linker in (("Built-in", Linker(packaged.BUILTIN_KB)), ("Sample", Linker(SAMPLE_KB))):
        results = {name: linked_set(name, linker) for name in TITLES}
        rows = [[TITLES[name], *figures(scored(*each, linker))] for name, each in results.items()]
        for name, (_, linked) in results.items():
            (WORK / f"linked-{name}-{kb.lower()}.jsonl").write_bytes(b"".join(map(record_line, linked)))
        for name in list(TITLES)[:-1]:
            alone = scored(*linked_set(name, linker, alone=True), linker)
            rows.append([f"{TITLES[name]}, `--context post`", *figures(alone)])
        marked = scored(*linked_set("recent-en", linker, lang="en"), linker)
        rows.append([f"{TITLES['recent-en']}, marked as English", *figures(marked)])
        pairs = list(zip(*results["recent-other"], strict=True))
        for code in sorted({str(gold.post.lang) for gold, _ in pairs}):
            own = map(list, zip(*(pair for pair in pairs if pair[0].post.lang == code), strict=True))
            rows.append([f"Recent, `{code}` only", *figures(scored(*own, linker))])
        print_markdown(f"{kb} KB", ("Set", *HEADER), rows)
        if linker.kb.is_builtin:
            plot({name: each for name, each in results.items() if name != "meij"}, linker)


if __name__ == "__main__":
    main()
