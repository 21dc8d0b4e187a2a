"""What a model's scores say over all classes at once: Hand and Till's AUC, and calibration."""

import numpy as np

from evenpoint import progress
from evenpoint.analysis.remembered import remembered
from evenpoint.analysis.result import Result
from evenpoint.i18n import _
from evenpoint.metrics.calibration import Calibration, of_classes, of_top_class
from evenpoint.metrics.hand_till import against_each_class


@remembered
def hand_till_auc(result: Result) -> float:
    """NaN without scores, and for a multi-label task."""
    present = np.flatnonzero(result.support).tolist()
    if result.ranking is None or result.evaluation.multi_label or len(present) < 2:
        return np.nan
    if len(present) == 2:
        return float(result.per_class("roc_auc")[present].mean())
    curves, scores, gold = result.ranking.curves, result.ranking.scores, result.evaluation.gold.single
    weights = 1 / np.maximum(result.support, 1)

    def of_class(code: int) -> float:
        column = scores.column(code)
        scored = gold if column.rows is None else gold[column.rows]
        return against_each_class(curves[code], column.ranking, scored, weights, len(present) - 1)

    return float(np.mean(progress.in_parallel(of_class, present, _("Ranking the scores"))))


@remembered
def calibration(result: Result) -> Calibration | None:
    """Of the positive class, of every label of a multi-label task, or else of each document's best-scored class."""
    evaluation, scores = result.evaluation, result.model.scores
    if scores is None or not scores.columns or not scores.are_probabilities:
        return None
    if evaluation.positive is not None:
        return of_classes(evaluation.gold, scores, [evaluation.positive])
    if evaluation.multi_label:
        return of_classes(evaluation.gold, scores, sorted({*scores.columns, *np.flatnonzero(result.support).tolist()}))
    return of_top_class(evaluation.gold, scores)
