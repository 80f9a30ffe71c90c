"""A compiled KB, opened by memory map."""

import bisect
import math
import os
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import marisa_trie
import numpy as np
import platformdirs

from twite.base import packaged
from twite.base.arrays import Array, Bools, Ints, expand
from twite.kb.columns import TEXT_COLUMNS
from twite.kb.kinds import KIND_NAMES, TYPE_NAMES
from twite.kb.layout import Flag, damaged, in_language, language_of, title_hash
from twite.kb.mapped import MappedFiles
from twite.kb.sieve import Sieve
from twite.records import EntityType
from twite.text.folding import fold, handle_key, hangs_on_a_sign, ticker_key, word_count_bit
from twite.text.frequencies import LEAST_FOREIGN_ZIPF, WordFrequencies

NO_ALIAS = -1
QUICK_BUILD_COST = (
    "it downloads about 1.8 GB, and then takes 10 to 20 minutes, 3 GB of memory and 10 GB of disk"
)


class Entity(NamedTuple):
    title: str | None
    qid: str | None
    url: str | None
    type: EntityType | None
    kind: str | None
    lat: float | None
    lon: float | None
    id: str | None = None  # only a user's own entities have one


def user_kb_folder() -> Path:
    return platformdirs.user_data_path("twite", appauthor=False) / "kb"


def find_kb(folder: str | os.PathLike[str] | None = None) -> Path:
    """The given folder, else `TWITE_KB`, else the user's own build, else the built-in KB."""
    if chosen := folder or os.environ.get("TWITE_KB"):
        return Path(chosen).expanduser()
    return user_kb_folder() if user_kb_folder().exists() else packaged.BUILTIN_KB


