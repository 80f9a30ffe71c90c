"""The options that a request may set: those of `Config` that allow it."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from twite.config import OPTIONS, Config


def _allowed(type_: type, values: msgspec.Meta | tuple[str, ...]) -> Any:
    return (Literal[values] if isinstance(values, tuple) else Annotated[type_, values]) | None


if TYPE_CHECKING:
    Options = Config
else:
    Options = msgspec.defstruct(
        "Options",
        [
            (name, _allowed(type_, option.in_requests), None)
            for name, (type_, option) in OPTIONS.items()
            if option.in_requests is not None
        ],
        module=__name__,
        namespace={"__doc__": "Each defaults to what the service was started with."},
        frozen=True,
        kw_only=True,
        forbid_unknown_fields=True,
    )
