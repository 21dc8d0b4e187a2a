"""Which class was predicted in place of which. Only filled cells are kept."""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, ranges, ratio
from evenpoint.data.labels import NO_LABEL, Labels


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix, as cells sorted by gold, then predicted. The code `classes` stands for no label."""

    classes: int
    gold: Ints
    predicted: Ints
    counts: Ints

    @classmethod
    def of(cls, gold: Labels, predicted: Labels, classes: int) -> "Confusion":
        _rows, gold_codes, predicted_codes = entries(gold, predicted, classes)
        keys: Ints = gold_codes.astype("int32" if classes < 2**15 else "int64")  # narrow keys sort twice as fast
        cells, counts = np.unique(keys * (classes + 1) + predicted_codes, return_counts=True)
        by_gold, by_predicted = np.divmod(cells, classes + 1, dtype=np.int64)
        return cls(classes, by_gold, by_predicted, counts)

    @property
    def gold_totals(self) -> Ints:
        return np.bincount(self.gold, self.counts, self.classes + 1).astype(np.int64)

    @property
    def predicted_totals(self) -> Ints:
        return np.bincount(self.predicted, self.counts, self.classes + 1).astype(np.int64)

    @property
    def share_of_gold(self) -> Floats:
        return ratio(self.counts, self.gold_totals[self.gold])

    @property
    def share_of_predicted(self) -> Floats:
        return ratio(self.counts, self.predicted_totals[self.predicted])

    @property
    def is_error(self) -> Bools:
        return self.gold != self.predicted

    def count(self, gold: int, predicted: int) -> int:
        start, end = np.searchsorted(self.gold, [gold, gold + 1])
        return int(self.counts[start:end][self.predicted[start:end] == predicted].sum())

    def worst_first(self) -> Ints:
        """The cells off the diagonal, fullest first."""
        errors = np.flatnonzero(self.is_error)
        return errors[np.argsort(-self.counts[errors], kind="stable")]


def entries(gold: Labels, predicted: Labels, classes: int) -> tuple[Ints, Ints, Ints]:
    """Everything that the matrix counts, as (document, gold class, predicted class).

    A label that was found counts on the diagonal. Each missed label counts once against each label wrongly given to
    that document, or against no label if there is none; and the other way round. With one label a document, that is
    the ordinary matrix.
    """
    if gold.one_each and predicted.one_each:
        return gold.rows, gold.codes, predicted.codes
    if gold.at_most_one and predicted.at_most_one:
        rows: Ints = np.flatnonzero((gold.single != NO_LABEL) | (predicted.single != NO_LABEL))
        return rows, gold.single[rows] % (classes + 1), predicted.single[rows] % (classes + 1)
    found = gold.found_in(predicted)
    hits, missed, extra = gold.where(found), gold.where(~found), predicted.where(~predicted.found_in(gold))
    rows, instead_of, given = pairs_within_documents(_padded(missed, extra, classes), _padded(extra, missed, classes))
    return np.r_[hits.rows, rows], np.r_[hits.codes, instead_of], np.r_[hits.codes, given]


def pairs_within_documents(one: Labels, other: Labels) -> tuple[Ints, Ints, Ints]:
    """Each label of `one` with each label that `other` gives the same document, as (document, code, code)."""
    partners = other.per_document[one.rows]
    starts = (np.cumsum(other.per_document) - other.per_document)[one.rows]
    return np.repeat(one.rows, partners), np.repeat(one.codes, partners), other.codes[ranges(starts, partners)]


def co_occurrence(labels: Labels, classes: int) -> Confusion:
    """How many documents have both classes, for each two different classes."""
    _rows, first, second = pairs_within_documents(labels, labels)
    differ = first != second
    return Confusion.of(Labels.from_codes(first[differ]), Labels.from_codes(second[differ]), classes)


def _padded(labels: Labels, other: Labels, no_label: int) -> Labels:
    """`no_label` added to the documents that only `other` has."""
    lacking = np.flatnonzero((labels.per_document == 0) & (other.per_document > 0))
    codes = np.r_[labels.codes, np.full(len(lacking), no_label)]
    return Labels.from_pairs(labels.documents, np.r_[labels.rows, lacking], codes)
