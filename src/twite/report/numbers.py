"""Comparing a column's numbers as they are written: 1,200 or 1.200, 0.9 or 0,9, 1.2K or 45%."""

from twite.errors import UsageError
from twite.reading.linked import LinkedCorpus

# `cell` is in lower case. The result is null if it is no number when `mark` is the decimal mark.
MACROS = r"""
create macro bare(cell) as
    regexp_replace(replace(cell, '−', '-'), '\pZ*\p{Sc}\pZ*|\pZ*[%kmb]$', '', 'g');
create macro number_with(cell, mark) as case when regexp_full_match(bare(cell),
    '[-+]?(\d*|[1-9]\d{0,2}([' || if(mark = '.', ',', '.') || '''’\pZ]\d{2,3})*['
    || if(mark = '.', ',', '.') || '''’\pZ]\d{3})([' || mark || ']\d*)?(e[-+]?\d+)?')
    then try_cast(replace(regexp_replace(bare(cell), '[^-+e\d' || mark || ']', '', 'g'), ',', '.')
                  || case right(cell, 1) when 'k' then 'e3' when 'm' then 'e6' when 'b' then 'e9' else '' end
                  as double) end;
create macro number(cell, mark) as
    coalesce(number_with(cell, mark), number_with(cell, if(mark = '.', ',', '.')));
"""
_MISSING = "'na', 'n/a', '#n/a', 'nan', 'null', 'none', '<na>', '-', '–', '—', '.', '?'"


def is_number(corpus: LinkedCorpus, value: str) -> bool:
    return corpus.value("select number(lower(?), '.')", [value]) is not None


def compared(corpus: LinkedCorpus, cells: str, sign: str, value: str, mark: str | None, what: str) -> str:
    """A query for those `cells` for which the comparison holds. `what` names it in errors."""
    corpus.rows(
        f"""create or replace table numbers as
            select cell, number_with(cell, '.') as with_point, number_with(cell, ',') as with_comma
            from ({cells}) where cell not in ({_MISSING})"""
    )
    ((word, needs_point, needs_comma),) = corpus.rows(
        """select min(cell) filter (with_point is null and with_comma is null),
                  count(with_point) filter (with_comma is null), count(with_comma) filter (with_point is null)
           from numbers"""
    )
    if word is not None and sign != "=":
        raise UsageError(f"{what} compares numbers, but the column also holds {word[:40]!r}")
    if mark is None and bool(needs_point) != bool(needs_comma):
        mark = "." if needs_point else ","
    mark = mark or _mark_beside_thousands(corpus, value)
    literal = "lower('" + value.replace("'", "''") + "')"
    holds = {
        ".": f"coalesce(with_point, with_comma) {sign} number({literal}, '.')",
        ",": f"coalesce(with_comma, with_point) {sign} number({literal}, ',')",
    }
    if value.isascii() and value.isdecimal() and 15 < len(value) < 38:  # an id, which a float would round
        return f"select cell from numbers where try_cast(cell as hugeint) {sign} {value}::hugeint"
    query = f"select cell from numbers where ({holds['.']}) != ({holds[',']}) order by cell limit 1"
    if mark is None and (differing := corpus.rows(query)):
        raise UsageError(
            f"{what} is ambiguous for {differing[0][0]!r}: a point or comma may mark decimals or thousands. "
            "Add --decimal-mark point or --decimal-mark comma"
        )
    return f"select cell from numbers where {holds[mark or '.']}"


def _mark_beside_thousands(corpus: LinkedCorpus, value: str) -> str | None:
    """Beside a bare 30, 1,200 is no decimal: whatever pads decimals with zeros would have written 30,000."""
    ((separators,),) = corpus.rows(
        r"""select list(distinct regexp_extract(cell, '[.,]'))
            from (select cell from numbers union all select ?)
            where regexp_full_match(cell, '[-+]?[1-9]\d{0,2}[.,]\d\d0')
                  and exists (from numbers where regexp_full_match(cell, '[-+]?\d+'))""",
        [value],
    )
    return {(",",): ".", (".",): ","}.get(tuple(separators or ()))
