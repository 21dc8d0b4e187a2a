"""Where to cut one class's scores. A document is predicted when its score is at least the threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Floats, ratio, run_starts
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ABSENT, Scores
from evenpoint.metrics.counts import RATES, Counts, f_beta


@dataclass(frozen=True, eq=False)
class SortedScores:
    """One class's scores, sorted, so that its table at any threshold takes two look-ups."""

    ordered: Floats  # every score given, ascending
    of_positives: Floats  # likewise
    positives: int  # also those without a score, which no threshold reaches
    documents: int

    @classmethod
    def of(cls, gold: Labels, scores: Scores, code: int) -> "SortedScores":
        column = scores.column(code)
        positives = column.at(gold.members(code))
        return cls(np.sort(column.values), np.sort(positives[positives > ABSENT]), len(positives), gold.documents)

    def at(self, thresholds: ArrayLike) -> Counts:
        thresholds = np.asarray(thresholds, dtype=float)
        tp = len(self.of_positives) - np.searchsorted(self.of_positives, thresholds)
        reached = len(self.ordered) - np.searchsorted(self.ordered, thresholds)
        return Counts(tp, reached - tp, self.positives - tp, self.documents)

    def written(self, threshold: float) -> str:
        """With the fewest digits, from four up, that cut the documents in the same place."""
        reached = self.at(threshold).predicted
        exact = Decimal(repr(float(threshold)))
        shortened = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(4, 18))
        return repr(next(each for each in shortened if self.at(each).predicted == reached)).removesuffix(".0")

    @cached_property
    def candidates(self) -> tuple[Floats, Counts]:
        """The positives' scores, ascending, with their tables. Any other threshold only adds false positives."""
        levels = self.of_positives[run_starts(self.of_positives)]
        return levels, self.at(levels)


@dataclass(frozen=True)
class Aim:
    """What a rule for choosing a threshold aims at. Each rule reads only its own field."""

    target: float = 0.9
    beta: float = 1
    costs: tuple[float, float] = (1, 1)  # of a false positive and of a false negative


def _best(ranked: SortedScores, merit: Callable[[Counts], Floats]) -> float:
    """Of equally good thresholds, the lowest. NaN merit rules a threshold out."""
    levels, counts = ranked.candidates
    merits = merit(counts)
    return np.nan if np.isnan(merits).all() else float(levels[np.nanargmax(merits)])


def break_even(ranked: SortedScores, aim: Aim) -> float:
    """As many documents predicted as there are positives, or as nearly as ties allow."""
    if not len(ranked.of_positives):
        return np.nan
    level = ranked.ordered[-min(ranked.positives, len(ranked.ordered))]
    levels = np.r_[level, ranked.ordered[np.searchsorted(ranked.ordered, level, side="right") :][:1]]
    return float(levels[np.argmin(np.abs(ranked.at(levels).predicted - ranked.positives))])


def best_f_beta(ranked: SortedScores, aim: Aim) -> float:
    return _best(ranked, lambda counts: f_beta(counts, aim.beta))


def youden(ranked: SortedScores, aim: Aim) -> float:
    """The largest TPR − FPR, compared as whole numbers."""
    negatives = ranked.documents - ranked.positives
    return _best(ranked, lambda counts: ratio(counts.tp * negatives - counts.fp * ranked.positives, negatives > 0))


def cost(counts: Counts, costs: tuple[float, float]) -> Floats:
    return counts.fp * float(costs[0]) + counts.fn * float(costs[1])


def lowest_cost(ranked: SortedScores, aim: Aim) -> float:
    threshold = _best(ranked, lambda counts: -cost(counts, aim.costs))
    if not np.isnan(threshold) and cost(ranked.at(threshold), aim.costs) > ranked.positives * aim.costs[1]:
        return float(np.nextafter(ranked.ordered[-1], np.inf))  # it is cheapest never to predict this class
    return threshold


def _best_given(ranked: SortedScores, aim: Aim, wanted: str, floor: str) -> float:
    def merit(counts: Counts) -> Floats:
        return np.where(RATES[floor](counts, 1) >= aim.target, RATES[wanted](counts, 1), np.nan)

    return _best(ranked, merit)


# Each gives NaN where no threshold will do.
RULES: dict[str, Callable[[SortedScores, Aim], float]] = {
    "fixed": lambda ranked, aim: aim.target,
    "break_even": break_even,
    "f_beta": best_f_beta,
    "youden": youden,
    "cost": lowest_cost,
    "min_recall": partial(_best_given, wanted="precision", floor="recall"),
    "min_precision": partial(_best_given, wanted="recall", floor="precision"),
}
FLOORS = {"min_recall": "recall", "min_precision": "precision"}


def most_reachable(ranked: SortedScores, rate: str) -> float:
    return float(RATES[rate](ranked.candidates[1], 1).max(initial=0))


def counts_if(prevalence: float, counts: Counts) -> Counts:
    """One table, with the negatives thinned or multiplied until the positives are this share."""
    negatives = counts.support * (1 - prevalence) / prevalence
    return Counts(counts.tp, RATES["fpr"](counts, 1) * negatives, counts.fn, counts.support + negatives)  # type: ignore[arg-type]


def precision_if(prevalence: float, precision: ArrayLike, actual: float) -> Floats:
    """What a precision would be, at the same recall and FPR, if the share of positives were not the `actual` one."""
    precision = np.asarray(precision)
    found = precision * prevalence / actual
    return ratio(found, found + (1 - precision) * (1 - prevalence) / (1 - actual))
