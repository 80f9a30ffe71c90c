"""Splitting posts into tokens. The work is cached by chunk, which is a run of non-spaces."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from struct import Struct
from typing import TypeVar

import numpy as np
import regex

from twite.base.arrays import bounds_of
from twite.text.folding import CHARACTER_REFERENCE, SIGNED_NAME, fold, unescape
from twite.text.frequencies import WordFrequencies
from twite.text.languages import ENGLISH, Language
from twite.text.pieces import topic_vectors
from twite.text.tokens import BARRIER, Case, Role, Tokens, Word
from twite.text.word_ids import HASH_SLOTS, PIECE_SLOTS, WordIds

_LETTER = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]*+"
_ENDING = r"(?:com|org|net|edu|gov|info|io|co|uk|tv|fm|ly|gl|social|app|dev|blue|xyz)"
# After a handle, a full stop and such letters are more often a domain than a missing space.
_DOMAIN_ENDING = (
    rf"(?:{_ENDING}|news|media|team|world|network|online|int|(?!in|is|so|no|to|my|an|he|we)[a-z]{{2}})"
)
_CLITIC = r"(?:['’`]|&\#0?39;|&apos;)(?i:s|ll|ve|re|d)(?![\p{L}\p{N}])"
_TOKEN = regex.compile(
    rf"""
      (?P<ADDRESS>(?i:(?:https?|ftp)://|www\.(?=\w))\S*
        | (?:[a-zA-Z0-9-]{{1,63}}\.){{1,4}}(?:{_ENDING}|[a-z]{{2,12}}(?=/\S)|[a-z]{{2}})(?:/|\?\w+=)\S*
        | [a-z0-9-]{{2,63}}\.(?:ly|ms|gl|gd|gg)\b
        | (?:[a-z0-9-]{{1,63}}\.){{2,4}}{_ENDING}\b
        | \w[\w.+-]{{0,63}}@(?:[\w-]{{1,63}}\.){{1,4}}[a-zA-Z]{{2,24}}\b)
    | (?P<HANDLE>(?:(?<![\p{{Latin}}\d])|(?<=RT|@\w{{1,20}}))[@＠](?!\d{{1,4}}(?i:[ap]m)?\b)
        [\p{{Latin}}\p{{M}}0-9_]++
        (?:@(?:[\w-]+\.){{1,4}}[a-z]{{2,24}}\b | (?:[a-z0-9-]{{0,63}}\.){{1,4}}{_DOMAIN_ENDING}\b)?)
    | (?P<CASHTAG>(?:(?<![\w$])|(?<=\$[A-Z]{{1,6}}))\$[a-zA-Z]{{1,6}}(?:[._-][A-Z]\b)?(?!\w|\$(?![A-Z])))
    | (?P<REFERENCE>(?!{_CLITIC}){CHARACTER_REFERENCE})
    | (?P<HASH>[\#＃][ ]?(?=[\d_]{{0,8}}\p{{L}})[\p{{L}}\p{{N}}\p{{M}}_]++)
    | (?P<CLITIC>{_CLITIC})
    | (?P<WORD>{SIGNED_NAME}
        | (?:\p{{L}}\.){{2,8}}(?:\p{{Lu}}(?!\w))?(?!\w) | \p{{Lu}}(?:\.\p{{Lu}}){{1,7}}\.?(?!\p{{Ll}})
        | (?:(?P<plural>\p{{Lu}})(?P=plural)\.){{2,3}}(?!\w)
        | (?:Jr|Sr|Inc|Corp|Ltd|Bros|St|Mt|Ft|Dr|Mr|Mrs|Ms)\.(?!\.)
        | {_LETTER}(?:(?:(?!{_CLITIC})['’]|(?<=\p{{L}})\$)(?=\p{{L}}){_LETTER})*(?:\.(?:com|org|net)\b)?)
    | (?P<SYMBOL>(?P<mark>[^\s\p{{Cf}}])(?:(?![\#@$&])(?P=mark))*+[\p{{M}}\p{{Emoji_Modifier}}]*+)
    """,
    regex.VERBOSE,
)
_ROLE_BY_GROUP: dict[str, int] = {**vars(Role), "REFERENCE": Role.SYMBOL}
_BREAKS = r"\n\r\x85\u2028\u2029"
# With the spaces before it, so that lengths add up to offsets. Tokenised corpora write "# tag".
_CHUNK = re.compile(rf"[^\S{_BREAKS}]*+(?:# (?=[^\W\d_])\S+|\S+|[{_BREAKS}]\s*|\Z)")
_BREAK = re.compile(f"[{_BREAKS}]")
_WORD_AND_MARK = re.compile(r"([A-Za-z0-9]{5,}+)[.,:;!?)]")
_PLAIN_HANDLE = re.compile(r"@[A-Za-z_][A-Za-z0-9_]*")
# Some exports run an address into the word before it.
_SURE_ADDRESS = re.compile(r"https?://|pic\.twitter\.com/")
_STAND_INS = {Role.HANDLE: ("@", ""), Role.CASHTAG: ("$", ""), Role.ADDRESS: ("url", "url")}
_LONGEST_CACHED, _MOST_CACHED = 80, 200_000
_PLACE, _FACTS = Struct("<ii"), Struct(f"<BB??fi{PIECE_SLOTS + HASH_SLOTS}H2x")
_ROW_TYPE = np.dtype(
    [
        ("start", "<i4"),
        ("end", "<i4"),
        ("role", "u1"),
        ("case", "u1"),
        ("keyed", "?"),
        ("barrier", "?"),
        ("zipf", "<f4"),
        ("key_length", "<i4"),
        ("ids", "<u2", PIECE_SLOTS + HASH_SLOTS),
        ("padding", "<u2"),
    ]
)
_WORDS, _ROWS = itemgetter(0), itemgetter(1)
Value = TypeVar("Value")


class _Cache(dict[str, Value]):
    """Several times faster to read than `lru_cache`. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, text: str) -> Value:
        value = self._compute(text)
        if len(text) <= _LONGEST_CACHED and "://" not in text:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[text] = value
        return value


class Tokenizer:
    def __init__(self, frequencies: WordFrequencies, language: Language = ENGLISH) -> None:
        models = language.models or ENGLISH.models
        assert models
        self.language, self.topic_vectors = language, topic_vectors(models)
        self._frequencies, self._ids = frequencies, WordIds(models)
        elided = "|".join(language.elided.split()) or "(?!)"
        self._elision = re.compile(rf"[\W_]{{0,3}}?\b((?:{elided})['’])(?=[^\W\d_]|[#@])", re.IGNORECASE)
        self._chunks = _Cache(self._split)
        self._words = [_Cache(partial(self._described, role)) for role in range(Role.COUNT)]
        self._stand_ins = {
            role: self._packed(Word("", BARRIER, role), Case.NONE, 0.0, *shown)[1]
            for role, shown in _STAND_INS.items()
        }
        self._line_break = self._packed(Word(".", BARRIER, Role.SYMBOL), Case.NONE, 0.0, ".", "")

    def __call__(self, texts: Sequence[str]) -> Tokens:
        by_text = list(map(_CHUNK.findall, texts))
        chunks = list(chain.from_iterable(by_text))
        entries = list(map(self._chunks.__getitem__, chunks))
        words, table = list(map(_WORDS, entries)), np.frombuffer(b"".join(map(_ROWS, entries)), _ROW_TYPE)
        sizes = np.fromiter(map(len, words), np.int64, len(words))
        offsets = bounds_of(np.fromiter(map(len, chunks), np.int64, len(chunks)))
        first_chunks = bounds_of(list(map(len, by_text)))
        shift = (offsets[:-1] - offsets[first_chunks[:-1]].repeat(np.diff(first_chunks))).repeat(sizes)
        return Tokens(
            texts,
            list(chain.from_iterable(words)),
            bounds_of(sizes)[first_chunks],
            start=table["start"] + shift,
            end=table["end"] + shift,
            role=table["role"].astype(np.int64),
            case=table["case"].astype(np.int64),
            keyed=table["keyed"].copy(),
            zipf=table["zipf"].copy(),
            barrier=table["barrier"].copy(),
            key_length=table["key_length"],
            ids=table["ids"].astype(np.int32),
        )

    def _split(self, spaced: str) -> tuple[tuple[Word, ...], bytes]:
        """The words of a chunk, and their rows with offsets inside it."""
        chunk = spaced.lstrip()
        if not chunk:
            word, facts = self._line_break
            found = _BREAK.search(spaced)
            return ((word,), _PLACE.pack(*found.span()) + facts) if found else ((), b"")
        words, rows, shift = [], list[bytes](), len(spaced) - len(chunk)
        for start, end, role in self._pieces(chunk):
            word, facts = self._words[role]["" if role == Role.ADDRESS else chunk[start:end]]
            words.append(word)
            rows += _PLACE.pack(start + shift, end + shift), facts
        return tuple(words), b"".join(rows)

    def _described(self, role: int, text: str) -> tuple[Word, bytes]:
        if role >= Role.HANDLE:
            return Word(text, BARRIER, role), self._stand_ins[role]
        key = fold(text)
        if role == Role.SYMBOL and key and not key.startswith(("and", "plus")):
            key = ""
        word = Word(unescape(text) if "&" in text else text, key, role)
        zipf = self._frequencies.zipf(key)
        return self._packed(word, case_of(word.text), zipf, word.text, "" if role == Role.SYMBOL else key)

    def _packed(self, word: Word, case: int, zipf: float, text: str, key: str) -> tuple[Word, bytes]:
        is_barrier = word.key == BARRIER
        is_keyed = bool(word.key) and not is_barrier
        return word, _FACTS.pack(
            word.role, case, is_keyed, is_barrier, zipf, len(word.key), *self._ids(text, key)
        )

    def _pieces(self, chunk: str) -> Iterator[tuple[int, int, int]]:
        if chunk.isascii() and chunk.isalnum():
            yield 0, len(chunk), Role.WORD
        elif _PLAIN_HANDLE.fullmatch(chunk):
            yield 0, len(chunk), Role.HANDLE
        elif _SURE_ADDRESS.match(chunk):
            yield 0, len(chunk), Role.ADDRESS
        elif _WORD_AND_MARK.fullmatch(chunk):
            yield from ((0, len(chunk) - 1, Role.WORD), (len(chunk) - 1, len(chunk), Role.SYMBOL))
        else:
            address = _SURE_ADDRESS.search(chunk)
            start, end = 0, address.start() if address else len(chunk)
            if elision := self._elision.match(chunk, 0, end):
                yield from self._matched(chunk, 0, elision.start(1))
                yield *elision.span(1), Role.WORD
                start = elision.end()
            yield from self._matched(chunk, start, end)
            if address:
                yield end, len(chunk), Role.ADDRESS

    def _matched(self, chunk: str, begin: int, stop: int) -> Iterator[tuple[int, int, int]]:
        for found in _TOKEN.finditer(chunk, begin, stop) if begin < stop else ():
            start, end = found.span()
            role = _ROLE_BY_GROUP[found.lastgroup or ""]
            if role != Role.HASH:
                yield start, end, role
                continue
            yield start, start + 1, role
            body = start + 1 + (chunk[start + 1] == " ")
            for number, (a, b) in enumerate(self._frequencies.split_hashtag(chunk[body:end])):
                yield body + a, body + b, Role.TAG_REST if number else Role.TAG_FIRST


def case_of(word: str) -> int:
    if word.islower():
        return Case.LOWER
    if word.istitle() and (len(word) < 3 or not word.isupper()):
        return Case.TITLE
    if word.isupper():
        return Case.UPPER
    return Case.NONE if word.lower() == word else Case.MIXED
