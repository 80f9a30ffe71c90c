"""Sending each post to the pipeline of its language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from twite.kb.store import KnowledgeBase
from twite.linking.pipeline import Pipeline
from twite.text.languages import TRAINED, language_named


class Pipelines:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._by_language: dict[str, Pipeline] = {}

    def has_own(self, code: str, *, apart: bool = True) -> bool:
        """Posts that sway each other, and so are not linked `apart`, must all share one pipeline."""
        return code == self._kb.language or (code in TRAINED and apart)

    def groups(self, languages: Iterable[str], *, apart: bool = True) -> Iterator[tuple[Pipeline, list[int]]]:
        """Each pipeline with the numbers of its posts. The KB's own takes those that have none."""
        numbers = defaultdict(list)
        for number, code in enumerate(languages):
            numbers[code if self.has_own(code, apart=apart) else self._kb.language].append(number)
        for code, each in numbers.items():
            if code not in self._by_language:
                self._by_language[code] = Pipeline(self._kb.in_language(code), language_named(code))
            yield self._by_language[code], each
