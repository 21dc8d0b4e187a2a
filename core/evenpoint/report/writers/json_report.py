"""The JSON report. Its keys are the same in every language."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter, methodcaller
from typing import Any

import msgspec

from evenpoint import __version__
from evenpoint.analysis.abstaining import top_k_accuracy
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.answers import MOST_LISTED, accuracy_by_rule
from evenpoint.analysis.dataset import Dataset
from evenpoint.analysis.findings import findings
from evenpoint.analysis.groups import Groups
from evenpoint.analysis.intervals import class_intervals, overall_intervals
from evenpoint.analysis.probabilities import calibration, hand_till_auc
from evenpoint.analysis.result import Result
from evenpoint.analysis.slices import compare_slices
from evenpoint.metrics.counts import AVERAGED_RATES, AVERAGES, RATES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.report.writers.json_comparison import Json, comparison_json, interval_json
from evenpoint.report.writers.json_texts import checkup_json, explanations_json


def report_json(analysis: Analysis) -> Json:
    return {
        "version": __version__,
        "corpus": corpus_json(analysis.dataset) | checkup_json(analysis),
        "where": analysis.settings.where,
        "models": _models(analysis),
        **comparison_json(analysis),
        "findings": [finding.as_json() for finding in findings(analysis)],
    }


def corpus_json(dataset: Dataset) -> Json:
    corpus, balance, audit = dataset.corpus, dataset.balance, dataset.audit
    return {
        "name": corpus.name,
        "documents": balance.documents,
        "unlabelled": dataset.unlabelled,
        "multi_label": corpus.multi_label,
        "balanced": balance.balanced,
        "imbalance": balance.imbalance,
        "entropy": balance.entropy,
        "majority_accuracy": None if corpus.multi_label else balance.majority_accuracy,
        "leaked": len(audit.leaked) if audit else 0,
        "counts": {name: count for name, count in zip(corpus.classes, balance.counts.tolist(), strict=True) if count},
        "splits": {name: split.documents for name, split in dataset.splits.items()},
    }


def model_json(result: Result) -> Json:
    positive, join = result.evaluation.positive, result.model.join
    return {
        "name": result.name,
        "documents": len(result.evaluation),
        "joined_on": join and join.on,
        "gold_columns": result.evaluation.gold_columns,
        "prediction_columns": result.model.label_columns,
        "score_columns": result.model.score_columns,
        **_answers(result),
        "positive": None if positive is None else result.classes[positive],
        **result.overall,
        **{how: _average(result, how) for how in AVERAGES},
        "classes": _classes(result),
        "confusion": _confusion(result),
    }


def as_json(value: Any) -> str:
    """With numpy's values as plain ones, and `null` for what is undefined."""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=methodcaller("tolist")), indent=0).decode()


def as_python(value: Any) -> Any:
    """What `as_json` holds, as Python's own values."""
    return msgspec.json.decode(as_json(value))


def _models(analysis: Analysis) -> list[Json]:
    for result in analysis.results:
        _compute_together(result)
    return [_all_about(analysis, result) for result in analysis.results]


def _compute_together(result: Result) -> None:
    """Each is kept for when it is asked for. In turn, those that use one core would leave the others idle."""
    with ThreadPoolExecutor(1) as beside:
        beside.submit(result.per_class, "roc_auc")  # should it fail, it does so again when asked
        for figure in (calibration, top_k_accuracy, overall_intervals, attrgetter("confusion")):
            figure(result)


def _all_about(analysis: Analysis, result: Result) -> Json:
    model = _with_uncertainty(result) | analysis.abstaining.figures(result)
    if analysis.settings.slices:
        model["slices"] = list(_slices(analysis, result))
    model |= explanations_json(analysis, result)
    if groups := analysis.groups.get(result.name):
        model["groups"] = {name: _with_uncertainty(each) for name, each in groups.results.items()}
        model["across_groups"] = _across(groups)
    return model


def _with_uncertainty(result: Result) -> Json:
    model = model_json(result)
    by_class = {figure: list(map(interval_json, each.tolist())) for figure, each in class_intervals(result).items()}
    for code in result.listed.tolist():
        intervals = {figure: each[code] for figure, each in by_class.items()}
        model["classes"][result.classes[code]]["intervals"] = intervals
    return model | {
        "intervals": {name: interval_json(interval) for name, interval in overall_intervals(result).items()},
        "hand_till_auc": hand_till_auc(result),
        "calibration": _calibration(result),
    }


def _calibration(result: Result) -> Json | None:
    if (figures := calibration(result)) is None:
        return None
    bins = zip(figures.counts, figures.mean_probability, figures.share_true, strict=True)
    return {
        "expected_calibration_error": figures.expected_error,
        "brier": figures.brier,
        "log_loss": figures.log_loss,
        "bins": [{"count": count, "probability": probability, "true": true} for count, probability, true in bins],
    }


def _slices(analysis: Analysis, result: Result) -> Iterator[Json]:
    for (name, where), each in zip(analysis.settings.slices, compare_slices(analysis, result), strict=True):
        figures = each and {
            "documents": len(each.inside.evaluation),
            "metric": each.metric.name,
            "value": each.inside.value(each.metric),
            "rest": each.rest.value(each.metric),
            "difference_interval": each.interval,
        }
        yield {"name": name, "where": where, **(figures or {})}


def _across(groups: Groups) -> Json:
    spreads = {name: groups.spread(groups.pooled.own(name)) for name in ("precision", "recall", "f1", "accuracy")}
    return {
        **{name: mean for name, (mean, _deviation) in spreads.items()},
        "f1_of_averages": groups.f1_of_averages,
        "standard_deviation": {name: deviation for name, (_mean, deviation) in spreads.items()},
    }


def _answers(result: Result) -> Json:
    if (answers := result.model.answers) is None:
        return {"answers": None}
    unread = answers.unread(MOST_LISTED, result.evaluation.multi_label)
    return {
        "answers": answers.counts(),
        "accuracy_by_answer_rule": accuracy_by_rule(result),
        "unread_answers": [{"answer": answer, "documents": len(rows)} for answer, rows in unread],
    }


def _average(result: Result, how: str) -> Json:
    figures = [name for name in (*AVERAGED_RATES, *CURVE_FIGURES) if (how, name) != ("micro", "f1_of_averages")]
    return {figure: result.average(how, figure) for figure in figures}


def _classes(result: Result) -> Json:
    counts, undefined = result.counts, [None] * len(result.classes)
    columns = {
        "support": result.support.tolist(),
        **{cell: getattr(counts, cell).tolist() if counts else undefined for cell in ("tp", "fp", "fn", "tn")},
        **{figure: result.per_class(figure).tolist() for figure in (*RATES, *CURVE_FIGURES)},
    }
    return {
        result.classes[code]: {
            **{key: column[code] for key, column in columns.items()},
            "threshold": result.model.thresholds.get(code),
        }
        for code in result.listed.tolist()
    }


def _confusion(result: Result) -> Json | None:
    if (confusion := result.confusion) is None:
        return None
    names = (*result.classes, "")  # the empty name stands for no label
    matrix: Json = {}
    cells = (confusion.gold.tolist(), confusion.predicted.tolist(), confusion.counts.tolist())
    for gold, predicted, count in zip(*cells, strict=True):
        matrix.setdefault(names[gold], {})[names[predicted]] = count
    return matrix
