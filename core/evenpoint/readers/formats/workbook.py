"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns.names import find_column, role_named, unnamed
from evenpoint.readers.formats.grid import SAMPLE_ROWS, heading_of, tidied
from evenpoint.readers.formats.split_tables import stacked
from evenpoint.readers.io.storage import BLOCK, File, damaged, empty
from evenpoint.readers.table import Table

_MERGED_DOWN = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):\1(\d+)"')
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005F|FFF[EF])_")  # how Excel stores control characters


def is_workbook(file: File) -> bool:
    zipped = file.start.startswith(b"PK\x03\x04")
    return zipped and (file.suffix in (".xlsx", ".xlsm") or b"xl/" in file.start)


def read_workbook(file: File, reading: Reading) -> Table:
    import openpyxl  # slow to import

    data = io.BytesIO(file.data())
    try:
        archive = zipfile.ZipFile(data)
        limits.BYTES.check(sum(member.file_size for member in archive.infolist()), file.path)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            tables = [_table(file, sheets[name], archive, reading) for name in _chosen(file, sheets, reading)]
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a broken file
        raise damaged(file.path) from error
    if len(tables) > 1:
        parts = [(table.source.sheet or "", table) for table in tables]
        tables = [stacked(Source(file.path, "XLSX"), parts, reading)]
    return replace(tables[0], sheets=tuple(sheets))


def _chosen(file: File, sheets: dict[str, Any], reading: Reading) -> list[str]:
    """The sheet asked for, else the one that holds labels, else the sheets that are splits."""
    if asked := find_column(reading.sheet, sheets):
        return [asked]
    merits = {}
    for name, sheet in sheets.items():
        heading = heading_of(rows := list(islice(_rows(sheet), SAMPLE_ROWS)), reading, usually_named=True)
        roles = set(map(role_named, heading.names))
        if any(any(row) for row in rows[heading.start :]):
            labelled = bool(roles & {"gold", "label", "predicted"})
            merits[name] = (sheet.sheet_state == "visible", heading.known > 1, labelled, len(heading.names) > 1)
    if not merits:
        raise empty(file.path)
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and not all(map(split_of, best)):
        raise Refusal(
            _("{file} has a table on several sheets: {sheets}.").format(file=file.path, sheets=join_names(best)),
            _("Choose one with --sheet."),
            Question("sheet", file.path, tuple(sheets)),
        )
    return best


def _table(file: File, sheet: Any, archive: zipfile.ZipFile, reading: Reading) -> Table:
    rows: list[list[str]] = []
    for row in _rows(sheet):
        if len(rows) % 500 == 0:
            step(_("Reading {file}").format(file=file.name))
            limits.DOCUMENTS.check(len(rows), file.path)
        rows.append(row)
    while rows and not rows[-1]:
        rows.pop()
    width = max(map(len, rows), default=0)
    heading = heading_of([row + [""] * (width - len(row)) for row in rows[:SAMPLE_ROWS]], reading, usually_named=True)
    names = heading.names + [unnamed(at) for at in range(len(heading.names), width)]
    body, columns = rows[heading.start :], {}
    merged = list(_merged_down(archive, sheet))
    for at, name in enumerate(names):
        step()
        column = [row[at] if at < len(row) else "" for row in body]
        for first, last in (
            (first - heading.start, last - heading.start) for place, first, last in merged if place == at
        ):
            if 0 <= first < len(column):  # a cell merged over several rows speaks for them all
                column[first : last + 1] = [column[first]] * len(column[first : last + 1])
        columns[name] = pa.array(column, pa.string())
    source = Source(file.path, "XLSX", sheet=sheet.title)
    return tidied(Table(source, columns, lines=np.arange(heading.start + 1, len(rows) + 1)))


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for cells in sheet.iter_rows():
        row = [_as_typed(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _as_typed(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer() and abs(value) < 1e16):
        shown = cell.number_format
        return str(int(value)).zfill(len(shown) if not shown.strip("0") else 0)  # the format 000 shows 7 as 007
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _merged_down(archive: zipfile.ZipFile, sheet: Any) -> Iterator[tuple[int, int, int]]:
    """Column, first row and last row, from 0. openpyxl tells them only when it holds every cell in memory."""
    from openpyxl.utils import column_index_from_string

    with archive.open(sheet._worksheet_path) as stream:
        tail = b""
        while block := stream.read(BLOCK):
            step()
            for letters, first, last in _MERGED_DOWN.findall(tail + block) if b"mergeCell" in tail + block else ():
                yield column_index_from_string(letters.decode()) - 1, int(first) - 1, int(last) - 1
            tail = block[-60:]