class KnowledgeBase:
    """Entities are numbered from 0, the most popular first. Aliases are numbered by their trie."""

    def __init__(self, folder: str | os.PathLike[str] | MappedFiles | None = None) -> None:
        self.files = folder if isinstance(folder, MappedFiles) else MappedFiles(find_kb(folder).absolute())
        self.folder, self.manifest = self.files.folder, self.files.manifest
        self.language = language_of(self.manifest.wiki)
        self._views: dict[str, KnowledgeBase] = {}
        arrays, tries = self.files.arrays, self.files.tries
        try:
            self._keys = tries["aliases"]
            self.entities, self.aliases, self.senses = arrays["entities"], arrays["aliases"], arrays["senses"]
            self._topics, self._by_qid = arrays["topics"], arrays["by_qid"]
            self._in_links, self._in_link_bounds = arrays["in_links"], arrays["in_link_bounds"]
            self._texts = {
                name: (arrays[name].data, arrays[f"{name}_bounds"])
                for name, *_ in TEXT_COLUMNS
                if name in arrays
            }
        except KeyError as error:
            raise damaged(self.folder, f"it lacks {error}") from error

    @property
    def is_builtin(self) -> bool:
        return self.folder == packaged.BUILTIN_KB.absolute()

    @property
    def languages(self) -> list[str]:
        """Those that it has names in, its own first."""
        return [language_of(self.manifest.wiki), *self.manifest.languages]

    def in_language(self, code: str) -> "KnowledgeBase":
        """The same entities, with that language's names, priors, ranks and word frequencies."""
        if code != self.language and code not in self._views:
            self._views[code] = self._new_view(code)
        return self._views.get(code, self)

    def _new_view(self, code: str) -> "KnowledgeBase":
        return KnowledgeBase(self.files) if code == self.languages[0] else LanguageView(self.files, code)

    @cached_property
    def frequencies(self) -> WordFrequencies:
        return (
            self.files.frequencies(self.language)
            or MappedFiles(packaged.BUILTIN_KB).frequencies(self.language)
            or WordFrequencies.of_language(self.language, LEAST_FOREIGN_ZIPF)
        )

    @property
    def link_count(self) -> int:
        return len(self._in_links)

    def entity(self, number: int) -> Entity:
        qid_number, _, _, _, lat, lon, type_, kind, *_ = self.entities.item(number)
        title = self.text("title", number) or None
        qid = f"Q{qid_number}" if qid_number else None
        url = f"https://www.wikidata.org/wiki/{qid}"
        if title:
            page = quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
            wiki = self.text("wiki", number) or self.manifest.wiki
            url = f"https://{wiki}.wikipedia.org/wiki/{page}"
        place = (None, None) if math.isnan(lat) else (round(lat, 4), round(lon, 4))
        return Entity(title, qid, url, TYPE_NAMES[type_], KIND_NAMES[kind], *place)

    def other_kinds(self, number: int) -> list[str]:
        """Its kinds besides the main one: a politician may be a businessperson too."""
        record = self.records(np.array([number]))[0]
        bits = int(record["kinds"]) & ~(1 << int(record["kind"])) if "kinds" in record.dtype.names else 0
        return [kind for bit, kind in enumerate(KIND_NAMES) if kind and bits >> bit & 1]

    def records(self, numbers: Ints) -> Array:
        return self.entities.take(numbers)

    def ranks(self, numbers: Ints) -> Ints:
        return numbers

    def topics(self, numbers: Ints) -> Array:
        return self._topics.take(numbers, axis=0)

    def text(self, column: str, number: int) -> str:
        """One of an entity's `TEXT_COLUMNS`. Page words and handles split at spaces."""
        if column not in self._texts:  # it is newer than this KB
            return ""
        characters, bounds = self._texts[column]
        return str(characters[bounds.item(number) : bounds.item(number + 1)], "utf-8", "replace")

    def alias_number(self, key: str) -> int:
        number: int = self._keys.get(key, NO_ALIAS)
        return number

    def prefixes(self, letters: str) -> Iterable[tuple[str, int]]:
        """The keys that `letters` starts with, and their aliases."""
        found: Iterable[tuple[str, int]] = self._keys.iter_prefixes_with_ids(letters)
        return found

    @property
    def sieves(self) -> list[Sieve]:
        """Every key passes one of these."""
        return [self.files.sieves["aliases"]]

    def completions(self, key: str, most: int) -> Ints:
        """Some of the aliases that start with this key."""
        return np.fromiter((alias for _, alias in islice(self._keys.iteritems(key), most)), np.int64)

    def as_written(self, alias: int, text: str) -> int:
        """The alias that holds for this spelling. A user's rules can depend on case, or forbid it."""
        return alias

    def anchors_of(self, aliases: Ints) -> Ints:
        counts: Ints = self.aliases["anchors"][aliases] * (aliases != NO_ALIAS)
        return counts

    def alias_of(self, name: str) -> int:
        """The alias of a name, @handle or $ticker."""
        if name.startswith(("@", "＠")):
            return self.alias_number(handle_key(name).encode(errors="replace").decode())
        ticker = self.alias_number(ticker_key(name)) if name.startswith("$") else NO_ALIAS
        return self.alias_number(fold(name)) if ticker == NO_ALIAS else ticker

    def senses_of(self, aliases: Ints, most: int | Ints = 1 << 31) -> tuple[Array, Ints]:
        """The likeliest senses of each alias, end to end, and the index of each one's alias."""
        records = self.aliases.take(aliases)
        sizes = np.minimum(records["senses"].astype(np.int64), most) * (aliases != NO_ALIAS)
        rows, owner = expand(records["first"].astype(np.int64), sizes)
        return self.senses.take(rows), owner

    def lookup(self, name: str) -> Array:
        """All senses of a name, @handle or $ticker."""
        return self.senses_of(np.array([self.as_written(self.alias_of(name), name)]))[0]

    def by_title(self, title: str) -> int | None:
        """The entity that has this title, else the one that it redirects to."""
        if self.manifest.version == 1:
            return self._by_folded_title(title)
        hashes, spaced = self.files.arrays["title_hashes"], title.replace("_", " ")
        # Wikipedia ignores the case of the first letter, and some tables list redirects in lower case.
        for spelling in (title, spaced, spaced[:1].upper() + spaced[1:], spaced.lower()):
            wanted = np.uint64(title_hash(spelling))
            if (at := hashes.searchsorted(wanted)) < len(hashes) and hashes[at] == wanted:
                return int(self.files.arrays["title_entities"][at])
        return None

    def _by_folded_title(self, title: str) -> int | None:
        """Version 1 has only a redirect's key, so take care that "C#" is not "C", nor "Is Land" "Island"."""
        unsigned = fold(title.translate(str.maketrans("", "", "#*.")))
        aliases = np.array([self._keys.get(key, NO_ALIAS) for key in (fold(title), unsigned)])
        senses, owner = self.senses_of(aliases)
        for number in senses["entity"][senses["flags"] & Flag.TITLE > 0].tolist():
            if self.text("title", number) == title:
                return int(number)
        is_spaced = senses["word_counts"] & word_count_bit(title) > 0
        redirected = senses["entity"][(senses["flags"] & Flag.REDIRECT > 0) & is_spaced & (owner == 0)]
        return int(redirected[0]) if len(redirected) and not hangs_on_a_sign(title) else None

    def by_qid(self, qid: str) -> int | None:
        qids, wanted = self.entities["qid"], int(qid[1:]) if qid[1:].isdecimal() else -1
        at = bisect.bisect_left(self._by_qid, wanted, key=qids.item)
        found = at < len(self._by_qid) and qids[self._by_qid[at]] == wanted
        return int(self._by_qid[at]) if found else None

    def in_links(self, number: int) -> Ints:
        """The entities whose pages link to this one, in ascending order."""
        return self._in_links[self._in_link_bounds[number] : self._in_link_bounds[number + 1]]

    def links_to(self, sources: Ints, targets: Ints) -> Bools:
        """For each pair, whether the source's page links to the target: a binary search in step."""
        low, end = self._in_link_bounds[targets], self._in_link_bounds[targets + 1]
        if not (end > low).any():
            return np.zeros(len(targets), bool)
        size, filled = end - low, end > low
        for _ in range(int(size.max() - 1).bit_length()):
            half = size >> 1
            low += half * (self._in_links.take(low + half, mode="clip") <= sources)
            size -= half
        found: Bools = filled & (self._in_links.take(low, mode="clip") == sources)
        return found


