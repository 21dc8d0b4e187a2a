"""Which rows of annotators' tables are about the same document."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.texts import collapse_spaces
from evenpoint.readers.columns import cells
from evenpoint.review.annotation_layout import VoteTable, ask_for


@dataclass(frozen=True, eq=False)
class MatchedDocuments:
    """The documents that some tables are about, in the order of first appearance."""

    of_rows: list[Ints]  # by table, each row's document
    count: int
    ids: "pd.Series[str] | None"
    texts: "pd.Series[str] | None"

    def find(self, sheet: VoteTable) -> Ints:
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


def match_documents(sheets: list[VoteTable], join: str | None) -> MatchedDocuments:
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
        documents = pd.factorize(pair_keys(occurrence * (not sheets[0].anonymous), text_codes))[0]
    else:
        for sheet in sheets:
            several = sheet.anonymous or (sheet.people is not None and sheet.people.nunique() > 1)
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
    return MatchedDocuments(np.split(documents, np.cumsum(sizes)[:-1]), len(shown), ids, kept)


def find_row(sheets: list[VoteTable], row: int) -> tuple[VoteTable, int]:
    """The table that a row lies in, and its number there, if they are laid end to end."""
    starts = np.cumsum([0, *map(len, sheets)])
    which = int(np.searchsorted(starts, row, side="right")) - 1
    return sheets[which], int(row - starts[which])


def _comparable(texts: "pd.Series[str]") -> "pd.Series[str]":
    different, codes = cells.distinct(pa.array(texts))
    return pd.Series(collapse_spaces(different).take(codes), dtype="str")


def _nothing_in_common(sheet: VoteTable) -> Refusal:
    cause = _("{file} has neither ids nor texts in common with the other annotations, and its rows do not line up.")
    return ask_for("id", sheet.file, cause, _("Name the column of ids with --id."))


def _texts_differ(sheets: list[VoteTable], rows: Ints) -> Refusal:
    sheet, row = find_row(sheets, rows[0])
    cause = _("{place}: this document has another text elsewhere, as have {count:,} rows in all. The ids do not fit.")
    return Refusal(
        cause.format(place=sheet.file.table.place(row), count=len(rows)),
        _("If the ids only number the rows, use --join text. To trust them all the same, use --join id."),
        Question("join", sheet.file.path, ("text", "id")),
    )
