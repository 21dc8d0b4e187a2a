"""95% intervals. Each is a (low, high) along the last axis, NaN where there is none."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.metrics.counts import RATES, Counts
from evenpoint.metrics.curves import Curve, increments, roc_auc

Interval = tuple[float, float]
Z = NormalDist().inv_cdf(0.975)
NO_INTERVAL = (np.nan, np.nan)
SAME = 1e-12  # figures this close differ only by rounding


def wilson(hits: ArrayLike, trials: ArrayLike) -> Floats:
    hits, trials = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    reach = Z * np.sqrt(ratio(hits * (trials - hits), trials) + Z**2 / 4) / (trials + Z**2)
    share = ratio(hits, trials)  # rounding must not leave a share of 0 or 1 outside its own interval
    return np.stack([(centre - reach).clip(0, share), (centre + reach).clip(share, 1)], axis=-1)


def rate_interval(counts: Counts, rate: str) -> Floats:
    """Of precision, recall or F1. F1 is a rising function of the Jaccard index, which is a share of documents."""
    if rate != "f1":
        return wilson(counts.tp, counts.predicted if rate == "precision" else counts.support)
    jaccard = wilson(counts.tp, counts.tp + counts.fp + counts.fn)
    return 2 * jaccard / (1 + jaccard)


def delong_error(curve: Curve) -> float:
    """The standard error of the AUC. Documents at one point of the curve outrank the same share of the other side."""
    if min(curve.positives, curve.negatives) < 2:
        return np.nan
    auc = roc_auc(curve)
    positives, negatives = increments(curve.tp), increments(curve.fp)
    outranking = 1 - (curve.fp - negatives / 2) / curve.negatives
    outranked = (curve.tp - positives / 2) / curve.positives
    variance = sum(
        (documents * (shares - auc) ** 2).sum() / (total * (total - 1.0))
        for documents, shares, total in (
            (positives, outranking, curve.positives),
            (negatives, outranked, curve.negatives),
        )
    )
    return float(np.sqrt(variance))


def auc_interval(auc: Floats, error: Floats, positives: Ints, negatives: Ints) -> Floats:
    """At each end, the wider of DeLong's interval on the logit scale and Newcombe's score interval (2006, method 5).

    DeLong's `error` comes out too small when a few positives happen to rank high, and is 0 at an AUC of 1.
    """
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        odds_against = (1 - auc) / auc * np.exp(np.multiply.outer([Z, -Z], error / (auc * (1 - auc))))
    others, pairs = (positives + negatives) / 2 - 1, positives * negatives.astype(float)
    ends, side = np.stack([auc, auc]), np.array([[-1], [1]])
    for _round in range(12):  # it is Wilson's interval for a number of trials that depends a little on the ends
        weight = Z**2 * ratio(1 + others * ((1 - ends) / (2 - ends) + ends / (1 + ends)), pairs)
        ends = (auc + weight / 2 + side * np.sqrt(weight * (auc * (1 - auc) + weight / 4))) / (1 + weight)
    low, high = 1 / (1 + odds_against)
    return np.stack([np.fmin(low, ends[0]).clip(0, auc), np.fmax(high, ends[1]).clip(auc, 1)], axis=-1)


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Of the values that are defined."""
    values = values[~np.isnan(values)]
    mean = float(ratio(values.sum(), len(values)))
    return mean, float(values.std(ddof=1)) if len(values) > 1 else np.nan


def bootstrap_interval(value: float, resampled: Floats, margin: Floats, bounds: Interval = (0, 1)) -> Interval:
    """The normal interval of the resamples, widened for what they miss when classes are small.

    Small classes bias an average, and resampling biases it once more the same way: that shift is added on the side
    where the truth then lies. `margin` is what `small_class_margin` gives.
    """
    mean, error = mean_and_deviation(resampled)
    below, above = np.hypot(Z * error, margin)
    if not below + above > SAME:
        return NO_INTERVAL
    shift = value - mean
    return max(float(value + min(shift, 0) - below), bounds[0]), min(float(value + max(shift, 0) + above), bounds[1])


def small_class_margin(counts: Counts, rate: str, weights: Floats) -> Floats:
    """How far down and up a weighted mean of the classes' `rate` may be off, in ways that no resample shows.

    That is the lopsidedness of each class's own Wilson interval. For a class at exactly 1 or 0, which stays there in
    every resample, it is the whole interval.
    """
    rate = rate if rate in ("precision", "recall") else "f1"
    values, intervals = np.fmax(RATES[rate](counts, 1), 0), rate_interval(counts, rate)
    lean = weights * (np.fmax(intervals[..., 0], 0) + np.fmin(intervals[..., 1], 1) - 2 * values)
    return np.sqrt([(np.minimum(lean, 0) ** 2).sum(), (np.maximum(lean, 0) ** 2).sum()])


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
