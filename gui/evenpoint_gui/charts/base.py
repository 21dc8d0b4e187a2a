"""What all charts have in common."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from evenpoint.data.finding import Selection
from evenpoint_gui.widgets.controls import tooltip
from evenpoint_gui.widgets.theme import Theme

B = TypeVar("B")
PAPER_TEXT_SIZE = 10  # pixels


class ChartView(QWidget, Generic[B]):
    """One drawing of a chart, which serves the screen, the PDF and a saved picture."""

    picked = Signal(Selection)
    dragged = Signal(float)  # a threshold

    def __init__(self, block: B, theme: Theme) -> None:
        super().__init__()
        self.theme, self.block = theme, block
        self.text_size = PAPER_TEXT_SIZE if theme.paper else 12
        self.setMouseTracking(True)
        self.build()
        self.show_block(block)

    def build(self) -> None:
        """Set up what outlasts any one block."""

    def show_block(self, block: B) -> None:
        self.block = block
        self.update()

    def height_for(self, width: float) -> float:
        """The least that reads well."""
        raise NotImplementedError

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        raise NotImplementedError

    def tools(self) -> list[tuple[str, str, Callable[[], object]]]:
        """Buttons for the chart's card: sign, name and action."""
        return []

    def at(self, point: QPointF) -> tuple[str, Selection | None]:
        """What to say about this spot, and the documents behind it."""
        return "", None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(event.rect())
            self.draw(painter, QRectF(self.rect()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text, selection = self.at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if selection else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (selection := self.at(event.position())[1]):
            self.picked.emit(selection)
