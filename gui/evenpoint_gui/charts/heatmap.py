"""Zooming into a matrix, moving about in it and choosing a cell, by mouse or by keyboard."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint_gui.charts.heatmap_drawing import HeatMapDrawing

ZOOM_STEP = 1.5


class HeatMapView(HeatMapDrawing):
    """A matrix that answers the mouse and the keyboard."""

    def build(self) -> None:
        super().build()
        self._pressed: tuple[QPointF, QRect] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def tools(self) -> list[tuple[str, str, Callable[[], object]]]:
        return [
            ("−", _("Zoom out"), lambda: self.zoom(1 / ZOOM_STEP)),
            ("+", _("Zoom in, or Ctrl and the wheel; drag to move"), lambda: self.zoom(ZOOM_STEP)),
            (_("Fit"), _("Show the whole matrix"), lambda: self._move_to(self._whole)),
        ]

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        """`around` stays put, and is given in shares of the view. By default the chosen cell does, or the corner."""
        view, rounded = self.view, math.floor if factor > 1 else math.ceil
        if around is None:
            row, column = self._chosen or (view.top(), view.left())
            around = QPointF((column - view.left()) / view.width(), (row - view.top()) / view.height())
        width = min(max(rounded(view.width() / factor), 2), self._whole.width())
        height = min(max(rounded(view.height() / factor), 2), self._whole.height())
        left = view.left() + (view.width() - width) * around.x()
        top = view.top() + (view.height() - height) * around.y()
        self._move_to(QRect(round(left), round(top), width, height))

    def at(self, point: QPointF) -> tuple[str, Selection | None]:
        if (cell := self._cell_at(point)) is None:
            return "", None
        block = self.block
        text = block.describe(*cell) if block.describe else f"{block.names[cell[0]]}\n{block.names[cell[1]]}"
        return text, block.documents(*cell) if block.documents else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier or not event.angleDelta().y():
            event.ignore()  # the page scrolls
            return
        area = self._layout(QRectF(self.rect())).area
        inside = event.position() - area.topLeft()
        self.zoom(
            1.25 ** (event.angleDelta().y() / 120), QPointF(inside.x() / area.width(), inside.y() / area.height())
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position(), self.view

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._pressed and event.buttons() & Qt.MouseButton.LeftButton):
            super().mouseMoveEvent(event)
            return
        layout, moved = self._layout(QRectF(self.rect())), self._pressed[0] - event.position()
        self._move_to(
            self._pressed[1].translated(int(moved.x() / layout.cell_width), int(moved.y() / layout.cell_height))
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and (pressed[0] - event.position()).manhattanLength() < 5:
            self._chosen = self._cell_at(event.position())
            self.update()
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        steps = {key.Key_Up: (-1, 0), key.Key_Down: (1, 0), key.Key_Left: (0, -1), key.Key_Right: (0, 1)}
        if event.key() in (key.Key_Plus, key.Key_Equal, key.Key_Minus):
            self.zoom(1 / ZOOM_STEP if event.key() == key.Key_Minus else ZOOM_STEP)
        elif step := steps.get(key(event.key())):
            self._step(*step)
        else:
            super().keyPressEvent(event)

    def _step(self, down: int, right: int) -> None:
        """Choose the neighbouring cell, and list its documents."""
        view = self.view
        row, column = (self._chosen[0] + down, self._chosen[1] + right) if self._chosen else (view.top(), view.left())
        if self._whole.contains(column, row):
            self._chosen = row, column
            self._move_to(view if view.contains(column, row) else view.translated(right, down))
            if self.block.documents and (selection := self.block.documents(row, column)):
                self.picked.emit(selection)

    def _move_to(self, view: QRect) -> None:
        left = min(max(view.left(), 0), self._whole.width() - view.width())
        top = min(max(view.top(), 0), self._whole.height() - view.height())
        self.view = QRect(left, top, view.width(), view.height())
        self.update()

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        layout = self._layout(QRectF(self.rect()))
        inside = point - layout.area.topLeft()
        row = self.view.top() + math.floor(inside.y() / layout.cell_height)
        column = self.view.left() + math.floor(inside.x() / layout.cell_width)
        return (row, column) if self.view.contains(column, row) else None
