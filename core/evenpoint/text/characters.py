"""Texts as arrays of code points, so that no step needs a loop over documents."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evenpoint.base.arrays import Ints, run_starts
from evenpoint.base.progress import step
from evenpoint.data.texts import Texts

Hashes = NDArray[np.uint64]

BATCH_BYTES = 1_000_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Characters:
    """Some strings, end to end."""

    utf8: bytes
    lengths: Ints  # of each string, in characters

    @classmethod
    def of(cls, strings: pa.Array) -> "Characters":
        strings = strings.cast(pa.large_string())
        whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(strings)], strings), pa.scalar("", strings.type))
        return cls(whole[0].as_buffer().to_pybytes(), pc.utf8_length(strings).to_numpy())

    @cached_property
    def points(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.utf8.decode().encode("utf-32-le"), dtype="<u4")

    @cached_property
    def owners(self) -> Ints:
        """For each character, its string."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def classify(self, kind_of: Callable[[str], int]) -> NDArray[np.uint8]:
        """A small number for each character. `kind_of` is asked once for each distinct one."""
        kinds = np.zeros(sys.maxunicode + 1, dtype=np.uint8)
        distinct = np.flatnonzero(np.bincount(self.points))
        kinds[distinct] = [kind_of(chr(point)) for point in distinct.tolist()]
        return kinds[self.points]

    def cut(self, starts: Ints, ends: Ints) -> pa.Array:
        """The stretches between these characters, which must be in order and not overlap."""
        places = np.append(np.flatnonzero(np.frombuffer(self.utf8, dtype=np.uint8) & 0xC0 != 0x80), len(self.utf8))
        offsets = np.append(places[np.column_stack([starts, ends]).ravel()], len(self.utf8))
        with_gaps = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(self.utf8))
        return with_gaps.take(np.arange(0, len(with_gaps), 2))


def normalise(strings: pa.Array) -> pa.Array:
    """NFKC in lower case."""
    return pc.utf8_lower(pc.utf8_normalize(strings, "NFKC"))


def normalised_batches(texts: Texts, doing: str, longest: int | None = None) -> Iterator[tuple[int, Characters]]:
    """All documents, a bounded amount of text at a time, each batch with its first row."""
    row = 0
    for batch in texts.batches():
        if longest:
            batch = pc.utf8_slice_codeunits(batch, 0, longest)
        starts = np.flatnonzero(run_starts(np.cumsum(pc.binary_length(batch).to_numpy()) // BATCH_BYTES)).tolist()
        for start, end in zip(starts, [*starts[1:], len(batch)], strict=False):
            step(doing, (row + start) / len(texts))
            yield row + start, Characters.of(normalise(batch[start:end]))
        row += len(batch)


def hash_runs(points: NDArray[np.uint32], owners: Ints, length: int) -> tuple[Ints, Hashes]:
    """Every run of so many characters within one string: its string, and a hash whose high bits are the best."""
    count = max(len(points) - length + 1, 0)
    hashes = np.full(count, length, dtype=np.uint64) * _MULTIPLIER
    for place in range(length):
        hashes += points[place : place + count]
        hashes *= _MULTIPLIER
    within = owners[:count] == owners[length - 1 :]
    return owners[:count][within], scramble(hashes[within])


def scramble(values: Hashes) -> Hashes:
    """So that sums of hashes are as good as hashes."""
    return (values ^ (values >> np.uint64(29))) * _MULTIPLIER
