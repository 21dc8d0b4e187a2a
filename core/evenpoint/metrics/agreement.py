"""How far annotators agree. A vote is one annotator's class for one document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Floats, Ints, pair_keys, ranges, ratio, run_starts
from evenpoint.base.progress import step
from evenpoint.data.labels import Labels
from evenpoint.metrics.uncertainty import NO_INTERVAL, Interval


@dataclass(frozen=True)
class Coefficient:
    """A measure of agreement, with its interval."""

    value: float
    interval: Interval = NO_INTERVAL  # 95%


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs of annotators who share a document, in the order (0, 1), (0, 2), (1, 2)."""

    a: Ints
    b: Ints
    shared: Ints
    agreement: Floats
    kappa: Floats  # on a scale, weighted by the square of the distance


@dataclass(frozen=True, eq=False)
class ClassAgreement:
    """Agreement on whether a document has a class, for each class."""

    votes: Ints
    agreement: Floats  # the chance that a second vote has the class if one has
    alpha: Floats
    pooled_alpha: float  # of all those questions together


@dataclass(frozen=True, eq=False)
class Votes:
    """Who gave which class to which document, sorted by document and then by annotator.

    An annotator votes once on a document, or not at all. Where nothing says whose the votes are, all are annotator 0's.
    """

    documents: int
    classes: int
    rows: Ints
    annotators: Ints
    codes: Ints
    steps: Ints | None = None  # each class's place, if they make a scale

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
        """Ordinal on a scale, else nominal."""
        return self._beyond_chance(*self._distances(self.steps), replacement=False)

    @cached_property
    def fleiss_kappa(self) -> Coefficient:
        """Undefined unless every document has the same number of votes."""
        if len(np.unique(self.per_document[self.per_document > 0])) != 1:
            return Coefficient(np.nan)
        return self._beyond_chance(*self._distances(None), replacement=True)

    def _distances(self, steps: Ints | None) -> tuple[Floats, float, Floats]:
        """Summed over pairs of votes: within each document, among all votes, and among all but each document's."""
        rows, codes, counts, sizes = self._compared
        total, per_class = float(sizes.sum()), np.bincount(codes, counts, self.classes)
        if steps is None:
            squares, own = (per_class**2).sum(), np.bincount(rows, counts**2)
            rest = squares - 2 * np.bincount(rows, counts * per_class[codes]) + own
            return sizes**2.0 - own, total**2 - squares, (total - sizes) ** 2 - rest
        # Krippendorff's ordinal distance is the squared difference of two classes' mid-ranks.
        per_step = np.bincount(steps, per_class)
        ranks = ((np.cumsum(per_step) - per_step / 2) / total - 0.5)[steps][codes]
        first, second = np.bincount(rows, counts * ranks), np.bincount(rows, counts * ranks**2)
        within = (sizes * second - first**2) * (np.bincount(rows) > 1)  # rounding must not make a disagreement
        rest = (total - sizes) * (second.sum() - second) - (first.sum() - first) ** 2
        return 2 * within, 2 * (total * second.sum() - first.sum() ** 2), 2 * rest

    def _beyond_chance(self, within: Floats, overall: float, rest: Floats, replacement: bool) -> Coefficient:
        """1 − observed ÷ expected disagreement. The two coefficients differ only in how chance draws its two votes.

        The interval is the jackknife's over documents, in one pass, taken on the logarithm of that ratio so that it
        never passes 1.
        """
        sizes = self._compared[3]
        documents, drawn, differing = len(sizes), float(sizes.sum()) - (not replacement), within / (sizes - 1)
        whole = float(ratio(differing.sum() * drawn, overall))
        if whole == 0:  # as many documents could be disputed as a sample of this size may miss
            unseen = 1 - 0.025 ** (1 / documents)
            return Coefficient(1.0, (max(1 - unseen * sizes.sum() * drawn / overall, -1), 1.0))
        without = ratio((differing.sum() - differing) * (drawn - sizes), rest)
        if documents < 3 or not np.isfinite(without).all() or not whole > 0 or np.ptp(without) < 1e-15:
            return Coefficient(1 - whole)
        reach = _t_975(documents - 1) * np.sqrt((documents - 1) * without.var()) / whole
        return Coefficient(1 - whole, (max(1 - whole * float(np.exp(reach)), -1), 1 - whole * float(np.exp(-reach))))

    def per_class(self, members: Labels, classes: int) -> ClassAgreement:
        """`members` has the classes that each code stands for: one, or with several labels a document, a set."""
        held = members.take(self.codes)
        keys, counts = np.unique(pair_keys(self.rows[held.rows], held.codes), return_counts=True)
        codes, sizes, total = keys & 0xFFFFFFFF, self.per_document[keys >> 32], self._compared[3].sum()
        votes = np.bincount(codes, counts * (sizes > 1), classes)
        agreeing = np.bincount(codes, counts * (counts - 1) / np.maximum(sizes - 1, 1), classes)
        observed, expected = (votes - agreeing) * (total - 1), votes * (total - votes)
        pooled = 1 - float(ratio(observed.sum(), expected.sum()))
        return ClassAgreement(held.per_class(classes), ratio(agreeing, votes), 1 - ratio(observed, expected), pooled)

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
        """Cohen's kappa, each pair on the documents that both labelled. It needs to know whose the votes are."""
        order = np.argsort(self.annotators, kind="stable")
        parts = map(self._pairs_from, np.split(order, np.flatnonzero(run_starts(self.annotators[order]))[1:]))
        return Pairs(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def _pairs_from(self, own: Ints) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        """With the later annotators, of the one whose votes lie at these places."""
        step()
        later = self._ends[self.rows[own]] - own - 1
        theirs = ranges(own + 1, later)
        mine, other = np.repeat(self.codes[own], later), self.annotators[theirs].astype(np.int64)
        shared = np.bincount(other)
        observed = ratio(np.bincount(other, mine == self.codes[theirs]), shared)
        if self.steps is None:
            (a_keys, a_counts), (b_keys, b_counts) = (
                np.unique(pair_keys(other, codes), return_counts=True) for codes in (mine, self.codes[theirs])
            )
            both, in_a, in_b = np.intersect1d(a_keys, b_keys, assume_unique=True, return_indices=True)
            chance = ratio(np.bincount(both >> 32, a_counts[in_a] * b_counts[in_b], len(shared)), shared**2)
            kappa = ratio(observed - chance, 1 - chance)
        else:
            x, y = self.steps[mine], self.steps[self.codes[theirs]]
            sum_x, sum_y, squares, apart = (np.bincount(other, each) for each in (x, y, x**2 + y**2, (x - y) ** 2))
            kappa = 1 - ratio(shared * apart, shared * squares - 2 * sum_x * sum_y)
        met = np.flatnonzero(shared)
        return np.full(len(met), self.annotators[own[0]]), met, shared[met], observed[met], kappa[met]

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
