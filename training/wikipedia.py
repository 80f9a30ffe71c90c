"""Tweet-sized sentences around the links of real wikitext."""

import bz2
import html
import re
from functools import cache

from training.paths import SHARED
from twite.records import Post, Span

_DUMP = SHARED / "dumps" / "bench" / "benchwiki-pages-articles-multistream.xml.bz2"
_NOISE = re.compile(r"<ref[^>]*/>|<ref.*?</ref>|\{\{[^{}]*\}\}|'{2,}")
_LINK = re.compile(r"\[\[([^\[\]|#:]+)(?:\|([^\[\]|]+))?\]\]([a-z]*)")
_SENTENCE_END = re.compile(r"(?<=[a-z\]]{2}\.) +(?=[A-Z])")


@cache
def link_contexts() -> list[Post]:
    posts = []
    with bz2.open(_DUMP, "rt") as lines:
        for line in lines:
            if line[:1].isalpha() and "[[" in line:
                sentences = _SENTENCE_END.split(_NOISE.sub("", html.unescape(line)).strip())
                posts += [post for post in map(_with_links, sentences) if post]
    return posts


def _with_links(sentence: str) -> Post | None:
    text, spans, done = "", [], 0
    for link in _LINK.finditer(sentence):
        anchor = (link[2] or link[1]) + link[3]
        text += sentence[done : link.start()] + anchor
        done = link.end()
        title = link[1].strip().replace("_", " ")
        if anchor[0].isupper():
            spans.append(Span(len(text) - len(anchor), len(text), title=title[:1].upper() + title[1:]))
    text += sentence[done:]
    is_clean = 40 < len(text) < 240 and not re.search(r"[\[\]{}<>|=]", text)
    return Post(text, mentions=spans) if spans and is_clean else None
