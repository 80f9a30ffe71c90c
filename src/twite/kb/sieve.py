"""A Bloom filter of alias keys, which rules out nearly all other runs of letters in a few array steps."""

from functools import cached_property

import marisa_trie
import numpy as np

from twite.base.arrays import Array, Bools, Ints, bounds_of

# With more keys than this, filling a sieve would hold up the first batch for half a second.
MOST_SIEVED_KEYS = 500_000
_BITS_A_KEY = 32
_BASE = 0x9E3779B97F4A7C15


def hashes_of(letters: str, start: Ints, end: Ints) -> Array:
    """A polynomial hash of each `letters[start:end]`, from running totals that wrap at 64 bits."""
    codes = np.frombuffer(letters.encode("utf-32-le", "surrogatepass"), np.uint32)
    totals = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(codes * _powers(_BASE, len(codes)), out=totals[1:])
    shifts = _powers(pow(_BASE, -1, 1 << 64), len(totals)) * np.uint64(_BASE**2 % (1 << 64))
    hashes: Array = (totals.take(end) - totals.take(start)) * shifts.take(start)
    return hashes


class Sieve:
    """It is filled when it is first used."""

    def __init__(self, keys: marisa_trie.Trie) -> None:
        self.keys = keys
        self._width = (len(keys) * _BITS_A_KEY + 8).bit_length()

    def passes(self, hashes: Array) -> Bools:
        """True for the hash of every key, and for fewer than one in 200 others."""
        passed = self._has(self._place(hashes, 0))
        passed[passed] = self._has(self._place(hashes[passed], 1))
        return passed

    @cached_property
    def _bits(self) -> Array:
        keys = self.keys.keys()
        bounds = bounds_of(list(map(len, keys)))
        hashes = hashes_of("".join(keys), bounds[:-1], bounds[1:])
        bits = np.zeros(1 << self._width, bool)
        bits[self._place(hashes, 0)] = bits[self._place(hashes, 1)] = True
        return np.packbits(bits, bitorder="little")

    def _place(self, hashes: Array, nth: int) -> Ints:
        # The high bits of such a hash are the well-mixed ones.
        places: Ints = (hashes << np.uint64(nth * self._width) >> np.uint64(64 - self._width)).view(np.int64)
        return places

    def _has(self, places: Ints) -> Bools:
        is_set: Bools = (self._bits.take(places >> 3) >> (places & 7).astype(np.uint8) & 1).view(bool)
        return is_set


def _powers(base: int, count: int) -> Array:
    return np.full(count, base, np.uint64).cumprod()
