"""The best set of spans that do not overlap."""

from bisect import bisect_left


def best_disjoint(runs: list[tuple[int, int, float]]) -> list[int]:
    """Of (first, last, value) runs, the indices of the disjoint set with the highest total value."""
    order = sorted(range(len(runs)), key=lambda index: (runs[index][1], runs[index][0]))
    chosen: list[int] = []
    # Runs are settled one overlapping group at a time, so that no sum carries rounding from another post.
    overlapping: list[int] = []
    earliest = 0
    for index in reversed(order):
        if overlapping and runs[index][1] < earliest:
            chosen += _settle(runs, overlapping[::-1])
            overlapping = []
        earliest = min(earliest, runs[index][0]) if overlapping else runs[index][0]
        overlapping.append(index)
    return sorted(chosen + _settle(runs, overlapping[::-1]))


def _settle(runs: list[tuple[int, int, float]], by_end: list[int]) -> list[int]:
    """Weighted interval scheduling."""
    if len(by_end) < 2:
        return by_end
    ends = [runs[index][1] for index in by_end]
    clear_before = [bisect_left(ends, runs[index][0]) for index in by_end]
    best = [0.0]
    for index, before in zip(by_end, clear_before, strict=True):
        best.append(max(best[-1], best[before] + runs[index][2]))
    chosen, count = [], len(by_end)
    while count:
        is_taken = best[count] > best[count - 1]
        if is_taken:
            chosen.append(by_end[count - 1])
        count = clear_before[count - 1] if is_taken else count - 1
    return chosen
