import numpy as np
import pytest

from twite.text.pieces import RunningTopics


@pytest.mark.parametrize("count", [0, 1, 31, 32, 33, 1_000])
def test_running_topics_are_exact_sums(count):
    random = np.random.default_rng(0)
    vectors = np.array([[0, 0], [127, -128], [127, -127], [120, 5]], np.int8)
    pairs = random.integers(0, len(vectors), (count, 2))
    expected = [vectors[pairs[:end]].sum(axis=(0, 1), dtype=int).tolist() for end in range(count + 1)]
    assert RunningTopics(vectors, pairs).before(np.arange(count + 1)).tolist() == expected
