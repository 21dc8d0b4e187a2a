"""A labelled corpus, as read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.files import Stamp, stamp
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.labels import Labels
from evenpoint.data.texts import Texts


@dataclass(frozen=True)
class Source:
    """A file or folder, and how it was understood."""

    path: Path
    format: str  # in words, for the user
    encoding: str | None = None
    sheet: str | None = None
    name: str = ""  # that the user gave it, in place of the file's
    stamp: Stamp | None = field(init=False, compare=False)  # when it was read

    def __post_init__(self) -> None:
        object.__setattr__(self, "stamp", stamp(self.path))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents with their labels, texts and splits.

    Every document of the source has a row, the unlabelled ones too, so that a row always leads back to it.
    """

    name: str
    classes: tuple[str, ...]  # in natural order
    gold: Labels
    multi_label: bool = False
    ids: "pd.Series[str] | None" = None
    texts: Texts | None = None
    splits: pd.Categorical | None = None  # categories in the order train, dev, test, others
    columns: Mapping[str, "pd.Series[str]"] = field(default_factory=dict)  # the source's other columns
    source: Source | None = None
    findings: tuple[Finding, ...] = ()  # what reading it showed
    withheld: Bools | None = None  # in a multi-label corpus, the rows whose labels were never given
    dropped: Bools | None = None  # by the user's edits. They keep their rows, and have no labels

    def __len__(self) -> int:
        return self.gold.documents

    @cached_property
    def kept(self) -> Bools:
        return np.ones(len(self), dtype=bool) if self.dropped is None else ~self.dropped

    @property
    def class_sizes(self) -> Ints:
        """The number of documents in each class."""
        return self.gold.per_class(len(self.classes))

    @cached_property
    def labelled(self) -> Bools:
        """In a multi-label corpus, no label is an answer too, unless the labels were withheld."""
        given = self.gold.per_document > 0
        return self.kept & (given | (self.multi_label and (self.withheld is None or ~self.withheld)))

    def count_unlabelled(self) -> "Corpus":
        """With a finding that says how many documents have no label now."""
        rows = np.flatnonzero(self.kept & ~self.labelled)
        if len(rows) == len(self) and any(each.code == "no-labels" for each in self.findings):
            return self
        text = ngettext(
            "{count:,} document has no gold label and is left out.",
            "{count:,} documents have no gold label and are left out.",
            len(rows),
        ).format(count=len(rows))
        found = Finding("unlabelled", text, documents=Selection(_("Unlabelled documents"), rows.copy))
        others = tuple(each for each in self.findings if each.code not in ("unlabelled", "no-labels"))
        return replace(self, findings=(*others, found) if len(rows) else others)

    @property
    def split_names(self) -> tuple[str, ...]:
        return () if self.splits is None else tuple(self.splits.categories)

    def in_split(self, name: str) -> Bools:
        if self.splits is None or name not in self.split_names:
            return np.zeros(len(self), dtype=bool)
        return self.splits.codes == self.split_names.index(name)

    def held_out(self, documents: Bools, prefer_test: bool = False) -> Bools:
        """Those on which a model is judged by default: beside training documents, the test ones, or else the rest."""
        train, test = documents & self.in_split("train"), documents & self.in_split("test")
        if test.any() and (prefer_test or train.any()):
            return test
        return rest if (rest := documents & ~train).any() else documents

    def ids_of(self, rows: Ints) -> list[str]:
        """Documents without an id go by their number, from 1."""
        return [str(row + 1) if self.ids is None else self.ids.iat[row] for row in rows.tolist()]
