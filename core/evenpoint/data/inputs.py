"""Which files are open and how to read and join them. Plain values: a saved project stores them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evenpoint.base.i18n import N_
from evenpoint.data.options import (
    COLUMN,
    JOINING,
    LABEL,
    NAME,
    READING,
    RENAMING,
    SWITCH,
    TEXT,
    Kind,
    listing,
    one_of,
    option,
)

EVERY_SHEET = "*"  # which no sheet may be called
JOINS = ("id", "text", "row")
ANSWER_RULES = ("one", "first", "last")
YES_OR_NO = Kind(
    "yes|no", lambda given: given if isinstance(given, bool) else one_of(("yes", "no")).convert(given) == "yes"
)


@dataclass(frozen=True)
class Reading:
    """What the user overrules about one file. Whatever is left unset is recognised."""

    encoding: str | None = option(None, READING, N_("such as utf-8 or gbk"), NAME)
    sheet: str | None = option(None, READING, N_("the sheet of a workbook, or * for all"), NAME)
    only: str | None = option(
        None, READING, N_("the files to read of a folder or ZIP, such as train.csv,test.csv or *.tsv"), TEXT
    )
    id: str | None = option(None, READING, N_("the column of ids"), COLUMN)
    text: str | None = option(None, READING, N_("the column of texts"), COLUMN)
    gold: str | None = option(None, READING, N_("the column of gold labels, or several with commas"), COLUMN)
    predicted: tuple[str, ...] = option((), JOINING, N_("a column of predicted labels"), COLUMN, repeats=True)
    score: tuple[str, ...] = option((), JOINING, N_("a column of scores"), COLUMN, repeats=True)
    label_separator: str | None = option(None, READING, N_("the sign between several labels in one cell"), TEXT)
    classes: tuple[str, ...] = option(
        (), READING, N_("names for indices, and for score columns without a header"), listing("A,B,C|FILE", LABEL)
    )
    separator: str | None = option(
        None, READING, N_("what stands between the cells of a line, such as _!_, tab or space"), TEXT
    )
    answer_field: str | None = option(None, JOINING, N_("the field that counts in answers written as JSON"), NAME)
    split: str | None = None  # the column that names each document's split
    as_in_version_2: bool = False  # older saved work keeps the columns and files that were chosen for it then
    ignored: tuple[str, ...] = option(
        (), READING, N_("a column that has no role, whatever its name"), COLUMN, repeats=True, flag="--ignore"
    )
    header: bool | None = option(None, READING, N_("whether the first row names the columns"), YES_OR_NO)

    @property
    def named_columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.id, self.text, self.gold, self.split, *self.predicted, *self.score) if name)


@dataclass(frozen=True)
class InputFile:
    """A file or folder, and how to read it."""

    path: Path
    reading: Reading = Reading()


@dataclass(frozen=True)
class Inputs:
    """The corpus, the prediction files, and what the user overrules about joining them."""

    corpus: InputFile | None = None
    predictions: tuple[InputFile, ...] = ()
    positive: str | None = option(None, JOINING, N_("the positive class of a two-class task"), LABEL)
    join: Literal["id", "text", "row"] | None = option(
        None, JOINING, N_("how predictions find their documents"), one_of(JOINS)
    )
    missing: Literal["wrong", "skip"] | None = option(
        None, JOINING, N_("what becomes of documents without a prediction"), one_of(("wrong", "skip"))
    )
    mapping: tuple[tuple[str, str], ...] = option(
        (), JOINING, N_("rename a predicted label"), RENAMING, repeats=True, flag="--map"
    )
    exact_labels: bool = option(
        False, READING, N_("keep apart labels that differ only in case, space or width"), SWITCH
    )
    answers: Literal["one", "first", "last"] = option(
        "one", JOINING, N_("which class counts where a language model's answer names several"), one_of(ANSWER_RULES)
    )
    splits: tuple[str, ...] = ()  # join only these; empty for all that the predictions touch
    by: str | None = None  # a column of folds or runs, within which ids are unique

    @property
    def files(self) -> tuple[InputFile, ...]:
        return ((self.corpus,) if self.corpus else ()) + self.predictions
