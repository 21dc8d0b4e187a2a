"""A file's first rows, with each column's role above it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from evenpoint.base.i18n import N_, _
from evenpoint.joining.inspection import SCORES, TEXTS, FileView, column_title
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import Choice, tooltip
from evenpoint_gui.widgets.layouts import frame, row, style_table, widen_column

ROLES = {
    None: N_("Not used"),
    "id": N_("Id"),
    "text": N_("Text"),
    "gold": N_("Gold label"),
    "predicted": N_("Prediction"),
    "score": N_("Score"),
    "split": N_("Split"),
}
_NARROWEST, _WIDEST = 118, 260


class _ColumnChoice(Choice):
    """The arrow keys open the list. Stepping through it would take each role from the column that has it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
        else:
            super().keyPressEvent(event)


class Preview(QTableWidget):
    """The first rows of a file, under a row of drop-downs that give each column its role."""

    role_chosen = Signal(str, object)  # a column, and its role or None
    class_chosen = Signal(str, str)  # a column of a bare matrix, and its class

    def __init__(self) -> None:
        super().__init__()
        style_table(self, QTableWidget.SelectionMode.NoSelection)
        self.setAccessibleName(_("First rows"))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionsClickable(False)
        self.choices: dict[str, Choice] = {}
        self._shown: object = None
        self._long: list[int] = []  # the columns of long texts

    def show_file(self, view: FileView, classes: Sequence[str], named: Sequence[str], predicts: bool) -> None:
        """`classes` are the corpus's, and `named` those given to a bare matrix's columns so far."""
        if (view.cells, view.matrix) != self._shown:  # otherwise the focus and the scrolling stay
            self._shown = (view.cells, view.matrix)
            self._fill(view)
        matrix = dict(zip(view.matrix, named, strict=False))
        scores = [("", _("Which class?")), *((name, name) for name in dict.fromkeys([*classes, *named]) if name)]
        roles: list[tuple[Any, str]] = [
            (role, _(title)) for role, title in ROLES.items() if predicts or role not in ("predicted", "score")
        ]
        for at, (name, choice) in enumerate(self.choices.items()):
            choice.show_options(
                *(scores, matrix.get(name, "")) if name in view.matrix else (roles, view.roles.get(name))
            )
            choice.setEnabled(name not in (TEXTS, SCORES))
            colour = theme.current().colour("text" if name in view.roles else "faint")
            for line in range(1, self.rowCount()):
                if item := self.item(line, at):
                    item.setForeground(colour)

    def _fill(self, view: FileView) -> None:
        self.setRowCount(0)
        self.setColumnCount(len(view.cells))
        self.setRowCount(1 + max(map(len, view.cells.values()), default=0))
        self.setRowHeight(0, 40)
        self.setHorizontalHeaderLabels([column_title(name) for name in view.cells])
        self.choices, self._long = {}, []
        for at, (name, cells) in enumerate(view.cells.items()):
            choice = self.choices[name] = _ColumnChoice(width=4, name=column_title(name))
            choice.chosen.connect(partial((self.class_chosen if name in view.matrix else self.role_chosen).emit, name))
            self.setCellWidget(0, at, frame(row(choice, margins=(4, 0, 4, 0))))
            for line, cell in enumerate(cells, 1):
                item = QTableWidgetItem(" " + " ".join(cell.split()))
                item.setToolTip(tooltip(cell) if len(cell) > 16 else "")
                self.setItem(line, at, item)
            widest = max(self.fontMetrics().horizontalAdvance(cell[:60]) for cell in [column_title(name), *cells])
            self.setColumnWidth(at, min(max(widest + 24, _NARROWEST + 10 * bool(view.matrix)), _WIDEST))
            self._long += [at] * (widest > _WIDEST)
        self.horizontalScrollBar().setValue(0)
        self._widen_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._widen_text()

    def _widen_text(self) -> None:
        if self._long:
            widen_column(self, self._long[-1], 160)
