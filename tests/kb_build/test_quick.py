import gzip
import shutil

import pytest

from tests.kb_build.imitation import build_from, downloaded, publish, run_kb
from tests.kb_build.small_files import (
    ACCOUNTS,
    ARTICLES,
    CLICKS,
    FIRST_PART,
    INDEX,
    clickstream,
    save,
    small_files,
    with_articles,
)
from twite import Linker, TwiteError
from twite.kb.store import KnowledgeBase
from twite.kb_build.dumps import pipeline

FILES = small_files()
GERMAN = small_files(
    "de",
    {
        "Zedhafen": ("Q11", None),
        "Udo Wühl": ("Q90", None),
        "Zed Otters": ("Q91", None),
        "Ohne Item": (None, None),
        "Kategorie:Häfen": ("Q22", None),
        "Zed": ("Q20", None),
    },
    {"Hafenstadt": (0, "Zedhafen", "")},
    [("Zed", "Zedhafen", "link", 500), ("Zedhafen", "Udo_Wühl", "link", 40)],
    ["Zed"],
)


def from_disk(folder, files=FILES, *options):
    dumps = save(files, folder / "dumps")
    output = run_kb("build", "--dumps", dumps, "--out", folder / "kb", "--workers", 1, *options)
    return KnowledgeBase(folder / "kb"), output


def titles(kb, name):
    return [kb.entity(number).title for number in kb.lookup(name)["entity"].tolist()]


def all_titles(kb):
    return [kb.text("title", number) for number in range(len(kb.entities))]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return from_disk(tmp_path_factory.mktemp("quick"), FILES, "--no-core")[0]


def test_every_article_and_nothing_else_is_an_entity(kb):
    assert set(all_titles(kb)) == set(list(ARTICLES)[:9])


def test_facts_come_from_the_tables(kb):
    assert kb.entity(kb.by_title("Zedport"))[3:7] == ("LOC", "city", 41.5, -81.75)
    assert kb.entity(kb.by_qid("Q13"))[3:6] == ("PER", "politician", None)
    assert kb.entity(kb.by_qid("Q12")).lat is None
    assert kb.text("description", kb.by_title("NULL")) == ARTICLES["NULL"][1]


def test_only_redirects_between_articles_are_names(kb):
    assert kb.by_title("Old Zed") == kb.by_title("Older Zed") == kb.by_title("Zedport")
    assert [kb.by_title(title) for title in ("Elsewhere", "Tram rules", "Template:Zed", "Zed")] == [None] * 4


def test_followed_links_resolve_through_redirects_and_quoting(kb):
    linking = {kb.text("title", number) for number in kb.in_links(kb.by_title("Zedport")).tolist()}
    assert linking == {"Ann Vole", '"Odd Al" & Co'}
    ranked = all_titles(kb)
    assert ranked[:2] == ["Zedport", "Vole (film)"]
    assert ranked.index('"Odd Al" & Co') < ranked.index("NULL")


def test_clicks_on_a_disambiguation_page_are_the_prior(kb):
    for name in ("Zed", "Zedd"):
        assert titles(kb, name)[:2] == ["Zed Otters", "Zedport"]
        assert kb.lookup(name)["prior"][0] == pytest.approx(0.72, abs=0.06)
    assert "Ann Vole" not in titles(kb, "Zed")
    assert titles(kb, "Vole") == ["Vole", "Vole (film)", "Ann Vole"]


@pytest.mark.parametrize("options", [(), ("--no-core",)])
def test_this_months_films_do_not_take_the_usual_senses(tmp_path, options):
    usual = {"Paris": "Capital of France", "Apple Inc.": "Technology company", "Apple": "Fruit"}
    usual |= {"Georgia (country)": "Country in Europe", "Georgia (U.S. state)": "U.S. state"}
    films = {name: f"{name} (2025 film)" for name in ("Paris", "Apple", "Georgia")}
    lists = {"Paris": "Paris (disambiguation)", "Apple": "Apple (disambiguation)", "Georgia": "Georgia"}
    described = usual | dict.fromkeys(films.values(), "2025 film") | dict.fromkeys(lists.values())
    clicks = [("other-search", title, "external", 100_000) for title in usual]
    clicks += [("other-search", film, "external", 9_000_000) for film in films.values()]
    clicks += [(lists[name], film, "link", 2000) for name, film in films.items()]
    clicks += [(lists[title[:7].split()[0]], title, "link", 3000) for title in usual if " " in title]
    articles = {title: (None, description) for title, description in described.items()}
    kb, _ = from_disk(tmp_path, small_files("en", articles, {}, clicks, lists.values()), *options)
    assert all(titles(kb, name)[0] in usual for name in films)
    if not options:
        posts = ["just landed in Paris", "Apple unveils a new phone", "Georgia votes on Tuesday"]
        assert all(post.mentions[0].title in usual for post in Linker(kb).link_many(posts))


