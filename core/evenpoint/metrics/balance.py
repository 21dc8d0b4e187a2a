"""How evenly a corpus's documents spread over its classes."""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Floats, Ints, ratio

MOST_IMBALANCE = 2
MOST_VARIATION = 0.15


@dataclass(frozen=True, eq=False)
class Balance:
    """The classes' sizes, and the figures of how even they are."""

    counts: Ints
    documents: int

    @property
    def shares(self) -> Floats:
        """Of the documents. With several labels a document, they add up to more than 1."""
        return ratio(self.counts, self.documents)

    @property
    def largest(self) -> int:
        return int(self.counts.argmax())

    @property
    def smallest(self) -> int:
        return int(np.flatnonzero(self.counts == self._present.min())[0])

    @property
    def imbalance(self) -> float:
        """Largest ÷ smallest."""
        return float(ratio(self._present.max(), self._present.min()))

    @property
    def variation(self) -> float:
        """The counts' coefficient of variation."""
        return float(ratio(self._present.std(), self._present.mean()))

    @property
    def entropy(self) -> float:
        """1 when all classes are the same size, near 0 when one has nearly everything."""
        shares = ratio(self._present, self._present.sum())
        return float(ratio(-(shares * np.log(shares)).sum(), np.log(len(shares))))

    @property
    def majority_accuracy(self) -> float:
        return float(ratio(self._present.max(), self.documents))

    @property
    def balanced(self) -> bool:
        # Rounded so that a variation of exactly the limit is within it.
        return self.imbalance <= MOST_IMBALANCE and round(self.variation, 12) <= MOST_VARIATION

    @property
    def _present(self) -> Ints:
        """A class without documents is not part of the corpus."""
        return self.counts[self.counts > 0] if self.counts.any() else np.zeros(1, dtype=np.int64)


def length_bins(lengths: Ints) -> tuple[Ints, Ints]:
    """Edges at 1, 2, 5, 10, 20… that span the lengths, and the bin of each length."""
    edges = np.r_[0, np.outer(10 ** np.arange(11, dtype=np.int64), [1, 2, 5]).ravel()]
    bins = np.searchsorted(edges, lengths, side="right") - 1
    return edges[bins.min() : bins.max() + 2], bins - bins.min()
