"""Which model is better, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import Literal

import numpy as np

from evenpoint.analysis.intervals import Interval, has_repeats
from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.analysis.result import Result
from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Model
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ABSENT, Scores
from evenpoint.metrics import paired
from evenpoint.metrics.curves import CURVE_FIGURES, Curve
from evenpoint.metrics.resampling import bootstrap, permutation_p
from evenpoint.metrics.uncertainty import NO_INTERVAL, mean_and_deviation, normal_interval

Test = Literal["mcnemar", "delong", "permutation"]
TESTS: tuple[Test, ...] = ("mcnemar", "delong", "permutation")
RANKED_BY = ("roc_auc", "average_precision", "bep")  # where curves cross
SAME = 1e-12  # figures this close differ only by rounding


@dataclass(frozen=True, eq=False)
class Pair:
    """Two models on the same documents."""

    a: Result
    b: Result

    @cached_property
    def only_right(self) -> tuple[Bools, Bools] | None:
        """The documents that only the first gets right, and only the second."""
        a, b = self.a.right, self.b.right
        return None if a is None or b is None else (a & ~b, b & ~a)

    @cached_property
    def only_right_counts(self) -> tuple[int, int] | None:
        return self.only_right and (int(self.only_right[0].sum()), int(self.only_right[1].sum()))

    def curve_leader(self, figure: str, code: int | None) -> Result | None:
        """Whose curve has the higher figure; None if neither's."""
        one, other = (result.figure(figure, "micro" if code is None else code) for result in (self.a, self.b))
        return self.a if one > other + SAME else self.b if other > one + SAME else None

    def confusion_difference(self) -> tuple[Ints, Ints, Ints]:
        """The cells in which the two matrices differ: gold, predicted, and the first's count minus the second's."""
        one, other = self.a.confusion, self.b.confusion
        assert one and other
        side = one.classes + 1
        keys = np.r_[one.gold * side + one.predicted, other.gold * side + other.predicted]
        cells, cell = np.unique(keys, return_inverse=True)
        change = np.bincount(cell, np.r_[one.counts, -other.counts]).astype(np.int64)
        return *np.divmod(cells[change != 0], side), change[change != 0]

    def ever_above(self, code: int | None) -> tuple[bool, bool] | None:
        """Whether each one's curve is anywhere above the other's: a class's, or with no class the micro curve."""
        return _ever_above(self.a, self.b, code)

    def encloser(self, code: int | None) -> Result | None:
        above = self.ever_above(code)
        return {(True, False): self.a, (False, True): self.b}.get(above) if above else None


