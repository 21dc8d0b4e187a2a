"""A model's curves. They are the costly part, and no threshold or β changes them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats
from evenpoint.base.i18n import _
from evenpoint.data.labels import Labels
from evenpoint.data.scores import Scores
from evenpoint.metrics.curves import CURVE_FIGURES, Curve, sweep

T = TypeVar("T")
R = TypeVar("R")
FEWEST_IN_PARALLEL = 200_000  # scores
MOST_PARTS = 4  # more would save memory, but every part is searched for every positive


class Ranking:
    """The curves that one model's scores give, each swept when first asked for."""

    def __init__(self, gold: Labels, scores: Scores, classes: int) -> None:
        self.gold, self.scores, self.classes = gold, scores, classes
        self._micro: dict[bytes, tuple[Curve, dict[str, float]]] = {}

    @cached_property
    def curves(self) -> list[Curve]:
        """By class code."""
        return self.map(self._curve, range(self.classes))

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Work on each class. On threads only where there are enough documents to repay starting them."""
        if self.gold.documents * self.classes < FEWEST_IN_PARALLEL:
            return list(map(work, items))
        return progress.in_parallel(work, items, _("Ranking the scores"))

    @cached_property
    def figures(self) -> dict[str, Floats]:
        """Each curve figure, by class code."""
        figures = {name: [figure(curve) for curve in self.curves] for name, figure in CURVE_FIGURES.items()}
        return {name: np.where(self.ranked, values, np.nan) for name, values in figures.items()}

    @cached_property
    def ranked(self) -> Bools:
        """By class code. A model that scores all its classes on the same documents knows nothing of the others.

        In top-k output, by contrast, a class without a score was always ranked last.
        """
        rows = [column.rows for column in self.scores.columns.values()]
        if rows and all(np.array_equal(each, rows[0]) for each in rows):  # type: ignore[arg-type]
            return np.isin(np.arange(self.classes), list(self.scores.columns))
        return np.ones(self.classes, dtype=bool)

    def micro(self, included: Bools) -> tuple[Curve, dict[str, float]]:
        """One curve over all (document, class) pairs, with its figures."""
        key = included.tobytes()
        if key not in self._micro:
            curve = self._pooled(included)
            self._micro = {key: (curve, {name: figure(curve) for name, figure in CURVE_FIGURES.items()})}
        return self._micro[key]

    def _curve(self, code: int) -> Curve:
        column = self.scores.column(code)
        positives = column.ranking_at(self.gold.members(code))
        return sweep([[column.ranking]], positives, self.gold.documents, column.offset)

    def _pooled(self, included: Bools) -> Curve:
        # A label that is neither gold nor scored here is another model's invention, and adds no pairs.
        known = (self.gold.per_class(self.classes) > 0) & self.ranked
        known[list(self.scores.columns)] = True
        columns = {code: self.scores.column(code) for code in np.flatnonzero(known & included).tolist()}
        values = [column.values for column in columns.values()]
        positives = np.concatenate([[], *(column.at(self.gold.members(code)) for code, column in columns.items())])
        parts = max(min(sum(map(len, values)) // 1_000_000, MOST_PARTS), 1)
        return sweep([values[start::parts] for start in range(parts)], positives, self.gold.documents * len(columns))
