import csv
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.report.corpus import POSTS, marked, post, write
from twite import TwiteError


def test_each_entity_has_a_key_and_addressees_are_apart(table):
    assert table("entity", "mentions", "posts", "authors", "addressed", "group_posts") == [
        ("Q8685", 4, 3, 3, 0, 6),
        ("=Delta", 2, 2, 2, 1, 6),
        ("Q124739", 2, 2, None, 0, 6),
        ("Q1439", 2, 2, None, 0, 6),
    ]
    assert "Retweets: 1. Repeated ids: 1." in table.remarks


def test_a_share_is_of_all_the_groups_posts(table):
    assert table("mood", "share", by=["Mood"], kinds=["airport"]) == [
        ("bad", pytest.approx(2 / 3)),
        (None, 1),
    ]


def test_retweets_and_repeats_can_be_counted_once(table):
    assert table("posts", "group_posts", types=["LOC"], count_once=True) == [(2, 4), (1, 4), (1, 4)]


def test_posts_that_only_share_an_id_stay_apart(table, tmp_path):
    path = write(tmp_path / "b.jsonl", [post("5.7E+17", "JFK"), post("5.7E+17", "at JFK")])
    assert table("posts", path=path, count_once=True) == [(2,)]


@pytest.mark.parametrize("id_", ["5.70306E+17", "5,70306E+17", "570306000000000000", "570306133677760000"])
def test_a_rounded_id_joins_only_one_authors_posts(table, id_):
    posts = [post(id_, "JFK", author) for author in ("ann", "bo", "bo", None, None)]
    assert table("posts", posts=posts, count_once=True) == [(4,)]


def test_a_whole_id_joins_posts_whose_author_is_unknown_or_renamed(table):
    posts = [post("570306133677760513", "JFK", author) for author in ("ann", "anna", None)]
    assert table("posts", posts=posts, count_once=True) == [(1,)]


@pytest.mark.parametrize(("version", "message"), [(2, r"newer format \(2\)"), (0, "version 0")])
def test_other_versions_are_refused_by_name(table, tmp_path, version, message):
    (tmp_path / "a.jsonl.settings.json").write_text(json.dumps({"record_version": version}))
    stored = pa.Table.from_pylist(POSTS).replace_schema_metadata({"twite_record_version": str(version)})
    pq.write_table(stored, tmp_path / "a.parquet")
    for path in (write(tmp_path / "a.jsonl"), tmp_path / "a.parquet"):
        with pytest.raises(TwiteError, match=f"{path.name} has .*{message}"):
            table(path=path)


def test_days_follow_the_posts_offset_unless_told(table):
    own = table("day", "posts", "timezone", by=["day"], kinds=["airport"])
    assert own[:2] == [
        ("2015-02-23", 1, "each post's own offset"),
        ("2015-02-24", 1, "each post's own offset"),
    ]
    assert table("day", "posts", "timezone", by=["day"], kinds=["airport"], timezone="UTC")[0] == (
        "2015-02-24",
        2,
        "UTC",
    )
    assert table("week", "month", by=["week", "month"], kinds=["airport"])[1] == ("2015-02-23", "2015-03")


@pytest.mark.parametrize(
    ("where", "posts"),
    [
        (["mood=BAD"], 3),
        (['mood = "it\'s good"'], 2),
        (["mood!=bad"], 3),
        (["mood="], 1),
        (["likes>9"], 1),
        (["author=ann", "author=bo", "likes>=9"], 2),
        (["day<=2015-02"], 3),
        (["retweet=no"], 5),
        (["id<10"], 6),
        (["created_at>=2015-02-24 08:30"], 2),
        (["month>=2015-02-01"], 4),
        (["mood=x'); drop table posts; --"], 0),
    ],
)
def test_where(table, where, posts):
    table(where=where)
    assert f"Posts that match: {posts}." in table.remarks