def test_a_bare_build_is_the_quick_one(server, tmp_path):
    publish(server, with_articles(FILES) | {"2025-11.tsv.gz": b"older"})
    server.files["sparql"] = ACCOUNTS
    output = build_from(server, tmp_path / "kb", "--keep-dumps", tmp_path / "kept")
    names = [INDEX, "redirect.sql.gz", "page_props.sql.gz", "geo_tags.sql.gz", FIRST_PART]
    expected = [*(f"enwiki-20260101-{name}" for name in names), "clickstream-enwiki-2025-12.tsv.gz"]
    assert downloaded(server) == expected
    plan = output.partition("Parsing")[0]
    assert all(each in plan for each in (*expected, "of disk", "takes about", f"{server.address}/sparql"))
    kb = KnowledgeBase(tmp_path / "kb")
    assert titles(kb, "the Paws") == titles(kb, "@zedotters") == titles(kb, "@otters.bsky.social")
    assert [titles(kb, name) for name in ("the Paws", "@ann@toot.example", "@zedport.example")] == [
        ["Zed Otters"],
        ["Ann Vole"],
        ["Zedport"],
    ]
    assert (titles(kb, "@blogs.example"), kb.text("handles", kb.by_qid("Q13"))) == ([], "ann@toot.example")
    assert sum(path.startswith("sparql") for _, path, _ in server.requests) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kb", "kept"]
    run_kb("build", "--dumps", tmp_path / "kept", "--out", tmp_path / "again", "--workers", 1, "--no-core")
    assert KnowledgeBase(tmp_path / "again").manifest.build_id == kb.manifest.build_id


@pytest.mark.parametrize(
    "answer", [503, b"<html>Busy</html>", ACCOUNTS + b"\n !!!!>># An error has occurred, sorry\n"], ids=str
)
def test_a_failed_query_or_no_clickstream_is_told_and_the_build_goes_on(server, tmp_path, answer):
    publish(server, small_files(clicks=None))
    (server.statuses if answer == 503 else server.files)["sparql"] = answer
    output = build_from(server, tmp_path / "kb")
    assert "Going on without its handles" in output
    assert "no Clickstream of enwiki" in output.partition("Parsing")[0]
    kb = KnowledgeBase(tmp_path / "kb")
    assert (all_titles(kb)[0], titles(kb, "@zedotters"), sum(server.waits) < 5) == ("Zedport", [], True)


def test_a_dry_run_names_the_default_endpoint_and_fetches_nothing(server, tmp_path):
    publish(server, FILES)
    options = ("build", "--mirror", server.address, "--out", tmp_path / "kb", "--dry-run")
    assert "query to https://qlever.dev/" in run_kb(*options)
    assert "query" not in run_kb(*options, "--sparql", "off")
    assert downloaded(server) == list(tmp_path.iterdir()) == []


def test_an_earlier_month(server, tmp_path):
    earlier = {"2022-11.tsv.gz": clickstream([("other-search", "Ann_Vole", "external", 10**6), *CLICKS[:1]])}
    publish(server, FILES | earlier)
    with pytest.raises(TwiteError, match="no Clickstream of enwiki for 2016-01; its months run from 2022-11"):
        build_from(server, tmp_path / "kb", "--month", "2016-01")
    assert downloaded(server) == []
    build_from(server, tmp_path / "fetched", "--month", "2022-11")
    kb, _ = from_disk(tmp_path, FILES | earlier, "--month", "2022-11", "--no-core")
    assert all_titles(kb)[0] == all_titles(KnowledgeBase(tmp_path / "fetched"))[0] == "Ann Vole"


