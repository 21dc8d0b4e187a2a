"""From the cells that annotators filled in to their labels, and the order of a scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.spelling import folded
from evenpoint.data.class_order import scale_of
from evenpoint.data.edits import Names
from evenpoint.data.finding import Finding
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import gold_in
from evenpoint.readers.columns.label_column import LabelColumn
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.review.queue import set_numbers

# What R, NumPy, pandas, SQL and spreadsheets write for a missing value. Not "none", which is a common class.
_NOT_RATED = re.compile(r"n/?a|n\.a\.|<na>|-?nan|null|\\n|#n/a|#na|#(?:null|value|ref|div/0|num|spill)!|#name\?")
_DASH = re.compile(r"[-–—./]+")  # as people, SPSS and Stata mark a gap
_Column = tuple[RoleTable, str]


@dataclass(frozen=True, eq=False)
class GivenLabels:
    """What some columns of annotations hold."""

    label_sets: tuple[Names, ...]  # the different ones. With several labels a document, each set is one answer
    codes: list[Ints]  # into `answers`, for each cell of each column; `NO_LABEL` where it gives none
    findings: tuple[Finding, ...]


def is_not_rated(spelling: str) -> bool:
    return bool(_NOT_RATED.fullmatch(key := folded(spelling)) or _DASH.fullmatch(key))


def read_labels(columns: Sequence[_Column], vocabulary: Vocabulary, exact: bool) -> GivenLabels:
    """`exact` keeps such as `NA` as a class, and so does a class list that names it."""
    columns, findings = (columns, ()) if exact else _without_gaps(columns)
    known = {*vocabulary.names, *(spelling for file, name in columns for spelling in file.written(name).spellings)}
    usual = tuple({mark for file, name in columns for mark in gold_in(file, name, known).separators})
    usual += ("\n",) * any("\n" in spelling.strip() for spelling in known)  # Appen puts ticked boxes on a line each
    written = [gold_in(file, name, known, usual) for file, name in columns]
    counts = np.concatenate([each.counts for each in written]).tolist()
    vocabulary.learn([spelling for each in written for spelling in each.spellings], counts)
    return GivenLabels(*_code_label_sets(columns, written, vocabulary), findings)


def _code_label_sets(
    columns: Sequence[_Column], written: list[LabelColumn], vocabulary: Vocabulary
) -> tuple[tuple[Names, ...], list[Ints]]:
    given = [each.coded(vocabulary) for each in written]
    if all(labels.at_most_one for labels in given):
        return tuple((name,) for name in vocabulary.names), [labels.single for labels in given]
    starts = np.cumsum([0, *(labels.documents for labels in given)])
    rows = np.concatenate([labels.rows + start for labels, start in zip(given, starts, strict=False)])
    stacked = Labels(int(starts[-1]), rows, np.concatenate([labels.codes for labels in given]))
    # An empty list is an answer. An empty cell is someone who did not see the document.
    listed_cells = [
        np.asarray(cells.chunked(column).is_valid()) & cells.is_list(column)
        for column in (file.table.columns[name] for file, name in columns)
    ]
    cast = np.flatnonzero((stacked.per_document > 0) | np.concatenate(listed_cells))
    first, sets = np.unique(set_numbers(stacked)[cast], return_index=True, return_inverse=True)[1:]
    found = [tuple(stacked.of(int(row)).tolist()) for row in cast[first]]
    order = sorted(range(len(found)), key=found.__getitem__)
    codes = np.full(stacked.documents, NO_LABEL)
    codes[cast] = np.argsort(order)[sets]
    return tuple(tuple(vocabulary.names[code] for code in found[at]) for at in order), np.split(codes, starts[1:-1])


def _without_gaps(columns: Sequence[_Column]) -> tuple[Sequence[_Column], tuple[Finding, ...]]:
    """With empty cells in place of such as `NA`. In a list, it was chosen in a tool, and is a class."""
    spellings = {spelling for file, name in columns for spelling in file.written(name).spellings}
    classes = {folded(label) for file, _name in columns for label in file.reading.classes}
    classes |= {"-"} if "+" in map(folded, spellings) else set()
    gaps = [spelling for spelling in spellings if is_not_rated(spelling) and folded(spelling) not in classes]
    emptied, count = [], 0
    for file, name in columns:
        if gaps and not cells.is_list(file.table.columns[name]):
            column = cells.strings(file.table.columns[name])
            blank = pc.is_in(column, pa.array(gaps, column.type))
            count += pc.sum(blank).as_py()
            table = replace(file.table, columns={name: pc.if_else(blank, "", column)})
            emptied.append((RoleTable(table, file.reading), name))
        else:
            emptied.append((file, name))
    if not count:
        return columns, ()
    text = ngettext(
        "{count:,} cell that holds {marks} is read as not labelled.",
        "{count:,} cells that hold {marks} are read as not labelled.",
        count,
    )
    marks = cells.quoted(sorted({spelling.strip() for spelling in gaps}))
    return emptied, (Finding("not-rated", text.format(count=count, marks=marks), "info"),)


def scale_steps(label_sets: tuple[Names, ...], file: RoleTable) -> Ints:
    """Each answer's place on the scale: in the file's class list, else by the number in its name."""
    if any(len(label_set) != 1 for label_set in label_sets):
        raise Refusal(_("Documents have several labels here, so the classes cannot be steps of one scale."))
    names = tuple(label_set[0] for label_set in label_sets)
    try:
        scale = scale_of(names, file.reading.classes)
    except Refusal as refusal:
        remedy = _("List them from lowest to highest with --classes.")
        raise Refusal(refusal.cause, remedy, Question("classes", file.path, names)) from refusal
    return np.array([scale.index(name) for name in names])
