"""The documents in a NIF request, with the spans that it gives."""

import logging

from rdflib import RDF, Graph, Literal, Namespace, URIRef

from twite.errors import TwiteError, UsageError
from twite.records import Post, Span
from twite.server.messages import MOST_POSTS
from twite.writing.nif import NIF

_NIF = Namespace(NIF)
# rdflib would log the literals that it cannot read.
logging.getLogger("rdflib").setLevel(logging.CRITICAL)


def read_documents(turtle: bytes) -> list[Post]:
    """Each post's id is its context's address."""
    try:
        graph = Graph().parse(data=turtle, format="turtle", publicID="http://twite.invalid/")
    except Exception as error:  # rdflib's parser raises errors of many kinds
        raise UsageError("the body is not valid Turtle") from error
    contexts = sorted(graph.subject_objects(_NIF.isString), key=str)
    if not 0 < len(contexts) <= MOST_POSTS:
        raise UsageError(f"the request must have from 1 to {MOST_POSTS:,} contexts with a nif:isString")
    posts = []
    for context, text in contexts:
        if not isinstance(context, URIRef) or not isinstance(text, Literal):
            raise UsageError("a context must have an address, and a literal as its nif:isString")
        try:
            posts.append(_post(graph, context, _joined(text)))
        except TwiteError as error:
            raise UsageError(str(error)) from error
        except ValueError as error:
            reason = "a text has half a character, or a span lacks a whole beginIndex or endIndex"
            raise UsageError(reason) from error
    return posts


def _post(graph: Graph, context: URIRef, text: str) -> Post:
    spans = set()
    for phrase in graph.subjects(_NIF.referenceContext, context):
        if phrase != context and not _is_only_structure(set(graph.objects(phrase, RDF.type))):
            start, end = (int(str(graph.value(phrase, edge))) for edge in (_NIF.beginIndex, _NIF.endIndex))
            anchor = graph.value(phrase, _NIF.anchorOf)
            if anchor is not None and _joined(anchor) != text[start:end]:
                raise UsageError(f"the span {start}-{end} is not its anchorOf; offsets count code points")
            spans.add((start, end))
    return Post(text, _joined(context), mentions=[Span(*span) for span in sorted(spans)])


def _is_only_structure(types: set[object]) -> bool:
    return _NIF.Phrase not in types and not types.isdisjoint((_NIF.Sentence, _NIF.Paragraph, _NIF.Word))


def _joined(text: object) -> str:
    """Java writes an emoji as two escapes."""
    return str(text).encode("utf-16", "surrogatepass").decode("utf-16")
