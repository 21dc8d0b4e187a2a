"""How far annotators agree. A vote is one annotator's class for one document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Floats, Ints, pair_keys, ranges, ratio, run_starts
from evenpoint.base.progress import step

UNDEFINED = (np.nan, np.nan)


@dataclass(frozen=True)
class Coefficient:
    value: float
    interval: tuple[float, float] = UNDEFINED  # 95%


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs of annotators who share a document, in the order (0, 1), (0, 2), (1, 2)."""

    a: Ints
    b: Ints
    shared: Ints
    agreement: Floats
    kappa: Floats


@dataclass(frozen=True, eq=False)
class Votes:
    """Sorted by document and then by annotator. An annotator votes once on a document, or not at all."""

    documents: int
    classes: int
    rows: Ints
    annotators: Ints
    codes: Ints

    @cached_property
    def per_document(self) -> Ints:
        return np.bincount(self.rows, minlength=self.documents)

    @cached_property
    def tally(self) -> tuple[Ints, Ints, Ints]:
        """(document, class, votes), sorted."""
        keys, counts = np.unique(pair_keys(self.rows, self.codes), return_counts=True)
        return keys >> 32, keys & 0xFFFFFFFF, counts

    @cached_property
    def _compared(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The tally of the documents that have two votes or more, renumbered, and their numbers of votes."""
        rows, codes, counts = self.tally
        several = self.per_document > 1
        keep = several[rows]
        return (np.cumsum(several) - 1)[rows[keep]], codes[keep], counts[keep], self.per_document[several]

    @property
    def compared(self) -> int:
        return len(self._compared[3])

    @cached_property
    def observed(self) -> float:
        """The chance that two votes on one document agree."""
        rows, _codes, counts, sizes = self._compared
        return float(ratio((counts * (counts - 1) / (sizes[rows] - 1)).sum(), sizes.sum()))

    @cached_property
    def krippendorff_alpha(self) -> Coefficient:
        return self._beyond_chance(replacement=False)

    @cached_property
    def fleiss_kappa(self) -> Coefficient:
        """Undefined unless every document has the same number of votes."""
        if len(np.unique(self.per_document[self.per_document > 0])) != 1:
            return Coefficient(np.nan)
        return self._beyond_chance(replacement=True)

    def _beyond_chance(self, replacement: bool) -> Coefficient:
        """1 − observed ÷ expected disagreement. The two coefficients differ only in how chance draws its two votes.

        The interval is the jackknife's over documents, exact and in one pass, taken on the logarithm of that ratio so
        that it never passes 1.
        """
        rows, codes, counts, sizes = self._compared
        documents, total = len(sizes), float(sizes.sum())
        per_class = np.bincount(codes, counts, self.classes)
        own_squares = np.bincount(rows, counts**2, documents)
        differing = (sizes**2 - own_squares) / (sizes - 1)

        def disagreement(differing: Floats, total: Floats | float, squares: Floats) -> Floats:
            return ratio(differing * (total if replacement else total - 1), total**2 - squares)

        whole = float(disagreement(differing.sum(), total, (per_class**2).sum()))
        squares = (per_class**2).sum() - 2 * np.bincount(rows, counts * per_class[codes], documents) + own_squares
        without = disagreement(differing.sum() - differing, total - sizes.astype(np.float64), squares)
        if documents < 3 or not np.isfinite(without).all() or not whole > 0 or np.ptp(without) < 1e-15:
            return Coefficient(1 - whole)
        reach = _t_975(documents - 1) * np.sqrt((documents - 1) * without.var()) / whole
        return Coefficient(1 - whole, (max(1 - whole * float(np.exp(reach)), -1), 1 - whole * float(np.exp(-reach))))

    @cached_property
    def per_class(self) -> tuple[Ints, Floats, Floats]:
        """Votes; the chance that a second vote agrees with one for the class; alpha of the class against the rest."""
        rows, codes, counts, sizes = self._compared
        votes, total = np.bincount(codes, counts, self.classes), sizes.sum()
        agreeing = np.bincount(codes, counts * (counts - 1) / (sizes[rows] - 1), self.classes)
        alpha = 1 - ratio((votes - agreeing) * (total - 1), votes * (total - votes))
        return np.bincount(self.codes, minlength=self.classes), ratio(agreeing, votes), alpha

    @cached_property
    def disputes(self) -> tuple[Ints, Ints, Ints]:
        """Two classes and the number of documents that got both, the commonest first."""
        rows, codes, _counts = self.tally
        first, second = _pairs_within(rows)
        keys, counts = np.unique(pair_keys(codes[first], codes[second]), return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return keys[order] >> 32, keys[order] & 0xFFFFFFFF, counts[order]

    @cached_property
    def pairs(self) -> Pairs:
        """Cohen's kappa, each pair on the documents that both labelled."""
        parts = [self._pairs_from(annotator) for annotator in np.unique(self.annotators).tolist()]
        return Pairs(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def _pairs_from(self, annotator: int) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        step()
        own = np.flatnonzero(self.annotators == annotator)
        later = self._ends[self.rows[own]] - own - 1
        theirs = ranges(own + 1, later)
        mine, other = np.repeat(self.codes[own], later), self.annotators[theirs].astype(np.int64)
        shared = np.bincount(other)
        observed = ratio(np.bincount(other, mine == self.codes[theirs]), shared)
        (a_keys, a_counts), (b_keys, b_counts) = (
            np.unique(pair_keys(other, codes), return_counts=True) for codes in (mine, self.codes[theirs])
        )
        both, in_a, in_b = np.intersect1d(a_keys, b_keys, assume_unique=True, return_indices=True)
        chance = ratio(np.bincount(both >> 32, a_counts[in_a] * b_counts[in_b], len(shared)), shared**2)
        met = np.flatnonzero(shared)
        return np.full(len(met), annotator), met, shared[met], observed[met], ratio(observed - chance, 1 - chance)[met]

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.per_document)

    def on(self, row: int) -> slice:
        """Where one document's votes lie."""
        return slice(self._ends[row] - self.per_document[row], self._ends[row])

    @cached_property
    def majority(self) -> tuple[Ints, Ints, Ints]:
        """Per document: the class with the most votes (−1 if there is none), its votes, and the runner-up's."""
        rows, codes, counts = self.tally
        order = np.lexsort((-counts, rows))
        first = run_starts(rows[order])
        second = np.append(False, first[:-1]) & ~first
        winner, most, next_most = np.full(self.documents, -1), *np.zeros((2, self.documents), dtype=np.int64)
        for values, target, at in ((codes, winner, first), (counts, most, first), (counts, next_most, second)):
            target[rows[order[at]]] = values[order[at]]
        return np.where(most > next_most, winner, -1), most, next_most


def _pairs_within(rows: Ints) -> tuple[Ints, Ints]:
    """Every two places that hold the same value of a sorted array."""
    places = np.arange(len(rows))
    later = np.searchsorted(rows, rows, side="right") - places - 1
    return np.repeat(places, later), ranges(places + 1, later)


def _t_975(freedom: int) -> float:
    """Student's quantile by its series in 1/freedom: within 1% from 3 degrees of freedom on."""
    return 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3 + 1.589534 / freedom**4
