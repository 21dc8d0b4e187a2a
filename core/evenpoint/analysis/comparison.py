"""Which model is better, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import attrgetter
from typing import Literal

import numpy as np

from evenpoint.analysis.intervals import sample_of
from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System, systems_of
from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Model
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ABSENT, Scores
from evenpoint.metrics import paired
from evenpoint.metrics.counts import class_weights
from evenpoint.metrics.curves import CURVE_FIGURES, Curve
from evenpoint.metrics.resampling import bootstrap, permutation_p
from evenpoint.metrics.uncertainty import NO_INTERVAL, SAME, Interval, Z, mean_and_deviation

Test = Literal["mcnemar", "delong", "permutation"]
TESTS: tuple[Test, ...] = ("mcnemar", "delong", "permutation")
RANKED_BY = ("roc_auc", "average_precision", "bep")  # where curves cross
FEWEST_FOR_MEAN_AUC = 10  # documents in each class, for DeLong's variance to be trusted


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
    """Ranks one system or more, and tests their differences.

    Arrays run over `systems` or over `pairs`, with NaN where a figure or test is lacking.
    """

    def __init__(self, results: Sequence[Result], wanted: Metric, insist: bool = False) -> None:
        self.results, self.wanted, self._insist = results, wanted, insist
        self.evaluation = results[0].evaluation
        self.systems = systems_of(results)
        self.has_runs = any(len(system.runs) > 1 for system in self.systems)
        self._system_of = {member: system for system in self.systems for member in system.members}
        self._tests: dict[Test, Floats] = {}

    @cached_property
    def metric(self) -> Metric:
        """The one that the user wants, unless the models lack the labels or the scores for it."""
        if self._insist or self._defined(self.wanted) >= min(len(self.systems), 2):
            return self.wanted
        return max([self.wanted, Metric("f1", "macro"), self.results[0].own("roc_auc")], key=self._defined)

    @cached_property
    def values(self) -> Floats:
        return np.array([system.value(self.metric) for system in self.systems])

    @cached_property
    def ranked(self) -> list[System]:
        """Best first; then those for which the metric is undefined."""
        return [self.systems[place] for place in np.argsort(-self.metric.sign * self.values.round(12), kind="stable")]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every two systems, each as its typical member."""
        return [Pair(a, b) for a, b in combinations(map(self.typical, self.systems), 2)]

    def typical(self, system: System) -> Result:
        return system.typical(self.metric)

    def sides(self, pair: Pair) -> tuple[System, System]:
        return self._system_of[pair.a], self._system_of[pair.b]

    def is_whole(self, pair: Pair) -> bool:
        """Whether the two are all that there is of their systems, so that their documents and curves speak for them."""
        return all(len(system.members) == 1 for system in self.sides(pair))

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
        if self.metric.figure == "accuracy":
            return "mcnemar"
        if self.metric.figure not in CURVE_FIGURES:
            return "permutation"
        if self.metric.figure != "roc_auc" or self.metric.average == "micro":
            return None
        first = self.results[0].runs[0]
        sides = np.minimum(first.support, len(first.evaluation) - first.support)[first.included]
        testable = self.evaluation.positive is not None or (sides[sides > 0] >= FEWEST_FOR_MEAN_AUC).all()
        return "delong" if testable else None

    def tested(self, test: Test) -> Metric:
        """What a test is about."""
        usual = {"mcnemar": Metric("accuracy"), "delong": Metric("roc_auc"), "permutation": Metric("f1", "macro")}
        return self.metric if self.test == test else usual[test]

    def p_values(self, test: Test) -> Floats:
        if test not in self._tests:
            self._tests[test] = np.array([self._p(test, place) for place in range(len(self.pairs))])
        return self._tests[test]

    def corrected(self, test: Test) -> Floats:
        return paired.holm(self.p_values(test))

    def difference(self, pair: Pair) -> float:
        one, other = (self.values[self.systems.index(system)] for system in self.sides(pair))
        return float(one - other)

    def difference_interval(self, pair: Pair) -> Interval:
        if self.test is None or np.isnan(self.difference(pair)):
            return NO_INTERVAL
        one, other = self.sides(pair)
        found = self._on_documents(self.test, one, other)
        margin = float(np.hypot(Z * found.error, (one.run_error(self.metric) + other.run_error(self.metric)).margin))
        span = self.metric.row.bounds[1] - self.metric.row.bounds[0]
        return (max(found.centre - margin, -span), min(found.centre + margin, span)) if margin > SAME else NO_INTERVAL

    def pair_named(self, names: Sequence[str]) -> Pair:
        """Of models or systems, in the order named. The best stand in for those that are not named, or not there."""
        known = {system.name: self.typical(system) for system in self.ranked}
        known = {result.name: result for result in self.results} | known
        named = [known[name] for name in names if name in known]
        others = [self.typical(system) for system in self.ranked if not set(named) & set(system.members)]
        return Pair(*list(dict.fromkeys([*named, *others, *self.results]))[:2])

    def place_of(self, pair: Pair) -> int:
        """Among `pairs`, whichever way round it is."""
        one, other = sorted(map(self.systems.index, self.sides(pair)))
        return one * (2 * len(self.systems) - one - 3) // 2 + other - 1

    def beats(self, one: System, other: System) -> bool:
        """By the deciding test after Holm's correction; where there is no test, by the figure alone."""
        return (one, other) in self._wins

    @cached_property
    def best(self) -> System | None:
        return None if np.isnan(self.values).all() else self.ranked[0]

    @cached_property
    def tied(self) -> list[System]:
        """Those that cannot be told from the best, in the order given."""
        judged = [system for system, value in zip(self.systems, self.values, strict=True) if not np.isnan(value)]
        return [system for system in judged if system is not self.best and not self.beats(self.ranked[0], system)]

    @cached_property
    def _wins(self) -> set[tuple[System, System]]:
        p_values = self.corrected(self.test) if self.test else np.zeros(len(self.pairs))
        return {
            self.sides(pair if self.metric.sign * self.difference(pair) > 0 else Pair(pair.b, pair.a))
            for pair, p in zip(self.pairs, p_values, strict=True)
            if p < paired.SIGNIFICANCE and abs(self.difference(pair)) > SAME
        }

    def _defined(self, metric: Metric) -> int:
        return sum(not np.isnan(system.value(metric)) for system in self.systems)

    def _p(self, test: Test, place: int) -> float:
        progress.step(_("Comparing the models"), place / len(self.pairs))
        (one, other), metric = self.sides(self.pairs[place]), self.tested(test)
        found = self._on_documents(test, one, other)
        if np.isnan(found.p) or not self.has_runs:
            return found.p
        run_error = one.run_error(metric) + other.run_error(metric)
        return run_error.raise_p(found.p, one.value(metric) - other.value(metric), found.error)

    def _on_documents(self, test: Test, one: System, other: System) -> paired.Difference:
        """What a test finds when the runs are taken as given."""
        if test == "mcnemar":
            return _mcnemar(self.results[0], one, other)
        if test == "delong":
            return _delong(self.results[0], one, other, self.tested(test))
        if one not in self._labelled or other not in self._labelled:
            return paired.Difference()
        metric, place = self.tested(test), (self._labelled.index(one), self._labelled.index(other))
        p, error = self._permutations[:, place[0], place[1]]
        return paired.Difference(p, one.value(metric) - other.value(metric), error)

    @cached_property
    def _labelled(self) -> tuple[System, ...]:
        """By name, so that seeded figures do not depend on which file was opened first."""
        systems = [system for system in self.systems if all(member.counts for member in system.members)]
        return tuple(sorted(systems, key=lambda system: system.name))

    @cached_property
    def _permutations(self) -> Floats:
        return _permutations(self.results[0], self._labelled, self.tested("permutation"))