class LanguageView(KnowledgeBase):
    """A key that the language has includes the KB's own senses at a lower prior. Other keys are the KB's."""

    def __init__(self, files: MappedFiles, code: str) -> None:
        super().__init__(files)
        self.language = code
        self._foreign_keys = files.tries.get(in_language("aliases", code)) or marisa_trie.Trie()
        self._first_foreign = self.manifest.languages.get(code, 0)
        self._ranks = files.arrays.get(in_language("ranks", code))

    def ranks(self, numbers: Ints) -> Ints:
        return numbers if self._ranks is None else self._ranks.take(numbers)

    def alias_number(self, key: str) -> int:
        foreign = self._foreign_keys.get(key)
        return super().alias_number(key) if foreign is None else self._first_foreign + int(foreign)

    def prefixes(self, letters: str) -> Iterable[tuple[str, int]]:
        return merged_prefixes(super().prefixes(letters), self._foreign_keys, self._first_foreign, letters)

    @property
    def sieves(self) -> list[Sieve]:
        foreign = self.files.sieves.get(in_language("aliases", self.language))
        return super().sieves + ([foreign] if foreign else [])


def merged_prefixes(
    found: Iterable[tuple[str, int]], keys: marisa_trie.Trie, first_alias: int, letters: str
) -> Iterable[tuple[str, int]]:
    """With the prefixes in a second trie, which replace any that are the same, shortest first."""
    more = {key: first_alias + alias for key, alias in keys.iter_prefixes_with_ids(letters)}
    return sorted((dict(found) | more).items()) if more else found
