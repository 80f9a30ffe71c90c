"""Which column has which role: by the user's word, the tool's row, the column's name or its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from twite.errors import TwiteError
from twite.reading import looks
from twite.reading.columns import (
    NO_COLUMN,
    OWN_NAMES,
    ROLES,
    Choice,
    Columns,
    find_column,
    level_of,
    listed,
    words_of,
)
from twite.reading.looks import is_filled, mostly
from twite.reading.rows import Record
from twite.reading.tools import Tool, plain_name, tool_with

# Each column's values in the first rows.
Sample = Mapping[str, Sequence[object]]
_DEEPEST_FIELD, _MOST_FIELDS = 4, 2000
# Words in the names of columns.
_WORDS = {
    kind: frozenset(words.split())
    for kind, words in {
        "text": "text tweet comment body message content caption post review",
        "time": "time date created utc ts timestamp epoch unix published posted at t when",
        "account": "user author account owner profile page channel creator poster username screen handle "
        "sender from by nick nickname influencer",
        "other post": "quoted quote retweeted retweet reply replied parent mentions mentioned reposted "
        "thread hashtags media entities root to",
        "other time": "updated edited modified retrieved collected collection scraped crawled fetched added "
        "joined birth last expires exported imported downloaded",
        "no text": "name location bio biography source url link place address",
        "no author": "count followers following friends url link image avatar description bio location "
        "verified created timezone lang type",
    }.items()
}
_ENDS_AS_AN_AUTHOR = re.compile(
    r"(?:author|user|screen|account|channel)(?:display)?name$|(?:author|handle|poster|by)$"
)
_MARKS = {
    "retweet": "retweet isretweet isrepost retweetedstatusid retweetedstatusidstr retweetedtweet",
    "private": "visibility privacy subreddittype protected userprotected authorprotected "
    "authormetaprivateaccount",
    "platform": "platform",
}


def sample_of(records: Sequence[Record]) -> Sample:
    """With the fields inside fields too, by their dotted paths."""
    columns: dict[str, list[object]] = {}

    def add(place: int, record: Record, above: str, depth: int) -> None:
        for name, value in record.items():
            if (path := f"{above}{name}") not in columns and len(columns) < _MOST_FIELDS:
                columns[path] = [None] * len(records)
            if path in columns:
                columns[path][place] = value
                if isinstance(value, dict) and depth < _DEEPEST_FIELD:
                    add(place, value, f"{path}.", depth + 1)

    for place, record in enumerate(records):
        add(place, record, "", 1)
    return columns


def choose_columns(sample: Sample, asked: Mapping[str, str], *, is_table: bool, is_whole: bool) -> Columns:
    """An empty column is a last resort, for a sample that is not the whole file."""
    names, tool = list(sample), tool_with(sample)
    chosen: dict[str, Any] = {
        role: _asked_for(role, wanted, names, is_table) for role, wanted in asked.items()
    }
    by_plain = {plain_name(name): name for name in reversed(names)}
    filled = {name for name in names if any(map(is_filled, sample[name]))}
    for role in ROLES if tool else ():
        choice = _resolved(getattr(tool, role), by_plain)
        if role not in chosen and choice and (not filled or filled.intersection(_names_in([choice]))):
            chosen[role] = choice
    likely = {}
    for role in (role for role in ROLES if role not in chosen):
        taken = set(_names_in(chosen.values()))
        free = {name: sample[name] for name in names if name not in taken}
        usable = {name: values for name, values in free.items() if name in filled}
        chosen[role] = _choice(role, usable, names, is_table)
        if not chosen[role] and (role == "text" or not is_whole):
            chosen[role] = _choice(role, {name: () for name in free if name not in filled}, names, is_table)
        if not chosen[role] and role in ("author", "time"):
            likely[role] = tuple(name for name in usable if _could_be(role, name, usable[name]))
    if not chosen["text"] and not (tool and tool.is_private):
        raise TwiteError(
            f"cannot tell which is the text; name it with --text-column. There are: {listed(names)}"
        )
    for mark, usual in _MARKS.items():
        own = "" if tool is None or mark == "private" else tool.retweet if mark == "retweet" else tool.url
        chosen[mark] = tuple(_names_in([_resolved(f"{usual.replace(' ', '|')}|{own}", by_plain)]))
    return Columns(**chosen, tool=_as_written(tool, sample, chosen["text"]), likely=likely)


def _names_in(choices: Iterable[Choice]) -> list[str]:
    return [name for choice in choices for joined in choice for name in joined]


def _resolved(written: str, by_plain: Mapping[str, str]) -> Choice:
    wanted = ([plain_name(name) for name in joined.split("+")] for joined in written.split("|"))
    present = (tuple(by_plain[name] for name in joined if name and name in by_plain) for joined in wanted)
    return tuple(filter(None, present))


def _as_written(tool: Tool | None, sample: Sample, text: Choice) -> Tool | None:
    """twarc-csv can be told to write each text as JSON, and then every one is in quotation marks."""
    if tool is None or tool.markup != "twarc":
        return tool
    texts = [str(value) for value in sample.get(text[0][0], ()) if is_filled(value)]
    is_json = texts and all(each[0] == each[-1] == '"' and each.isascii() for each in texts)
    return msgspec.structs.replace(tool, markup="json") if is_json else tool


def _asked_for(role: str, wanted: str, names: list[str], is_table: bool) -> Choice:
    found = find_column(wanted, names)
    if found is None and wanted == NO_COLUMN and role != "text":
        return ()
    # A JSON record may lack a field, or hold it further in.
    if found is None and (is_table or (role == "text" and wanted.partition(".")[0] not in names)):
        raise TwiteError(f"--{role}-column {wanted} names no column. There are: {listed(names)}")
    return ((found or wanted,),)


def _choice(role: str, sample: Sample, names: list[str], is_table: bool) -> Choice:
    own = OWN_NAMES[role]
    is_a_profile = role == "author" and mostly(lambda value: isinstance(value, dict), sample.get(own, ()))
    if not is_table and own in sample and role in ("id", "author", "lang") and not is_a_profile:
        return ((own,),)
    levels = {name: level for name in sample if (level := _level(name, role)) is not None}
    best = _FINDERS[role](levels, sample)
    if len(best) > 1 and not is_table and own in best:
        best = [own]
    if any(sample[name] != sample[best[0]] for name in best):
        raise TwiteError(
            f"the {role} could be {' or '.join(best)}; name it with --{role}-column. "
            f"There are: {listed(names)}"
        )
    if best and role == "time" and mostly(looks.is_day, sample[best[0]]):
        clocks = [name for name in sample if _is_own(name, "time") and mostly(looks.is_clock, sample[name])]
        clocks = [name for name in clocks if words_of(name) & {"time", "hour", "hora", "uhrzeit", "heure"}]
        zones = [name for name in sample if plain_name(name) == "timezone"]
        return ((best[0], *clocks[:1], *zones[: len(clocks[:1])]),)
    # The whole text may be given only where the usual one is cut short.
    short = [name for name in levels if role == "text" and plain_name(name) == "text" and name not in best]
    return tuple((name,) for name in best[:1] + (short[:1] if best and levels.get(best[0]) == 0 else []))


def _level(name: str, role: str) -> float | None:
    """A usual name further in, such as "snippet.publishedAt", comes after those at the top."""
    level = level_of(name, role)
    *above, last = re.split(r"[./]", name)
    if level is None and above and role in ("text", "author", "time") and _is_own(" ".join(above), role):
        level = level_of(last, role)
        is_anyones = role == "author" and not words_of(name) & _WORDS["account"]
        return None if level is None or is_anyones else level + 10 * len(above)
    return level


def _is_own(name: str, role: str) -> bool:
    """Whether the column is about the post itself, to judge by its name."""
    others = {"text": ("account", "no text"), "time": ("account", "other time"), "author": ("no author",)}[
        role
    ]
    return not any(words_of(name) & _WORDS[kind] for kind in ("other post", *others))


def _top(names: Iterable[str], levels: Mapping[str, float]) -> list[str]:
    names = list(names)
    return [name for name in names if levels[name] == min(levels[each] for each in names)]


def _texts(levels: Mapping[str, float], sample: Sample) -> list[str]:
    worded = [name for name in levels if not sample[name] or mostly(looks.is_wording, sample[name])]
    prose = [name for name in worded if mostly(looks.is_prose, sample[name])]
    plain = [name for name in worded if levels[name] == 0 or plain_name(name) == "text"]
    if prose:
        best = _top({*prose, *plain}, levels)
        return [name for name in prose if name in best] or best
    return (
        _top((name for name in worded if levels[name] <= 1), levels)
        or _column_of_sentences(sample)
        or _top(worded or levels, levels)
    )


def _column_of_sentences(sample: Sample) -> list[str]:
    """One that has much more to read than any other. A profile or a title that repeats counts once."""
    prose = [name for name in sample if _is_own(name, "text") and mostly(looks.is_prose, sample[name])]
    prose = [name for name in prose if words_of(name) & _WORDS["text"]] or prose
    sizes = {name: sum(map(len, {each for each in sample[name] if isinstance(each, str)})) for name in prose}
    ranked = sorted(prose, key=sizes.__getitem__, reverse=True)
    return [] if ranked[1:] and sizes[ranked[0]] < 2 * sizes[ranked[1]] else ranked[:1]


def _times(levels: Mapping[str, float], sample: Sample) -> list[str]:
    named = _top((name for name in levels if mostly(looks.is_time, sample[name])), levels)
    found = named or [name for name in sample if _is_surely_a_time(name, sample[name])]
    if found[1:] and all(looks.are_same_moments(sample[found[0]], sample[name]) for name in found[1:]):
        return [max(found, key=lambda name: _exactness(sample[name]))]
    return named or (found if len(found) == 1 else _top(levels, levels)[:1])


def _exactness(values: Sequence[object]) -> tuple[bool, bool]:
    has_offset = mostly(lambda value: getattr(looks.moment_of(value), "tzinfo", None), values)
    return not mostly(looks.is_day, values), has_offset


def _authors(levels: Mapping[str, float], sample: Sample) -> list[str]:
    best = _top(levels, levels)
    found = [
        name for name in sample if _ENDS_AS_AN_AUTHOR.search(plain_name(name)) and _is_own(name, "author")
    ]
    found = [name for name in found if mostly(looks.is_wording, sample[name])]
    # Of a name and a handle, the handle is the one that tells people apart.
    candidates = best or found
    candidates = [name for name in candidates if not mostly(looks.is_prose, sample[name])] or candidates
    return candidates if best or len(candidates) == 1 else []


def _ids(levels: Mapping[str, float], sample: Sample) -> list[str]:
    """In a table of comments, the `post_id` that repeats is the thread's."""
    distinct = {name: len(set(map(str, sample[name]))) for name in levels}
    return (
        _top((name for name in levels if 2 * distinct[name] > max(distinct.values())), levels)[:1]
        or _top(levels, levels)[:1]
    )


def _is_surely_a_time(name: str, values: Sequence[object]) -> bool:
    """Many counts and ids would pass for Unix times, so numbers need the word of their name."""
    is_in_doubt = mostly(looks.is_number, values) and not words_of(name) & _WORDS["time"]
    return not is_in_doubt and _is_own(name, "time") and _could_be("time", name, values)


def _could_be(role: str, name: str, values: Sequence[object]) -> bool:
    words = words_of(name)
    if role == "time":
        is_an_id = "id" in words or mostly(lambda value: re.fullmatch(r"\d{14,}", str(value)), values)
        return not is_an_id and mostly(looks.is_time, values)
    is_handle = mostly(lambda value: re.fullmatch(r"@[\w.@-]+", str(value)), values)
    return _is_own(name, role) and (is_handle or bool(words & {*_WORDS["account"], "name"}))


_FINDERS: dict[str, Callable[[Mapping[str, float], Sample], list[str]]] = {
    "text": _texts,
    "id": _ids,
    "author": _authors,
    "time": _times,
    "lang": lambda levels, _: _top(levels, levels)[:1],
}
