"""Putting the classes in order, and saying that they are a scale."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QListWidget, QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.data.class_order import suggested_order
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import STRETCH, button, column, label, name_list, row


class ClassOrderDialog(QDialog):
    """The classes as a list to rearrange."""

    def __init__(self, state: State, analysis: Analysis, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Order of the classes"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self.classes = state, name_list(_("Order of the classes"))
        self.classes.setUniformItemSizes(True)
        self.classes.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.classes.addItems(suggested_order(analysis.ordered, analysis.settings.class_order))
        self.classes.setCurrentRow(0)
        self.up, self.down = (
            button(_("Move up"), partial(self._move, -1)),
            button(_("Move down"), partial(self._move, 1)),
        )
        self.scale = QCheckBox(_("They are steps on a scale, the lowest first"))
        self.scale.setChecked(analysis.settings.ordered)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        about = label(_("As with one to five stars: a near miss then counts less than a far one."), "aside", wrap=True)
        parts = [label(_("Every table and chart keeps this order. Drag a class to move it."), wrap=True)]
        scale = [] if analysis.evaluation.multi_label else [self.scale, about]
        lists = row(self.classes, column(self.up, self.down, STRETCH))
        self.setLayout(column(*parts, lists, *scale, self.buttons, spacing=10, margins=(16, 14, 16, 12)))
        self.resize(420, 420)

    def _move(self, by: int) -> None:
        place = self.classes.currentRow()
        if 0 <= place + by < self.classes.count():
            self.classes.insertItem(place + by, self.classes.takeItem(place))
            self.classes.setCurrentRow(place + by)

    def _apply(self) -> None:
        order = tuple(self.classes.item(place).text() for place in range(self.classes.count()))
        settings, ordered = self._state.settings, self.scale.isChecked()
        self._state.change(
            class_order=order, ordered=ordered, metric=settings.metric if ordered == settings.ordered else None
        )
        self.accept()
