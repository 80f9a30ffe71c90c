import pytest

from twite import Post
from twite.text.languages import language_of


def titles(linker, post):
    return [mention.title for mention in linker.link(post).mentions if mention.linked]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("no sé qué pensar de todo esto, la verdad", "es"),
        ("não acredito que isso aconteceu de novo", "pt"),
        ("on ne sait jamais ce qui peut arriver", "fr"),
        ("das hätte ich wirklich nicht gedacht", "de"),
        ("non ci posso credere, è successo davvero", "it"),
        ("dat had ik echt niet verwacht vandaag", "nl"),
        ("Ángel Di María, Lautaro Martínez and Julián Álvarez start", "en"),
        ("THIS IS THE BEST DAY OF MY LIFE", "en"),
        ("Luis Suárez, Sergio Busquets #InterMiami @goal https://t.co/x", None),
        ("", None),
    ],
)
def test_the_language_is_told_from_ordinary_words(text, language):
    assert language_of(Post(text)) == language


@pytest.mark.parametrize(("mark", "used"), [("pt-BR", "pt"), ("German", "de"), ("und", "en"), ("qme", "en")])
def test_an_exports_mark_comes_first(mark, used):
    assert language_of(Post("this is plainly written in English", lang=mark)) == used


def test_the_record_says_which_language_was_used(linker):
    posts = [
        "hoy no tengo ganas de nada",
        Post("bom dia", lang="pt-BR"),
        Post("what a lovely day", lang="und"),
    ]
    assert [post.lang for post in linker.link_many(posts)] == ["es", "pt-BR", "en"]


def test_a_post_of_only_names_takes_its_collections_language(linker):
    german = linker.adapted_to(f"das hätte ich auch beim {number}. Mal nicht gedacht" for number in range(5))
    assert (german.link("Olaf Scholz").lang, linker.link("Olaf Scholz").lang) == ("de", "en")


@pytest.mark.parametrize(
    "text",
    [
        "The talks between Germany and Russia have failed again",
        "Las conversaciones entre Alemania y Rusia han vuelto a fracasar",
        "As conversas entre a Alemanha e a Rússia falharam outra vez",
        "Les pourparlers entre l'Allemagne et la Russie ont encore échoué",
        "Deutschlands Gespräche mit Russland sind wieder gescheitert",
        "I colloqui della Germania con la Russia sono falliti di nuovo",
    ],
)
def test_all_languages_link_to_the_same_entities(linker, text):
    assert titles(linker, text) == ["Germany", "Russia"]


def test_a_name_has_its_own_sense_in_each_language(linker):
    assert titles(linker, "Das Essen war heute wirklich sehr gut") == []
    assert titles(linker, "Wir fahren morgen von Dortmund nach Essen") == ["Dortmund", "Essen"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Met wie ga jij over de brug? Bad is al vol en de man was boos", []),
        (
            "Gisteren sprak Donald Trump weer over de oorlog, zegt @nytimes",
            ["Donald Trump", "The New York Times"],
        ),
        ("We gaan morgen met de trein naar Amsterdam voor een dagje uit", ["Amsterdam"]),
        ("اشتريت هاتفا جديدا من Google أمس", ["Google"]),
    ],
)
def test_other_languages_get_only_safe_links(linker, text, expected):
    assert titles(linker, text) == expected
    assert not linker.has_model_for(linker.link(text).lang)
