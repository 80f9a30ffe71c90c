import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite import TwiteError, read_posts
from twite.reading import json_values, text
from twite.reading.times import iso_time

LONG_ID = "1234567890123456789"
POSTS = [(LONG_ID, 'café, "Paris"'), ("2", "b\u2028c")]
CSV = f'id,text\n{LONG_ID},"café, ""Paris"""\n2,b\u2028c\n'
RECORDS = [{"id": int(id_), "text": text} for id_, text in POSTS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def short(value):
    return "bytes" if isinstance(value, bytes) else str(value)[:25]


def texts(posts):
    return [post.text for post in posts]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(records):
    pq.write_table(pa.Table.from_pylist(records), buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("excel.csv", "\ufeffsep=;\r\n" + f'Tweet ID;Text\r\n{LONG_ID};"café, ""Paris"""\r\n;\r\n2;b\u2028c'),
        ("old-mac.CSV", CSV.replace("\n", "\r")),
        ("titled.csv", "My posts,\n\n" + CSV),
        ("joined.csv", CSV.replace("\n2,", "\n\ufeffid,text\n2,")),
        ("typed.csv", f'id, text\n{LONG_ID}, "café, ""Paris""" \n2.0, b\u2028c\n'),
        ("unquoted.tsv", f'id\ttweet\n{LONG_ID}\tcafé, "Paris"\n2\tb\u2028c\n'),
        ("no-ending", CSV),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv.bz2", bz2.compress(CSV.encode())),
        ("packed", lzma.compress(LINES.encode())),
        ("a.zip", zipped({"in/a.csv": CSV, "__MACOSX/in/._a.csv": "\0\5", "README.txt": "about"})),
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("array.json", json.dumps(RECORDS)),
        ("pretty.json", json.dumps(RECORDS, indent=2)),
        ("one-after-another.json", "".join(json.dumps(record, indent=1) for record in RECORDS)),
        ("wrapped.json", json.dumps({"count": 2, "posts": RECORDS}, indent=1)),
        ("a.xlsx", workbook(notes=[["made by hand"]], posts=[["id", "text"], *POSTS])),
        ("a.parquet", parquet(RECORDS)),
        ("a.parquet.gz", gzip.compress(parquet(RECORDS))),
    ],
    ids=short,
)
def test_files_as_people_save_them(read, name, content):
    posts = read(name, content)
    assert [(post.id, post.text) for post in posts] == POSTS
    assert [post.row for post in posts] == [1, 2]


@given(
    st.lists(st.text(st.sampled_from('a ,;"\t\n\r\\é'), min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(",;"),
)
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, written, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(written)])
    assert texts(read_posts(path)) == written


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "Off to Rome, at last\r\r{hugs} to all\r", {}),
        ("a.csv", "Off to Rome, at last\n{hugs} to all\n", {}),
        ("a.csv", 'text\n"Off to Rome, at last"\n{hugs} to all\n', {}),
        (
            "a.csv",
            '0,Mon Apr 06 22:19:45 PDT 2009,"Off to Rome, at last"\n'
            "4,Mon Apr 06 22:19:49 PDT 2009,{hugs} to all",
            {},
        ),
        ("a.tsv", "x y\tOff to Rome, at last\nz w\t{hugs} to all", {"text_column": 2}),
        ("a.csv", 'n,said\n1,"Off to Rome, at last"\n2,{hugs} to all', {"text_column": 2}),
        ("a.csv", 'text,said\nx,"Off to Rome, at last"\ny,{hugs} to all', {"text_column": "Said"}),
        ("a.csv", 'text,full_text\nOff…,"Off to Rome, at last"\n{hugs} to all,', {}),
        ("a.csv", '"Off to Rome, at last",NA\n{hugs} to all,4', {"text_column": 1}),
        ("a.csv", '"Off to Rome, at last",tweet\n{hugs} to all,retweet', {}),
        (
            "r.tsv",
            '"id"\t"text"\t"note"\n"1"\t7\t"Off to Rome, at last"\t""\n"2"\t8\t"{hugs} to all"\tNA',
            {},
        ),
        (
            "a.json",
            '{"tweet": "Off to Rome, at last", "items": []} {"body": "{hugs} to all", "data": ["x"]}',
            {},
        ),
        (
            "a.csv",
            'Source of Tweet,Tweet\nTwitter Web App,"Off to Rome, at last"\nX for iPad,{hugs} to all',
            {},
        ),
        ("a.csv", 'My posts\ntext,label\n"Off to Rome, at last",x\n{hugs} to all,y', {}),
        ("a.json", '["Off to Rome, at last", "{hugs} to all"]', {}),
        (
            "a.json",
            '{"a": {"b": "Off to Rome, at last"}} {"a": {"b": "{hugs} to all"}}',
            {"text_column": "a.b"},
        ),
    ],
)
def test_no_row_is_lost_to_a_header(read, name, content, options):
    assert texts(read(name, content, **options)) == ["Off to Rome, at last", "{hugs} to all"]


