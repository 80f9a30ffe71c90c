"""Evidence about one span and one sense, each kind as a block of columns with a row per sense."""

import numpy as np

from twite.base.arrays import Floats, columns, one_hot
from twite.kb.kinds import KIND_NUMBERS, TYPE_NAMES, TYPE_NUMBERS
from twite.kb.layout import ATTESTED, GUESSED, Flag
from twite.kb.respelling import Reached
from twite.linking.candidates import Candidates
from twite.linking.features.cues import cues
from twite.linking.matches import anchor_zipf, popularity
from twite.linking.taggers.labels import BEGIN, END, SINGLE
from twite.text.tokens import Case, Role

Evidence = dict[str, Floats]
_SOURCE_FLAGS = np.array([flag for flag in Flag if flag & (ATTESTED | GUESSED)])


def local_evidence(found: Candidates) -> Evidence:
    return {
        "tagger": _tagger(found)[found.owner],
        "wording": _wording(found)[found.owner],
        "spelling": _spelling(found),
        "prior": _prior(found),
        "popularity": _popularity(found),
        "type": _type(found),
        "cues": _cues(found),
    }


def log_odds(probability: Floats) -> Floats:
    clipped = probability.clip(1e-3, 1 - 1e-3)
    odds: Floats = np.log(clipped / (1 - clipped))
    return odds


def _tagger(found: Candidates) -> Floats:
    """How likely the span is to be a name, whole, and how likely its rivals are."""
    places, first, last = found.tagging.places, found.spans.first, found.spans.last
    ends = np.stack(
        [places[first, BEGIN] + places[first, SINGLE], places[last, END] + places[last, SINGLE]], axis=1
    )
    in_a_name = found.tagging.labels[np.stack([first, last], axis=1)].sum(axis=(2, 3))
    # A span is at least as likely to open and close a name as to be one, whoever vouches for it.
    parts = np.maximum(np.concatenate([ends, in_a_name], axis=1), found.probability[:, None])
    earlier, later = found.overlapping_pairs()
    own, rival = np.concatenate([earlier, later]), np.concatenate([later, earlier])
    is_longer = (last - first)[rival] > (last - first)[own]
    rivals = np.zeros((len(first), 2))
    np.maximum.at(rivals, (own, is_longer.astype(np.int64)), found.probability[rival] + 0.1)
    return columns(found.probability, log_odds(found.probability), parts, log_odds(parts), rivals)


def _wording(found: Candidates) -> Floats:
    """How the span is written, and how name-like its alias is."""
    spans, tokens = found.spans, found.batch.tokens
    first, last = spans.first, spans.last
    length = tokens.end[last] - tokens.start[first]
    return columns(
        spans.profile,
        spans.zipf[:, :2],
        one_hot(spans.case, Case.COUNT),
        tokens.case_shares[found.post],
        tokens.role[first, None] == np.array([Role.TAG_FIRST, Role.TAG_REST, Role.HANDLE, Role.CASHTAG]),
        tokens.mid_hashtag[last],
        tokens.role[last] == Role.CLITIC,
        tokens.position[first] == 0,
        tokens.count_between(tokens.role == Role.SYMBOL, first, last) > 0,
        np.log(np.minimum(length, 30)),
        length <= 2,
    )


def _spelling(found: Candidates) -> Floats:
    """How the span reached this sense, and whether the sense is written this way."""
    senses, spans, owner = found.senses, found.spans, found.owner
    return columns(
        one_hot(found.route[owner], Reached.COUNT),
        senses["flags"][:, None] & _SOURCE_FLAGS > 0,
        spans.written_alike(senses, owner),
        spans.spaced_alike(senses, owner),
        senses["flags"] & Flag.SEEN_LOWER > 0,
        senses["lower_case"] / 100,
        (found.entities["title_words"] - spans.word_count[owner]).clip(-2, 3),
    )


def _prior(found: Candidates) -> Floats:
    prior, anchors = found.senses["prior"], found.senses["anchors"]
    return columns(
        prior,
        np.log(prior + 1e-3),
        prior / found.best_of_span(prior)[found.owner],
        anchors / np.maximum(found.spans.anchors[found.owner], 1),
        anchor_zipf(anchors, found.batch.kb),
    )


def _popularity(found: Candidates) -> Floats:
    by_rank, fame = (
        popularity(found.batch.kb.ranks(found.senses["entity"])),
        found.entities["fame"].astype(np.float64),
    )
    return columns(
        by_rank,
        by_rank - found.best_of_span(by_rank)[found.owner],
        fame,
        fame > 0,
        fame - found.best_of_span(fame)[found.owner],
    )


def _cues(found: Candidates) -> Floats:
    """The neighbouring words, and those same words once more for places and for teams."""
    around = cues(found.batch.tokens, found.spans.first, found.spans.last)[found.owner]
    is_place = found.entities["type"] == TYPE_NUMBERS["LOC"]
    is_team = found.entities["kind"] == KIND_NUMBERS["sports team"]
    return columns(around, around * (is_place.astype(np.float32) - is_team)[:, None])


def _type(found: Candidates) -> Floats:
    """Whether the sense is the type and kind of thing that the tagger expects here."""
    types, kinds, owner = found.entities["type"], found.entities["kind"], found.owner
    first, last = found.spans.first, found.spans.last
    is_tagged = found.batch.tokens.role[first][owner] < Role.HANDLE
    type_fit = np.where((types > 0) & is_tagged, found.types[owner, types.astype(np.int64) - 1], 0.3)
    kind_fit = np.where((kinds > 0) & is_tagged, found.tagging.kinds(first, last)[owner, kinds], 0.1)
    weighted = found.senses["prior"] * (type_fit + 0.02)
    return columns(
        found.types[owner],
        one_hot(types, len(TYPE_NAMES)),
        kinds[:, None] == np.array([KIND_NUMBERS[kind] for kind in _TELLING_KINDS]),
        type_fit,
        log_odds(type_fit),
        kind_fit,
        log_odds(kind_fit),
        kind_fit - found.best_of_span(kind_fit)[owner],
        weighted / found.best_of_span(weighted)[owner],
    )


_TELLING_KINDS = (
    None, "concept", "language", "city", "country", "state", "airport", "sports team", "school", "company",
    "song", "album", "film", "tv show", "athlete", "musician", "politician", "event", "sports event",
)  # fmt: skip
