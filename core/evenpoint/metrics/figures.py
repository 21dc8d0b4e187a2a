"""The table of figures: what each is called, means and applies to, and how it and its interval are computed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Floats, ratio
from evenpoint.base.i18n import N_
from evenpoint.data.labels import Labels
from evenpoint.metrics.counts import Counts, averaged, document_f1, kappa, mcc
from evenpoint.metrics.ordinal import distances, quadratic_kappa


@dataclass(frozen=True, eq=False)
class Task:
    """What a figure may need to know besides the labels."""

    classes: int
    multi_label: bool
    one_prediction: bool = True  # at most; thresholds may give a document several labels
    steps: int = 0  # of the scale, if the classes are ordered


@dataclass(frozen=True)
class Figure:
    """A row of the table. A class's figure is computed by its namesake in `RATES` or `CURVE_FIGURES`."""

    title: str
    meaning: str
    formula: str = ""  # what is in braces is filled in with the data's numbers
    interval: Literal["wilson", "auc", "bootstrap"] | None = None
    # An overall figure's function of the classes' counts, and of the sum of `per_document` over the documents.
    overall: Callable[[Counts, Floats, Task], Floats] | None = None
    per_document: Callable[[Task, Labels, Labels], ArrayLike] | None = None  # given gold and predicted
    applies: Callable[[Task], bool] = lambda task: True
    macro_of: str | None = None  # the rate that it averages, whose small classes then widen its interval
    bounds: tuple[float, float] = (0.0, 1.0)
    lower_is_better: bool = False


def mean_over_documents(counts: Counts, total: Floats, task: Task) -> Floats:
    return ratio(total, counts.documents)


def _one_label_each(task: Task) -> bool:
    return task.one_prediction and not task.multi_label


def on_a_scale(task: Task) -> bool:
    return task.steps > 0 and task.one_prediction


# fmt: off
FIGURES = {
    "precision": Figure(
        N_("Precision"), N_("Of the documents predicted as a class, the share that belong to it."),
        "{TP} / ({TP} + {FP})", "wilson"),
    "recall": Figure(
        N_("Recall"), N_("Of a class's documents, the share that were found. Also called TPR or sensitivity."),
        "{TP} / ({TP} + {FN})", "wilson"),
    "f1": Figure(
        "F1", N_("The harmonic mean of precision and recall. Averaged, it is the mean of the classes' F1."),
        "2 × {TP} / (2 × {TP} + {FP} + {FN})", "wilson"),
    "f_beta": Figure(
        "Fβ", N_("Like F1, with recall counted β times as much as precision."),
        "(1 + {β}²) × {TP} / ((1 + {β}²) × {TP} + {β}² × {FN} + {FP})"),
    "f1_of_averages": Figure(
        N_("F1 of averages"),
        N_("The harmonic mean of averaged precision and averaged recall. Many textbooks call this macro F1."),
        "2 × {P} × {R} / ({P} + {R})"),
    "tnr": Figure(
        "TNR", N_("Of the other classes' documents, the share rightly left out. Also called specificity."),
        "{TN} / ({TN} + {FP})"),
    "fpr": Figure(
        "FPR", N_("Of the other classes' documents, the share wrongly taken in."),
        "{FP} / ({TN} + {FP})", lower_is_better=True),
    "fnr": Figure(
        "FNR", N_("Of a class's documents, the share that were missed."),
        "{FN} / ({TP} + {FN})", lower_is_better=True),
    "roc_auc": Figure(
        "AUC", N_("The area under the ROC curve: the chance that a positive outscores a negative, a tie counting ½."),
        interval="auc"),
    "average_precision": Figure(
        "AP", N_("Average precision, the area under the P-R curve: each gain in recall times its precision.")),
    "bep": Figure("BEP", N_("The break-even point, where precision equals recall.")),
    "eleven_point": Figure(N_("11-point"), N_("The mean of the best precision at a recall of at least 0, 0.1, … 1.")),
    "accuracy": Figure(
        N_("Accuracy"), N_("The share of documents that got exactly their gold labels."),
        "{c} / {n}", "wilson", mean_over_documents,
        lambda task, gold, predicted: gold.equals(predicted)),
    "quadratic_kappa": Figure(
        N_("Quadratic kappa"), N_("Kappa in which a miss weighs its distance squared. 0 is guessing and 1 is perfect."),
        "", "bootstrap", lambda counts, total, task: quadratic_kappa(counts, total, task.steps),
        lambda task, gold, predicted: distances(gold, predicted, task.steps) ** 2, on_a_scale, bounds=(-1.0, 1.0)),
    "mean_absolute_error": Figure(
        N_("Mean absolute error"), N_("By how many steps a prediction misses, on average. Lower is better."),
        "{Σ steps} / {n}", "bootstrap", mean_over_documents,
        lambda task, gold, predicted: distances(gold, predicted, task.steps),
        on_a_scale, bounds=(0.0, np.inf), lower_is_better=True),
    "balanced_accuracy": Figure(
        N_("Balanced accuracy"), N_("The mean of the classes' recall, so that each class counts alike."),
        "", "bootstrap", lambda counts, total, task: averaged(counts, "macro", "recall", np.array(True)),
        applies=lambda task: not task.multi_label, macro_of="recall"),
    "kappa": Figure(
        "Kappa", N_("Cohen's kappa: agreement with the gold labels beyond chance. 0 is guessing and 1 is perfect."),
        "({pₒ} − {pₑ}) / (1 − {pₑ})", "bootstrap", lambda counts, total, task: kappa(counts),
        applies=_one_label_each, bounds=(-1.0, 1.0)),
    "mcc": Figure(
        "MCC", N_("Matthews correlation between predicted and gold labels. 0 is guessing and 1 is perfect."),
        "({pₒ} − {pₑ}) / √((1 − {Σ predicted²})(1 − {Σ gold²}))", "bootstrap", lambda counts, total, task: mcc(counts),
        applies=_one_label_each, bounds=(-1.0, 1.0)),
    "hamming_loss": Figure(
        N_("Hamming loss"), N_("The share of all (document, class) decisions that are wrong. Lower is better."),
        "({FP} + {FN}) / ({n} × {k})", "bootstrap",
        lambda counts, total, task: ratio((counts.fp + counts.fn).sum(axis=-1), counts.documents * task.classes),
        applies=lambda task: task.multi_label, lower_is_better=True),
    "document_f1": Figure(
        N_("F1 per document"),
        N_("The mean F1 between each document's gold and predicted labels. Two empty sets score 1."),
        "", "bootstrap", mean_over_documents,
        lambda task, gold, predicted: document_f1(gold, predicted),
        applies=lambda task: task.multi_label),
}
# fmt: on
OVERALL_FIGURES = {name: figure for name, figure in FIGURES.items() if figure.overall}
