"""Tables as CSV files that Excel opens as they were meant."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Table
from evenpoint.report.tables import frame_of

_FORMULA = r"(?s)^(?![+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\Z)(?=[=+\-@\t\r])"
_CELLS_AT_ONCE = 20_000


def write_csv(table: Table, path: Path, sources: Iterable[Path] = ()) -> None:
    with replacing(path, sources) as draft:
        fill_csv(table, draft)


def fill_csv(table: Table, draft: Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        _write(table, file, ",")


def kept_as_text(cell: str) -> str:
    """An apostrophe before whatever a spreadsheet would run as a formula. A plain number is none."""
    return re.sub(_FORMULA, "'", cell)


def tab_separated(table: Table) -> str:
    """For the clipboard."""
    text = io.StringIO()
    _write(table, text, "\t")
    return text.getvalue()


def _write(table: Table, file: TextIO, separator: str) -> None:
    frame = frame_of(table)
    header = list(map(kept_as_text, frame.columns))
    rows_at_once = max(_CELLS_AT_ONCE // len(header), 100)
    for start in range(0, max(len(frame), 1), rows_at_once):
        progress.step(_("Writing {table}").format(table=table.title), start / max(len(frame), 1))
        part = frame.iloc[start : start + rows_at_once].set_axis(range(len(header)), axis="columns")
        texts = part.select_dtypes(["str", "object"])
        for position in texts:
            cells = texts[position]
            if cells.dtype == object or cells.str.startswith(tuple("=+-@\t\r")).any():
                part[position] = cells.astype(object).replace(_FORMULA, "'", regex=True)
        part.to_csv(file, sep=separator, index=False, header=header if start == 0 else False, lineterminator="\r\n")
