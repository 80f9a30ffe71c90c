"""The options that a request may set."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

MOST_CANDIDATES = 20


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each defaults to what the service was started with."""

    method: Literal["joint", "tweeki", "collective", "prior"] | None = None
    tagger: Literal["bundled", "dictionary", "given"] | None = None
    min_confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    candidates: Annotated[int, Meta(ge=0, le=MOST_CANDIDATES)] | None = None
    explain: bool | None = None
