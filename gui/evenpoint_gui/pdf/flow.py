"""How each kind of block goes onto paper."""

from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from evenpoint.data.finding import Finding
from evenpoint.report.blocks import (
    Bars,
    Block,
    Chart,
    Findings,
    Heading,
    HeatMap,
    Paragraph,
    Row,
    Table,
    Tiles,
    flattened,
)
from evenpoint.report.excerpts import for_paper
from evenpoint_gui.charts.figures import draw_on_paper, height_on_paper
from evenpoint_gui.pdf.pieces import Piece, beside, gap, kept, stack, text, tiles
from evenpoint_gui.pdf.tables import least_width, table_pieces
from evenpoint_gui.widgets.painting import SEVERITY_COLOURS, mark
from evenpoint_gui.widgets.theme import PAPER

BETWEEN = 14
TALLEST_CHART = 780
LEAST_MATRIX_ROW = 13
TALLEST_ROW = 480  # blocks side by side cannot break across pages
_STYLES = {"lead": (14, "text"), "plain": (12, "text"), "aside": (10, "muted"), "empty": (12, "muted")}
_SHAPES = {"serious": "diamond", "warning": "square", "info": "circle"}  # so that they differ in greyscale too


def flow(blocks: Iterable[Block], width: float) -> Iterator[Piece]:
    for block in blocks:
        yield from _pieces(block, width)
        if isinstance(block, Heading | Paragraph):
            yield gap(7, keep_with_next=True)
        elif not isinstance(block, Row):
            yield gap(BETWEEN)


def _pieces(block: Block, width: float) -> Iterable[Piece]:
    match block:
        case Heading():
            return kept([gap(6), text(block.text, width, 14, bold=True)])
        case Paragraph():
            return kept([text(block.text, width, *_STYLES[block.style])])  # it introduces what follows
        case Findings():
            return [piece for finding in block.items for piece in (_finding(finding, width), gap(4))]
        case Tiles():
            return [stack(list(tiles(block.items, width))[:-1])]
        case Table():
            return table_pieces(block, width)
        case Row():
            return _row(block, width)
        case _:
            return [piece for chart in for_paper(block) for piece in (gap(BETWEEN), *_chart(chart, width))][1:]


def _finding(finding: Finding, width: float) -> Piece:
    def bullet(painter: QPainter, rect: QRectF) -> None:
        colour = PAPER.colour(SEVERITY_COLOURS[finding.severity])
        mark(painter, rect.topLeft() + QPointF(4, 8), colour, _SHAPES[finding.severity], 3)

    return beside([Piece(16, bullet), text(finding.text[:2000], width - 16, 11)], [16, width - 16], 0)


def _chart(chart: Chart, width: float) -> list[Piece]:
    height = min(height_on_paper(chart, width), TALLEST_CHART)
    least = 130 + LEAST_MATRIX_ROW * len(chart.names) if isinstance(chart, HeatMap) else 0.85 * height
    pieces = [text(chart.title, width, 11, bold=True), gap(3)]
    pieces.append(Piece(height, partial(draw_on_paper, chart), give=max(height - least, 0)))
    pieces += [gap(3), text(chart.note, width, 9, "muted")] if chart.note else []
    return [*kept(pieces[:-1]), pieces[-1]]


def _row(row: Row, width: float) -> Iterable[Piece]:
    if row.stacked:  # a column on screen, which on paper may have the whole width
        return _row(Row(row.blocks), width)
    weights = row.widths or [1] * len(row.blocks)
    widths = [(width - BETWEEN * (len(weights) - 1)) * weight / sum(weights) for weight in weights]
    if all(map(_fits, row.blocks, widths)):
        columns = [stack(list(flow(flattened([block]), room))) for block, room in zip(row.blocks, widths, strict=True)]
        if (joined := beside(columns, widths, BETWEEN)).height <= TALLEST_ROW:
            return [joined]
    return flow(row.blocks, width)


def _fits(block: Block, width: float) -> bool:
    match block:
        case Row():
            return all(_fits(each, width) for each in block.blocks)
        case Table():
            return (
                min(len(block), block.paper_rows) <= 25 and least_width(block) <= width * 1.1 and len(block.columns) < 8
            )
        case HeatMap():
            return len(block.names) <= 7
        case Bars():
            return len(block.names) <= 25
    return True
