import json
import pickle

import pyarrow.parquet as pq

from tests.reading.test_reading import parquet
from twite.reading.options import ReadOptions
from twite.reading.parts import Tally, read_part
from twite.reading.reader import PostReader

RECORDS = [{"said": f"Off to Rome, day {day}", "on": f"{day}/02/2024"} for day in (1, 2, 13, 14)]


def whole_and_plan(path):
    reader, rejects = PostReader([str(path)], ReadOptions()), []
    plan = pickle.loads(pickle.dumps(reader.plan_of(reader.sources[0])))
    return reader, list(reader.posts(rejects.append)), rejects, plan


def test_lines_read_in_parts_give_what_the_whole_file_does(tmp_path):
    lines = [json.dumps(record).encode() + b"\n" for record in RECORDS]
    lines.insert(3, b"{broken\n")
    (tmp_path / "a.jsonl").write_bytes(b"".join(lines))
    whole, posts, rejects, plan = whole_and_plan(tmp_path / "a.jsonl")
    assert plan.can_be_cut
    assert posts[0].created_at == "2024-02-01T00:00:00"
    reader, items = whole.again(), []
    for first in (0, 2, 4):
        tally, part = Tally(), b"".join(lines[first : first + 2])
        items += read_part(whole.sources[0], plan, part, tally, first_line=first + 1, first_row=first + 1)
        reader.add(tally)
    assert items == [*posts[:3], *rejects, posts[3]]
    assert (reader.counts, reader.remarks, reader.tally.rows) == (whole.counts, whole.remarks, 5)
    assert list(read_part(whole.sources[0], plan, None, Tally())) == items


def test_a_batch_of_parquet(tmp_path):
    (tmp_path / "a.parquet").write_bytes(parquet(RECORDS))
    whole, posts, _, plan = whole_and_plan(tmp_path / "a.parquet")
    batch = pq.read_table(tmp_path / "a.parquet").to_batches()[0].slice(1)
    assert list(read_part(whole.sources[0], plan, batch, Tally(), first_line=2, first_row=2)) == posts[1:]


def test_an_array_and_utf16_cannot_be_cut(tmp_path):
    for content in (json.dumps(RECORDS).encode(), (json.dumps(RECORDS[0]) + "\n").encode("utf-16")):
        (tmp_path / "a.jsonl").write_bytes(content)
        assert not whole_and_plan(tmp_path / "a.jsonl")[-1].can_be_cut


def test_a_broken_line_has_the_same_reason_whatever_follows(read):
    rejects = []
    for rest in ("", '{"text": "b"}\n'):
        read("a.jsonl", '{"text": "a"}\n{"text": "cut sho\n' + rest, on_reject=rejects.append)
    assert rejects[0] == rejects[1]
