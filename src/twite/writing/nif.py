"""NIF 2.0 in Turtle, as GERBIL reads it. From templates, since a graph of a corpus would not stream."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import IO
from urllib.parse import quote, unquote

from twite.records import LinkedPost

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
PREFIXES = (
    f"@prefix nif: <{NIF}> .\n"
    "@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .\n"
    "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
)
_ENGLISH_PAGE = "https://en.wikipedia.org/wiki/"
_CLASSES: dict[str | None, str] = {
    type_: f"    itsrdf:taClassRef <http://dbpedia.org/ontology/{name}> ;\n"
    for type_, name in {"PER": "Person", "LOC": "Place", "ORG": "Organisation"}.items()
}
_NOT_IN_AN_IRI = re.compile(r'[\0- <>"{}|^`\\]')
# JSON's escapes are all Turtle's too.
_literal = json.JSONEncoder(ensure_ascii=False).encode


def write_nif(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    file.write(PREFIXES.encode())
    for number, post in enumerate(posts, 1):
        # Ids repeat in real files, and addresses must not.
        context = f"urn:twite:post:{number}:{quote(post.id, safe='')}#char=0,{len(post.text)}"
        file.write(document(context, post).encode())


def document(context: str, post: LinkedPost) -> str:
    """The context at this address, and its mentions."""
    context = _escaped(context)
    base = context.partition("#")[0]
    parts = [
        f"\n<{context}> a nif:Context, nif:String, nif:RFC5147String ;\n"
        f"    nif:isString {_literal(post.text)} ;\n{_offsets(0, len(post.text))} .\n"
    ]
    for each in post.mentions:
        address = f"{base}#char={each.start},{each.end}"
        # A name that is the whole text would otherwise share the context's address.
        address += ";mention" * (address == context)
        confidence = f'    itsrdf:taConfidence "{each.confidence}"^^xsd:double ;\n' if each.linked else ""
        parts.append(
            f"\n<{address}> a nif:Phrase, nif:String, nif:RFC5147String ;\n"
            f"    nif:referenceContext <{context}> ;\n    nif:anchorOf {_literal(each.text)} ;\n"
            f"{_offsets(each.start, each.end)} ;\n{confidence}{_CLASSES.get(each.type, '')}"
            f"    itsrdf:taIdentRef {_identities(each.qid, each.url, each.title or each.text)} .\n"
        )
    return "".join(parts)


@lru_cache(10_000)
def _identities(qid: str | None, url: str | None, name: str) -> str:
    found = [f"http://www.wikidata.org/entity/{qid}"] if qid else []
    if url and url.startswith(_ENGLISH_PAGE):
        title = unquote(url.removeprefix(_ENGLISH_PAGE)).replace("%", "%25").replace("?", "%3F")
        found.append(f"http://dbpedia.org/resource/{title}")
    elif url and not found:
        found.append(url)
    # GERBIL's address for an entity that no KB has.
    found = found or [f"http://aksw.org/notInWiki/{quote(name, safe='')}"]
    return ", ".join(f"<{_escaped(address)}>" for address in found)


def _offsets(start: int, end: int) -> str:
    return (
        f'    nif:beginIndex "{start}"^^xsd:nonNegativeInteger ;\n'
        f'    nif:endIndex "{end}"^^xsd:nonNegativeInteger'
    )


def _escaped(address: str) -> str:
    return _NOT_IN_AN_IRI.sub(lambda found: quote(found[0]), address)
