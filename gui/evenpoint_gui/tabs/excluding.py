"""Choosing which classes the averages leave out."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, Qt
from PySide6.QtWidgets import QListView, QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import TOP, Index, label, set_properties
from evenpoint_gui.widgets.dialogs import Dialog


class _Names(QAbstractListModel):
    def __init__(self, names: Sequence[str], unticked: Collection[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.names, self.unticked = names, set(unticked)

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Unchecked if name in self.unticked else Qt.CheckState.Checked
        return name if role == Qt.ItemDataRole.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.unticked ^= {self.names[index.row()]}
        self.dataChanged.emit(index, index)
        return True


def ask_for_excluded(state: State, analysis: Analysis, parent: QWidget) -> None:
    dialog, names = Dialog(parent, title := _("Averages over")), analysis.evaluation.classes
    explanation = _("Untick a class to leave it out of all three averages. Accuracy still counts it.")
    model = _Names(names, analysis.settings.exclude, dialog)
    view = set_properties(QListView(uniformItemSizes=True), accessibleName=title, objectName="names")
    view.ensurePolished()  # or its rows get no padding
    view.setModel(model)
    dialog.accepted.connect(lambda: state.change(exclude=tuple(name for name in names if name in model.unticked)))
    dialog.arrange(label(explanation, wrap=True), view, dialog.make_buttons())
    dialog.resize(380, 440)
    dialog.open()
