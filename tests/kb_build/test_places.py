import pytest

from tests.tables import write_tables
from twite.kb.store import KnowledgeBase
from twite.kb_build.areas import areas_named
from twite.kb_build.compile import compile_kb

ENTITIES = [
    ("United States", "Country in North America", None, None),
    ("Georgia (U.S. state)", "U.S. state", None, None),
    ("Georgia (country)", "Country in the Caucasus", None, None),
    ("Mexico", "Country in North America", None, None),
    ("Germany", "Country in Europe", None, None),
    ("Bavaria", "State in Germany", None, None),
    ("Athens, Georgia", "City in the United States", None, None),
    ("Tbilisi", "Capital of Georgia", None, None),
    ("Quindle Castle", "Castle", 48.2, 11.6),
    ("Quindle Bridge", "Bridge in Mexico", 31.76, -106.487),
    ("Quindling", "Village in Bavaria, Germany", None, None),
    ("Quindle Hill, Quindling", "Hill", None, None),
    ("Quindle River", "River", 48.2, 11.6),
    ("Quindle Sea", "Sea north of Germany", None, None),
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    columns = ("title", "description", "lat", "lon")
    entities = [{"id": id_, **dict(zip(columns, row, strict=True))} for id_, row in enumerate(ENTITIES)]
    compile_kb(write_tables(folder / "tables", entities, [], [], []), folder / "kb", core_list=None)
    return KnowledgeBase(folder / "kb")


def parents(kb, title):
    number = int(kb.entities["parent"][kb.by_title(title)])
    return [] if number < 0 else [kb.text("title", number), *parents(kb, kb.text("title", number))]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Athens, Georgia", ["Georgia (U.S. state)", "United States"]),
        ("Tbilisi", ["Georgia (country)"]),
        ("Quindle Castle", ["Bavaria", "Germany"]),
        ("Quindle Bridge", ["Mexico"]),  # nearer to El Paso than to Juárez
        ("Quindling", ["Bavaria", "Germany"]),
        ("Quindle Hill, Quindling", ["Quindling", "Bavaria", "Germany"]),
        ("Quindle River", []),
        ("Quindle Sea", []),
        ("Germany", []),
    ],
)
def test_the_parents_of_a_place(kb, title, expected):
    assert parents(kb, title) == expected


def test_a_city_links_to_its_region_and_country(kb):
    linking = {kb.text("title", number) for number in kb.in_links(kb.by_title("Quindling")).tolist()}
    assert linking == {"Bavaria", "Germany"}


def test_a_region_gets_coordinates(kb):
    assert kb.entity(kb.by_title("Bavaria"))[5:7] == pytest.approx((49, 11.5), abs=1)


@pytest.mark.parametrize(
    ("text", "codes"),
    [("Georgia", {"GE", "US.GA"}), ("Georgia, United States", {"US.GA"}), ("New South Wales", {"AU.02"})],
)
def test_the_areas_that_a_text_names(text, codes):
    assert areas_named(text) == codes
