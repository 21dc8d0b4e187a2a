"""Tables as a workbook."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import quote_sheetname

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report, Table
from evenpoint.report.numbers import Precise
from evenpoint.report.tables import distinct_name, frame_of, tables_of
from evenpoint.report.writers.text import one_line, width_of

LONGEST_CELL, MOST_ROWS, LONGEST_NAME = 32_767, 1_048_575, 31  # Excel's limits
MOST_CELLS = 2_000_000  # in one sheet of a report; beyond that, writing takes minutes and CSV serves better
HEADING = {"bold": True, "bottom": 1, "bg_color": "#EEF2F6"}
_BEST = {"bold": True, "bg_color": "#E7F1FA"}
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
    """The contents, a sheet for each main table, and one for each section with its other tables under each other."""
    sections = {section.key: section.title for section in (report.summary, *report.sections)}
    with new_workbook(path, sources) as workbook:
        workbook.set_properties({"title": one_line(report.title), "author": one_line(report.author)})
        contents = _Sheet(workbook, _("Contents"))
        contents.add_title(report.title)
        contents.cells.set_column(0, 0, 28)
        contents.cells.set_column(1, 1, 56)
        sheets: dict[str, _Sheet] = {}
        for line, table in enumerate(tables_of(report), 2):
            folder = table.key.rpartition("/")[0]
            sheet = sheets.get(folder or table.key)
            if len(table) * len(table.columns) + (sheet.filled if sheet else 0) > MOST_CELLS:
                contents.cells.write_string(line, 0, _("Too long for a workbook: export it as CSV."))
            else:
                name = _("{section}, details").format(section=sections[folder]) if folder else table.title
                sheet = sheets[folder or table.key] = sheet or _Sheet(workbook, name)
                link = f"internal:{quote_sheetname(sheet.cells.name)}!A{sheet.row + 1}"
                contents.cells.write_url(line, 0, link, string=sheet.cells.name)
                if folder:
                    sheet.add_title(table.title)
                sheet.add_table(table, _whole_texts(frame_of(table)))
            contents.cells.write_string(line, 1, table.title)
            contents.cells.write_string(line, 2, table.note)


def add_sheet(workbook: xlsxwriter.Workbook, name: str, table: Table) -> None:
    """A table by itself. What one sheet cannot hold goes on in the next."""
    frame = _whole_texts(frame_of(table))
    for start in range(0, max(len(frame), 1), MOST_ROWS):
        _Sheet(workbook, name).add_table(table, frame.iloc[start : start + MOST_ROWS])


class _Sheet:
    """A worksheet that is filled from the top down."""

    def __init__(self, workbook: xlsxwriter.Workbook, title: str) -> None:
        name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", one_line(title)).split()) or _("Table")
        if len(name) > LONGEST_NAME:  # up to its first comma, or else to the end of a word
            name = textwrap.wrap(name.partition(", ")[0] or name, LONGEST_NAME)[0]
        self.cells = workbook.add_worksheet(distinct_name(name, ["History", *workbook.sheetnames], LONGEST_NAME))
        self.row = self.filled = 0
        self._widths: dict[int, int] = {}
        self._look = cache(lambda **properties: workbook.add_format(properties))

    def add_title(self, title: str) -> None:
        self.cells.write_string(self.row, 0, title, self._look(bold=True, font_size=13))
        self.row += 1

    def add_table(self, table: Table, frame: pd.DataFrame) -> None:
        kinds = {column.title: column.kind for column in table.columns}
        best = {column.title: column.shaded for column in table.columns if column.shaded is not None}
        for position, title in enumerate(frame.columns):
            sampled = [cell[:80] for cell in frame.iloc[:200, position] if isinstance(cell, str)]
            width = max(10, self._widths.get(position, 0), *map(width_of, [title, *sampled]))
            self._widths[position] = width
            self.cells.set_column(position, position, min(width + 2, 80 if self.row == 0 else 40))
            self.cells.write_string(self.row, position, title, self._look(**HEADING))
        looks = [_FORMATS.get(kinds.get(title, "rate"), "General") for title in frame.columns]
        shaded = [best.get(title) for title in frame.columns]
        if self.row == 0:
            self.cells.freeze_panes(1, 1)
        for done, values in enumerate(frame.itertuples(index=False, name=None)):
            if done % 500 == 0:
                progress.step(_("Writing {table}").format(table=table.title), done / len(frame))
            for position, value in enumerate(values):
                if isinstance(value, str):
                    self.cells.write_string(self.row + done + 1, position, value)
                elif not pd.isna(value):
                    number = "0." + "0" * value.digits if isinstance(value, Precise) else looks[position]
                    fill = _BEST if (cells := shaded[position]) is not None and cells[done] else {}
                    self.cells.write_number(self.row + done + 1, position, value, self._look(num_format=number, **fill))
        self.row, self.filled = self.row + len(frame) + 2, self.filled + frame.size


def _whole_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """A text too long for a cell goes on in further columns at the right."""
    for position, title in enumerate(list(frame.columns)):
        texts = frame.iloc[:, position]
        if texts.dtype == "str" and (longest := texts.str.len().max()) > LONGEST_CELL // 2:
            # Excel counts an emoji as two characters.
            room = LONGEST_CELL - min(int(texts.str.count("[\U00010000-\U0010ffff]").max()), LONGEST_CELL // 2 + 1)
            frame.isetitem(position, texts.str[:room].array)
            for number, start in enumerate(range(room, int(longest), room), 2):
                name = _("{column}, part {number}").format(column=title, number=number)
                frame.insert(len(frame.columns), name, texts.str[start : start + room], allow_duplicates=True)
    return frame
