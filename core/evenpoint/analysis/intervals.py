"""How sure one model's figures are: 95% intervals, and why some have none."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.base import progress
from evenpoint.base.arrays import Floats
from evenpoint.base.i18n import _
from evenpoint.metrics import counts as counting
from evenpoint.metrics.counts import AVERAGED_RATES, AVERAGES, Counts
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import FIGURES, OVERALL_FIGURES
from evenpoint.metrics.resampling import Sample, Tally, bootstrap
from evenpoint.metrics.runs import interval_over_runs
from evenpoint.metrics.uncertainty import (
    NO_INTERVAL,
    WILSON_RATES,
    Interval,
    auc_interval,
    bootstrap_interval,
    is_too_biased,
    lopsidedness,
    rate_intervals,
    small_class_margin,
    wilson,
)

CLASS_FIGURES = [name for name, row in FIGURES.items() if row.interval and not row.overall]
_OVERALL = [Metric(name) for name, row in OVERALL_FIGURES.items() if row.interval]
_AVERAGED = [Metric(rate, how) for how in AVERAGES for rate in AVERAGED_RATES]


@memoised
def class_intervals(result: Result) -> dict[str, Floats]:
    """For each of `CLASS_FIGURES`, a (low, high) by class code."""
    intervals = dict.fromkeys(CLASS_FIGURES, np.full((len(result.classes), 2), np.nan))
    if len(result.runs) > 1:
        return {figure: class_interval_of(result, figure) for figure in CLASS_FIGURES}
    if counts := result.counts:
        intervals |= zip(WILSON_RATES, rate_intervals(counts), strict=True)
    if result.ranking:
        errors, negatives = result.ranking.figures["auc_error"], len(result.evaluation) - result.support
        intervals["roc_auc"] = auc_interval(result.per_class("roc_auc"), errors, result.support, negatives)
    return intervals


def overall_intervals(result: Result) -> dict[str, Interval]:
    """By `Metric.name`: the overall figures, and the averaged P, R and F."""
    metrics = (*_OVERALL, *_AVERAGED, *[Metric("f_beta")] * (result.evaluation.positive is not None))
    if len(result.runs) > 1:
        return {metric.name: interval_of(result, metric) for metric in metrics}
    return _intervals(result, metrics)


@memoised
def _intervals(result: Result, metrics: tuple[Metric, ...]) -> dict[str, Interval]:
    """Of one run, from one bootstrap."""
    intervals = {metric.name: NO_INTERVAL for metric in metrics}
    if result.right is None:
        return intervals
    progress.step(_("Estimating the intervals"))
    of_accuracy = tuple(wilson(result.right.sum(), len(result.evaluation)).tolist())
    intervals |= {metric.name: of_accuracy for metric in (Metric("accuracy"), *_equal_to_accuracy(result))}
    same = {each: each for each in metrics}
    if result.settings.beta == 1:
        same |= {each: Metric("f1", each.average) for each in metrics if each.figure == "f_beta" and each.average}
    wanted = [each for each in dict.fromkeys(same.values()) if intervals.get(each.name, NO_INTERVAL) is NO_INTERVAL]
    if wanted := [each for each in wanted if not np.isnan(result.value(each))]:
        sample, figures = sample_of([[result]], wanted)
        resampled = np.concatenate([[figure(tally) for figure in figures] for (tally,) in bootstrap(sample)], axis=-1)
        lopsided = cache(lopsidedness)
        for metric, values in zip(wanted, resampled, strict=True):
            intervals[metric.name] = _widened_interval(result, metric, values, lopsided)
    return {metric.name: intervals.get(same[metric].name, NO_INTERVAL) for metric in metrics}


def sample_of(
    systems: Sequence[Sequence[Result]], metrics: Sequence[Metric]
) -> tuple[Sample, list[Callable[[Tally], Floats]]]:
    """What to resample for metrics that need no scores, and each of them as a function of a resample."""
    first = systems[0][0]
    summed = {metric: each for metric in metrics if (each := metric.row.per_document)}

    def figure(metric: Metric, tally: Tally) -> Floats:
        return first.compute(metric, tally, tally.totals[..., list(summed).index(metric)] if metric in summed else 0)

    predictions = [[each.model.predicted for each in members if each.model.predicted] for members in systems]
    per_document = [partial(each, first.task) for each in summed.values()]
    sample = Sample(first.evaluation.gold, predictions, len(first.classes), first.evaluation.rows, per_document)
    return sample, [partial(figure, metric) for metric in metrics]


def _equal_to_accuracy(result: Result) -> list[Metric]:
    """One number gets one interval, under whichever name."""
    predicted = result.model.predicted
    one_each = predicted and not result.evaluation.multi_label and (predicted.per_document == 1).all()
    if not (one_each and result.included.all()):
        return []
    return [Metric("recall", "weighted"), *(Metric(rate, "micro") for rate in AVERAGED_RATES)]


def _widened_interval(
    result: Result, metric: Metric, resampled: Floats, lopsided: Callable[[Counts], Floats]
) -> Interval:
    counts, value, (how, rate) = result.counts, result.value(metric), (metric.average, metric.figure)
    assert counts
    if metric.row.macro_of:
        how, rate, weights = "macro", metric.row.macro_of, np.sign(counts.support)
    elif metric.row.overall:
        return bootstrap_interval(value, resampled, (0, 0), metric.row.bounds)
    elif how in (None, "micro"):
        pooled = result.included if how else np.arange(len(result.classes)) == result.evaluation.positive
        how, counts, weights = "micro", counts.pooled(pooled), np.array(1)
    else:
        weights = counting.class_weights(counts.support, how, result.included)
    shares = weights / weights.sum()
    interval = bootstrap_interval(value, resampled, small_class_margin(lopsided(counts), rate, shares))
    return NO_INTERVAL if is_too_biased(counts, how, rate, shares, interval) else interval


def interval_of(judged: Result | System, metric: Metric, alone: bool = False) -> Interval:
    """Of any metric that `value` knows. `alone` where the others' will not be wanted, which otherwise come with it."""
    if len(judged.runs) > 1:
        values = [run.value(metric) for run in judged.runs]
        intervals = [interval_of(run, metric, alone) for run in judged.runs]
        return tuple(_over_runs(judged, metric, judged.value(metric), values, intervals).tolist())
    (result,) = judged.runs
    if metric.average is None and metric.figure in CLASS_FIGURES:
        return tuple(class_intervals(result)[metric.figure][result.evaluation.positive].tolist())
    if metric.figure in CURVE_FIGURES:
        return NO_INTERVAL
    return (_intervals(result, (metric,)) if alone else overall_intervals(result)).get(metric.name, NO_INTERVAL)


