"""What each figure means, and its formula with this data's numbers filled in."""

import math

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.intervals import CLASS_FIGURES, class_intervals, interval_of, why_no_interval
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Bools
from evenpoint.base.i18n import N_, _
from evenpoint.metrics.curves import CURVE_FIGURES, Curve, eleven_points
from evenpoint.metrics.figures import FIGURES, Task
from evenpoint.report.numbers import shown, shown_interval

AVERAGE_NAMES = {"micro": N_("Micro average"), "macro": N_("Macro average"), "weighted": N_("Weighted average")}
AVERAGE_MEANINGS = {
    "micro": N_("All classes' counts are pooled first, so each document counts alike."),
    "macro": N_("The plain mean over the classes that have gold documents. An undefined precision counts as 0."),
    "weighted": N_("The mean over the classes, each weighted by its number of gold documents."),
}


def formula(figure: str) -> str:
    return FIGURES[figure].formula.replace("{", "").replace("}", "")


def meaning(figure: str) -> str:
    return _lines(_(FIGURES[figure].meaning), formula(figure))


def definitions(analysis: Analysis) -> list[tuple[str, str]]:
    """The terms of a report, each with its meaning."""
    tasks = [result.task for result in analysis.results] or [Task(0, analysis.evaluation.multi_label)]
    intervals = _(
        "Wilson's for accuracy and a class's precision, recall and F1; for its AUC, the wider of DeLong's and "
        "Newcombe's; otherwise a seeded bootstrap. With several runs, it is widened by their scatter."
    )
    return [
        ("TP, FP, FN, TN", _("For one class against the rest: found, wrongly given, missed, and rightly not given.")),
        *(
            (_(row.title), meaning(name).replace("\n", " "))
            for name, row in FIGURES.items()
            if any(map(row.applies, tasks))
        ),
        *((_(AVERAGE_NAMES[how]), _(text)) for how, text in AVERAGE_MEANINGS.items()),
        (
            _("Curves"),
            _("Scores are ranked as given. Equal scores are one threshold, and absent ones tie in last place."),
        ),
        (_("95% interval"), intervals),
        (_("Dash"), _("The figure is undefined. It is never shown as zero.")),
    ]


def explain_class(result: Result, figure: str, code: int) -> str:
    value = result.per_class(figure)[code]
    heading = f"{result.classes[code]} · {figure_title(figure, result.settings.beta)}"
    if math.isnan(value):
        return _lines(heading, _(FIGURES[figure].meaning), _why_undefined(result, figure, code))
    if result.ranking and figure in CURVE_FIGURES:
        working = _on_curve(figure, result.ranking.curves[code], value)
    else:
        working = _on_counts(result, Metric(figure), np.arange(len(result.classes)) == code, value)
    interval = _interval(Metric(figure), class_intervals(result)[figure][code]) if figure in CLASS_FIGURES else ""
    return _lines(heading, _(FIGURES[figure].meaning), working, interval)


def explain(result: Result, metric: Metric) -> str:
    figure, value = metric.figure, result.value(metric)
    if metric.average is None and figure not in result.overall and result.evaluation.positive is not None:
        return explain_class(result, figure, result.evaluation.positive)
    meanings = [_(FIGURES[figure].meaning), _(AVERAGE_MEANINGS[metric.average]) if metric.average else ""]
    if math.isnan(value):
        return _lines(metric.title(result.settings.beta), *meanings, _why_undefined(result, figure))
    interval = _interval(metric, interval_of(result, metric))
    return _lines(metric.title(result.settings.beta), *meanings, _working(result, metric, value), interval)


def _working(result: Result, metric: Metric, value: float) -> str:
    how, figure = metric.average, metric.row.macro_of or metric.figure
    if how == "micro" and result.ranking and figure in CURVE_FIGURES:
        return _on_curve(figure, result.ranking.micro(result.included)[0], value)
    if how == "micro" or figure == "f1_of_averages" or not (how or metric.row.macro_of):
        return _on_counts(result, metric, result.included | (how is None), value)
    values = result.per_class(figure)
    counted = (result.support > 0) & (result.included if how else True)
    counted &= ~np.isnan(values) | (figure not in CURVE_FIGURES)
    weights = result.support[counted] if how == "weighted" else np.ones(counted.sum())
    terms = [
        f"{weight:,} × {shown(each)}" if how == "weighted" else shown(each)
        for weight, each in zip(weights[:4], np.nan_to_num(values[counted]), strict=False)
    ]
    return f"({' + '.join(terms)}{' + …' * (len(weights) > 4)}) / {weights.sum():,.0f} = {shown(value)}"


def _on_counts(result: Result, metric: Metric, classes: Bools, value: float) -> str:
    """The formula, and again with the numbers of these `classes` for its symbols."""
    assert result.counts and result.right is not None
    counts, documents = result.counts.pooled(classes), len(result.evaluation)
    gold, predicted = result.support / documents, result.counts.predicted / documents
    whole = {cell.upper(): getattr(counts, cell) for cell in ("tp", "fp", "fn", "tn")}
    whole |= {"n": documents, "k": result.task.classes, "c": result.right.sum(), "Σ steps": value * documents}
    shares = {"pₒ": result.right.mean(), "pₑ": gold @ predicted, "Σ gold²": gold @ gold}
    shares["Σ predicted²"] = predicted @ predicted + (1 - predicted.sum()) ** 2
    shares |= {rate[0].upper(): result.average(metric.average or "macro", rate) for rate in ("precision", "recall")}
    numbers = {name: shown(each, "count" if name in whole else "rate") for name, each in (whole | shares).items()}
    filled = metric.row.formula.format_map({**numbers, "β": f"{result.settings.beta:g}"})
    return filled and f"{formula(metric.figure)}\n= {filled} = {shown(value)}"


def _on_curve(figure: str, curve: Curve, value: float) -> str:
    if figure == "bep":
        text = _("Positives among the {positives:,} best-scored: {found} / {positives:,} = {value:.3f}")
    elif figure == "eleven_point":
        return f"({' + '.join(f'{each:.2f}' for each in eleven_points(curve))}) / 11 = {shown(value)}"
    else:
        text = _("{value:.3f}, from {positives:,} positives and {negatives:,} negatives")
    found = shown(value * curve.positives, "number")
    return text.format(positives=curve.positives, negatives=curve.negatives, found=found, value=value)


def _interval(metric: Metric, interval: object) -> str:
    ends = shown_interval(interval)
    return _("95% interval: {interval}").format(interval=ends) if ends else why_no_interval(metric)


def _why_undefined(result: Result, figure: str, code: int | None = None) -> str:
    if figure in CURVE_FIGURES and result.ranking is None:
        return _("Undefined: this needs scores, and the model gives only labels.")
    if figure not in CURVE_FIGURES and result.counts is None:
        return _("Undefined: these scores give no predicted labels until a threshold is chosen.")
    if code is None:
        return _("Undefined for these documents: it would divide by zero.")
    if figure == "precision":
        return _("Undefined: this class is never predicted.")
    if figure in CURVE_FIGURES and result.ranking and not result.ranking.ranked[code]:
        return _("Undefined: the model gives no score for this class.")
    if not result.support[code]:
        return _("Undefined: no evaluated document belongs to this class.")
    return _("Undefined: every evaluated document belongs to this class.")


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
