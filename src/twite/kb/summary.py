"""What a KB holds, in the form that `twite kb info` and `twite kb lookup` show."""

import msgspec
import numpy as np

from twite.base.arrays import Array
from twite.kb.kinds import KIND_NAMES, TYPE_NAMES
from twite.kb.layout import SOURCES, ClassCount, Flag, read_manifest
from twite.kb.store import KnowledgeBase


class Summary(msgspec.Struct):
    folder: str
    version: int
    build_id: str
    built_at: str
    wiki: str
    languages: list[str]
    has_core_list: bool
    counts: dict[str, int]
    types: dict[str, int]
    kinds: dict[str, int]
    commonest_classes: list[ClassCount]


class Sense(msgspec.Struct):
    title: str | None
    qid: str | None
    url: str | None
    type: str | None
    kind: str | None
    lat: float | None
    lon: float | None
    prior: float
    anchors: int
    sources: list[str]
    description: str | None
    handles: list[str]


def summarise(kb: KnowledgeBase) -> Summary:
    manifest = read_manifest(kb.folder, check_every_byte=True)
    counts = {
        "entities": len(kb.entities),
        "with_qid": int(np.count_nonzero(kb.entities["qid"])),
        "with_coordinates": int(np.isfinite(kb.entities["lat"]).sum()),
        "aliases": len(kb.aliases),
        "handles": int(np.count_nonzero(kb.senses["flags"] & Flag.HANDLE)),
        "anchors": manifest.anchors,
        "links": kb.link_count,
        "bytes": sum(check.size for check in manifest.files.values()),
    }
    return Summary(
        str(kb.folder),
        manifest.version,
        manifest.build_id,
        manifest.built_at,
        manifest.wiki,
        kb.languages,
        manifest.has_core_list,
        counts,
        _tally(kb.entities["type"], TYPE_NAMES),
        _tally(kb.entities["kind"], KIND_NAMES),
        manifest.commonest_classes,
    )


def describe_senses(kb: KnowledgeBase, senses: Array) -> list[Sense]:
    return [
        Sense(
            *kb.entity(entity)[:-1],
            round(prior, 3),
            anchors,
            [str(flag.name).lower() for flag in Flag(flags & SOURCES)],
            kb.text("description", entity) or None,
            kb.text("handles", entity).split(),
        )
        for entity, anchors, prior, flags, *_ in senses.tolist()
    ]


def _tally(numbers: Array, names: tuple[str | None, ...]) -> dict[str, int]:
    counts = np.bincount(numbers, minlength=len(names)).tolist()
    return {
        name or "unknown": count
        for count, name in sorted(zip(counts, names, strict=True), key=lambda pair: -pair[0])
        if count
    }
