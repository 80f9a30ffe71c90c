"""Any value in any field of any export gives a post or a reject, and never a traceback."""

import json
import random
from contextlib import suppress

from tests.reading import test_exports as exports
from tests.reading import test_platforms as platforms
from tests.reading.test_published_files import FILES
from twite import TwiteError

ODD = [None, True, 0, -1, 1e400, 10**30, "", "x", "\ud83d", "<![", [], [1], [[]], [{}], {}, {"a": []}]
PUBLISHED = ["telegram.json", "tap.jsonl", "meta-mojibake.json", "mastodon-numeric-actor.json"]
RECORDS = [
    *(record for record, _ in (*exports.FLAT.values(), *exports.NESTED.values())),
    *(exports.RETWEET, platforms.V1, platforms.V2_PAGE, platforms.SNSCRAPE, platforms.STATUS),
    *(json.loads((FILES / name).read_text()) for name in PUBLISHED),
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_no_value_ends_a_run(read):
    chance, read_well = random.Random(1), 0
    for record in RECORDS * 15:
        record = json.loads(json.dumps(record))
        holder, key = chance.choice(list(places(record)))
        holder[key] = chance.choice(ODD)
        with suppress(TwiteError):
            for post in read("a.json", [record]):
                read_well += bool(json.dumps(post.with_mentions([]).to_dict(), ensure_ascii=False).encode())
    assert read_well > len(RECORDS) * 10
