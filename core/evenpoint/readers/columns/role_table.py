"""A table with its roles: the ids, texts, splits and labels that a corpus and a prediction file have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.progress import step
from evenpoint.base.spelling import folded, tidied
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import in_split_order, split_of
from evenpoint.data.texts import TextColumn, Texts
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import LabelColumn, counts_from_one, read_label_column
from evenpoint.readers.columns.names import are_halves, find_column, is_unnamed, subject_of, without_copy_mark
from evenpoint.readers.columns.roles import MARKUP, Roles, are_codes, are_prose, are_texts, likely_text, roles_of
from evenpoint.readers.io.decoded import broken_texts, check_decoded
from evenpoint.readers.table import RawTable

_FEW_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class RoleTable:
    """A table as the user wants it read. What its columns hold is worked out when first asked for, and kept."""

    table: RawTable
    reading: Reading
    _written: dict[str, LabelColumn] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def path(self) -> Path:
        return self.table.source.path

    @cached_property
    def roles(self) -> Roles:
        return roles_of(self.table, self.reading)

    def column(self, name: str | None) -> cells.Column | None:
        found = find_column(name, self.table.columns)
        return None if found is None else self.table.columns[found]

    def without_last_blank_lines(self) -> "RoleTable":
        """In a corpus of one label a line they are no documents."""
        (name, column), *others = self.table.columns.items()
        if others or self.table.roles or not cells.is_blank(column.slice(len(column) - 1)).all():
            return self
        kept = int(np.flatnonzero(~cells.is_blank(column)).max(initial=0)) + 1
        return RoleTable(replace(self.table, columns={name: column.slice(0, kept)}), self.reading)

    def written(self, name: str) -> LabelColumn:
        if name not in self._written:
            self._written[name] = read_label_column(self.table, name)
        return self._written[name]

    @cached_property
    def labels_as_written(self) -> list[str]:
        """The different cells of the column of labels."""
        column = self.roles.gold or self.roles.label or next(iter(self.roles.predicted), None)
        return self.written(column).spellings if column else []

    @cached_property
    def class_names(self) -> Mapping[str, str]:
        """The class list that came with the table, counted from 1 where its labels are."""
        names = self.table.class_names
        if "0" in names and str(len(names)) not in names and counts_from_one(self.labels_as_written, len(names)):
            return {str(index): name for index, name in enumerate(names.values(), 1)}
        return names

    @cached_property
    def ids(self) -> pa.ChunkedArray | None:
        """Without surrounding space, and a whole number without its `.0` or `+`. A column left empty is no id."""
        if not self.roles.id:
            return None
        check_decoded(self.table, self.roles.id)
        chunks = []
        for chunk in cells.strings(self.table.columns[self.roles.id]).chunks:
            step()
            chunk = pc.utf8_trim_whitespace(chunk.cast(pa.large_string()))
            if cells.may_hold(chunk, (b".0", b"+", b"'")):
                chunk = pc.replace_substring_regex(chunk, r"^(?:\+?(-?[0-9]+)(?:\.0+)?|'([=+\-@].*))$", r"\1\2")
            chunks.append(chunk)
        ids = pa.chunked_array(chunks, pa.large_string())
        return ids if pc.max(pc.binary_length(ids)).as_py() else None

    @cached_property
    def text_column(self) -> str | None:
        return None if self.table.texts else self.roles.text or likely_text(self.table, self.roles, self.reading)

    @cached_property
    def texts(self) -> Texts | None:
        return TextColumn(cells.strings(self.table.columns[self.text_column])) if self.text_column else self.table.texts

    @cached_property
    def text_columns(self) -> list[str]:
        """The text's column, and the other sentence's where a document is a pair."""
        text, skipped = self.text_column, {*self.roles.taken, *self.reading.ignored}
        free = (name for name in self.table.columns if name == text or name not in skipped)
        return [name for name in free if name == text or (text and self._is_other_half(name, text))]

    def _is_other_half(self, name: str, text: str) -> bool:
        """One sentence may be paired with many, but a few different ones are classes, and the same words a copy."""
        if not are_halves(name, text):
            return False
        ours, theirs = (cells.sample(self.table.columns[column]) for column in (text, name))
        copies = sum(MARKUP.sub("", a)[:40] == MARKUP.sub("", b)[:40] for a, b in zip(ours, theirs, strict=True))
        some = list(set(theirs))
        prose = len(some) > 4 and are_prose(some) and not are_codes(some) and copies * 2 < len(ours)
        return prose if is_unnamed(text) else are_texts(some)

    @cached_property
    def whole_texts(self) -> Texts | None:
        """Pairs that share one sentence are different documents."""
        if len(self.text_columns) < 2:
            return self.texts
        halves = [cells.trimmed(self.table.columns[name]) for name in self.text_columns]
        return TextColumn(pc.binary_join_element_wise(*halves, pa.scalar(" ‖ ", pa.large_string())))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What reading showed, with the file's rows as the documents."""
        return self.table.findings + (broken_texts(self.table, self.text_column) if self.text_column else ())

    @cached_property
    def splits(self) -> pd.Categorical | None:
        if not self.roles.split:
            return None
        different, codes = cells.distinct(self.table.columns[self.roles.split])
        values = [tidied(value) for value in different.to_pylist()]
        spelled = {folded(value): value for value in sorted(values)}
        names = [split_of(value, values if len(values) < 20 else ()) or spelled[folded(value)] for value in values]
        order = {name: code for code, name in enumerate(in_split_order(filter(None, names)))}
        new_codes = np.array([order.get(name, -1) for name in names], dtype=np.int32)
        return pd.Categorical.from_codes(new_codes[codes], pd.Index(list[object](order))) if order else None

    @cached_property
    def header_classes(self) -> list[str]:
        """Whatever in the header could name a class."""
        names = map(without_copy_mark, self.table.columns.keys() - self.roles.taken)
        named = [subject_of(name, "score") or subject_of(name, "predicted") or name for name in names]
        return named + list(self.table.scores.names if self.table.scores else ())

    def other_columns(self, used: set[str], by: str | None, all_kinds: bool) -> dict[str, "pd.Series[str]"]:
        """Columns without a role, to group or filter by. Among predictions, many scores are too large for that."""
        wanted = find_column(by, self.table.columns)
        spare = {name: column for name, column in self.table.columns.items() if name == wanted or name not in used}
        bulky = {name for name, column in spare.items() if cells.is_list(column) or cells.is_float(column)} - {wanted}
        dropped = bulky if not all_kinds and len(bulky) > _FEW_COLUMNS else ()
        return {name: pd.Series(cells.strings(spare[name], "|"), dtype="str") for name in spare if name not in dropped}
