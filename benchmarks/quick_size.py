"""The time, memory and disk of the quick build, from synthetic files of English Wikipedia's size.

python -m benchmarks.quick_size [SHARE]

SHARE, such as 0.02, scales every file. Titles are the sample KB's and made-up ones from its words.
The first part of the articles is copies of real wikitext.
"""

import bz2
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import duckdb
import psutil

from benchmarks.dump_build import BENCH, PAGES_A_STREAM
from benchmarks.running import print_markdown
from benchmarks.small_files import PREFIX, write_small_files
from training.paths import SHARED, WORK

SIZES = {
    "articles": 7_000_000,
    "ambiguous": 350_000,
    "redirects": 11_000_000,
    "others": 7_000_000,  # categories, templates, files and project pages
    "searches": 13_000_000,  # with the links, Clickstream's 35 million rows
    "links": 22_000_000,
}
FIRST_PART_BYTES = 285e6
_TABLES = """
    create macro skewed(seed, size, power) as
        floor(pow((hash(seed) % 1000000007) / 1000000007, power) * size)::bigint;
    create table sample as
    select row_number() over (order by popularity desc, id) - 1 as n, title, description from entities;
    set variable words = (
        select list(word order by uses desc, word) from (
            select word, count(*) as uses
            from (select unnest(regexp_extract_all(title, '\\p{{Lu}}\\p{{Ll}}{{2,}}')) as word from sample)
            group by word));
    create table words as select unnest(getvariable('words')) as word,
                                 generate_subscripts(getvariable('words'), 1) - 1 as rank;
    set variable words = (select count(*) from words);
    create table phrases as
    select row_number() over (order by n) - 1 as rank, description from sample where description is not null;
    set variable phrases = (select count(*) from phrases);
    create table names as
    select n, a.word || ' ' || b.word || case n % 10
              when 0 then ' (' || c.word || ')' when 1 then ', ' || c.word
              when 2 then ' of ' || c.word when 3 then ' ' || c.word when 4 then ' ' || (1900 + n % 127)
              else '' end as name
    from range({articles} + {ambiguous} + {redirects} + {others}) as numbers(n)
    join words a on a.rank = skewed(3 * n, getvariable('words'), 2)
    join words b on b.rank = skewed(3 * n + 1, getvariable('words'), 2)
    join words c on c.rank = skewed(3 * n + 2, getvariable('words'), 6);
    create table articles as
    select n, if(n < {articles} / 6.3, coalesce(title, name), name) as title
    from names left join sample using (n) where n < {articles} + {ambiguous};
    create table redirects as
    select names.n + 1 as page_id, 0 as namespace, title as target,
           if(names.n % 5 = 0 and title <> upper(title), upper(title), name) as title
    from names join articles on articles.n = skewed(names.n, {articles} + {ambiguous}, 2)
    where names.n - {articles} - {ambiguous} between 0 and {redirects} - 1;
    create view others as
    select n + 1 as page_id,
           ['Category', 'Category', 'Template', 'File', 'Wikipedia'][1 + n % 5] || ':' || name
    from names where n >= {articles} + {ambiguous} + {redirects};
    create view pages as
    select n + 1 as page_id, title from articles union all select page_id, title from redirects
    union all from others;
    create view props as
    select n + 1 as page_id, 'wikibase_item' as name, 'Q' || (2e8::bigint + n) as value from articles
    union all select page_id, 'wikibase_item', 'Q' || (2e8::bigint + page_id)
        from others where page_id % 2 = 0
    union all select n + 1, 'disambiguation', '' from articles where n >= {articles}
    union all select n + 1, 'wikibase-shortdesc',
                     description || if(n % 3 = 0, ' (' || (1800 + hash(n) % 200) || ')', '')
        from articles join phrases on rank = hash(n) % getvariable('phrases') where n % 12 > 0
    union all select n + 1, 'page_image_free', underscored(name) || '_' || hash(n) || '.jpg' from names
        where n % 4 = 0
    union all select n + 1, 'defaultsort', name from names where n % 5 = 0
    union all select n + 1, 'templatedata', md5(name) from names where n % 4 = 1
    union all select n + 1, 'noindex', '' from names where n % 4 = 2;
    create view places as
    select n + 1 as page_id, n % 6 = 0 as is_primary, hash(n) % 1600000 / 1e4 - 80 as lat,
           hash(-n) % 3400000 / 1e4 - 170 as lon
    from articles where n % 3 = 0;
    create view clicks as
    select ['other-search', 'other-empty', 'other-internal'][1 + row % 3] as source, title as target,
           'external' as type, 10 + 3000000 // (n + 10) as clicks
    from range({searches}) as rows(row) join articles on n = row // 3
    union all select one.title, other.title, if(row % 25 = 0, 'other', 'link'), 10 + skewed(row, 5000, 8)
    from range({links}) as rows(row)
    join articles as one
        on one.n = if(row % 30 = 0, {articles} + hash(row) % {ambiguous}, skewed(2 * row, {articles}, 3))
    join articles as other on other.n = skewed(2 * row + 1, {articles}, 3)
"""
_ACCOUNTS = """
    select 'http://www.wikidata.org/entity/Q' || (2e8::bigint + n) as item,
           if(n % 15 < 1, 'a' || hash(n) % 1000000000000, null) as handle,
           if(n % 15 > 0, 'https://www.' || md5(title)[:12] || '.example/', null) as website
    from articles where n % 15 < 3
"""


