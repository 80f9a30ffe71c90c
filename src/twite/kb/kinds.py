"""The finer kinds of entity, each within one of the four types."""

from twite.records import TYPES, EntityType

_KINDS_BY_TYPE: dict[EntityType, str] = {
    "PER": "politician, athlete, musician, actor, writer, businessperson, scientist, royal, character",
    "LOC": "city, country, state, region, district, airport, venue, building, street, natural feature",
    "ORG": "company, airline, sports team, sports league, band, school, political party, "
    "government body, media outlet",
    "MISC": "film, tv show, album, song, book, video game, software, product, sports event, event, "
    "holiday, award, language, concept",
}
TYPE_OF_KIND = {kind: name for name, kinds in _KINDS_BY_TYPE.items() for kind in kinds.split(", ")}

# KBs store these numbers, with 0 for unknown: a change of order is a change of format.
KIND_NAMES: tuple[str | None, ...] = (None, *TYPE_OF_KIND)
TYPE_NAMES: tuple[EntityType | None, ...] = (None, *TYPES)
KIND_NUMBERS = {name: number for number, name in enumerate(KIND_NAMES)}
TYPE_NUMBERS: dict[str | None, int] = {name: number for number, name in enumerate(TYPE_NAMES)}
IS_OF_SPORT = [kind in ("athlete", "sports event", "sports league", "sports team") for kind in KIND_NAMES]
