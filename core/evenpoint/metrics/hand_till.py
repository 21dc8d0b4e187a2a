"""Hand and Till's AUC: the mean over pairs of classes, which the classes' sizes do not affect."""

import numpy as np

from evenpoint.base.arrays import Floats, Ints
from evenpoint.metrics.curves import Curve, increments


def against_each_class(curve: Curve, scores: Floats, gold: Ints, weights: Floats, others: int) -> float:
    """The mean of one class's AUCs against each of the `others`, from its scores and their documents' gold classes.

    That is its AUC against the rest, once each document weighs one over its class's size (`weights`, by class).
    """
    reached = np.minimum(curve.tp + curve.fp, len(scores))
    ranked = _ranked(scores, gold, (len(weights) - 1).bit_length(), reached)
    passed = np.zeros(len(ranked) + 1)
    np.cumsum(weights[ranked], out=passed[1:])
    recall = curve.recall
    negatives = passed[reached] - recall
    negatives[-1] = others  # with the documents that have no score
    return float((increments(negatives) * (recall - increments(recall) / 2)).sum()) / others


def _ranked(scores: Floats, gold: Ints, bits: int, cuts: Ints) -> Ints:
    """The gold classes, best score first. The order need only be right across the `cuts`.

    Sorting values is several times faster than sorting indices, so the class rides in each score's last bits.
    """
    tail = (1 << bits) - 1
    packed = scores.view(np.int64) & ~tail
    packed |= gold
    packed.view(float).sort()
    packed = packed[::-1]
    cuts = cuts[(cuts > 0) & (cuts < len(packed))]
    if ((packed[cuts - 1] & ~tail).view(float) == (packed[cuts] & ~tail).view(float)).any():
        return gold[np.lexsort((gold, scores))[::-1]]  # those bits were needed to tell two scores apart
    return packed & tail
