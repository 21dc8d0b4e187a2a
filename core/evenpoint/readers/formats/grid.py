"""Rows and columns as people lay them out, in text or on a sheet: titles, a header or none, empty rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools
from evenpoint.base.i18n import _
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.cells import Column
from evenpoint.readers.columns.names import column_names, is_known, is_unnamed, plain, role_named, role_of
from evenpoint.readers.table import Table

Row = Sequence[str]

SAMPLE_ROWS = 300
_TITLE_ROWS, _FOOTER_ROWS = 30, 5
_LONGEST_NAME = 150  # characters; a row with a longer cell is a document, though it may hold a word such as "&gt"
_PLAIN_HEADERS = {("gold", 0), ("label", 0), ("predicted", 0)}
_NAMELESS_SERIES = ["", "0"]  # the header that pandas writes above an index and one column
_DIGITS = re.compile(r"[0-9]+")
_FENCE = "```"  # around a table that was copied from a chat or a README
_NOTE = re.compile(r"\S+ \S+ \S+|[:：。]|^[#*]")
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average", "合计", "总计", "总和", "平均", "平均值"}


@dataclass(frozen=True)
class Heading:
    """A table's column names, and where its rows begin."""

    names: list[str]
    start: int  # the first row of data
    known: int = 0  # how many of the names say what their column is


def heading_of(rows: Sequence[Row], reading: Reading, usually_named: bool) -> Heading:
    """Where the table begins among its first rows. `usually_named` decides when nothing else does."""
    filled = [at for at, row in enumerate(rows) if _filled(row)]
    if not filled:
        return Heading([], len(rows))
    if reading.header is not False and len(rows) > 3 and _are_orange_flags(rows[2]):
        return Heading(column_names(rows[0]), 3, known=len(rows[0]))
    if reading.header is not False and (named := _find_known_header(rows, filled, reading)):
        return named
    width = _usual_width([rows[at] for at in filled])
    first = filled[0]
    if reading.header is not False and list(rows[first]) == _NAMELESS_SERIES:
        return Heading(column_names(["", "label"]), first + 1, known=1)
    full = next(at for at in filled if _filled(rows[at]) >= min(width, 2))
    # Above two columns, a title must stand apart or be a comment: it could be a label without its text.
    if width > 2 or usually_named or full - 1 not in filled or all(map(_is_comment, rows[first:full])):
        first = full
    body = [rows[at] for at in filled if at > first]
    header = reading.header
    if header is None:
        header = _looks_like_header(rows[first], body, usually_named and width > 1)
    if header:
        return Heading(column_names(rows[first]), first + 1)
    # Of one label a line, the first may be empty.
    width = Counter(len(row) for row in [rows[first], *body]).most_common(1)[0][0]
    return Heading(column_names([""] * width), 0 if width == 1 else first)


