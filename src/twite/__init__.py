"""Twite links the names in tweets and other short posts to Wikipedia and Wikidata."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from twite.base.release import __version__ as __version__

if TYPE_CHECKING:
    from twite.errors import TwiteError
    from twite.integrations.arrow import link_arrow
    from twite.integrations.frames import link_column
    from twite.linker import Linker
    from twite.reading.reader import read_posts
    from twite.records import LinkedPost, Mention, Post, Span

__all__ = [
    "LinkedPost",
    "Linker",
    "Mention",
    "Post",
    "Span",
    "TwiteError",
    "link_arrow",
    "link_column",
    "read_posts",
]

# ONNX Runtime reports to its maker unless this is set before it loads; its API's switch comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {
    "TwiteError": "errors",
    "read_posts": "reading.reader",
    "Linker": "linker",
    "link_arrow": "integrations.arrow",
    "link_column": "integrations.frames",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `twite --help` and the package build load no model code.
    if name not in __all__:
        raise AttributeError(f"module 'twite' has no attribute {name!r}")
    return getattr(import_module(f"twite.{_MODULES.get(name, 'records')}"), name)
