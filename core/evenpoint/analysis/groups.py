"""Several confusion matrices: the documents grouped by fold, run, slice or length."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.base import progress
from evenpoint.base.arrays import Floats, Ints, positions_by_code
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import folded
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.metrics.counts import harmonic_mean
from evenpoint.metrics.figures import mean_over_documents, on_a_scale
from evenpoint.metrics.uncertainty import mean_and_deviation
from evenpoint.readers.columns.names import find_column

MOST_GROUPS = 500
LENGTH, SPLIT = "length", "split"
_LENGTH_BANDS = 5


def groupings(evaluation: Evaluation) -> list[str]:
    """What `Settings.by` can be. A column of the user's wins over the two built-in names."""
    names = [*evaluation.columns, *evaluation.corpus.columns]
    if evaluation.corpus.splits is not None:
        names.append(SPLIT)
    if evaluation.corpus.texts is not None:
        names.append(LENGTH)
    return list(dict.fromkeys(names))


def grouping_title(evaluation: Evaluation, by: str) -> str:
    if by in evaluation.columns or by in evaluation.corpus.columns:
        return by
    return {LENGTH: _("Document length"), SPLIT: _("Split")}[by]


def is_banded(evaluation: Evaluation, by: str | None) -> bool:
    """Whether the groups are bands of length."""
    return by == LENGTH and by not in (*evaluation.columns, *evaluation.corpus.columns)


def grouping_named(evaluation: Evaluation, by: str) -> str:
    known = groupings(evaluation)
    if found := find_column(by, known):
        return found
    message = _("{corpus} has no column “{name}” to group by.")
    if known:
        message = _("{corpus} has no column “{name}” to group by. It can be grouped by {columns}.")
    raise Refusal(message.format(corpus=evaluation.corpus.name, name=by, columns=join_names(known, 8)))


def positions_by_group(evaluation: Evaluation, by: str) -> dict[str, Ints]:
    """Each group's places in the evaluation, with the groups in their natural order."""
    corpus = evaluation.corpus
    if by in evaluation.columns:
        values = evaluation.columns[by]
    elif by in corpus.columns:
        values = corpus.columns[by].iloc[evaluation.rows]
    elif by == SPLIT and corpus.splits is not None:
        values = pd.Series(corpus.splits[evaluation.rows]).astype("str")
    else:
        assert corpus.texts is not None
        return _by_length(corpus.texts.profile.lengths[evaluation.rows])
    codes, cells = pd.factorize(values.fillna(""))
    if len(cells) > MOST_GROUPS:
        message = _("The column “{name}” has {count:,} different values. There can be at most {most} groups.")
        raise Refusal(message.format(name=by, count=len(cells), most=MOST_GROUPS))
    spellings = Vocabulary()  # as with labels, `Web` and `web` are one
    groups = spellings.learn([cell if folded(cell) else _("(empty)") for cell in cells], np.bincount(codes).tolist())
    return dict(zip(spellings.names, positions_by_code(groups[codes]), strict=True))


def _by_length(lengths: Ints) -> dict[str, Ints]:
    """Bands of about equal size."""
    edges = np.unique(np.quantile(lengths, np.arange(1, _LENGTH_BANDS) / _LENGTH_BANDS, method="lower"))
    name = _("{shortest:,}–{longest:,} characters")
    return {
        name.format(shortest=lengths[band].min(), longest=lengths[band].max()): band
        for band in positions_by_code(np.searchsorted(edges, lengths))
        if len(band)
    }


@dataclass(frozen=True, eq=False)
class Groups:
    """One model's results, group by group."""

    pooled: Result
    results: Mapping[str, Result]

    def values(self, metric: Metric) -> Floats:
        values = np.empty(len(self.results))
        for place, result in enumerate(self.results.values()):
            progress.step(_("Evaluating each group"), place / len(values))
            values[place] = result.value(metric)
        return values

    def spread(self, metric: Metric) -> tuple[float, float]:
        """The mean and the sample standard deviation, over the groups where the figure is defined."""
        return mean_and_deviation(self.values(metric))

    @cached_property
    def f1_of_averages(self) -> float:
        precision, recall = (np.array(self.spread(self.pooled.own(figure))[0]) for figure in ("precision", "recall"))
        return float(harmonic_mean(precision, recall))

    @cached_property
    def same_classes(self) -> bool:
        return len({np.packbits(result.support > 0).tobytes() for result in self.results.values()}) == 1

    def comparable(self, wanted: Metric) -> Metric:
        """What to rank the groups by. Where their classes differ, only a figure that pools documents means the same."""
        if self.same_classes or wanted.average == "micro" or wanted.row.overall is mean_over_documents:
            return wanted
        if self.pooled.counts is None:
            return Metric(wanted.figure, "micro")
        if on_a_scale(self.pooled.task):
            return Metric("mean_absolute_error")
        return Metric("f1", "micro") if self.pooled.evaluation.multi_label else Metric("accuracy")

    def weakest_first(self, metric: Metric) -> Ints:
        return np.argsort(metric.sign * self.values(metric), kind="stable")
