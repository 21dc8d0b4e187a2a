"""Blocks cut into pieces of known height, between which a page may break."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTextLayout, QTextOption

from evenpoint.report.blocks import Tile
from evenpoint.report.numbers import shown, shown_interval
from evenpoint.report.writers.text import one_line
from evenpoint_gui.widgets.painting import write
from evenpoint_gui.widgets.theme import PAPER

Paint = Callable[[QPainter, QRectF], object]


@dataclass(frozen=True, eq=False)
class Piece:
    """Something of known height that a page cannot break."""

    height: float
    paint: Paint
    keep_with_next: bool = False
    repeated: "Piece | None" = None  # goes above it at the top of a page: a table's header
    give: float = 0  # how much shorter it may be drawn, rather than leave the rest of a page empty
    is_gap: bool = False  # which the top of a page drops


def gap(height: float, keep_with_next: bool = False) -> Piece:
    return Piece(height, lambda painter, rect: None, keep_with_next, is_gap=True)


def kept(pieces: Sequence[Piece]) -> list[Piece]:
    """On one page with each other and with what follows."""
    return [replace(piece, keep_with_next=True) for piece in pieces]


def text(
    words: str,
    width: float,
    size: int = 12,
    colour: str = "text",
    bold: bool = False,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> Piece:
    """Wrapped. Always plain text."""
    layout = QTextLayout(" ".join(one_line(words).split()), PAPER.font(size, bold))
    option = QTextOption(align)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.beginLayout()
    pitch, lines = round(size * 1.42), 0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, lines * pitch + size * 1.06 - line.ascent()))
        lines += 1
    layout.endLayout()

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.setPen(PAPER.colour(colour))
        layout.draw(painter, rect.topLeft())

    return Piece(lines * pitch, paint)


def stack(pieces: Sequence[Piece]) -> Piece:
    def paint(painter: QPainter, rect: QRectF) -> None:
        top = rect.top()
        for piece in pieces:
            piece.paint(painter, QRectF(rect.left(), top, rect.width(), piece.height))
            top += piece.height

    return Piece(sum(piece.height for piece in pieces), paint)


def beside(pieces: Sequence[Piece], widths: Sequence[float], between: float) -> Piece:
    def paint(painter: QPainter, rect: QRectF) -> None:
        left = rect.left()
        for piece, width in zip(pieces, widths, strict=False):
            piece.paint(painter, QRectF(left, rect.top(), width, rect.height()))
            left += width + between

    return Piece(max(piece.height for piece in pieces), paint)


def tiles(items: Sequence[Tile], width: float) -> Iterator[Piece]:
    across = math.ceil(len(items) / math.ceil(len(items) / max(width // 104, 1)))
    each = (width - 6 * (across - 1)) / across
    for start in range(0, len(items), across):
        row = [Piece(58, partial(_paint_tile, tile)) for tile in items[start : start + across]]
        yield from (beside(row, [each] * across, 6), gap(6))


def _paint_tile(tile: Tile, painter: QPainter, rect: QRectF) -> None:
    painter.setPen(QPen(PAPER.colour("accent" if tile.emphasised else "edge"), 1.2 if tile.emphasised else 0.6))
    painter.setBrush(PAPER.colour("tint" if tile.emphasised else "card"))
    painter.drawRoundedRect(rect, 4, 4)
    line = QRectF(rect.left() + 8, rect.top() + 4, rect.width() - 11, 16)
    write(painter, PAPER, line, tile.title, size=10, colour="muted")
    write(painter, PAPER, line.translated(0, 17), shown(tile.value, tile.kind), size=17, bold=True)
    under = shown_interval(tile.interval, tile.kind) or tile.caption
    write(painter, PAPER, line.translated(0, 34), under, size=9, colour="muted")
