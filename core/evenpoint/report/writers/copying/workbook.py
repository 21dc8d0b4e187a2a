"""Workbooks, with their other sheets and their formatting. Changed cells are marked."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.formula.translate import Translator
from openpyxl.styles import PatternFill
from openpyxl.worksheet.cell_range import CellRange
from python_calamine import CalamineWorkbook

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import N_, _, join_names
from evenpoint.base.progress import step
from evenpoint.readers.io.storage import File
from evenpoint.report.writers.copying.part import HEADER_REACH, SourcePart, find_header

MARK = PatternFill("solid", fgColor="FFFFF2A8")
_STYLES = ("font", "fill", "border", "alignment", "number_format", "protection")
_LAST_ROW = 1_048_576
_FIXED_ELSEWHERE = re.compile(r"!\$?[A-Z]+\$\d+(?::\$?[A-Z]+\$\d+)?")
_ROW_OF_REFERENCE = re.compile(r"\b[A-Z]{1,3}(\$?\d+)\b(?!\()")
# What openpyxl may drop, by a sign of it in the name or the content of one of the workbook's members.
_FRAGILE = {
    N_("pictures"): rb"^xl/media/",
    N_("shapes and controls"): rb"<xdr:sp[ >]|^xl/ctrlProps/|^xl/embeddings/|^xl/slicers/",
    N_("threaded comments"): rb"^xl/threadedComments/",
    N_("drop-down lists from other sheets"): rb"<x14:dataValidation ",
    N_("sparklines and newer conditional formats"): rb"<x14:sparkline>|<x14:conditionalFormatting ",
}


class Book:
    """A workbook open for editing. One that openpyxl cannot open is built anew from its values."""

    def __init__(self, file: File) -> None:
        self._source, self.losses = file.data(), list[str]()
        try:
            self.book = self._load(rich_text=True, keep_vba=file.suffix == ".xlsm")
        except Exception:  # the library has no error of its own for a kind that it does not read
            self.book = None
        self._rebuilt = not (self.book and self.book.worksheets)
        if self._rebuilt:
            self.book = openpyxl.Workbook()
            self.book.remove(self.book.active)
            values = CalamineWorkbook.from_filelike(io.BytesIO(self._source))
            for name in values.sheet_names:
                sheet = self.book.create_sheet(name)
                for number, row in enumerate(values.get_sheet_by_name(name).to_python(skip_empty_area=False), 1):
                    for position, value in enumerate(row, 1):
                        _put(sheet.cell(number, position), value)
            loss = _("{file} is a kind of workbook of which only the values can be kept, not formats or formulas.")
            self.losses.append(loss.format(file=file.name))

    @cached_property
    def calculated(self) -> Any:
        """With each formula's last value in its place."""
        return self._load(data_only=True)

    def data(self) -> bytes:
        self.book.save(saved := io.BytesIO())
        if not self._rebuilt and (lost := sorted(_fragile_in(self._source) - _fragile_in(saved.getvalue()))):
            self.losses.append(_("These are not kept: {things}.").format(things=join_names(lost, len(lost))))
        if not self._rebuilt and b"xl/charts/" in self._source:
            self.losses.append(_("Charts are drawn anew, and may lose some of their formatting."))
        if any(map(_formulas, self.book.worksheets)):
            self.losses.append(_("Formulas have no values until a spreadsheet program has opened the copy."))
        return saved.getvalue()

    def _load(self, **how: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # `data` says what is lost
            return openpyxl.load_workbook(io.BytesIO(self._source), **how)


class Sheet(SourcePart):
    """A worksheet open for editing.

    `columns` are those that were read. Of these, `needed` must hold values, since nothing here calculates.
    """

    def __init__(self, book: Book, name: str, lines: Ints, columns: Collection[str], needed: Collection[str]) -> None:
        self._book, self._sheet, self.name, self.losses = book, book.book[name], name, book.losses
        self._lines = lines.tolist()
        first, width = max(self._lines[0] - HEADER_REACH, 1), self._sheet.max_column
        rows = ([self._sheet.cell(row, at + 1).value for at in range(width)] for row in range(first, self._lines[0]))
        above = [["" if value is None else str(value) for value in row] for row in rows]
        at, names = find_header(above, columns, width)
        self._header = None if at is None else first + at
        self._positions = {name: position for position, name in enumerate(names, 1)}
        self._merged = {
            (row, block.min_col): block
            for block in self._sheet.merged_cells.ranges
            for row in range(block.min_row, block.max_row + 1)
            if self._lines[0] <= block.min_row < block.max_row and block.min_row <= self._lines[-1]
        }
        for cell in _formulas(self._sheet):
            if names[cell.column - 1] in needed:
                self._freeze(cell)

    def __len__(self) -> int:
        return len(self._lines)

    def fields(self, row: int) -> dict[str, Any]:
        values = {}
        for name, position in self._positions.items():
            block = self._merged.get((self._lines[row], position))
            value = self._sheet.cell(block.min_row if block else self._lines[row], position).value
            values[name] = str(value) if isinstance(value, list) else value  # text in several fonts
        return values

    def set(self, row: int, field: str, value: Any) -> None:
        self._unmerge(self._lines[row], self._positions[field])
        self._change(self._lines[row], self._positions[field], value)

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        if instead_of is None:
            rows = [*filter(None, [self._header]), *self._lines]
            cells = (self._sheet.cell(row, at) for at in range(self._sheet.max_column, 0, -1) for row in rows)
            position = next(cell.column for cell in cells if cell.value is not None) + 1
            for row in rows:
                _copy_style(self._sheet.cell(row, position - 1), self._sheet.cell(row, position))
                self._sheet.cell(row, position).number_format = "General"
        self._positions[name] = position if instead_of is None else self._positions.pop(instead_of)
        if self._header:
            self._change(self._header, self._positions[name], name)
            for table in self._sheet.tables.values():  # Excel wants a table's own list of columns to agree
                for column in table.tableColumns:
                    column.name = name if column.name == instead_of else column.name

    def take(self, rows: Ints) -> list[list[Any]]:
        self._loosen_rows()
        width = range(1, self._sheet.max_column + 1)
        return [[copy(self._sheet.cell(self._lines[row], at)) for at in width] for row in rows.tolist()]

    def rearrange(self, keep: Bools, arrivals: Sequence[list[list[Any]]]) -> None:
        self._loosen_rows()
        sheet, last, new = self._sheet, self._lines[-1], [cells for arrived in arrivals for cells in arrived]
        gone, end = np.array(self._lines)[~keep], sheet.max_row + len(new)
        merged = [CellRange(block.coord) for block in sheet.merged_cells.ranges if block.max_row >= self._lines[0]]
        for block in merged:
            sheet.unmerge_cells(block.coord)
        self._move(last + 1, sheet.max_row, len(new))
        for row, cells in enumerate(new, last + 1):
            for old in cells:
                _copy_style(old, cell := sheet.cell(row, old.column))
                if old.data_type == "f":
                    cell.value = Translator(old.value, old.coordinate).translate_formula(cell.coordinate)
                else:
                    _put(cell, old.value)
        for count, (row, next_gone) in enumerate(zip(gone.tolist(), [*gone[1:].tolist(), end + 1], strict=False), 1):
            step()
            self._move(row + 1, next_gone - 1, -count)
        if len(gone):
            sheet.delete_rows(end - len(gone) + 1, len(gone))
        self._follow(gone, len(new), merged)

    def duplicate(self, name: str) -> SourcePart:
        sheet = self._book.book.copy_worksheet(self._sheet)
        sheet.title, sheet.freeze_panes = name, self._sheet.freeze_panes
        twin = copy(self)
        twin._sheet, twin._positions, twin._merged = sheet, dict(self._positions), dict(self._merged)
        return twin

    def data(self) -> bytes:
        return self._book.data()

    def _change(self, row: int, position: int, value: Any) -> None:
        _put(cell := self._sheet.cell(row, position), value)
        cell.fill = MARK

    def _freeze(self, cell: Any) -> None:
        _put(cell, self._book.calculated[self.name][cell.coordinate].value)
        self.losses.append(_("Some formulas on “{sheet}” become their present values.").format(sheet=self.name))

    def _unmerge(self, row: int, position: int) -> None:
        if block := self._merged.get((row, position)):
            self._sheet.unmerge_cells(block.coord)
            for each in range(block.min_row, block.max_row + 1):
                _put(self._sheet.cell(each, position), self._sheet.cell(block.min_row, position).value)
                del self._merged[each, position]
            self.losses.append(_("Cells merged over several documents are split, each with the value."))

    def _loosen_rows(self) -> None:
        """Undo what ties a row to others, so that it can move."""
        while self._merged:
            self._unmerge(*next(iter(self._merged)))
        for cell in _formulas(self._sheet):
            rows = _ROW_OF_REFERENCE.findall(_FIXED_ELSEWHERE.sub("", str(cell.value)))
            if not isinstance(cell.value, str) or any(row != str(cell.row) for row in rows):
                self._freeze(cell)
        pointer = re.compile(rf"{re.escape(self._sheet.title)}'?!\$?[A-Z]+\$?\d")
        others = (sheet for sheet in self._book.book.worksheets if sheet is not self._sheet)
        if any(pointer.search(str(cell.value)) for sheet in others for cell in _formulas(sheet)):
            loss = _("Formulas on other sheets still name the old row numbers of “{sheet}”.")
            self.losses.append(loss.format(sheet=self.name))

    def _move(self, first: int, last: int, by: int) -> None:
        if by and first <= last:
            self._sheet.move_range(CellRange(None, 1, first, len(self._positions), last), by, translate=True)

    def _follow(self, gone: Ints, added: int, merged: list[CellRange]) -> None:
        """openpyxl moves cells alone. This moves all else that is tied to a row."""
        sheet, last = self._sheet, self._lines[-1]

        def moved(reference: Any) -> str:
            blocks = [CellRange(part) for part in str(reference).split()]
            for block in blocks:
                top = block.min_row - int(np.searchsorted(gone, block.min_row)) + added * (block.min_row > last)
                bottom = block.max_row - int(np.searchsorted(gone, block.max_row, "right"))
                block.min_row, block.max_row = top, min(max(bottom + added * (block.max_row >= last), top), _LAST_ROW)
            return " ".join(block.coord for block in blocks)

        dropped = set(gone.tolist())
        rows = [sheet.row_dimensions.pop(row) for row in list(sheet.row_dimensions)]
        for row in (row for row in rows if row.index not in dropped):
            row.index = CellRange(moved(f"A{row.index}")).min_row
            sheet.row_dimensions[row.index] = row
        for block in merged:
            if block.min_row not in dropped:
                sheet.merge_cells(moved(block))
        tables = list(sheet.tables.values())
        for area in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
            if area is not None and area.ref:
                area.ref = moved(area.ref)
        for rule in sheet.data_validations.dataValidation:
            rule.sqref = moved(rule.sqref)
        formats, sheet.conditional_formatting = sheet.conditional_formatting, ConditionalFormattingList()
        for area in formats:
            for rule in area.rules:
                sheet.conditional_formatting.add(moved(area.sqref), rule)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.hyperlink):
            cell.hyperlink.ref = cell.coordinate


def _put(cell: Any, value: Any) -> None:
    """Text stays text, even if it begins like a formula."""
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", value) or None
        cell.data_type = "s" if value else "n"
    else:
        cell.value = value


def _copy_style(source: Any, target: Any) -> None:
    for style in _STYLES if source.has_style else ():
        setattr(target, style, copy(getattr(source, style)))


def _formulas(sheet: Any) -> list[Any]:
    return [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def _fragile_in(workbook: bytes) -> set[str]:
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        names = archive.namelist()
        contents = [name.encode() for name in names] + [archive.read(name) for name in names if name.endswith(".xml")]
    return {_(thing) for thing, sign in _FRAGILE.items() if any(re.search(sign, content) for content in contents)}
