"""The documents' texts, which need not all be in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, wraps
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _
from evenpoint.base.progress import step, stream_in_parallel
from evenpoint.data.finding import Finding

T = TypeVar("T")
BATCH = 20_000
NO_TEXT = -1


@dataclass(frozen=True, eq=False)
class TextProfile:
    """What one pass over the texts shows, a value per document."""

    lengths: Ints  # in characters
    group: Ints  # equal where the texts are, once white space is collapsed; `NO_TEXT` where nothing is left
    damaged: Bools  # holds U+FFFD or NUL


class Texts(ABC):
    """A text for each document, in memory or on disk."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Ints) -> list[str]:
        """A few documents, to show."""

    @abstractmethod
    def batches(self) -> Iterator[pa.Array]:
        """All documents in order, as Arrow strings without nulls, a bounded number at a time."""

    def at(self, row: int) -> str:
        return self.take(np.array([row]))[0]

    def whole(self) -> pa.ChunkedArray:
        return pa.chunked_array(list(self.batches()))

    def findings(self) -> tuple[Finding, ...]:
        """What only reading all the texts shows."""
        return ()

    @cached_property
    def profile(self) -> TextProfile:
        """Kept, since texts outlive the corpora made from them by correcting labels or rolling them up."""
        lengths, hashes = np.zeros(len(self), dtype=np.int32), np.zeros(len(self), dtype=np.uint64)
        empty, damaged = np.zeros((2, len(self)), dtype=bool)
        done = 0
        for found in stream_in_parallel(_examine, self.batches()):
            step(_("Checking the texts"), done / max(len(self), 1))
            rows = slice(done, done := done + len(found[0]))
            lengths[rows], hashes[rows], empty[rows], damaged[rows] = found
        group = pd.factorize(hashes)[0].astype(np.int32)
        group[empty] = NO_TEXT
        return TextProfile(lengths, group, damaged)


class TextColumn(Texts):
    """Texts that came from a table."""

    def __init__(self, column: pa.Array | pa.ChunkedArray) -> None:
        self._column = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])

    def __len__(self) -> int:
        return len(self._column)

    def take(self, rows: Ints) -> list[str]:
        # Arrow's own `take` would first join all the chunks.
        return [self._column[row].as_py() for row in rows.tolist()]

    def batches(self) -> Iterator[pa.Array]:
        for chunk in self._column.chunks:
            for start in range(0, len(chunk), BATCH):
                yield chunk.slice(start, BATCH)


def _examine(texts: pa.Array) -> tuple[pa.Array, ...]:
    """Each text's length and hash, whether it is empty, and whether it is damaged."""
    collapsed = collapse_spaces(texts).cast(pa.large_binary())
    # 64 bits of SipHash: among a million texts, any two collide once in 37 million corpora.
    hashes = pd.util.hash_array(collapsed.to_numpy(zero_copy_only=False), categorize=False)
    empty, damaged = pc.equal(pc.binary_length(collapsed), 0), pc.match_substring_regex(texts, r"[\x00\x{FFFD}]")
    return pc.utf8_length(texts), hashes, empty, damaged


def kept_with_texts(compute: Callable[[Texts], T]) -> Callable[[Texts], T]:
    """Computes once for as long as the texts live, so that no edit of labels repeats it. It must not keep them."""
    kept: WeakKeyDictionary[Texts, T] = WeakKeyDictionary()
    lock = Lock()  # a tab and the built-in model may ask at once

    @wraps(compute)
    def recall(texts: Texts) -> T:
        while texts not in kept:
            step()
            if lock.acquire(timeout=0.1):
                try:
                    if texts not in kept:
                        kept[texts] = compute(texts)
                finally:
                    lock.release()
        return kept[texts]

    return recall


def collapse_spaces(texts: pa.Array) -> pa.Array:
    """Each text's words with one space between them."""
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts)), pa.scalar(" ", texts.type))
