"""The distinct mentions of a window of posts. A retweet or a copy adds none."""

import re
from dataclasses import dataclass, field

from twite.kb.store import NO_ALIAS
from twite.linking.batch import Batch
from twite.linking.methods.collective.similarity import STOP_WORDS
from twite.linking.taggers.names import Name, written_form
from twite.text.folding import fold
from twite.text.tokens import Role

_RETWEET_OPENING = re.compile(r"\s*(?:RT\b\s*@\w+:?\s*)*", re.I)
_HASHTAG = re.compile(r"# ?(\w+)")
_LONGEST_KEY = 100


@dataclass
class Mentions:
    """`of_name` gives each tagged name its mention."""

    of_name: list[int] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    aliases: list[int] = field(default_factory=list)
    post: list[int] = field(default_factory=list)
    # By distinct post:
    words: list[list[str]] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    authors: list[str | None] = field(default_factory=list)
    hashtags: list[list[str]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.names)


def distinct_mentions(batch: Batch, names: list[Name]) -> Mentions:
    found, tokens = Mentions(), batch.tokens
    post_numbers: dict[tuple[str, ...], int] = {}
    numbers: dict[tuple[int, str, int], int] = {}
    current, post, repeats = -1, -1, dict[str, int]()
    for name in names:
        if name.post != current:
            current, repeats = name.post, {}
            text = batch.posts[current].text
            opening = _RETWEET_OPENING.match(text)
            first, _ = tokens.covering(current, opening.end() if opening else 0, len(text))
            body = tokens.words[first : tokens.bounds[current + 1]]
            words = [
                word.text.lower() if word.role >= Role.HANDLE else word.key
                for word in body
                if word.role != Role.ADDRESS
            ]
            words = [word for word in words if word.strip()]
            post = post_numbers.setdefault(tuple(words), len(post_numbers))
            if post == len(found.words):
                found.words.append([word for word in words if word not in STOP_WORDS])
                found.lengths.append(len(words))
                found.authors.append(batch.posts[current].author)
                found.hashtags.append(_HASHTAG.findall(text.lower()))
        written = written_form(tokens, name)
        repeats[written.lower()] = repeats.get(written.lower(), 0) + 1
        number = numbers.setdefault((post, written.lower(), repeats[written.lower()]), len(numbers))
        found.of_name.append(number)
        if number == len(found):
            found.names.append(name)
            alias = _alias(batch, written)
            found.aliases.append(batch.kb.as_written(alias, written))
            # With no key, a mention that the user has forbidden borrows nothing.
            is_forbidden = found.aliases[-1] == NO_ALIAS != alias
            found.keys.append("" if is_forbidden else fold(written)[:_LONGEST_KEY])
            found.post.append(post)
    return found


def _alias(batch: Batch, written: str) -> int:
    """The paper reads a handle as a name: "@nbcnightlynews" is NBC Nightly News."""
    alias = batch.kb.alias_of(written)
    if alias == NO_ALIAS and written[0] == "@":
        alias = batch.kb.alias_of(written[1:])
    return alias
