"""A matrix that reads at 2 classes and at 20,000: names, figures and totals appear as there is room for them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _
from evenpoint.report.blocks import HeatMap
from evenpoint.report.geometry import SHADES, Shading, raster
from evenpoint.report.numbers import shown
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.widgets.painting import CENTRE, LEFT, RIGHT, longest, rule, widest, write
from evenpoint_gui.widgets.theme import mixed

TITLE_ROOM, KEY_ROOM, TOTALS_ROOM = 18, 22, 18
MOST_NAMED = 110  # rows; a taller matrix is an overview to zoom into


@dataclass(frozen=True)
class _Layout:
    area: QRectF
    cell_width: float
    cell_height: float
    names: float  # the room for the rows' names
    heads: str  # how columns are headed: "level", "slanted" or "numbered"
    heads_room: float

    def cell(self, row: float, column: float) -> QRectF:
        """Counted from the first one in view."""
        left, top = self.area.left() + column * self.cell_width, self.area.top() + row * self.cell_height
        return QRectF(left, top, self.cell_width, self.cell_height)


class HeatMapDrawing(ChartView[HeatMap]):
    """Draws the part of a `HeatMap` that is in view."""

    def build(self) -> None:
        self._whole = self.view = QRect()  # in cells
        self._chosen: tuple[int, int] | None = None
        self._smallest, self._largest_cell = (6, 110) if self.theme.paper else (9, 190)
        card = self.theme.colour("card")

        def colours(palest: float) -> list[QColor]:
            tones = [palest + (1 - palest) * shade / SHADES for shade in range(1, SHADES + 1)]
            return [card, *(mixed(card, self.theme.colour(hue), tone) for hue in ("accent", "bad") for tone in tones)]

        self._for_cells, self._for_specks = colours(0.1), colours(0.45)  # a pale speck would not be seen at all
        self._colours = self._for_cells

    def show_block(self, block: HeatMap) -> None:
        if (whole := QRect(0, 0, len(block.names), len(block.names))) != self._whole:
            self._whole = self.view = whole
        if block is not self.block and not np.array_equal(block.rows, self.block.rows):
            self._chosen = None
        self._shading = Shading.of(block)
        self._longest = longest(block.names)
        self._column_width = widest(self.theme, block.names, self.text_size)
        super().show_block(block)

    def height_for(self, width: float) -> float:
        rows = len(self.block.names)
        if self.theme.paper:
            roomy = self._layout(QRectF(0, 0, width, min(max(rows * 28, 110) + 130, width * 1.15)))
            return roomy.area.bottom() + KEY_ROOM + TOTALS_ROOM * (self.block.column_totals is not None) + 1
        return max(rows * 12, 190) + 100 if rows <= MOST_NAMED else 520

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if self.view.isEmpty():
            return
        layout = self._layout(rect)
        self._colours = self._for_specks if min(layout.cell_width, layout.cell_height) < 3 else self._for_cells
        self._draw_cells(painter, layout)
        self._draw_lines(painter, layout)
        self._draw_rows(painter, layout)
        self._draw_columns(painter, layout)
        self._draw_key(painter, layout)

    def _layout(self, rect: QRectF) -> _Layout:
        block, rows, columns = self.block, max(self.view.height(), 1), max(self.view.width(), 1)
        totals = 0 if block.row_totals is None else 14 + 7 * max(len(shown(block.row_totals.max(), "count")), 4)
        below = KEY_ROOM + TOTALS_ROOM * (block.column_totals is not None)
        shrunk = self._size((rect.height() - below - 2 * TITLE_ROOM) / rows) / self.text_size
        widest_name = widest(self.theme, self._longest, round(shrunk * self.text_size))
        names = min(widest_name, rect.width() * (0.27 if columns < 50 else 0.19)) + 13
        slanted = self._column_width * shrunk * 0.72 + 14
        across = rect.width() - TITLE_ROOM - names - totals
        if self._column_width + 6 <= min(across / columns, self._largest_cell) or columns <= 3:
            heads, room = "level", 20.0
        elif slanted <= (125 if self.theme.paper else rect.height() * 0.17) and across / columns > 1.7 * self.text_size:
            heads, room = "slanted", slanted
            across -= max(slanted - totals - 14, 0)
        else:  # rows and columns get numbers, and the rows' names serve for both
            heads, room = "numbered", 20.0 if across / columns > 18 else 12.0 + 5 * len(str(self._whole.width()))
            digits = 7 * shrunk * len(str(self._whole.height())) + 8
            names, across = names + digits, across - digits
        down = rect.height() - TITLE_ROOM - room - below
        width = max(min(across / columns, self._largest_cell), 0.001)
        height = max(min(down / rows, max(width, 14)), 0.001)
        width = min(width, max(height * 2.2, self._column_width + 6 if heads == "level" else 0))
        corner = QPointF(TITLE_ROOM + names + (across - width * columns) / 2, TITLE_ROOM + room)
        area = QRectF(0, 0, width * columns, height * rows).translated(rect.topLeft() + corner)
        return _Layout(area, width, height, names, heads, room)

    def _size(self, pitch: float) -> int:
        return max(min(self.text_size, int(pitch * 0.88)), self._smallest)

    def _draw_cells(self, painter: QPainter, layout: _Layout) -> None:
        block, view = self.block, self.view
        rows, columns, shade, values = block.rows, block.columns, self._shading.cells, block.values
        if view != self._whole:
            seen = np.flatnonzero(
                (rows >= view.top()) & (rows <= view.bottom()) & (columns >= view.left()) & (columns <= view.right())
            )
            rows, columns = rows[seen] - view.top(), columns[seen] - view.left()
            shade, values = shade[seen], values[seen]
        if len(shade) > (20_000 if self.theme.paper else 900) or min(layout.cell_width, layout.cell_height) < 2:
            pixels = int(layout.area.height() / 2) or 1, int(layout.area.width() / 2) or 1
            pixmap = raster(rows, columns, shade, (view.height(), view.width()), pixels)
            height, width = pixmap.shape
            image = QImage(pixmap.data, width, height, width, QImage.Format.Format_Indexed8)
            image.setColorTable([colour.rgb() for colour in self._colours])
            painter.drawImage(layout.area, image.convertToFormat(QImage.Format.Format_RGB32))
            return
        digits = len(self._figure(max(self._shading.largest)))
        size = min(int(layout.cell_height * 0.72), int((layout.cell_width - 2) / (0.56 * digits)), self.text_size + 3)
        for row, column, tone, value in zip(
            rows.tolist(), columns.tolist(), shade.tolist(), values.tolist(), strict=True
        ):
            cell, colour = layout.cell(row, column), self._colours[tone]
            painter.fillRect(cell, colour)
            if size >= self._smallest - 1:
                ink = QColor("white" if colour.lightnessF() < 0.56 else "#10151c")
                write(painter, self.theme, cell.adjusted(-9, 0, 9, 0), self._figure(value), CENTRE, size, ink)

    def _figure(self, value: float) -> str:
        if self.block.kind == "share" and self.view.width() > 10:
            return "<1%" if 0 < value < 0.005 else f"{value:.0%}"
        return shown(value, self.block.kind)

    def _draw_lines(self, painter: QPainter, layout: _Layout) -> None:
        area, view, theme = layout.area, self.view, self.theme
        fine = min(layout.cell_width, layout.cell_height) >= 6
        grid = (range(view.top(), view.bottom() + 1), range(view.left(), view.right() + 1)) if fine else ((), ())
        for (rows, columns), colour, width in ((grid, "line", 0.5), ((self.block.breaks,) * 2, "muted", 0.9)):
            for y in (layout.cell(row - view.top(), 0).top() for row in rows if view.top() < row <= view.bottom()):
                rule(painter, theme.colour(colour), QPointF(area.left(), y), QPointF(area.right(), y), width)
            for x in (layout.cell(0, at - view.left()).left() for at in columns if view.left() < at <= view.right()):
                rule(painter, theme.colour(colour), QPointF(x, area.top()), QPointF(x, area.bottom()), width)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.colour("accent" if self.hasFocus() else "edge"), 1))
        painter.drawRect(area)
        if self._chosen and view.contains(self._chosen[1], self._chosen[0]):
            painter.setPen(QPen(theme.colour("text"), 2))
            painter.drawRect(layout.cell(self._chosen[0] - view.top(), self._chosen[1] - view.left()))

    def _draw_rows(self, painter: QPainter, layout: _Layout) -> None:
        block, theme, area, size = self.block, self.theme, layout.area, self._size(layout.cell_height)
        digits = 0.6 * size * len(str(self._whole.height())) + 6 if layout.heads == "numbered" else 0
        for row in _spaced(self.view.top(), self.view.height(), layout.cell_height, size + 1):
            line = layout.cell(row - self.view.top(), 0)
            name = QRectF(area.left() - layout.names + 4, line.top(), layout.names - 10, line.height())
            write(painter, theme, name.adjusted(0, 0, -digits, 0), block.names[row], RIGHT, size)
            if digits:
                write(painter, theme, name, str(row + 1), RIGHT, size, "muted")
            if block.row_totals is not None:
                total = QRectF(area.right() + 6, line.top(), 90, line.height())
                write(painter, theme, total, shown(block.row_totals[row], "count"), LEFT, size, "muted")
        if block.row_totals is not None and layout.heads != "slanted":
            write(painter, theme, QRectF(area.right() + 6, area.top() - 20, 60, 20), _("Total"), LEFT, size, "muted")
        title = QPointF(area.left() - layout.names - TITLE_ROOM / 2, area.center().y())
        with _turned(painter, title, -90):
            write(painter, theme, QRectF(-150, -8, 300, 16), block.row_title, CENTRE, self.text_size, "muted", True)

    def _draw_columns(self, painter: QPainter, layout: _Layout) -> None:
        block, theme, area = self.block, self.theme, layout.area
        size = self._size(min(layout.cell_width, layout.cell_height))
        for column in _spaced(self.view.left(), self.view.width(), layout.cell_width, size):
            cell, name = layout.cell(0, column - self.view.left()), block.names[column]
            head = QRectF(cell.left(), area.top() - 20, cell.width(), 20)
            foot = QPointF(cell.center().x(), area.top() - 5)
            if layout.heads == "level":
                write(painter, theme, head.adjusted(2, 0, -2, 0), name, CENTRE, self.text_size)
            elif layout.heads == "slanted":
                with _turned(painter, foot, -45):
                    write(painter, theme, QRectF(0, -8, layout.heads_room * 1.4, 16), name, LEFT, size)
            elif layout.cell_width > 0.6 * size * len(str(column + 1)) + 3 and layout.heads_room == 20:
                write(painter, theme, head, str(column + 1), CENTRE, size, "muted")
            else:
                with _turned(painter, foot, -90):
                    write(painter, theme, QRectF(0, -8, 60, 16), str(column + 1), LEFT, size, "muted")
        title = QRectF(area.center().x() - 150, area.top() - layout.heads_room - TITLE_ROOM, 300, TITLE_ROOM)
        write(painter, theme, title, block.column_title, CENTRE, self.text_size, "muted", bold=True)
        if block.column_totals is not None:
            self._draw_column_totals(painter, layout, block.column_totals)

    def _draw_column_totals(self, painter: QPainter, layout: _Layout, totals: Ints) -> None:
        area, seen = layout.area, totals[self.view.left() : self.view.right() + 1]
        size = min(
            self._size(layout.cell_height), int((layout.cell_width - 2) / (0.56 * len(shown(seen.max(), "count"))))
        )
        level = size >= self._smallest - 1
        if not level:  # upright, they must end above the key
            size = min(self._size(layout.cell_width), int((TOTALS_ROOM + 3) / (0.56 * len(str(seen.max())))))
        if not level and (layout.cell_width < size * 0.95 or seen.max() > 9999):
            return
        name = QRectF(area.left() - 66, area.bottom(), 60, TOTALS_ROOM)
        write(painter, self.theme, name, _("Total"), RIGHT, self._size(layout.cell_height), "muted")
        for column, total in enumerate(seen.tolist()):
            middle = layout.cell(0, column).center().x()
            if level:
                place = QRectF(middle - 50, area.bottom(), 100, TOTALS_ROOM)
                write(painter, self.theme, place, shown(total, "count"), CENTRE, size, "muted")
            else:
                with _turned(painter, QPointF(middle, area.bottom() + 3), 90):
                    write(painter, self.theme, QRectF(0, -8, 60, 16), str(total), LEFT, size, "muted")

    def _draw_key(self, painter: QPainter, layout: _Layout) -> None:
        block, size = self.block, self.text_size - 1
        top = layout.area.bottom() + 9 + TOTALS_ROOM * (block.column_totals is not None)
        tones, (best, worst) = self._shading.key(), self._shading.largest
        low, high = shown(-worst, block.kind) if worst else "0", shown(best, block.kind)
        if block.errors:
            low = _("worse by {value}") if block.diverging else _("wrong {value}")
            low = low.format(value=shown(worst, block.kind))
            high = (_("better by {value}") if block.diverging else _("{value} right")).format(value=high)
        left = layout.area.center().x() - 3 * len(tones)
        for step, tone in enumerate(tones):
            painter.fillRect(QRectF(left + 6 * step, top + 2, 6, 8), self._colours[tone])
        write(painter, self.theme, QRectF(left - 126, top, 120, 12), low, RIGHT, size, "muted")
        write(painter, self.theme, QRectF(left + 6 * len(tones) + 6, top, 120, 12), high, LEFT, size, "muted")


@contextmanager
def _turned(painter: QPainter, origin: QPointF, angle: int) -> Iterator[None]:
    painter.save()
    painter.translate(origin)
    painter.rotate(angle)
    yield
    painter.restore()


def _spaced(first: int, count: int, pitch: float, needed: float) -> range:
    """Every row or column, or as many as there is room to name."""
    return range(first, first + count, math.ceil(needed / pitch - 0.05))
