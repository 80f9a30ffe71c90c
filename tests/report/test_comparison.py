import math

import pytest

from tests.report.corpus import post
from twite import TwiteError

TEXTS = {
    "a": ["JFK Texas"] * 40 + ["Texas"] * 10 + ["no"] * 50,
    "b": ["JFK"] * 10 + ["Texas"] * 90 + ["no"] * 100,
}
POSTS = [post(f"{side}{n}", text, side=side) for side in TEXTS for n, text in enumerate(TEXTS[side])]


def test_log_odds_set_a_group_against_the_rest(report):
    first, shared, *others = report("--compare", "side", posts=[*POSTS, post("x", "JFK", side=" ")])
    assert "Left out for having no side: 1." in report.said
    assert (first["side"], first["title"], first["share"], first["other_share"]) == (
        "a",
        "Kennedy Airport",
        0.4,
        0.05,
    )
    # One post in six names it, so the prior adds 1 post that does and 5 that do not.
    odds, error = math.log(41 / 65 / (11 / 195)), math.sqrt(1 / 41 + 1 / 65 + 1 / 11 + 1 / 195)
    assert [first[name] for name in ("log_odds", "log_odds_low", "z")] == pytest.approx(
        [odds, odds - 1.96 * error, odds / error], abs=0.001
    )
    assert shared["log_odds_low"] < 0 < shared["log_odds_high"]
    assert others[-1]["log_odds"] == -first["log_odds"]


def test_one_group_cannot_be_compared(report):
    with pytest.raises(TwiteError, match="two or more values of side"):
        report("--compare", "side", "--where", "side=a", posts=POSTS)