def test_a_stopped_build_stays_with_its_dump_and_repeats_no_work(server, tmp_path, monkeypatch):
    publish(server, FILES)
    server.statuses["enwiki/20260101/enwiki-20260101-page_props"] = 403
    with pytest.raises(TwiteError, match="403"):
        build_from(server, tmp_path / "kb")
    publish(server, FILES | {"2026-01.tsv.gz": b"newer"}, "20260201")
    server.statuses.clear()
    server.requests.clear()
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "compile_kb", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            build_from(server, tmp_path / "kb")
    assert "Assembling" not in build_from(server, tmp_path / "kb")
    assert downloaded(server) == [
        "enwiki-20260101-page_props.sql.gz",
        "enwiki-20260101-geo_tags.sql.gz",
        "clickstream-enwiki-2025-12.tsv.gz",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["kb"]


def test_another_builds_downloads_are_kept(server, tmp_path):
    publish(server, FILES)
    begun = tmp_path / ".kb.work/downloads/dewiki-20250101-pages-articles-multistream.xml.bz2.part"
    begun.parent.mkdir(parents=True)
    begun.write_bytes(b"hours of waiting")
    assert "another unfinished build" in build_from(server, tmp_path / "kb")
    assert list(begun.parent.iterdir()) == [begun]


def test_further_languages_are_joined_by_qid(server, tmp_path, kb):
    publish(server, FILES)
    publish(server, GERMAN, wiki="de")
    build_from(server, tmp_path / "fetched", "--quick", "--languages", "de, en")
    save(GERMAN, tmp_path / "dumps", "de")
    joined, _ = from_disk(tmp_path, FILES, "--languages", "de", "--no-core")
    assert joined.manifest.build_id == KnowledgeBase(tmp_path / "fetched").manifest.build_id
    german = joined.in_language("de")
    assert titles(german, "Zedhafen") == titles(german, "Hafenstadt") == ["Zedport"]
    assert (titles(german, "Zed")[0], titles(joined, "Zed")[0]) == ("Zedport", "Zed Otters")
    udo = joined.entity(int(german.lookup("Udo Wühl")["entity"][0]))
    assert udo[:3] == ("Udo Wühl", "Q90", "https://de.wikipedia.org/wiki/Udo_W%C3%BChl")
    # Its German title is another entity's in English.
    assert joined.entity(int(german.lookup("Zed Otters")["entity"][0]))[:2] == (None, "Q91")
    assert all_titles(joined) == [*all_titles(kb), "Udo Wühl", ""]
    assert joined.senses[: len(kb.senses)].tolist() == kb.senses.tolist()


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"redirect.sql.gz": None}, (), "nor both its multistream index and its redirect"),
        ({INDEX: FILES[INDEX][:-9]}, (), "index.txt.bz2 is truncated"),
        ({INDEX: b"<html>"}, (), "index.txt.bz2 is truncated"),
        ({"2025-12.tsv.gz": FILES["2025-12.tsv.gz"][:-9]}, (), "12.tsv.gz is truncated"),
        ({"2025-12.tsv.gz": gzip.compress(b"a\tb\tlink\t10\nc\td\n")}, (), "12.tsv.gz is truncated"),
        ({}, ("--month", "2020-01"), "no Clickstream of enwiki for 2020-01"),
        ({}, ("--month", "November"), "such as 2022-11"),
        ({}, ("--languages", "es"), "no XML dump of eswiki"),
        ({}, ("--languages", "../es"), "takes a language code"),
        ({}, ("--sparql", "file:///x"), "starts with https"),
    ],
)
def test_what_is_missing_or_damaged_is_named(tmp_path, changes, options, message):
    with pytest.raises(TwiteError, match=message):
        from_disk(tmp_path, {name: file for name, file in (FILES | changes).items() if file}, *options)


def test_real_tables_with_page_sql_for_an_index(shared, tmp_path):
    (tmp_path / "dumps").mkdir()
    for path in (shared / "dumps").glob("rmwiki-*"):
        shutil.copy(path, tmp_path / "dumps")
    kb, _ = from_disk(tmp_path, {})
    assert kb.entity(kb.by_title("Zürich"))[:3] == ("Turitg", "Q72", "https://rm.wikipedia.org/wiki/Turitg")
    assert sorted(all_titles(kb)) == ["Obergesteln", "Turitg"]