def curve_of(result: Result, code: int | None) -> Curve | None:
    """A class's curve, or with no class the micro curve, if it has both positives and negatives."""
    if result.ranking is None:
        return None
    curve = result.ranking.micro(result.included)[0] if code is None else result.ranking.curves[code]
    return curve if curve.positives and curve.negatives else None


@memoised
def _ever_above(a: Result, b: Result, code: int | None) -> tuple[bool, bool] | None:
    one, other = curve_of(a, code), curve_of(b, code)
    return paired.ever_above(one, other) if one and other and one.negatives == other.negatives else None


@memoised
def _permutations(first: Result, systems: tuple[System, ...], metric: Metric) -> Floats:
    """Two matrices of systems by systems: the p, and the bootstrap's standard error of the difference."""
    members = [sorted(system.members, key=lambda member: member.name) for system in systems]
    sample, (figure,) = sample_of(members, [metric])
    resampled = np.concatenate([list(map(figure, tallies)) for tallies in bootstrap(sample)], axis=-1)
    errors = [mean_and_deviation(one - other)[1] for one, other in combinations(resampled, 2)]
    found = np.zeros((2, len(systems), len(systems)))
    found[:, *np.triu_indices(len(systems), 1)] = permutation_p(sample, figure), errors
    return found + found.swapaxes(1, 2)


@memoised
def _mcnemar(first: Result, one: System, other: System) -> paired.Difference:
    if not all(member.counts for member in (*one.members, *other.members)):
        return paired.Difference()
    return paired.mcnemar_test(one.per_document(attrgetter("right")) - other.per_document(attrgetter("right")))


@memoised
def _delong(first: Result, one: System, other: System, metric: Metric) -> paired.Difference:
    scored = all(member.model.scores for member in (*one.members, *other.members))
    if not scored or (metric.average is None and first.evaluation.positive is None):
        return paired.Difference()
    ours, theirs = (system.per_document(lambda run: _auc_influence(run, metric)) for system in (one, other))
    return paired.delong_test(one.value(metric) - other.value(metric), ours - theirs)


@memoised
def _auc_influence(result: Result, metric: Metric) -> Floats:
    """Of the positive class's AUC, or of a mean over the classes."""
    assert result.model.scores
    weights: Ints = (np.arange(len(result.classes)) == result.evaluation.positive).astype(int)
    if metric.average:
        defined = ~np.isnan(result.per_class("roc_auc"))
        weights = class_weights(result.support, metric.average, result.included & defined)
    total = np.zeros(len(result.evaluation))
    for code in np.flatnonzero(weights).tolist():
        progress.step()
        column, ranking = result.model.scores.column(code), np.full(len(total), ABSENT)
        ranking[column.index] = column.ranking
        total += weights[code] / weights.sum() * paired.auc_influence(ranking, result.evaluation.gold.has(code))
    return total
