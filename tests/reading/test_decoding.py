import gzip

import pytest

from tests.reading.test_reading import texts
from twite.kb.own_entities import read_own_rows
from twite.reading.conll import read_conll
from twite.reading.options import ReadOptions
from twite.reading.reader import PostReader

SPANISH = "Mañana llega el tren a Málaga, qué ilusión"
FILLER = "1,Nothing to see here at all\n" * 9000


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(
            (name, f"{SPANISH} 😀 東京")
            for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig")
        ),
        ("cp1252", f"“{SPANISH}” – 5 €"),
        ("mac-roman", SPANISH),
        ("cp1250", "Jutro jedziemy pociągiem do Łodzi, a później do Gdańska"),
        ("cp1251", "Завтра мы едем на поезде в Москву, а потом домой"),
        ("cp932", "明日は東京へ電車で行きます。とても楽しみです。"),
        ("big5", "明天我們坐火車去臺北，然後回家看望父母。" * 30),
        ("gb18030", "明天我们坐火车去北京，然后回家看望父母。"),
    ],
    ids=lambda value: value[:10],
)
def test_an_encoding_is_detected(read, encoding, text):
    assert texts(read("a.csv", f'id,text\r\n1,"{text}"\r\n2,b\r\n'.encode(encoding))) == [text, "b"]


def test_a_late_first_accent_and_the_encoding_is_told(tmp_path):
    path, told = tmp_path / "a.csv.gz", []
    path.write_bytes(gzip.compress(f'id,text\n{FILLER}2,café\n{FILLER}3,"{SPANISH}"\n'.encode("cp1252")))
    read = texts(PostReader([str(path)], ReadOptions(), told.append).posts())
    assert (read[9000], read[-1]) == ("café", SPANISH)
    assert told[-1].endswith("the encoding is Windows-1252")


@pytest.mark.parametrize("between", ["", FILLER], ids=["near", "far"])
def test_one_bad_byte_garbles_no_other_post(read, between):
    content = b"id,text\n1,bad \x93 byte\n" + f'{between}2,"{SPANISH} 😀"\n'.encode()
    assert texts(read("a.csv", content, on_reject=print))[-1] == f"{SPANISH} 😀"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_character_or_line_end_is_split_between_blocks(read, encoding):
    posts = read("a.txt", ("é😀é\r\n" * 30_001).encode(encoding))
    assert (set(texts(posts)), len(posts)) == ({"é😀é"}, 30_001)


def test_the_option_overrides_detection(read):
    assert texts(read("a.txt", "señal".encode("cp850"), encoding="cp850")) == ["señal"]
    assert texts(read("a.txt", "é".encode(), encoding="latin-1")) == ["Ã©"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_entities_files_and_gold_are_decoded_alike(tmp_path, caplog, encoding):
    (tmp_path / "own.csv").write_text("aliases\ttitle\nLa Coruña\tA Coruña\n", encoding)
    (tmp_path / "gold.conll").write_text("Olá\tO\nBogotá\tB-LOC\n", encoding)
    assert [row.title for _, row in read_own_rows(tmp_path / "own.csv")] == ["A Coruña"]
    assert texts(read_conll(tmp_path / "gold.conll")) == ["Olá Bogotá"]
    assert "gold.conll': the encoding is" in caplog.text
