"""One model's figures on some documents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.analysis.metric import Metric
from evenpoint.analysis.ranking import Ranking
from evenpoint.base.arrays import Bools, Floats, Ints, ratio
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.settings import Settings
from evenpoint.metrics import counts as counting
from evenpoint.metrics.confusion import Confusion
from evenpoint.metrics.counts import RATES, Counts
from evenpoint.metrics.curves import CURVE_FIGURES


@dataclass(frozen=True, eq=False)
class Result:
    """What needs predicted labels, or scores, is None or NaN for a model without them."""

    evaluation: Evaluation
    model: Model
    settings: Settings
    ranking: Ranking | None
    colour: int = 0  # its place among all loaded models

    @property
    def name(self) -> str:
        return self.model.name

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

    def per_class(self, figure: str) -> Floats:
        """A rate or a curve figure, by class code."""
        if figure in CURVE_FIGURES and self.ranking:
            return self.ranking.figures[figure]
        if figure in RATES and self.counts:
            return RATES[figure](self.counts, self.settings.beta)
        return np.full(len(self.classes), np.nan)

    def average(self, how: str, figure: str) -> float:
        if figure not in CURVE_FIGURES:
            if self.counts is None:
                return np.nan
            return float(counting.averaged(self.counts, how, figure, self.included, self.settings.beta))
        if how == "micro":
            return self.ranking.micro(self.included)[1][figure] if self.ranking else np.nan
        values = self.per_class(figure)
        weights = counting.class_weights(self.support, how, self.included & ~np.isnan(values))
        return float(ratio(np.nansum(values * weights), weights.sum()))

    def left_out(self, figure: str) -> int:
        """How many classes the mean of a curve figure passes over, because it is undefined for them."""
        return int((np.isnan(self.per_class(figure)) & self.included)[self.listed].sum())

    @cached_property
    def overall(self) -> dict[str, float]:
        figures = dict.fromkeys(
            ("accuracy", "balanced_accuracy", "kappa", "mcc", "hamming_loss", "document_f1"), np.nan
        )
        counts, predicted, documents = self.counts, self.model.predicted, len(self.evaluation)
        if counts is None or predicted is None or self.right is None:
            return figures
        figures["accuracy"] = float(ratio(self.right.sum(), documents))
        if self.evaluation.multi_label:
            figures["hamming_loss"] = float(ratio((counts.fp + counts.fn).sum(), documents * len(self.listed)))
            figures["document_f1"] = counting.document_f1(self.evaluation.gold, predicted)
        else:
            every_class = np.ones(len(self.classes), dtype=bool)
            figures["balanced_accuracy"] = float(counting.averaged(counts, "macro", "recall", every_class))
        if not self.evaluation.multi_label and predicted.at_most_one:  # thresholds may give a document several labels
            figures["kappa"], figures["mcc"] = float(counting.kappa(counts)), float(counting.mcc(counts))
        return figures

    def value(self, metric: Metric) -> float:
        if metric.average:
            return self.average(metric.average, metric.figure)
        if metric.figure in self.overall:
            return self.overall[metric.figure]
        return float(self.per_class(metric.figure)[self.evaluation.positive])
