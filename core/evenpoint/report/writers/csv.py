"""Tables as CSV files that Excel opens as they were meant."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from evenpoint.base import progress
from evenpoint.base.files import check_target, make_folder, replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report, Table
from evenpoint.report.tables import frame_of, tables_of

_FORMULA = r"(?s)^(?![+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\Z)(?=[=+\-@\t\r])"
_CELLS_AT_ONCE = 20_000


def write_csv_folder(report: Report, folder: Path, sources: Iterable[Path] = ()) -> list[Path]:
    """A file per table."""
    tables = {folder / f"{table.key}.csv": table for table in tables_of(report)}
    sources = list(sources)
    for path in tables:
        check_target(path, sources)
    make_folder(folder)
    for path, table in tables.items():
        write_csv(table, path)
    return list(tables)


def write_csv(table: Table, path: Path, sources: Iterable[Path] = ()) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with replacing(path, sources) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        _write(table, file, ",")


def tab_separated(table: Table) -> str:
    """For the clipboard."""
    text = io.StringIO()
    _write(table, text, "\t")
    return text.getvalue()


def _write(table: Table, file: TextIO, separator: str) -> None:
    frame = frame_of(table)
    header = _kept_as_text(pd.Series(frame.columns)).tolist()
    rows_at_once = max(_CELLS_AT_ONCE // len(header), 100)
    for start in range(0, max(len(frame), 1), rows_at_once):
        progress.step(_("Writing {table}").format(table=table.title), start / max(len(frame), 1))
        part = frame.iloc[start : start + rows_at_once].set_axis(range(len(header)), axis="columns")
        texts = part.select_dtypes(["str", "object"])
        for position in texts:
            part[position] = _kept_as_text(texts[position])
        part.to_csv(file, sep=separator, index=False, header=header if start == 0 else False, lineterminator="\r\n")


def _kept_as_text(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """An apostrophe before whatever a spreadsheet would run as a formula. A plain number is none."""
    return cells.astype(object).replace(_FORMULA, "'", regex=True)
