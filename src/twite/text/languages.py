"""What Twite has for each language, and which language a post is in."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from twite.base import packaged
from twite.records import Post
from twite.text.detection import detected_language


class Language(NamedTuple):
    code: str
    # The folder of its tagger, word pieces and topic vectors, if it has any.
    models: Path | None = None
    # Words that lose their vowel and lean on the next one, as in "l'Iran".
    elided: str = ""


ENGLISH = Language("en", packaged.DATA)
_TRAINED = (
    ENGLISH,
    Language("es", packaged.EUROPEAN_MODELS),
    Language("pt", packaged.EUROPEAN_MODELS),
    Language("de", packaged.EUROPEAN_MODELS),
    Language("fr", packaged.EUROPEAN_MODELS, "l d c j m n s t qu jusqu lorsqu puisqu"),
    Language("it", packaged.EUROPEAN_MODELS, "l d c un all coll dall dell nell sull quell quest anch"),
)
TRAINED = {language.code: language for language in _TRAINED}
# Twitter's marks for a post of only links, tags or emoji, and what tables write for no value.
_NO_LANGUAGE = {
    "",
    "und",
    "zxx",
    "qme",
    "qam",
    "qct",
    "qht",
    "qst",
    "art",
    "mul",
    "un",
    "unknown",
    "none",
    "nan",
}
# Some tools write a language's name, and some an older code. Each group starts with the code that we use.
_OTHER_MARKS = """en eng english, es spa spanish español, pt por portuguese português,
fr fra fre french français, de deu ger german deutsch, it ita italian italiano,
ar arabic, bn bengali, cs czech, da danish, el greek,
fa persian, fi finnish, he iw hebrew, hi hindi, id in indonesian, ja japanese, ko korean, nl dutch,
no nb norwegian, pl polish, ro romanian, ru russian, sv swedish, th thai, tr turkish, uk ukrainian, ur urdu,
vi vietnamese, zh chinese"""
_CODE_OF_MARK = {mark: marks.split()[0] for marks in _OTHER_MARKS.split(",") for mark in marks.split()}


def language_named(code: str) -> Language:
    return TRAINED.get(code) or Language(code)


@lru_cache(1024)
def marked_language(mark: str | None) -> str | None:
    """The language that an export's mark names: "pt" for "pt-BR" and for "Portuguese"."""
    code = (mark or "").lower().replace("_", "-").replace(" ", "-").partition("-")[0]
    return None if code in _NO_LANGUAGE else _CODE_OF_MARK.get(code, code)


def language_of(post: Post) -> str | None:
    """The export's mark, or else what the text shows. `None` for a post of only names, tags and emoji."""
    return marked_language(post.lang) or detected_language(post.text)