def test_a_carriage_return_that_was_left_unquoted(read):
    assert texts(read("a.csv", "id,text,user\n1,off to\rRome,ann\n2,b,bo\n")) == ["off to\rRome", "b"]


def test_a_table_with_some_of_twitters_names(read):
    record = {"tweet_id": 99, "author_id": 7, "screen_name": "ann", "date": "2020-01-01", "text": "hi"}
    (post,) = read("a.parquet", parquet([record]))
    assert (post.id, post.author, post.created_at) == ("99", "ann", "2020-01-01")


def test_an_archive_hides_no_other_file(read):
    files = {"outbox.json": "[]", "likes.json": '["x"]', "license_plates.csv": "a", "data/more.csv": "b"}
    assert texts(read("a.zip", zipped(files))) == ["b", "a"]


def test_quotation_marks_in_an_unquoted_tsv_join_no_rows(read):
    assert texts(read("a.tsv", 'id\ttext\n1\t"Open\n2\tshut"\n3\t"Hi" she said\n')) == [
        '"Open',
        'shut"',
        '"Hi" she said',
    ]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "quotation mark"),
        ("a.csv", "id,text\n1,a\n2,x,y\n3,b\n", "3 cells"),
        ("a.csv", "id,text\n1,a\nstray\n3,b\n", "only 1"),
        ("a.csv", "id,text\né,a\n2,caf".encode() + b"\xe9\n3,b\n", "UTF-8"),
        ("a.csv", f"id,text\n1,a\n2,{'x' * 200_001}\n3,b\n", "200,000"),
        *(
            ("a.jsonl", f'\n{{"text": "a"}}\n{bad}\n{{"text": "b"}}\n', reason)
            for bad, reason in [
                ('{"text": "cut', "not valid JSON"),
                ('{"text": "cut",', "not valid JSON"),
                ("nonsense", "not valid JSON"),
                ("[1, 2]", "must be an object"),
                ('"words"', "must be an object"),
                ('{"text": null}', "missing"),
                ('{"likes": 2}', "--text-column"),
                ('{"text": "x", "mentions": [{"start": 0, "end": 5}]}', "outside its text"),
                ('{"text": "x", "y": ' + "[" * 100_000, "nested"),
                ("[" * 100_000, "nested"),
                ('{"text": "x", "id": ' + "9" * 5000 + "}", "digits"),
            ]
        ),
        (
            "a.json",
            '[\n {"text": "a"},\n {\n  "text" "x",\n  "y": {"text": "z"}\n },\n {"text": "b"}\n]',
            "JSON",
        ),
        ("a.json", '\n\n[{"text": "a"}, {"text": "a 5" nail"}, {"text": "b"}]', "JSON"),
        ("a.json", '{"posts": [\n {"text": "a"},\n {"text": x},\n {"text": "b"}]}', "JSON"),
        ("a.json", '\n\n[{"text": "a"}, {"text": x, "y": {"text": "}"}}, {"text": "b"}]', "JSON"),
    ],
    ids=short,
)
def test_a_bad_record_costs_only_itself(read, name, content, reason):
    rejects = []
    posts = read(name, content, on_reject=rejects.append)
    assert [(post.row, post.text) for post in posts] == [(1, "a"), (3, "b")]
    assert [(reject.line, reason in reject.reason) for reject in rejects] == [(3, True)]
    with pytest.raises(TwiteError, match="line 3"):
        read(name, content)


def test_records_past_the_limit_are_passed_over_but_envelopes_are_entered(read, monkeypatch):
    monkeypatch.setattr(json_values, "LONGEST_RECORD", 100_000)
    monkeypatch.setattr(text, "LONGEST_RECORD", 100_000)
    huge, rejects = "x" * 500_000, []
    assert texts(
        read("a.jsonl", f'{{"text": "a", "x": "{huge}"}}\n{{"text": "b"}}', on_reject=rejects.append)
    ) == ["b"]
    assert texts(read("a.txt", f"{huge}\nb", on_reject=rejects.append)) == ["b"]
    assert ["longer than the limit" in reject.reason for reject in rejects] == [True, True]
    assert (
        len(read("a.json", json.dumps({"items": [{"text": "a" * 100}] * 5000, "more": {"text": "no"}})))
        == 5000
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", '[{"text": "a"},'), ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 9000)[:-9])],
    ids=short,
)
def test_a_file_that_was_cut_short_says_so(read, name, content):
    rejects = []
    assert set(texts(read(name, content, on_reject=rejects.append))) == {"a"}
    assert "cut short" in rejects[-1].reason


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "text,content\na,b", {}, "text or content; name it with --text-column.*2 'content'"),
        ("a.csv", "text,author,username\na,b,c", {}, "--author-column"),
        ("a.csv", "left,right\nsome words,more words", {}, "--text-column.*1 'left'"),
        ("a.csv", CSV, {"id_column": 9}, "names no column"),
        ("a.csv", CSV, {"keep": "likes"}, "no column likes"),
        ("a.txt", "#Paris", {"lang": "en"}, "no post's language"),
        ("a.csv", bytes(range(32)) * 9 + b"\xff", {}, "--encoding"),
        ("a.csv", CSV, {"encoding": "rot13"}, "unknown encoding"),
        ("a.jsonl", '{"said": "a"}\n' * 3, {"on_reject": print}, "--text-column.*none of the next 2"),
        ("a.xlsx", workbook(a=[["text"], ["x"]], b=[["text"], ["y"]]), {}, "--sheet"),
        ("a.xlsx", "hello", {}, "not a whole xlsx"),
        ("a.parquet", parquet(RECORDS)[:-20], {}, "not a whole Parquet"),
        ("a.csv.gz", "hello", {}, "not compressed"),
        ("a.zip", "hello", {}, "cannot read"),
        ("a.xls", "", {}, "save it as"),
    ],
    ids=short,
)
def test_bad_files_name_the_cause(read, name, content, options, message):
    with pytest.raises(TwiteError, match=message):
        read(name, content, **options)


