"""Writes the files in `version_1`, with the code of Twite 0.1.0 (commit b143234) and no later one.

    PYTHONPATH=CHECKOUT_OF_b143234/src python tests/released/make_version_1.py

The stored files stand for what users have on their disks, so they are never written again.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import wordfreq

from twite import Span, read_posts
from twite.build.compile import compile_kb
from twite.evaluation.labelling import Review, open_labelling

# Title, QID, description, and the other columns.
ENTITIES = [
    ("Barack Obama", "Q76", "American politician", {"instance_of": ["Q5"], "handles": ["@BarackObama"]}),
    ("Chicago", "Q1297", "city in Illinois", {"instance_of": ["Q515"], "lat": 41.88, "lon": -87.63}),
    ("Houston", "Q16555", "city in Texas", {"instance_of": ["Q515"], "lat": 29.76, "lon": -95.37}),
    ("Seattle", "Q5083", "city in Washington", {"instance_of": ["Q515"], "lat": 47.61, "lon": -122.33}),
    ("Chicago (band)", None, "American rock band", {"words": ["rock", "album", "horns"]}),
    ("Beyoncé", "Q36153", "American singer", {"instance_of": ["Q5"], "page_id": 83688}),
    ("Zorblax Airways", None, None, {"abstract": "Zorblax Airways is an airline.", "tickers": ["ZBX"]}),
    ("Quindle Cup", None, None, {"type": "MISC", "kind": "event", "infobox": "sports event"}),
    (None, "Q777", "village in Wales", {"handles": ["llanfoo@mastodon.example"]}),
]
ALIASES = [
    (1, "Obama", "anchor", 50),
    (1, "Barack Hussein Obama", "redirect", 0),
    (2, "Chicago", "anchor", 90),
    (2, "Windy City", "redirect", 0),
    (3, "Houston", "anchor", 40),
    (4, "Seattle", "anchor", 40),
    (5, "Chicago", "anchor", 10),
    (6, "Queen Bey", "bold", 0),
    (7, "Zorblax", "disambiguation", 0),
    (9, "Llanfoo", "wikidata", 0),
]
LINKS = [(1, 2), (5, 2), (6, 3), (7, 2), (7, 3), (7, 4), (2, 1), (6, 1)]
OWN_ENTITIES = """\
action,aliases,title,qid,id,case_sensitive,type,kind,description,url,lat,lon
add,Moonbeam Cafe|the Moonbeam,Moonbeam Café,,shop-1,no,ORG,company,a cafe,https://cafe.example/,41.9,-87.6
pin,H-Town,Houston,,,yes,,,,,,
forbid,Zorblax,,,,,,,,,,
"""
POSTS = """\
id,text,author,date,lang,likes
1001,Barack Obama is back in Chicago,ana,2020-01-31 09:00,en,12
1002,Beyoncé sang in H-Town,ben,2020-02-01 21:30,en,340
1003,Lunch at Moonbeam Cafe with @BarackObama,ana,soon,en,7
1004,too,many,cells,in,this,row
1005,Rain again in Seattle 🌧,cho,2020-02-03 08:15,en,0
1006,Nothing to see here,cho,2020-02-04 08:15,en,1
"""
HOMES = {"lakeshore": (41.88, -87.63), "bayou": (29.76, -95.37), "drizzle": (47.61, -122.33)}
QUICK = ("--method", "prior", "--tagger", "dictionary")


def twite(*arguments, **how):
    return subprocess.Popen([sys.executable, "-m", "twite", *arguments], **how)


def write_kb():
    Path("tables").mkdir()
    tables = {
        "entities": [
            {"id": id_, "title": title, "qid": qid, "description": about, "popularity": 100.0 - id_} | more
            for id_, (title, qid, about, more) in enumerate(ENTITIES, 1)
        ],
        "aliases": [dict(zip(("entity", "alias", "source", "count"), row, strict=True)) for row in ALIASES],
        "links": [{"source": source, "target": target} for source, target in LINKS],
        "classes": [
            {"qid": "Q5", "label": "human", "subclass_of": []},
            {"qid": "Q515", "label": "city", "subclass_of": ["Q486972"]},
        ],
    }
    for name, rows in tables.items():
        columns = dict.fromkeys(column for row in rows for column in row)
        table = pa.table({column: [row.get(column) for row in rows] for column in columns})
        pq.write_table(table, f"tables/{name}.parquet")
    Path("tables/tables.json").write_text('{"version":1,"wiki":"en"}')
    commonest = dict(islice(wordfreq.get_frequency_dict("en").items(), 3000))
    wordfreq.get_frequency_dict = lambda _: commonest
    compile_kb(Path("tables"), Path("kb"), core_list=None)


def write_results():
    Path("entities.csv").write_text(OWN_ENTITIES)
    Path("posts.csv").write_text(POSTS)
    options = ("--entities", "entities.csv", "--keep", "likes", "--candidates", "1", "--explain", *QUICK)
    for name in ("linked.jsonl", "linked.parquet"):
        twite("link", "posts.csv", "-o", name, "--kb", "kb", *options).wait()
    with twite("link", "-", "-o", "stopped.jsonl", "--kb", "kb", *QUICK, stdin=subprocess.PIPE) as run:
        run.stdin.write(b"hi\n" * 1100)
        run.stdin.flush()
        while not Path("stopped.jsonl.unfinished/state.json").exists():
            time.sleep(0.1)
        run.kill()


def write_models():
    names = {"Obama": "Barack Obama", "Houston": "Houston", "Chicago": "Chicago", "Seattle": "Seattle"}
    with open("training.jsonl", "w") as file:
        for opening in ("I miss ", "Good news from ", "So proud of ", "Thinking about ", "Cheers to "):
            for name, title in names.items():
                span = {"start": len(opening), "end": len(opening + name), "title": title}
                print(json.dumps({"text": f"{opening}{name} today", "mentions": [span]}), file=file)
    for method in ("joint", "collective"):
        twite("train", "training.jsonl", "--kb", "kb", "--method", method, "-o", f"{method}.json").wait()
    Path("joint.json.gz").write_bytes(gzip.compress(Path("joint.json").read_bytes(), mtime=0))
    os.remove("joint.json")
    with open("located.csv", "w") as file:
        print("author,text,lat,lon", file=file)
        for author in range(60):
            word, (lat, lon) = list(HOMES.items())[author % 3]
            for mood in ("so tired", "lunch now", "good day", "off home"):
                print(f"u{author},{mood} {word},{lat},{lon}", file=file)
    for learner in ("linear", "bilstm"):
        twite(
            "geo", "train", "located.csv", "--kb", "kb", "--learner", learner, "-o", f"{learner}.model"
        ).wait()
    os.remove("located.csv")


def write_labels():
    posts = list(read_posts("posts.csv", on_reject=lambda _: None))
    with open_labelling(posts, Path("gold.jsonl"), []) as labelling:
        spans = [Span(0, 12, "PER", "Q76", "Barack Obama"), Span(24, 31, "LOC", "Q1297", "Chicago")]
        labelling.decide(0, Review("accepted", spans))
        labelling.decide(1, Review("dropped", []))
        labelling.decide(2, Review("open", [Span(9, 22, "ORG")]))
        labelling.decide(3, Review("dropped", []))
        labelling.undo()


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for write in (write_kb, write_results, write_models, write_labels):
        write()
    # The one change to what Twite wrote: the folder's name in the paths of settings and checkpoints.
    for path in [*Path().glob("*.settings.json"), *Path().glob("*.unfinished/state.json")]:
        path.write_text(path.read_text().replace(scratch, "/study"))
    shutil.copytree(scratch, Path(__file__).with_name("version_1"), ignore=shutil.ignore_patterns(".*"))
