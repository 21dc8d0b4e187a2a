"""Workbooks: Excel's .xlsx, .xlsb and .xls, and OpenDocument's .ods."""

import datetime
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from evenpoint.base import limits
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import EVERY_SHEET, Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns.names import find_column, role_named, unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.grid import SAMPLE_ROWS, drop_non_documents, find_header
from evenpoint.readers.formats.split_tables import stacked, with_label
from evenpoint.readers.formats.workbook_xml import Package, prepare_package
from evenpoint.readers.io.storage import File, damaged, empty
from evenpoint.readers.table import RawTable

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also wraps a new workbook that has a password
_ZIP = b"PK\x03\x04"
_MARKUP = re.compile(r"(?i)\s*(<[?!]|<(html|table|meta|style|div)|MIME-Version)")  # websites export pages as .xls
_CELLS_A_STEP = 100_000


def is_workbook(file: File) -> bool:
    named = file.suffix in (".xlsx", ".xlsm", ".xlsb", ".ods")
    marked = b"xl/" in file.start or b"opendocument.spreadsheet" in file.start
    if file.start.startswith(_ZIP):
        return named or marked
    return file.start.startswith(_OLD_OFFICE) or (file.suffix in (".xls", ".xlsx") and bool(_MARKUP.match(file.head)))


def read_workbook(file: File, reading: Reading) -> RawTable:
    with _open(file) as (book, package):
        names = _worksheets(book)
        asked = find_column(reading.sheet, names)
        sheets = {name: _load(book, name, package) for name in ([asked] if asked else names)}
        every = not asked and reading.sheet == EVERY_SHEET
        chosen = list(sheets) if asked or every else _choose_sheets(file, sheets, names, reading)
        source = Source(file.path, package.format)
        parts = [(name, _table(replace(source, sheet=name), sheets[name], reading)) for name in chosen]
    if every:  # their names may be the classes
        parts = [(name, with_label(RoleTable(part, reading), "sheet", name)) for name, part in parts]
    return replace(parts[0][1] if len(parts) == 1 else stacked(source, parts, reading), sheets=tuple(names))


def sheet_rows(file: File) -> dict[str, list[list[str]]]:
    """Every worksheet's cells as they were typed, from row 1 and column A. An error cell is empty."""
    with _open(file) as (book, package):
        return {name: _typed_rows(_load(book, name, package), None) for name in _worksheets(book)}


@contextmanager
def _open(file: File) -> Iterator[tuple[calamine.CalamineWorkbook, Package]]:
    old = not file.start.startswith(_ZIP)
    package = Package(file.data(), "XLS", merged=True) if old else prepare_package(file)
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(package.data)) as book:
            yield book, package
    except BaseException as error:
        # Rust's panic over a broken file has no class to import.
        if not isinstance(error, calamine.CalamineError | OSError) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise limits.CELLS.refusal(file.path) from error
        cause = _("{file} has a password, is damaged, or is no workbook. Save it as a plain .xlsx or CSV file.")
        raise Refusal(cause.format(file=file.path)) if old else damaged(file.path) from error


def _worksheets(book: calamine.CalamineWorkbook) -> dict[str, bool]:
    """Name → whether it is visible."""
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible for sheet in sheets}


def _load(book: calamine.CalamineWorkbook, name: str, package: Package) -> calamine.CalamineSheet:
    step(_("Reading {file}").format(file=name))
    return book.get_sheet_by_name(name, load_merged_cells=package.merged)


def _choose_sheets(
    file: File, sheets: dict[str, calamine.CalamineSheet], visible: dict[str, bool], reading: Reading
) -> list[str]:
    """The sheet that holds labels, or else the sheets that are splits."""
    merits = {}
    for name, sheet in sheets.items():
        header = find_header(rows := _typed_rows(sheet, SAMPLE_ROWS), reading, usually_named=True)
        if any(any(row) for row in rows[header.start :]):
            labelled = bool(set(map(role_named, header.names)) & {"gold", "label", "predicted"})
            merits[name] = (visible[name], header.known > 1, labelled, len(header.names) > 1)
    if not merits:
        raise empty(file.path)
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and not all(map(split_of, best)):
        cause = _("{file} has a table on several sheets: {sheets}.").format(file=file.path, sheets=join_names(best))
        remedy = _('Choose one with --sheet, or all with --sheet "*", which gives their names in the column “sheet”.')
        raise Refusal(cause, remedy, Question("sheet", file.path, (*best, EVERY_SHEET)))
    return best


def _table(source: Source, sheet: calamine.CalamineSheet, reading: Reading) -> RawTable:
    if not sheet.start or not sheet.end:
        return RawTable(source, {})
    header = find_header(_typed_rows(sheet, SAMPLE_ROWS), reading, usually_named=True)
    names = (header.names + [unnamed(at) for at in range(len(header.names), sheet.end[1] + 1)])[sheet.start[1] :]
    pieces: list[list[pa.Array]] = [[] for _name in names]
    rows = sheet.iter_rows()  # from the first row, but from the first filled column
    while batch := list(islice(rows, _CELLS_A_STEP // len(names) + 1)):
        step()
        for column, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            column.append(_strings(cells))
    # A cell merged over several rows speaks for them all.
    taken: dict[int, Any] = defaultdict(np.arange(sheet.end[0] + 1).copy)
    with suppress(calamine.MergedCellsNotLoaded, calamine.MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and top >= header.start:
                taken[left][top : bottom + 1] = top
    columns = {}
    for at, (name, column) in enumerate(zip(names, map(pa.chunked_array, pieces), strict=True), sheet.start[1]):
        columns[name] = (column.take(taken[at]) if at in taken else column).slice(header.start)
    return drop_non_documents(RawTable(source, columns, lines=np.arange(header.start + 1, sheet.end[0] + 2)))


def _typed_rows(sheet: calamine.CalamineSheet, most: int | None) -> list[list[str]]:
    margin = [""] * sheet.start[1] if sheet.start else []
    return [margin + list(map(_as_typed, row)) for row in islice(sheet.iter_rows() if sheet.start else (), most)]


def _strings(cells: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, cells))
    if kinds == {float} and max(map(abs, cells)) < 1e9:  # Arrow writes larger numbers with an exponent
        return pa.array(cells, pa.float64()).cast(pa.string())
    return pa.array(cells if kinds == {str} else list(map(_as_typed, cells)), pa.string())


def _as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value).removesuffix(" 00:00:00" if isinstance(value, datetime.datetime) else "")
