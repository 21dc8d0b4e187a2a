"""Texts that are nearly the same: their sets of shingles have a Jaccard index of 0.8 or more.

The search is exact. Two such sets differ in at most a ninth of their combined size. So if shingles are dealt into more
bins than that, some bin has the same contents in both (Deng et al. 2015), and only texts that share one are compared.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, run_starts
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.texts import NO_TEXT, Texts, kept_with_texts
from evenpoint.text.characters import scramble
from evenpoint.text.shingles import ShingleSets

LEAST_JACCARD = 0.8
SPARE_BINS = 1.4  # for each that is needed, so that the commonest can be passed over
CROWDED = 16  # texts that share a bin
NONE = -1
# Steps allowed for each shingle, and besides. Many texts from one template would take quadratic time.
EFFORT, LEAST_EFFORT = 10, 10_000_000
# A bin's hash is packed with a count or a place. Where two collide, some texts are compared for nothing.
_BITS, _PLACE_BITS = 38, 25
_HASH = (1 << _BITS) - 1


class NearDuplicates:
    """All near-duplicates among some texts, exact copies included."""

    def __init__(self, texts: Texts) -> None:
        self._sets = ShingleSets.of(texts)
        self._copy_of = _first_copies(self._sets, texts)  # only one of equal sets is searched for
        self._effort = EFFORT * len(self._sets.keys) + LEAST_EFFORT
        self.complete = True  # False if the search was given up, and some are missing
        distinct = np.flatnonzero((self._copy_of == np.arange(len(texts))) & (self._sets.sizes > 0))
        self._buckets, self._rows = _shared_bins(self._sets, distinct)
        root = np.arange(len(texts))

        def unsettled(starts: Ints, rows: Ints) -> Bools:
            return np.minimum.reduceat(root[rows], starts) < np.maximum.reduceat(root[rows], starts)

        for first, second in self._search(unsettled, lambda one, other: root[one] != root[other]):
            _unite(root, first, second)
        self.group: Ints = root[self._copy_of]  # per document, the first row that a chain of near-duplicates reaches
        linked = np.bincount(root, minlength=len(root))[root] > 1
        self._buckets, self._rows = self._buckets[linked[self._rows]], self._rows[linked[self._rows]]
        self._sets = self._sets.only(np.flatnonzero(linked))

    def partners(self, of: Bools, among: Bools) -> Ints:
        """For each document marked in `of`, the row of another that is its near-duplicate and marked in `among`."""
        rows, offered = np.arange(len(of)), np.flatnonzero(among)
        first, last = np.full(len(of), NONE), np.full(len(of), NONE)  # of each set's copies that are on offer
        first[self._copy_of[offered[::-1]]], last[self._copy_of[offered]] = offered[::-1], offered
        partner = np.where(first[self._copy_of] == rows, last[self._copy_of], first[self._copy_of])
        partner[(partner == rows) | ~of] = NONE
        lacking, found = np.zeros(len(of), dtype=bool), np.full(len(of), NONE)
        lacking[self._copy_of[of & (partner == NONE)]] = True

        def unsettled(starts: Ints, rows: Ints) -> Bools:
            return np.logical_or.reduceat(lacking[rows], starts) & np.logical_or.reduceat(first[rows] != NONE, starts)

        def serves(one: Ints, other: Ints) -> Bools:
            return lacking[one] & (first[other] != NONE) & (self.group[one] == self.group[other])

        for pair in self._search(unsettled, lambda one, other: serves(one, other) | serves(other, one)):
            for one, other in (pair, pair[::-1]):
                served = serves(one, other)
                found[one[served]], lacking[one[served]] = first[other[served]], False
        return np.where(of & (partner == NONE), found[self._copy_of], partner)

    def jaccard(self, first: Ints, second: Ints) -> Floats:
        """Of pairs of near-duplicates."""
        first, second, values = self._copy_of[first], self._copy_of[second], np.ones(len(first))
        values[first != second] = self._sets.jaccard(first[first != second], second[first != second])
        return values

    def _search(
        self, unsettled: Callable[[Ints, Ints], Bools], wanted: Callable[[Ints, Ints], Bools]
    ) -> Iterator[tuple[Ints, Ints]]:
        """Near pairs that are `wanted`, from neighbours in a bucket outwards, for as long as a bucket is `unsettled`.

        So a thousand texts that are all alike cost a thousand comparisons, not half a million.
        """
        buckets, rows, sets, effort, distance = self._buckets, self._rows, self._sets, self._effort, 0
        while len(rows):
            step(_("Looking for near-duplicates"))
            distance += 1
            starts = np.flatnonzero(run_starts(buckets))
            lengths = np.diff(starts, append=len(rows))
            kept = np.repeat(unsettled(starts, rows) & (lengths > distance), lengths)
            buckets, rows = buckets[kept], rows[kept]
            together = (buckets[distance:] == buckets[:-distance]) & (rows[distance:] != rows[:-distance])
            first, second = rows[distance:][together], rows[:-distance][together]
            possible = sets.may_differ_in(first, second, (sets.sizes[first] + sets.sizes[second]) // 9)
            first, second = first[possible], second[possible]
            pairs = np.unique(pair_keys(first, second)[wanted(first, second)])
            first, second = pairs >> 32, pairs & 0xFFFFFFFF
            if (effort := effort - len(rows) - int(sets.sizes[first].sum())) < 0:
                self.complete = False
                return
            near = sets.jaccard(first, second) >= LEAST_JACCARD
            yield first[near], second[near]


@kept_with_texts
def find_near_duplicates(texts: Texts) -> NearDuplicates:
    return NearDuplicates(texts)


def _first_copies(sets: ShingleSets, texts: Texts) -> Ints:
    """For each document, the first with the same set. One without letters or digits needs the same text."""
    identity, filled = np.zeros(len(texts), dtype=np.uint64), np.flatnonzero(sets.sizes)
    identity[filled] = sets.hash_bins(filled, 1)[:, 0]
    if len(bare := np.flatnonzero(sets.sizes == 0)):
        same_text = texts.profile.group[bare]
        identity[bare] = np.where(same_text == NO_TEXT, len(texts) + bare, same_text)
    numbers = pd.factorize(identity)[0]
    return np.unique(numbers, return_index=True)[1][numbers]


def _shared_bins(sets: ShingleSets, rows: Ints) -> tuple[Ints, Ints]:
    """Buckets of texts with an identical bin, as a bucket and a row for each member. Every near pair shares one."""
    buckets, members = [rows[:0]], [rows[:0]]
    rows = np.random.default_rng(0).permutation(rows)  # so that a bucket's splits are mixed
    sizes, low = sets.sizes[rows], 1
    while low <= sizes.max(initial=0):
        # The pairs whose larger set has from `low` to `high` shingles.
        high = low * 3 // 2
        band, low = rows[(sizes >= LEAST_JACCARD * low - 1e-9) & (sizes <= high)], high + 1
        if len(band) < 2:
            continue
        needed = (sets.sizes[band] + np.minimum(sets.sizes[band] * 5 // 4, high)) // 9 + 1
        for places, signatures in _signatures(_rarest_bins(sets, band, needed.max()), needed):
            ordered = np.sort((signatures & _HASH) << _PLACE_BITS | places)
            starts = np.append(run_starts(ordered >> _PLACE_BITS), True)
            ordered = ordered[~(starts[:-1] & starts[1:])]
            buckets.append(ordered >> _PLACE_BITS)
            members.append(band[ordered & (1 << _PLACE_BITS) - 1])
    return np.concatenate(buckets), np.concatenate(members)


def _rarest_bins(sets: ShingleSets, rows: Ints, needed: int) -> Ints:
    """One more than `needed` for each text. Each is a hash, packed under about how many texts have that bin.

    As in any prefix filter, the rarest are enough if all texts put them in one order, so rough counts will do.
    """
    hashes = scramble(sets.hash_bins(rows, int(SPARE_BINS * needed) + 1))
    hashes = (hashes >> np.uint64(64 - _BITS)).view(np.int64)
    slots = hashes % hashes.size
    hashes |= np.bincount(slots.ravel())[slots] << _BITS
    return np.sort(hashes)[:, : needed + 1]


def _signatures(rarest: Ints, needed: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Places among the texts, each with the hash of one bin; and then with that of two.

    Near texts share one of their first `needed` bins, and a second if one more is allowed. So a crowded bin is paired
    with each that comes after it, as far as that at most doubles the memory. Few do, since the commonest come last.
    """
    later, most = np.maximum(needed[:, None] - np.arange(rarest.shape[1]), 0).astype(np.int32), CROWDED
    while later.sum(where=rarest >= most << _BITS) > needed.sum():
        most *= 2
    alone, paired = (later > 0) & (rarest < most << _BITS), (later > 0) & (rarest >= most << _BITS)
    yield np.nonzero(alone)[0], rarest[alone]
    places, at = np.nonzero(paired)
    ends, pairs = np.cumsum(later[paired]), np.arange(later.sum(where=paired))
    owner = np.searchsorted(ends, pairs, "right")  # unlike `np.repeat`, this lets the window's thread run
    yield places[owner], 3 * rarest[paired][owner] + rarest[places[owner], (at + ends)[owner] - pairs]


def _unite(root: Ints, first: Ints, second: Ints) -> None:
    """Joins the groups of each pair, keeping every document pointed at its group's first row."""
    while (apart := root[first] != root[second]).any():
        one, other = root[first[apart]], root[second[apart]]
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(above := root[root], root):
            root[:] = above