class Comparison:
    """Of one model or more. Arrays run over `results` or over `pairs`, with NaN where a figure or test is lacking."""

    def __init__(self, results: Sequence[Result], wanted: Metric) -> None:
        self.results, self.wanted = results, wanted
        self.evaluation = results[0].evaluation
        self.pairs = [Pair(a, b) for a, b in combinations(results, 2)]

    @cached_property
    def metric(self) -> Metric:
        """The one that the user wants, unless the models lack the labels or the scores for it."""
        if self._defined(self.wanted) >= min(len(self.results), 2):
            return self.wanted
        return max([self.wanted, Metric("f1", "macro"), self.results[0].own("roc_auc")], key=self._defined)

    @cached_property
    def values(self) -> Floats:
        return np.array([result.value(self.metric) for result in self.results])

    @cached_property
    def ranked(self) -> list[Result]:
        """Best first; then those for which the metric is undefined."""
        return [self.results[place] for place in np.argsort(-self.metric.sign * self.values.round(12), kind="stable")]

    @cached_property
    def baseline(self) -> Result:
        """Always answers the largest class, and gives every document the same scores."""
        evaluation, first = self.evaluation, self.results[0]
        largest = int(np.argmax(first.support))
        name = _("Always “{name}”").format(name=evaluation.classes[largest])
        model = Model(name, Labels.from_codes(np.full(len(evaluation), largest)))
        ranking = Ranking(evaluation.gold, Scores(len(evaluation), {}), len(evaluation.classes))
        return Result(evaluation, model, first.settings, ranking if any(r.ranking for r in self.results) else None)

    @cached_property
    def test(self) -> Test | None:
        """The one that decides the verdict."""
        if has_repeats(self.evaluation):
            return None
        if self.metric.figure == "accuracy":
            return "mcnemar"
        if self.metric.figure not in CURVE_FIGURES:
            return "permutation"
        if self.metric.figure != "roc_auc" or self.evaluation.positive is None:
            return None
        # With two classes the macro AUC is the positive class's, unless each has scores of its own.
        of_positive = [result.value(Metric("roc_auc")) for result in self.results]
        return "delong" if np.allclose(self.values, of_positive, rtol=0, atol=SAME, equal_nan=True) else None

    @property
    def permuted(self) -> Metric:
        """What the permutation test is about."""
        made_of_counts = self.metric.figure != "accuracy" and self.metric.figure not in CURVE_FIGURES
        return self.metric if made_of_counts else Metric("f1", "macro")

    def p_values(self, test: Test) -> Floats:
        values = np.full(len(self.pairs), np.nan)
        for place, pair in enumerate([] if has_repeats(self.evaluation) else self.pairs):
            progress.step(_("Comparing the models"), place / len(values))
            if test == "delong":
                values[place] = _delong(pair.a, pair.b)[0]
            elif test == "permutation":
                values[place] = _permutation_p(*_by_name(pair), self.permuted, len(self.pairs))
            elif pair.only_right_counts:
                values[place] = paired.mcnemar_p(*pair.only_right_counts)
        return values

    def corrected(self, test: Test) -> Floats:
        return paired.holm(self.p_values(test))

    def difference(self, pair: Pair) -> float:
        return pair.a.value(self.metric) - pair.b.value(self.metric)

    def difference_interval(self, pair: Pair) -> Interval:
        difference = self.difference(pair)
        if self.test is None or np.isnan(difference):
            return NO_INTERVAL
        if self.test == "delong":
            return _delong(pair.a, pair.b)[1]
        if self.test == "mcnemar" and pair.only_right_counts:
            return paired.accuracy_difference_interval(*pair.only_right_counts, len(self.evaluation))
        return normal_interval(difference, _error_of_difference(*_by_name(pair), self.metric), lowest=-2)

    def pair_named(self, names: Sequence[str]) -> Pair:
        """In the order named. The best models stand in for those that are not named, or not there."""
        named = [result for name in names for result in self.results if result.name == name]
        return Pair(*list(dict.fromkeys(named + self.ranked))[:2])

    def place_of(self, pair: Pair) -> int:
        """Among `pairs`, whichever way round it is."""
        return next(place for place, each in enumerate(self.pairs) if {each.a, each.b} == {pair.a, pair.b})

    def beats(self, one: Result, other: Result) -> bool:
        """By the deciding test after Holm's correction; where there is no test, by the figure alone."""
        return (one, other) in self._wins

    @cached_property
    def best(self) -> Result | None:
        return None if np.isnan(self.values).all() else self.ranked[0]

    @cached_property
    def tied(self) -> list[Result]:
        """Those that cannot be told from the best, in the order given."""
        judged = [result for result, value in zip(self.results, self.values, strict=True) if not np.isnan(value)]
        return [result for result in judged if result is not self.best and not self.beats(self.ranked[0], result)]

    @cached_property
    def _wins(self) -> set[tuple[Result, Result]]:
        p_values = self.corrected(self.test) if self.test else np.zeros(len(self.pairs))
        return {
            (pair.a, pair.b) if self.metric.sign * self.difference(pair) > 0 else (pair.b, pair.a)
            for pair, p in zip(self.pairs, p_values, strict=True)
            if p < paired.SIGNIFICANCE and abs(self.difference(pair)) > SAME
        }

    def _defined(self, metric: Metric) -> int:
        return sum(not np.isnan(result.value(metric)) for result in self.results)


def curve_of(result: Result, code: int | None) -> Curve | None:
    """A class's curve, or with no class the micro curve, if it has both positives and negatives."""
    if result.ranking is None:
        return None
    curve = result.ranking.micro(result.included)[0] if code is None else result.ranking.curves[code]
    return curve if curve.positives and curve.negatives else None


def _by_name(pair: Pair) -> tuple[Result, Result]:
    """So that seeded figures do not depend on which file was opened first."""
    return (pair.a, pair.b) if pair.a.name < pair.b.name else (pair.b, pair.a)


@memoised
def _ever_above(a: Result, b: Result, code: int | None) -> tuple[bool, bool] | None:
    one, other = curve_of(a, code), curve_of(b, code)
    return paired.ever_above(one, other) if one and other and one.negatives == other.negatives else None


@memoised
def _permutation_p(a: Result, b: Result, metric: Metric, pairs: int) -> float:
    one, other = a.model.predicted, b.model.predicted
    if one is None or other is None:
        return np.nan
    # Enough swaps that the smallest possible p survives Holm's correction.
    return permutation_p(
        a.evaluation.gold, one, other, len(a.classes), partial(a.compute, metric), at_least=100 * pairs
    )


@memoised
def _error_of_difference(a: Result, b: Result, metric: Metric) -> float:
    assert a.model.predicted and b.model.predicted
    figure = partial(a.compute, metric)
    resamples = bootstrap(a.evaluation.gold, [a.model.predicted, b.model.predicted], len(a.classes))
    return mean_and_deviation(np.concatenate([figure(one) - figure(other) for one, other in resamples]))[1]


@memoised
def _delong(a: Result, b: Result) -> tuple[float, Interval]:
    positive = a.evaluation.positive
    if positive is None or a.model.scores is None or b.model.scores is None:
        return np.nan, NO_INTERVAL
    return paired.delong_test(_placements(a, positive), _placements(b, positive), a.evaluation.gold.has(positive))


@memoised
def _placements(result: Result, code: int) -> Ints:
    assert result.model.scores
    column = result.model.scores.column(code)
    ranking = np.full(len(result.evaluation), ABSENT)
    ranking[slice(None) if column.rows is None else column.rows] = column.ranking
    return paired.placements(ranking, result.evaluation.gold.has(code))
