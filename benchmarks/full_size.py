"""Compile synthetic tables of English Wikipedia's size, and link with the result.

python -m benchmarks.full_size

The tables are the sample KB's, with 40 times its anchors, and made-up entities, aliases and links
that reuse its words, so that real posts meet many more candidates. It takes about 30 GB of disk.
"""

import tempfile
from pathlib import Path

import duckdb
import msgspec

from benchmarks.running import run_twite
from benchmarks.speed import POSTS, tweets
from training.paths import SAMPLE_KB, SHARED, WORK
from twite import Post
from twite.kb.store import KnowledgeBase

ENTITIES, ALIASES, LINKS = 7_000_000, 60_000_000, 200_000_000
TABLES, FULL_KB = WORK / "full-size-tables", WORK / "full-size-kb"
_VOCABULARY = """
    create table vocabulary as
    select (row_number() over (order by count(*) desc, word) - 1) as rank, word
    from (select unnest(regexp_extract_all(title, '[A-Z][a-z]{2,}')) as word from entities) group by word;
    create table texts as
    select (row_number() over (order by id) - 1) as rank, description, abstract,
           regexp_extract_all(lower(abstract), '[a-z]{3,}') as words
    from entities where abstract is not null;
    create macro skewed(seed, size) as floor(pow((hash(seed) % 1000000007) / 1000000007, 3) * size)::bigint
"""


def write_tables() -> None:
    TABLES.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(config={"preserve_insertion_order": False}) as database:
        sizes = {}
        for table in ("entities", "aliases", "links", "classes"):
            database.read_parquet(str(SHARED / "kb" / f"{table}.parquet")).create_view(table)
        database.execute(_VOCABULARY)
        for table in ("entities", "aliases", "links", "vocabulary", "texts"):
            sizes[table] = database.sql(f"select count(*) from {table}").fetchall()[0][0]
        first, words = sizes["entities"], sizes["vocabulary"]

        def named(start: int, end: int) -> str:
            return f"""range({start}, {end}) as numbers(n)
                       join vocabulary a on a.rank = skewed(3 * n, {words})
                       join vocabulary b on b.rank = skewed(3 * n + 1, {words})"""

        queries = {
            "classes": "from classes",
            "entities": f"""
                from entities union all by name
                select n as id, a.word || ' ' || b.word || ' (' || n || ')' as title,
                       'Q' || (2e8::bigint + n) as qid, description, abstract, words, 0 as popularity
                from {named(first, ENTITIES)} join texts on texts.rank = n % {sizes["texts"]}""",
            "aliases": f"""
                select * replace (count * 40 as count) from aliases union all
                select {first} + n % {ENTITIES - first}, if(n % 10 = 0, a.word, a.word || ' ' || b.word),
                       if(n % 4 = 0, 'redirect', 'anchor'), if(n % 4 = 0, 0, 1 + n % 3)
                from {named(sizes["aliases"], ALIASES)}""",
            "links": f"""
                from links union all
                select (hash(n) % {ENTITIES})::int, skewed(n + {LINKS}, {ENTITIES})::int
                from range({sizes["links"]}, {LINKS}) as numbers(n)""",
        }
        for table, query in queries.items():
            database.sql(query).write_parquet(str(TABLES / f"{table}.parquet"), compression="zstd")


def main() -> None:
    if not FULL_KB.exists():
        if not (TABLES / "links.parquet").exists():
            write_tables()
        run = run_twite("kb", "build", "--tables", TABLES, "--out", FULL_KB)
        print(f"Compiled in {run.seconds / 60:.0f} minutes and {run.peak_megabytes:,.0f} MB")
    kb = KnowledgeBase(FULL_KB)
    size = sum(check.size for check in kb.manifest.files.values())
    print(
        f"{len(kb.entities):,} entities, {len(kb.aliases):,} alias keys, "
        f"{kb.link_count:,} links, {size / 1e9:.1f} GB"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "posts.jsonl"
        path.write_bytes(msgspec.json.Encoder().encode_lines(map(Post, tweets(POSTS))))
        sample, full = (
            min(run_twite("link", path, "--kb", each).seconds for _ in range(3))
            for each in (SAMPLE_KB, FULL_KB)
        )
    print(f"Linking runs at {sample / full:.2f} of the sample KB's speed")


if __name__ == "__main__":
    main()
