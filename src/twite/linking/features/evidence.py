"""Evidence as a table with named columns, and the functions that fill it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from twite.base.arrays import Array, Floats, Ints, columns

# By name a vector, or by several names a matrix.
Columns = Mapping[str | tuple[str, ...], Array]
Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Evidence:
    """A row for each sense. A column's name is `group.feature.column`; explanations speak of groups."""

    names: tuple[str, ...]
    values: Floats

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def rows(self, numbers: Ints) -> Self:
        return type(self)(self.names, self.values.T.take(numbers, axis=1).T)

    def beside(self, other: "Evidence") -> Self:
        return type(self)(self.names + other.names, columns(self.values, other.values))


class _Feature(NamedTuple, Generic[Subject]):
    name: str
    compute: Callable[[Subject], Columns]
    by_span: bool


class Features(Generic[Subject]):
    """A list of feature functions, which `add` extends as a decorator."""

    def __init__(self, *features: _Feature[Subject]) -> None:
        self._features = list(features)

    def __add__(self, other: Self) -> Self:
        return type(self)(*self._features, *other._features)

    def add(
        self, group: str, *, by_span: bool = False
    ) -> Callable[[Callable[[Subject], Columns]], Callable[[Subject], Columns]]:
        """With `by_span`, the function gives a row for each span, which all its senses share."""

        def added(compute: Callable[[Subject], Columns]) -> Callable[[Subject], Columns]:
            self._features.append(_Feature(f"{group}.{compute.__name__}", compute, by_span))
            return compute

        return added

    def of(self, subject: Subject, span_of_row: Ints) -> Evidence:
        names: tuple[str, ...] = ()
        blocks: list[Array] = []
        for name, compute, by_span in self._features:
            found = compute(subject)
            names += _full_names(name, tuple(found))
            blocks += [columns(*found.values()).T.take(span_of_row, axis=1).T] if by_span else found.values()
        evidence = Evidence(names, columns(*blocks))
        assert evidence.values.shape[1] == len(names), "a feature has more or fewer names than columns"
        return evidence


def log_odds(probability: Floats) -> Floats:
    clipped = probability.clip(1e-3, 1 - 1e-3)
    odds: Floats = np.log(clipped / (1 - clipped))
    return odds


@cache
def prefixed(prefix: str, names: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}_{str(name).lower().replace(' ', '_')}" for name in names)


@cache
def _full_names(feature: str, keys: tuple[str | tuple[str, ...], ...]) -> tuple[str, ...]:
    return tuple(f"{feature}.{name}" for key in keys for name in ((key,) if isinstance(key, str) else key))
