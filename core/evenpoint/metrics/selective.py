"""Selective classification: accuracy where a model answers only when sure, and top-k accuracy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints, ratio, run_starts
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ABSENT, Scores

TOP_K = (2, 3, 5)


@dataclass(frozen=True, eq=False)
class CoverageCurve:
    """At each distinct top score, highest first: how many documents reach it, and how many of those are right."""

    thresholds: Floats
    answered: Ints
    right: Ints
    documents: int

    @classmethod
    def of(cls, confidence: Floats, right: Bools) -> "CoverageCurve":
        """A document without a score is never answered."""
        scored = np.isfinite(confidence)
        ordered, of_right = np.sort(confidence[scored]), np.sort(confidence[scored & right])
        starts = np.flatnonzero(run_starts(ordered))[::-1]
        thresholds = ordered[starts]
        return cls(thresholds, len(ordered) - starts, len(of_right) - np.searchsorted(of_right, thresholds), len(right))

    @property
    def coverage(self) -> Floats:
        return self.answered / self.documents

    @property
    def accuracy(self) -> Floats:
        return ratio(self.right, self.answered)

    def at(self, threshold: float) -> tuple[int, int]:
        """The documents answered, and those answered rightly."""
        place = len(self.thresholds) - int(np.searchsorted(self.thresholds[::-1], threshold)) - 1
        return (int(self.answered[place]), int(self.right[place])) if place >= 0 else (0, 0)

    def threshold_for(self, accuracy: float) -> float:
        """The one that answers the most documents at this accuracy or more. NaN if there is none."""
        enough = np.flatnonzero(self.accuracy >= accuracy)
        return float(self.thresholds[enough[-1]]) if len(enough) else np.nan


@dataclass(frozen=True, eq=False)
class GoldRanks:
    """Where each document's one gold class stands among its scores."""

    own: Floats  # the gold class's score, or `ABSENT`
    above: Ints  # how many scores are higher than its own
    level: Ints  # how many equal it, itself included

    @classmethod
    def of(cls, gold: Labels, scores: Scores, of_members: Mapping[int, Floats]) -> "GoldRanks":
        """`of_members` are each class's scores on its own documents."""
        own, (above, level) = np.full(gold.documents, ABSENT), np.zeros((2, gold.documents), dtype=np.uint16)
        for code, values in of_members.items():
            own[gold.members(code)] = values
        for column in scores.columns.values():
            progress.step()
            rows, values = column.index, column.values
            above[rows] += values > own[rows]
            level[rows] += values == own[rows]
        return cls(own, above, level)


def top_k_accuracy(ranks: GoldRanks, scores: Scores, classes: int) -> dict[int, float]:
    """The share whose gold class is among the k best scored. Ties share their credit, and absent scores tie last.

    Only for k below the number of classes, and up to as many scores as any document has.
    """
    given = np.zeros(scores.documents, dtype=np.uint16)
    for column in scores.columns.values():
        given[column.index] += 1
    tied = np.maximum(np.where(ranks.level, ranks.level, classes - ranks.above), 1)
    wanted = [k for k in TOP_K if k < classes and k <= given.max(initial=0)]
    return {k: float(((k - np.minimum(ranks.above, k)).clip(max=tied) / tied).mean()) for k in wanted}
