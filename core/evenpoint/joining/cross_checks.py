"""Whether a join that the user did not ask for is contradicted by the file's other columns."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.labels import Labels
from evenpoint.data.texts import TextColumn
from evenpoint.joining.keys import UNKNOWN, text_keys
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, is_unnamed, plain
from evenpoint.readers.columns.role_table import RoleTable

_ROWS_CHECKED = 500


def check_rows(corpus: RoleTable, file: RoleTable, documents: Ints) -> tuple[str, int] | None:
    """The column and row of an id or text, under no usual name, that stands elsewhere in the corpus.

    `documents` are the corpus's rows that the file's were given.
    """
    rows = _some_joined(documents)
    for name in _possible_keys(file):
        step()
        theirs = cells.trimmed(file.table.columns[name].take(rows))
        values = theirs.to_pylist()
        if len(set(values)) < 0.95 * len(values):
            continue
        for ours in _counterparts(corpus, name, numeric=all(map(cells.is_number, values))):
            differs = np.asarray(pc.not_equal(ours.take(documents[rows]), theirs))
            if differs.any() and len(pc.unique(ours.filter(pc.is_in(ours, theirs)))) == len(set(values)):
                return name, int(rows[differs.argmax()])
    return None


def check_texts(corpus: RoleTable, file: RoleTable, documents: Ints) -> tuple[str, int] | None:
    """Ids that were numbered afresh still join, but to other texts. A text that was only edited says nothing."""
    if corpus.texts is None or file.texts is None or not file.text_column:
        return None
    rows = _some_joined(documents)
    ours, theirs = (
        text_keys(TextColumn(pa.array(texts.take(at), pa.large_string())))
        for texts, at in ((corpus.texts, documents[rows]), (file.texts, rows))
    )
    moved = np.asarray(pc.not_equal(ours, theirs)) & ~cells.is_blank(theirs)
    if moved.sum() * 10 > len(rows):
        everything = text_keys(corpus.texts)
        moved = moved & np.asarray(pc.is_in(theirs, everything.filter(pc.is_in(everything, theirs))))
    return (file.text_column, int(rows[moved.argmax()])) if moved.sum() * 10 > len(rows) else None


def differing(corpus: Corpus, documents: Ints, gold: Labels) -> tuple[Ints, int]:
    """The file's rows whose own gold labels are not the corpus's, and how many could be compared."""
    rows = np.flatnonzero((documents != UNKNOWN) & (gold.per_document > 0))
    rows = rows[corpus.labelled[documents[rows]]]
    return rows[~gold.take(rows).equals(corpus.gold.take(documents[rows]))], len(rows)


def _some_joined(documents: Ints) -> Ints:
    rows = np.flatnonzero(documents != UNKNOWN)
    return rows[:: len(rows) // _ROWS_CHECKED + 1]


def _possible_keys(file: RoleTable) -> Iterator[str]:
    answers = file.roles.taken - {file.roles.id, file.roles.text}
    for name, column in file.table.columns.items():
        is_index = is_unnamed(name) or plain(name).startswith("unnamed")
        if _holds_strings(column) and not is_index and name not in answers and name not in file.reading.ignored:
            yield name


def _counterparts(corpus: RoleTable, name: str, numeric: bool) -> Iterator[pa.ChunkedArray]:
    """The corpus's columns that one of the file may repeat. Numbers could be its ids by chance."""
    names = [find_column(name, corpus.table.columns), *([] if numeric else [corpus.roles.id, corpus.text_column])]
    for other in dict.fromkeys(filter(None, names)):
        if _holds_strings(column := corpus.table.columns[other]):
            yield cells.trimmed(column)


def _holds_strings(column: cells.Column) -> bool:
    return not cells.is_list(column) and not cells.is_float(column)
