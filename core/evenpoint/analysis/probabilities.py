"""What a model's scores say over all classes at once: Hand and Till's AUC, and calibration."""

import numpy as np

from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Bools
from evenpoint.metrics.calibration import Calibration, best_scores, bin_of, of_classes, of_top_class


def hand_till_auc(result: Result) -> float:
    """NaN without scores, and for a multi-label task."""
    present = np.flatnonzero(result.support * (result.ranking.ranked if result.ranking else 0)).tolist()
    if result.ranking is None or result.evaluation.multi_label or len(present) < 2:
        return np.nan
    if np.count_nonzero(result.support) == 2:
        return float(result.per_class("roc_auc")[present].mean())
    # The last digits of a sum depend on the order of its terms, so they are dropped.
    return round(float(result.ranking.figures["auc_against_each"][present].mean()), 13)


@memoised
def calibration(result: Result) -> Calibration | None:
    """Of the positive class, of every label of a multi-label task, or else of each document's best-scored class."""
    ranking = result.ranking
    if ranking is None or not ranking.scores.columns or not ranking.scores.are_probabilities:
        return None
    if (codes := _asked(result)) is None:
        return of_top_class(ranking.gold_ranks, ranking.scores)
    return of_classes(ranking.gold, ranking.scores, codes)


def in_bin(result: Result, place: int) -> Bools:
    """The documents that `calibration` counts in this bin."""
    scores, codes = result.model.scores, _asked(result)
    assert scores
    if codes is None:
        best = best_scores(scores)
        return np.isfinite(best) & (bin_of(np.clip(best, 0, 1)) == place)
    found = np.zeros(scores.documents, dtype=bool)
    for column in map(scores.column, codes):
        found[column.index] |= bin_of(np.clip(column.values, 0, 1)) == place
    return found


def _asked(result: Result) -> list[int] | None:
    """The classes that are each a yes-or-no question; None where just the best-scored class is judged."""
    if result.evaluation.positive is not None:
        return [result.evaluation.positive]
    if result.evaluation.multi_label and result.model.scores:
        return sorted({*result.model.scores.columns, *np.flatnonzero(result.support).tolist()})
    return None
