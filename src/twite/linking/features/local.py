"""Evidence about one span and one sense, whatever the post's other names mean."""

import numpy as np

from twite.base.arrays import one_hot
from twite.kb.kinds import KIND_NUMBERS, TYPE_NAMES, TYPE_NUMBERS
from twite.kb.layout import ATTESTED, GUESSED, Flag
from twite.kb.respelling import Reached
from twite.linking.candidates import Candidates
from twite.linking.features.cues import CUE_NAMES, cues
from twite.linking.features.evidence import Columns, Features, log_odds, prefixed
from twite.linking.profiles import PROFILE_NAMES, anchor_zipf, popularity
from twite.linking.taggers.labels import BEGIN, END, SINGLE
from twite.records import TYPES
from twite.text.tokens import Case, Role

LOCAL = Features[Candidates]()
_SOURCES = [flag for flag in Flag if flag & (ATTESTED | GUESSED)]
_SOURCE_NAMES, _SOURCE_FLAGS = prefixed("from", tuple(flag.name for flag in _SOURCES)), np.array(_SOURCES)
_PLACES = ("opens", "closes", "first_in_a_name", "last_in_a_name")
_OPENING_ROLES = np.array([Role.TAG_FIRST, Role.TAG_REST, Role.HANDLE, Role.CASHTAG])
_TELLING_KINDS = (
    None, "concept", "language", "city", "country", "state", "airport", "sports team", "school", "company",
    "song", "album", "film", "tv show", "athlete", "musician", "politician", "event", "sports event",
)  # fmt: skip


@LOCAL.add("tagger", by_span=True)
def span(found: Candidates) -> Columns:
    """How likely the span is to be a name, whole, and how likely its rivals are."""
    places, first, last = found.tagging.places, found.spans.first, found.spans.last
    ends = np.stack(
        [places[first, BEGIN] + places[first, SINGLE], places[last, END] + places[last, SINGLE]], axis=1
    )
    in_a_name = found.tagging.in_a_name[np.stack([first, last], axis=1)]
    # A span is at least as likely to open and close a name as to be one, whoever vouches for it.
    parts = np.maximum(np.concatenate([ends, in_a_name], axis=1), found.probability[:, None])
    earlier, later = found.overlapping_pairs()
    own, rival = np.concatenate([earlier, later]), np.concatenate([later, earlier])
    is_longer = (last - first)[rival] > (last - first)[own]
    rivals = np.zeros((len(first), 2))
    np.maximum.at(rivals, (own, is_longer.astype(np.int64)), found.probability[rival] + 0.1)
    return {
        "is_name": found.probability,
        "odds_is_name": log_odds(found.probability),
        _PLACES: parts,
        prefixed("odds", _PLACES): log_odds(parts),
        ("shorter_rival", "longer_rival"): rivals,
    }


@LOCAL.add("wording", by_span=True)
def alias(found: Candidates) -> Columns:
    """How name-like the span's alias is."""
    return {PROFILE_NAMES: found.spans.profile, ("rarest_word", "commonest_word"): found.spans.zipf[:, :2]}


@LOCAL.add("wording", by_span=True)
def look(found: Candidates) -> Columns:
    tokens, first, last = found.batch.tokens, found.spans.first, found.spans.last
    length = tokens.end[last] - tokens.start[first]
    return {
        ("caseless", "lower", "title", "upper", "mixed"): one_hot(found.spans.case, Case.COUNT),
        ("post_lower", "post_title", "post_upper"): tokens.case_shares[found.post],
        ("opens_hashtag", "inside_hashtag", "handle", "cashtag"): tokens.role[first, None] == _OPENING_ROLES,
        "hashtag_goes_on": tokens.mid_hashtag[last],
        "ends_in_clitic": tokens.role[last] == Role.CLITIC,
        "opens_post": tokens.position[first] == 0,
        "holds_a_sign": tokens.count_between(tokens.role == Role.SYMBOL, first, last) > 0,
        "log_length": np.log(np.minimum(length, 30)),
        "is_short": length <= 2,
    }


