"""Asking how a table of annotations is laid out, and in which order the classes of a scale stand."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidgetItem, QStackedWidget, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import Choice, Segments, label, name_list
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row
from evenpoint_gui.widgets.ordering import OrderList

Reply = dict[str, Any]  # the fields of `Reading` to change
Replied = Callable[[Reply], object]


class ColumnsDialog(Dialog):
    """Asks which columns hold the annotations.

    Either the annotators' columns are ticked, or the three columns of a row per annotation are named.
    """

    def __init__(
        self,
        parent: QWidget,
        name: str,
        columns: Sequence[str],
        replied: Replied,
        ticked: Collection[str] = (),
        roles: Sequence[str] = (),
        least: int = 2,
    ) -> None:
        """`roles` are the present columns of annotators, documents and labels. `least` columns must be ticked."""
        super().__init__(parent, _("Choose columns"))
        self.shape = Segments([(0, _("A column per annotator")), (1, _("A row per annotation"))])
        self.list = name_list(_("Tick each column that holds an annotator's labels."))
        for each in columns:
            item = QListWidgetItem(each, self.list)
            item.setCheckState(Qt.CheckState.Checked if each in ticked else Qt.CheckState.Unchecked)
        self.roles = [Choice([(None, ""), *zip(columns, columns, strict=True)]) for _role in range(3)]
        self._pages, form = QStackedWidget(), QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for title, choice in zip((_("Annotator"), _("Document"), _("Label")), self.roles, strict=True):
            form.addRow(title, choice)
        for choice, present in zip(self.roles, roles, strict=False):
            choice.set_value(present)
        self._pages.addWidget(frame(column(label(self.list.accessibleName(), "muted", wrap=True), self.list)))
        self._pages.addWidget(frame(form))
        question = _("How does {file} hold the annotators' labels?").format(file=name)
        self.arrange(label(question, wrap=True), row(self.shape, STRETCH), self._pages, self.make_buttons())
        self.resize(440, 380)
        self._least = least
        self.shape.set_value(int(bool(roles)))
        for changed in (self.shape.chosen, self.list.itemChanged, *(choice.chosen for choice in self.roles)):
            changed.connect(self._update)
        self._update()
        self.accepted.connect(lambda: replied(self._reply()))

    def _reply(self) -> Reply:
        """Empty until it is complete."""
        if self.shape.value:
            who, document, given = chosen = [choice.value for choice in self.roles]
            return {"predicted": (who,), "id": document, "gold": given} if len({*chosen} - {None}) == 3 else {}
        items = map(self.list.item, range(self.list.count()))
        ticked = tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        return {"predicted": ticked, "id": None, "gold": None} if len(ticked) >= self._least else {}

    def _update(self) -> None:
        self._pages.setCurrentIndex(self.shape.value)
        self.ok.setEnabled(bool(self._reply()))


class OrderDialog(Dialog):
    """The classes of a scale, to be dragged or moved into their order."""

    def __init__(self, parent: QWidget, classes: Sequence[str], replied: Replied) -> None:
        super().__init__(parent, _("Order of the scale"))
        question = _("Put the classes in order, from the lowest at the top to the highest.")
        self.order = OrderList(question, classes)
        self.arrange(label(question, wrap=True), self.order, self.make_buttons())
        self.resize(440, 380)
        self.accepted.connect(lambda: replied({"classes": self.order.names}))
