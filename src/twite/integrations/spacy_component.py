"""`nlp.add_pipe("twite")`. spaCy imports this file for every pipeline, so it loads no model until asked."""

from collections.abc import Iterable, Iterator
from inspect import Parameter, Signature
from itertools import tee
from typing import Any

import msgspec
from spacy.language import Language
from spacy.tokens import Doc, Span

from twite import records
from twite.config import OPTIONS

_NOT_LINKED = "NIL"


class TwiteComponent:
    """Sets `doc.ents`, with the QID or else the title as `kb_id_`, and the mention as `ent._.twite`."""

    def __init__(self, options: dict[str, Any], *, link_ents: bool) -> None:
        from twite.linker import Linker

        self._options, self._link_ents = options, link_ents
        self._linker = Linker(**options).with_options(tagger="given" if link_ents else None)
        Doc.set_extension("twite", default=None, force=True)
        Span.set_extension("twite", default=None, force=True)

    def __getstate__(self) -> tuple[dict[str, Any], bool]:
        """A spawned process opens the KB for itself."""
        return self._options, self._link_ents

    def __setstate__(self, state: tuple[dict[str, Any], bool]) -> None:
        TwiteComponent.__init__(self, state[0], link_ents=state[1])

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        to_link, to_mark = tee(docs)
        for linked, doc in zip(self._linker.link_many(map(self._post, to_link)), to_mark, strict=True):
            (_link_own if self._link_ents else _replace_ents)(doc, linked.mentions)
            doc._.twite = msgspec.to_builtins(linked.mentions)
            yield doc

    def _post(self, doc: Doc) -> records.Post:
        from twite.linking.taggers.external import NOT_NAMES

        names = (ent for ent in doc.ents if self._link_ents and ent.label_ not in NOT_NAMES)
        return records.Post(
            doc.text, mentions=[records.Span(ent.start_char, ent.end_char, ent.label_) for ent in names]
        )


def _replace_ents(doc: Doc, mentions: list[records.Mention]) -> None:
    """A mention is widened to spaCy's tokens. Of two that then overlap, the surer stays."""
    ents, taken = [], set[int]()
    for mention in sorted(mentions, key=lambda each: -each.confidence):
        ent = doc.char_span(mention.start, mention.end, mention.type or "MISC", alignment_mode="expand")
        if ent is not None and taken.isdisjoint(tokens := range(ent.start, ent.end)):
            taken.update(tokens)
            ents.append(_linked(ent, mention))
    doc.set_ents(ents)


def _link_own(doc: Doc, mentions: list[records.Mention]) -> None:
    at = {(mention.start, mention.end): mention for mention in mentions}
    doc.set_ents(
        [_linked(ent, at.get((ent.start_char, ent.end_char))) for ent in doc.ents], default="unmodified"
    )


def _linked(ent: Span, mention: records.Mention | None) -> Span:
    key = mention and (mention.entity_id or mention.qid or mention.title)
    linked = Span(ent.doc, ent.start, ent.end, ent.label_, kb_id=key or _NOT_LINKED, span_id=ent.id_)
    linked._.twite = msgspec.to_builtins(mention)
    return linked


def make_component(nlp: Language, name: str, link_ents: bool, **options: Any) -> TwiteComponent:
    return TwiteComponent(options, link_ents=link_ents)


_DEFAULTS = {"kb": None, **dict.fromkeys(OPTIONS), "link_ents": False}
# spaCy checks a pipe's config against its factory's parameters, so each option must be one.
make_component.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in ("nlp", "name", *_DEFAULTS)]
)
Language.factory(
    "twite", default_config=_DEFAULTS, assigns=["doc.ents", "token.ent_kb_id"], func=make_component
)
