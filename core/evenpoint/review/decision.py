"""What someone decided about a document, and how to find that very document again."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.review.queue import Names, names_of

Action = Literal["relabel", "keep", "skip"]
Subject = Literal["corpus", "annotations"]  # the open corpus, or the one that the annotators' votes make

EXCERPT = 80  # characters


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


@dataclass(frozen=True)
class Decision:
    document: Anchor
    action: Action
    labels: Names  # what it is to have
    note: str
    author: str
    time: str  # ISO 8601, in UTC
    queue: str  # where it was made
    subject: Subject = "corpus"
    number: int = 0  # given by the project, in the order made


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Anchors:
    """Describes a corpus's documents, and finds them again from their descriptions."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def edition(self) -> str:
        """Equal for corpora that have the same labels in the same order."""
        corpus = self.corpus
        digest = hashlib.sha256("\n".join((str(len(corpus)), *corpus.classes)).encode())
        for numbers in (corpus.gold.rows, corpus.gold.codes):
            digest.update(np.ascontiguousarray(numbers, dtype="<i4").data)
        return digest.hexdigest()[:16]

    def text(self, row: int) -> str | None:
        return None if self.corpus.texts is None else self.corpus.texts.take(np.array([row]))[0]

    def describe(self, row: int) -> Anchor:
        corpus, text = self.corpus, self.text(row)
        split = -1 if corpus.splits is None else corpus.splits.codes[row]
        return Anchor(
            edition=self.edition,
            row=row,
            id=None if corpus.ids is None else str(corpus.ids.iat[row]),
            split=None if split < 0 else corpus.split_names[split],
            text_sha256=None if text is None else hashlib.sha256(text.encode()).hexdigest(),
            text_length=len(text or ""),
            excerpt=" ".join((text or "")[: 4 * EXCERPT].split())[:EXCERPT],
            labels=names_of(corpus, row),
        )

    def locate(self, documents: Sequence[Anchor]) -> list[int | None]:
        """Each one's row. None if it is gone, has another text or label now, or cannot be told from a copy."""
        rows: dict[Anchor, int | None] = {}
        for document in set(documents):
            step()
            if document.edition == self.edition and 0 <= document.row < len(self.corpus):
                rows[document] = document.row if _mark(self.describe(document.row)) == _mark(document) else None
        moved = {document for document in documents if rows.get(document) is None}
        alike = defaultdict(list)
        for row in self._rows_like(moved).tolist():
            step()
            alike[_mark(self.describe(row))].append(row)
        for document in moved:
            found = alike[_mark(document)]
            rows[document] = found[0] if len(found) == 1 else None
        return [rows[document] for document in documents]

    def _rows_like(self, documents: set[Anchor]) -> Ints:
        """A cheap sieve. Documents with neither id nor text can be known by their place alone."""
        if documents and self.corpus.ids is not None:
            return np.flatnonzero(self.corpus.ids.isin({document.id for document in documents if document.id}))
        if documents and self.corpus.texts is not None:
            lengths = [document.text_length for document in documents]
            return np.flatnonzero(np.isin(self.corpus.texts.profile.lengths, lengths))
        return np.empty(0, dtype=int)


def _mark(document: Anchor) -> tuple[object, ...]:
    return document.id, document.split, document.text_sha256, frozenset(document.labels)
