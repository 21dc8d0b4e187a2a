"""Which rows of annotators' tables are about the same document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.spelling import tidied
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.review.annotation_layout import Layout


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of one file, or of one sheet of a workbook."""

    layout: Layout
    name: str

    def __len__(self) -> int:
        return len(self.file)

    @property
    def file(self) -> RoleTable:
        return self.layout.file

    @cached_property
    def people(self) -> "pd.Series[str] | None":
        """Whose each row is, where a column says so."""
        if not (column := self.layout.annotator):
            return None
        different, codes = cells.distinct(self.file.table.columns[column])
        spellings = Vocabulary()
        person = spellings.learn([tidied(cell) for cell in different.to_pylist()], np.bincount(codes).tolist())[codes]
        return pd.Series(pa.array([*spellings.names, ""]).take(person % (len(spellings.names) + 1)), dtype="str")

    @cached_property
    def ids(self) -> "pd.Series[str] | None":
        file = self.file
        if file.ids is None or not file.table.ordered:  # in class folders an id holds the label
            return None
        ids = _strings(file.ids)
        self.check_filled(ids, file.roles.id or "id")
        if file.splits is not None and ids.groupby(file.splits.codes).nunique().sum() > ids.nunique():
            return pd.Series(file.splits, dtype="str").fillna("") + "/" + ids  # unique only within a split
        return ids

    @cached_property
    def texts(self) -> "pd.Series[str] | None":
        return _strings(pa.chunked_array(list(self.file.texts.batches()))) if self.file.texts else None

    def check_filled(self, values: "pd.Series[str]", column: str) -> None:
        if len(empty := np.flatnonzero(values == "")):
            cause = _("{place}: the column “{column}” is empty.")
            raise Refusal(cause.format(place=self.file.table.place(int(empty[0])), column=column))


@dataclass(frozen=True, eq=False)
class Documents:
    """The documents that some sheets are about, in the order of first appearance."""

    of_rows: list[Ints]  # by sheet, each row's document
    count: int
    ids: "pd.Series[str] | None"
    texts: "pd.Series[str] | None"

    def find(self, sheet: Sheet) -> Ints:
        """The document of each row of one more sheet, or −1: by id if the texts bear that out, else by text."""
        ours, theirs = (None if texts is None else _comparable(texts) for texts in (self.texts, sheet.texts))
        if self.ids is not None and sheet.ids is not None:
            found = pd.Index(self.ids).get_indexer(pd.Index(sheet.ids))
            if ours is None or theirs is None or np.mean(ours.array[found] == theirs.array, where=found >= 0) > 0.9:
                return found
        if ours is not None and theirs is not None:
            first = ours.drop_duplicates()
            return np.append(first.index, -1)[pd.Index(first).get_indexer(pd.Index(theirs))]
        if len(sheet) != self.count or self.ids is not None:
            raise _nothing_in_common(sheet)
        return np.arange(self.count)


def match_documents(sheets: list[Sheet], join: str | None) -> Documents:
    """As `join` says, else by id, else by text, else by place."""
    step()
    sizes = list(map(len, sheets))
    blank = [pd.Series("", index=range(size), dtype="str") for size in sizes]
    given = [none if sheet.texts is None else sheet.texts for sheet, none in zip(sheets, blank, strict=True)]
    texts, ids = pd.concat(given, ignore_index=True), None
    text_codes = pd.factorize(_comparable(texts))[0]
    if join in (None, "id") and all(sheet.ids is not None for sheet in sheets):
        documents, named = pd.factorize(pd.concat([sheet.ids for sheet in sheets if sheet.ids is not None]))
        ids = pd.Series(named, dtype="str")
    elif join in (None, "text") and all(sheet.texts is not None for sheet in sheets):
        # Equal texts pair off in the order in which each annotator has them.
        owners = pd.concat([none if s.people is None else s.people for s, none in zip(sheets, blank, strict=True)])
        groups = [np.repeat(np.arange(len(sheets)), sizes), pd.factorize(owners)[0], text_codes]
        occurrence = pd.Series(text_codes).groupby(groups).cumcount().to_numpy()
        documents = pd.factorize(pair_keys(occurrence * (not sheets[0].layout.anonymous), text_codes))[0]
    else:
        for sheet in sheets:
            several = sheet.layout.anonymous or (sheet.people is not None and sheet.people.nunique() > 1)
            if len(sheet) != sizes[0] or several or join in ("id", "text"):
                raise _nothing_in_common(sheet)
        documents = np.tile(np.arange(sizes[0]), len(sheets))
    written = np.flatnonzero(texts != "")
    shown = np.unique(documents, return_index=True)[1]
    shown[documents[written][::-1]] = written[::-1]
    other = written[text_codes[written] != text_codes[shown[documents[written]]]]
    # A few texts may have been mended. One that is another document's shows that the rows have moved.
    if not join and (len(other) * 10 > len(written) or np.isin(text_codes[other], text_codes[shown]).any()):
        raise _texts_differ(sheets, other)
    kept = texts.iloc[shown].reset_index(drop=True) if len(written) else None
    return Documents(np.split(documents, np.cumsum(sizes)[:-1]), len(shown), ids, kept)


def _strings(column: cells.Column) -> "pd.Series[str]":
    return pd.Series(cells.strings(column), dtype="str")


def _comparable(texts: "pd.Series[str]") -> "pd.Series[str]":
    """With every run of white space as one space."""
    different, codes = cells.distinct(pa.array(texts))
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(different))
    return _strings(cells.strings(words).take(codes))


def _nothing_in_common(sheet: Sheet) -> Refusal:
    cause = _("{file} has neither ids nor texts in common with the other annotations, and its rows do not line up.")
    question = Question("id", sheet.file.path, tuple(sheet.file.table.columns))
    return Refusal(cause.format(file=sheet.file.path), _("Name the column of ids with --id."), question)


def _texts_differ(sheets: list[Sheet], rows: Ints) -> Refusal:
    starts = np.cumsum([0, *map(len, sheets)])
    which = int(np.searchsorted(starts, rows[0], side="right")) - 1
    file = sheets[which].file
    cause = _("{place}: this document has another text elsewhere, as have {count:,} rows in all. The ids do not fit.")
    return Refusal(
        cause.format(place=file.table.place(int(rows[0] - starts[which])), count=len(rows)),
        _("If the ids only number the rows, use --join text. To trust them all the same, use --join id."),
        Question("join", file.path, ("text", "id")),
    )
