"""python -m training.builtin.doubles

Prints pairs of titles in the built-in KB that may be one entity. Those that are go into redirects.csv.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from training.builtin.checks import sample
from twite.base import packaged
from twite.kb.store import KnowledgeBase
from twite.kb_build.lists import read_lists
from twite.text.folding import fold

_TRIMMINGS = re.compile(r"^The | \(.*\)$|,? (?:Inc\.?|Corporation|Company|Group|plc|A?\.?F\.?C\.?)$")


def doubles(kb: KnowledgeBase) -> Iterator[tuple[str, str, str]]:
    numbers = {kb.text("title", number): number for number in range(len(kb.entities))}
    by_qid = {kb.entity(number).qid: title for title, number in numbers.items()}
    namesakes = defaultdict(list)
    for title, number in numbers.items():
        article, target = sample().article(title), sample().target(title)
        if target in numbers:
            yield "redirect", title, target
        if article and article.qid and by_qid.get(article.qid, title) != title:
            yield "qid", title, by_qid[article.qid]
        namesakes[fold(_TRIMMINGS.sub("", title))].append((title, kb.entity(number)))
    for group in namesakes.values():
        for (title, one), (other_title, other) in combinations(group if group[0][0] else (), 2):
            is_alike = one.kind == other.kind or (
                None in (one.kind, other.kind) and (one.type == other.type or None in (one.type, other.type))
            )
            both = sample().article(title), sample().article(other_title)
            if is_alike and not all(article and article.qid for article in both):
                yield "name", other_title, title
    for entity in read_lists(packaged.CORE_LIST).entities:
        for name in entity.main_aliases:
            if name != entity.title and name in numbers and kb.entity(numbers[name]).type == entity.type:
                yield "alias", name, entity.title


if __name__ == "__main__":
    for pair in doubles(KnowledgeBase(packaged.BUILTIN_KB)):
        print(*pair, sep="|")