def test_a_folder_is_read_in_order_with_ids_that_differ(tmp_path):
    for name in ("day10.txt", "day2.txt", ".hidden.txt", "photo.jpg"):
        (tmp_path / name).write_text(name)
    first, second = read_posts(tmp_path)
    assert (first.text, second.text) == ("day2.txt", "day10.txt")
    assert (first.id, first.file) == (f"{tmp_path}/day2.txt:1", f"{tmp_path}/day2.txt")


def test_languages_and_kept_fields(read):
    records = [
        {"text": "a", "lang": "en-GB", "user": {"town": "Hull"}},
        {"text": "b", "lang": "es"},
        {"text": "c"},
    ]
    posts = read("a.json", json.dumps(records), lang="en,und", keep=["user.town"])
    assert [(post.text, post.kept) for post in posts] == [
        ("a", {"user.town": "Hull"}),
        ("c", {"user.town": None}),
    ]


def test_a_post_with_no_mark_is_kept_by_its_detected_language(read):
    lines = ["we are going to the beach today", "mañana vamos a la playa con los niños", "#Paris"]
    assert texts(read("a.txt", "\n".join(lines), lang="es")) == lines[1:2]
    assert texts(read("a.txt", "\n".join(lines), lang="en,und")) == lines[::2]


def test_half_an_emoji_becomes_one_replacement_character(read):
    assert texts(read("a.jsonl", r'{"text": "cut \ud83d", "score": NaN}')) == ["cut \ufffd"]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2015-02-24 11:35:52 -0800", "2015-02-24T11:35:52-08:00"),
        ("2021-04-01T15:52:31.000Z", "2021-04-01T15:52:31.000Z"),
        ("Tue Jul 18 23:25:04 +0000 2017", "2017-07-18T23:25:04+00:00"),
        ("Mon Apr 06 22:19:45 PDT 2009", "2009-04-06T22:19:45-07:00"),
        ("Wed, 05 Jan 2022 10:00:00 GMT+2", "2022-01-05T10:00:00+02:00"),
        ("2020-06-30 23:57:02 UTC", "2020-06-30T23:57:02+00:00"),
        ("2/24/2015 1:35 PM", "2015-02-24T13:35:00"),
        ("03.02.2015 11:35", "2015-02-03T11:35:00"),
        (1593561422, "2020-06-30T23:57:02+00:00"),
        ("1633122700000.0", "2021-10-01T21:11:40+00:00"),
        (1633122700000000000, "2021-10-01T21:11:40+00:00"),
        ("2/24/15", "2015-02-24T00:00:00"),
        ("1593561422000", "2020-06-30T23:57:02+00:00"),
        ("2020-01-02 10.30", "2020-01-02T10:30:00"),
        ("42059.5", "2015-02-24T12:00:00"),
        (datetime(2020, 1, 2, tzinfo=UTC), "2020-01-02T00:00:00+00:00"),
    ],
)
def test_times(written, time):
    assert iso_time(written) == time


@pytest.mark.parametrize(
    "written",
    [
        "yesterday",
        "March 5",
        "11:35",
        "7",
        "2020-13-45",
        "01/02/2024",
        "23-01-15",
        "25/02/03 08:08",
        "16331227000.0",
        "1.63312E+12",
        "202001021530",
        "2020-01-02 03:04 IST",
    ],
)
def test_a_time_is_never_guessed(read, written):
    (post,) = read("a.csv", f"text,date\nhi,{written}")
    assert (post.created_at, post.created_at_raw) == (None, written)


def test_other_rows_or_an_option_settle_the_order_of_a_date(read):
    assert read("a.csv", "text,date\na,01/02/2024\nb,13/02/2024")[0].created_at == "2024-02-01T00:00:00"
    assert read("a.csv", "text,date\na,01/02/2024", date_order="mdy")[0].created_at == "2024-01-02T00:00:00"
    assert read("a.csv", "text,date\na,25/02/03", date_order="ymd")[0].created_at == "2025-02-03T00:00:00"
    assert read("a.csv", "text,date\na,25/02/03\nb,1/3/03\nc,28/2/03")[0].created_at == "2003-02-25T00:00:00"
