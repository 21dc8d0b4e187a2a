"""Each class's two-by-two table, and every figure made of such counts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, ratio
from evenpoint.data.labels import Labels

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Counts:
    """Each class's TP, FP and FN along the last axis. Resamples or thresholds may run along those before it."""

    tp: Ints
    fp: Ints
    fn: Ints
    documents: int

    @classmethod
    def of(cls, gold: Labels, predicted: Labels, classes: int) -> "Counts":
        tp = np.bincount(gold.codes.compress(gold.found_in(predicted)), minlength=classes)
        return cls(tp, predicted.per_class(classes) - tp, gold.per_class(classes) - tp, gold.documents)

    @cached_property
    def tn(self) -> Ints:
        return self.documents - self.tp - self.fp - self.fn

    @cached_property
    def support(self) -> Ints:
        return self.tp + self.fn

    @cached_property
    def predicted(self) -> Ints:
        return self.tp + self.fp

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep a step that several figures share."""
        kept: dict[Hashable, T] = vars(self).setdefault("kept", {})
        return kept[key] if key in kept else kept.setdefault(key, compute())

    def pooled(self, included: Bools) -> "Counts":
        """The tables of some classes added up into one."""
        tp, fp, fn = (cells @ included.astype(cells.dtype) for cells in (self.tp, self.fp, self.fn))
        return Counts(tp, fp, fn, self.documents * int(included.sum()))


def f_beta(counts: Counts, beta: float) -> Floats:
    weighted_hits = (1 + beta**2) * counts.tp
    return ratio(weighted_hits, weighted_hits + beta**2 * counts.fn + counts.fp)


RATES: dict[str, Callable[[Counts, float], Floats]] = {
    "precision": lambda counts, beta: ratio(counts.tp, counts.predicted),
    "recall": lambda counts, beta: ratio(counts.tp, counts.support),
    "f1": lambda counts, beta: f_beta(counts, 1),
    "f_beta": f_beta,
    "tnr": lambda counts, beta: ratio(counts.tn, counts.tn + counts.fp),
    "fpr": lambda counts, beta: ratio(counts.fp, counts.tn + counts.fp),
    "fnr": lambda counts, beta: ratio(counts.fn, counts.support),
}
AVERAGES = ("micro", "macro", "weighted")
AVERAGED_RATES = ("precision", "recall", "f1", "f_beta", "f1_of_averages")


def harmonic_mean(precision: Floats, recall: Floats) -> Floats:
    total = precision + recall
    return 2 * precision * recall / (total + (total == 0))


def class_weights(support: Ints, how: str, included: Bools) -> Ints:
    """What each class weighs in a macro or a weighted mean. Without a gold document, nothing."""
    return (support if how == "weighted" else np.sign(support)) * included


def averaged(counts: Counts, how: str, rate: str, included: Bools, beta: float = 1) -> Floats:
    """A micro, macro or weighted average over the `included` classes."""
    if (how, rate) == ("micro", "f1_of_averages") or (rate, beta) == ("f_beta", 1):
        rate = "f1"  # the same number, which must also round the same way
    if rate == "f1_of_averages":
        return harmonic_mean(*(averaged(counts, how, each, included, beta) for each in ("precision", "recall")))
    if how == "micro":
        return RATES[rate](counts.once((how, included.tobytes()), lambda: counts.pooled(included)), beta)

    def weigh() -> tuple[Ints, Ints]:
        weights = class_weights(counts.support, how, included)
        return weights, weights.sum(axis=-1)

    weights, total = counts.once((how, included.tobytes()), weigh)
    # A class that is never predicted has no precision, and counts as 0.
    values = counts.once((rate, beta), lambda: np.fmax(RATES[rate](counts, beta), 0))
    return counts.once((how, rate, beta, included.tobytes()), lambda: ratio(np.vecdot(values, weights), total))


def _observed_and_chance(counts: Counts) -> tuple[Floats, Floats]:
    """Agreement in a single-label task, both times the number of documents squared."""
    observed = counts.tp.sum(axis=-1) * float(counts.documents)
    return observed, np.vecdot(counts.support, counts.predicted, dtype=float)


def kappa(counts: Counts) -> Floats:
    observed, chance = _observed_and_chance(counts)
    return ratio(observed - chance, float(counts.documents) ** 2 - chance)


def mcc(counts: Counts) -> Floats:
    def spread(totals: Ints) -> Floats:
        unanswered = counts.documents - totals.sum(axis=-1)  # no answer is one more category
        return float(counts.documents) ** 2 - np.vecdot(totals, totals, dtype=float) - unanswered**2.0

    observed, chance = _observed_and_chance(counts)
    return ratio(observed - chance, np.sqrt(spread(counts.support) * spread(counts.predicted)))


def document_f1(gold: Labels, predicted: Labels) -> Floats:
    """Each document's own F1. Two empty sets score 1."""
    shared = gold.where(gold.found_in(predicted)).per_document
    return np.nan_to_num(ratio(2 * shared, gold.per_document + predicted.per_document), nan=1)
