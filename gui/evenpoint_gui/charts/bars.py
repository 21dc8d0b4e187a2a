"""Horizontal bars, which leave room for long names."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Bars
from evenpoint.report.geometry import Stacks, extent
from evenpoint.report.numbers import shown
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.widgets.painting import RIGHT, LegendEntry, legend_height, paint_legend, rule, widest, write

ROWS_ON_PAPER, COLUMNS_ON_PAPER = 48, 3  # with more bars than that, only some are named


class BarsView(ChartView[Bars]):
    """Draws `Bars`."""

    def show_block(self, block: Bars) -> None:
        self._stacks = Stacks.of(block)
        self._columns = min(len(block.names) // ROWS_ON_PAPER + 1, COLUMNS_ON_PAPER) if self.theme.paper else 1
        self._rows = math.ceil(len(block.names) / self._columns)
        self._name_width = widest(self.theme, block.names, self.text_size)
        extremes = extent(self._stacks.totals)
        self._value_width = widest(self.theme, [shown(end, block.kind) for end in extremes], self.text_size) + 12
        named = block.series if len(block.series) > 1 else ()
        self._legend = [LegendEntry(series.name, self.theme.colour(series.colour)) for series in named]
        super().show_block(block)

    def height_for(self, width: float) -> float:
        pitch = 22 if not self.theme.paper else 15 if self._columns == 1 else 12
        return self._rows * pitch + self._legend_height(width) + 6

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        paint_legend(painter, self.theme, rect, self._legend)
        width = rect.width() / self._columns
        for column in range(self._columns):
            place = QRectF(rect.left() + column * width, rect.top(), width, rect.height())
            self._draw_column(painter, place, column * self._rows)

    def _draw_column(self, painter: QPainter, rect: QRectF, first: int) -> None:
        block, theme, stacks = self.block, self.theme, self._stacks
        area, pitch = self._layout(rect)
        size = max(min(self.text_size, int(pitch) - 1), 7)
        named_every = math.ceil((size + 1) / pitch)
        for index in self._visible(painter, area, pitch, first):
            line = QRectF(rect.left(), area.top() + (index - first) * pitch, rect.width(), pitch)
            gap = pitch * 0.18 if pitch > 3 else 0
            for series, starts, ends in zip(block.series, stacks.starts, stacks.ends, strict=True):
                left, right = sorted(area.left() + area.width() * edge for edge in (starts[index], ends[index]))
                if right > left:
                    bar = QRectF(left, line.top() + gap, max(right - left, 1), max(pitch - 2 * gap, 0.6))
                    painter.fillRect(bar, theme.colour(series.colour))
            if index % named_every == 0:
                tip = area.left() + area.width() * max(stacks.ends[:, index].max(), stacks.zero)
                name = QRectF(rect.left(), line.top(), area.left() - rect.left() - 8, pitch)
                write(painter, theme, name, block.names[index], RIGHT, size)
                value = QRectF(tip + 5, line.top(), 200, pitch)
                write(painter, theme, value, shown(stacks.totals[index], block.kind), size=size, colour="muted")
        zero = area.left() + area.width() * stacks.zero
        rule(painter, theme.colour("edge"), QPointF(zero, area.top()), QPointF(zero, area.bottom()))

    def at(self, point: QPointF) -> tuple[str, Selection | None]:
        block, stacks = self.block, self._stacks
        area, pitch = self._layout(QRectF(self.rect()))
        index, along = math.floor((point.y() - area.top()) / pitch), (point.x() - area.left()) / area.width()
        if not 0 <= index < len(block.names):
            return "", None
        spans = [sorted(span) for span in zip(stacks.starts[:, index], stacks.ends[:, index], strict=True)]
        # Beside the bar, the series is −1: all of them.
        hit = next((series for series, (start, end) in enumerate(spans) if start <= along < end), -1)
        lines = [f"{series.name}: {shown(series.values[index], block.kind)}" for series in block.series]
        documents = block.documents and block.documents(index, hit if len(spans) > 1 else 0)
        return "\n".join([block.names[index], *lines]), documents or None

    def _layout(self, rect: QRectF) -> tuple[QRectF, float]:
        names = min(self._name_width, rect.width() * 0.5) + 10
        area = rect.adjusted(names, self._legend_height(rect.width()) + 4, -self._value_width, 0)
        pitch = min(area.height() / max(self._rows, 1), 34)
        area.setHeight(pitch * self._rows)
        return area, pitch

    def _visible(self, painter: QPainter, area: QRectF, pitch: float, first: int) -> range:
        count = len(self.block.names)
        if self.theme.paper:
            return range(first, min(first + self._rows, count))
        exposed = painter.clipBoundingRect().translated(0, -area.top())
        return range(max(int(exposed.top() / pitch) - 1, 0), min(int(exposed.bottom() / pitch) + 2, count))

    def _legend_height(self, width: float) -> float:
        return legend_height(self.theme, (entry.name for entry in self._legend), width)
