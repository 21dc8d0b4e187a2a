"""One class's threshold, tried out without changing the evaluation."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import PARTS
from evenpoint.base.arrays import Floats, Ints, highest_first, ratio
from evenpoint.metrics.curves import Curve
from evenpoint.metrics.thresholds import RULES, Aim, SortedScores, precision_if

PRESETS = tuple(rule for rule in RULES if rule != "fixed")
_STOPS = 2000  # added to the curve's corners, so that a dragged marker glides along its straight runs
_BARS = 40


class ThresholdStudy:
    """Tries out thresholds for one class that `can_be_studied`."""

    def __init__(self, analysis: Analysis, result: Result, code: int) -> None:
        assert result.model.scores
        self.result, self.code, self.name = result, code, result.classes[code]
        self._scores, self._tuned_on = result.model.scores, analysis.tuned_on
        self._held_out = analysis.tuned_on is not analysis.untuned
        self.ranked = SortedScores.of(result.evaluation.gold, self._scores, code)

    @cached_property
    def tuning_scores(self) -> SortedScores:
        """Of the documents on which a rule chooses."""
        if not self._held_out:
            return self.ranked
        scores = next(model.scores for model in self._tuned_on.models if model.name == self.result.name)
        assert scores
        return SortedScores.of(self._tuned_on.gold, scores, self.code)

    def preset(self, rule: str, aim: Aim) -> float:
        """NaN if no threshold meets the aim."""
        return RULES[rule](self.tuning_scores, aim)

    @cached_property
    def starting_threshold(self) -> float:
        """The one in force; or else the scores' natural one, unless the top score wins; or the one of best F1."""
        evaluation, scores = self.result.evaluation, self._scores
        if evaluation.positive is not None:  # the other class's scores may be these negated, which have no say
            scores = replace(scores, columns={self.code: scores.column(self.code)})
        natural = scores.natural_threshold if evaluation.multi_label or evaluation.positive is not None else None
        given = self.result.model.thresholds.get(self.code, natural)
        threshold = self.preset("f_beta", Aim()) if given is None else given
        return threshold if np.isfinite(threshold) else float(np.median(self.ranked.ordered))

    @cached_property
    def curve(self) -> Curve:
        """The class's curve, with more points along its straight runs. Every threshold is finite."""
        assert self.result.ranking
        corners, ordered = self.result.ranking.curves[self.code].thresholds, self.ranked.ordered
        stops = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), _STOPS)).astype(np.int64)]
        levels = np.unique(np.r_[corners[np.isfinite(corners)], stops])[::-1]
        counts = self.ranked.at(levels)
        if counts.predicted[-1] == self.ranked.documents:
            return Curve(levels, counts.tp, counts.fp)
        # No threshold reaches the documents without a score, so their point keeps the lowest there is.
        negatives = self.ranked.documents - self.ranked.positives
        return Curve(np.r_[levels, levels[-1]], np.r_[counts.tp, self.ranked.positives], np.r_[counts.fp, negatives])

    def average_precision_if(self, prevalence: float) -> float:
        precision = precision_if(prevalence, self.curve.precision, self.curve.chance)
        return float((np.diff(self.curve.recall, prepend=0) * precision).sum())

    def distributions(self) -> tuple[Floats, Floats, Floats]:
        """The edges of some bars; and the share of the positives, and of the others, that each bar holds."""
        low, high = self.ranked.ordered[[0, -1]]
        edges = np.linspace(low, high, _BARS + 1) if low < high else np.array([low - 0.05, high + 0.05])
        reached = self.ranked.at(np.r_[edges[:-1], np.nextafter(edges[-1], np.inf)])
        negatives = self.ranked.documents - self.ranked.positives
        return edges, ratio(-np.diff(reached.tp), self.ranked.positives), ratio(-np.diff(reached.fp), negatives)

    def documents(self, part: str, threshold: float) -> Ints:
        """Places in the evaluation, nearest the threshold first. `part` is a cell of the table, or "errors"."""
        scores = self._scores.column(self.code).dense(self.ranked.documents)
        gold, reached = self.result.evaluation.gold.has(self.code), scores >= threshold
        wanted = gold != reached if part == "errors" else (gold == PARTS[part][0]) & (reached == PARTS[part][1])
        places = np.flatnonzero(wanted)
        return places[highest_first(np.nan_to_num(-np.abs(scores[places] - threshold)))[0]]


def can_be_studied(result: Result, code: int) -> bool:
    """It takes scores, documents of the class, and documents of another."""
    scores = result.model.scores
    if scores is None or not 0 < result.support[code] < len(result.evaluation):
        return False
    return len(scores.column(code).ranking) > 0


def studies_to_report(analysis: Analysis) -> list[ThresholdStudy]:
    """Of the class that the settings name, the positive class, and the first few whose threshold was set by hand."""
    classes, positive = analysis.evaluation.classes, analysis.evaluation.positive
    named = classes.index(name) if (name := analysis.settings.threshold_class) in classes else positive
    wanted = [(result, named) for result in analysis.results if named is not None]
    by_hand = [(result, code) for result in analysis.results for code in analysis.choices[result.name].by_hand]
    studies = dict.fromkeys(wanted + by_hand[:3])
    return [ThresholdStudy(analysis, result, code) for result, code in studies if can_be_studied(result, code)]
