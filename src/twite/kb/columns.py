"""What a KB knows of each entity. A new column is one row here."""

from typing import NamedTuple

import numpy as np

TEXT = "text"


class Column(NamedTuple):
    name: str
    given: str | None = None  # its DuckDB type in KB tables, if they may have it
    stored: str | None = None  # `TEXT`, or its NumPy type in the entity's record
    value: str | None = None  # what is stored, in SQL; without it, `kb_build.entities` works it out


_WORDS = r"coalesce(words, regexp_extract_all(lower(concat_ws(' ', description, abstract)), '[\pL\pN]+'))"
_TITLE_WORDS = r"len(split(regexp_replace(title, '(, | \().*', ''), ' '))"
COLUMNS = (
    Column("id", "bigint"),
    Column("title", "varchar", TEXT, "title"),
    Column("description", "varchar", TEXT, "description"),
    Column("words", "varchar[]", TEXT, f"array_to_string({_WORDS}, ' ')"),
    Column("handles", "varchar[]", TEXT, "array_to_string(handles, ' ')"),
    Column("wiki", "varchar", TEXT, "wiki"),  # where its title is from, if not from the KB's Wikipedia
    Column("websites", "varchar[]"),
    Column("tickers", "varchar[]"),
    Column("abstract", "varchar"),
    Column("instance_of", "varchar[]"),
    Column("infobox", "varchar"),
    Column("popularity", "double"),
    Column("qid", "varchar", "<u4", "qid[2:]::uinteger"),
    Column("page_id", "uinteger", "<u4", "page_id"),
    Column("anchors", stored="<u4"),
    Column("parent", stored="<i4"),  # the entity that qualifies the title: Texas, for "Paris, Texas"
    Column("lat", "double", "<f4", "if(lat is null or lon is null, 'nan'::float, lat)"),
    Column("lon", "double", "<f4", "lon"),
    Column("type", "varchar", "u1"),
    Column("kind", "varchar", "u1"),
    Column("other_kinds", "varchar[]"),
    Column("fame", None, "u1", "fame"),  # from the core list, or 0
    Column("title_words", None, "u1", f"least(coalesce({_TITLE_WORDS}, 0), 255)"),
    Column("kinds", stored="<u8"),  # a bit for each of its kinds
)
TEXT_COLUMNS = [column for column in COLUMNS if column.stored == TEXT]
RECORD_COLUMNS = [column for column in COLUMNS if column.stored not in (None, TEXT)]
# Entities are numbered by popularity, so an entity's number is also its rank.
ENTITY = np.dtype([(column.name, column.stored) for column in RECORD_COLUMNS])
