"""A model's curves. They are the costly part, and no threshold or β changes them."""

from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats
from evenpoint.base.i18n import _
from evenpoint.data.labels import Labels
from evenpoint.data.scores import Scores
from evenpoint.metrics.curves import CURVE_FIGURES, Curve, Curves
from evenpoint.metrics.pooling import Pool
from evenpoint.metrics.selective import GoldRanks
from evenpoint.metrics.sweeps import auc_against_each_class, sweep_classes
from evenpoint.metrics.uncertainty import delong_error

Micro = tuple[Curve, dict[str, float]]
SWEPT_TOGETHER = 1 << 15  # scores; classes with fewer are swept several at a time


class Ranking:
    """The curves that one model's scores give, swept when first asked for."""

    def __init__(self, gold: Labels, scores: Scores, classes: int) -> None:
        self.gold, self.scores, self.classes = gold, scores, classes
        self.support = gold.per_class(classes)
        self._micro: dict[bytes, Micro] = {}

    @cached_property
    def curves(self) -> list[Curve]:
        """By class code."""
        return [curve for curves, _figures in self._swept for curve in curves]

    @cached_property
    def figures(self) -> dict[str, Floats]:
        """By class code: each curve figure, the AUC's `auc_error`, and `auc_against_each` other class."""
        batches = [figures for _curves, figures in self._swept]
        whole = {name: np.concatenate([figures[name] for figures in batches]) for name in batches[0]}
        return {name: np.where(self.ranked, values, np.nan) for name, values in whole.items()}

    @cached_property
    def ranked(self) -> Bools:
        """By class code. A model that scores all its classes on the same documents knows nothing of the others.

        In top-k output, by contrast, a class without a score was always ranked last.
        """
        rows = [column.rows for column in self.scores.columns.values()]
        if rows and all(each is rows[0] or np.array_equal(each, rows[0]) for each in rows):  # type: ignore[arg-type]
            return np.bincount(list(self.scores.columns), minlength=self.classes) > 0
        return np.ones(self.classes, dtype=bool)

    @cached_property
    def gold_ranks(self) -> GoldRanks:
        """Meant for one label a document."""
        return GoldRanks.of(self.gold, self.scores, self._positives)

    @cached_property
    def _positives(self) -> dict[int, Floats]:
        """Each class's scores on its own documents."""
        codes = np.flatnonzero(self.support).tolist()
        return {code: self.scores.column(code).at(self.gold.members(code)) for code in codes}

    def micro(self, included: Bools, alone: bool = False) -> Micro:
        """One curve over all (document, class) pairs, with its figures.

        Sweeping the classes gives it for little more. Where it is wanted `alone`, it takes half as long without them.
        """
        if not alone and not self._micro:
            self._swept  # noqa: B018
        if (key := included.tobytes()) not in self._micro:
            pool, codes = self._pool(included), [code for code in self.scores.columns if included[code]]
            progress.in_parallel(lambda code: pool.add(self.scores.columns[code].values), codes)
            self._micro = {key: _with_figures(pool.curves())}
        return self._micro[key]

    @cached_property
    def _swept(self) -> list[tuple[Curves, dict[str, Floats]]]:
        """Batches of classes with their figures."""
        every = np.ones(self.classes, dtype=bool)
        pool = None if self._micro else self._pool(every)
        weights = self.ranked / np.maximum(self.support, 1)
        present = int(np.count_nonzero(self.support * self.ranked))

        def sweep(codes: list[int]) -> tuple[Curves, dict[str, Floats]]:
            curves, added = sweep_classes(self.gold, self.scores, codes, weights, pool)
            figures = {name: figure(curves) for name, figure in CURVE_FIGURES.items()}
            figures["auc_error"] = delong_error(curves, figures["roc_auc"])
            figures["auc_against_each"] = auc_against_each_class(curves, added, present)
            return curves, figures

        sizes = accumulate(len(self.scores.column(code).ranking) + 1 for code in range(self.classes))
        batches = groupby(enumerate(sizes), lambda so_far: so_far[1] // SWEPT_TOGETHER)
        codes = [[code for code, _size in batch] for _number, batch in batches]
        swept = progress.in_parallel(sweep, codes, _("Ranking the scores"))
        if pool:
            self._micro = {every.tobytes(): _with_figures(pool.curves())}
        return swept

    def _pool(self, included: Bools) -> Pool:
        # A label that is neither gold nor scored here is another model's invention, and adds no pairs.
        known = (self.support > 0) & self.ranked
        known[list(self.scores.columns)] = True
        known &= included
        positives = np.concatenate([[], *(scores for code, scores in self._positives.items() if known[code])])
        return Pool(positives, self.gold.documents * int(known.sum()))


def _with_figures(micro: Curves) -> Micro:
    return next(iter(micro)), {name: figure(micro).item() for name, figure in CURVE_FIGURES.items()}
