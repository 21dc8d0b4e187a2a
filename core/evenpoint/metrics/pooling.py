"""The micro-averaged curve: one sweep over all (document, class) pairs, without a second copy of all scores."""

import threading

import numpy as np

from evenpoint.base.arrays import Floats, run_starts
from evenpoint.data.scores import ABSENT
from evenpoint.metrics.curves import Curves

FEWEST_SORTED = 2_000_000  # scores at a time
MOST_PARTS = 8  # more would save memory, but every part is searched for every positive
_LOOKED_UP_AT_ONCE = 8192


class Pool:
    """Takes scores in any order and from any thread, and counts how many reach and pass each positive's score.

    Sorting values and then looking the positives up is several times faster than sorting indices.
    """

    @np.errstate(over="ignore")  # nothing passes the largest number
    def __init__(self, positives: Floats, pairs: int) -> None:
        """`positives` are the positives' scores, `ABSENT` where not given."""
        positives = np.sort(positives)
        first = np.flatnonzero(run_starts(positives))
        # Ascending: all pairs; then for each positive's score, those that reach it and those that pass it.
        self._levels = np.full(2 * len(first) + 1, ABSENT)
        self._levels[1::2] = positives[first]
        self._levels[2::2] = np.nextafter(self._levels[1::2], np.inf)
        self._found = np.append(len(positives) - first, 0)  # positives at each score or above
        self._thresholds, self._reached = np.full_like(self._levels, np.inf), np.zeros(len(self._levels), np.int64)
        self._pairs, self._lock = pairs, threading.Lock()
        self._waiting, self._waiting_size = list[Floats](), 0

    def add(self, scores: Floats) -> None:
        with self._lock:
            self._waiting.append(scores)
            self._waiting_size += len(scores)
            if self._waiting_size < max(FEWEST_SORTED, self._pairs / MOST_PARTS):
                return
            part, self._waiting, self._waiting_size = self._waiting, [], 0
        self._count_part(part)

    def add_sorted(self, ascending: Floats) -> None:
        """Most scores lie below most positives. Those are counted as they stand, and only the rest is sorted again."""
        lowest = min(len(ascending) // 16, len(self._levels) - 1)
        low = int(ascending.searchsorted(self._levels[lowest]))
        self._count(ascending[:low])
        self.add(ascending[low:].copy())

    def curves(self) -> Curves:
        """Once all scores are added. Of one curve."""
        self._count_part(self._waiting)
        thresholds, reached = self._thresholds, self._reached
        if reached[0] < self._pairs:
            unscored = slice(1 + (ABSENT in self._levels[1:2]))
            thresholds[unscored], reached[unscored] = ABSENT, self._pairs
        keep = run_starts(reached)
        keep[1:] &= reached[1:] > 0
        kept = np.flatnonzero(keep)[::-1]
        tp = self._found[kept // 2]
        return Curves(thresholds[kept], tp, reached[kept] - tp, np.array([0, len(kept)]))

    def _count_part(self, part: list[Floats]) -> None:
        ascending = np.concatenate([[], *part])
        part.clear()
        ascending.sort()
        self._count(ascending)

    def _count(self, ascending: Floats) -> None:
        levels = int(self._levels.searchsorted(ascending[-1], "right")) if len(ascending) else 0  # that any reaches
        for start in range(0, levels, _LOOKED_UP_AT_ONCE):
            some = slice(start, min(start + _LOOKED_UP_AT_ONCE, levels))
            low, high = ascending.searchsorted(self._levels[some][[0, -1]])  # a short stretch is searched faster
            below = ascending[low:high].searchsorted(self._levels[some]) + low
            with self._lock:
                np.minimum(self._thresholds[some], ascending[below], out=self._thresholds[some])
                self._reached[some] += len(ascending) - below
