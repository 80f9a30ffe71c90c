"""Adapting the shipped ranker to a user's own gold."""

from collections.abc import Sequence
from dataclasses import replace

from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch, batches_of
from twite.linking.candidates import open_candidates
from twite.linking.features import local_evidence
from twite.linking.methods.joint.fitting import LabelledRows, Schedule, fit, joined, labelled_rows
from twite.linking.methods.joint.ranker import Ranker, add_context
from twite.linking.methods.joint.stored import load_ranker
from twite.linking.taggers.bundled import BundledTagger
from twite.records import Post
from twite.text.tokenizer import Tokenizer


def refit(gold_sets: Sequence[tuple[Sequence[Post], bool]], kb: KnowledgeBase) -> Ranker:
    """Each set of posts comes with whether it labels handles."""
    shipped, tagger, tokenize = load_ranker(), BundledTagger(), Tokenizer(kb.frequencies)
    parts: list[LabelledRows] = []
    for posts, labels_handles in gold_sets:
        for chosen in batches_of(posts):
            batch = Batch(chosen, kb, tokenize)
            found = open_candidates(batch, tagger.read(batch))
            found, evidence = add_context(found, local_evidence(found), shipped.local)
            parts.append(labelled_rows(found, evidence, labels_handles=[labels_handles] * len(chosen)))
    lessons = joined(parts)
    links = int(lessons.is_right.sum())
    # The less gold there is, the nearer the weights stay to the shipped ones.
    schedule = Schedule(steps=min(100 + links // 4, 3000), rate=1e-3, pull=3000 / (links + 50))
    return replace(shipped, full=fit(shipped.full, lessons, schedule))
