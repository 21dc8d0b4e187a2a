"""A table on paper. It continues across pages under its header, and if it is too wide, in further tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from evenpoint.base.i18n import _, join_sentences
from evenpoint.report.blocks import Column, Table
from evenpoint_gui.pdf.pieces import Piece, beside, gap, kept, text
from evenpoint_gui.widgets.painting import DOT_ROOM, cell_width, has_intervals, mark, paint_cell, rule, widest
from evenpoint_gui.widgets.theme import PAPER

SIZE = 10
PADDING = 5
LEAST_TEXT_WIDTH, LEAST_PROSE_WIDTH = 110, 320  # the second for texts of several lines
LONGEST_CELL = 600  # characters; a row must fit on a page
KEPT_WHOLE = 180  # the height of rows that no page break divides


def least_width(table: Table) -> float:
    """Without wrapping a cell."""
    return sum(_needed(column, min(len(table), table.paper_rows)) for column in table.columns)


def table_pieces(table: Table, width: float) -> Iterator[Piece]:
    rows = min(len(table), table.paper_rows)
    first, *others = table.columns
    filled = [first, *(each for each in others if each.kind != "text" or any(each.values[:rows]))]
    needed = {column: _needed(column, rows) for column in filled}
    cut = _("The first {shown:,} of {rows:,} rows. The CSV export has them all.").format(shown=rows, rows=len(table))
    note = join_sentences([table.note, cut if rows < len(table) else ""])
    parts = _parts(filled, needed, width)
    for number, columns in enumerate(parts):
        widths = _widths(columns, needed, width)
        if number:
            yield gap(12)
        if table.title:
            title = _("{table} (continued)").format(table=table.title) if number else table.title
            yield from kept([text(title, width, 11, bold=True), gap(2)])
        header = _header(columns, widths)
        yield header
        least = 26 if has_intervals(replace(table, columns=columns)) else 17
        lines = [_row(columns, widths, row, least) for row in range(rows)]
        small = sum(line.height for line in lines) <= KEPT_WHOLE
        for row, line in enumerate(lines):
            together = row < rows - 1 and (small or row in (0, 1, rows - 2))
            together |= bool(note) and row == rows - 1 and columns is parts[-1]
            yield replace(line, keep_with_next=together, repeated=header)
    if note:
        yield from (gap(3, keep_with_next=True), text(note, width, 9, "muted"))


def _needed(column: Column, rows: int) -> float:
    longest_word = widest(PAPER, column.title.split(), SIZE, bold=True)  # a title may wrap
    return max(cell_width(PAPER, column, SIZE, rows), min(longest_word, LEAST_TEXT_WIDTH)) + 2 * PADDING + 1


def _least(column: Column, needed: dict[Column, float]) -> float:
    if needed[column] > 3 * LEAST_PROSE_WIDTH:
        return LEAST_PROSE_WIDTH
    return min(needed[column], LEAST_TEXT_WIDTH) if column.kind == "text" else needed[column]


def _parts(columns: Sequence[Column], needed: dict[Column, float], width: float) -> list[list[Column]]:
    """Each starts with the column that names the rows."""
    parts = [[columns[0]]]
    for column in columns[1:]:
        if len(parts[-1]) > 1 and sum(_least(each, needed) for each in (*parts[-1], column)) > width:
            parts.append([columns[0]])
        parts[-1].append(column)
    return parts


def _widths(columns: Sequence[Column], needed: dict[Column, float], width: float) -> list[float]:
    """Texts get what they need as far as there is room, the shortest first; what is left is shared out."""
    widths = {column: _least(column, needed) for column in columns}
    needed = {
        each: max(needed[each], widest(PAPER, [each.title], SIZE, bold=True) + 2 * PADDING + 1) for each in columns
    }
    wanting = sorted((column for column in columns if needed[column] > widths[column]), key=needed.__getitem__)
    for served, column in enumerate(wanting):
        widths[column] += min(needed[column] - widths[column], (width - sum(widths.values())) / (len(wanting) - served))
    spare = (width - sum(widths.values())) / len(columns)
    return [widths[column] + spare for column in columns]


def _header(columns: Sequence[Column], widths: Sequence[float]) -> Piece:
    inner = [width - 2 * PADDING for width in widths]
    sides = [Qt.AlignmentFlag.AlignLeft if column.kind == "text" else Qt.AlignmentFlag.AlignRight for column in columns]
    titles = [
        text(column.title[:80], room, SIZE, "muted", True, side)
        for column, room, side in zip(columns, inner, sides, strict=True)
    ]
    line = beside(titles, inner, 2 * PADDING)

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, PAPER.colour("line").lighter(104))
        line.paint(painter, rect.adjusted(PADDING, 3, 0, 0))
        rule(painter, PAPER.colour("muted"), rect.bottomLeft(), rect.bottomRight(), 0.6)

    return Piece(line.height + 6, paint, keep_with_next=True)


def _row(columns: Sequence[Column], widths: Sequence[float], row: int, least: float) -> Piece:
    inner = [width - 2 * PADDING for width in widths]
    line = beside([_cell(column, row, room) for column, room in zip(columns, inner, strict=True)], inner, 2 * PADDING)

    def paint(painter: QPainter, rect: QRectF) -> None:
        line.paint(painter, rect.adjusted(PADDING, 0, 0, 0))
        rule(painter, PAPER.colour("edge"), rect.bottomLeft(), rect.bottomRight(), 0.4)

    return Piece(max(least, line.height + 4), paint)


def _cell(column: Column, row: int, width: float) -> Piece:
    indent, words = DOT_ROOM * (column.colours is not None), str(column.values[row])[:LONGEST_CELL]
    if column.kind != "text" or PAPER.metrics(SIZE).horizontalAdvance(words) <= width - indent:
        return Piece(0, lambda painter, rect: paint_cell(painter, PAPER, rect, column, row, SIZE))
    wrapped = text(
        re.sub(r"[_.](?=[^\W\d])", "\\g<0>\u200b", words), width - indent, SIZE
    )  # a long class name breaks there

    def paint(painter: QPainter, rect: QRectF) -> None:
        if column.colours is not None:
            mark(painter, QPointF(rect.left() + 4, rect.center().y()), PAPER.colour(column.colours[row]))
        wrapped.paint(painter, rect.adjusted(indent, (rect.height() - wrapped.height) / 2, 0, 0))

    return Piece(wrapped.height, paint)
