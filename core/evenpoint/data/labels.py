"""Which classes each document has. Single- and multi-label tasks share this one shape."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Bools, Ints, is_every_row, pair_keys, ranges, run_starts

NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class Labels:
    """Distinct (document, class) pairs, sorted by document and then by class. A class is an index, its code."""

    documents: int
    rows: Ints
    codes: Ints

    @classmethod
    def from_codes(cls, codes: ArrayLike) -> "Labels":
        """One code per document, `NO_LABEL` where it has none."""
        codes = np.asarray(codes, dtype=np.int32)
        return cls(len(codes), np.arange(len(codes), dtype=np.int32), codes).where(codes != NO_LABEL)

    @classmethod
    def from_pairs(cls, documents: int, rows: ArrayLike, codes: ArrayLike) -> "Labels":
        """Pairs in any order. Repeats and `NO_LABEL` are dropped."""
        rows, codes = np.asarray(rows, dtype=np.int64), np.asarray(codes, dtype=np.int64)
        keys = np.sort(pair_keys(rows, codes)[codes != NO_LABEL])
        keys = keys[run_starts(keys)]
        return cls(documents, (keys >> 32).astype(np.int32), keys.astype(np.int32))

    @classmethod
    def from_names(cls, documents: Sequence[Iterable[str]], classes: Sequence[str]) -> "Labels":
        code = {name: index for index, name in enumerate(classes)}
        pairs = [(row, code[name]) for row, names in enumerate(documents) for name in names]
        return cls.from_pairs(len(documents), *np.array(pairs, dtype=int).reshape(-1, 2).T)

    def __or__(self, other: "Labels") -> "Labels":
        return Labels.from_pairs(self.documents, np.append(self.rows, other.rows), np.append(self.codes, other.codes))

    @cached_property
    def per_document(self) -> Ints:
        if self.at_most_one:
            return (self.single != NO_LABEL).astype(np.int32)
        return np.bincount(self.rows, minlength=self.documents).astype(np.int32)

    @cached_property
    def at_most_one(self) -> bool:
        return bool(run_starts(self.rows).all())

    @property
    def one_each(self) -> bool:
        return len(self.codes) == self.documents and self.at_most_one

    @cached_property
    def single(self) -> Ints:
        """One code per document, `NO_LABEL` where it has none. Meant for single-label tasks."""
        if self.one_each:
            return self.codes
        codes = np.full(self.documents, NO_LABEL, dtype=np.int32)
        codes[self.rows] = self.codes
        return codes

    def per_class(self, classes: int) -> Ints:
        counts = np.zeros(max(classes, len(self._class_sizes)), dtype=np.int64)
        counts[: len(self._class_sizes)] = self._class_sizes
        return counts

    def of(self, row: int) -> Ints:
        """The codes of one document."""
        start, end = np.searchsorted(self.rows, np.array([row, row + 1], dtype=self.rows.dtype))
        return self.codes[start:end]

    def names(self, row: int, classes: Sequence[str]) -> tuple[str, ...]:
        return tuple(classes[code] for code in self.of(row).tolist())

    def as_column(self, classes: Sequence[str], as_lists: bool) -> pa.Array:
        """Each document's list of names; or else its one name, null where it has none."""
        names = pa.array(classes, pa.string())
        if not as_lists:
            return names.take(pa.array(self.single, mask=self.single == NO_LABEL))
        offsets = np.append(0, np.cumsum(self.per_document)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, names.take(self.codes))

    def members(self, code: int) -> Ints:
        """The documents of one class, ascending."""
        ordered, bounds = self._by_class
        return ordered[bounds[code] : bounds[code + 1]] if code + 1 < len(bounds) else ordered[:0]

    def has(self, code: int) -> Bools:
        found = np.zeros(self.documents, dtype=bool)
        found[self.members(code)] = True
        return found

    def found_in(self, other: "Labels") -> Bools:
        """For each pair here, whether `other` has it too."""
        if other.at_most_one:
            return (other.single if self.one_each else other.single[self.rows]) == self.codes
        mine, theirs = pair_keys(self.rows, self.codes), pair_keys(other.rows, other.codes)
        return theirs[np.minimum(np.searchsorted(theirs, mine), len(theirs) - 1)] == mine

    def equals(self, other: "Labels") -> Bools:
        """For each document, whether both give it the very same classes."""
        if self.at_most_one and other.at_most_one:
            return self.single == other.single
        shared = self.where(self.found_in(other)).per_document
        return (shared == self.per_document) & (shared == other.per_document)

    def where(self, keep: Bools) -> "Labels":
        """Only some of the pairs, over the same documents."""
        return self if keep.all() else Labels(self.documents, self.rows[keep], self.codes[keep])

    def take(self, rows: Ints) -> "Labels":
        """The labels of these documents, in this order."""
        if is_every_row(rows, self.documents):
            return self
        if self.at_most_one:
            return Labels.from_codes(self.single[rows])
        lengths = self.per_document[rows]
        starts = (np.cumsum(self.per_document) - self.per_document)[rows]
        new_rows = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
        return Labels(len(rows), new_rows, self.codes[ranges(starts, lengths)])

    def recoded(self, new_codes: ArrayLike) -> "Labels":
        """Each code replaced by `new_codes[code]`. Classes may merge, or vanish as `NO_LABEL`."""
        codes = np.asarray(new_codes, dtype=np.int32).take(self.codes)
        if self.at_most_one:
            return Labels(self.documents, self.rows, codes).where(codes != NO_LABEL)
        return Labels.from_pairs(self.documents, self.rows, codes)

    @cached_property
    def _class_sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def _by_class(self) -> tuple[Ints, Ints]:
        # Sorting packed pairs is vectorised; an argsort is several times slower.
        ordered = np.sort(pair_keys(self.codes, self.rows)).astype(np.int32)
        return ordered, np.concatenate([[0], np.cumsum(self._class_sizes)])
