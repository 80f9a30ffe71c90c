"""A post with its mentions marked, as HTML for a notebook."""

from collections.abc import Iterable
from html import escape
from typing import Any

COLOURS = {"PER": "#b4531a", "LOC": "#1b7f5c", "ORG": "#2b62b8", "MISC": "#8a4bab", None: "#6b7280"}


def highlighted(text: str, mentions: Iterable[Any]) -> str:
    parts, at = [], 0
    for mention in mentions:
        colour, line = COLOURS[mention.type], "solid" if mention.linked else "dotted"
        label = escape(mention.title or mention.qid or "not linked")
        if mention.url and mention.url.startswith(("https://", "http://")):
            label = f'<a href="{escape(mention.url)}" target="_blank" rel="noreferrer">{label}</a>'
        parts += [
            escape(text[at : mention.start]),
            f'<mark style="background: {colour}22; color: inherit; border-bottom: 2px {line} {colour}" '
            f'title="{mention.type or "unknown type"}, confidence {mention.confidence}">'
            f"{escape(mention.text)}</mark>",
            f" <small><bdi>[{label}]</bdi></small>",
        ]
        at = mention.end
    # These classes keep Jupyter from reading "$AAPL and $MSFT" as a formula.
    opening = '<div class="tex2jax_ignore mathjax_ignore" dir="auto" style="white-space: pre-wrap">'
    return f"{opening}{''.join(parts)}{escape(text[at:])}</div>"
