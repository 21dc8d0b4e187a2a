"""Any block as a table, and any table as a frame: what the spreadsheets and the clipboard are written from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block, Column, Findings, Report, Table, Tiles, flattened


def tables_of(report: Report) -> Iterator[Table]:
    """Every table of a report, each with a key of its own."""
    seen: Counter[str] = Counter()
    for section in (report.summary, *report.sections):
        for table in (*filter(None, map(as_table, flattened(section.blocks))), *section.data()):
            key = table.key if table.key.startswith(section.key) else f"{section.key}-{table.key}"
            seen[key] += 1
            yield replace(table, key=key if seen[key] == 1 else f"{key}-{seen[key]}")


def as_table(block: Block) -> Table | None:
    match block:
        case Table():
            return block
        case Findings(items=items):
            columns = [
                Column(_("Code"), [item.code for item in items], "text"),
                Column(_("Finding"), [item.text for item in items], "text"),
            ]
            return Table(block.key, block.title, columns)
        case Tiles(items=items):
            intervals = np.array([item.interval or (np.nan, np.nan) for item in items], dtype=float)
            columns = [
                Column(_("Figure"), [item.title for item in items], "text"),
                Column(_("Value"), np.array([item.value for item in items], dtype=object), "number", intervals),
            ]
            return Table(block.key, block.title, columns)
    return None


def frame_of(table: Table) -> pd.DataFrame:
    """At full precision, with an interval's ends in columns of their own. What is undefined is missing."""
    titles, series = [], []
    for column in table.columns:
        titles.append(column.title)
        series.append(_series(column))
        if column.intervals is not None and not np.isnan(column.intervals).all():
            titles += [text.format(figure=column.title) for text in (_("{figure}, 95% low"), _("{figure}, 95% high"))]
            series += [pd.Series(ends) for ends in column.intervals.T]
    # Titles may repeat, since a class may be named anything.
    return pd.DataFrame(dict(enumerate(series))).set_axis(titles, axis="columns")


def sorted_rows(column: Column, descending: bool) -> Ints:
    """What is undefined comes last either way."""
    if column.kind == "text":
        rows = np.argsort(np.array([text[:64].casefold() for text in column.values], dtype=str), kind="stable")
        return rows[::-1] if descending else rows
    values = pd.to_numeric(pd.Series(column.values), errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.argsort(-values if descending else values, kind="stable")


def in_order(table: Table, rows: Ints) -> Table:
    """The values alone, in another order."""

    def moved(column: Column) -> Column:
        values = column.values[rows] if isinstance(column.values, np.ndarray) else [column.values[row] for row in rows]
        return Column(column.title, values, column.kind, None if column.intervals is None else column.intervals[rows])

    return Table(table.key, table.title, list(map(moved, table.columns)))


def _series(column: Column) -> pd.Series:
    if column.kind == "text":
        return pd.Series(column.values, dtype="str")
    values = pd.Series(column.values)
    if values.dtype.kind != "f":
        return values
    values = values.where(np.isfinite(values))
    return values.astype("Int64") if column.kind == "count" and (values.dropna() % 1 == 0).all() else values
