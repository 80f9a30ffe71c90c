"""Adapting the shipped ranker to a user's own gold."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from twite.config import Config
from twite.kb.store import KnowledgeBase
from twite.linking.batch import batches_of
from twite.linking.candidates import open_candidates
from twite.linking.collection import NO_COLLECTION, Collection
from twite.linking.collection_index import CollectionIndex
from twite.linking.features import local_evidence
from twite.linking.methods.joint.fitting import LabelledRows, Schedule, fit, joined, labelled_rows
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.ranker import Ranker, add_context
from twite.linking.methods.joint.stored import load_ranker
from twite.linking.routing import Pipelines
from twite.linking.taggers.bundled import BundledTagger
from twite.records import Post
from twite.text.languages import language_of


def refit(gold_sets: Sequence[tuple[Sequence[Post], bool]], kb: KnowledgeBase) -> Ranker:
    """Each set of posts comes with whether it labels handles."""
    shipped, tagger = load_ranker(), BundledTagger()
    method, pipelines = JointMethod(tagger, Config(), shipped), Pipelines(kb)
    alone = CollectionIndex(NO_COLLECTION, kb)
    parts: list[LabelledRows] = []
    for posts, labels_handles in gold_sets:
        batches = [
            (pipeline, chosen)
            for pipeline, numbers in pipelines.groups(language_of(post) or kb.language for post in posts)
            for chosen in batches_of(posts[number] for number in numbers)
        ]
        learned = Collection.of(method.observe(pipeline.batch(chosen, alone)) for pipeline, chosen in batches)
        # The model must serve both for files and for single posts.
        for (pipeline, chosen), collection in product(batches, (alone, CollectionIndex(learned, kb))):
            batch = pipeline.batch(chosen, collection)
            found = open_candidates(batch, tagger.read(batch))
            found, evidence = add_context(found, local_evidence(found), shipped.local)
            parts.append(labelled_rows(found, evidence, labels_handles=[labels_handles] * len(chosen)))
    rows = joined(parts)
    links = int(rows.is_right.sum()) // 2
    # The less gold there is, the nearer the weights stay to the shipped ones.
    schedule = Schedule(steps=min(100 + links // 4, 3000), rate=1e-3, pull=3000 / (links + 50))
    return replace(shipped, full=fit(shipped.full.reading(evidence.names), rows, schedule))