@LOCAL.add("spelling")
def source(found: Candidates) -> Columns:
    """How the span reached this sense, and whether the sense is written this way."""
    senses, spans, owner = found.senses, found.spans, found.owner
    same_case = spans.written_alike(senses, owner)
    cased_prior = senses["prior"] * (same_case + 0.02)
    return {
        ("exact", "account", "letters", "trimmed", "misspelt"): one_hot(found.reached[owner], Reached.COUNT),
        _SOURCE_NAMES: senses["flags"][:, None] & _SOURCE_FLAGS > 0,
        "same_case": same_case,
        "cased_prior": cased_prior / found.best_of_span(cased_prior)[owner],
        "same_spacing": spans.spaced_alike(senses, owner),
        "seen_lower": senses["flags"] & Flag.SEEN_LOWER > 0,
        "lower_share": senses["lower_case"] / 100,
        "words_left_out": (found.entities["title_words"] - spans.word_count[owner]).clip(-2, 3),
    }


@LOCAL.add("prior")
def sense(found: Candidates) -> Columns:
    prior, anchors = found.senses["prior"], found.senses["anchors"]
    return {
        "prior": prior,
        "log_prior": np.log(prior + 1e-3),
        "against_best": prior / found.best_of_span(prior)[found.owner],
        "anchor_share": anchors / np.maximum(found.spans.anchors[found.owner], 1),
        "anchor_zipf": anchor_zipf(anchors, found.batch.kb),
    }


@LOCAL.add("popularity")
def entity(found: Candidates) -> Columns:
    by_rank = found.best_for_own(popularity(found.batch.kb.ranks(found.senses["entity"])))
    fame = found.best_for_own(found.entities["fame"].astype(np.float64))
    return {
        "by_rank": by_rank,
        "rank_against_best": by_rank - found.best_of_span(by_rank)[found.owner],
        "fame": fame,
        "is_listed": fame > 0,
        "fame_against_best": fame - found.best_of_span(fame)[found.owner],
    }


@LOCAL.add("type")
def fit(found: Candidates) -> Columns:
    """Whether the sense is the type and kind of thing that the tagger expects here."""
    types, kinds, owner = found.entities["type"], found.entities["kind"], found.owner
    first, last = found.spans.first, found.spans.last
    is_tagged = found.batch.tokens.role[first][owner] < Role.HANDLE
    type_fit = np.where((types > 0) & is_tagged, found.types[owner, types.astype(np.int64) - 1], 0.3)
    kind_fit = np.where((kinds > 0) & is_tagged, found.tagging.kinds(first, last)[owner, kinds], 0.1)
    kind_fit = found.best_for_own(kind_fit)
    weighted = found.senses["prior"] * (type_fit + 0.02)
    return {
        prefixed("tagged", TYPES): found.types[owner],
        prefixed("type", TYPE_NAMES): one_hot(types, len(TYPE_NAMES)),
        prefixed("kind", _TELLING_KINDS): kinds[:, None] == [KIND_NUMBERS[kind] for kind in _TELLING_KINDS],
        "type": type_fit,
        "odds_type": log_odds(type_fit),
        "kind": kind_fit,
        "odds_kind": log_odds(kind_fit),
        "kind_against_best": kind_fit - found.best_of_span(kind_fit)[owner],
        "is_countrys_team": found.is_countrys_team,
        "typed_prior": weighted / found.best_of_span(weighted)[owner],
    }


@LOCAL.add("cues")
def neighbours(found: Candidates) -> Columns:
    """The neighbouring words, and those same words once more for places and for teams."""
    around = cues(found.batch.tokens, found.spans.first, found.spans.last)[found.owner]
    is_place = found.entities["type"] == TYPE_NUMBERS["LOC"]
    is_team = found.entities["kind"] == KIND_NUMBERS["sports team"]
    return {
        CUE_NAMES: around,
        prefixed("place_or_team", CUE_NAMES): around * (is_place.astype(np.float32) - is_team)[:, None],
    }
