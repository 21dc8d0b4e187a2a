"""A class's gold and predicted documents as two circles, with areas in proportion."""

from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Overlap
from evenpoint.report.geometry import overlapping_circles
from evenpoint.report.numbers import shown
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.widgets.painting import CENTRE, LEFT, RIGHT, write

Part = Literal["tp", "fp", "fn", "tn"]
SIDE_ROOM = 66
LINE = 22


class OverlapView(ChartView[Overlap]):
    """Draws an `Overlap`."""

    def height_for(self, width: float) -> float:
        return 164

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        block, theme, size = self.block, self.theme, self.text_size
        gold, predicted = self._circles(rect)
        painter.setPen(QPen(theme.colour("line"), 1))
        painter.setBrush(theme.colour("window"))
        painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        for circle, colour, style in (
            (gold, "good", Qt.PenStyle.SolidLine),
            (predicted, "accent", Qt.PenStyle.DashLine),
        ):
            painter.setPen(QPen(theme.colour(colour), 1.5, style))
            painter.setBrush(theme.colour(colour, 0.2))
            painter.drawPath(circle)

        top = QRectF(rect.left() + 10, rect.top() + 3, rect.width() - 20, LINE)
        write(painter, theme, top, _("Gold {count:,}").format(count=block.tp + block.fn), LEFT, size, "good", True)
        write(
            painter, theme, top, _("Predicted {count:,}").format(count=block.tp + block.fp), RIGHT, size, "accent", True
        )
        names = {"tp": "a · TP", "fp": "b · FP", "fn": "c · FN"}
        for part, place in self._label_places(rect).items():
            count = shown(getattr(block, part), "count")
            write(painter, theme, place.translated(0, -8), count, CENTRE, size + 1, bold=True)
            write(painter, theme, place.translated(0, 8), names[part], CENTRE, size - 1)
        bottom = top.translated(0, rect.height() - LINE - 5)
        write(painter, theme, bottom, f"d · TN {shown(block.tn, 'count')}", RIGHT, size - 1, "muted")

    def at(self, point: QPointF) -> tuple[str, Selection | None]:
        rect = QRectF(self.rect())
        gold, predicted = (circle.contains(point) for circle in self._circles(rect))
        part: Part = ("tp" if predicted else "fn") if gold else "fp" if predicted else "tn"
        part = next((labelled for labelled, place in self._label_places(rect).items() if place.contains(point)), part)
        selection = self.block.documents(part) if self.block.documents else None
        return selection.title if selection else "", selection

    def _circles(self, rect: QRectF) -> tuple[QPainterPath, QPainterPath]:
        first, second, distance = overlapping_circles(self.block.fn, self.block.tp, self.block.fp)
        left, right = min(-first, distance - second), max(first, distance + second)
        scale = min((rect.height() - LINE - 14) / 2, (rect.width() - 2 * SIDE_ROOM) / max(right - left, 2))
        origin = rect.center() + QPointF(-scale * (left + right) / 2, 5)
        circles = QPainterPath(), QPainterPath()
        for circle, x, radius in zip(circles, (0, distance), (first, second), strict=True):
            circle.addEllipse(origin + QPointF(x * scale, 0), radius * scale, radius * scale)
        return circles

    def _label_places(self, rect: QRectF) -> dict[Part, QRectF]:
        """A crescent is often too thin for its count, so those stand beside the circles."""
        gold, predicted = (circle.boundingRect() for circle in self._circles(rect))
        y = rect.center().y() + 5
        both = gold.united(predicted) if gold.width() or predicted.width() else QRectF(rect.center().x() - 40, y, 80, 1)
        shared = (max(gold.left(), predicted.left()) + min(gold.right(), predicted.right())) / 2
        centres: dict[Part, float] = {"fn": both.left() - SIDE_ROOM / 2, "fp": both.right() + SIDE_ROOM / 2}
        if self.block.tp:
            centres["tp"] = min(max(shared, both.left() + 16), both.right() - 16)
        return {part: QRectF(x - SIDE_ROOM / 2, y - 18, SIDE_ROOM, 36) for part, x in centres.items()}
