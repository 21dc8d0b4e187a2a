"""What each figure means, and its formula with this data's numbers filled in."""

import math

import numpy as np

from evenpoint.analysis.intervals import CLASS_FIGURES, class_intervals, interval_of, why_no_interval
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import N_, _
from evenpoint.metrics.counts import Counts
from evenpoint.metrics.curves import CURVE_FIGURES, Curve, eleven_points
from evenpoint.report.numbers import shown, shown_interval

MEANINGS = {
    "precision": N_("Of the documents predicted as a class, the share that belong to it."),
    "recall": N_("Of a class's documents, the share that were found. Also called TPR or sensitivity."),
    "f1": N_("The harmonic mean of precision and recall. Averaged, it is the mean of the classes' F1."),
    "f_beta": N_("Like F1, with recall counted β times as much as precision."),
    "f1_of_averages": N_(
        "The harmonic mean of averaged precision and averaged recall. Many textbooks call this macro F1."
    ),
    "tnr": N_("Of the other classes' documents, the share rightly left out. Also called specificity."),
    "fpr": N_("Of the other classes' documents, the share wrongly taken in."),
    "fnr": N_("Of a class's documents, the share that were missed."),
    "roc_auc": N_("The area under the ROC curve: the chance that a positive outscores a negative, a tie counting ½."),
    "average_precision": N_(
        "Average precision, the area under the P-R curve: each gain in recall times its precision."
    ),
    "bep": N_("The break-even point, where precision equals recall."),
    "eleven_point": N_("The mean of the best precision at a recall of at least 0, 0.1, … 1."),
    "accuracy": N_("The share of documents that got exactly their gold labels."),
    "balanced_accuracy": N_("The mean of the classes' recall, so that each class counts alike."),
    "kappa": N_("Cohen's kappa: agreement with the gold labels beyond chance. 0 is guessing and 1 is perfect."),
    "mcc": N_("Matthews correlation between predicted and gold labels. 0 is guessing and 1 is perfect."),
    "hamming_loss": N_("The share of all (document, class) decisions that are wrong. Lower is better."),
    "document_f1": N_("The mean F1 between each document's gold and predicted labels. Two empty sets score 1."),
}
AVERAGE_NAMES = {"micro": N_("Micro average"), "macro": N_("Macro average"), "weighted": N_("Weighted average")}
AVERAGE_MEANINGS = {
    "micro": N_("All classes' counts are pooled first, so each document counts alike."),
    "macro": N_("The plain mean over the classes that have gold documents. An undefined precision counts as 0."),
    "weighted": N_("The mean over the classes, each weighted by its number of gold documents."),
}
_FORMULAS = {
    "precision": "{TP} / ({TP} + {FP})",
    "recall": "{TP} / ({TP} + {FN})",
    "f1": "2 × {TP} / (2 × {TP} + {FP} + {FN})",
    "f_beta": "(1 + {β}²) × {TP} / ((1 + {β}²) × {TP} + {β}² × {FN} + {FP})",
    "tnr": "{TN} / ({TN} + {FP})",
    "fpr": "{FP} / ({TN} + {FP})",
    "fnr": "{FN} / ({TP} + {FN})",
}


def formula(figure: str) -> str:
    """Empty for a figure that is not made of one class's counts."""
    return _FORMULAS.get(figure, "").replace("{", "").replace("}", "")


def meaning(figure: str) -> str:
    return _lines(_(MEANINGS[figure]), formula(figure))


def explain_class(result: Result, figure: str, code: int) -> str:
    value = result.per_class(figure)[code]
    heading = f"{result.classes[code]} · {figure_title(figure, result.settings.beta)}"
    if math.isnan(value):
        return _lines(heading, _(MEANINGS[figure]), _why_undefined(result, figure, code))
    if result.ranking and figure in CURVE_FIGURES:
        working = _on_curve(figure, result.ranking.curves[code], value)
    else:
        working = _on_counts(result, figure, np.arange(len(result.classes)) == code, value)
    interval = (
        _interval(result, Metric(figure), class_intervals(result)[figure][code]) if figure in CLASS_FIGURES else ""
    )
    return _lines(heading, _(MEANINGS[figure]), working, interval)


def explain(result: Result, metric: Metric) -> str:
    figure, value = metric.figure, result.value(metric)
    if metric.average is None and figure not in result.overall and result.evaluation.positive is not None:
        return explain_class(result, figure, result.evaluation.positive)
    meanings = [_(MEANINGS[figure]), _(AVERAGE_MEANINGS[metric.average]) if metric.average else ""]
    if math.isnan(value):
        return _lines(metric.title(result.settings.beta), *meanings, _why_undefined(result, figure))
    interval = (
        "" if figure in ("hamming_loss", "document_f1") else _interval(result, metric, interval_of(result, metric))
    )
    return _lines(metric.title(result.settings.beta), *meanings, _working(result, metric, value), interval)


