"""One model's figures on some documents."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.base.arrays import Bools, Floats, Ints, positions_by_code, run_starts
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.settings import ResultSettings
from evenpoint.metrics import counts as counting
from evenpoint.metrics.confusion import Confusion
from evenpoint.metrics.counts import RATES, Counts
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import OVERALL_FIGURES, Task


@dataclass(frozen=True, eq=False)
class Result:
    """One model's figures. What needs predicted labels, or scores, is None or NaN for a model without them."""

    evaluation: Evaluation
    model: Model
    settings: ResultSettings
    ranking: Ranking | None
    system: str = ""  # that it is a run of
    colour: int = 0  # its system's place among all that are loaded
    run: str = ""  # which of the runs in its model's file, if it is one
    _averages: dict[tuple[str, str], float] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def title(self) -> str:
        return self.model.title

    @property
    def run_name(self) -> str:
        return f"{self.name} · {self.run}" if self.run else self.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.evaluation.classes

    @cached_property
    def support(self) -> Ints:
        return self.evaluation.gold.per_class(len(self.classes))

    @cached_property
    def included(self) -> Bools:
        """The classes that the user has not taken out of the averages."""
        excluded = set(self.settings.exclude)
        return np.array([name not in excluded for name in self.classes], dtype=bool)

    @cached_property
    def listed(self) -> Ints:
        """The classes worth a row: the corpus's, and those that this model predicts or scores."""
        listed = np.arange(len(self.classes)) < len(self.evaluation.corpus.classes)
        if self.counts:
            listed |= self.counts.predicted > 0
        if self.model.scores:
            listed[list(self.model.scores.columns)] = True
        return np.flatnonzero(listed)

    @cached_property
    def counts(self) -> Counts | None:
        predicted = self.model.predicted
        return Counts.of(self.evaluation.gold, predicted, len(self.classes)) if predicted else None

    @cached_property
    def confusion(self) -> Confusion | None:
        predicted = self.model.predicted
        return Confusion.of(self.evaluation.gold, predicted, len(self.classes)) if predicted else None

    @cached_property
    def right(self) -> Bools | None:
        """For each document, whether the prediction is exactly its gold."""
        return self.evaluation.gold.equals(self.model.predicted) if self.model.predicted else None

    @property
    def runs(self) -> tuple["Result", ...]:
        """Itself, unless its file answers the same documents several times."""
        return self._runs or (self,)

    @cached_property
    def _runs(self) -> tuple["Result", ...]:
        positions = _positions_by_run(self.evaluation)
        if not positions:
            return ()
        alone = replace(self.evaluation, models=(self.model,), columns={}, run_column=None)
        return tuple(replace(self.within(alone.take(each)), run=run) for run, each in positions.items())

    def within(self, part: Evaluation) -> "Result":
        """The same model's result on some of the documents."""
        model = next(model for model in part.models if model.name == self.name)
        ranking = Ranking(part.gold, model.scores, len(part.classes)) if model.scores else None
        return replace(self, evaluation=part, model=model, ranking=ranking)

    def per_class(self, figure: str) -> Floats:
        """A rate or a curve figure, by class code."""
        if figure in CURVE_FIGURES and self.ranking:
            return self.ranking.figures[figure]
        if figure in RATES and self.counts:
            return RATES[figure](self.counts, self.settings.beta)
        return np.full(len(self.classes), np.nan)

    def average(self, how: str, figure: str) -> float:
        if (how, figure) not in self._averages:
            self._averages[how, figure] = self._average(how, figure)
        return self._averages[how, figure]

    def _average(self, how: str, figure: str) -> float:
        if figure not in CURVE_FIGURES:
            return float(self.compute(Metric(figure, how), self.counts)) if self.counts else np.nan
        if self.ranking is None:
            return np.nan
        if how == "micro":
            return self.ranking.micro(self.included)[1][figure]
        values = self.per_class(figure)
        weights = counting.class_weights(self.support, how, self.included & ~np.isnan(values))
        return float(np.fmax(values, 0) @ weights) / (int(weights.sum()) or np.nan)

    def figure(self, figure: str, of: int | str) -> float:
        """Of a class, by its code, or of an average, by its name."""
        return self.average(of, figure) if isinstance(of, str) else float(self.per_class(figure)[of])

    def compute(self, metric: Metric, counts: Counts, total: ArrayLike = 0) -> Floats:
        """A metric that needs no scores, from any counts. `total` is the sum of its row's `per_document`."""
        if metric.average:
            return counting.averaged(counts, metric.average, metric.figure, self.included, self.settings.beta)
        if metric.row.overall:
            return metric.row.overall(counts, np.asarray(total), self.task)
        return RATES[metric.figure](counts, self.settings.beta)[..., self.evaluation.positive]

    def with_beta(self, beta: float) -> "Result":
        return self if beta == self.settings.beta else replace(self, settings=replace(self.settings, beta=beta))

    def own(self, figure: str) -> Metric:
        """The positive class's figure if there is one, otherwise its macro average."""
        return Metric.named(figure, two_classes=self.evaluation.positive is not None)

    def left_out(self, figure: str) -> int:
        """How many classes the mean of a curve figure passes over, because it is undefined for them."""
        return int((np.isnan(self.per_class(figure)) & self.included)[self.listed].sum())

    @cached_property
    def task(self) -> Task:
        predicted, corpus = self.model.predicted, self.evaluation.corpus
        steps = len(corpus.classes) * self.settings.ordered
        return Task(len(self.listed), corpus.multi_label, predicted is None or predicted.at_most_one, steps)

    @cached_property
    def overall(self) -> dict[str, float]:
        """Every overall figure, NaN where it does not apply."""
        figures, predicted = dict.fromkeys(OVERALL_FIGURES, np.nan), self.model.predicted
        for name, row in OVERALL_FIGURES.items():
            if self.counts and predicted and row.applies(self.task):
                each = np.asarray(
                    row.per_document(self.task, self.evaluation.gold, predicted) if row.per_document else 0
                )
                total = (np.sort(each) if each.dtype == float else each).sum()  # whatever the row order
                figures[name] = float(self.compute(Metric(name), self.counts, total))
        return figures

    def value(self, metric: Metric) -> float:
        if metric.average:
            return self.average(metric.average, metric.figure)
        if metric.figure in self.overall:
            return self.overall[metric.figure]
        return float(self.per_class(metric.figure)[self.evaluation.positive])


def _positions_by_run(evaluation: Evaluation) -> dict[str, Ints]:
    """Nothing if no document repeats."""
    rows = evaluation.rows
    if (starts := run_starts(rows)).all():
        return {}
    run = np.arange(len(rows)) - np.flatnonzero(starts)[np.cumsum(starts) - 1]  # each document's first, second… answer
    if evaluation.run_column:
        named, names = pd.factorize(evaluation.columns[evaluation.run_column].fillna(""))
        if len(names) == run.max() + 1:  # or else it names folds, which answer only a part each
            return dict(zip(names, positions_by_code(named), strict=True))
    return {str(number): each for number, each in enumerate(positions_by_code(run), 1)}
