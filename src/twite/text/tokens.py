"""Tokens with true offsets, for a batch of posts at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from struct import Struct
from typing import NamedTuple

import numpy as np
import regex

from twite.base.arrays import Array, Bools, Ints, bounds_of
from twite.text.folding import CHARACTER_REFERENCE, fold, unescape
from twite.text.frequencies import WordFrequencies


# Plain numbers, not enums: NumPy is several times slower to compare an array with an enum.
class Role:
    WORD = 0
    TAG_FIRST = 1  # the first word of a hashtag
    TAG_REST = 2
    CLITIC = 3  # the 's of a possessive
    SYMBOL = 4
    HASH = 5
    HANDLE = 6
    CASHTAG = 7
    ADDRESS = 8  # a URL or mail address
    COUNT = 9


class Case:
    NONE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4
    COUNT = 5


class Word(NamedTuple):
    """What a token says, wherever it stands."""

    text: str
    key: str
    role: int


# The key of tokens that no name may run across. No alias key holds a space.
BARRIER = " "
_LINE_BREAK = Word(".", BARRIER, Role.SYMBOL)

_LETTER = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]*+"
_ENDING = r"(?:com|org|net|edu|gov|info|io|co|uk|tv|fm|ly|gl|social|app|dev|blue|xyz)"
_CLITIC = r"(?:['’`]|&\#0?39;|&apos;)(?i:s|ll|ve|re|d)(?![\p{L}\p{N}])"
_TOKEN = regex.compile(
    rf"""
      (?P<ADDRESS>(?i:(?:https?|ftp)://|www\.(?=\w))\S*
        | (?:[a-zA-Z0-9-]{{1,63}}\.){{1,4}}(?:{_ENDING}|me|be|to|it|us|de|fr|ca|in|gd|st)(?:/|\?\w+=)\S*
        | (?:[a-z0-9-]{{1,63}}\.){{2,4}}{_ENDING}\b
        | \w[\w.+-]{{0,63}}@(?:[\w-]{{1,63}}\.){{1,4}}[a-zA-Z]{{2,24}}\b)
    | (?P<HANDLE>(?:(?<![\p{{Latin}}\d])|(?<=RT|@\w{{1,20}}))[@＠](?!\d{{1,4}}(?i:[ap]m)?\b)
        [\p{{Latin}}\p{{M}}0-9_]++
        (?:@(?:[\w-]+\.){{1,4}}[a-z]{{2,24}}\b | (?:[a-z0-9-]{{0,63}}\.){{1,4}}{_ENDING}\b)?)
    | (?P<CASHTAG>(?:(?<![\w$])|(?<=\$[A-Z]{{1,6}}))\$[a-zA-Z]{{1,6}}(?:[._-][A-Z]\b)?(?!\w|\$(?![A-Z])))
    | (?P<REFERENCE>(?!{_CLITIC}){CHARACTER_REFERENCE})
    | (?P<HASH>[\#＃][ ]?(?=[\d_]{{0,8}}\p{{L}})[\p{{L}}\p{{N}}\p{{M}}_]++)
    | (?P<CLITIC>{_CLITIC})
    | (?P<WORD>(?:\p{{L}}\.){{2,8}}(?:\p{{Lu}}(?!\w))?(?!\w) | \p{{Lu}}(?:\.\p{{Lu}}){{1,7}}\.?(?!\p{{Ll}})
        | (?:Jr|Sr|Inc|Corp|Ltd|Bros|St|Mt|Ft|Dr|Mr|Mrs|Ms)\.(?!\.)
        | {_LETTER}(?:(?:(?!{_CLITIC})['’]|(?<=\p{{L}})\$)(?=\p{{L}}){_LETTER})*(?:\.(?:com|org|net)\b)?)
    | (?P<SYMBOL>(?P<mark>[^\s\p{{Cf}}])(?:(?![\#@$&])(?P=mark))*+[\p{{M}}\p{{Emoji_Modifier}}]*+)
    """,
    regex.VERBOSE,
)
_ROLE_BY_GROUP: dict[str, int] = {**vars(Role), "REFERENCE": Role.SYMBOL}
# Tokenised corpora write "# tag", so that space does not end a chunk.
_CHUNK = re.compile(r"# (?=[^\W\d_])\S+|\S+|[\n\r\x85\u2028\u2029]\s*")
_LONGEST_CACHED = 80
_ROW = Struct("<iiBBBxf")
_ROW_TYPE = np.dtype(
    [
        ("start", "<i4"),
        ("end", "<i4"),
        ("role", "u1"),
        ("case", "u1"),
        ("keyed", "?"),
        ("padding", "u1"),
        ("zipf", "<f4"),
    ]
)


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch, end to end. Post `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    texts: Sequence[str]
    words: list[Word]
    bounds: Ints
    start: Ints
    end: Ints
    role: Ints
    case: Ints
    keyed: Bools  # whether the token adds letters to an alias key
    zipf: Array

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def post(self) -> Ints:
        return np.arange(len(self.texts)).repeat(np.diff(self.bounds))

    @cached_property
    def position(self) -> Ints:
        return np.arange(len(self)) - self.bounds[self.post]

    @cached_property
    def glued(self) -> Bools:
        """Whether no space parts a token from the one before it."""
        glued = np.zeros(len(self), bool)
        glued[1:] = self.start[1:] == self.end[:-1]
        return glued & (self.position > 0)

    @cached_property
    def barrier(self) -> Bools:
        return np.array([word.key == BARRIER for word in self.words], bool)

    @cached_property
    def in_hashtag(self) -> Bools:
        inside: Bools = (self.role == Role.TAG_FIRST) | (self.role == Role.TAG_REST)
        return inside

    @cached_property
    def mid_hashtag(self) -> Bools:
        """Whether the next token goes on with the same hashtag."""
        return np.append(self.role[1:] == Role.TAG_REST, False)[: len(self)]

    @cached_property
    def addressee(self) -> Bools:
        """Whether a token is among the handles that open its post."""
        others = self.count_between(self.role != Role.HANDLE, self.bounds[self.post], np.arange(len(self)))
        opening: Bools = others == 0
        return opening

    def covering(self, post: int, start: int, end: int) -> tuple[int, int]:
        """The first and last token that a span touches. If it touches none, the last comes first."""
        low, high = self.bounds[post : post + 2].tolist()
        first = low + int(self.end[low:high].searchsorted(start, "right"))
        return first, low + int(self.start[low:high].searchsorted(end)) - 1

    def text_of(self, first: int, last: int) -> str:
        return self.texts[self.post.item(first)][self.start.item(first) : self.end.item(last)]

    def count_between(self, marked: Bools, first: Ints, last: Ints) -> Ints:
        """How many tokens are marked in each run from `first` to `last`, both included."""
        totals = bounds_of(marked.view(np.uint8))
        counts: Ints = totals[last + 1] - totals[first]
        return counts

    def cuts_a_hashtag(self, first: Ints, last: Ints) -> Bools:
        cuts: Bools = (self.role[first] == Role.TAG_REST) | self.mid_hashtag[last]
        return cuts

    def is_whole(self, first: Ints, last: Ints) -> Bools:
        """A name may take part of a hashtag only if it stays inside that hashtag."""
        stays_inside = self.count_between(~self.in_hashtag, first, last) == 0
        whole: Bools = ~self.cuts_a_hashtag(first, last) | stays_inside
        return whole

    @cached_property
    def case_shares(self) -> Array:
        """By post, the share of its words in lower, title and upper case."""
        is_word = self.role == Role.WORD
        cells = self.post[is_word] * Case.COUNT + self.case[is_word]
        counts = np.bincount(cells, minlength=len(self.texts) * Case.COUNT).reshape(-1, Case.COUNT)
        counts = counts[:, Case.LOWER : Case.MIXED]
        shares: Array = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares


class Tokenizer:
    def __init__(self, frequencies: WordFrequencies) -> None:
        self._frequencies = frequencies
        self._split_cached = lru_cache(50_000)(self._split)

    def __call__(self, texts: Sequence[str]) -> Tokens:
        words: list[Word] = []
        rows, chunk_starts, chunk_sizes, bounds = [], [], [], [0]
        for text in texts:
            for found in _CHUNK.finditer(text):
                chunk = found[0]
                split = self._split_cached if len(chunk) <= _LONGEST_CACHED else self._split
                chunk_words, chunk_rows = split(chunk)
                words += chunk_words
                rows.append(chunk_rows)
                chunk_starts.append(found.start())
                chunk_sizes.append(len(chunk_words))
            bounds.append(len(words))
        table = np.frombuffer(b"".join(rows), _ROW_TYPE)
        shift = np.array(chunk_starts, np.int64).repeat(np.array(chunk_sizes, np.int64))
        return Tokens(
            texts,
            words,
            np.array(bounds),
            start=table["start"] + shift,
            end=table["end"] + shift,
            role=table["role"].astype(np.int64),
            case=table["case"].astype(np.int64),
            keyed=table["keyed"].copy(),
            zipf=table["zipf"].copy(),
        )

    def _split(self, chunk: str) -> tuple[tuple[Word, ...], bytes]:
        """The words of a run of non-spaces, and their rows with offsets inside it."""
        if chunk[0].isspace():
            return (_LINE_BREAK,), _ROW.pack(0, 1, Role.SYMBOL, Case.NONE, False, 0.0)
        words, rows = [], []
        for start, end, role in self._pieces(chunk):
            text = chunk[start:end]
            if role >= Role.HANDLE:
                words.append(Word("" if role == Role.ADDRESS else text, BARRIER, role))
                rows.append(_ROW.pack(start, end, role, Case.NONE, False, 0.0))
                continue
            key = fold(text)
            if role == Role.SYMBOL and key and not key.startswith(("and", "plus")):
                key = ""
            words.append(Word(unescape(text) if "&" in text else text, key, role))
            zipf = self._frequencies.zipf(key)
            rows.append(_ROW.pack(start, end, role, case_of(words[-1].text), bool(key), zipf))
        return tuple(words), b"".join(rows)

    def _pieces(self, chunk: str) -> list[tuple[int, int, int]]:
        if chunk.isascii() and chunk.isalnum():
            return [(0, len(chunk), Role.WORD)]
        if chunk.startswith(("http://", "https://")):
            return [(0, len(chunk), Role.ADDRESS)]
        pieces: list[tuple[int, int, int]] = []
        for found in _TOKEN.finditer(chunk):
            start, end = found.span()
            role = _ROLE_BY_GROUP[found.lastgroup or ""]
            if role != Role.HASH:
                pieces.append((start, end, role))
                continue
            pieces.append((start, start + 1, role))
            body = start + 1 + (chunk[start + 1] == " ")
            for number, (a, b) in enumerate(self._frequencies.split_hashtag(chunk[body:end])):
                pieces.append((body + a, body + b, Role.TAG_REST if number else Role.TAG_FIRST))
        return pieces


def case_of(word: str) -> int:
    if word.islower():
        return Case.LOWER
    if word.istitle() and (len(word) < 3 or not word.isupper()):
        return Case.TITLE
    if word.isupper():
        return Case.UPPER
    return Case.NONE if word.lower() == word else Case.MIXED
