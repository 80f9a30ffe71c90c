"""Where given spellings stand in the posts without a link."""

import re
from collections.abc import Iterable

from wordfreq import zipf_frequency

from twite.reading.linked import LinkedCorpus

# SQL for what the variants of a spelling share: "Donald Trump" and "#donaldtrump" meet.
KEY = r"lower(replace(replace(ltrim({}, '#'), ' ', ''), '’', ''''))"
# Above these Zipf frequencies, a spelling in another case is mostly a plain word: "us", "who", "will".
_COMMON_ACRONYM, _COMMON_WORD = 4.8, 5.3
_LENGTHS = range(2, 80)
_LETTERS_PAST_ASCII = r"\x{c0}-\x{d6}\x{d8}-\x{f6}\x{f8}-\x{24f}\x{370}-\x{58f}\x{5d0}-\x{5ea}\x{620}-\x{64a}"
_ADDRESSES = r"https?://\S+|www\.\S+|@[\w.]+|\b[ru]/\w+"
_SPANS = "list_sort(list_transform(mentions, lambda it: [it.start, it.start + len(it.text)]))"
_BLANKED = """array_to_string(list_transform(spans, lambda span, place:
        text[if(place = 1, 0, spans[place - 1][2]) + 1 : span[1]] || repeat(chr(10), span[2] - span[1])), '')
    || text[spans[-1][2] + 1 :]"""
# In DuckDB each cut of a text reads it from its start, so posts with more mentions are blanked in Python.
_MOST_CUTS = 100


def find_occurrences(corpus: LinkedCorpus, spellings: Iterable[str]) -> None:
    """Make `occurrences` (post, found, key, is_detected): in an unlinked name, or in no mention at all."""
    _blank_mentions(corpus)
    corpus.rows(
        f"""
        create or replace table occurrences as
        select post, found, {KEY.format("found")} as key, is_detected from (
            select post, unnest(regexp_extract_all(unmarked, $1, 1)) as found, false as is_detected
            from unmarked_posts semi join posts using (post)
            union all
            select post, unnest(regexp_extract_all(text, $1, 1)), true
            from all_mentions semi join posts using (post) where entity is null
        ) where found != ''
        """,
        [_pattern(spellings)],
    )


def _blank_mentions(corpus: LinkedCorpus) -> None:
    """Make the view `unmarked_posts`, whose `unmarked` is the text with each mention blanked in its place."""
    dense = []
    query = f"select rowid, text, {_SPANS} from loaded where len(mentions) > {_MOST_CUTS}"
    for post, text, spans in corpus.stream(query):
        letters = list(text or "")
        for start, end in (span for span in spans if None not in span):
            letters[start:end] = "\n" * len(letters[start:end])
        dense.append((post, "".join(letters)))
    corpus.store("dense_posts", "post bigint, blanked varchar", dense)
    corpus.rows(
        f"""create or replace view unmarked_posts as
            select post, text,
                   case when len(spans) between 1 and {_MOST_CUTS} then {_BLANKED}
                        else coalesce(blanked, text) end as unmarked
            from (select rowid as post, text, {_SPANS} as spans from loaded)
            left join dense_posts using (post)"""
    )


def _pattern(spellings: Iterable[str]) -> str:
    """For RE2, which has no look-around and whose \\b knows only ASCII.

    So a match takes in any other letters that touch it, and then has the key of no spelling.
    """
    bare = {each.lstrip("#") for each in spellings if not each.startswith(("@", "＠"))}
    usable = sorted((each for each in bare if len(each) in _LENGTHS), key=lambda each: (-len(each), each))
    choices = "|".join(dict.fromkeys(filter(None, map(_choice, usable)))) or r"[^\x00-\x{10ffff}]"
    return rf"{_ADDRESSES}|([{_LETTERS_PAST_ASCII}]?(?:{choices})[{_LETTERS_PAST_ASCII}]?)"


def _choice(spelling: str) -> str | None:
    limit = _COMMON_ACRONYM if spelling.isupper() or len(spelling) < 4 else _COMMON_WORD
    is_word = spelling.isalpha() and zipf_frequency(spelling, "en") >= limit
    if is_word and spelling.islower():
        return None
    words = (spelling if is_word or not spelling.isascii() else spelling.lower()).split()
    body = " ?".join(re.sub("['’]", "['’]", re.escape(word)) for word in words)
    before, after = (_edge(letter) for letter in (spelling[0], spelling[-1]))
    return f"{before[0]}(?{'' if is_word else 'i'}:{body}){after[1]}" if words else None


def _edge(letter: str) -> tuple[str, str]:
    if letter.isascii() and letter.isalnum():
        return r"\b", r"\b"
    return ("[A-Za-z]?", "[A-Za-z]?") if letter.isalpha() else ("", "")
