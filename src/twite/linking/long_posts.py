"""Long posts as overlapping pieces, so that memory does not grow with a post's length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from twite.records import Mention, Post

_PIECE = 3_000
# Far more than any name, and than the words around it that a method reads.
_MARGIN = 400


class Piece(NamedTuple):
    """Text from `offset` in post number `whole`. It answers for the mentions that start in `own`."""

    post: Post
    whole: int
    offset: int
    own: range

    def add_to(self, mentions: list[Mention], mention: Mention) -> None:
        mention.start += self.offset
        mention.end += self.offset
        if mention.start in self.own and not (mentions and mention.start < mentions[-1].end):
            mentions.append(mention)


def pieces_of(posts: Sequence[Post]) -> Iterator[Piece]:
    for number, post in enumerate(posts):
        if len(post.text) <= _PIECE:
            yield Piece(post, number, 0, range(_PIECE))
            continue
        for start in range(0, len(post.text), _PIECE):
            own, offset = range(start, start + _PIECE), max(start - _MARGIN, 0)
            end = max([own.stop + _MARGIN, *(span.end for span in post.mentions if span.start in own)])
            spans = [
                replace(span, start=span.start - offset, end=span.end - offset)
                for span in post.mentions
                if offset <= span.start and span.end <= end
            ]
            yield Piece(replace(post, text=post.text[offset:end], mentions=spans), number, offset, own)
