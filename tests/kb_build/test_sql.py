import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite.kb_build.dumps.sql import read_rows, text_of

TABLE = b"CREATE TABLE `t` (\n  `a` int,\n  `b` blob,\n  KEY `a` (`a`)\n);\n"


def read(dump, wanted=("a", "b")):
    """Whether it comes line by line or all at once."""
    results = [
        [
            {name: text_of(row[place]) for name, place in zip(wanted, places, strict=True)}
            for rows, places in read_rows(blocks, wanted)
            for row in rows
        ]
        for blocks in ([dump], [line + b"\n" for line in dump.split(b"\n")])
    ]
    assert results[0] == results[1]
    return results[0]


def literal(value):
    if not isinstance(value, str):
        return "NULL" if value is None else str(value)
    return (
        "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\0", "\\0") + "'"
    )


values = st.none() | st.integers() | st.text() | st.text("'\\(),; \nNUL")


@given(st.lists(st.tuples(values, values), min_size=1, max_size=5), st.sampled_from([",", ",\n  "]))
def test_rows_come_back_as_they_were_dumped(rows, separator):
    statement = (
        "INSERT INTO `t` VALUES " + separator.join(f"({literal(a)},{literal(b)})" for a, b in rows) + ";"
    )
    expected = [
        {name: None if value is None else str(value) for name, value in zip("ab", row, strict=True)}
        for row in rows
    ]
    assert read(TABLE + statement.encode()) == expected


@given(st.data())
def test_a_statement_cut_anywhere_is_an_error(data):
    rows = b"(1,'a);'),\n(2,'b');"
    with pytest.raises(ValueError, match=r"broken row|ends before"):
        read(TABLE + b"INSERT INTO `t` VALUES " + rows[: data.draw(st.integers(0, len(rows) - 1))])


def test_binary_values_named_columns_and_empty_tables():
    statement = b"INSERT INTO `t` (`b`, `a`) VALUES (_binary '\xff''',0x5134);"
    assert read(TABLE + statement) == [{"b": "\ufffd'", "a": "Q4"}]
    assert read(TABLE) == []


@pytest.mark.parametrize("mark", [b"(", b"'", b"('", b"\\", b" "])
def test_enormous_broken_rows_end(mark):
    with pytest.raises(ValueError, match="broken row"):
        read(TABLE + b"INSERT INTO `t` VALUES (" + mark * 1_000_000)


def test_a_row_of_the_wrong_width_or_a_missing_column():
    with pytest.raises(ValueError, match="broken row"):
        read(TABLE + b"INSERT INTO `t` VALUES (1,2),(1,2,3),(1,2);")
    with pytest.raises(ValueError, match="no column c"):
        read(TABLE + b"INSERT INTO `t` VALUES (1,2);", ("a", "c"))


def test_real_dumps(shared):
    rows = read((shared / "dumps" / "sql-with-nulls.sql").read_bytes(), ("ctd_name", "ctd_id"))
    assert [(row["ctd_id"], row["ctd_name"] is None) for row in rows[:2]] == [(None, False), ("2", True)]
