"""Two models on the same documents: is the difference more than chance?"""

import math
from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Bools, Floats, ratio, run_starts
from evenpoint.metrics.curves import Curve
from evenpoint.metrics.uncertainty import SAME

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


@dataclass(frozen=True)
class Difference:
    """What a paired test found, allowing for the choice of documents."""

    p: float = np.nan  # two-sided
    centre: float = np.nan  # of its interval
    error: float = np.nan


def mcnemar_test(gains: Floats) -> Difference:
    """From how much more often the first is right on each document, −1 to 1. The interval is Agresti and Min's.

    With several runs, the gains count as so many whole documents as give the same mean over standard error.
    """
    disputed, total = np.sort(gains[gains != 0]), len(gains) + 2  # half a document is added to each outcome
    lead, squares = float(disputed.sum()), float(disputed @ disputed)
    scale = np.abs(disputed).sum() / squares if squares else 0
    only_one, only_other = (round(scale * np.maximum(sign * disputed, 0).sum()) for sign in (1, -1))
    return Difference(mcnemar_p(only_one, only_other), lead / total, math.sqrt(squares + 1 - lead**2 / total) / total)


def holm(p_values: Floats) -> Floats:
    """Corrected for the number of tests. NaN stands for a test that was not made."""
    made = int((~np.isnan(p_values)).sum())
    order = np.argsort(p_values)[:made]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(made, 0, -1)), 1)
    return corrected


def auc_influence(scores: Floats, positive: Bools) -> Floats:
    """Each document's part in the error of an AUC, after DeLong: the squares add up to its variance.

    It comes from the share of the other side that the document is rightly ranked against, a tie counting ½.
    """
    order = np.argsort(scores)
    is_positive = positive[order]
    tie = np.cumsum(run_starts(scores[order])) - 1
    positives = np.bincount(tie[is_positive], minlength=tie[-1] + 1)
    negatives = np.bincount(tie) - positives
    negatives_below = ratio(np.cumsum(negatives) - negatives / 2, negatives.sum())
    positives_above = 1 - ratio(np.cumsum(positives) - positives / 2, positives.sum())
    auc = ratio(negatives_below @ positives, positives.sum())
    of_positives, of_negatives = (
        ratio(placements - auc, math.sqrt(side.sum() * (side.sum() - 1.0)) or np.nan)
        for placements, side in ((negatives_below, positives), (positives_above, negatives))
    )
    influence = np.empty(len(scores))
    influence[order] = np.where(is_positive, of_positives[tie], of_negatives[tie])
    return influence


def delong_test(difference: float, influence: Floats) -> Difference:
    """Of one AUC minus another, from the difference of their `auc_influence`."""
    error = math.sqrt(np.sort(influence**2).sum())  # sorted, so that not even rounding depends on the rows' order
    if math.isnan(error + difference):
        return Difference()
    p = math.erfc(abs(difference) / error / math.sqrt(2)) if error > SAME else float(abs(difference) < SAME)
    return Difference(p, difference, error)


def ever_above(one: Curve, other: Curve) -> tuple[bool, bool]:
    """Whether the first curve is anywhere above the second, and the second anywhere above the first.

    One answer serves the ROC and the P-R curve (Davis and Goadrich): either is higher just where a model has more
    positives among its top documents.
    """
    first, second = ((np.r_[0.0, curve.tp + curve.fp], np.r_[0.0, curve.tp]) for curve in (one, other))
    leads = np.r_[first[1] - np.interp(first[0], *second), np.interp(second[0], *first) - second[1]]
    return bool(leads.max() > 1e-7), bool(leads.min() < -1e-7)
