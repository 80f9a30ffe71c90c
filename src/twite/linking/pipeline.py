"""The steps from a batch of posts in one language to their mentions."""

from collections.abc import Sequence
from functools import lru_cache, partial

from twite.config import Config
from twite.kb.overlay import Overlay
from twite.kb.respelling import Respeller
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.collection_index import CollectionIndex
from twite.linking.methods.decisions import Decision, Method
from twite.linking.methods.display_names import with_display_names
from twite.linking.methods.own_rules import with_own_rules
from twite.linking.methods.safe_links import safe_links
from twite.linking.taggers.names import forms_of, written_form
from twite.records import Candidate, Form, Mention, Post
from twite.text.languages import Language
from twite.text.tokenizer import Tokenizer

# The platforms on which a bare @handle may be an account of X.
_X_HANDLES = (None, "x")


class Pipeline:
    """Holds the caches of one language, which linkers with other options can share."""

    def __init__(self, kb: KnowledgeBase, language: Language) -> None:
        self._kb = kb
        self._tokenize, self._respell = Tokenizer(kb.frequencies, language), Respeller(kb)
        self._entity = lru_cache(20_000)(kb.entity)
        self._other_kinds = lru_cache(20_000)(kb.other_kinds)

    def batch(self, posts: Sequence[Post], collection: CollectionIndex) -> Batch:
        return Batch(posts, self._kb, self._tokenize, collection, self._respell)

    def mentions(
        self, batch: Batch, method: Method, config: Config, *, unsafe: set[int]
    ) -> list[tuple[int, Mention]]:
        """Each with the number of its post. The `unsafe` posts are in a language without models."""
        decisions = method.decide(batch)
        if unsafe:
            found = safe_links(batch, [each for each in decisions if each.name.post in unsafe], unsafe)
            least = config.min_confidence or 0
            vetted = [each for each in found if not each.linked or round(each.ranked[0][1], 3) >= least]
            others = [each for each in decisions if each.name.post not in unsafe]
            decisions = sorted([*vetted, *others], key=lambda each: each.name[:2])
        decisions = with_display_names(batch, decisions, config)
        if any(post.platform not in _X_HANDLES for post in batch.posts):
            decisions = [_on_its_platform(batch, each) for each in decisions]
        if isinstance(self._kb, Overlay):
            decisions = with_own_rules(batch, self._kb, decisions, config)
        forms = forms_of(batch.tokens, [each.name for each in decisions])
        return list(map(partial(self._mention, batch.posts, config.candidates), decisions, forms))

    def _mention(
        self, posts: Sequence[Post], runners_up: int, decision: Decision, form: Form
    ) -> tuple[int, Mention]:
        (post, start, end, type_, _), ranked, is_linked, explanation = decision
        text = posts[post].text[start:end]
        mention = Mention(start, end, text, type_, None, None, None, 0.0, form, explanation=explanation)
        if is_linked:
            entity = self._entity(ranked[0][0])
            mention.title, mention.qid, mention.url = entity.title, entity.qid, entity.url
            mention.type, mention.kind = entity.type or type_, entity.kind
            mention.lat, mention.lon, mention.entity_id = entity.lat, entity.lon, entity.id
            mention.other_kinds = self._other_kinds(ranked[0][0])[:] or None
            mention.confidence = round(ranked[0][1], 3)
        if runners_up:
            others = [(self._entity(number), score) for number, score in ranked[is_linked:][:runners_up]]
            mention.candidates = [
                Candidate(each.qid, each.title, each.url, round(score, 3)) for each, score in others
            ]
        return post, mention


def _on_its_platform(batch: Batch, decision: Decision) -> Decision:
    """The KB's bare handles are X's. Those of Bluesky and Mastodon name their host."""
    if not decision.linked or batch.posts[decision.name.post].platform in _X_HANDLES:
        return decision
    text = written_form(batch.tokens, decision.name)
    return Decision(decision.name) if text[0] in "@＠" and "." not in text else decision
