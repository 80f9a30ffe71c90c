"""The linker's options. The command, the service, the spaCy pipe and the settings file follow from them."""

import os
from typing import Annotated, Any, NamedTuple, Self, get_args

import msgspec
from msgspec import Meta

from twite.errors import UsageError

METHODS = ("joint", "tweeki", "collective", "prior")
BUILTIN_TAGGERS = ("bundled", "dictionary", "given")


class Option(NamedTuple):
    """How a field of `Config` is offered to users."""

    help: str
    metavar: str | None = None
    limits: tuple[float, float | None] | None = None
    is_file: bool = False
    # Whether it only adds detail to the output, and changes no link.
    only_reports: bool = False
    # The narrower values that a client of the service may ask for, or `None` if it may not.
    in_requests: Meta | tuple[str, ...] | None = None


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """`None` stands for the default that suits the KB or the method."""

    method: Annotated[
        str | None, Option("joint (default), tweeki, collective or prior.", "M", in_requests=METHODS)
    ] = None
    tagger: Annotated[
        str | None,
        Option(
            "bundled (default), dictionary, given, hf:NAME or spacy:NAME.", "T", in_requests=BUILTIN_TAGGERS
        ),
    ] = None
    entities: Annotated[
        str | None, Option("Your own entities and aliases, laid over the KB.", "CSV", is_file=True)
    ] = None
    model: Annotated[str | None, Option("A model from `twite train`.", "FILE", is_file=True)] = None
    min_confidence: Annotated[
        float | None,
        Option("Leave a name unlinked below this confidence.", "P", (0, 1), in_requests=Meta(ge=0, le=1)),
    ] = None
    candidates: Annotated[
        int,
        Option("List up to N runners-up.", "N", (0, None), only_reports=True, in_requests=Meta(ge=0, le=20)),
    ] = 0
    explain: Annotated[
        bool, Option("Say why each mention came out as it did.", only_reports=True, in_requests=Meta())
    ] = False

    def __post_init__(self) -> None:
        for name, (_, option) in OPTIONS.items():
            if option.limits and (value := getattr(self, name)) is not None:
                low, high = option.limits
                if not (value >= low and (high is None or value <= high)):
                    allowed = f"{low} or more" if high is None else f"from {low} to {high}"
                    raise UsageError(f"{name} must be {allowed}, not {value}")

    def changed(self, **options: Any) -> Self:
        """With the options that are given and not `None`."""
        if unknown := options.keys() - OPTIONS.keys():
            raise UsageError(f"unknown option {min(unknown)!r}; the options are {', '.join(OPTIONS)}")
        given = {
            name: os.fspath(value) if OPTIONS[name][1].is_file else value
            for name, value in options.items()
            if value is not None
        }
        return type(self)(**msgspec.structs.asdict(self) | given)


def _described(hint: Any) -> tuple[type, Option]:
    stated, option = get_args(hint)
    return (get_args(stated) or (stated,))[0], option


# By name, each option's type (without its `None`) and description.
OPTIONS = {name: _described(hint) for name, hint in Config.__annotations__.items()}
