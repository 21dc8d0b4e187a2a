"""Array types, and the few array idioms that recur."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
_FEWEST_PACKED = 512  # values; fewer are sorted sooner by `argsort`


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


def is_every_row(rows: Ints, count: int) -> bool:
    """Whether they are `arange(count)`, without the memory that comparing with it would take."""
    return len(rows) == count > 0 and bool(rows[0] == 0 and rows[-1] == count - 1 and (rows[1:] > rows[:-1]).all())


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One integer for each pair, in the pairs' order. `>> 32` gives the first back, `& 0xFFFFFFFF` the second."""
    keys: Ints = np.left_shift(first, 32, dtype=np.int64) | second
    return keys


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every pair, end to end."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)


def positions_by_code(codes: Ints) -> list[Ints]:
    narrow = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # which numpy sorts by radix
    return np.split(np.argsort(narrow, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """`concatenate`, without copying a lone array."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def highest_first(values: Floats) -> tuple[Ints, Floats]:
    """The order of finite values, highest first, and the values in it. Equal values up to 0 keep their order.

    Sorting values is three times as fast as sorting indices, so each index rides in its value's last bits.
    """
    if len(values) < _FEWEST_PACKED:
        order = np.argsort(-values, kind="stable")
        return order, values[order]
    tail = (1 << (len(values) - 1).bit_length()) - 1
    order = _heads(values, tail)
    order |= np.arange(len(values), dtype=np.int32)
    order.view(np.float64).sort()
    order &= tail
    ranked = values.take(order, mode="clip")  # which checks no bounds
    if len(risen := np.flatnonzero(ranked[1:] > ranked[:-1])):  # those bits were needed to tell some values apart
        heads = _heads(ranked, tail).view(np.float64)
        starts, ends = (heads.searchsorted(np.unique(heads[risen]), side) for side in ("left", "right"))
        places = ranges(starts, ends - starts)
        sources = places[np.argsort(-ranked[places], kind="stable")]
        order[places], ranked[places] = order[sources], ranked[sources]
    return order, ranked


def _heads(values: Floats, tail: int) -> NDArray[np.int64]:
    """The bits of the negated values, without those of the `tail`."""
    heads = np.negative(values, dtype=np.float64).view(np.int64)
    heads &= ~tail
    return heads
