"""A table's gold labels, and the corpus that they make."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from evenpoint.base import limits
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.spelling import folded, index_in
from evenpoint.data.corpus import Corpus
from evenpoint.data.labels import Labels
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import LabelColumn, listed_name, with_class_names
from evenpoint.readers.columns.names import is_unnamed, subject_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import flag, holds_flags


def corpus_of(file: RoleTable, vocabulary: Vocabulary, known: Iterable[str]) -> tuple[Corpus, LabelColumn, set[str]]:
    """The corpus, its labels as written, and the columns that hold them. `known` are labels seen elsewhere."""
    column = gold_column(file)
    used = {column} if column else set(indicator_columns(file).values())
    if not used:
        raise _ask_for_gold(file, _("{file} has no column that is recognised as the labels. It has {columns}."))
    written = gold_in(file, column, known) if column else _indicated(file)
    if column and is_unnamed(column) and not file.reading.gold and _nearly_all_differ(written, len(file.table)):
        cause = _(
            "In {file}, nearly every line would be a class of its own. If the lines hold a text and a label, "
            "put a tab or a comma between them."
        )
        raise _ask_for_gold(file, cause)
    limits.CLASSES.check(len(written.spellings), file.path)
    gold = written.coded(vocabulary)
    if not vocabulary.names:
        raise _ask_for_gold(file, _("No document in {file} has a label."))
    corpus = Corpus(
        short_name(file),
        tuple(vocabulary.names),
        gold,
        multi_label=not column or not gold.at_most_one,
        ids=None if file.ids is None else pd.Series(file.ids, dtype="str"),
        texts=file.texts,
        splits=file.splits,
        source=file.table.source,
        findings=file.findings,
    )
    return corpus, written, used


def _nearly_all_differ(written: LabelColumn, rows: int) -> bool:
    """As texts do. A handful of labels may differ by chance."""
    return rows >= 20 and len(written.spellings) > 0.9 * rows


def short_name(file: RoleTable) -> str:
    """The name of a file without its endings, or of a folder."""
    path = file.path.absolute()
    if path.is_dir():
        return path.resolve().name
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def gold_column(file: RoleTable) -> str | None:
    if file.roles.rivals:
        cause = _("{file}: any of the columns {columns} could hold the gold labels.")
        raise _ask_for_gold(file, cause, file.roles.rivals)
    return file.roles.gold or file.roles.label


def gold_in(
    file: RoleTable,
    column: str,
    known: Iterable[str],
    usual: tuple[str, ...] = (),
    listed_names: Mapping[str, str] = {},
) -> LabelColumn:
    written = file.written(column).split(file.reading.label_separator, known, usual)
    spellings = with_class_names(written.spellings, file.reading.classes, file.table, gold=True)
    for names in (file.table.class_names, listed_names):
        spellings = _by_list(spellings, names)
    return written.spelled(spellings)


def _by_list(spellings: list[str], names: Mapping[str, str]) -> list[str]:
    """A class list names all of a column's indices or none: labels from 1 must not shift along a list from 0."""
    if not names or set(map(folded, spellings)) <= {"", *map(folded, names.values())}:
        return spellings
    if any(index_in(spelling) is not None and not listed_name(spelling, names) for spelling in spellings):
        return spellings
    return [listed_name(spelling, names) or spelling for spelling in spellings]


def indicator_columns(file: RoleTable) -> dict[str, str]:
    """Class → its column of 0 and 1, if there are several such."""
    found = {
        name: subject_of(name, "gold")
        for name, column in file.table.columns.items()
        if name not in file.roles.taken and name not in file.reading.ignored and not is_unnamed(name)
        if not subject_of(name, "score") and not subject_of(name, "predicted") and holds_flags(column)
        if all(flag(cell) is not None or not cell.strip() for cell in cells.distinct(column)[0].to_pylist())
    }
    marked = {label: name for name, label in found.items() if label}
    columns = marked if len(marked) > 1 else {name: name for name in found}
    return columns if len(columns) > 1 else {}


def flagged(file: RoleTable, columns: Iterable[str]) -> Labels:
    """Where columns of 0 and 1 have a 1. A column's code is its position."""
    rows = []
    for name in columns:
        different, codes = cells.distinct(file.table.columns[name])
        rows.append(np.flatnonzero(np.array([bool(flag(cell)) for cell in different.to_pylist()])[codes]))
    return Labels.from_pairs(len(file), np.concatenate(rows), np.repeat(np.arange(len(rows)), list(map(len, rows))))


def _indicated(file: RoleTable) -> LabelColumn:
    columns = indicator_columns(file)
    return LabelColumn(list(columns), flagged(file, columns.values()), several=True)


def _ask_for_gold(file: RoleTable, cause: str, columns: tuple[str, ...] = ()) -> Refusal:
    columns = columns or tuple(file.table.columns)
    return Refusal(
        cause.format(file=file.path, columns=cells.quoted(columns)),
        _("Name the column of gold labels with --gold."),
        Question("gold", file.path, columns),
    )