def write_files(folder: Path, share: float) -> None:
    with duckdb.connect(config={"preserve_insertion_order": False}) as database:
        database.read_parquet(str(SHARED / "kb/entities.parquet")).create_view("entities")
        database.execute("create macro underscored(title) as replace(title, ' ', '_')")
        database.execute(_TABLES.format(**{name: round(size * share) for name, size in SIZES.items()}))
        write_small_files(database, folder)
        database.sql(_ACCOUNTS).write_csv(str(folder / "accounts-en.csv"))
        titles = database.sql("select n + 1, title from articles order by n limit 100000").fetchall()
    write_first_part(folder / f"{PREFIX}pages-articles-multistream1.xml-p1p99999.bz2", titles, share)


def write_first_part(path: Path, titles: list[tuple[int, str]], share: float) -> None:
    header, *pages = re.split(r"(?=  <page>)", bz2.decompress(BENCH.read_bytes()).decode())
    pages[-1] = pages[-1].replace("</mediawiki>", "")
    header = re.sub("<dbname>.*?<", "<dbname>enwiki<", header)
    with path.open("wb") as file:
        file.write(bz2.compress(header.encode()))
        for first in range(0, len(titles), PAGES_A_STREAM):
            stream = ""
            for page_id, title in titles[first : first + PAGES_A_STREAM]:
                rest = pages[page_id % len(pages)].partition("</id>")[2]
                stream += f"  <page><title>{escape(title)}</title><ns>0</ns><id>{page_id}</id>{rest}"
            if file.write(bz2.compress(stream.encode())) and file.tell() > FIRST_PART_BYTES * share:
                break
        file.write(bz2.compress(b"</mediawiki>\n"))


def size_of(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_blocks * 512
    return total


def measure(folder: Path) -> list[object]:
    """Memory is that of all the processes together. Disk includes the downloads."""
    shutil.rmtree(folder / "kb", ignore_errors=True)
    arguments = ["kb", "build", "--dumps", folder / "dumps", "--out", folder / "kb", "--workers", "2"]
    began, memory, disk = time.perf_counter(), 0, 0
    build = subprocess.Popen([sys.executable, "-m", "twite", *arguments])
    while not (ended := os.wait4(build.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            processes = [psutil.Process(build.pid), *psutil.Process(build.pid).children(recursive=True)]
            memory = max(memory, sum(process.memory_info().rss for process in processes))
        disk = max(disk, size_of(folder))
        time.sleep(0.5)
    build.returncode = os.waitstatus_to_exitcode(ended[1])
    assert build.returncode == 0
    minutes = (time.perf_counter() - began) / 60, (ended[2].ru_utime + ended[2].ru_stime) / 60
    sizes = size_of(folder / "dumps"), max(memory, ended[2].ru_maxrss * 1024), disk, size_of(folder / "kb")
    return [*minutes, *(size / 1e9 for size in sizes)]


def main(share: str = "1") -> None:
    folder = WORK / f"quick-size-{share}"
    if not (folder / "dumps").exists():
        write_files(folder / "unfinished", float(share))
        (folder / "unfinished").rename(folder / "dumps")
    header = ("Minutes", "CPU minutes", "Files, GB", "Peak memory, GB", "Peak disk, GB", "KB, GB")
    print_markdown("The quick build", header, [measure(folder)])


if __name__ == "__main__":
    main(*sys.argv[1:])
