import numpy as np
import pytest

from benchmarks.corrected_shares import SCENARIOS, simulate
from twite.report.intervals import Stratum, corrected_share, growth_to_halve


def stratum(posts, labelled, true):
    return Stratum(*(np.array([each], float) for each in (posts, labelled, true, labelled)))


def test_a_large_sample_agrees_with_ppi_python():
    """The figures are those of `ppi_mean_pointestimate` and `ppi_mean_ci` (0.2.3) on the same posts."""
    found = corrected_share(stratum(200_000, 420, 390), stratum(800_000, 1580, 130))
    assert np.ravel(found) == pytest.approx([0.2512, 0.2393, 0.2631], abs=0.001)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda each: each.name)
def test_coverage(scenario):
    outcome = simulate(scenario, 2000)
    assert 0.93 <= outcome.coverage <= (1 if scenario.is_sparse else 0.98)
    assert outcome.least_width > 0


def test_a_good_linker_narrows_the_interval():
    outcome = simulate(SCENARIOS[0], 500)
    assert outcome.width < 0.55 * outcome.gold_width


def test_no_interval_is_without_width():
    no_error_seen = corrected_share(stratum(30, 1, 1), stratum(9970, 199, 0))
    assert (no_error_seen.low, no_error_seen.share) == (0, 0.003)
    assert no_error_seen.high > 0.012
    assert np.ravel(corrected_share(stratum(1, 0, 0), stratum(3, 0, 0))).tolist() == [0.25, 0, 1]
    all_labelled = corrected_share(stratum(300, 300, 290), stratum(700, 700, 20))
    assert all_labelled.low < all_labelled.share == 0.31 < all_labelled.high < 0.312


def test_halving_takes_four_times_the_labels_or_twice_if_no_error_is_seen():
    assert growth_to_halve(stratum(2e5, 200, 170), stratum(8e5, 800, 80)) == pytest.approx(4, rel=0.1)
    assert growth_to_halve(stratum(2e5, 200, 200), stratum(8e5, 800, 0)) == pytest.approx(2, rel=0.1)
