"""Text, cells and legends, painted the same way on screen and on paper."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

from evenpoint.report.blocks import Colour, Column, Table
from evenpoint.report.numbers import shown, shown_interval
from evenpoint.report.writers.text import one_line
from evenpoint_gui.widgets.theme import Theme, current

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_UNCLIPPED = int(Qt.TextFlag.TextDontClip)
SEVERITY_COLOURS = {"serious": "bad", "warning": "warm", "info": "faint"}
DOT_ROOM = 14
BAR_ROOM = 56
LEGEND_LINE = 17


def write(
    painter: QPainter,
    theme: Theme,
    rect: QRectF,
    text: str,
    align: Qt.AlignmentFlag = LEFT,
    size: int = 12,
    colour: Colour | str | QColor = "text",
    bold: bool = False,
) -> None:
    """One line. A name too long loses its middle, since names often differ only at their end."""
    painter.setFont(theme.font(size, bold))
    painter.setPen(colour if isinstance(colour, QColor) else theme.colour(colour))
    if not (text.isdigit() and len(text) * size <= rect.width()):  # a matrix has hundreds of such numbers
        mode = Qt.TextElideMode.ElideRight if text.count(" ") > 3 else Qt.TextElideMode.ElideMiddle
        text = theme.metrics(size, bold).elidedText(" ".join(one_line(text[:400]).split()), mode, rect.width() + 1)
    painter.drawText(rect, int(align) | _UNCLIPPED, text)


def longest(texts: Sequence[str]) -> list[str]:
    """The few that could be the widest, so that measuring 20,000 names costs little. Chinese is wider."""
    return sorted(sorted(texts, key=len)[-200:], key=lambda text: len(text.encode(errors="replace")))[-12:]


def widest(theme: Theme, texts: Sequence[str], size: int = 12, bold: bool = False) -> float:
    metrics = theme.metrics(size, bold)
    return max((metrics.horizontalAdvance(text[:400]) for text in longest(texts)), default=0)


def rule(painter: QPainter, colour: QColor, start: QPointF, end: QPointF, width: float = 1) -> None:
    painter.setPen(QPen(colour, width))
    painter.drawLine(start, end)


def mark(painter: QPainter, centre: QPointF, colour: QColor, shape: str = "circle", radius: float = 4) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    if shape == "circle":
        painter.drawEllipse(centre, radius, radius)
    elif shape == "diamond":
        corners = ((1.25, 0), (0, 1.25), (-1.25, 0), (0, -1.25))
        painter.drawPolygon(QPolygonF([centre + QPointF(x, y) * radius for x, y in corners]))
    else:
        painter.drawRect(QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius))


def dot_icon(colour: Colour | str | None) -> QIcon:
    """Without a colour it is blank, and only indents."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    if colour is not None:
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            mark(painter, QPointF(24, 24), current().colour(colour), radius=15)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt tints it
    return icon


def has_intervals(table: Table) -> bool:
    return any(column.intervals is not None and not np.isnan(column.intervals).all() for column in table.columns)


def cell_width(theme: Theme, column: Column, size: int, rows: int) -> float:
    """What the cells of the first so many rows need, without padding."""
    values = column.values[:rows]
    if column.kind != "text" and isinstance(values, np.ndarray) and values.dtype != object and len(values) > 20:
        values = np.r_[values[:10], np.fmin.reduce(values), np.fmax.reduce(values)]
    width = widest(theme, [shown(value, column.kind) for value in values], size, column.shaded is not None)
    if column.intervals is not None:
        intervals = [shown_interval(interval, column.kind) for interval in column.intervals[:40]]
        width = max(width, widest(theme, intervals, _small(size)))
    return width + DOT_ROOM * (column.colours is not None) + BAR_ROOM * column.bar


