"""What a file's first rows settle for all of them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

import msgspec
from msgspec.structs import replace

from twite.errors import TwiteError
from twite.reading import DATE_ORDERS, platforms
from twite.reading.choosing import Sample, choose_columns, sample_of
from twite.reading.columns import ROLES, Columns
from twite.reading.options import ReadOptions
from twite.reading.rows import Record
from twite.reading.times import date_orders_of
from twite.records import is_linked, kept_columns

SAMPLED_ROWS = 1000
_MOST_SHAPES = 4096


class Plan(msgspec.Struct, dict=True):
    """Small, so that other processes can read parts of the file by it, where `can_be_cut` allows.

    `kept_before` are the kept columns of a file that has been linked already.
    """

    options: ReadOptions
    format: str = "json"
    columns: Columns | None = None
    date_orders: tuple[str, ...] = DATE_ORDERS
    kept_before: tuple[str, ...] = ()
    can_be_cut: bool = False

    @cached_property
    def has_fixed_columns(self) -> bool:
        return self.format not in ("json", "jsonl", "parquet")

    @property
    def repeats_posts(self) -> bool:
        return bool(self.columns and self.columns.tool and self.columns.tool.repeats_posts)

    @cached_property
    def _columns_by_names(self) -> dict[tuple[str, ...], Columns]:
        return {}

    def columns_of(self, record: Record) -> Columns:
        """Records may differ. For whatever this one lacks of the first ones' fields, its own names decide."""
        names = tuple(record)
        if (columns := self._columns_by_names.get(names)) is None:
            columns = self._columns_among(names)
            if len(self._columns_by_names) < _MOST_SHAPES:
                self._columns_by_names[names] = columns
        return columns

    def _columns_among(self, names: tuple[str, ...]) -> Columns:
        def has(role: str) -> bool:
            paths = (path for joined in getattr(self.columns, role) for path in joined)
            return any(path in names or path.partition(".")[0] in names for path in paths)

        asked = tuple(self.options.columns.items())
        tool = self.columns and self.columns.tool
        if self.columns is None or not has("text"):
            try:
                return columns_by_name(names, asked)
            except TwiteError:
                # A tool leaves out the text of a post that has none.
                if self.columns is None or not tool or not has("time"):
                    raise
        with suppress(TwiteError):
            own = columns_by_name(names, asked)
            missing = {role: getattr(own, role) for role in ROLES if not has(role)}
            marks = {
                mark: getattr(own, mark) + getattr(self.columns, mark) for mark in ("retweet", "private")
            }
            return replace(self.columns, **missing, **marks)
        return self.columns


@lru_cache(256)
def columns_by_name(names: tuple[str, ...], asked: tuple[tuple[str, str], ...] = ()) -> Columns:
    return choose_columns(dict.fromkeys(names, ()), dict(asked), is_table=False, is_whole=False)


def plan_for_records(records: Sequence[Record], plan: Plan) -> Plan:
    """If no columns can be told, each record is left to say why."""
    if records and is_linked(records[0]):
        return replace(
            plan, kept_before=tuple(dict.fromkeys(name for each in records for name in kept_columns(each)))
        )
    with suppress(TwiteError, ValueError):
        if sample := sample_of([record for record in records if not platforms.recognise(record)]):
            return with_columns(
                plan, sample, choose_columns(sample, plan.options.columns, is_table=False, is_whole=True)
            )
    return plan


def with_columns(plan: Plan, sample: Sample, columns: Columns) -> Plan:
    times = (str(value) for name, *_ in columns.time for value in sample.get(name, ()))
    return replace(plan, columns=columns, date_orders=date_orders_of(times))
