"""95% intervals. Each is a (low, high) along the last axis, NaN where there is none."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.metrics.counts import RATES, Counts
from evenpoint.metrics.curves import Curves

Interval = tuple[float, float]
Z = NormalDist().inv_cdf(0.975)
NO_INTERVAL = (np.nan, np.nan)
WILSON_RATES = ("precision", "recall", "f1")
SAME = 1e-12  # figures this close differ only by rounding
_SIDES = np.array([[-1.0], [1.0]])


def wilson(hits: ArrayLike, trials: ArrayLike) -> Floats:
    hits, trials = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    reach = Z * np.sqrt(ratio(hits * (trials - hits), trials) + Z**2 / 4) / (trials + Z**2)
    return _around(ratio(hits, trials), centre - reach, centre + reach)


def rate_intervals(counts: Counts) -> Floats:
    """Of each of `WILSON_RATES`. F1 is a rising function of the Jaccard index, which is a share of documents."""

    def compute() -> Floats:
        intervals = wilson(counts.tp, [counts.predicted, counts.support, counts.support + counts.fp])
        intervals[2] = 2 * intervals[2] / (1 + intervals[2])
        return intervals

    return counts.once(rate_intervals, compute)


def delong_error(curves: Curves, auc: Floats) -> Floats:
    """The standard error of each AUC. Documents at one point of a curve outrank the same share of the other side."""
    variance = np.where(np.minimum(curves.positives, curves.negatives) < 2, np.nan, 0)
    for own, other, mean in ((curves.tp, curves.fp, 1 - auc), (curves.fp, curves.tp, auc)):
        above = ratio(other - curves.increments(other) / 2, curves.each(other[curves.lasts]))
        squares = curves.sum(curves.increments(own) * (above - curves.each(mean)) ** 2)
        variance += ratio(squares, own[curves.lasts] * (own[curves.lasts] - 1.0))
    return np.sqrt(variance)


def auc_interval(auc: Floats, error: Floats, positives: Ints, negatives: Ints) -> Floats:
    """At each end, the wider of DeLong's interval on the logit scale and Newcombe's score interval (2006, method 5).

    DeLong's `error` comes out too small when a few positives happen to rank high, and is 0 at an AUC of 1.
    """
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        odds_against = (1 - auc) / auc * np.exp(np.multiply.outer([Z, -Z], error / (auc * (1 - auc))))
        others, scale = (positives + negatives) / 2 - 1, Z**2 / 2 / positives / negatives
        most, less, spread = scale * (1 + 2 * others), 3 * scale * others, 2 * auc * (1 - auc)
        ends = np.array([auc, auc])
        # It is Wilson's interval for a number of trials that depends a little on the ends.
        for _round in range(10):  # enough for ten digits
            weight = most - less / (2 + ends - ends * ends)
            ends = (auc + weight + _SIDES * np.sqrt(weight * (spread + weight))) / (1 + 2 * weight)
    low, high = 1 / (1 + odds_against)
    return _around(auc, np.fmin(low, ends[0]), np.fmax(high, ends[1]))


def _around(share: Floats, low: Floats, high: Floats) -> Floats:
    """Rounding must not leave a share of 0 or 1 outside its own interval."""
    interval = np.empty((*low.shape, 2))
    interval[..., 0], interval[..., 1] = np.minimum(np.maximum(low, 0), share), np.maximum(np.minimum(high, 1), share)
    return interval


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Of the values that are defined."""
    values = values[~np.isnan(values)]
    mean = float(values.sum()) / (len(values) or np.nan)
    deviations = values - mean
    return mean, math.sqrt(deviations @ deviations / (len(values) - 1)) if len(values) > 1 else np.nan


def bootstrap_interval(value: float, resampled: Floats, margin: Interval, bounds: Interval = (0, 1)) -> Interval:
    """The normal interval of the resamples, widened for what they miss when classes are small.

    Small classes bias an average, and resampling biases it once more the same way: that shift is added on the side
    where the truth then lies. `margin` is what `small_class_margin` gives.
    """
    mean, error = mean_and_deviation(resampled)
    below, above = (math.hypot(Z * error, side) for side in margin)
    if not below + above > SAME:
        return NO_INTERVAL
    shift = value - mean
    return max(float(value + min(shift, 0) - below), bounds[0]), min(float(value + max(shift, 0) + above), bounds[1])


def lopsidedness(counts: Counts) -> Floats:
    """For each of `WILSON_RATES`, how much further each class's interval reaches up than down.

    For a class at exactly 1 or 0, which stays there in every resample, it is the whole interval.
    """
    values, intervals = np.fmax([RATES[rate](counts, 1) for rate in WILSON_RATES], 0), rate_intervals(counts)
    return np.fmax(intervals[..., 0], 0) + np.fmin(intervals[..., 1], 1) - 2 * values


def small_class_margin(lopsided: Floats, rate: str, weights: Floats) -> Interval:
    """How far down and up a weighted mean of the classes' `rate` may be off, in ways that no resample shows."""
    lean = weights * lopsided[WILSON_RATES.index(rate if rate in WILSON_RATES else "f1")]
    return math.sqrt(np.vdot(np.minimum(lean, 0), lean)), math.sqrt(np.vdot(np.maximum(lean, 0), lean))


def is_too_biased(counts: Counts, how: str, rate: str, weights: Floats, interval: tuple[float, float]) -> bool:
    """Whether so many classes have so few documents that no interval can be trusted.

    The bootstrap sees the part of a class's bias that falls as 1/n. The rest falls as 1/n², and does not average out
    over classes as chance does. Recall and weighted F have next to none. The limits come from simulation.
    """
    if how == "micro" or rate == "recall" or (how == "weighted" and rate in ("f1", "f_beta")):
        return False
    sizes = np.maximum(counts.predicted if rate == "precision" else counts.support, 1).astype(float)
    limit = 0.15 if (how, rate) == ("macro", "precision") else 1.25
    return bool((weights / sizes**2).sum() > limit * (interval[1] - interval[0]))
