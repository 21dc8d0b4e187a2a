"""What every format offers for being edited: documents in rows, with named fields."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from evenpoint.base.arrays import Bools, Ints
from evenpoint.readers.columns.names import column_names

HEADER_REACH = 40  # rows above the first document
SAMPLED = 30  # documents, to find a column or a usual spelling by


class Unsupported(Exception):
    """These edits cannot be written in the source's own shape."""


class SourcePart(ABC):
    """The documents of one file, sheet or JSON list. Rows count from 0, and keep their numbers until `rearrange`."""

    name: str | None = None  # of the sheet or list, where a file holds several
    takes_columns = True  # whether a field can be added
    losses: list[str]  # what editing it and `data` could not keep, in sentences

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def fields(self, row: int) -> dict[str, Any]:
        """A document's values, with the types that the format gives them."""

    @abstractmethod
    def set(self, row: int, field: str, value: Any) -> None: ...

    @abstractmethod
    def name_field(self, name: str, instead_of: str | None = None) -> None:
        """Add a field, or rename one."""

    @abstractmethod
    def take(self, rows: Ints) -> Any:
        """Documents in the form in which another part's `rearrange` accepts them."""

    @abstractmethod
    def rearrange(self, keep: Bools, arrivals: Sequence[Any]) -> None:
        """Drop documents, and add others after the last."""

    @abstractmethod
    def data(self) -> bytes:
        """The whole file."""

    def finish_edits(self) -> None:  # noqa: B027
        """Do what `set` and `name_field` have put off. This comes before `take`, `rearrange` and `data`."""

    def duplicate(self, name: str) -> "SourcePart":
        """A further sheet or list like this one, in the same file."""
        raise Unsupported

    def name_classes(self, classes: Sequence[str], renamed: dict[str, str]) -> None:  # noqa: B027
        """Bring up to date the names that the file itself gives its class numbers. `renamed` is from new to old."""


def find_header(above: Sequence[Sequence[str]], columns: Collection[str], width: int) -> tuple[int | None, list[str]]:
    """Which of the rows above the documents names the columns that were read, and a name for every position."""
    shared = [sum(cell.strip() in columns for cell in row) for row in above]
    at = max(range(len(above)), key=lambda at: (shared[at], at)) if any(shared) else None
    header = [] if at is None else list(above[at])
    return at, column_names(header + [""] * (width - len(header)))
