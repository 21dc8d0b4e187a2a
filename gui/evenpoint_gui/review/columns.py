"""Asking which columns of a file are annotators."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidgetItem, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import STRETCH, button, column, label, name_list, row


class ColumnsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        question: str,
        names: Sequence[str],
        ticked: Collection[str],
        chosen: Callable[[tuple[str, ...]], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Choose columns"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = name_list(self.windowTitle())
        self.list.setAccessibleName(question)
        for name in names:
            item = QListWidgetItem(name, self.list)
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
        self.ok = button(_("OK"), self.accept, "primary")
        self.ok.setDefault(True)
        buttons = row(STRETCH, self.ok, button(_("Cancel"), self.reject))
        self.setLayout(column(label(question, wrap=True), self.list, buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.resize(440, 380)
        self.accepted.connect(
            lambda: chosen(
                tuple(name for at, name in enumerate(names) if self.list.item(at).checkState() == Qt.CheckState.Checked)
            )
        )
