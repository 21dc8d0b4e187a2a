"""95% intervals. Each is a (low, high) along the last axis, NaN where there is none."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.arrays import Floats, ratio
from evenpoint.metrics.counts import Counts
from evenpoint.metrics.curves import Curve, roc_auc

Z = NormalDist().inv_cdf(0.975)
NO_INTERVAL = (np.nan, np.nan)
_NOISE = 1e-12  # a standard error this small is rounding


def wilson(hits: ArrayLike, trials: ArrayLike) -> Floats:
    hits, trials = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    reach = Z * np.sqrt(ratio(hits * (trials - hits), trials) + Z**2 / 4) / (trials + Z**2)
    share = ratio(hits, trials)  # rounding must not leave a share of 0 or 1 outside its own interval
    return np.stack([np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)], axis=-1)


def f1_interval(counts: Counts) -> Floats:
    """F1 is a rising function of the Jaccard index, which is a share of documents."""
    jaccard = wilson(counts.tp, counts.tp + counts.fp + counts.fn)
    return 2 * jaccard / (1 + jaccard)


def around(centre: float, error: float, lowest: float = -1) -> tuple[float, float]:
    """The normal interval, kept within what the figure can be."""
    if not error > _NOISE:
        return NO_INTERVAL
    return max(centre - Z * error, lowest), min(centre + Z * error, 1.0)


def delong_interval(curve: Curve) -> tuple[float, float]:
    """Documents at one point of the curve outrank the same share of the other side, so no ranks are needed."""
    if min(curve.positives, curve.negatives) < 2:
        return NO_INTERVAL
    auc = roc_auc(curve)
    positives, negatives = np.diff(curve.tp, prepend=0), np.diff(curve.fp, prepend=0)
    outranking = 1 - (curve.fp - negatives / 2) / curve.negatives
    outranked = (curve.tp - positives / 2) / curve.positives
    variance = sum(
        (documents * (shares - auc) ** 2).sum() / (total * (total - 1.0))
        for documents, shares, total in (
            (positives, outranking, curve.positives),
            (negatives, outranked, curve.negatives),
        )
    )
    return around(auc, float(np.sqrt(variance)), lowest=0)


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Of the values that are defined."""
    values = values[~np.isnan(values)]
    mean = float(ratio(values.sum(), len(values)))
    return mean, float(values.std(ddof=1)) if len(values) > 1 else np.nan


def bootstrap_interval(value: float, resampled: Floats, lowest: float = 0) -> tuple[float, float]:
    mean, error = mean_and_deviation(resampled)
    low, high = around(value, error, lowest)
    shift = value - mean
    return max(low + min(shift, 0), lowest), min(high + max(shift, 0), 1)
