"""Named slices of the documents, each against the rest."""

from dataclasses import dataclass

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.filtering import apply_filter
from evenpoint.analysis.groups import Groups
from evenpoint.analysis.intervals import interval_of
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Bools
from evenpoint.base.errors import Refusal
from evenpoint.data.evaluation import Evaluation

Slices = tuple[tuple[str, tuple[str, ...]], ...]  # each with its name and its conditions


def _split_by_slices(evaluation: Evaluation, slices: Slices) -> list[tuple[Evaluation, Evaluation]]:
    """For each slice, its documents and the rest."""

    def inside(where: tuple[str, ...]) -> Bools:
        try:
            return apply_filter(evaluation, where)[1]
        except Refusal:  # its column or its class is not there at present
            return np.zeros(len(evaluation), dtype=bool)

    masks = [inside(where) for _name, where in slices]
    return [(evaluation.where(each), evaluation.where(~each)) for each in masks]


@dataclass(frozen=True, eq=False)
class SliceResult:
    """One model on a slice and on the rest, by a figure that means the same in both."""

    inside: Result
    rest: Result
    metric: Metric

    @property
    def difference(self) -> float:
        return self.inside.value(self.metric) - self.rest.value(self.metric)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the difference, from the two sides' own intervals (Newcombe's square-and-add method)."""
        sides = (self.inside, self.rest)
        reaches = [np.abs(np.array(interval_of(side, self.metric)) - side.value(self.metric)) for side in sides]
        (low, high), (rest_low, rest_high) = reaches
        return self.difference - float(np.hypot(low, rest_high)), self.difference + float(np.hypot(high, rest_low))


def compare_slices(analysis: Analysis, result: Result) -> list[SliceResult | None]:
    """None for a slice that has no documents, or all of them."""
    parts = analysis.cache(_split_by_slices, analysis.evaluation, analysis.settings.slices)
    wanted = Comparison([result], analysis.metric).metric
    pairs = [(result.within(one), result.within(rest)) if len(one) and len(rest) else None for one, rest in parts]
    sides = (side for pair in pairs for side in pair or ())
    metric = Groups(result, {str(number): side for number, side in enumerate(sides)}).comparable(wanted)
    return [pair and SliceResult(*pair, metric) for pair in pairs]
