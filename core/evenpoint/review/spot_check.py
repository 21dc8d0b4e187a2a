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
    """How many of the sample's labels were wrong."""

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
    """From the sample up to the last document that was answered in it. One left blank before that is a skip.

    A document of the sample that was settled in another queue counts with that decision: leaving such documents out
    would leave out the very ones most likely to be wrong. For the same reason, as large a share of them is left out
    as was skipped of the others.
    """
    rows = _drawn(corrections.original) if sample is None else sample.rows
    own = np.isin(rows, [row for row, decision in corrections.history if decision.queue == KEY])
    decided = np.isin(rows, list(corrections.decided))
    if not own.any():
        return None
    reached = len(rows) if (own | decided).all() else np.flatnonzero(own)[-1] + 1
    rows, own, decided = rows[:reached], own[:reached], decided[:reached]
    answered, elsewhere, skipped = rows[own & decided], rows[~own & decided], int((~decided).sum())
    counted = np.append(answered, elsewhere[: round(len(elsewhere) * len(answered) / (len(answered) + skipped))])
    checked, wrong = len(counted), int(np.isin(counted, list(corrections.changed)).sum())
    if not checked:
        return None
    low, high = wilson(wrong, checked).tolist()
    return ErrorRate(checked, wrong, skipped, (low, high))


def _drawn(corpus: Corpus) -> Ints:
    """The same at every start, so that the sample can be taken up again."""
    labelled = np.flatnonzero(corpus.labelled)
    return np.random.default_rng(0).choice(labelled, min(len(labelled), LONGEST), replace=False)
