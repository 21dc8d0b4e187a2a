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
from evenpoint.readers.columns.names import column_names, hints_at_labels, is_known, is_unnamed, plain, role_of
from evenpoint.readers.columns.roles import are_codes, are_texts
from evenpoint.readers.table import RawTable

Row = Sequence[str]

SAMPLE_ROWS = 300
_TITLE_ROWS, _FOOTER_ROWS = 30, 5
_LONGEST_NAME = 150  # characters; a row with a longer cell is a document, though it may hold a word such as "&gt"
_PLAIN_HEADERS = {("gold", 0), ("label", 0), ("predicted", 0)}
_ALSO_LABELS, _MARKED = ("true", "y", "p", "cat", "真实"), re.compile(r"[!-~]*[_(][!-~]*")  # as `score_sport` is
_NAMELESS_SERIES = ["", "0"]  # the header that pandas writes above an index and one column
_USUAL_NAMES = pa.array(["id", "label", "labels", "title", "text", "text_a", "sentence", "content", "标签", "文本"])
_ORANGE_FLAGS = re.compile(r"(?=.*\bclass\b)(?:\s|class|meta|ignore|weight|\S+=\S*)++")
_SENTENCE = re.compile(r"[，。！？]|[.!?]$")
_DIGITS = re.compile(r"[0-9]+")
_FENCE = "```"  # around a table that was copied from a chat or a README
_NOTE = re.compile(r"\S+ \S+ \S+|[:：。]|^[#*]")
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average", "合计", "总计", "总和", "平均", "平均值"}


@dataclass(frozen=True)
class Header:
    """A table's column names, and where its rows begin."""

    names: list[str]
    start: int  # the first row of data
    known: int = 0  # how many of the names say what their column is