def paint_cell(painter: QPainter, theme: Theme, rect: QRectF, column: Column, row: int, size: int) -> None:
    """The value; under it, its interval; before it, its dot or bar."""
    value, align = column.values[row], LEFT if column.kind == "text" else RIGHT
    if best := column.shaded is not None and bool(column.shaded[row]):
        painter.fillRect(rect.adjusted(-3, 1, 3, -1), theme.colour("tint"))
    if column.colours is not None:
        mark(painter, QPointF(rect.left() + 4, rect.center().y()), theme.colour(column.colours[row]))
        rect = rect.adjusted(DOT_ROOM, 0, 0, 0)
    if column.bar and value > 0:
        length = max(BAR_ROOM - 8, rect.width() - BAR_ROOM) * value / np.nanmax(column.values)
        painter.fillRect(QRectF(rect.left(), rect.center().y() - 3, max(length, 1), 6), theme.colour("pale"))
    interval = shown_interval(column.intervals[row], column.kind) if column.intervals is not None else ""
    if interval:
        write(painter, theme, rect.translated(0, size * 0.6), interval, align, _small(size), "muted")
        rect = rect.translated(0, -size * 0.48)
    text = shown(value, column.kind)
    if column.kind != "text" and text.endswith("†"):  # it hangs out, so that the digits stay aligned
        rect = rect.translated(theme.metrics(size).horizontalAdvance("†"), 0)
    if column.kind == "text" and rect.height() > 2.5 * size and (cut := _line_break(theme, text, rect.width(), size)):
        write(painter, theme, rect.translated(0, -size * 0.55), text[:cut], align, size - 1)
        write(painter, theme, rect.translated(0, size * 0.55), text[cut:], align, size - 1)
    else:
        weak = column.weakest is not None and bool(column.weakest[row])
        write(painter, theme, rect, text, align, size, "bad" if weak else "text", best or weak)


def _line_break(theme: Theme, text: str, width: float, size: int) -> int:
    """Where a text too long for one line goes on to a second: after a separator, if one is near. 0 if it fits."""
    if theme.metrics(size).horizontalAdvance(text[:400]) <= width + 1:
        return 0
    fitting = len(theme.metrics(size - 1).elidedText(text[:400], Qt.TextElideMode.ElideRight, width)) - 1
    head = re.match(r".*([ _>/，、-]|(?<!\d)\.)", text[:fitting])  # a decimal point is none
    return head.end() if head and head.end() > fitting / 2 else fitting


@dataclass(frozen=True, eq=False)
class LegendEntry:
    """One series in a chart's legend."""

    name: str
    colour: QColor
    pen: QPen | None = None  # a line; otherwise a marker
    shape: str = "square"


def legend_height(theme: Theme, names: Iterable[str], width: float) -> float:
    return max((place.bottom() for place in _legend_places(theme, names, width)), default=0)


def paint_legend(painter: QPainter, theme: Theme, rect: QRectF, entries: Sequence[LegendEntry]) -> None:
    places = _legend_places(theme, (entry.name for entry in entries), rect.width())
    for entry, place in zip(entries, places, strict=True):
        place.translate(rect.topLeft())
        middle = QPointF(place.left() + 10, place.center().y())
        if entry.pen:
            painter.setPen(entry.pen)
            painter.drawLine(middle - QPointF(10, 0), middle + QPointF(10, 0))
        else:
            mark(painter, middle + QPointF(4, 0), entry.colour, entry.shape)
        write(painter, theme, place.adjusted(25, 0, 0, 0), entry.name, size=_legend_size(theme))


def _legend_places(theme: Theme, names: Iterable[str], width: float) -> list[QRectF]:
    places, x, y = [], 0.0, 0.0
    for name in names:
        needed = min(theme.metrics(_legend_size(theme)).horizontalAdvance(name) + 27, width)
        if x + needed > width:
            x, y = 0, y + LEGEND_LINE
        places.append(QRectF(x, y, needed, LEGEND_LINE))
        x += needed + 12
    return places


def _legend_size(theme: Theme) -> int:
    return 10 if theme.paper else 12


def _small(size: int) -> int:
    return round(size * 0.8)
