"""Do the probabilities mean what they say?"""

from dataclasses import dataclass

import numpy as np

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints, ratio
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ABSENT, Scores
from evenpoint.metrics.selective import GoldRanks

BINS = 10
_SMALLEST = np.finfo(float).eps  # a probability of 0 would cost an infinite log loss


@dataclass(frozen=True, eq=False)
class Calibration:
    """The arrays run over ten bins of equal width. The two scores are NaN unless every probability is given."""

    counts: Ints
    promised: Floats  # the sum of the probabilities
    happened: Floats  # how many came true
    brier: float
    log_loss: float

    @property
    def mean_probability(self) -> Floats:
        return ratio(self.promised, self.counts)

    @property
    def share_true(self) -> Floats:
        return ratio(self.happened, self.counts)

    @property
    def expected_error(self) -> float:
        return float(ratio(np.abs(self.promised - self.happened).sum(), self.counts.sum()))

    @property
    def overconfidence(self) -> float:
        return float(ratio((self.promised - self.happened).sum(), self.counts.sum()))


def of_classes(gold: Labels, scores: Scores, codes: list[int]) -> Calibration:
    """Each of these classes as a yes-or-no question, pooled."""

    def sums(code: int) -> tuple[Floats, float, float, int]:
        column = scores.column(code)
        probability = np.clip(column.values, 0, 1)
        true: Bools = gold.has(code) if column.rows is None else np.isin(column.rows, gold.members(code))
        of_outcome = np.where(true, probability, 1 - probability)
        return _binned(probability, true), ((1 - of_outcome) ** 2).sum(), _surprise(of_outcome), len(probability)

    parts = progress.in_parallel(sums, codes)
    binned, squares, surprise, given = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    pairs = given if given == gold.documents * len(codes) else np.nan
    return _calibration(binned, squares / pairs, surprise / pairs)


def of_top_class(ranks: GoldRanks, scores: Scores) -> Calibration:
    """One class a document: how often is the best-scored class right? A tie counts its expected share."""
    best, columns = best_scores(scores), scores.columns.values()
    right = (ranks.above == 0) / np.maximum(ranks.level, 1)
    if not (scored := best != ABSENT).all():
        best, right = best[scored], right[scored]
    binned = _binned(best.clip(0, 1, out=best), right)
    if any(column.rows is not None for column in columns) or not ranks.level.all():
        return _calibration(binned, np.nan, np.nan)
    squares = sum(values.dot(values) for values in (column.values for column in columns))
    brier = (squares - 2 * ranks.own.sum()) / scores.documents + 1
    return _calibration(binned, brier, _surprise(ranks.own) / scores.documents)


def best_scores(scores: Scores) -> Floats:
    best = np.full(scores.documents, ABSENT)
    for column in scores.columns.values():
        if column.rows is None:
            np.maximum(best, column.values, out=best)
        else:
            best[column.rows] = np.maximum(best[column.rows], column.values)
    return best


def bin_of(probability: Floats) -> Ints:
    """A bin includes its upper edge, as in scikit-learn."""
    return np.maximum(np.ceil(probability * BINS).astype(np.intp) - 1, 0)


def _binned(probability: Floats, true: Floats | Bools) -> Floats:
    bins = bin_of(probability)
    return np.array([np.bincount(bins, weights, BINS) for weights in (None, probability, true)], dtype=float)


def _surprise(of_outcome: Floats) -> float:
    return float(-np.log(np.clip(of_outcome, _SMALLEST, 1 - _SMALLEST)).sum())


def _calibration(binned: Floats, brier: float, log_loss: float) -> Calibration:
    # The last digits of a sum depend on the order of its terms, so they are dropped.
    counts = binned[0]
    promised, happened = (binned[1:] / np.maximum(counts, 1)).round(12) * counts
    return Calibration(counts.astype(np.int64), promised, happened, round(float(brier), 12), round(float(log_loss), 12))
