"""Texts as sets of shingles, their runs of five letters or digits, by which near-duplicates are defined."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, ranges, run_starts
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.texts import Texts
from evenpoint.text.characters import Hashes, hash_runs, normalised_batches, scramble

SHINGLE = 5  # characters

_BITS = np.uint64(39)  # of a key, for the shingle's hash; the other 25 number the set
_HASH = (np.uint64(1) << _BITS) - np.uint64(1)
_CHUNK = 250_000  # shingles at a time; few enough that no single call holds up the window


@dataclass(frozen=True, eq=False)
class ShingleSets:
    """Numbered sets, as one sorted array."""

    keys: Hashes
    sizes: Ints

    @classmethod
    def of(cls, texts: Texts) -> "ShingleSets":
        """A set per document. It is empty where a text has no letter or digit."""
        parts = [np.empty(0, dtype=np.uint64)]
        for first, batch in normalised_batches(texts, _("Looking for near-duplicates")):
            kept = batch.classify(str.isalnum).view(bool)
            points, owners = batch.points[kept], batch.owners[kept]
            lengths = np.bincount(owners)
            # A shorter text is filled up to be one shingle.
            short = np.repeat(np.arange(len(lengths)), np.where(lengths > 0, np.maximum(SHINGLE - lengths, 0), 0))
            ends = np.cumsum(lengths)[short]
            owners, hashes = hash_runs(np.insert(points, ends, 0), np.insert(owners, ends, short), SHINGLE)
            keys = np.sort(_key(owners + first) | hashes >> (np.uint64(64) - _BITS))
            parts.append(keys[run_starts(keys)])
        keys = np.concatenate(parts)
        return cls(keys, np.diff(np.searchsorted(keys, _key(np.arange(len(texts) + 1)))))

    def only(self, sets: Ints) -> "ShingleSets":
        """With the others emptied, to free their memory. `sets` ascend."""
        sizes = np.zeros_like(self.sizes)
        sizes[sets] = self.sizes[sets]
        return ShingleSets(self.keys[ranges(self._starts[sets], sizes[sets])], sizes)

    def hash_bins(self, sets: Ints, bins: int) -> Hashes:
        """Deals each set's shingles into bins. A bin's hash stands for its number and its contents."""
        # `np.tile` would hold the interpreter throughout.
        sums = (np.zeros((len(sets), 1), dtype=np.uint64) + scramble(_key(np.arange(bins)))).ravel()
        for part, hashes in self._chunks(sets):
            at = np.repeat(part * bins, self.sizes[sets[part]]) + (hashes * np.uint64(bins) >> _BITS).view(np.int64)
            np.add.at(sums, at, scramble(hashes))
        return sums.reshape(len(sets), bins)

    def may_differ_in(self, first: Ints, second: Ints, most: Ints) -> Bools:
        """False where two sets surely differ in more shingles than this: a quick test, after Sandes et al. (2020)."""
        possible = np.abs(self.sizes[first] - self.sizes[second]) <= most
        for place, bits in self._parities:
            tested = np.flatnonzero(possible)
            tested = tested[(place[first[tested]] >= 0) & (place[second[tested]] >= 0)]
            for part in np.array_split(tested, len(tested) * bits.shape[1] // _CHUNK + 1):
                differing = np.bitwise_count(bits.take(place[first[part]], 0) ^ bits.take(place[second[part]], 0))
                possible[part] = differing.sum(axis=1, dtype=np.int32) <= most[part]
        return possible

    def jaccard(self, first: Ints, second: Ints) -> Floats:
        """Of pairs of sets that are not empty."""
        shared = np.zeros(len(first))
        for part, hashes in self._chunks(first):
            sizes = self.sizes[first[part]]
            wanted = np.repeat(_key(second[part]), sizes) | hashes
            found = self.keys[np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)] == wanted
            shared[part] = np.add.reduceat(found, np.cumsum(sizes) - sizes, dtype=np.int64)
        return shared / (self.sizes[first] + self.sizes[second] - shared)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def _parities(self) -> list[tuple[Ints, Hashes]]:
        """Bitmaps of growing width for ever larger sets, each bit flipped by its shingles; and each set's place."""
        levels = []
        for words, least in ((4, 1), (32, 250), (256, 2000)):
            sets, place = np.flatnonzero(self.sizes >= least), np.full(len(self.sizes), -1)
            place[sets], bits = np.arange(len(sets)), np.zeros((len(sets), words), dtype=np.uint64)
            for part, hashes in self._chunks(sets):
                at = np.repeat(part * words, self.sizes[sets[part]]) + (hashes.view(np.int64) >> 6 & words - 1)
                np.bitwise_xor.at(bits.ravel(), at, np.uint64(1) << (hashes & np.uint64(63)))
            levels.append((place, bits))
        return levels

    def _chunks(self, sets: Ints) -> Iterator[tuple[Ints, Hashes]]:
        """Some places in `sets` at a time, with those sets' shingles end to end."""
        breaks = np.flatnonzero(run_starts(np.cumsum(self.sizes[sets]) // _CHUNK))
        for part in np.split(np.arange(len(sets)), breaks)[1:]:
            step()
            yield part, self.keys[ranges(self._starts[sets[part]], self.sizes[sets[part]])] & _HASH


def _key(sets: Ints) -> Hashes:
    return sets.astype(np.uint64) << _BITS