def _working(result: Result, metric: Metric, value: float) -> str:
    how, figure, documents = metric.average, metric.figure, len(result.evaluation)
    if how and figure == "f1_of_averages":
        precision, recall = (shown(result.average(how, rate)) for rate in ("precision", "recall"))
        return f"2 × P × R / (P + R) = 2 × {precision} × {recall} / ({precision} + {recall}) = {shown(value)}"
    if how == "micro" and result.ranking and figure in CURVE_FIGURES:
        return _on_curve(figure, result.ranking.micro(result.included)[0], value)
    if how == "micro":
        return _on_counts(result, figure, result.included, value)
    if how or figure == "balanced_accuracy":
        values = result.per_class(figure if how else "recall")
        counted = (result.support > 0) & (result.included if how else True)
        counted &= ~np.isnan(values) | (figure not in CURVE_FIGURES)
        weights = result.support[counted] if how == "weighted" else np.ones(counted.sum())
        terms = [
            f"{weight:,} × {shown(each)}" if how == "weighted" else shown(each)
            for weight, each in zip(weights[:4], np.nan_to_num(values[counted]), strict=False)
        ]
        return f"({' + '.join(terms)}{' + …' * (len(weights) > 4)}) / {weights.sum():,.0f} = {shown(value)}"
    if figure == "accuracy":
        return f"{round(value * documents):,} / {documents:,} = {shown(value)}"
    if figure == "hamming_loss" and (counts := result.counts):
        numbers = f"({counts.fp.sum():,} + {counts.fn.sum():,}) / ({documents:,} × {len(result.listed):,})"
        return f"(FP + FN) / (n × k) = {numbers} = {shown(value, 'number')}"
    if figure == "kappa" and (counts := result.counts):
        seen, chance = (
            shown(result.overall["accuracy"]),
            shown((counts.support / documents) @ (counts.predicted / documents)),
        )
        return f"(pₒ − pₑ) / (1 − pₑ) = ({seen} − {chance}) / (1 − {chance}) = {shown(value)}"
    if figure == "mcc" and (counts := result.counts):
        symbols = _("with c = {right:,} right of n = {documents:,}, and each class's p predicted and t gold documents")
        symbols = symbols.format(right=counts.tp.sum(), documents=documents)
        return f"(c × n − Σ p × t) / √((n² − Σ p²)(n² − Σ t²)) = {shown(value)}\n{symbols}"
    return ""


def _on_counts(result: Result, figure: str, classes: np.ndarray, value: float) -> str:
    assert result.counts
    counts: Counts = result.counts.pooled(classes)
    numbers = {cell.upper(): f"{getattr(counts, cell):,}" for cell in ("tp", "fp", "fn", "tn")}
    filled = _FORMULAS[figure].format_map({**numbers, "β": f"{result.settings.beta:g}"})
    return f"{formula(figure)}\n= {filled} = {shown(value)}"


def _on_curve(figure: str, curve: Curve, value: float) -> str:
    if figure == "bep":
        text = _("Positives among the {positives:,} best-scored: {found} / {positives:,} = {value:.3f}")
    elif figure == "eleven_point":
        return f"({' + '.join(f'{each:.2f}' for each in eleven_points(curve))}) / 11 = {shown(value)}"
    else:
        text = _("{value:.3f}, from {positives:,} positives and {negatives:,} negatives")
    found = shown(value * curve.positives, "number")
    return text.format(positives=curve.positives, negatives=curve.negatives, found=found, value=value)


def _interval(result: Result, metric: Metric, interval: object) -> str:
    ends = shown_interval(interval)
    return _("95% interval: {interval}").format(interval=ends) if ends else why_no_interval(result, metric)


def _why_undefined(result: Result, figure: str, code: int | None = None) -> str:
    if figure in CURVE_FIGURES and result.ranking is None:
        return _("Undefined: this needs scores, and the model gives only labels.")
    if figure not in CURVE_FIGURES and result.counts is None:
        return _("Undefined: these scores give no predicted labels until a threshold is chosen.")
    if code is None:
        return _("Undefined for these documents: it would divide by zero.")
    if figure == "precision":
        return _("Undefined: this class is never predicted.")
    if not result.support[code]:
        return _("Undefined: no evaluated document belongs to this class.")
    return _("Undefined: every evaluated document belongs to this class.")


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
