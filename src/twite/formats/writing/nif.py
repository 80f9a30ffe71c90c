"""NIF 2.0 in Turtle, as GERBIL reads it. From templates, since a graph of a corpus would not stream."""

import json
from collections.abc import Iterable, Sequence
from typing import IO
from urllib.parse import quote, unquote

from twite.records import LinkedPost, Mention

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
PREFIXES = (
    f"@prefix nif: <{NIF}> .\n"
    "@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .\n"
    "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
)
_ENGLISH_PAGE = "https://en.wikipedia.org/wiki/"
_CLASSES = {"PER": "Person", "LOC": "Place", "ORG": "Organisation"}


def write_nif(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    file.write(PREFIXES.encode())
    for number, post in enumerate(posts, 1):
        # Ids repeat in real files, and addresses must not.
        context = f"urn:twite:post:{number}:{quote(post.id, safe='')}#char=0,{len(post.text)}"
        file.write(document(context, post).encode())


def document(context: str, post: LinkedPost) -> str:
    """The context at this address, and its mentions."""
    whole = ["a nif:Context, nif:String, nif:RFC5147String", f"nif:isString {_literal(post.text)}"]
    parts = [_statement(context, [*whole, *_offsets(0, len(post.text))])]
    for mention in post.mentions:
        address = f"{context.partition('#')[0]}#char={mention.start},{mention.end}"
        # A name that is the whole text would otherwise share the context's address.
        address += ";mention" * (address == context)
        facts = ["a nif:Phrase, nif:String, nif:RFC5147String", f"nif:referenceContext {_iri(context)}"]
        facts += [f"nif:anchorOf {_literal(mention.text)}", *_offsets(mention.start, mention.end)]
        facts += [f"itsrdf:taIdentRef {', '.join(map(_iri, _identities(mention)))}"]
        if mention.linked:
            facts.append(f'itsrdf:taConfidence "{mention.confidence}"^^xsd:double')
        if mention.type in _CLASSES:
            facts.append(f"itsrdf:taClassRef <http://dbpedia.org/ontology/{_CLASSES[mention.type]}>")
        parts.append(_statement(address, facts))
    return "".join(parts)


def _identities(mention: Mention) -> list[str]:
    found = [f"http://www.wikidata.org/entity/{mention.qid}"] if mention.qid else []
    if mention.url and mention.url.startswith(_ENGLISH_PAGE):
        title = unquote(mention.url.removeprefix(_ENGLISH_PAGE)).replace("%", "%25").replace("?", "%3F")
        found.append(f"http://dbpedia.org/resource/{title}")
    elif mention.url and not found:
        found.append(mention.url)
    # GERBIL's address for an entity that no KB has.
    return found or [f"http://aksw.org/notInWiki/{quote(mention.title or mention.text, safe='')}"]


def _offsets(start: int, end: int) -> list[str]:
    return [
        f'nif:{name}Index "{at}"^^xsd:nonNegativeInteger' for name, at in (("begin", start), ("end", end))
    ]


def _statement(subject: str, facts: list[str]) -> str:
    return "\n" + _iri(subject) + "\n    " + " ;\n    ".join(facts) + " .\n"


def _literal(text: str) -> str:
    """JSON's escapes are all Turtle's too."""
    return json.dumps(text, ensure_ascii=False)


def _iri(address: str) -> str:
    return (
        "<" + "".join(quote(each) if each <= " " or each in '<>"{}|^`\\' else each for each in address) + ">"
    )
