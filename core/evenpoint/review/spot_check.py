"""A random sample, checked without seeing the predictions, and the corpus's error rate that follows from it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.metrics.annotator_errors import exceed_chance
from evenpoint.metrics.uncertainty import wilson
from evenpoint.readers.columns.names import plain
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue

KEY = "random"
LONGEST = 10_000  # nobody checks more
_WHOSE = re.compile(
    r"(?:annotator|rater|coder|labell?er|worker|batch)(?:id|name|no)?|(?:annotated|labell?ed)by|(?:标注|標註)(?:者|员|員|人|人员)|批次号?"
)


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


@dataclass(frozen=True, eq=False)
class GroupErrors:
    """The sample's wrong labels, for each value of a column."""

    column: str
    groups: list[str]
    checked: Ints
    wrong: list[Ints]  # rows
    worse: Bools  # than the whole sample, beyond chance


def spot_check(corpus: Corpus) -> Queue:
    about = _("Documents drawn at random, with the predictions hidden. Stop when the estimate is close enough.")
    labelled = np.flatnonzero(corpus.labelled)
    # The same at every start, so that the sample can be taken up again.
    return Queue(KEY, np.random.default_rng(0).choice(labelled, min(len(labelled), LONGEST), replace=False), about)


def error_rate(corrections: Corrections, sample: Queue) -> ErrorRate | None:
    counted, wrong, skipped = _count_sample(corrections, sample.rows)
    if not len(counted):
        return None
    low, high = wilson(wrong.sum(), len(counted)).tolist()
    return ErrorRate(len(counted), int(wrong.sum()), skipped, (low, high))


def error_rates_by(corrections: Corrections, sample: Queue, column: str | None = None) -> list[GroupErrors]:
    """For each of the corpus's columns that names an annotator or a batch, and for `column`."""
    counted, wrong, _skipped = _count_sample(corrections, sample.rows)
    found = []
    for name, cells in corrections.original.columns.items():
        if len(counted) and (name == column or _WHOSE.fullmatch(plain(name))):
            codes, groups = pd.factorize(cells.iloc[counted].fillna("").str.strip(), sort=True)
            checked, errors = np.bincount(codes), np.bincount(codes[wrong], minlength=len(groups))
            worse = exceed_chance(errors, checked, checked * wrong.mean(), len(groups))
            rows = [counted[wrong & (codes == code)] for code in range(len(groups))]
            found += [GroupErrors(name, list(groups), checked, rows, worse)] if len(groups) > 1 else []
    return found


def _count_sample(corrections: Corrections, rows: Ints) -> tuple[Ints, Bools, int]:
    """The sample's documents that count, which of them were wrong, and how many were skipped.

    The sample counts up to the last document that was answered in it. One left blank before that is a skip. A document
    that was settled in another queue counts with that decision: leaving such documents out would leave out the very
    ones most likely to be wrong. For the same reason, as large a share of them is left out as was skipped of the
    others.
    """
    own = np.isin(rows, [row for row, decision in corrections.history if decision.queue == KEY])
    decided = np.isin(rows, list(corrections.decided))
    if not own.any():
        return rows[:0], own[:0], 0
    reached = len(rows) if (own | decided).all() else np.flatnonzero(own)[-1] + 1
    rows, own, decided = rows[:reached], own[:reached], decided[:reached]
    answered, elsewhere, skipped = rows[own & decided], rows[~own & decided], int((~decided).sum())
    counted = np.append(answered, elsewhere[: round(len(elsewhere) * len(answered) / (len(answered) + skipped))])
    return counted, np.isin(counted, list(corrections.changed)), skipped
