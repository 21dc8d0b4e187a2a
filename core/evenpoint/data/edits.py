"""What the user has changed in a corpus, as plain values. The corpus on screen is the source plus their log."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from evenpoint.data.settings import Settings

Names = tuple[str, ...]  # a document's classes
Action = Literal["relabel", "keep", "skip"]
Subject = Literal["corpus", "annotations"]  # the open corpus, or the one that the annotators' votes make


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class Anchor:
    """Enough to know a document again, also in a source that has changed."""

    edition: str  # of the corpus in which `row` counts
    row: int
    id: str | None
    split: str | None
    text_sha256: str | None
    text_length: int
    excerpt: str  # for people, where the document is gone
    labels: Names  # as the source has them

    @property
    def name(self) -> str:
        return str(self.row + 1) if self.id is None else self.id


@dataclass(frozen=True, kw_only=True)
class Edit:
    """What all edits have. Those on many documents name them by `Anchors.keys_of`."""

    note: str = ""
    author: str = ""
    time: str = field(default_factory=now)
    # A document of each of the source's classes that it gives, to follow that class if the source renames it.
    examples: tuple[Anchor, ...] = ()


@dataclass(frozen=True)
class Decision(Edit):
    """What someone decided on reading one document."""

    document: Anchor
    action: Action
    labels: Names  # what it is to have
    queue: str  # where it was made


@dataclass(frozen=True)
class Relabel(Edit):
    """Gives many documents the same labels."""

    keys: bytes
    labels: Names


@dataclass(frozen=True)
class Drop(Edit):
    """Takes documents out of the corpus, or brings dropped ones back."""

    keys: bytes
    restores: bool = False


@dataclass(frozen=True)
class AssignSplit(Edit):
    """Moves documents to a split."""

    keys: bytes
    split: str


@dataclass(frozen=True)
class MapClasses(Edit):
    """Renames classes, all at once. Those that get one name merge."""

    mapping: tuple[tuple[str, str], ...]
    settings: Settings | None = None  # as they were before, for Undo


@dataclass(frozen=True)
class DefineClass(Edit):
    """Says what belongs in a class. One that no document has yet is offered for labelling from then on."""

    name: str
    definition: str


@dataclass(frozen=True)
class Step:
    """An entry of the log: the edits that one action made, and that are undone together."""

    subject: Subject
    edits: tuple[Edit, ...]
    undone: str | None = None  # when
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # the same in every copy of the saved work

    @property
    def renaming(self) -> MapClasses | None:
        """Of the open corpus's classes."""
        return next((edit for edit in self.edits if isinstance(edit, MapClasses) and self.subject == "corpus"), None)