def find_header(rows: Sequence[Row], reading: Reading, usually_named: bool) -> Header:
    """Where the table begins among its first rows. `usually_named` decides when nothing else does."""
    filled, allowed = [at for at, row in enumerate(rows) if _filled(row)], reading.header is not False
    if not filled:
        return Header([], len(rows))
    flags = " ".join(rows[2]) if len(rows) > 3 and len(rows[2]) > 1 else ""  # Orange's third row, under its types
    if allowed and _ORANGE_FLAGS.fullmatch(flags):
        return Header(column_names(rows[0]), 3, known=len(rows[0]))
    if allowed and (named := _find_known_header(rows, filled, reading)):
        return named
    first, width = filled[0], _usual_width([rows[at] for at in filled])
    if allowed and list(rows[first]) == _NAMELESS_SERIES:
        return Header(column_names(["", "label"]), first + 1, known=1)
    full = next(at for at in filled if _filled(rows[at]) >= min(width, 2))
    # Above two columns, a title must stand apart or be a comment: it could be a label without its text.
    comments = all(row[0].startswith(("# ", _FENCE)) for row in rows[first:full] if row)
    if width > 2 or usually_named or full - 1 not in filled or comments:
        first = full
    body = [rows[at] for at in filled if at > first]
    if reading.header or (allowed and _looks_like_header(rows[first], body, usually_named and width > 1)):
        return Header(column_names(rows[first]), first + 1)
    # Of one label a line, the first may be empty.
    width = Counter(len(row) for row in [rows[first], *body]).most_common(1)[0][0]
    return Header(column_names([""] * width), 0 if width == 1 else first)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(_filled, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _find_known_header(rows: Sequence[Row], filled: list[int], reading: Reading) -> Header | None:
    """The row with the most known names, if all that stands above it can be a title."""
    asked = {plain(name) for name in reading.named_columns if not is_unnamed(name)}
    best: Header | None = None
    for number, at in enumerate(filled[:_TITLE_ROWS]):
        row, above = rows[at], [rows[other] for other in filled[:number]]
        if not (known := _known_places(row, asked)):
            continue
        # A class called "topic" comes again; a header comes again only whole, where files were put end to end.
        as_wide = [other for other in above if _filled(other) == _filled(row)]
        others = as_wide + [rows[other] for other in filled[number + 1 :] if len(set(row)) == 1 or rows[other] != row]
        fresh = sum(all(other[place : place + 1] != row[place : place + 1] for other in others) for place in known)
        titles = all(_filled(other) < _filled(row) for other in above) or (len(known) > 1 and len(as_wide) < 3)
        if len(row) == 1 and at < 4 and role_of(row[0]) in _PLAIN_HEADERS:
            titles = not any(other in rows[at:] for other in above)
        better = not best or (len(known) > best.known and (best.known == 1 or not as_wide))
        if fresh and (fresh >= min(len(known), 2) or not above) and titles and better:
            best = Header(column_names(row), at + 1, len(known))
    if best and best.known == 1 and _filled(rows[best.start - 1]) == 1 < _usual_width([rows[at] for at in filled]):
        return None if len(rows[best.start - 1]) != 2 else best  # a title such as "Predictions"
    return best


def _known_places(row: Row, asked: set[str]) -> list[int]:
    """Of a row's names for columns. Some names of roles are also common labels, and texts can end in "score"."""
    names = {at: cell.strip() for at, cell in enumerate(row[:200]) if 0 < len(cell.strip()) < 60}
    several = len({plain(name) for name in names.values() if role_of(name)}) > 1
    roles = {at for at, name in names.items() if role_of(name) and (several or plain(name) not in _ALSO_LABELS)}
    marked = {at for at, name in names.items() if _MARKED.fullmatch(name) and is_known(name) and not role_of(name)}
    known = [at for at, name in names.items() if at in roles | marked or plain(name) in asked]
    return known if len(known) > 1 or max(map(len, row)) < _LONGEST_NAME else []


def _looks_like_header(first: Row, body: Sequence[Row], otherwise: bool) -> bool:
    """Whether a row's cells are of another kind than those below them."""
    body = body if body.count(first) > 4 or len(body) < 50 else [row for row in body if row != first]  # tables joined
    columns = [[row[at].strip() for row in body if at < len(row) and row[at].strip()] for at in range(len(first))]
    pairs = [(cell.strip(), column) for cell, column in zip(first, columns, strict=True) if cell.strip() and column]
    if len(pairs) > 1 and [cell for cell, _column in pairs] == [str(at) for at in range(len(pairs))]:  # by pandas
        return all(cells.are_scores(column) for _cell, column in pairs) or any(map(are_texts, columns))
    alike = False
    for cell, column in pairs:
        numbers = all(map(cells.is_number, column)) if len(first) > 1 else cells.are_scores(column)
        codes = len(column) >= 20 and are_codes(column, 1) and not are_codes([cell])  # such as dates or addresses
        if codes or (numbers and not cells.is_number(cell)):
            return True
        shapes = {_DIGITS.sub("0", each) for each in (cell, *column)}  # the id `d1` is like `d2` and `d3`
        numbered = len(shapes) == 1 and len(set(column)) == len(column)
        alike |= cells.is_number(cell) or len(cell.encode()) > 60 or bool(_SENTENCE.search(cell)) or numbered
    # Every class comes again and again, but not the first row's. A column may be called after one of its classes.
    again = sum(cell in column for cell, column in pairs)
    new = sum(len(column) >= 20 and min(Counter(column).values()) > 2 and cell not in column for cell, column in pairs)
    otherwise &= not again and all(len(cell.encode()) <= 30 for cell, _column in pairs)
    return not alike and (new > again or otherwise) and (len(first) > 1 or hints_at_labels(first[0]))


def drop_non_documents(table: RawTable) -> RawTable:
    """Without empty rows, repeats of the header, totals and notes at the end, and empty columns that have no name."""
    spare = (name for name in filter(is_unnamed, table.columns) if cells.is_blank(table.columns[name][:1]).all())
    empty = {name for name in spare if cells.is_blank(table.columns[name]).all()}
    table = replace(table, columns=(columns := {n: column for n, column in table.columns.items() if n not in empty}))
    if len(columns) < 2:
        return table  # of one label a line, an empty line may be a document
    header = {name: "" if is_unnamed(name) else name for name in columns}
    gaps = _rows_of(columns, dict.fromkeys(columns, "")) | _rows_of(columns, header)
    if not any(header.values()) and len(columns) < 20:  # a header may have been shuffled into the rows
        worded = (cells.strings(column) for column in columns.values() if not cells.is_float(column))
        gaps |= sum(np.asarray(pc.is_in(column, _USUAL_NAMES)) for column in worded) > 1
    fenced = cells.strings(next(iter(columns.values()))[-1:]).to_pylist() == [_FENCE]
    if (any(header.values()) or fenced) and (start := _footer_start(columns, gaps)):
        gaps[start:] = True
        text = _("{place}: this is a note or a total under the table, so it was not read as a document.")
        finding = Finding("footer-rows", text.format(place=table.place(start)), "info")
        table = replace(table, findings=(*table.findings, finding))
    return cells.filtered(table, ~gaps) if gaps.any() else table


def _footer_start(columns: Mapping[str, cells.Column], gaps: Bools) -> int | None:
    """The first of the last rows that hold totals, or notes that an empty row sets apart."""
    start, notes, first = None, False, next(iter(columns))
    for row in np.flatnonzero(~gaps)[:0:-1][:_FOOTER_ROWS].tolist():
        given = ((name, cells.strings(column.slice(row, 1))[0].as_py().strip()) for name, column in columns.items())
        (name, words), *rest = list(islice(filter(itemgetter(1), given), 20))
        numbers = all(cells.is_number(cell) for _name, cell in rest)
        total = (plain(words) in _TOTALS or words == _FENCE) and numbers
        sentence = not rest and _NOTE.search(words) and "text" not in (role_of(name) or ())
        # Such as "Accuracy" and a figure under each model, with no id or text.
        figures = numbers and any(cells.is_fraction(cell) for _name, cell in rest) and not cells.is_number(words)
        if not (total or (sentence if name == first else figures)) or (_rows_of(columns, {name: words}).sum() > 1):
            break
        notes |= not total
        start = row if gaps[row - 1] or not notes else start
    return start


def _rows_of(columns: Mapping[str, cells.Column], wanted: Mapping[str, str]) -> Bools:
    """The rows that have just these cells."""
    found = np.ones(len(next(iter(columns.values()))), dtype=bool)
    for name in sorted(wanted, key=lambda name: columns[name].type != pa.float64()):
        if not wanted[name] or cells.is_float(columns[name]):
            found &= not wanted[name] and cells.is_blank(columns[name])
        else:
            words, cell = cells.strings(columns[name]), wanted[name]
            possible = any(cells.may_hold(chunk, (cell.encode(),)) for chunk in words.chunks)
            found &= possible and np.asarray(pc.equal(pc.utf8_trim(words, " \ufeff"), cell))
        if not found.any():
            break
    return found
