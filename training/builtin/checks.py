"""What the sample KB is asked: whether a title is an article, and whether it is the thing meant."""

import math
from functools import cache
from typing import NamedTuple

import duckdb

from training.paths import SAMPLE_KB, SHARED
from twite.kb.store import Entity, KnowledgeBase

_NEAR_DEGREES = 0.5
# The sample KB keeps some disambiguation pages as entities.
_ARTICLES = """
    select title, coalesce(qid, description, abstract) is not null as is_described from entities
    where not regexp_matches(
        concat_ws(' ', description, abstract),
        '(?i)disambiguation|(may|can|could)( also)? (refer|be:|mean)|refers? to:|(sur|given |family )name\\b'
    )
"""
_REDIRECTS = """
    select lower(alias), min(title) from aliases join entities on id = entity
    where source = 'redirect' and lower(alias) <> lower(title) group by all
"""


class Sample(NamedTuple):
    kb: KnowledgeBase
    articles: set[str]
    redirects: dict[str, str]

    def article(self, title: str) -> Entity | None:
        number = self.kb.by_title(title) if title in self.articles else None
        return None if number is None else self.kb.entity(number)

    def target(self, title: str) -> str | None:
        """The article that this title redirects to."""
        return None if title in self.articles else self.redirects.get(title.lower())


@cache
def sample() -> Sample:
    with duckdb.connect() as database:
        for table in ("entities", "aliases"):
            database.read_parquet(str(SHARED / "kb" / f"{table}.parquet")).create_view(table)
        redirects = dict(database.sql(_REDIRECTS).fetchall())
        rows = database.sql(_ARTICLES).fetchall()
    # It keeps some redirects as entities too, with nothing but their titles.
    articles = {title for title, is_described in rows if is_described or title.lower() not in redirects}
    return Sample(KnowledgeBase(SAMPLE_KB), articles, redirects)


def lies_near(entity: Entity, lat: float, lon: float, degrees: float = _NEAR_DEGREES) -> bool | None:
    """None where the sample KB has no coordinates."""
    if entity.lat is None or entity.lon is None:
        return None
    return math.dist((entity.lat, entity.lon), (lat, lon)) < degrees
