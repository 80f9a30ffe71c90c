"""The gazetteer's town for a city that the tables give no coordinates."""

import re
from collections import defaultdict

from twite.kb.gazetteer import Town, towns
from twite.kb_build.areas import areas_named, country_of
from twite.text.folding import fold

_QUALIFIED = re.compile(r"(.*?)(?:(?:, | \()(.*))?", re.DOTALL)
# A bare title goes to a city this large, if it is this many times the size of any namesake.
_DOMINANT_SIZE, _DOMINANT_RATIO = 100_000, 10
_WORLD_KNOWN_SIZE = 500_000


class TownFinder:
    def __init__(self) -> None:
        self._by_name: dict[str, list[Town]] = defaultdict(list)
        self._by_other_name: dict[str, list[Town]] = defaultdict(list)
        for town in sorted(towns(), key=lambda town: -town.population):
            self._by_name[fold(town.name)].append(town)
            for key in {fold(name) for name in town.other_names}:
                self._by_other_name[key].append(town)

    def find(self, title: str, description: str) -> Town | None:
        """The one town that has this name and lies where the title or the description says."""
        parts = _QUALIFIED.fullmatch(title)
        name, qualifier = parts.groups("") if parts else ("", "")
        qualifying = areas_named(qualifier)
        named = qualifying or areas_named(description.replace(name, ""))
        # A county is there to tell namesakes apart, and the gazetteer may list only the other one.
        if qualifier not in ("", "city)") and (not qualifying or "," in qualifier):
            return None
        for index in (self._by_name, self._by_other_name):
            found = [town for town in index.get(fold(name), ()) if not named or lies_in(town, named)]
            if found:
                is_clear = _dominates(found, _DOMINANT_SIZE if named else _WORLD_KNOWN_SIZE)
                is_trusted = named or index is self._by_name
                return found[0] if is_trusted and (is_clear or (named and len(found) == 1)) else None
        return None


def lies_in(town: Town, codes: set[str]) -> bool:
    return town.area in codes or country_of(town.area) in codes


def _dominates(found: list[Town], least: int) -> bool:
    return found[0].population >= max([least] + [_DOMINANT_RATIO * town.population for town in found[1:]])
