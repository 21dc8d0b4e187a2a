"""Tables as one workbook, a sheet each."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report, Table
from evenpoint.report.tables import frame_of, tables_of
from evenpoint.report.writers.text import width_of

MOST_CELLS = 2_000_000  # in one sheet; beyond that, writing takes minutes and CSV serves better
_FORMATS = {"count": "#,##0", "rate": "0.000", "share": "0.0%", "change": "+0.000;-0.000;0.000"}


@contextmanager
def new_workbook(path: Path, sources: Iterable[Path] = ()) -> Iterator[xlsxwriter.Workbook]:
    """Write users' text to it with `write_string` only: `write` takes some texts for formulas."""
    with replacing(path, sources) as draft:
        workbook = xlsxwriter.Workbook(draft, {"constant_memory": True})
        yield workbook
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from error


def write_xlsx(report: Report, path: Path, sources: Iterable[Path] = ()) -> None:
    with new_workbook(path, sources) as workbook:
        workbook.set_properties({"title": report.title, "author": report.author})
        contents = workbook.add_worksheet(_("Contents"))
        contents.set_column(0, 1, 48)
        contents.write_string(0, 0, report.title, workbook.add_format({"bold": True, "font_size": 14}))
        for number, table in enumerate(tables_of(report), 1):
            if len(table) * len(table.columns) > MOST_CELLS:
                contents.write_string(number + 1, 0, _("Too long for a workbook: export it as CSV."))
            else:
                name = _sheet_name(number, table.title)
                contents.write_url(number + 1, 0, f"internal:'{name}'!A1", string=name)
                add_sheet(workbook, name, table)
            contents.write_string(number + 1, 1, table.title)
            contents.write_string(number + 1, 2, table.note)


def add_sheet(workbook: xlsxwriter.Workbook, name: str, table: Table) -> Any:
    sheet, frame = workbook.add_worksheet(name), frame_of(table)
    kinds = {column.title: column.kind for column in table.columns}
    heading = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF2F6"})
    for position, title in enumerate(frame.columns):
        kind = kinds.get(title, "rate")
        sampled = frame.iloc[:200, position].dropna() if kind == "text" else ()
        width = min(max(10, *map(width_of, [title, *sampled])) + 2, 80)
        sheet.set_column(position, position, width, workbook.add_format({"num_format": _FORMATS.get(kind, "General")}))
        sheet.write_string(0, position, title, heading)
    sheet.freeze_panes(1, 1)
    for row, cells in enumerate(frame.itertuples(index=False, name=None), 1):
        if row % 500 == 1:
            progress.step(_("Writing {table}").format(table=table.title), row / len(frame))
        for position, value in enumerate(cells):
            if isinstance(value, str):
                sheet.write_string(row, position, value)
            elif not pd.isna(value):
                sheet.write_number(row, position, value)
    return sheet


def _sheet_name(number: int, title: str) -> str:
    """Excel allows 31 characters and forbids a few. The number keeps shortened names apart."""
    return " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", f"{number} {title}").split())[:31].strip()
