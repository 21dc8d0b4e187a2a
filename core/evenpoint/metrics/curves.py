"""One sweep down the scores, which feeds the P-R curve, the ROC curve and their figures."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenpoint.base import progress
from evenpoint.base.arrays import Floats, Ints, ratio, run_starts
from evenpoint.data.scores import ABSENT

RECALL_LEVELS = np.linspace(0, 1, 11)
GRID = np.linspace(0, 1, 501)


@dataclass(frozen=True, eq=False)
class Curve:
    """How many positives and negatives score at least each threshold, highest first, down to all documents.

    Of a run of thresholds that add only negatives, just the last is kept: the others lie on a straight line and
    change no figure. So a curve has at most two points per positive, however many documents there are.
    """

    thresholds: Floats
    tp: Ints
    fp: Ints

    @property
    def positives(self) -> int:
        return int(self.tp[-1])

    @property
    def negatives(self) -> int:
        return int(self.fp[-1])

    @property
    def precision(self) -> Floats:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Floats:
        return ratio(self.tp, self.positives)

    @property
    def fpr(self) -> Floats:
        return ratio(self.fp, self.negatives)

    @property
    def chance(self) -> float:
        """The precision of guessing."""
        return float(ratio(self.positives, self.positives + self.negatives))


def sweep(parts: Sequence[Sequence[Floats]], positives: Floats, documents: int, offset: float = 0) -> Curve:
    """`parts` hold every given score, in any order. `positives` are the positives' scores, `ABSENT` where not given.

    Sorting values and then looking the positives up is several times faster than sorting indices. The parts are
    sorted one by one, on threads, so that there is never a second copy of all scores.
    """
    positives = np.sort(positives)
    first = np.flatnonzero(run_starts(positives))
    levels = positives[first]

    # Ascending: all documents; then for each positive's score, those that reach it and those that pass it.
    thresholds, reached = np.full(2 * len(levels) + 1, np.inf), np.zeros(2 * len(levels) + 1, dtype=np.int64)
    adding = threading.Lock()

    def add(part: Sequence[Floats]) -> None:
        ordered = np.concatenate([*part, [np.inf]])  # the last stands for "none higher"
        ordered.sort()
        start, end = (np.searchsorted(ordered[:-1], levels, side) for side in ("left", "right"))
        with adding:
            thresholds[0] = min(thresholds[0], ordered[0])
            np.minimum(thresholds[2::2], ordered[end], out=thresholds[2::2])
            reached[0] += len(ordered) - 1
            reached[1::2] += len(ordered) - 1 - start
            reached[2::2] += len(ordered) - 1 - end

    progress.in_parallel(add, parts)
    thresholds[1::2] = levels
    if reached[0] < documents:
        thresholds[0] = ABSENT
    reached[: 1 + (ABSENT in levels[:1])] = documents
    tp = np.repeat(np.concatenate([len(positives) - first, [0]]), 2)[:-1]

    keep = run_starts(reached)
    keep[1:] &= reached[1:] > 0
    kept = np.flatnonzero(keep)[::-1]
    return Curve(thresholds[kept] + offset, tp[kept], (reached - tp)[kept])


def increments(counts: NDArray[Any]) -> NDArray[Any]:
    """From each point to the next, starting at 0. On short curves, ten times faster than `np.diff` with `prepend`."""
    added = counts.copy()
    added[1:] -= counts[:-1]
    return added


def roc_auc(curve: Curve) -> float:
    twice_the_area = (increments(curve.fp) * (2.0 * curve.tp - increments(curve.tp))).sum()
    return float(twice_the_area) / (2 * curve.positives * curve.negatives or np.nan)


def average_precision(curve: Curve) -> float:
    return float((increments(curve.tp) * curve.precision).sum()) / (curve.positives or np.nan)


def bep(curve: Curve) -> float:
    """Precision among as many top documents as there are positives. A tie gives its expected share."""
    return float(_tp_among_top(curve, np.array(curve.positives))) / (curve.positives or np.nan)


def eleven_points(curve: Curve) -> Floats:
    """The best precision at a recall of at least 0, 0.1, … 1. Compared as integers: 3/10 reaches 0.3."""
    if not curve.positives:
        return np.full(11, np.nan)
    starts = np.searchsorted(10 * curve.tp, np.arange(11) * curve.positives)
    return np.maximum.accumulate(np.maximum.reduceat(curve.precision, starts)[::-1])[::-1]


CURVE_FIGURES: dict[str, Callable[[Curve], float]] = {
    "roc_auc": roc_auc,
    "average_precision": average_precision,
    "bep": bep,
    "eleven_point": lambda curve: float(eleven_points(curve).sum()) / 11,
}


@dataclass(frozen=True, eq=False)
class Path:
    """A curve as it is drawn."""

    x: Floats
    y: Floats
    points: Ints | None = None  # for each vertex, the curve's point at or after it; −1 before the first


def roc_path(curve: Curve) -> Path:
    return Path(np.r_[0, curve.fpr], np.r_[0, curve.recall], np.arange(-1, len(curve.tp)))


def pr_path(curve: Curve) -> Path:
    """Ties are crossed by interpolating counts, not precision (Davis and Goadrich), through the break-even point."""
    ranks = curve.tp + curve.fp
    between = np.interp(GRID * curve.positives, np.r_[0, curve.tp], np.r_[0, ranks])
    drawn = np.sort(np.r_[ranks, between[between > 0], curve.positives])
    drawn = drawn[run_starts(drawn)]
    tp = _tp_among_top(curve, drawn)
    precision = tp / drawn
    # Precision is level across the first tie, so the line starts there and not at a made-up (0, 1).
    points = np.r_[0, np.searchsorted(ranks, drawn)]
    return Path(np.r_[0, tp / curve.positives], np.r_[precision[0], precision], points)


def mean_path(curves: Sequence[Curve], path_of: Callable[[Curve], Path]) -> Path:
    """The classes' mean height at each x. The grid is finer near 0, where ROC curves are steep."""
    x = np.unique(np.r_[GRID, GRID**3])
    total = np.zeros(len(x))
    for path in map(path_of, curves):
        total += np.interp(x, path.x, path.y)
    y = total / len(curves)
    return Path(np.r_[0, x], np.r_[0, y]) if path_of is roc_path else Path(x, y)


def _tp_among_top(curve: Curve, ranks: Floats) -> Floats:
    return np.interp(ranks, np.concatenate([[0], curve.tp + curve.fp]), np.concatenate([[0], curve.tp]))
