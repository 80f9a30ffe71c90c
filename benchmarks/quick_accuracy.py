"""What the quick build loses: the sample KB, against itself written out as Wikipedia's small files.

python -m benchmarks.quick_accuracy

The files have no anchors, abstracts, classes, handles or disambiguation pages, and 30% of the links.
In a second build, films, shows and music get a hundred times their views, and places a tenth.
"""

from pathlib import Path

import duckdb

from benchmarks.running import print_markdown, run_twite
from benchmarks.small_files import write_clickstream, write_small_files
from training.paths import SAMPLE_KB, SHARED, WORK
from twite import Linker
from twite.evaluation.gold import read_gold
from twite.evaluation.report import evaluate_linker
from twite.kb.store import KnowledgeBase

FOLDER = WORK / "quick-accuracy"
SETS = ("tweekigold", "recent-en")
NAMES = ("Paris", "Apple", "Georgia")
_TABLES = r"""
    create table articles as
    select id + 1 as page_id, row_number() over (order by popularity desc, id) as rank, *
    from entities where title is not null;
    create table redirects as
    select 10000000 + row_number() over (order by title) as page_id, 0 as namespace, * from (
        select upper(alias[1]) || alias[2:] as title, arg_min(articles.title, rank) as target
        from aliases join articles on id = entity where source = 'redirect'
          and chr(10) not in alias group by 1
    ) anti join articles using (title);
    create view pages as select page_id, title from articles union all select page_id, title from redirects;
    create view props as
    select page_id, 'wikibase_item' as name, qid as value from articles where qid is not null
    union all select page_id, 'wikibase-shortdesc', description from articles where description is not null;
    create view places as select page_id, true as is_primary, lat, lon from articles where lat is not null
"""
_CLICKS = """
    create or replace view clicks as
    select 'other-search' as source, title as target, 'external' as type,
           (10 + 1e8 / (rank + 100) * {factor})::bigint as clicks
    from articles
    union all select one.title, other.title, 'link', 10 + hash(source, target) % 50 from links
    join articles as one on one.id = source join articles as other on other.id = target
    where hash(target, source) % 10 < 3
"""
_FASHIONS = r"""case
    when regexp_matches(concat(title, ' ', description), '\b(film|series|album|song|video game)\b') then 100
    when lat is not null then 0.1 else 1 end"""


def build_both() -> None:
    with duckdb.connect() as database:
        for table in ("entities", "aliases", "links"):
            database.read_parquet(str(SHARED / "kb" / f"{table}.parquet")).create_view(table)
        database.execute(_TABLES)
        for name, factor, write in (("plain", 1, write_small_files), ("films", _FASHIONS, write_clickstream)):
            database.execute(_CLICKS.format(factor=factor))
            write(database, FOLDER / "dumps")
            run_twite("kb", "build", "--dumps", FOLDER / "dumps", "--out", FOLDER / name, "--overwrite")


def figures(folder: Path, sample: KnowledgeBase) -> list[object]:
    linker = Linker(folder)
    reports = [
        evaluate_linker(read_gold(SHARED / f"gold/test/{name}.jsonl", sample), linker) for name in SETS
    ]
    firsts = [linker.kb.entity(int(linker.kb.lookup(name)["entity"][0])).title for name in NAMES]
    return [*(report.links.f1 for report in reports), *firsts]


def main() -> None:
    if not (FOLDER / "films").exists():
        build_both()
    kbs = {"Sample KB": SAMPLE_KB, "Quick build": FOLDER / "plain", "Films in fashion": FOLDER / "films"}
    print_markdown(
        "F1, and each name's likeliest sense",
        ("KB", *SETS, *NAMES),
        ([name, *figures(folder, KnowledgeBase(SAMPLE_KB))] for name, folder in kbs.items()),
    )


if __name__ == "__main__":
    main()
