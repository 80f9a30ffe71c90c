"""The one object that users hold."""

import copy
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Self

from msgspec.structs import replace

from twite.config import Config
from twite.errors import UsageError
from twite.kb.overlay import Overlay
from twite.kb.store import KnowledgeBase
from twite.linking.batch import batches_of
from twite.linking.collection import NO_COLLECTION, Collection, evidence_of, sample_of
from twite.linking.collection_index import CollectionIndex
from twite.linking.long_posts import Piece, pieces_of
from twite.linking.methods import load_method
from twite.linking.methods.joint.method import JointMethod
from twite.linking.routing import Pipelines
from twite.linking.taggers import load_tagger
from twite.records import LinkedPost, Post
from twite.text.languages import TRAINED, language_of, marked_language

PostLike = str | Post | LinkedPost | Mapping[str, Any]
_MOST_CHARACTERS_A_WINDOW = 1_000_000


class Linker:
    """Finds the names in posts and links them to a KB. One `Linker` can serve many threads.

    Args:
        kb: A KB folder. By default `TWITE_KB`, else your own build, else the small built-in KB.
        options: The fields of `twite.config.Config`, which are the options of `twite link`: `method`,
            `tagger`, `entities`, `model`, `min_confidence`, `candidates` and `explain`.
    """

    def __init__(self, kb: str | os.PathLike[str] | KnowledgeBase | None = None, **options: Any) -> None:
        config = Config().changed(**options)
        self.kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        if config.entities is not None:
            self.kb = Overlay(self.kb, config.entities)
        has_models = self.kb.language in TRAINED
        self.config = config.changed(
            method=config.method or ("joint" if has_models else "prior"),
            tagger=config.tagger or ("bundled" if has_models else "dictionary"),
        )
        self._tagger = load_tagger(self.tagger)
        self._method = load_method(self.config, self._tagger)
        self._pipelines = Pipelines(self.kb)
        self._collection = CollectionIndex(NO_COLLECTION, self.kb)

    @property
    def method(self) -> str:
        return str(self.config.method)

    @property
    def tagger(self) -> str:
        return str(self.config.tagger)

    def with_options(self, **options: Any) -> Self:
        """A linker that shares this one's KB, and its options but for those given."""
        if options.get("entities") is not None:
            raise UsageError("entities change the KB; make a new Linker for them")
        other = copy.copy(self)
        # A model belongs to its method.
        keeps_model = options.get("method") in (None, self.method)
        other.config = (self.config if keeps_model else replace(self.config, model=None)).changed(**options)
        if other.tagger != self.tagger:
            other._tagger = load_tagger(other.tagger)
        if other.config != self.config:
            other._method = load_method(other.config, other._tagger)
        return other

    def adapted_to(self, posts: Iterable[PostLike]) -> Self:
        """A linker that knows what these posts are about, and links their short names accordingly.

        It reads all the posts and learns from a bounded sample of them. Only `joint` uses what it learns.
        """
        return self.with_collection(self.learn(sample_of(_as_posts(posts, "adapted_to"))))

    def learn(self, sample: Iterable[Post]) -> Collection:
        return Collection.of(map(self.observe, batches_of(sample)))

    def observe(self, posts: Sequence[Post]) -> Collection:
        """What one batch of the sample shows. `Collection.of` adds the batches up."""
        languages = list(map(language_of, posts))
        parts = [Collection(languages=Counter(filter(None, languages)))]
        alone = CollectionIndex(NO_COLLECTION, self.kb)
        if isinstance(self._method, JointMethod):
            codes = [each or self.kb.language for each in languages]
            for pipeline, numbers in self._pipelines.groups(codes):
                trusted = [posts[at] for at in numbers if self.has_model_for(codes[at])]
                parts.append(self._method.observe(pipeline.batch(trusted, alone)))
        return Collection.of(parts)

    def with_collection(self, collection: Collection) -> Self:
        other = copy.copy(self)
        other._collection = CollectionIndex(collection, self.kb)
        return other

    def evidence_of(self, post: Post) -> Post:
        """The post without all that cannot change its links."""
        evidence = evidence_of(post)
        return evidence if self.links_posts_apart else replace(evidence, id=post.id, author=post.author)

    def link(self, post: PostLike) -> LinkedPost:
        """Link one post: a text, a `Post`, or a record as a dictionary."""
        return self.link_batch([_as_post(post, 1)])[0]

    def link_many(self, posts: Iterable[PostLike]) -> Iterator[LinkedPost]:
        """Link any number of posts, lazily and in order. Much faster than `link` on each."""
        batches = self.batches(_as_posts(posts, "link_many"))
        return (linked for batch in batches for linked in self.link_batch(batch))

    @property
    def links_posts_apart(self) -> bool:
        """Whether a post's result is the same whatever posts come with it."""
        return self._method.window is None

    def batches(self, posts: Iterable[Post | None]) -> Iterator[list[Post]]:
        """Posts in the groups that the method wants. A `None` marks a pause in the input."""
        if self._method.window is None:
            return batches_of(posts)
        # A window's posts sway each other, so a pause must not move its edge.
        unpaused = (post for post in posts if post is not None)
        return batches_of(unpaused, self._method.window, _MOST_CHARACTERS_A_WINDOW)

    def link_batch(self, posts: Sequence[Post]) -> list[LinkedPost]:
        linked, usual = [post.with_mentions([]) for post in posts], self._collection.collection.language
        fallback = usual if usual and usual in TRAINED else self.kb.language
        languages = [language_of(post) or fallback for post in posts]
        for post, code in zip(linked, languages, strict=True):
            post.lang = post.lang if marked_language(post.lang) else code
        pieces, unknown = (
            list(pieces_of(posts)),
            {code for code in {*languages} if not self.has_model_for(code)},
        )
        codes = (languages[piece.whole] for piece in pieces)
        for pipeline, numbers in self._pipelines.groups(codes, apart=self.links_posts_apart):
            for these in self._parts([pieces[number] for number in numbers]):
                unsafe = {at for at, piece in enumerate(these) if languages[piece.whole] in unknown}
                batch = pipeline.batch([piece.post for piece in these], self._collection)
                for at, mention in pipeline.mentions(batch, self._method, self.config, unsafe=unsafe):
                    these[at].add_to(linked[these[at].whole].mentions, mention)
        return linked

    def _parts(self, pieces: list[Piece]) -> Iterable[list[Piece]]:
        if not self.links_posts_apart:
            return [pieces]
        waiting = iter(pieces)
        return (list(islice(waiting, len(batch))) for batch in batches_of(each.post for each in pieces))

    def has_model_for(self, lang: str) -> bool:
        """If not, posts in that language get only the safe links."""
        code = marked_language(lang) or self.kb.language
        has_pipeline = self._pipelines.has_own(code, apart=self.links_posts_apart)
        # Another library's tagger, or given spans, may well know the language.
        return has_pipeline or self.tagger not in ("bundled", "dictionary")


def _as_posts(posts: Iterable[PostLike], caller: str) -> Iterator[Post]:
    if isinstance(posts, str | Mapping):
        raise UsageError(f"{caller} takes many posts; use link for one, or read_posts for a file")
    return (_as_post(post, number) for number, post in enumerate(posts, 1))


def _as_post(post: PostLike, number: int) -> Post:
    if isinstance(post, str):
        return Post(post, str(number))
    if isinstance(post, Post):
        return post if post.id is not None else replace(post, id=str(number))
    if not isinstance(post, LinkedPost | Mapping):
        raise UsageError(f"post {number} is a {type(post).__name__}; give a text, a Post or a dictionary")
    from twite.reading.parsing import parse_record

    return parse_record(post.to_dict() if isinstance(post, LinkedPost) else post, number)
