"""A row of the table of formats."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from evenpoint.data.inputs import Reading
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import Table

Content = TypeVar("Content")


@dataclass(frozen=True, eq=False)
class Records:
    """A JSON array's items, or a JSON Lines file's values."""

    file: File
    items: list[Any]  # never empty


@dataclass(frozen=True)
class Format(Generic[Content]):
    """`Content` is a `Folder`, a `File` or `Records`. The first format that recognises it reads it."""

    recognises: Callable[[Content], bool]
    read: Callable[[Content, Reading], Table]
