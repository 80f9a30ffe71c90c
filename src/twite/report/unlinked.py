"""Names that have no link, with the variants of one name under one key."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA
from wordfreq import zipf_frequency

from twite.reading.linked import LinkedCorpus
from twite.text.folding import fold

KEY_PREFIX = "unlinked:"
# Short names that differ by a letter are mostly different names, as Iran and Iraq are.
_MISSPELT_LENGTHS = range(7, 40)
_MOST_MISSPELT = 10_000
# Above this Zipf frequency a word is in real use, and so no slip of the finger.
_COMMON_WORD, _COMMON_SURNAME = 2.8, 3.5
_SURE_SHARE_OF_A_SURNAME = 0.8
# One "Nick Pope" is not the full name of every "Pope": these are the most surnames for each full name.
_MOST_A_FULL_NAME, _MOST_IF_COMMON = 20, 2


@dataclass
class _Name:
    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str | None] = field(default_factory=Counter)
    size: int = 0
    written: str = ""


def group_unlinked_names(corpus: LinkedCorpus) -> None:
    """Make the table `unlinked_names`: each spelling's `text`, with the `name` and `type` of its group.

    It is made from the whole file, so that no filter changes a key.
    """
    if corpus.rows("from duckdb_tables() where table_name = 'unlinked_names'"):
        return
    names: dict[str, _Name] = defaultdict(_Name)
    for text, type_, size in corpus.rows(
        """select text, type, count(*) from sure_mentions
           where entity is null and text != '' and form is distinct from 'reply'
           group by all order by 3 desc, 1, 2"""
    ):
        name = names[name_key(text)]
        name.spellings[text] += size
        name.types[type_] += size
        name.size += size
    for name in names.values():
        name.written = _best_spelling(name.spellings)
    links = corpus.rows(
        """select text, coalesce(title, ''), type, count(*) from sure_mentions
           where entity not null group by all"""
    )
    _join(names, _misspellings(names))
    _join(names, _surnames(names, links))
    corpus.store(
        "unlinked_names",
        "text varchar, name varchar, type varchar",
        [(text, each.written, _type(each)) for each in names.values() for text in each.spellings],
    )


def name_key(text: str) -> str:
    """The same whatever the case, accents, spaces or #. A $ticker is not the word."""
    return "$" * text.startswith("$") + (fold(text) or text)


def _best_spelling(spellings: Counter[str]) -> str:
    """The commonest of those that are written as names are."""
    return max(spellings, key=lambda text: (text[:1] not in "#@", not text.islower(), spellings[text]))


def _type(name: _Name) -> str | None:
    return max(name.types, key=name.types.__getitem__)


def _join(names: dict[str, _Name], targets: dict[str, str]) -> None:
    for key, target in targets.items():
        variant = names.pop(key)
        names[target].spellings += variant.spellings
        names[target].size += variant.size


def _misspellings(names: dict[str, _Name]) -> dict[str, str]:
    """One letter away from a name that is at least twice as common, and not a word in its own right."""
    # One slip leaves either the first three letters or the last three as they were.
    by_part: dict[str, list[str]] = defaultdict(list)
    targets = {}
    keys = (key for key in names if len(key) in _MISSPELT_LENGTHS and key.isalpha())
    for rank, key in enumerate(sorted(keys, key=lambda key: -names[key].size)):
        alike = (by_part[key[:3]], by_part[key[0] + key[-3:]])
        near = process.extract_iter(key, alike[0] + alike[1], scorer=OSA.distance, score_cutoff=1)
        if other := next((other for other, *_ in near if _is_slip(names[key], names[other])), None):
            targets[key] = other
        elif rank < _MOST_MISSPELT and names[key].size > 1:
            for each in alike:
                each.append(key)
    return targets


def _is_slip(name: _Name, other: _Name) -> bool:
    differing = set(name.written.lower().split()) - set(other.written.lower().split())
    is_real = all(zipf_frequency(word, "en") >= _COMMON_WORD for word in differing)
    return other.size >= 2 * name.size and not is_real and not name.written.startswith("@")


def _surnames(names: dict[str, _Name], links: list[tuple[str, str, str | None, int]]) -> dict[str, str]:
    """A word goes to the person whose surname it is, unless it has another bearer or a link in the file."""
    people = [(key, each.written, each.size) for key, each in names.items() if _is_full_name(each)]
    people += [("", title, size) for _, title, type_, size in links if type_ == "PER"]
    bearers: dict[str, Counter[str]] = defaultdict(Counter)
    for key, written, size in people:
        if len(words := written.partition(" (")[0].split()) > 1:
            bearers[fold(words[-1])][key] += size
    targets = {}
    for surname in (bearers.keys() & names.keys()) - {name_key(text) for text, *_ in links}:
        ((full, size),), name = bearers[surname].most_common(1), names[surname]
        most = _MOST_A_FULL_NAME
        if zipf_frequency(surname, "en") >= _COMMON_SURNAME:
            most = _MOST_IF_COMMON if _type(name) in ("PER", None) else 0
        is_sure = size >= _SURE_SHARE_OF_A_SURNAME * bearers[surname].total()
        is_alone = " " not in name.written and not name.written.startswith("@")
        if full and is_sure and is_alone and name.size <= most * size:
            targets[surname] = full
    return targets


def _is_full_name(name: _Name) -> bool:
    return _type(name) in ("PER", None) and name.written.rpartition(" ")[2][:1].isupper()