def test_least_confidence(table):
    assert table("entity", min_confidence=0.95) == []


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"by": ["moood"]}, "unknown column 'moood'.*author.*mood, likes, minute"),
        ({"where": ["mood"]}, "COLUMN=VALUE"),
        ({"where": ["mood='bad' and likes>2"]}, "one condition"),
        ({"where": ["day>=02/06/2025"]}, "as in 2015-02-24"),
        ({"kinds": ["planet"]}, "airport"),
        ({"timezone": "Mars"}, "unknown time zone"),
    ],
)
def test_wrong_questions(table, question, message):
    with pytest.raises(TwiteError, match=message):
        table(**question)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}', "not linked yet"),
        ("a.jsonl", '{"text": "a", "mentions": [', "cannot read"),
        ("a.csv", "", "twite link"),
    ],
)
def test_wrong_files(table, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(TwiteError, match=message):
        table(path=tmp_path / name)


def test_a_compressed_file_with_a_mark(table, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(
        gzip.compress(("\ufeff" + "\r\n".join(map(json.dumps, POSTS))).encode())
    )
    assert table("entity", "posts", path=tmp_path / "a.jsonl.gz") == table("entity", "posts")


def test_the_command_writes_no_formula(twite, tmp_path):
    write(tmp_path / "a.jsonl")
    assert twite("report", "a.jsonl", "--type", "org", "-o", "counts.csv").returncode == 0
    with (tmp_path / "counts.csv").open(encoding="utf-8-sig") as file:
        assert [row["entity"] for row in csv.DictReader(file)] == ["'=Delta"]
    assert "--overwrite" in twite("report", "a.jsonl", "-o", "counts.csv").stderr


def test_suggestions_change_nothing_until_they_are_edited(twite, tmp_path):
    (tmp_path / "in.csv").write_text('text,type\n"We flew from Paris to Berlin, says @qzx_77",a\n')
    twite("link", "in.csv", "--keep", "type", "-o", "a.parquet")
    assert (
        json.loads(twite("report", "a.parquet", "--by", "type").stdout.splitlines()[0])["input_type"] == "a"
    )
    twite("report", "a.parquet", "--suggest-entities", "mine.csv")

    def titles():
        return [
            each["title"]
            for each in json.loads(twite("link", "in.csv", "--entities", "mine.csv").stdout)["mentions"]
        ]

    assert titles() == ["Paris", "Berlin", None]
    rows = (tmp_path / "mine.csv").read_text()
    for old, new in (
        ("Paris,Paris,", 'Paris,"Paris, Texas",'),
        ("Berlin,Berlin,", "Berlin,,"),
        ("'@qzx_77,,", "'@qzx_77,NASA,"),
    ):
        rows = rows.replace(old, new)
    (tmp_path / "mine.csv").write_text(rows)
    assert titles() == ["Paris, Texas", None, "NASA"]


def test_hours_are_on_one_clock_and_years_are_whole(table):
    times = ("2024-12-31T23:10:00Z", "2025-01-01T00:20:00+01:00", "2024-12-31T18:30:00-05:00")
    posts = [post(str(at), "JFK", None, time) for at, time in enumerate(times)]
    assert table("hour", "posts", "timezone", posts=posts, by="hour") == [("2024-12-31T23:00", 3, "UTC")]
    assert table("hour", posts=posts[2:], by="hour") == [("2024-12-31T18:00",)]
    assert table("year", "posts", posts=posts, by="year") == [("2024", 2), ("2025", 1)]
    assert table("posts", posts=posts, where=["year=2025"]) == [(1,)]


def test_an_entity_is_found_by_any_of_its_kinds(table):
    kinds = {"kind": "businessperson", "other_kinds": ["politician"]}
    posts = [marked(1, "Ann and Bo", ("Ann", "Ann A", kinds), ("Bo", "Bo B", {"kind": "actor"}))]
    assert table("title", "kind", posts=posts, kinds="politician") == [("Ann A", "businessperson")]
    assert table("title", posts=posts, kinds="actor") == [("Bo B",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.pdf"], "cannot tell the format"),
        (["-o", "a.gexf", "--by", "mood"], "no groups"),
        (["--audit", "--methods"], "one at a time"),
        (["--methods", "-o", "a.csv"], ".txt"),
        (["--compare", "mood", "--by", "day"], "leave out --by"),
        (["--gold", "a [1]*.jsonl"], "its own gold"),
        (["--min-posts", "2"], "for a network"),
        (["-o", "a.csv", "--suggest-merges", "a.csv"], "same file"),
    ],
)
def test_options_that_do_not_go_together(report, arguments, message):
    with pytest.raises(TwiteError, match=message):
        report(*arguments)
