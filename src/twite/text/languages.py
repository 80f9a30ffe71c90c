"""What Twite has for each language."""

from typing import NamedTuple


class Language(NamedTuple):
    code: str
    # The defaults for a KB in this language.
    method: str = "prior"
    tagger: str = "dictionary"


_TRAINED = {"en": Language("en", "joint", "bundled")}


def language_named(code: str) -> Language:
    return _TRAINED.get(code) or Language(code)
