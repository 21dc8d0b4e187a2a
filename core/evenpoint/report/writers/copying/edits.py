"""What differs between a corpus and its source, in the source's own spelling."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.spelling import folded
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Names
from evenpoint.data.labels import Labels
from evenpoint.data.splits import split_of

_CODE = re.compile(r"([A-Za-z_]*)(\d+)")
_SPLIT_WORDS = (
    {"train": "训练", "dev": "验证", "test": "测试"},
    {"train": "訓練", "dev": "驗證", "test": "測試"},
    {"train": "training", "dev": "validation", "test": "testing"},
    {"train": "train", "dev": "dev", "test": "test"},
)


@dataclass(frozen=True, eq=False)
class Changes:
    """What differs between a corpus and its source.

    `bare` is the source read without any class list, so that its classes are the numbers or codes as written.
    """

    source: Corpus
    bare: Corpus
    edited: Corpus

    @property
    def dropped(self) -> Bools:
        return ~self.edited.kept

    @cached_property
    def written(self) -> dict[str, str]:
        """For each of the source's classes, what the file calls it."""
        source, bare = self.source, self.bare
        if bare.classes == source.classes:
            return {name: name for name in source.classes}
        by_members = {bare.gold.members(code).tobytes(): name for code, name in enumerate(bare.classes)}
        members = {name: source.gold.members(code).tobytes() for code, name in enumerate(source.classes)}
        return {name: by_members.get(rows, name) for name, rows in members.items()}

    @cached_property
    def renamed(self) -> dict[str, str]:
        """For each class with a new name, the old class that is gone and gave it most documents."""
        source, edited = self.source, self.edited
        used = {edited.classes[code] for code in np.unique(edited.gold.codes).tolist()}
        new = np.array([name not in source.classes for name in edited.classes], dtype=bool)
        found: dict[str, str] = {}
        for code in np.argsort(-source.class_sizes, kind="stable").tolist():
            if source.classes[code] not in used and new.any():
                votes = edited.gold.take(source.gold.members(code)).per_class(len(new)) * new
                if votes.any():
                    found.setdefault(edited.classes[votes.argmax()], source.classes[code])
        return found

    @cached_property
    def spellings(self) -> list[str]:
        """By the edited corpus's codes. Where a class list names the classes, a renamed one keeps its number."""
        written = self.written
        listed = any(folded(name) != folded(spelling) for name, spelling in written.items())
        numbered = listed and all(map(_CODE.fullmatch, written.values()))
        spellings: list[str] = []
        for name in self.edited.classes:
            if name in written or (listed and name in self.renamed):
                spellings.append(written[self.renamed.get(name, name)])
            else:
                spellings.append(next_code([*written.values(), *spellings]) if numbered else name)
        return spellings

    @cached_property
    def listed_names(self) -> dict[str, str]:
        """The entries that a class list now lacks or has wrong: number or code → name."""
        pairs = zip(self.spellings, self.edited.classes, strict=True)
        return {spelling: name for spelling, name in pairs if name not in self.written and name != spelling}

    @cached_property
    def relabelled(self) -> Ints:
        codes = {name: code for code, name in enumerate(dict.fromkeys([*self.bare.classes, *self.spellings]))}
        gold = self.edited.gold.recoded([codes[spelling] for spelling in self.spellings])
        return np.flatnonzero(~gold.equals(self.bare.gold) & ~self.dropped)

    @cached_property
    def old_splits(self) -> np.ndarray:
        return splits_of(self.source)

    @cached_property
    def new_splits(self) -> np.ndarray:
        return splits_of(self.edited)

    @cached_property
    def resplit(self) -> Ints:
        return np.flatnonzero((self.old_splits != self.new_splits) & ~self.dropped)

    def old_labels(self, row: int) -> Names:
        return self.bare.gold.names(row, self.bare.classes)

    def new_labels(self, row: int) -> Names:
        return self.edited.gold.names(row, self.spellings)

    def fit_the_file(self, compare_texts: bool) -> bool:
        """Whether the file still holds, row for row, the documents that were edited."""
        source, bare = (each if compare_texts else replace(each, texts=None) for each in (self.source, self.bare))
        then = _fingerprints(source, source.gold, self.written.values(), self.old_splits)
        return np.array_equal(then, _fingerprints(bare, bare.gold, bare.classes, splits_of(bare)))

    def are_in(self, copy: Corpus) -> bool:
        """Whether a copy, read without a class list, has just the documents that it should, in whatever order."""
        wanted = _fingerprints(self.bare, self.edited.gold, self.spellings, self.new_splits)[~self.dropped]
        return np.array_equal(np.sort(wanted), np.sort(_fingerprints(copy, copy.gold, copy.classes, splits_of(copy))))


def next_code(codes: Iterable[str]) -> str:
    """After the highest, and in its form: `C025` after `C024`."""
    last = max(filter(None, map(_CODE.fullmatch, codes)), key=lambda code: int(code[2]))
    return last[1] + str(int(last[2]) + 1).zfill(len(last[2]))


def splits_of(corpus: Corpus) -> np.ndarray:
    """A name per document, empty where it has none."""
    codes = np.full(len(corpus), -1) if corpus.splits is None else corpus.splits.codes
    return np.array([*corpus.split_names, ""], dtype=object)[codes]


def spell_split(split: str, like: str, otherwise: str | None = None) -> str:
    """In the manner of another split's cell, sheet or file: `dev` like `训练集.csv` is `验证集.csv`."""
    old = split_of(like) or ""
    for words in _SPLIT_WORDS:
        if found := old and re.search(words[old], like, re.IGNORECASE):
            new = words.get(split) or split
            new = new.upper() if found[0].isupper() else new.title() if found[0].istitle() else new
            return like[: found.start()] + new + like[found.end() :]
    return otherwise or split


def _fingerprints(corpus: Corpus, gold: Labels, classes: Iterable[str], splits: np.ndarray) -> np.ndarray:
    def hashed(values: object, salt: str) -> np.ndarray:
        return pd.util.hash_array(np.asarray(values, dtype=object), hash_key=salt * 16)

    prints = hashed(splits, "s")
    np.add.at(prints, gold.rows, hashed(list(map(folded, classes)), "c")[gold.codes])
    if corpus.ids is not None:
        prints += hashed(corpus.ids, "i")
    if corpus.texts is not None:
        prints += np.concatenate([hashed(batch, "t") for batch in corpus.texts.batches()])
    return prints
