"""From a pandas or Polars column of texts to a table of mentions."""

from importlib import import_module
from typing import Any

from twite.errors import TwiteError, UsageError
from twite.linker import Linker
from twite.records import Post
from twite.writing.mention_table import MENTION_COLUMNS, mention_cells

_COLUMNS = ("position", *MENTION_COLUMNS)
_TYPES = dict.fromkeys(("position", "start", "end"), "Int64") | dict.fromkeys(
    ("confidence", "lat", "lon"), "Float64"
)


def link_column(column: Any, linker: Linker | None = None, *, context: str = "collection") -> Any:
    """From a pandas or Polars Series of texts, a DataFrame of that library with a row for each mention.

    `position` is the text's place in the column, from 0. A pandas result also has the column's index,
    to join on. Missing values have no mentions. The linker first adapts to the column, unless `context`
    is "post", which takes it as it is.
    """
    if context not in ("collection", "post"):
        raise UsageError(f'context is "collection" or "post", not {context!r}')
    roots = {each.__module__.partition(".")[0] for each in type(column).__mro__ if each.__name__ == "Series"}
    if not roots & {"pandas", "polars"}:
        raise UsageError(
            f'give a pandas or Polars column, such as frame["text"], not a {type(column).__name__}'
        )
    is_pandas = "pandas" in roots
    missing = (column.isna() if is_pandas else column.is_null()).to_list()
    posts = [_post(position, text) for position, text in enumerate(column.to_list()) if not missing[position]]
    linker = linker or Linker()
    if context == "collection" and linker.method == "joint":
        linker = linker.adapted_to(posts)
    linked = linker.link_many(posts)
    rows = [(int(post.id), *mention_cells(mention)) for post in linked for mention in post.mentions]
    if is_pandas:
        table = import_module("pandas").DataFrame(
            rows, columns=_COLUMNS, index=column.index[[row[0] for row in rows]]
        )
        return table.astype({name: _TYPES.get(name, "string").lower() for name in _COLUMNS})
    polars = import_module("polars")
    schema = {name: getattr(polars, _TYPES.get(name, "String")) for name in _COLUMNS}
    return polars.DataFrame(rows, schema=schema, orient="row")


def _post(position: int, text: object) -> Post:
    if isinstance(text, bytes | list | dict):
        raise UsageError(f"position {position} holds {type(text).__name__}, not text")
    try:
        return Post(str(text), str(position))
    except TwiteError as error:
        raise TwiteError(f"position {position}: {error}") from error
