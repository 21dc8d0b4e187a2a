"""Rows of one table that answer the same documents in several runs, or for several models."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.base.arrays import Bools, Ints, pair_keys, positions_by_code
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_sentences
from evenpoint.joining.keys import UNKNOWN, Keys, occurrences
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, plain
from evenpoint.readers.columns.role_table import RoleTable

_RUN = re.compile(
    r"(?:run|(?:random)?seed|trial|rep(?:eat|etition|licate|lication)?|iter(?:ation)?|attempt)(?:id|no|num|number|idx|index)?"
    r"|(?:随机)?种子|轮次|运行|重复"
)
_MODEL = re.compile(
    r"(?:model|system|method|classifier|algorithm|approach|arm|llm)(?:name|id)?|(?:模型|方法|系统|算法)(?:名称?)?"
)
_MOST_RUNS, _MOST_MODELS = 500, 50


@dataclass(frozen=True, eq=False)
class Runs:
    """Each row's run."""

    names: pa.ChunkedArray
    column: str | None = None  # None where only the order of the repeats tells the runs apart

    @classmethod
    def in_column(cls, file: RoleTable, name: str) -> "Runs":
        return cls(cells.trimmed(file.table.columns[name]), name)

    @property
    def codes(self) -> Ints:
        return cells.distinct(self.names)[1]


def is_run_name(column: str) -> bool:
    return bool(_RUN.fullmatch(plain(column)))


def run_columns(file: RoleTable, by: str | None) -> list[str]:
    """The user's column, and those that are called `run`, `seed` or the like."""
    named = [find_column(by, file.table.columns), *filter(is_run_name, file.table.columns)]
    return [name for name in named if name and name not in file.reading.ignored]


