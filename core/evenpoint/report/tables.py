"""Any block as a table, and any table as a frame: what the spreadsheets and the clipboard are written from."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.files import safe_name
from evenpoint.base.i18n import _
from evenpoint.report.blocks import (
    Block,
    Column,
    Findings,
    Paragraph,
    Report,
    Table,
    Tiles,
    about,
    flattened,
    text_columns,
)

# By section and table: the names of the files at the top of an export, and so the workbook's first sheets.
MAIN_TABLES = {
    ("summary", "headline"): "summary",
    ("summary", "averages"): "averages",
    ("summary", "findings"): "findings",
    ("overview", "all-classes"): "classes",
    ("overview", "confusions"): "most-confused",
    ("overview", "documents"): "documents",
    ("overview", "differences"): "model-differences",
    ("dataset", "classes"): "class-sizes",
    ("dataset", "audit"): "corpus-audit",
    ("confusion", "matrix"): "confusion-matrix",
    ("summary", "requirements"): "requirements",
    ("compare", "runs"): "runs",
    ("compare", "models"): "models",
    ("compare", "differences"): "model-differences",
    ("thresholds", "thresholds"): "thresholds",
    ("calibration", "calibration"): "calibration",
    ("review", "changes"): "changes",
    ("inputs", "files"): "input-files",
}
LONGEST_FILE_NAME = 70  # in Chinese, 210 of the 255 bytes that a file system allows


def tables_of(report: Report) -> list[Table]:
    """Every table of a report, the main ones first. Each one's key is its file's path, without the ending."""
    main = {table.key: table for table in _in_words(report)}
    others: dict[str, Table] = {}
    for section in (report.summary, *report.sections):
        for table in (*filter(None, map(as_table, flattened(section.blocks))), *section.data()):
            title = about(table.title or section.title, subject := table.subject or section.subject)
            # A report of one subject, such as annotators, is all main tables.
            alone = section is report.summary and section.key != "summary"
            name = table.key if alone else None if subject else MAIN_TABLES.get((section.key, table.key))
            if name:
                main.setdefault(name, replace(table, key=name, title=title))
            else:
                folder = f"{section.key}/"
                taken = [key.removeprefix(folder) for key in others if key.startswith(folder)]
                words = "-".join(re.findall(r"[^\W_]+", title.lower().replace("'", "")))
                key = folder + distinct_name(safe_name(words), taken, LONGEST_FILE_NAME, "-")
                others[key] = replace(table, key=key, title=title)
    return [*main.values(), *others.values()]


def _in_words(report: Report) -> list[Table]:
    """The first page's sentences. The very first says which documents count, so every list of contents shows it."""
    texts = [block.text for block in flattened(report.summary.blocks) if isinstance(block, Paragraph) and block.text]
    texts += [report.conclusion] if report.conclusion else []
    return [Table("in-words", _("In words"), [Column(report.title, texts, "text")], texts[0])] if texts else []


def distinct_name(name: str, taken: Iterable[str], longest: int, between: str = " ") -> str:
    """Shortened, and numbered if it is taken in any case of letters."""
    known = {other.casefold() for other in taken}
    endings = ("" if number == 1 else f"{between}{number}" for number in count(1))
    names = (name[: longest - len(ending)].rstrip(between) + ending for ending in endings)
    return next(each for each in names if each.casefold() not in known)


def as_table(block: Block) -> Table | None:
    match block:
        case Table():
            return block
        case Findings(items=items):
            rows = [(item.code, item.text) for item in items]
            return Table(block.key, block.title, text_columns([_("Code"), _("Finding")], rows))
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
        intervals = None if column.intervals is None else column.intervals[rows]
        shaded = None if column.shaded is None else column.shaded[rows]
        return Column(column.title, values, column.kind, intervals, shaded=shaded)

    return Table(table.key, table.title, list(map(moved, table.columns)))


def _series(column: Column) -> pd.Series:
    if column.kind == "text":
        return pd.Series(column.values, dtype="str")
    values = pd.Series(column.values)
    if values.dtype.kind != "f":
        return values
    values = values.where(np.isfinite(values))
    return values.astype("Int64") if column.kind == "count" and (values.dropna() % 1 == 0).all() else values
