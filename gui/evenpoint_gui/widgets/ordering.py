"""A list that the user puts in order."""

from collections.abc import Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import button, name_list
from evenpoint_gui.widgets.layouts import STRETCH, column, row


class OrderList(QWidget):
    """Names to drag, or to move with two buttons."""

    def __init__(self, title: str, names: Sequence[str]) -> None:
        super().__init__()
        self.list = name_list(title)
        self.list.setUniformItemSizes(True)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.addItems(list(names))
        self.list.setCurrentRow(0)
        self.up, self.down = button(_("Move up"), lambda: self._move(-1)), button(_("Move down"), lambda: self._move(1))
        self.setLayout(row(self.list, column(self.up, self.down, STRETCH)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.list.item(place).text() for place in range(self.list.count()))

    def _move(self, by: int) -> None:
        if 0 <= (place := self.list.currentRow() + by) < self.list.count():
            self.list.insertItem(place, self.list.takeItem(place - by))
            self.list.setCurrentRow(place)
