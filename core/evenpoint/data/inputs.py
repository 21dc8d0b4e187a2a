"""Which files are open and how to read and join them. Plain values: a saved project stores them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

JOINS = ("id", "text", "row")


@dataclass(frozen=True)
class Reading:
    """What the user overrules about one file. Whatever is left unset is recognised."""

    encoding: str | None = None
    sheet: str | None = None
    id: str | None = None
    text: str | None = None
    gold: str | None = None
    predicted: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    label_separator: str | None = None
    classes: tuple[str, ...] = ()  # names for indices, and for score columns without a header
    split: str | None = None  # the column that names each document's split
    ignored: tuple[str, ...] = ()  # columns that have no role, whatever their names
    header: bool | None = None  # whether the first row names the columns

    @property
    def named_columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.id, self.text, self.gold, self.split, *self.predicted, *self.score) if name)


@dataclass(frozen=True)
class InputFile:
    path: Path
    reading: Reading = Reading()


@dataclass(frozen=True)
class Inputs:
    corpus: InputFile | None = None
    predictions: tuple[InputFile, ...] = ()
    positive: str | None = None
    join: Literal["id", "text", "row"] | None = None
    missing: Literal["wrong", "skip"] | None = None
    mapping: tuple[tuple[str, str], ...] = ()  # predicted label → class
    exact_labels: bool = False
    splits: tuple[str, ...] = ()  # join only these; empty for all that the predictions touch
    by: str | None = None  # a column of folds or runs, within which ids are unique

    @property
    def files(self) -> tuple[InputFile, ...]:
        return ((self.corpus,) if self.corpus else ()) + self.predictions
