"""Rows and columns as people lay them out, in text or on a sheet: titles, a header or none, empty rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.arrays import Bools, Ints
from evenpoint.inputs import Reading
from evenpoint.readers import cells
from evenpoint.readers.cells import Column
from evenpoint.readers.names import column_names, is_known, is_unnamed, plain, role_of

Row = Sequence[str]

SAMPLE_ROWS = 300
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Heading:
    names: list[str]
    start: int  # the first row of data
    known: int = 0  # how many of the names say what their column is


def heading_of(rows: Sequence[Row], reading: Reading, usually_named: bool) -> Heading:
    """Where the table begins among its first rows. `usually_named` decides when nothing else does."""
    filled = [at for at, row in enumerate(rows) if _filled(row)]
    if not filled:
        return Heading([], len(rows))
    if reading.header is not False and (named := _recognised(rows, filled, reading)):
        return named
    width = _usual_width([rows[at] for at in filled])
    first = filled[0]
    if width > 2 or usually_named:
        first = next(at for at in filled if _filled(rows[at]) >= min(width, 2))
    body = [rows[at] for at in filled if at > first]
    header = reading.header
    if header is None:
        header = _looks_like_header(rows[first], body, usually_named and width > 1)
    if header:
        return Heading(column_names(rows[first]), first + 1)
    # Of one label a line, the first may be empty.
    width = Counter(len(row) for row in [rows[first], *body]).most_common(1)[0][0]
    return Heading(column_names([""] * width), 0 if width == 1 else first)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(_filled, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _recognised(rows: Sequence[Row], filled: list[int], reading: Reading) -> Heading | None:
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
        if len(known) == 1 and any(other[known[0] : known[0] + 1] == [row[known[0]]] for other in rows[at + 1 :]):
            # A class called "topic" comes again; a header comes again only whole, where files were put end to end.
            known = known if len(row) > 1 and row in rows[at + 1 :] else []
        below_titles = widest_above < _filled(row) or (len(known) > 1 and widest_above <= 2 and not best)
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
    if any(cell in column or cells.is_number(cell) or len(cell.encode()) > 30 for cell, column in pairs):
        return False
    # Every class comes again and again, but not the first row's.
    return otherwise or any(len(column) >= 20 and min(Counter(column).values()) > 2 for _cell, column in pairs)


def without_gaps(columns: Mapping[str, Column], lines: Ints) -> tuple[dict[str, Column], Ints]:
    """Leaves out empty rows, repeats of the header, and empty columns that have no name."""
    kept = {name: column for name, column in columns.items() if not is_unnamed(name) or not _is_empty(column)}
    if len(kept) < 2:
        return kept, lines  # of one label a line, an empty line may be a document
    gaps = _rows_of(kept, dict.fromkeys(kept, "")) | _rows_of(kept, {n: "" if is_unnamed(n) else n for n in kept})
    if not gaps.any():
        return kept, lines
    keep = pa.array(~gaps)
    return {name: column.filter(keep) for name, column in kept.items()}, lines[~gaps]


def _is_empty(column: Column) -> bool:
    return bool(cells.is_blank(column.slice(0, 1)).all() and cells.is_blank(column).all())


def _rows_of(columns: Mapping[str, Column], wanted: Mapping[str, str]) -> Bools:
    """The rows that have just these cells."""
    found = np.ones(len(next(iter(columns.values()))), dtype=bool)
    for name, column in sorted(columns.items(), key=lambda item: not pa.types.is_floating(item[1].type)):
        if not wanted[name]:
            found &= cells.is_blank(column)
        elif pa.types.is_floating(column.type):
            found[:] = False
        else:
            found &= np.asarray(pc.equal(pc.utf8_trim(cells.strings(column), " \ufeff"), wanted[name]))
        if not found.any():
            break
    return found
