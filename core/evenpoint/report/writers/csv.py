"""Tables as CSV files that Excel opens as they were meant."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Table
from evenpoint.report.tables import frame_of

_FORMULA = r"(?s)^(?![+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\Z)(?=[=+\-@\t\r])"
_STARTS_FORMULA = r"^[=+\-@\t\r]"
_CELLS_AT_ONCE = 100_000


def write_csv(table: Table, path: Path, sources: Iterable[Path] = ()) -> None:
    with replacing(path, sources) as draft:
        fill_csv(table, draft)


def fill_csv(table: Table, draft: Path) -> None:
    with draft.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as the local code page
        file.writelines(_lines(table, ","))


def kept_as_text(cell: str) -> str:
    """An apostrophe before whatever a spreadsheet would run as a formula. A plain number is none."""
    return re.sub(_FORMULA, "'", cell)


def tab_separated(table: Table) -> str:
    """For the clipboard."""
    return b"".join(_lines(table, "\t")).decode()


def _lines(table: Table, separator: str) -> Iterator[bytes]:
    """Some at a time. Arrow spells numbers ten times as fast as pandas, but its own writer quotes every text."""
    frame = frame_of(table)
    yield _joined([pd.Series([title], dtype=object) for title in frame.columns], separator)
    rows_at_once = max(_CELLS_AT_ONCE // frame.shape[1], 100)
    for start in range(0, len(frame), rows_at_once):
        progress.step(_("Writing {table}").format(table=table.title), start / len(frame))
        yield _joined([column for _title, column in frame.iloc[start : start + rows_at_once].items()], separator)


def _joined(columns: list[pd.Series], separator: str) -> bytes:
    cells = [_spelled(column, separator) for column in columns]
    if len(cells) == 1:  # or an empty cell would be no row
        cells = [pc.if_else(pc.equal(cells[0], ""), '""', cells[0])]
    lines = pc.binary_join_element_wise(*cells, separator).cast(pa.binary()).to_pylist()
    return b"\r\n".join([*lines, b""])


def _spelled(column: pd.Series, separator: str) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column).cast(pa.string()).fill_null("")
    if column.dtype != "str":
        column = column.map(lambda cell: str(cell).encode(errors="replace").decode(), na_action="ignore").astype("str")
    cells = pa.array(column).cast(pa.string()).fill_null("")
    if pc.any(pc.match_substring_regex(cells, _STARTS_FORMULA)).as_py():
        cells = pa.array(map(kept_as_text, cells.to_pylist()), pa.string())
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f'["\r\n{separator}]'), quoted, cells)
