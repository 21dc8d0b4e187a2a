"""Two models on the same documents: is the difference more than chance?"""

import math

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, run_starts
from evenpoint.metrics.curves import Curve
from evenpoint.metrics.uncertainty import NO_INTERVAL, normal_interval

SIGNIFICANCE = 0.05


def mcnemar_p(only_one: int, only_other: int) -> float:
    """Exact and two-sided."""
    fewer, tosses = min(only_one, only_other), only_one + only_other
    if 2 * fewer + 1 >= tosses:
        return 1.0
    ways = math.lgamma(tosses + 1) - math.lgamma(fewer + 1) - math.lgamma(tosses - fewer + 1)
    # The binomial tail, each term from the one before. Past ten standard deviations they add nothing.
    heads = np.arange(fewer, max(fewer - 5 * math.isqrt(tosses) - 50, 0), -1)
    tail = 1 + np.cumprod(heads / (tosses - heads + 1)).sum()
    return min(2 * math.exp(ways - tosses * math.log(2) + math.log(tail)), 1.0)


def accuracy_difference_interval(only_one: int, only_other: int, documents: int) -> tuple[float, float]:
    """Agresti and Min's: half a document is added to each of the four outcomes."""
    lead, total = only_one - only_other, documents + 2
    return normal_interval(lead / total, math.sqrt(only_one + only_other + 1 - lead**2 / total) / total)


def holm(p_values: Floats) -> Floats:
    """Corrected for the number of tests. NaN stands for a test that was not made."""
    made = int((~np.isnan(p_values)).sum())
    order = np.argsort(p_values)[:made]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(made, 0, -1)), 1)
    return corrected


def placements(scores: Floats, positive: Bools) -> Ints:
    """For each document, twice the number on the other side that it is rightly ranked against. A tie counts once."""
    order = np.argsort(scores)
    is_positive = positive[order]
    tie = np.cumsum(run_starts(scores[order])) - 1
    positives = np.bincount(tie[is_positive], minlength=tie[-1] + 1)
    negatives = np.bincount(tie) - positives
    negatives_below = 2 * np.cumsum(negatives) - negatives
    positives_above = 2 * (positives.sum() - np.cumsum(positives)) + positives
    placed = np.empty(len(scores), dtype=np.int32)
    placed[order] = np.where(is_positive, negatives_below[tie], positives_above[tie])
    return placed


def delong_test(one: Ints, other: Ints, positive: Bools) -> tuple[float, tuple[float, float]]:
    """From two models' `placements`: the two-sided p, and the interval of the first AUC minus the second."""
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if min(positives, negatives) < 2:
        return np.nan, NO_INTERVAL
    gains = one - other
    # Sorted, so that not even rounding depends on the order of the rows.
    of_positives, of_negatives = np.sort(gains[positive]) / (2 * negatives), np.sort(gains[~positive]) / (2 * positives)
    difference = float(of_positives.mean())
    error = math.sqrt(of_positives.var(ddof=1) / positives + of_negatives.var(ddof=1) / negatives)
    p = math.erfc(abs(difference) / error / math.sqrt(2)) if error else float(difference == 0)
    return p, normal_interval(difference, error)


def ever_above(one: Curve, other: Curve) -> tuple[bool, bool]:
    """Whether the first curve is anywhere above the second, and the second anywhere above the first.

    One answer serves the ROC and the P-R curve (Davis and Goadrich): either is higher just where a model has more
    positives among its top documents.
    """
    first, second = ((np.r_[0.0, curve.tp + curve.fp], np.r_[0.0, curve.tp]) for curve in (one, other))
    leads = np.r_[first[1] - np.interp(first[0], *second), np.interp(second[0], *first) - second[1]]
    return bool(leads.max() > 1e-7), bool(leads.min() < -1e-7)
