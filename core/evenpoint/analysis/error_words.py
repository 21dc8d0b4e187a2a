"""The words that go with a model's errors."""

from functools import cache

import numpy as np

from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.metrics.confusion import entries

MOST_WORDS = 5
MOST_COMPARED = 2000  # documents on either side, so that a cell answers while the pointer is over it


class CellWords:
    """For any cell of a confusion matrix, what sets its documents apart from the rest of their gold class."""

    def __init__(self, result: Result) -> None:
        from evenpoint.text.telling import Background  # SciPy is slow to load

        evaluation, predicted = result.evaluation, result.model.predicted
        assert evaluation.corpus.texts is not None and predicted is not None
        places, self._gold, taken = entries(evaluation.gold, predicted, len(result.classes))
        self._rows, self._cells = evaluation.rows[places], pair_keys(self._gold, taken)
        self._background = Background(evaluation.corpus.texts, np.empty(0, dtype=int))
        self.of = cache(self._find)

    def _find(self, gold: int, predicted: int) -> list[str]:
        """The strongest first."""
        inside = np.unique(self._rows[self._cells == gold << 32 | predicted])
        inside, rest = _thin(inside), _thin(np.setdiff1d(self._rows[self._gold == gold], inside))
        return self._background.narrowed(np.append(inside, rest)).telling_words(inside, MOST_WORDS)


cell_words = memoised(CellWords)


def _thin(rows: Ints) -> Ints:
    return rows[:: len(rows) // MOST_COMPARED + 1]
