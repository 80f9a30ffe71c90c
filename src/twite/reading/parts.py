"""The posts in rows: those of a whole file, or of a part that another process reads."""

import dataclasses
import io
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import msgspec

from twite.reading import platforms
from twite.reading.columns import NO_COLUMN, ROLES, Columns
from twite.reading.files import open_rows
from twite.reading.json_values import json_values
from twite.reading.options import ReadOptions
from twite.reading.parsing import FAULTS, post_of, raw_post
from twite.reading.plans import Plan
from twite.reading.rows import Record, Row, Rows, Unreadable
from twite.reading.sheets import records_of
from twite.reading.sources import Source
from twite.reading.text import Text
from twite.records import Post
from twite.text.languages import language_of

if TYPE_CHECKING:
    import pyarrow as pa

_LONGEST_SHOWN = 100_000
_MOST_LIKELY = 4


class Reject(msgspec.Struct):
    """A record that is no post. `record` is its text, or the start of a very long one."""

    file: str
    line: int
    row: int
    reason: str
    record: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


class Tally(msgspec.Struct):
    """What has been read: `rows` of any kind, and `remarks` with the names of their files.

    `filled` has the options, such as "--keep likes", for which some post had a value.
    """

    counts: Counter[str] = msgspec.field(default_factory=Counter)
    rows: int = 0
    remarks: list[tuple[str, str]] = []
    filled: set[str] = set()


def read_part(
    source: Source,
    plan: Plan,
    part: "bytes | pa.RecordBatch | None",
    tally: Tally,
    *,
    first_line: int = 1,
    first_row: int = 1,
    is_one_of_many: bool = False,
) -> Iterator[Post | Reject]:
    """The part is whole lines of JSON Lines or a batch of Parquet, or `None` for the whole file."""

    def tell(remark: str) -> None:
        tally.remarks.append((source.name, remark))

    with ExitStack() as stack:
        rows: Rows
        if part is None:
            file = stack.enter_context(source.open())
            options = dataclasses.replace(plan.options, keep=())
            _, rows = stack.enter_context(open_rows(source, file, options, tell))
        elif isinstance(part, bytes):
            values = json_values(Text(io.BytesIO(part), source, plan.options.encoding, tell), first_line)
            rows = platforms.unpacked(values, plan.options.columns.get("text", "text"))
        else:
            rows = (Row(line, record) for line, record in enumerate(records_of(part), first_line))
        yield from posts_in(
            rows, source.name, plan, tally, tell, first_row=first_row, is_one_of_many=is_one_of_many
        )


def posts_in(
    rows: Rows,
    name: str,
    plan: Plan,
    tally: Tally,
    tell: Callable[[str], None],
    *,
    first_row: int = 1,
    is_one_of_many: bool = False,
) -> Iterator[Post | Reject]:
    """`tell` hears how the first post was read."""
    counts, options, is_told = tally.counts, plan.options, plan.format == "text"
    unfilled = set(watched_options(plan.options)) - tally.filled
    seen: set[tuple[str | None, ...]] | None = set() if plan.repeats_posts else None
    for number, row in enumerate(rows, first_row):
        tally.rows += 1
        if isinstance(row, Unreadable):
            counts["rejected"] += 1
            yield Reject(name, row.line, number, _shown(row.reason), _shown(row.written))
            continue
        try:
            post = post_of(row.record, plan, counts)
        except FAULTS as error:
            counts["rejected"] += 1
            yield Reject(name, row.line, number, _shown(str(error)), _shown(row.record))
            continue
        if post is None:
            continue
        if seen is not None:
            if (key := (post.id or post.created_at, post.author, post.text)) in seen:
                counts["repeated_rows"] += 1
                continue
            seen.add(key)
        if not is_told:
            tell(_how_read(row.record, post, plan))
            is_told = True
        if unfilled:
            tally.filled |= _filled_options(post)
            unfilled -= tally.filled
        post.row, post.file = post.row or number, post.file or (name if is_one_of_many else None)
        post.id = post.id or (f"{name}:{number}" if post.file else str(number))
        counts["posts_read"] += 1
        if not options.lang or _is_wanted(post, options.lang, counts):
            yield post


def watched_options(options: ReadOptions) -> list[str]:
    asked = (f"--{role}-column" for role, name in options.columns.items() if name != NO_COLUMN)
    return [*asked, *(f"--keep {name}" for name in options.keep)]


def _filled_options(post: Post) -> set[str]:
    kept = (f"--keep {name}" for name, value in post.kept.items() if value is not None)
    return {*kept, *(f"--{role}-column" for role in ROLES if _has(post, role))}


def _has(post: Post, role: str) -> bool:
    return bool(post.created_at or post.created_at_raw if role == "time" else getattr(post, role))


def _how_read(record: Record, post: Post, plan: Plan) -> str:
    origin = raw_post(record, plan).origin
    columns = (plan.columns or origin) if isinstance(origin, Columns) else None
    said = [str(columns or origin)]
    for role in ("author", "time"):
        if (
            role in plan.options.columns
            or _has(post, role)
            or (plan.columns and columns and getattr(columns, role))
        ):
            continue
        likely = " or ".join(columns.likely.get(role, ())[:_MOST_LIKELY]) if columns else ""
        said.append(f"no {role} was found" + f" (if it is {likely}, pass --{role}-column)" * bool(likely))
    return "; ".join(said)


def _is_wanted(post: Post, wanted: tuple[str, ...], counts: Counter[str]) -> bool:
    """ "pt" takes all Portuguese, and "pt-br" only the posts that are marked so."""
    language, tag = language_of(post), (post.lang or "").lower().replace("_", "-")
    is_wanted = (language or "und") in wanted or tag in wanted
    counts["other_language" if language else "unmarked_language"] += not is_wanted
    return is_wanted


def _shown(value: Any) -> str:
    with suppress(RecursionError):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        return text[:_LONGEST_SHOWN].rstrip("\r\n").encode(errors="backslashreplace").decode()
    return ""