def _are_orange_flags(row: Row) -> bool:
    """Under the names, Orange writes a row of types and then such a row."""
    words = {word for cell in row for word in cell.split() if "=" not in word}
    return len(row) > 1 and "class" in words and words <= {"class", "meta", "ignore", "weight"}


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_comment(row: Row) -> bool:
    return _filled(row) == 1 and row[0].startswith(("# ", _FENCE))


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(_filled, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _find_known_header(rows: Sequence[Row], filled: list[int], reading: Reading) -> Heading | None:
    """The row with the most known names, if all that stands above it can be a title."""
    asked = {plain(name) for name in reading.named_columns if not is_unnamed(name)}
    best: Heading | None = None
    widest_above = 0
    for at in filled[:_TITLE_ROWS]:
        row = rows[at]
        known = [
            position
            for position, cell in enumerate(row[:200])
            if cell.strip() and len(cell) < 60 and (plain(cell) in asked or _names_a_column(cell.strip(), row))
        ]
        known = known if len(known) > 1 or max(map(len, row)) < _LONGEST_NAME else []
        # A class called "topic" comes again; a header comes again only whole, where files were put end to end.
        others = [rows[other] for other in filled if other > at and (len(set(row)) == 1 or rows[other] != row)]
        others += [rows[other] for other in filled if other < at and _filled(rows[other]) == _filled(row)]
        fresh = [
            place for place in known if all(other[place : place + 1] != row[place : place + 1] for other in others)
        ]
        known = known if fresh and (len(fresh) == len(known) or len(fresh) > 1 or not widest_above) else []
        below_titles = widest_above < _filled(row) or (len(known) > 1 and (not best or best.known == 1))
        if len(row) == 1 and at < 4 and role_of(row[0]) in _PLAIN_HEADERS:
            below_titles = not any(above in rows[at:] for above in rows[:at] if _filled(above))
        if known and below_titles and len(known) > (best.known if best else 0):
            best = Heading(column_names(row), at + 1, len(known))
        widest_above = max(widest_above, _filled(row))
    if best and best.known == 1 and _filled(rows[best.start - 1]) == 1 < _usual_width([rows[at] for at in filled]):
        return None if len(rows[best.start - 1]) != 2 else best  # a title such as "Predictions"
    return best


def _names_a_column(cell: str, row: Row) -> bool:
    # Some names of roles are also common labels, and texts can end in "score".
    if role_of(cell):
        return plain(cell) not in ("true", "y", "p", "cat", "真实") or sum(bool(role_of(other)) for other in row) > (
            sum(plain(other) == plain(cell) for other in row)
        )
    return is_known(cell) and cell.isascii() and " " not in cell and any(mark in cell for mark in "_(")


def _looks_like_header(first: Row, body: Sequence[Row], otherwise: bool) -> bool:
    columns = [[row[at].strip() for row in body if at < len(row) and row[at].strip()] for at in range(len(first))]
    pairs = [(cell.strip(), column) for cell, column in zip(first, columns, strict=True) if cell.strip() and column]
    if len(first) == 1:
        return bool(pairs) and not cells.is_number(pairs[0][0]) and cells.are_scores(pairs[0][1])
    if len(pairs) > 1 and [cell for cell, _column in pairs] == [str(at) for at in range(len(pairs))]:
        return all(cells.are_scores(column) for _cell, column in pairs)  # pandas numbers the columns of a matrix
    if any(not cells.is_number(cell) and all(map(cells.is_number, column)) for cell, column in pairs):
        return True
    if any(cells.is_number(cell) or len(cell.encode()) > 30 for cell, _column in pairs):
        return False
    if any(_is_numbered_like(cell, column) for cell, column in pairs):
        return False
    # Every class comes again and again, but not the first row's. A column may be called after one of its classes.
    again = sum(cell in column for cell, column in pairs)
    new = sum(len(column) >= 20 and min(Counter(column).values()) > 2 and cell not in column for cell, column in pairs)
    return new > again or (otherwise and not again)


def _is_numbered_like(cell: str, column: list[str]) -> bool:
    """As the id `d1` is above `d2` and `d3`."""
    shapes = {_DIGITS.sub("0", each) for each in (cell, *column)}
    return len(shapes) == 1 and len(set(column)) == len(column)


def tidied(table: Table) -> Table:
    """Without empty rows, repeats of the header, totals and notes at the end, and empty columns that have no name."""
    columns = {name: column for name, column in table.columns.items() if not is_unnamed(name) or not _is_empty(column)}
    table = replace(table, columns=columns)
    if len(columns) < 2:
        return table  # of one label a line, an empty line may be a document
    header = {name: "" if is_unnamed(name) else name for name in columns}
    gaps = _rows_of(columns, dict.fromkeys(columns, "")) | _rows_of(columns, header)
    fenced = cells.strings(next(iter(columns.values())).slice(max(len(table) - 1, 0))).to_pylist() == [_FENCE]
    if (any(header.values()) or fenced) and (footer := _footer(columns, gaps)):
        gaps[footer] = True
        text = _("{place}: this is a note or a total under the table, so it was not read as a document.")
        finding = Finding("footer-rows", text.format(place=table.place(footer[0])), "info")
        table = replace(table, findings=(*table.findings, finding))
    return cells.filtered(table, ~gaps) if gaps.any() else table


def _footer(columns: Mapping[str, Column], gaps: Bools) -> list[int]:
    """The last rows, if they hold totals, or notes that an empty row sets apart."""
    last = np.flatnonzero(~gaps)[1:][-_FOOTER_ROWS:].tolist()
    footer: list[int] = []
    kinds = []
    for row in reversed(last):
        kinds.append(_footer_kind(columns, row))
        if not kinds[-1]:
            break
        if gaps[row - 1] or "note" not in kinds:
            footer = [other for other in last if other >= row]
    return footer


def _footer_kind(columns: Mapping[str, Column], row: int) -> str | None:
    """Both start with words that their column has nowhere else: a name before numbers, or a sentence alone."""
    given = ((column, cells.strings(column.slice(row, 1))[0].as_py().strip()) for column in columns.values())
    (column, words), *rest = list(islice(filter(itemgetter(1), given), 20)) or [(None, "")]
    numbers = all(cells.is_number(cell) for _column, cell in rest)
    if column is next(iter(columns.values())):
        is_note = not rest and _NOTE.search(words) and role_named(next(iter(columns))) != "text"
    else:  # such as "Accuracy" and a figure under each model, with no id or text
        is_note = numbers and any(cells.is_fraction(cell) for _column, cell in rest) and not cells.is_number(words)
    kind = "total" if (plain(words) in _TOTALS or words == _FENCE) and numbers else "note" if is_note else None
    if kind is None:
        return None
    return kind if pc.sum(pc.equal(pc.utf8_trim_whitespace(cells.strings(column)), words)).as_py() == 1 else None


def _is_empty(column: Column) -> bool:
    return bool(cells.is_blank(column.slice(0, 1)).all() and cells.is_blank(column).all())


def _rows_of(columns: Mapping[str, Column], wanted: Mapping[str, str]) -> Bools:
    """The rows that have just these cells."""
    found = np.ones(len(next(iter(columns.values()))), dtype=bool)
    for name, column in sorted(columns.items(), key=lambda item: item[1].type != pa.float64()):
        if not wanted[name]:
            found &= cells.is_blank(column)
        elif cells.is_float(column):
            found[:] = False
        else:
            found &= np.asarray(pc.equal(pc.utf8_trim(cells.strings(column), " \ufeff"), wanted[name]))
        if not found.any():
            break
    return found
