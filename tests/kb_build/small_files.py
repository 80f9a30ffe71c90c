"""Wikipedia's small files, for a wiki written for these tests."""

import bz2
import gzip
from xml.sax.saxutils import escape

from tests.kb_build import wiki as xml

# Title: QID and short description.
ARTICLES = {
    "Zedport": ("Q11", "Port city in Ohio"),
    "Zed Otters": ("Q12", "Hockey team"),
    "Ann Vole": ("Q13", "American politician (born 1950)"),
    "Vole (film)": ("Q14", "2025 film"),
    "Vole": ("Q15", "Small rodent"),
    '"Odd Al" & Co': ("Q16", "American rock band"),
    "Zed: A Story": ("Q17", "1999 novel"),
    "ISO 9:ZD": (None, None),
    "NULL": ("Q18", "It's a 'value'),(of \\ sorts"),
    "Main Page": ("Q5296", None),
    "Zed": ("Q20", "Topics referred to by the same term"),
    "Vole (disambiguation)": ("Q21", None),
    "Category:Ports": ("Q22", None),
    "Boatyard:Rules": ("Q23", None),
}
AMBIGUOUS = ("Zed", "Vole (disambiguation)")
# Title: the target's namespace, its title and its wiki.
REDIRECTS = {
    "Old Zed": (0, "Older Zed", ""),
    "Older Zed": (0, "Zedport", ""),
    "Zedd": (0, "Zed", ""),
    "Tram rules": (100, "Rules", ""),
    "Elsewhere": (0, "Zedport", "wikt"),
    "Template:Zed": (0, "Zedport", ""),
}
CLICKS = [
    ("other-search", "Zedport", "external", 9000),
    ("other-search", "Main_Page", "external", 10**8),
    ("other-search", "Vole_(film)", "external", 50_000),
    ("other-empty", r'"\"Odd_Al\"_&_Co"', "external", 70),
    ("Zed", "Zed_Otters", "link", 800),
    ("Zed", "Zedport", "link", 200),
    ("Zed", "Ann_Vole", "other", 5000),
    ("Vole_(disambiguation)", "Vole_(film)", "link", 900),
    ("Vole_(disambiguation)", "Ann_Vole", "link", 100),
    ("Ann_Vole", "Old_Zed", "link", 30),
    ('"Odd_Al"_&_Co', "Zedport", "link", 10),
    ("Zedport", "NULL", "link", 10),
    ("Deleted_page", "Zedport", "link", 10),
]
ACCOUNTS = b"""item,handle,website
http://www.wikidata.org/entity/Q12,ZedOtters,
http://www.wikidata.org/entity/Q12,otters.bsky.social,
http://www.wikidata.org/entity/Q13,ann@toot.example,
http://www.wikidata.org/entity/Q13,http://www.wikidata.org/.well-known/genid/1,
http://www.wikidata.org/entity/Q11,,https://www.zedport.example/
http://www.wikidata.org/entity/Q13,,"https://blogs.example/ann,vole"
"""
INDEX, FIRST_PART = "pages-articles-multistream-index.txt.bz2", "pages-articles-multistream1.xml-p1p2.bz2"


def sql(wiki, table, columns, rows):
    def literal(value):
        is_text = isinstance(value, str)
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'" if is_text else str(value)

    declared = "".join(f"  `{column}` blob,\n" for column in columns.split())
    values = ",".join(f"({','.join(map(literal, row))})" for row in rows)
    insert = f"INSERT INTO `{table}` VALUES {values};\n" if rows else ""
    return gzip.compress(
        f"-- Database: {wiki}wiki\nCREATE TABLE `{table}` (\n{declared});\n{insert}".encode()
    )


def clickstream(rows):
    return gzip.compress("".join("\t".join(map(str, row)) + "\n" for row in rows).encode())


def small_files(wiki="en", articles=ARTICLES, redirects=REDIRECTS, clicks=CLICKS, ambiguous=AMBIGUOUS):
    ids = {title: number for number, title in enumerate([*articles, *redirects], 1)}
    props = [
        (ids[title], name, value)
        for title, values in articles.items()
        for name, value in zip(("wikibase_item", "wikibase-shortdesc"), values, strict=True)
        if value
    ]
    props += [(ids[title], "disambiguation", "") for title in ambiguous]
    index = "".join(f"600:{id_}:{escape(title, {chr(34): '&quot;'})}\n" for title, id_ in ids.items())
    targets = [(ids[title], ns, to.replace(" ", "_"), on) for title, (ns, to, on) in redirects.items()]
    places = [(1, "earth", 1, 41.5, -81.75), (2, "earth", 0, 1.5, 1.5), (3, "moon", 1, 2.5, 2.5)]
    files = {
        INDEX: bz2.compress(index.encode()),
        "redirect.sql.gz": sql(wiki, "redirect", "rd_from rd_namespace rd_title rd_interwiki", targets),
        "page_props.sql.gz": sql(wiki, "page_props", "pp_page pp_propname pp_value", props),
        "geo_tags.sql.gz": sql(wiki, "geo_tags", "gt_page_id gt_globe gt_primary gt_lat gt_lon", places),
    }
    return files | ({"2025-12.tsv.gz": clickstream(clicks)} if clicks else {})


def with_articles(files):
    pages = {"Zedport": "'''Zedport''' is home to [[Zed Otters|the Paws]].", "Zed Otters": ""}
    later = "pages-articles-multistream2.xml-p3p99.bz2"
    return files | {later: b"unused", FIRST_PART: xml.multistream(xml.xml_parts(pages=pages, redirects={}))}


def save(files, folder, wiki="en"):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        prefix = f"clickstream-{wiki}wiki-" if name.endswith(".tsv.gz") else f"{wiki}wiki-20260101-"
        (folder / (prefix + name)).write_bytes(content)
    return folder
