"""Evidence from where a name stands: beside a region, near a fuller name, in a year and in a language."""

import numpy as np

from twite.base.arrays import Bools, Ints, expand
from twite.kb.editions import edition_of
from twite.kb.kinds import KIND_NUMBERS, TYPE_NUMBERS
from twite.kb.layout import NO_ENTITY, Flag
from twite.linking.candidates import Candidates
from twite.linking.collection import year_of
from twite.linking.features.evidence import Columns, Features
from twite.linking.short_forms import Short
from twite.text.languages import ENGLISH
from twite.text.tokens import Role

SETTING = Features[Candidates]()
_DATED_KINDS = [KIND_NUMBERS[kind] for kind in ("event", "sports event", "award", "sports league")]
_AREAS = [KIND_NUMBERS[kind] for kind in ("country", "state", "region")]
_DEEPEST_PLACE = 4  # a district, in a city, in a region, in a country
_SHORT_BITS = 1 << np.arange(len(Short.NAMES))


@SETTING.add("shortening")
def form(found: Candidates) -> Columns:
    strangers, by_post = set(found.strangers), found.short & Short.BY_POST > 0
    is_strangers = [pair in strangers for pair in zip(found.post.tolist(), found.spans.keys, strict=True)]
    is_one_word_of_a_person = (
        (found.entities["type"] == TYPE_NUMBERS["PER"])
        & (found.entities["title_words"] > 1)
        & (found.spans.first == found.spans.last)[found.owner]
        & (found.batch.tokens.role[found.spans.first] < Role.HANDLE)[found.owner]
    )
    return {
        Short.NAMES: found.short[:, None] & _SHORT_BITS > 0,
        "post_names_a_rival": found.best_of_span(by_post.astype(np.float32))[found.owner] - by_post,
        "is_first_name_or_nickname": is_one_word_of_a_person & (found.senses["flags"] & Flag.SURNAME == 0),
        "post_names_a_stranger": np.array(is_strangers, bool)[found.owner],
    }


@SETTING.add("language")
def alias(found: Candidates) -> Columns:
    """Outside English: whether the post's own language knows the entity by this name."""
    is_other = np.full(len(found.owner), found.batch.language != ENGLISH)
    is_attested = is_other & found.spans.in_language(found.senses)
    return {
        "is_not_english": is_other,
        "attested": is_attested,
        "rival_attested": found.best_of_span(is_attested.astype(np.float32))[found.owner] - is_attested,
    }


@SETTING.add("date")
def edition(found: Candidates) -> Columns:
    """Whether the sense is the edition of an event that falls in the post's year."""
    batch, kinds = found.batch, found.entities["kind"]
    years = np.array([year_of(post) or batch.collection.year for post in batch.posts], np.int64)
    year = years[found.post[found.owner]]
    opens, closes = np.zeros((2, len(year)), np.int64)
    for row in np.flatnonzero(np.isin(kinds, _DATED_KINDS)).tolist():
        dated = edition_of(batch.kb.text("title", found.senses["entity"].item(row)))
        if dated and dated.year:
            opens[row], closes[row] = int(dated.year), int(dated.year) + dated.ends_next_year
    is_known = (opens > 0) & (year > 0)
    is_current = is_known & (opens <= year) & (year <= closes)
    return {
        "is_edition": opens > 0,
        "this_year": is_current,
        "next_year": is_known & (opens == year + 1),
        "last_year": is_known & (closes == year - 1),
        "years_away": np.log1p(np.abs(opens - year) * is_known),
        "rival_this_year": found.best_of_span(is_current.astype(np.float32))[found.owner] - is_current,
    }


@SETTING.add("region")
def place(found: Candidates) -> Columns:
    """For "Perth, Scotland": whether a place lies in an area that the next name may mean."""
    entities, owner = found.entities, found.owner
    is_area, is_place = np.isin(entities["kind"], _AREAS), entities["type"] == TYPE_NUMBERS["LOC"]
    inner, outer, has_comma = _neighbouring_rows(found, is_place, is_area)
    parent, is_inside = entities["parent"][inner], np.zeros(len(inner), bool)
    for _ in range(_DEEPEST_PLACE):
        is_inside |= parent == found.senses["entity"][outer]
        parent = np.where(parent == NO_ENTITY, NO_ENTITY, found.batch.kb.records(parent.clip(0))["parent"])
    inside, holds, before_area, after_place = np.zeros((4, len(owner)), np.float32)
    inside[inner[is_inside]] = holds[outer[is_inside]] = 1
    is_usual = has_comma & (found.senses["prior"][outer] > 0.3) & (found.probability[owner[outer]] > 0.3)
    before_area[inner[is_usual]] = after_place[outer[is_usual]] = 1
    outside = before_area * (1 - inside) * ~is_area
    return {
        "inside_next": inside,
        "holds_previous": holds,
        "outside_next": outside * (entities["parent"] != NO_ENTITY),
        "unplaced_before_area": outside * (entities["parent"] == NO_ENTITY),
        "area_before_area": before_area * is_area,
        "area_after_place": after_place,
        "rival_inside_next": found.best_of_span(inside)[owner] - inside,
        "rival_holds_previous": found.best_of_span(holds)[owner] - holds,
    }


def _neighbouring_rows(found: Candidates, is_left: Bools, is_right: Bools) -> tuple[Ints, Ints, Bools]:
    """Pairs of rows whose spans touch or have a comma between them, and whether they have one."""
    tokens, first, last = found.batch.tokens, found.spans.first[found.owner], found.spans.last[found.owner]
    left, right = np.flatnonzero(is_left), np.flatnonzero(is_right)
    following = (last[left] + 1).clip(max=len(tokens) - 1)
    has_comma = np.array([tokens.words[at].text == "," for at in following.tolist()], bool)
    low, high = (
        np.searchsorted(first[right], last[left] + 1 + has_comma, side) for side in ("left", "right")
    )
    at, pair = expand(low, high - low)
    kept = tokens.post[first[left[pair]]] == tokens.post[first[right[at]]]
    return left[pair][kept], right[at][kept], has_comma[pair][kept]
