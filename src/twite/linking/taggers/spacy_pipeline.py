"""The entities of any installed spaCy pipeline, as `spacy:NAME`."""

import threading

from twite.base.extras import import_extra
from twite.errors import TwiteError
from twite.linking.batch import Batch
from twite.linking.taggers.external import NOT_NAMES, on_tokens
from twite.linking.taggers.names import Name
from twite.records import type_named

_UNUSED_COMPONENTS = ["tagger", "parser", "attribute_ruler", "lemmatizer"]


class SpacyTagger:
    def __init__(self, name: str) -> None:
        spacy = import_extra("spacy", "spacy")
        try:
            self._nlp = spacy.load(name, exclude=_UNUSED_COMPONENTS)
        except OSError as error:
            raise TwiteError(
                f"cannot load the spaCy pipeline {name}; install it with `python -m spacy download {name}`"
            ) from error
        self._lock = threading.Lock()

    def tag(self, batch: Batch) -> list[Name]:
        with self._lock:
            documents = list(
                self._nlp.pipe(post.text.encode(errors="replace").decode() for post in batch.posts)
            )
        names = [
            Name(number, entity.start_char, entity.end_char, type_named(entity.label_))
            for number, document in enumerate(documents)
            for entity in document.ents
            if entity.label_ not in NOT_NAMES
        ]
        return on_tokens(batch, names)
