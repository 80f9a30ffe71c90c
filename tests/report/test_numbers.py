import pytest

from tests.report.corpus import post
from twite import TwiteError


@pytest.fixture
def matching(table):
    def matching(cells, condition, **question):
        posts = [post(str(at), "JFK", n=cell) for at, cell in enumerate(cells)]
        return [
            cells[int(at)] for (at,) in table("id", posts=posts, by=["id"], where=[condition], **question)
        ]

    return matching


@pytest.mark.parametrize(
    ("cells", "condition", "expected"),
    [
        (["1,200", "30", "950"], "n>100", ["1,200", "950"]),
        (["1.200", "30", "950"], "n>100", ["1.200", "950"]),
        (["1,200", "30", "950"], "n=1200", ["1,200"]),
        (["1200", "30", "950"], "n>1,000", ["1200"]),
        (["0,9", "0,2", "1"], "n>0.5", ["0,9", "1"]),
        (["0,9", "0,2", "1,125"], "n<0,5", ["0,2"]),
        (["1,234", "1,234,567", "12,34,567"], "n<2000", ["1,234"]),
        (["1.234,5", "1.234", "999,9"], "n>=1.234", ["1.234,5", "1.234"]),
        (["1 200", "1\u202f300,5", "1'400", "12"], "n>1250", ["1\u202f300,5", "1'400"]),
        (["1.2K", "3M", "999", "n/a", None], "n>=1200", ["1.2K", "3M"]),
        (["45%", "5 %", "$12.50", "−3", "1e2"], "n<12.6", ["5 %", "$12.50", "−3"]),
        ([1.125, 30], "n>2", [30]),
        (["1,234", "30"], "n>1", ["1,234", "30"]),
        (["5", "five", "5.0", None], "n!=5", ["five", None]),
        (["570306133677760513", "570306133677760512"], "n>570306133677760512", ["570306133677760513"]),
        (["2019-12-31 10:00", "2020-01-05 10:00"], "n>=2020", ["2020-01-05 10:00"]),
    ],
)
def test_numbers_are_read_as_written(matching, cells, condition, expected):
    assert matching(cells, condition) == expected


@pytest.mark.parametrize(
    ("cells", "condition", "message"),
    [
        (["1,234", "30"], "n>100", "ambiguous for '1,234'.*--decimal-mark"),
        (["12", "many"], "n>5", "also holds 'many'"),
        (["12", "9"], "n>1O", "must be numbers"),
        (["24/02/2025"], "n>01/03/2025", "must be numbers"),
    ],
)
def test_text_is_never_compared_in_their_place(matching, cells, condition, message):
    with pytest.raises(TwiteError, match=message):
        matching(cells, condition)


def test_the_user_can_name_the_decimal_mark(matching):
    assert matching(["1,234", "30"], "n>100", decimal_mark="point") == ["1,234"]
    assert matching(["1,234", "30"], "n>100", decimal_mark="comma") == []
