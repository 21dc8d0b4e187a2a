"""The documents' texts, which need not all be in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import pyarrow as pa

from evenpoint.arrays import Ints

BATCH = 20_000


class Texts(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Ints) -> list[str]:
        """A few documents, to show."""

    @abstractmethod
    def batches(self) -> Iterator[pa.Array]:
        """All documents in order, as Arrow strings without nulls, a bounded number at a time."""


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
