"""Taking wikitext apart. Every step is linear in time, however unbalanced the markup."""

import html
import re
from collections.abc import Collection, Iterator

# Markup inside these is not wikitext.
_OPAQUE = re.compile(
    r"<!--|<(nowiki|pre|math|chem|source|syntaxhighlight|score|timeline|includeonly)\b[^<>]{0,300}+>", re.I
)
_ASIDES = re.compile(r"<(ref|gallery|imagemap)\b[^<>]{0,500}+>", re.I)
_LINK = re.compile(r"\[\[([^\[\]{}<>|\n]{1,300}+)(?:\|([^\[\]]{0,500}+))?\]\]")
_BRACKET = re.compile(r"\{\{|\}\}|\[\[|\]\]|\n[ :]{0,9}\{\||\n ?\|\}(?!\})")
_OPENER_OF = {"}}": "{{", "]]": "[[", "|}": "{|"}
_EXTERNAL_LINK = re.compile(r"\[(?:https?:)?//[^\s\[\]]{0,999}+ ?([^\[\]\n]{0,500}+)\]")
_DECORATION = re.compile(r"'{2,5}|</?[a-zA-Z][^<>\n]{0,300}+>|__[A-Z]{3,30}__|\u200b")
_HOLLOW_BRACKETS = re.compile(r" ?\([ ,;]{0,20}\)|(?<=\()[ ,;]{1,20}")
_LONGEST_NAME = 120


def visible(wikitext: str) -> str:
    """Without comments and the other parts that are not wikitext."""
    return _without(wikitext, _OPAQUE)


def links(wikitext: str, trail: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each link's target as written, and its anchor: "[[bus]]es" has the anchor "buses"."""
    for link in _LINK.finditer(wikitext):
        letters = trail.match(wikitext, link.end())
        anchor = link[2] or link[1].partition("#")[0].lstrip(": ").replace("_", " ")
        yield link[1], as_name(anchor + letters[0] if letters else anchor)


def as_name(fragment: str) -> str:
    """The text that a short piece of markup shows, or nothing if it cannot be a name."""
    if "'" in fragment or "<" in fragment or "\u200b" in fragment:
        fragment = _DECORATION.sub("", fragment)
    if "&" in fragment:
        fragment = html.unescape(fragment)
    return "" if "{" in fragment or len(fragment) > _LONGEST_NAME else " ".join(fragment.split())


def prose(wikitext: str, namespaces: Collection[str]) -> str:
    """Without references, templates, tables and files, and with links as their anchors. Bold stays."""
    text, kept, done = "\n" + _without(wikitext, _ASIDES), [], 0
    for start, end in _outermost_brackets(text):
        kept.append(text[done:start])
        done = end
        if link := _LINK.fullmatch(text, start, end):
            prefix, colon, _ = link[1].partition(":")
            if not (colon and prefix.strip().lower() in namespaces):
                kept.append(link[2] or link[1].lstrip(":"))
    return _EXTERNAL_LINK.sub(r"\1", "".join(kept) + text[done:])


def plain(text: str) -> str:
    return _HOLLOW_BRACKETS.sub("", " ".join(html.unescape(_DECORATION.sub("", text)).split()))


def _without(text: str, opening: re.Pattern[str]) -> str:
    """Drop each element from its opening tag to its closing one."""
    kept, done, never_closed = [], 0, set()
    while found := opening.search(text, done):
        tag = (found[1] or "").lower()
        # A zero-width space keeps `[[Obama]]<nowiki/>s` from gaining a link trail.
        kept.append(text[done : found.start()] + ("\u200b" if tag == "nowiki" else ""))
        done = found.end()
        if found[0].endswith("/>") or tag in never_closed:
            continue
        if closing := re.compile(rf"</{tag}\s?>" if tag else "-->", re.I).search(text, done):
            done = closing.end()
        elif tag:
            never_closed.add(tag)
        else:
            done = len(text)  # MediaWiki hides the rest of a page after an unclosed comment
    return "".join(kept) + text[done:]


def _outermost_brackets(text: str) -> list[tuple[int, int]]:
    """A bracket without a partner is plain text."""
    opened: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    spans: list[tuple[int, int]] = []
    for bracket in _BRACKET.finditer(text):
        mark = bracket[0][-2:]
        if mark in opened:
            opened[mark].append(bracket.start())
        elif opened[_OPENER_OF[mark]]:
            start = opened[_OPENER_OF[mark]].pop()
            for starts in opened.values():
                while starts and starts[-1] > start:
                    starts.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, bracket.end()))
    return spans
