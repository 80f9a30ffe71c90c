"""`--where`, as SQL."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from twite.errors import UsageError
from twite.reading.linked import LinkedCorpus
from twite.report import numbers

_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<>|<=|>=|==|=|<|>)\s*(.*?)\s*", re.DOTALL)
_TIME = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d\d(?::\d\d){0,2})?)?)?")
_TRUTHS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, written: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(written)):
            raise UsageError(f"cannot read --where {written!r}; write COLUMN=VALUE, or use !=, <, <=, >, >=")
        column, sign, value = found.groups()
        if re.match(r"""(?:'[^']*'|"[^"]*"|\S+)\s+(?:and|or)\s+\w+\s*[=<>!]""", value, re.IGNORECASE):
            raise UsageError("--where takes one condition; repeat it for more")
        if len(value) > 1 and value[0] == value[-1] in "'\"":
            value = value[1:-1]
        return cls(column.strip('"'), {"==": "=", "<>": "!="}.get(sign, sign), value)

    def __str__(self) -> str:
        return f"--where {''.join(self)!r}"


def as_sql(
    corpus: LinkedCorpus, conditions: Sequence[Condition], cells: dict[str, str], mark: str | None
) -> str:
    """On the view `timed_posts`. All must hold, except that several "=" on one column are alternatives."""
    clauses: dict[object, list[str]] = defaultdict(list)
    corpus.rows(numbers.MACROS)
    for place, condition in enumerate(conditions):
        cell = f"lower(coalesce({cells[condition.column]}, ''))"
        corpus.rows(f"create or replace table cells as select distinct {cell} as cell from timed_posts")
        query, values = _matching_cells(corpus, condition, mark)
        corpus.rows(f"create table matching_{place} as {query}", values)
        clause = f"{cell} {'not in' if condition.sign == '!=' else 'in'} (from matching_{place})"
        clauses[condition.column if condition.sign == "=" else place].append(clause)
    return " and ".join(f"({' or '.join(each)})" for each in clauses.values()) or "true"


def _matching_cells(corpus: LinkedCorpus, condition: Condition, mark: str | None) -> tuple[str, list[str]]:
    """A query on `cells`, and its values. For "!=", it finds the equal ones."""
    column, sign, value = condition.column, condition.sign.lstrip("!"), condition.value
    filled = "from cells where cell != ''"
    ((all_dates, has_digits),) = corpus.rows(
        rf"select bool_and(cell ~ '\d{{4}}-\d\d.*'), bool_or(cell ~ '\W*\d.*') {filled}"
    )
    if column == "retweet":
        if value.lower() not in _TRUTHS:
            raise UsageError("write --where retweet=true or retweet=false")
        value = _TRUTHS[value.lower()]
    elif value and (column == "created_at" or column not in corpus.columns or (all_dates and sign != "=")):
        if not _TIME.fullmatch(value):
            raise UsageError(f"cannot read the date in {condition}; write it as in 2015-02-24")
        # The shorter decides, so that day<=2015-02 takes in all of February.
        cut = "[:least(len(cell), len($1))]"
        return f"{filled} and replace(cell, ' ', 't'){cut} {sign} lower($1){cut}", [value.replace(" ", "T")]
    elif numbers.is_number(corpus, value):
        mark = "." if column in corpus.float_columns else mark
        return numbers.compared(corpus, filled, sign, value, mark, str(condition)), []
    elif sign != "=" and (has_digits or re.match(r"\W*\d", value)):
        raise UsageError(
            f"cannot compare with {condition}: both sides must be numbers, or dates as in 2015-02-24"
        )
    if sign == "=":
        return "from cells where cell = lower(?)", [value]
    return f"{filled} and cell[:len($1)] {sign} lower($1)", [value]
