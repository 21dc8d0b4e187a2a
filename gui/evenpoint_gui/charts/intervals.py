"""A dot with whiskers for each name."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from evenpoint.report.blocks import IntervalPlot
from evenpoint.report.geometry import extent, round_ticks
from evenpoint.report.numbers import shown, shown_interval
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.widgets.painting import CENTRE, LEFT, RIGHT, mark, rule, widest, write

AXIS_ROOM = 38
REFERENCE_ROOM = 18


class IntervalView(ChartView[IntervalPlot]):
    """Draws an `IntervalPlot`."""

    def height_for(self, width: float) -> float:
        return len(self.block.names) * (18 if self.theme.paper else 26) + AXIS_ROOM + REFERENCE_ROOM

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        block, theme, size = self.block, self.theme, self.text_size
        figures = [
            f"{shown(value)}  {shown_interval(ends)}" for value, ends in zip(block.values, block.intervals, strict=True)
        ]
        names = min(widest(theme, block.names, size), rect.width() * 0.28) + 12
        values = widest(theme, figures, size) + 12
        area = rect.adjusted(names, REFERENCE_ROOM if block.reference else 2, -values, -AXIS_ROOM)
        low, high = extent(block.values, block.intervals, np.array(block.reference[1:] if block.reference else []))
        low, high = low - (high - low) * 0.06, high + (high - low) * 0.06

        def x_of(value: float) -> float:
            return area.left() + area.width() * (value - low) / (high - low)

        for tick, label in round_ticks(low, high, min(max(int(area.width() / 55), 2), 14)).items():
            x = x_of(tick)
            rule(painter, theme.colour("line"), QPointF(x, area.top()), QPointF(x, area.bottom()))
            write(painter, theme, QRectF(x - 30, area.bottom() + 2, 60, 16), label, CENTRE, size, "muted")
        title = QRectF(area.left() - names, area.bottom() + 20, area.width() + 2 * names, 16)
        write(painter, theme, title, block.x_title, CENTRE, size, "muted")
        if block.reference and np.isfinite(block.reference[1]):
            x = x_of(block.reference[1])
            painter.setPen(QPen(theme.colour("muted"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, rect.top() + 2), QPointF(x, area.bottom()))
            to_right = x < rect.center().x()
            left, right = (x + 5, rect.right()) if to_right else (rect.left(), x - 5)
            room = QRectF(left, rect.top(), right - left, 16)
            write(painter, theme, room, block.reference[0], LEFT if to_right else RIGHT, size, "muted")

        pitch = area.height() / max(len(block.names), 1)
        size = max(min(size, int(pitch) - 1), 5)
        for index, (name, value, ends) in enumerate(zip(block.names, block.values, block.intervals, strict=True)):
            y, colour = area.top() + (index + 0.5) * pitch, theme.colour(block.colours[index])
            write(painter, theme, QRectF(rect.left(), y - 8, names - 10, 16), name, RIGHT, size)
            write(
                painter, theme, QRectF(area.right() + 10, y - 8, values - 10, 16), figures[index], LEFT, size, "muted"
            )
            if np.isfinite(ends).all():
                rule(painter, colour, QPointF(x_of(ends[0]), y), QPointF(x_of(ends[1]), y), 2)
                for x in map(x_of, ends):
                    rule(painter, colour, QPointF(x, y - 4), QPointF(x, y + 4), 1.5)
            if np.isfinite(value):
                mark(painter, QPointF(x_of(value), y), colour)
