"""A random sample, checked without seeing the predictions, and the corpus's error rate that follows from it."""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.metrics.uncertainty import wilson
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue

KEY = "random"
LONGEST = 10_000  # nobody checks more


@dataclass(frozen=True)
class ErrorRate:
    checked: int
    wrong: int
    skipped: int
    interval: tuple[float, float]  # 95%

    @property
    def share(self) -> float:
        return self.wrong / self.checked


def spot_check(corpus: Corpus) -> Queue:
    about = _("Documents drawn at random, with the predictions hidden. Stop when the estimate is close enough.")
    return Queue(KEY, _drawn(corpus), about)


def error_rate(corrections: Corrections, sample: Queue | None = None) -> ErrorRate | None:
    """From the sample as far as it has been worked through.

    A document of the sample that was settled in another queue counts with that decision: leaving such documents out
    would leave out the very ones most likely to be wrong.
    """
    rows = _drawn(corrections.original) if sample is None else sample.rows
    own = np.isin(rows, [row for row, decision in corrections.history if decision.queue == KEY])
    seen = np.isin(rows, [row for row, _decision in corrections.history])
    unbroken = len(rows) if seen.all() else int(seen.argmin())
    if not own[:unbroken].any():
        return None
    rows = rows[: unbroken if seen.all() else np.flatnonzero(own[:unbroken])[-1] + 1]
    checked, wrong = corrections.count_decided(rows), int(np.isin(rows, list(corrections.changed)).sum())
    if not checked:
        return None
    low, high = wilson(wrong, checked).tolist()
    return ErrorRate(checked, wrong, len(rows) - checked, (low, high))


def _drawn(corpus: Corpus) -> Ints:
    """The same at every start, so that the sample can be taken up again."""
    labelled = np.flatnonzero(corpus.labelled)
    return np.random.default_rng(0).choice(labelled, min(len(labelled), LONGEST), replace=False)