class Repeats:
    """The rows of a file whose keys recur more often than there are documents for them."""

    def __init__(self, file: RoleTable, keys: Ints, documents: Ints | int = 1) -> None:
        """`documents` is how many have each row's key."""
        self._file, self._keys, self._documents = file, keys, np.maximum(documents, 1)
        self._turn = np.where(keys == UNKNOWN, 0, occurrences(keys) // self._documents)

    def as_runs(self, by: str | None) -> Runs | None:
        """None where they could be something else: a slip, several models, or a row for each label."""
        if column := next(filter(self._tells_apart, run_columns(self._file, by)), None):
            return Runs.in_column(self._file, column)
        sizes = np.bincount(self._turn[self._keys != UNKNOWN])
        roles = self._file.roles
        others = [*self._possible_columns(), *filter(self._tells_apart, filter(None, (roles.label, *roles.predicted)))]
        if len(sizes) < 2 or sizes[-1] < 0.9 * sizes[0] or others:
            return None
        return Runs(cells.strings(pa.array(self._turn + 1)))

    def refusal(self, again: Bools, fits_by_row: bool) -> Refusal:
        """About the first of the rows `again`, with only such advice as would help."""
        file, row = self._file, int(again.argmax())
        assert file.ids is not None
        cause = _("{place}: the id “{id}” is repeated.")
        cause = cause.format(place=file.table.place(row), id=cells.shortened(file.ids[row].as_py()))
        if columns := tuple(self._possible_columns()):
            remedy = _("If the rows are several runs, name their column with --by: {columns}.")
            return Refusal(cause, remedy.format(columns=cells.quoted(columns)), Question("by", file.path, columns))
        if fits_by_row:
            return _offer_join_by_row(cause, file)
        return Refusal(join_sentences([cause, _("Keep one row for each document.")]))

    def _possible_columns(self) -> list[str]:
        file = self._file
        free = [name for name in file.table.columns if name not in file.roles.taken and name != file.text_column]
        most = min(2 * int(self._turn.max()) + 20, _MOST_RUNS)
        return [name for name in free if self._tells_apart(name, most)]

    def _tells_apart(self, name: str, most: int = _MOST_RUNS) -> bool:
        column = self._file.table.columns[name]
        if cells.is_float(column) or len(set(given := cells.sample(column))) > most or cells.are_scores(given):
            return False
        within = np.unique(pair_keys(self._keys + 1, cells.distinct(column)[1]), return_inverse=True)[1]
        return not ((occurrences(within) >= self._documents) & (self._keys != UNKNOWN)).any()


def find_own_runs(file: RoleTable, by: str | None, ids_must_differ: bool) -> tuple[Ints, Runs] | None:
    """Of a table with gold labels: each row's document, counted from 0, if it has the same ones in several runs."""
    if file.ids is None:
        return _runs_without_ids(file)
    keys = Keys.of(file.ids, file.ids)
    if file.splits is not None:
        keys = keys.within(Keys.of(splits := cells.strings(pa.array(file.splits)), splits))
    ids = np.where(cells.is_blank(file.ids), UNKNOWN, keys.file)
    again = (occurrences(ids) > 0) & (ids != UNKNOWN)
    if not again.any():
        return None
    documents, repeats = pd.factorize(np.where(ids == UNKNOWN, -1 - np.arange(len(ids)), ids))[0], Repeats(file, ids)
    runs, differs = repeats.as_runs(by), _differs_from_first(file, documents)
    if runs and not differs.any():
        return documents, runs
    numbered_afresh = runs and runs.column and runs.column == find_column(by, file.table.columns)
    if not ids_must_differ or (numbered_afresh and differs.sum() * 10 > again.sum()):
        return None
    if not differs.any() or (differs.sum() * 10 > again.sum() and not by):
        raise repeats.refusal(again, fits_by_row=True)
    row = int(differs.argmax())
    cause = _("{place}: the id “{id}” is repeated with another gold label or text.")
    raise _offer_join_by_row(cause.format(place=file.table.place(row), id=cells.shortened(str(file.ids[row]))), file)


def _offer_join_by_row(cause: str, file: RoleTable) -> Refusal:
    return Refusal(cause, _("If every row is another document, use --join row."), Question("join", file.path, ("row",)))


def _runs_without_ids(file: RoleTable) -> tuple[Ints, Runs] | None:
    """A column of runs that all have the same texts, or else the same gold labels in the same order."""
    for name in run_columns(file, None):
        runs, text = Runs.in_column(file, name), file.roles.text
        keys = cells.distinct(file.table.columns[text])[1] if text else np.zeros(len(file), dtype=np.int32)
        turn = occurrences(pd.factorize(pair_keys(keys, runs.codes))[0])
        documents = pd.factorize(pair_keys(keys, turn))[0]
        if 1 < (documents.max() + 1) <= 0.6 * len(file) and not _differs_from_first(file, documents).any():
            return documents, runs
    return None


def _first_rows(documents: Ints) -> Ints:
    return np.unique(documents, return_index=True)[1]


def _differs_from_first(file: RoleTable, documents: Ints) -> Bools:
    """The rows whose gold label or text is not that of their document's first row."""
    first, differs = _first_rows(documents)[documents], np.zeros(len(file), dtype=bool)
    for name in filter(None, (file.roles.gold or file.roles.label, file.roles.text)):
        codes = cells.distinct(cells.trimmed(file.table.columns[name]))[1]
        differs |= codes != codes[first]
    return differs


def first_run(file: RoleTable, documents: Ints, runs: Runs) -> RoleTable:
    """The table with one row for each document."""
    return _some_rows(file, _first_rows(documents), without=runs.column)


def split_by_model(file: RoleTable, by: str | None) -> dict[RoleTable, str]:
    """A long table, whose column `model` says who predicted each row, as a table for each model, with its name."""
    roles = file.roles
    for name in file.table.columns:
        if not _MODEL.fullmatch(plain(name)) or name in {*roles.taken, *file.reading.ignored, find_column(by, [name])}:
            continue
        models = Runs.in_column(file, name)
        if not 1 < len(names := cells.distinct(models.names)[0]) <= _MOST_MODELS or file.table.scores:
            continue
        parts, key = positions_by_code(models.codes), roles.id or roles.text
        if key and len(cells.distinct(file.table.columns[key])[0]) > 1.1 * max(map(len, parts)):
            continue  # each has its own documents, so the column tells of them: who wrote them, say
        if key or _have_the_same_labels(file, parts):
            return {_some_rows(file, rows, name): model for rows, model in zip(parts, names.to_pylist(), strict=True)}
    return {file: ""}


def _have_the_same_labels(file: RoleTable, parts: list[Ints]) -> bool:
    name = file.roles.gold or file.roles.label
    codes = cells.distinct(file.table.columns[name])[1] if name and file.roles.predicted else np.zeros(len(file))
    return all(np.array_equal(codes[rows], codes[parts[0]]) for rows in parts)


def _some_rows(file: RoleTable, rows: Ints, without: str | None) -> RoleTable:
    table = file.table
    table = replace(
        table,
        columns={name: cells.unpacked(cell).take(rows) for name, cell in table.columns.items() if name != without},
        scores=None,
        lines=None if table.lines is None else table.lines[rows],
        findings=tuple(replace(finding, documents=None) for finding in table.findings),
        parts=tuple((int(np.searchsorted(rows, start)), part) for start, part in table.parts),
    )
    return RoleTable(table, file.reading)
