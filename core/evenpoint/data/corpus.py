"""A labelled corpus, as read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.files import Stamp, stamp
from evenpoint.data.finding import Finding
from evenpoint.data.labels import Labels
from evenpoint.data.texts import Texts


@dataclass(frozen=True)
class Source:
    """A file or folder, and how it was understood."""

    path: Path
    format: str  # in words, for the user
    encoding: str | None = None
    sheet: str | None = None
    stamp: Stamp | None = field(init=False, compare=False)  # when it was read

    def __post_init__(self) -> None:
        object.__setattr__(self, "stamp", stamp(self.path))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Every document of the source has a row, the unlabelled ones too, so that a row always leads back to it."""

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

    def __len__(self) -> int:
        return self.gold.documents

    @property
    def labelled(self) -> Bools:
        """In a multi-label corpus, no label is an answer too."""
        return np.ones(len(self), dtype=bool) if self.multi_label else self.gold.per_document > 0

    @property
    def split_names(self) -> tuple[str, ...]:
        return () if self.splits is None else tuple(self.splits.categories)

    def in_split(self, name: str) -> Bools:
        if self.splits is None or name not in self.split_names:
            return np.zeros(len(self), dtype=bool)
        return self.splits.codes == self.split_names.index(name)

    def ids_of(self, rows: Ints) -> list[str]:
        """Documents without an id go by their number, from 1."""
        return [str(row + 1) if self.ids is None else self.ids.iat[row] for row in rows.tolist()]
