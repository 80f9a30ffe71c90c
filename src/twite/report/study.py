"""The steps of a report, in order. Each leaves tables in the corpus's database for the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from twite.kb.store import KnowledgeBase
from twite.reading.linked import LinkedCorpus, open_linked, settings_beside
from twite.report.audit import audit
from twite.report.comparison import compare
from twite.report.correction import Correction, correct
from twite.report.counts import count
from twite.report.selection import Question, Selection, select


class Study(NamedTuple):
    corpus: LinkedCorpus
    paths: Sequence[str]
    selection: Selection
    correction: Correction | None
    remarks: list[str]


@contextmanager
def open_study(
    paths: Sequence[str],
    question: Question,
    gold: Path | None = None,
    kb: Path | None = None,
    audits: bool = False,
) -> Iterator[Study]:
    """Groups are always audited, since a difference between them may be only the linker's."""
    with open_linked(paths) as corpus:
        selection = select(corpus, question)
        count(corpus)
        correction = (
            correct(corpus, selection, gold, KnowledgeBase(kb or _kb_used(paths[0]))) if gold else None
        )
        remarks = [" ".join(each.remarks) for each in (selection, correction) if each]
        if question.compare:
            compare(corpus, selection, bool(gold))
        if audits or selection.groups:
            remarks += audit(corpus)
        yield Study(corpus, paths, selection, correction, remarks)


def _kb_used(path: str) -> Path | None:
    """The KB that the posts were linked with, if it is still there."""
    match settings_beside(path):
        case {"linker": {"kb": {"folder": str(folder)}}} if Path(folder).is_dir():
            return Path(folder)
    return None
