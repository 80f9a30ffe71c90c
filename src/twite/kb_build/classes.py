"""Types from Wikidata classes (Tweeki, section 2.4)."""

from collections import Counter
from collections.abc import Iterable, Sequence

from twite.kb_build.nouns import UNKNOWN, Category, category_named, category_of_phrase

# The commonest classes, so that tables without class labels, or in another language, get types.
_ROOTS = {
    "Q5": "PER",
    "Q95074": "character",
    "Q515": "city",
    "Q486972": "city",
    "Q6256": "country",
    "Q3624078": "country",
    "Q35657": "state",
    "Q1248784": "airport",
    "Q41176": "building",
    "Q4022": "natural feature",
    "Q43229": "ORG",
    "Q4830453": "company",
    "Q46970": "airline",
    "Q215380": "band",
    "Q3918": "school",
    "Q7278": "political party",
    "Q476028": "sports team",
    "Q12973014": "sports team",
    "Q11424": "film",
    "Q5398426": "tv show",
    "Q482994": "album",
    "Q7889": "video game",
}


class ClassCategories:
    """A class takes its category from its label or, failing that, from its nearest ancestors."""

    def __init__(self, classes: Iterable[tuple[str, str | None, Sequence[str] | None]]) -> None:
        self._own: dict[str, Category] = {}
        self._parents: dict[str, Sequence[str]] = {}
        self._resolved: dict[str, Category] = {}
        for qid, label, parents in classes:
            self._own[qid] = category_of_phrase(label or "")
            self._parents[qid] = parents or ()
        self._own |= {qid: category_named(name) for qid, name in _ROOTS.items()}

    def of_class(self, qid: str) -> Category:
        if qid not in self._resolved:
            generation, seen, category = [qid], {qid}, UNKNOWN
            while generation and category == UNKNOWN:
                category = _majority(self._own.get(each, UNKNOWN) for each in generation)
                parents = {parent for each in generation for parent in self._parents.get(each, ())}
                generation = sorted(parents - seen)
                seen |= parents
            self._resolved[qid] = category
        return self._resolved[qid]

    def of_instance(self, classes: Sequence[str]) -> Category:
        return _majority(map(self.of_class, classes))


def _majority(categories: Iterable[Category]) -> Category:
    known = [category for category in categories if category != UNKNOWN]
    if len(known) < 2:
        return known[0] if known else UNKNOWN
    type_ = Counter(category.type for category in known).most_common(1)[0][0]
    kinds = Counter(category.kind for category in known if category.type == type_ and category.kind)
    return Category(type_, kinds.most_common(1)[0][0] if kinds else 0)
