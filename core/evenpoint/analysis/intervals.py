"""How sure one model's figures are: 95% intervals, and why some have none."""

import numpy as np

from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.base import progress
from evenpoint.base.arrays import Floats, run_starts
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Evaluation
from evenpoint.metrics import counts as counting
from evenpoint.metrics.counts import AVERAGED_RATES, AVERAGES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import FIGURES, OVERALL_FIGURES
from evenpoint.metrics.resampling import bootstrap
from evenpoint.metrics.uncertainty import (
    NO_INTERVAL,
    auc_interval,
    bootstrap_interval,
    delong_error,
    is_too_biased,
    rate_interval,
    small_class_margin,
    wilson,
)

Interval = tuple[float, float]
CLASS_FIGURES = [name for name, row in FIGURES.items() if row.interval and not row.overall]
_AVERAGED = [Metric(rate, how) for how in AVERAGES for rate in AVERAGED_RATES]


def has_repeats(evaluation: Evaluation) -> bool:
    """Several runs over the same documents. Their answers are not independent, as every method here assumes."""
    return not run_starts(evaluation.rows).all()


@memoised
def class_intervals(result: Result) -> dict[str, Floats]:
    """For each of `CLASS_FIGURES`, a (low, high) by class code."""
    intervals = dict.fromkeys(CLASS_FIGURES, np.full((len(result.classes), 2), np.nan))
    if has_repeats(result.evaluation):
        return intervals
    if counts := result.counts:
        intervals |= {rate: rate_interval(counts, rate) for rate in ("precision", "recall", "f1")}
    if result.ranking:
        errors = np.array(progress.in_parallel(delong_error, result.ranking.curves))
        negatives = len(result.evaluation) - result.support
        intervals["roc_auc"] = auc_interval(result.per_class("roc_auc"), errors, result.support, negatives)
    return intervals


@memoised
def overall_intervals(result: Result) -> dict[str, Interval]:
    """By `Metric.name`: accuracy, the other overall figures, and the averaged P, R and F."""
    metrics = [*(Metric(name) for name, row in OVERALL_FIGURES.items() if row.interval), *_AVERAGED]
    if result.evaluation.positive is not None:
        metrics.append(Metric("f_beta"))
    intervals = dict.fromkeys([metric.name for metric in metrics], NO_INTERVAL)
    evaluation, predicted = result.evaluation, result.model.predicted
    if predicted is None or result.right is None or has_repeats(evaluation):
        return intervals
    progress.step(_("Estimating the intervals"))
    of_accuracy = tuple(wilson(result.right.sum(), len(evaluation)).tolist())
    intervals |= {metric.name: of_accuracy for metric in (Metric("accuracy"), *_equal_to_accuracy(result))}
    wanted = [each for each in metrics if intervals[each.name] is NO_INTERVAL and not np.isnan(result.value(each))]
    resamples = bootstrap(evaluation.gold, [predicted], len(result.classes))
    resampled = np.concatenate([[result.compute(each, counts) for each in wanted] for (counts,) in resamples], axis=-1)
    return intervals | {
        each.name: _widened_interval(values, result, each) for each, values in zip(wanted, resampled, strict=True)
    }


def _equal_to_accuracy(result: Result) -> list[Metric]:
    """One number gets one interval, under whichever name."""
    predicted = result.model.predicted
    if (
        result.evaluation.multi_label
        or not result.included.all()
        or not predicted
        or (predicted.per_document != 1).any()
    ):
        return []
    return [Metric("recall", "weighted"), *(Metric(rate, "micro") for rate in AVERAGED_RATES)]


def _widened_interval(resampled: Floats, result: Result, metric: Metric) -> Interval:
    counts, value, (how, rate) = result.counts, result.value(metric), (metric.average, metric.figure)
    assert counts
    if metric.row.macro_of:
        how, rate, weights = "macro", metric.row.macro_of, np.sign(counts.support)
    elif metric.row.overall:
        return bootstrap_interval(value, resampled, np.zeros(2), metric.row.bounds[0])
    elif how in (None, "micro"):
        pooled = result.included if how else np.arange(len(result.classes)) == result.evaluation.positive
        how, counts, weights = "micro", counts.pooled(pooled), np.array(1)
    else:
        weights = counting.class_weights(counts.support, how, result.included)
    shares = weights / weights.sum()
    interval = bootstrap_interval(value, resampled, small_class_margin(counts, rate, shares))
    return NO_INTERVAL if is_too_biased(counts, how, rate, shares, interval) else interval


def interval_of(result: Result, metric: Metric) -> Interval:
    """Of any metric that `Result.value` knows."""
    if metric.average is None and metric.figure in CLASS_FIGURES:
        return tuple(class_intervals(result)[metric.figure][result.evaluation.positive].tolist())
    return NO_INTERVAL if metric.figure in CURVE_FIGURES else overall_intervals(result).get(metric.name, NO_INTERVAL)


def why_no_interval(result: Result, metric: Metric) -> str:
    """For a figure that is defined and has no interval. For a class's figure, give a metric without an average."""
    if has_repeats(result.evaluation):
        return _("No interval: the same documents are counted once for each run. See each run under Groups.")
    if metric.figure in CURVE_FIGURES:
        return _("No interval: of the curve figures, only a class's AUC has one.")
    if metric.average and metric.figure == "precision":
        return _("No interval: too many classes are predicted only a few times for one to be trusted.")
    if metric.average:
        return _("No interval: too many classes have only a few documents for one to be trusted.")
    return _("No interval: resampling these documents never changes the figure.")
