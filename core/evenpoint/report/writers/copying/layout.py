"""Which file, sheet or list each document of a corpus lies in, and moving documents between them."""

import gzip
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.files import safe_name
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.splits import split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats import columnar, fasttext, records
from evenpoint.readers.io.storage import File
from evenpoint.report.writers.copying.edits import Changes, spell_split
from evenpoint.report.writers.copying.json_records import json_parts
from evenpoint.report.writers.copying.lines import DecodedText, Delimited, FastText
from evenpoint.report.writers.copying.part import SAMPLED, SourcePart, Unsupported

Group = tuple[str, str]  # the split and the class that a part's name gives its documents; empty where it gives none


@dataclass(frozen=True, eq=False)
class SourceTable:
    """A file or a sheet that was read, and its name in the copy."""

    name: str
    file: File
    sheet: str | None
    lines: Ints | None


@dataclass(eq=False)
class PlacedPart:
    """A part, its file's name in the copy, and which of the corpus's rows it holds."""

    part: SourcePart
    file: str
    rows: range
    reopen: Callable[[], list[SourcePart]]
    fields: dict[str, str | None] = field(default_factory=dict)  # by the name of a column as it was read


class Layout:
    """The parts of one table, open for editing."""

    def __init__(self, read: RoleTable, origins: list[SourceTable]) -> None:
        self._read = read
        self.placed = list(self._open(origins))
        self.owner = np.repeat(np.arange(len(self.placed)), [len(each.rows) for each in self.placed])
        self.emptied = {each.file for each in self.placed}  # the files that no document is left in
        self._spare: list[PlacedPart] = []  # for new groups: copies of a part, which lose their own documents
        self._moving: dict[PlacedPart, list[int]] = defaultdict(list)  # by destination

    @property
    def every(self) -> list[PlacedPart]:
        return [*self.placed, *self._spare]

    def cells(self, column: str, rows: range) -> list[str]:
        """As they were read. Empty if there is no such column."""
        found = self._read.table.columns.get(column)
        return [] if found is None else list(cells.strings(found.slice(rows.start, len(rows))).to_pylist())

    def plan_moves(self, edits: Changes, by_split: bool, by_class: bool) -> None:
        """Give a part to every split and class that needs one. This comes before any field is edited."""

        def group(split: str, labels: tuple[str, ...]) -> Group:
            return split if by_split else "", "".join(labels) if by_class else ""

        by_group: dict[Group, PlacedPart] = {}
        for each in self.placed:
            by_group.setdefault(group(edits.old_splits[each.rows.start], edits.old_labels(each.rows.start)), each)
        like = next(iter(by_group))
        for row in sorted({*(edits.resplit if by_split else ()), *(edits.relabelled if by_class else ())}):
            if (wanted := group(edits.new_splits[row], edits.new_labels(row))) not in by_group:
                by_group[wanted] = self._add_part(by_group[like], like, wanted)
            self._moving[by_group[wanted]].append(row)

    def rearrange(self, edits: Changes) -> None:
        for placed in self.every:
            placed.part.finish_edits()
        keep, arrivals = ~edits.dropped, defaultdict[PlacedPart, list[Any]](list)
        for destination, listed in self._moving.items():
            keep[rows := np.array(listed)] = False
            for owner in np.unique(self.owner[rows]).tolist():
                placed = self.placed[owner]
                arrivals[destination].append(placed.part.take(rows[self.owner[rows] == owner] - placed.rows.start))
        for placed in self.every:
            kept = keep[placed.rows.start : placed.rows.stop] & (placed not in self._spare)
            if arrivals[placed] or not kept.all():
                placed.part.rearrange(kept, arrivals[placed])
            if arrivals[placed] or kept.any():
                self.emptied.discard(placed.file)

    def files(self) -> dict[str, bytes]:
        parts = {each.file: each.part for each in self.every}
        files = {name: part.data() for name, part in parts.items()}
        return {name: gzip.compress(data, 6) if name.endswith(".gz") else data for name, data in files.items()}

    def _add_part(self, example: PlacedPart, like: Group, group: Group) -> PlacedPart:
        (split, label), path = (name and safe_name(name) for name in group), PurePosixPath(example.file)
        if sum(each.file == example.file for each in self.placed) > 1:
            new = replace(example, part=example.part.duplicate(spell_split(split, example.part.name or "")))
        else:
            names = [name.replace(like[1], label) if label else name for name in path.parts]
            if like[0]:
                names = [spell_split(split, name, otherwise=name) for name in names]
            elif split:
                names[-1] = f"{split}/{names[-1]}" if label else split + _ending(path)
            new = replace(example, part=example.reopen()[0], file="/".join(names))
        self._spare.append(new := replace(new, fields={}))
        return new

    def _open(self, origins: list[SourceTable]) -> Iterator[PlacedPart]:
        starts, books = [start for start, _source in self._read.table.parts] or [0], dict[str, Any]()
        for origin, (start, end) in zip(origins, pairwise([*starts, len(self._read)]), strict=True):
            step(_("Reading {file}").format(file=origin.file.name))
            open_parts = partial(self._parts_of, origin, range(start, end))
            for part in open_parts(books):
                yield PlacedPart(part, origin.name, range(start, start := start + len(part)), partial(open_parts, {}))
            if start != end:
                raise Unsupported

    def _parts_of(self, origin: SourceTable, rows: range, books: dict[str, Any]) -> list[SourcePart]:
        file, read = origin.file, self._read
        lines = None if origin.lines is None else origin.lines[: len(rows)]
        if origin.sheet and lines is not None:
            from evenpoint.report.writers.copying.workbook import Book, Sheet  # openpyxl is slow to import

            book = books[origin.name] = books.get(origin.name) or Book(file)
            return [Sheet(book, origin.sheet, lines, read.table.columns, {*read.roles.taken, read.text_column or ""})]
        if columnar.is_parquet(file):
            from evenpoint.report.writers.copying.parquet import Parquet

            return [Parquet(file)]
        if records.is_json(file):
            return json_parts(DecodedText(file), len(rows))
        if lines is None:
            raise Unsupported
        if fasttext.recognises(file):
            return [FastText(DecodedText(file), lines)]
        first = pd.DataFrame({name: self.cells(name, rows[:SAMPLED]) for name in read.table.columns})
        return [Delimited(DecodedText(file), lines, first.to_dict("records"))]  # type: ignore[arg-type]


def _ending(path: PurePosixPath) -> str:
    """Without what names a split, as in `data.train`."""
    if path.suffix == ".gz":
        return _ending(path.with_suffix("")) + ".gz"
    return ".txt" if split_of(path.suffix) else path.suffix
