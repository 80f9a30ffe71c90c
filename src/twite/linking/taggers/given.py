"""The spans that the input itself marks."""

from twite.linking.batch import Batch
from twite.linking.taggers.names import Name, without_overlap
from twite.records import type_named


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
