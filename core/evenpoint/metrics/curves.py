"""The P-R curve and the ROC curve: their points, their figures, and how they are drawn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenpoint.base.arrays import Floats, Ints, ratio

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


@dataclass(frozen=True, eq=False)
class Curves:
    """Curves end to end, so that a figure of many short ones takes a few array operations in all."""

    thresholds: Floats
    tp: Ints
    fp: Ints
    bounds: Ints  # each curve's first point, and then the number of points

    def __iter__(self) -> Iterator[Curve]:
        for start, end in pairwise(self.bounds.tolist()):
            yield Curve(self.thresholds[start:end], self.tp[start:end], self.fp[start:end])

    @cached_property
    def lasts(self) -> Ints:
        return self.bounds[1:] - 1

    @property
    def positives(self) -> Ints:
        return self.tp[self.lasts]

    @property
    def negatives(self) -> Ints:
        return self.fp[self.lasts]

    def each(self, by_curve: NDArray[Any]) -> NDArray[Any]:
        """A value of each curve, for arithmetic with its points."""
        return by_curve if len(by_curve) == 1 else by_curve.repeat(self.bounds[1:] - self.bounds[:-1])

    def sum(self, by_point: NDArray[Any]) -> NDArray[Any]:
        sums: NDArray[Any] = np.add.reduceat(by_point, self.bounds[:-1])
        return sums

    def increments(self, by_point: NDArray[Any]) -> NDArray[Any]:
        """From each point to the next, starting at 0."""
        added = np.empty_like(by_point)
        np.subtract(by_point[1:], by_point[:-1], out=added[1:])
        added[self.bounds[:-1]] = by_point[self.bounds[:-1]]
        return added

    def first_reaching(self, counts: Ints, wanted: Ints) -> Ints:
        """For a row of `wanted` for each curve, its first points at which the rising `counts` are as high."""
        steps = counts[self.lasts] + 1
        raised = steps.cumsum() - steps  # so that the counts rise across the curves too
        return (counts + self.each(raised)).searchsorted(wanted + raised[:, None])


def roc_auc(curves: Curves) -> Floats:
    twice_the_area = curves.sum(curves.increments(curves.fp) * (2.0 * curves.tp - curves.increments(curves.tp)))
    return ratio(twice_the_area, 2.0 * curves.positives * curves.negatives)


def average_precision(curves: Curves) -> Floats:
    return ratio(curves.sum(ratio(curves.increments(curves.tp) * curves.tp, curves.tp + curves.fp)), curves.positives)


def bep(curves: Curves) -> Floats:
    """Precision among as many top documents as there are positives. A tie gives its expected share."""
    ranks, positives = curves.tp + curves.fp, curves.positives
    point = curves.first_reaching(ranks, positives[:, None])[:, 0]
    tp, rank = (counts[point - 1] * (point > curves.bounds[:-1]) for counts in (curves.tp, ranks))  # before the tie
    return ratio(tp + ratio((curves.tp[point] - tp) * (positives - rank), ranks[point] - rank), positives)


def eleven_points(curve: Curve) -> Floats:
    """The best precision at a recall of at least 0, 0.1, … 1."""
    return _eleven_points(Curves(curve.thresholds, curve.tp, curve.fp, np.array([0, len(curve.tp)]))).ravel()


def _eleven_points(curves: Curves) -> Floats:
    """A row for each curve. Recall is compared as integers, so that 3/10 reaches 0.3."""
    positives = curves.positives[:, None]
    starts = curves.first_reaching(curves.tp, -(-np.arange(11) * positives // 10))
    best = np.maximum.reduceat(ratio(curves.tp, curves.tp + curves.fp), starts.ravel()).reshape(starts.shape)
    return np.where(positives, np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1], np.nan)


CURVE_FIGURES: dict[str, Callable[[Curves], Floats]] = {
    "roc_auc": roc_auc,
    "average_precision": average_precision,
    "bep": bep,
    "eleven_point": lambda curves: _eleven_points(curves).sum(axis=1) / 11,
}


@dataclass(frozen=True, eq=False)
class Path:
    """A curve as it is drawn."""

    x: Floats
    y: Floats
    points: Ints | range | None = None  # for each vertex, the curve's point at or after it; −1 before the first


def roc_path(curve: Curve) -> Path:
    x, y = np.append(0.0, curve.fp), np.append(0.0, curve.tp)
    x /= curve.negatives
    y /= curve.positives
    return Path(x, y, range(-1, len(curve.tp)))


def pr_path(curve: Curve) -> Path:
    """Ties are crossed by interpolating counts, not precision (Davis and Goadrich), through the break-even point."""
    tp, ranks = np.append(0.0, curve.tp), np.append(0.0, curve.fp)
    ranks += tp
    added = np.unique(np.append(np.interp(GRID * curve.positives, tp, ranks), curve.positives))
    added = added[ranks[ranks.searchsorted(added)] != added]
    at = ranks.searchsorted(added)
    points = np.insert(np.arange(-1, len(curve.tp), dtype=np.int32), at, at - 1)
    tp, ranks = np.insert(tp, at, np.interp(added, ranks, tp)), np.insert(ranks, at, added)
    precision = ratio(tp, ranks)
    # Precision is level across the first tie, so the line starts there and not at a made-up (0, 1).
    precision[0], points[0] = precision[1], 0
    return Path(tp / curve.positives, precision, points)


def mean_path(curves: Sequence[Curve], path_of: Callable[[Curve], Path]) -> Path:
    """The classes' mean height at each x. The grid is finer near 0, where ROC curves are steep."""
    x = np.unique(np.r_[GRID, GRID**3])
    total = np.zeros(len(x))
    for path in map(path_of, curves):
        total += np.interp(x, path.x, path.y)
    y = total / len(curves)
    return Path(np.r_[0, x], np.r_[0, y]) if path_of is roc_path else Path(x, y)
