"""Array types, and operations on rows that come in consecutive groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def bounds_of(sizes: Ints | list[int]) -> Ints:
    """Group `i` takes the rows from `bounds[i]` up to `bounds[i + 1]`."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def expand(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every position in the given ranges, and the number of the range that each is in."""
    group = np.arange(len(sizes)).repeat(sizes)
    return np.arange(len(group)) + (starts - bounds_of(sizes)[:-1])[group], group


def group_reduce(operation: np.ufunc, values: Array, bounds: Ints) -> Array:
    """Reduce each group of rows to one. An empty group gives zeros."""
    filled = bounds[1:] > bounds[:-1]
    if len(values) and filled.all():
        return operation.reduceat(values, bounds[:-1], axis=0, dtype=values.dtype)
    result = np.zeros((len(filled), *values.shape[1:]), values.dtype)
    result[filled] = operation.reduceat(values, bounds[:-1][filled], axis=0)
    return result


def columns(*parts: Array) -> Floats:
    """Vectors and matrices of one height, side by side as float32. Each column is contiguous."""
    widths = [1 if part.ndim == 1 else part.shape[1] for part in parts]
    table, at = np.empty((sum(widths), len(parts[0])), np.float32), 0
    for part, width in zip(parts, widths, strict=True):
        table[at : at + width] = part.T
        at += width
    return table.T


def one_hot(numbers: Ints, count: int) -> Bools:
    marks: Bools = np.arange(count)[:, None] == numbers
    return marks.T


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    units: Floats = vectors / np.maximum(lengths, 1e-6)[:, None]
    return units


def looked_up(keys: Ints, values: Array, wanted: Ints) -> Array:
    """The row of `values` for each wanted key, or zeros where the ascending `keys` lack it."""
    found = np.zeros((len(wanted), *values.shape[1:]), values.dtype)
    if len(keys):
        at = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        is_there = keys[at] == wanted
        found[is_there] = values[at[is_there]]
    return found
