"""Taggers find the names in posts."""

from twite.errors import UsageError
from twite.linking.taggers.bundled import BundledTagger
from twite.linking.taggers.dictionary import DictionaryTagger
from twite.linking.taggers.given import GivenTagger
from twite.linking.taggers.hugging_face import HuggingFaceTagger
from twite.linking.taggers.names import Tagger
from twite.linking.taggers.spacy_pipeline import SpacyTagger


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
