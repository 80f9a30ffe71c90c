"""Taggers find the names in posts."""

from twite.errors import UsageError
from twite.taggers.bundled import BundledTagger
from twite.taggers.dictionary import DictionaryTagger
from twite.taggers.given import GivenTagger
from twite.taggers.hugging_face import HuggingFaceTagger
from twite.taggers.names import Tagger
from twite.taggers.spacy_pipeline import SpacyTagger


def load_tagger(name: str) -> Tagger:
    match name.split(":", 1):
        case ["bundled"]:
            return BundledTagger()
        case ["dictionary"]:
            return DictionaryTagger()
        case ["given"]:
            return GivenTagger()
        case ["hf", model] if model:
            return HuggingFaceTagger(model)
        case ["spacy", model] if model:
            return SpacyTagger(model)
    raise UsageError(f"unknown tagger {name!r}; use bundled, dictionary, given, hf:NAME or spacy:NAME")
