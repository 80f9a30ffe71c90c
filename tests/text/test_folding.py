import pytest

from twite.text.folding import fold, handle_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Barack Obama", "#BARACKOBAMA"),
        ("Beyoncé", "Beyonce\u0301"),
        ("Beyoncé", "beyonce"),
        ("AT&T", "AT&amp;T"),
        ("AT&T", "AT&amp;amp;T"),
        ("Barnes & Noble", "barnes and noble"),
        ("Ke$ha", "Kesha"),
        ("Łódź", "Lodz"),
        ("McDonald’s", "McDonald&#39;s"),
        ("𝐏𝐚𝐫𝐢𝐬", "Paris"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert fold(one) == fold(other) != ""


@pytest.mark.parametrize(("one", "other"), [("C", "C++"), ("Disney", "Disney+"), ("कमल", "कमाल")])
def test_different_names_keep_different_keys(one, other):
    assert fold(one) != fold(other)


def test_handles_keep_their_underscores():
    assert handle_key("@A_b") == handle_key("a_B") != handle_key("ab")
