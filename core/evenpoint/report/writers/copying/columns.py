"""A corpus's new labels and splits, written into the columns of its tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.spelling import folded, is_integer, tidied
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import is_unnamed, role_named, subject_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.report.writers.copying.edits import Changes, spell_split
from evenpoint.report.writers.copying.label_values import typed_like, value_writer
from evenpoint.report.writers.copying.layout import Layout, PlacedPart
from evenpoint.report.writers.copying.part import SAMPLED, Unsupported
from evenpoint.review.queue import set_numbers

NEW_LABELS, NEW_SPLITS = "label", "split"  # the names of columns that the source lacks


class ColumnEditor:
    """Writes each value as the source already writes it, where it does."""

    def __init__(self, read: RoleTable, layout: Layout, edits: Changes) -> None:
        self._read, self._layout, self._edits = read, layout, edits
        self.losses: list[str] = []

    def can_hold_splits(self) -> bool:
        """In a column that is there, or in a new one. Otherwise each split needs a file or sheet."""
        column, placed = self._read.roles.split, self._layout.placed
        if self._edits.source.split_names:
            return bool(column) and all(self._field(each, column or "") for each in placed)
        return all(each.part.takes_columns for each in placed)

    def write_splits(self) -> None:
        edits, column = self._edits, self._read.roles.split or NEW_SPLITS
        old = {name: self._usual(np.flatnonzero(edits.old_splits == name), column) for name in edits.source.split_names}
        like = str(next(iter(old.values()), ""))
        spelled = {name: spell_split(name, like) for name in edits.edited.split_names} | old
        self._set(edits.resplit, column, lambda row: spelled.get(edits.new_splits[row]))

    def write_labels(self, columns: list[str], separators: tuple[str, ...]) -> None:
        if len(columns) > 1:
            self._write_indicators(columns)
            return
        column = columns[0] if columns else NEW_LABELS
        if len(self._edits.relabelled):
            self._write_aliases(column)
            self._write_column(column, separators)
        if columns:
            self._blank_placeholders(column)

    def _blank_placeholders(self, column: str) -> None:
        """−1 or the like means "no label" only while a whole split has nothing else."""
        edits = self._edits
        mixed = np.isin(edits.new_splits, pd.unique(edits.new_splits[edits.edited.labelled]))
        left = ~edits.bare.labelled & ~edits.edited.labelled & ~edits.dropped & mixed
        if left.any() and len(rows := np.flatnonzero(left & ~cells.is_blank(self._read.table.columns[column]))):
            loss = _("“{value}” for no label becomes an empty cell, since among labels it would be read as a class.")
            self.losses.append(loss.format(value=self._get(int(rows[0]), column)))
            self._set(rows, column, lambda _row: None)

    def _field(self, placed: PlacedPart, column: str) -> str | None:
        """A column's field in one part: by its name, or else by its values."""
        if column not in placed.fields:
            rows = placed.rows[: SAMPLED * 10]
            given = [(at, cell) for at, cell in enumerate(self._layout.cells(column, rows)) if cell.strip()][:SAMPLED]
            seen = [(placed.part.fields(at), _words(cell)) for at, cell in given]
            names = list(seen[0][0] if seen else placed.part.fields(0))
            alike = [name for name in names if seen and all(_words(row.get(name)) == cell for row, cell in seen)]
            by_name = column in names and (not is_unnamed(column) or column in alike or not seen)
            placed.fields[column] = column if by_name else next(iter(alike), None)
        return placed.fields[column]

    def _get(self, row: int, column: str) -> Any:
        placed = self._layout.placed[self._layout.owner[row]]
        return placed.part.fields(row - placed.rows.start).get(self._field(placed, column) or "")

    def _set(self, rows: Ints, column: str, value_of: Callable[[int], Any]) -> None:
        for done, row in enumerate(rows.tolist()):
            if done % 2000 == 0:
                step(_("Writing {table}").format(table=self._edits.source.name), done / len(rows))
            placed = self._layout.placed[self._layout.owner[row]]
            if self._field(placed, column) is None:
                self._name_field([each for each in self._layout.every if not self._field(each, column)], column)
            placed.part.set(row - placed.rows.start, placed.fields[column] or "", value_of(row))

    def _name_field(self, parts: list[PlacedPart], name: str, instead_of: str | None = None) -> None:
        for placed in parts:
            placed.part.name_field(name, instead_of)
            placed.fields[name] = name

    def _usual(self, rows: Ints, column: str) -> Any:
        """The commonest way in which these rows write what they share."""
        values = [self._get(row, column) for row in rows[:SAMPLED].tolist()]
        counts = Counter(map(repr, values))
        return max(values, key=lambda value: counts[repr(value)])

    def _write_column(self, column: str, separators: tuple[str, ...]) -> None:
        edits, gold = self._edits, self._edits.bare.gold
        sets, fullest = set_numbers(gold), int(gold.per_document.argmax())
        firsts = np.unique(sets, return_index=True)[1].tolist()
        known = {frozenset(edits.old_labels(row)): sets[row] for row in firsts if edits.bare.labelled[row]}
        compose = value_writer(self._get(fullest, column), int(gold.per_document[fullest]), separators)

        @cache
        def value_of(names: tuple[str, ...]) -> Any:
            number = known.get(frozenset(names))
            return compose(list(names)) if number is None else self._usual(np.flatnonzero(sets == number), column)

        # All are looked up before the first is overwritten.
        values = {row: value_of(edits.new_labels(row)) for row in edits.relabelled.tolist()}
        self._set(edits.relabelled, column, values.__getitem__)

    def _write_aliases(self, label_column: str) -> None:
        """A column that gives each class another name or number, as `label_text` beside `label`, is kept in step."""
        edits, source = self._edits, self._edits.source
        if source.multi_label or edits.edited.multi_label or len(source.gold.rows) < 2 * len(source.classes):
            return
        for name in self._alias_columns(label_column):
            members = (source.gold.members(code) for code in range(len(source.classes)))
            values = {each: self._usual(rows, name) for each, rows in zip(source.classes, members, strict=True)}
            example, numbered = values[source.classes[0]], all(is_integer(str(each)) for each in values.values())
            for new in edits.edited.classes:
                fresh = str(max(int(tidied(str(each))) for each in values.values()) + 1) if numbered else new
                values.setdefault(new, values.get(edits.renamed.get(new, ""), typed_like(example, fresh)))
            by_code = [*(values[each] for each in edits.edited.classes), None]
            wanted = {row: by_code[edits.edited.gold.single[row]] for row in edits.relabelled.tolist()}
            changed = [row for row, value in wanted.items() if value != self._get(row, name)]
            self._set(np.array(changed, dtype=int), name, wanted.__getitem__)

    def _alias_columns(self, label_column: str) -> Iterator[str]:
        """A column that spells the classes just as the labels do is somebody's own answers, and no alias."""
        gold, classes = self._edits.bare.gold, self._edits.bare.classes
        for name, column in self._read.table.columns.items():
            named = role_named(name) == "label" or is_unnamed(name) or folded(name).startswith(folded(label_column))
            if named and name not in (label_column, self._read.roles.split, *self._read.roles.predicted):
                different, aliases = cells.distinct(column)
                codes, others = np.unique(np.c_[gold.codes, aliases[gold.rows]], axis=0).T
                one_to_one = len(codes) == len(set(others)) == len(classes) > 1
                if one_to_one and folded(different[others[0]].as_py()) != folded(classes[codes[0]]):
                    yield name

    def _write_indicators(self, columns: list[str]) -> None:
        """A column of 0 and 1 for each class."""
        edits, bare, every = self._edits, self._edits.bare, self._layout.every
        by_class = {folded(subject_of(name, "gold") or name): name for name in columns}
        if not all(folded(name) in by_class for name in bare.classes):
            raise Unsupported
        example = bare.classes[int(bare.class_sizes.argmax())]
        has, pattern = bare.gold.has(bare.classes.index(example)), by_class[folded(example)]
        no, yes = (self._usual(np.flatnonzero(rows), pattern) if rows.any() else 0 for rows in (~has, has))
        wanted = {name: edits.edited.gold.has(code) for code, name in enumerate(edits.spellings)}
        before = {name: bare.gold.has(code) for code, name in enumerate(bare.classes)}
        for name in [name for name in wanted if folded(name) not in by_class]:
            old = edits.renamed.get(name)
            by_class[folded(name)] = column = pattern.replace(example, name)
            self._name_field(every, column, by_class[folded(old)] if old else None)
            before[name] = before.pop(old) if old else ~wanted[name]
        nobody = np.zeros(len(bare), dtype=bool)
        for name in {**before, **wanted}:
            now = wanted.get(name, nobody)
            changed = np.flatnonzero((now != before.get(name, nobody)) & ~edits.dropped)
            self._set(changed, by_class[folded(name)], lambda row, now=now: yes if now[row] else no)  # type: ignore[misc]


def _words(value: Any) -> list[str]:
    """What is left of a value whether it is a list, a number or a cell that spells one."""
    items = value if isinstance(value, list) else ["" if value is None else value]
    return [word for item in items for word in re.findall(r"[^\W_]+", folded(str(item)))]
