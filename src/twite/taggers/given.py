"""The spans that the input itself marks."""

from twite.batch import Batch
from twite.records import type_named
from twite.taggers.names import Name, without_overlap


class GivenTagger:
    def tag(self, batch: Batch) -> list[Name]:
        names = [
            Name(number, span.start, span.end, type_named(span.type))
            for number, post in enumerate(batch.posts)
            for span in post.mentions
        ]
        return without_overlap(
            batch.tokens, sorted(names, key=lambda name: (name.start - name.end, name.start))
        )
