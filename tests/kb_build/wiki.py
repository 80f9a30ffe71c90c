"""Small dumps, written for these tests."""

import bz2
import gzip
import json
from xml.sax.saxutils import escape, quoteattr

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">
  <siteinfo><dbname>{language}wiki</dbname><case>first-letter</case>
    <namespaces><namespace key="0"/><namespace key="1">Talk</namespace></namespaces></siteinfo>
"""
PAGES = {
    "Zedport": """{{Short description|Port city in Ohio}}
{{Infobox settlement|name=Zedport|leader=[[Ann Vole]]|coordinates={{coord|41|30|N|81|45|W}}}}
[[File:Harbour.jpg|thumb|The old harbour]]
'''Zedport''' ({{IPA|zed}}), or '''The Zed''', is a [[city|town]] with many [[tram]]s.<ref>A [[book]].</ref>
<!-- [[Ann Vole|hidden]] --> <nowiki>[[Ann Vole|quoted]]</nowiki>

== Sport ==
The [[Zed Otters|Otters]] play beside the lighthouse. [[Category:Ports|zed]] [[de:Zedport]]
* {{Twitter|id=CityOfZed}}""",
    "Zed Otters": "The '''Zed Otters''' are a hockey team in [[zedport#Sport|Zed]] and [[Old Zed|Zed]].",
    "Ann Vole": "{{Infobox officeholder}}'''Ann Vole''' likes [[Zed]], [[Loop one]] "
    "and the [[Zed_Otters|''Otters'']].",
    "Tram": "",
    "Zed": "'''Zed''' may be:\n* [[Zedport]], near [[Tram]]\n* [[Zed Otters]]\n"
    "== See also ==\n* [[Ann Vole]]\n{{dab}}",
    "Vole (name)": "* [[Ann Vole]]",
    "Talk:Zedport": "[[Zedport|chatter]]",
}
REDIRECTS = {
    "Old Zed": "Older Zed",
    "Older Zed": "Zedport",
    "Loop one": "Loop two",
    "Loop two": "Loop one",
    "Zedd": "Zed",
}


def page(number, title, text="", redirect=None):
    tag = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
    return (
        f"  <page><title>{escape(title)}</title><ns>{int(title.startswith('Talk:'))}</ns>"
        f"<id>{number}</id>{tag}<revision><id>9</id><text>{escape(text)}</text></revision></page>\n"
    )


def xml_parts(language="en", pages=PAGES, redirects=REDIRECTS):
    """The header, each page and the footer."""
    articles = [page(number, *each) for number, each in enumerate(pages.items(), 1)]
    others = [
        page(number, title, redirect=target) for number, (title, target) in enumerate(redirects.items(), 100)
    ]
    return [HEADER.format(language=language), *articles, *others, "</mediawiki>\n"]


def multistream(parts):
    return b"".join(bz2.compress(part.encode()) for part in parts)


def page_props(wiki="en"):
    return gzip.compress(
        f"""-- MySQL dump 10.19
-- Host: db1    Database: {wiki}wiki
CREATE TABLE `page_props` (
  `pp_propname` varbinary(60),
  `pp_page` int,
  `pp_value` blob,
  PRIMARY KEY (`pp_page`)
);
INSERT INTO `page_props` VALUES ('wikibase_item',1,'Q11'),('wikibase-shortdesc',3,'Ohio\\'s mayor'),
('disambiguation',6,'');
-- Dump completed
""".encode()
    )


def claim(value, rank="normal", **more):
    return {"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "rank": rank, **more}


def item(qid, labels, title=None, aliases=(), **claims):
    return {
        "type": "item",
        "id": qid,
        "labels": {code: {"value": label} for code, label in labels.items()},
        "descriptions": [],
        "aliases": {"mul": [{"value": alias} for alias in aliases]},
        "sitelinks": {"enwiki": {"title": title}} if title else [],
        "claims": claims or [],
    }


def wikidata():
    ticker = {"P249": [claim("OTT")["mainsnak"]]}
    items = [
        item(
            "Q12",
            {"mul": "Zed Otters HC"},
            "Zed Otters",
            ["The Paws"],
            P31=[
                claim({"id": "Q20"}),
                claim({"id": "Q5"}, "deprecated"),
                {"mainsnak": {"snaktype": "novalue"}},
            ],
            P2002=[claim("OldOtters"), claim("ZedOtters", "preferred")],
            P414=[claim({"id": "Q1"}, qualifiers=ticker)],
            P625=[claim({"latitude": 1.0, "longitude": 2.0, "globe": "http://www.wikidata.org/entity/Q405"})],
        ),
        item(
            "Q13", {"en": "Nameless Hill"}, P625=[claim({"latitude": 1.5, "longitude": 2.5, "globe": "x/Q2"})]
        ),
        item("Q14", {"en": "Category:Ports"}, "Category:Ports", P31=[claim({"id": "Q4167836"})]),
        item("Q20", {"en": "zzz"}, P279=[claim({"id": "Q21"})]),
        item("Q21", {"en": "airline"}, P279=[claim({"id": "Q20"})]),
        item("Q22", {"en": "unused class"}, P279=[claim({"id": "Q21"})]),
    ]
    return gzip.compress(("[\n" + ",\n".join(map(json.dumps, items)) + "\n]\n").encode())
