"""Tying edits to the source's documents, and finding those documents again when the source has changed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Anchor, Names
from evenpoint.review.queue import names_of

EXCERPT = 80  # characters


def excerpt_of(text: str | None) -> str:
    return " ".join((text or "")[: 4 * EXCERPT].split())[:EXCERPT]


class Anchors:
    """Describes a corpus's documents, and finds them again from their descriptions."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self._classes = corpus, set(corpus.classes)
        self._rows: dict[Anchor, int | None] = {}
        self._found: dict[bytes, Ints] = {}  # the log is replayed after every decision
        self._renamed: dict[str, str] = {}  # classes that the source no longer has, and what their documents have now

    @cached_property
    def edition(self) -> str:
        """Equal for corpora that have the same labels in the same order."""
        corpus = self.corpus
        digest = hashlib.sha256("\n".join((str(len(corpus)), *corpus.classes)).encode())
        for numbers in (corpus.gold.rows, corpus.gold.codes):
            digest.update(np.ascontiguousarray(numbers, dtype="<i4").data)
        return digest.hexdigest()[:16]

    def text(self, row: int) -> str | None:
        return None if self.corpus.texts is None else self.corpus.texts.at(row)

    def describe(self, row: int) -> Anchor:
        corpus, text = self.corpus, self.text(row)
        split = -1 if corpus.splits is None else corpus.splits.codes[row]
        anchor = Anchor(
            edition=self.edition,
            row=row,
            id=None if corpus.ids is None else str(corpus.ids.iat[row]),
            split=None if split < 0 else corpus.split_names[split],
            text_sha256=None if text is None else hashlib.sha256(text.encode()).hexdigest(),
            text_length=len(text or ""),
            excerpt=excerpt_of(text),
            labels=names_of(corpus, row),
        )
        self._rows[anchor] = row
        return anchor

    def locate(self, anchors: Sequence[Anchor]) -> list[int | None]:
        """Each one's row. None if it is gone, has another text or label now, or cannot be told from a copy."""
        moved = set()
        for anchor in {anchor for anchor in anchors if anchor not in self._rows}:
            step()
            in_place = anchor.edition == self.edition and 0 <= anchor.row < len(self.corpus)
            if in_place and self._fits(anchor, self.describe(anchor.row)):
                self._rows[anchor] = anchor.row
            else:
                moved.add(anchor)
        alike = defaultdict(list)
        for row in self._rows_like(moved).tolist():
            step()
            present = self.describe(row)
            alike[present.id, present.text_sha256].append(present)
        for anchor in moved:
            found = [each for each in alike[anchor.id, anchor.text_sha256] if self._fits(anchor, each)]
            found = [each for each in found if each.split == anchor.split] or found
            self._rows[anchor] = found[0].row if len(found) == 1 else None
            if len(found) == 1 and len(gone := set(anchor.labels) - self._classes) == 1:
                self._renamed |= dict(zip(gone, set(found[0].labels) - set(anchor.labels), strict=False))
        return [self._rows[anchor] for anchor in anchors]

    def examples_of(self, names: Iterable[str]) -> tuple[Anchor, ...]:
        """A document of each of these classes that the source has."""
        gold, classes = self.corpus.gold, self.corpus.classes
        members = (gold.members(classes.index(name)) for name in names if name in self._classes)
        plainest = (int(rows[gold.per_document[rows].argmin()]) for rows in members if len(rows))
        return tuple(replace(self.describe(row), excerpt="") for row in plainest)

    def follow(self, names: Names, examples: Sequence[Anchor]) -> Names | None:
        """What the source calls these classes now, once the examples are located. None if one is gone for good."""
        names = tuple(self._renamed.get(name, name) for name in names)
        gone = {name for example in examples for name in example.labels} - self._classes
        return names if gone.isdisjoint(names) else None

    def keys_of(self, rows: Ints) -> bytes:
        """Eight bytes a document, for edits on more documents than could each be described."""
        keys = self._keys.to_numpy()[rows].astype("<u8").tobytes()
        self._found[keys] = rows
        return keys

    def rows_of(self, keys: bytes) -> Ints:
        """−1 for a document that is gone."""
        if keys not in self._found:
            self._found[keys] = self._keys.get_indexer(pd.Index(np.frombuffer(keys, "<u8")))
        return self._found[keys]

    @cached_property
    def _keys(self) -> "pd.Index[int]":
        """A hash of the id and the text, plus the number of earlier documents that have both the same."""
        corpus = self.corpus
        known = corpus.ids is not None or corpus.texts is not None
        ids = repeat("" if known else self.edition) if corpus.ids is None else _one_by_one(corpus.ids)
        hashes = bytearray()
        for texts in (batch.to_pylist() for batch in corpus.texts.batches()) if corpus.texts else [[""] * len(corpus)]:
            step()
            hashes += b"".join(hashlib.sha256(f"{next(ids)}\n{text}".encode()).digest()[:8] for text in texts)
        keys = pd.Series(np.frombuffer(hashes, "<u8"))
        return pd.Index(keys + keys.groupby(keys, sort=False).cumcount().astype(np.uint64))

    def _fits(self, anchor: Anchor, present: Anchor) -> bool:
        """A document may have moved to another split, and its class may have been renamed or merged."""
        if (anchor.id, anchor.text_sha256) != (present.id, present.text_sha256):
            return False
        if anchor.text_sha256 is None and anchor.split not in (None, present.split):  # ids may recur across splits
            return False
        before, labels = set(anchor.labels), set(present.labels)
        return before & self._classes <= labels and len(labels) <= len(before) and bool(labels) == bool(before)

    def _rows_like(self, anchors: set[Anchor]) -> Ints:
        """A cheap sieve. Documents with neither id nor text can be known by their place alone."""
        if anchors and self.corpus.ids is not None:
            return np.flatnonzero(self.corpus.ids.isin({anchor.id for anchor in anchors if anchor.id}))
        if anchors and self.corpus.texts is not None:
            lengths = [anchor.text_length for anchor in anchors]
            return np.flatnonzero(np.isin(self.corpus.texts.profile.lengths, lengths))
        return np.empty(0, dtype=int)


def _one_by_one(ids: "pd.Series[str]") -> Iterator[str]:
    """A single `tolist` of a million would hold up the window."""
    for start in range(0, len(ids), 50_000):
        yield from ids.iloc[start : start + 50_000].tolist()
