"""Array types, and the few array idioms that recur."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


@np.errstate(divide="ignore", invalid="ignore")
def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Division in which 0/0 is quietly NaN: undefined, never zero."""
    return np.true_divide(numerator, denominator, dtype=np.float64)


def run_starts(ordered: NDArray[Any]) -> Bools:
    """Which items of a sorted array differ from the one before."""
    starts = np.empty(len(ordered), dtype=bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One integer for each pair, in the pairs' order. `>> 32` gives the first back, `& 0xFFFFFFFF` the second."""
    keys: Ints = np.left_shift(first, 32, dtype=np.int64) | second
    return keys


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every pair, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """`concatenate`, without copying a lone array."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