def class_interval_of(judged: Result | System, figure: str) -> Floats:
    """A (low, high) by class code."""
    if figure not in CLASS_FIGURES:
        return np.full((len(judged.classes), 2), np.nan)
    intervals = [class_intervals(run)[figure] for run in judged.runs]
    if len(intervals) == 1:
        return intervals[0]
    values = [run.per_class(figure) for run in judged.runs]
    return _over_runs(judged, Metric(figure), judged.per_class(figure), values, intervals)


def _over_runs(judged: Result | System, metric: Metric, value: Any, values: Any, intervals: Any) -> Floats:
    sizes = np.array([len(run.evaluation) for run in judged.runs], dtype=float)
    return interval_over_runs(np.array(value), np.array(values), np.array(intervals), sizes, metric.row.bounds)


def why_no_interval(metric: Metric) -> str:
    """For a figure that is defined and has no interval. For a class's figure, give a metric without an average."""
    if metric.figure in CURVE_FIGURES:
        return _("No interval: of the curve figures, only a class's AUC has one.")
    if metric.average and metric.figure == "precision":
        return _("No interval: too many classes are predicted only a few times for one to be trusted.")
    if metric.average:
        return _("No interval: too many classes have only a few documents for one to be trusted.")
    return _("No interval: resampling these documents never changes the figure.")
