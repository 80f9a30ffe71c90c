import json

import pytest
from click.testing import CliRunner

from tests.reading.test_reading import parquet, texts, workbook
from twite import TwiteError
from twite.cli.main import commands
from twite.reading.times import iso_time

A, B = "Off to Rome at last", "The rain in Oslo never stops"


def inspected(tmp_path, content, *options):
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = CliRunner().invoke(commands, ["inspect", str(tmp_path / "a.csv"), *options])
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"Nr,Beitrag,Wann\n1,{A},2024-03-01 10:00\n2,{B},2024-03-02"),
        ("a.csv", f"Who,Words,Day,Hour\nAnn Lee,{A},2024-03-01,10:00\nBo Li,{B},2024-03-02,11:00"),
        (
            "a.csv",
            f"text,status,body,created_at,posted\n,active,{A},,2024-03-01 10:00\n,active,{B},,2024-03-02",
        ),
        (
            "a.csv",
            f"description,user_description,user_created,when\n{A},{B},2010-01-01,2024-03-01 10:00\n"
            f"{B},{A},2011-01-01,",
        ),
        (
            "a.csv",
            f"text,content,timestamp,datetime\n{A},{A},2024-03-01,2024-03-01 10:00\n"
            f"{B},{B},2024-03-02,2024-03-02 11:00",
        ),
        ("a.txt", f"Export of March\n\nNr\tBeitrag\tWann\n1\t{A}\t2024-03-01 10:00\n2\t{B}\t2024-03-02"),
        ("a.txt", f"Export of March\nid;date;text\n1;2024-03-01 10:00;{A}\n2;2024-03-02;{B}"),
        ("a.txt", f"Nr;Beitrag;Wann\n1;{A};2024-03-01 10:00\n2;{B};2024-03-02"),
        ("a.xlsx", workbook(posts=[["text", "date"], [A, "2024-03-01 10:00"], [B, "", "", "a note"]])),
        ("a.txt", f"2024-03-01 10:00\t{A}\n2024-03-02\t{B}"),
        ("a.jsonl", [{"said": A, "on": "01/03/2024 10:00"}, {"said": B, "on": "13/03/2024 10:00"}]),
        ("a.jsonl", [{"item": {"message": text, "published": "2024-03-01 10:00"}} for text in (A, B)]),
        (
            "a.parquet",
            parquet([{"said": text, "on": "2024-03-01 10:00", "ref": 1700000000} for text in (A, B)]),
        ),
    ],
    ids=range(13),
)
def test_the_values_show_the_text_and_the_time(read, name, content):
    posts = read(name, content)
    assert (texts(posts), posts[0].created_at) == ([A, B], "2024-03-01T10:00:00")


def test_of_one_moment_in_two_zones_the_exact_one_is_taken(read):
    (post,) = read("a.csv", "text,datetime,timestamp\nhi,2023-11-15 03:43,1700000000")
    assert post.created_at == "2023-11-14T22:13:20+00:00"
    with pytest.raises(TwiteError, match="datetime or timestamp; name it with --time-column"):
        read("a.csv", "text,datetime,timestamp\nhi,2023-12-15 03:43,1700000000")


def test_plain_text_with_a_stray_tab_or_a_usual_word_stays_plain_text(read):
    lines = [f"\t{A}", f"\t{B}", "time, date", f"{A}\t{B}"]
    assert texts(read("a.txt", "\n".join(lines))) == lines


def test_a_comment_has_its_own_id_and_its_author_s_handle(read):
    rows = "".join(f"9,{number},Ann Lee,ann,{A}\n" for number in (1, 2))
    posts = read("a.csv", f"post_id,id,author,username,text\n{rows}")
    assert [(post.id, post.author) for post in posts] == [("1", "ann"), ("2", "ann")]


def test_a_missing_author_or_time_is_told_with_the_likely_columns(tmp_path):
    content = f"text,author,origin,start,end\n{A},,@ann,2024-01-01,2024-06-01"
    assert json.loads(inspected(tmp_path, content, "--json").stdout)["columns"] == (
        "text = text; no author was found (if it is origin, pass --author-column); "
        "no time was found (if it is start or end, pass --time-column)"
    )


def test_ids_that_end_in_zeros_are_noticed(tmp_path):
    assert "rounded" in inspected(tmp_path, f"id,text\n1724551110123450000,{A}").stderr
    assert "rounded" not in inspected(tmp_path, f"id,text\n1724551110123456789,{A}").stderr


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ('"2024-05-29T06:30:33.000Z"', "2024-05-29T06:30:33+00:00"),
        ("Feb 11, 2021 @ 14:03:09.250", "2021-02-11T14:03:09.250000"),
        ("February 11th 2021, 14:03:09.000", "2021-02-11T14:03:09"),
        ("2021-07-05 18:02:45 WIB", "2021-07-05T18:02:45+07:00"),
        ("2021-07-05 18:02:45 ACST", "2021-07-05T18:02:45+09:30"),
        ("2021-07-05 18:02:45 -03", "2021-07-05T18:02:45-03:00"),
    ],
)
def test_more_times(written, time):
    assert iso_time(written) == time


def test_inspect_shows_what_was_found(tmp_path):
    rows = (
        f"id,date,text\n1,2024-03-02,{A}\n2,x,y,z\n3,2024-03-01T23:00:00-05:00,\x1b[2J{B}\n4,2024-03-01,c\n"
    )
    shown = " ".join(inspected(tmp_path, rows.encode("utf-16"), "--show", "2").stdout.split())
    for fact in ("Format csv", "Encoding UTF-16", "time = date", "Posts 3", "at line 3", A, B):
        assert fact in shown
    assert "2024-03-01 to 2024-03-01T23:00:00-05:00" in shown
    assert "\x1b" not in shown
    assert "1 so far" in inspected(tmp_path, rows, "--limit", "1").stdout
