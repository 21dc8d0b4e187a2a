"""The dialogs that relabel many documents, edit the classes and make splits."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QStringListModel, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCompleter,
    QLineEdit,
    QSpinBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_sentences, ngettext
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.numbers import shown
from evenpoint.report.sections.cleaning import splits_table
from evenpoint.review import repairs
from evenpoint.review.corrections import Corrections
from evenpoint.review.repairs import Repair
from evenpoint.review.splitting import make_splits
from evenpoint_gui.review.picker import Picker
from evenpoint_gui.review.repairing import apply_repair
from evenpoint_gui.session.state import State
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import TOP, Index, Segments, label, set_properties, title_beside, tooltip
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, row
from evenpoint_gui.widgets.painting import LEFT, RIGHT

Make = Callable[[Corrections], Repair]
NAME, DOCUMENTS, NEW_NAME, DEFINITION = range(4)


class _RepairDialog(Dialog):
    def __init__(self, state: State, window: QWidget, title: str, verb: str = "") -> None:
        super().__init__(window, title)
        corrections = state.snapshot.corrections()
        assert corrections
        self._state, self._window, self._corrections = state, window, corrections
        self._buttons = self.make_buttons(verb or title, self._confirm)
        self.ok.setDefault(False)  # Enter ends typing
        self.finished.connect(lambda: state.worker.withdraw("preview"))

    def _chosen(self) -> Make:
        """The repair as the controls now have it. It must touch no widget."""
        raise NotImplementedError

    def _confirm(self) -> None:
        apply_repair(self._state, self._window, self._chosen())
        self.accept()


class RelabelDialog(_RepairDialog):
    """One class for many documents. Where they may have several, it is added, removed or made their only one."""

    def __init__(self, state: State, rows: Ints, window: QWidget) -> None:
        super().__init__(state, window, _("Relabel"))
        self._rows, self.picker = rows, Picker(state.worker, digits=False)
        self.how = Segments([("add", _("Add")), ("remove", _("Remove")), ("only", _("Replace all"))])
        question = ngettext("The class for {count:,} document:", "The class for {count:,} documents:", len(rows))
        title = label(question.format(count=len(rows)), "heading")
        self.arrange(title, self.how, self.picker, self.picker.list, self._buttons, grows=self.picker.list)
        if not self._corrections.original.multi_label:
            self.how.set_value("only")
            self.how.hide()
        self.picker.pointed.connect(lambda: self.ok.setEnabled(self.picker.highlighted is not None))
        self.picker.picked.connect(self._confirm)
        self.picker.list.doubleClicked.connect(self.ok.click)
        self.picker.set_classes(self._corrections)
        self.picker.setFocus()
        self.resize(380, 460)

    def _chosen(self) -> Make:
        name, rows = self.picker.highlighted, self._rows
        assert name is not None
        if self.how.value == "only":
            return partial(repairs.relabel, rows=rows, labels=(name,))
        return partial(repairs.add_label if self.how.value == "add" else repairs.remove_label, rows=rows, name=name)


class _ClassRows(QAbstractTableModel):
    """A line per class, and always an empty one for a new class."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: list[list[str]] = []
        self.known = 0

    def fill(self, lines: list[list[str]]) -> None:
        self.beginResetModel()
        self.lines, self.known = [*lines, [""] * 4], len(lines)
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = TOP) -> int:
        return 4

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if section == DOCUMENTS else LEFT
        titles = _("Class"), _("Documents"), _("Rename or merge into"), _("Definition")
        return (
            titles[section] if (orientation, role) == (Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole) else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() in (DEFINITION, NEW_NAME if index.row() < self.known else NAME)
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.ItemIsEnabled

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = self.lines[index.row()][index.column()]
        invites = index.column() == NAME and not text
        if role == Qt.ItemDataRole.DisplayRole:
            return _("New class…") if invites else text
        if role == Qt.ItemDataRole.ForegroundRole:
            return theme.current().colour("accent") if invites else None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if index.column() == DOCUMENTS else LEFT
        return (
            text if role == Qt.ItemDataRole.EditRole else tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else None
        )

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.lines[index.row()][index.column()] = str(value).strip()
        if self.lines[-1][NAME]:
            self.beginInsertRows(TOP, len(self.lines), len(self.lines))
            self.lines.append([""] * 4)
            self.endInsertRows()
        self.dataChanged.emit(index, index)
        return True


class _Typing(QStyledItemDelegate):
    """Offers the classes as new names, and passes on each key, so that nothing typed is left behind in a cell."""

    def __init__(self, classes: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._classes = QStringListModel(list(classes), self)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(Qt.ItemDataRole.EditRole), parent)
        editor.setStyleSheet("border-radius: 0; padding: 0 4px;")
        if index.column() == NEW_NAME:
            editor.setCompleter(QCompleter(self._classes, editor))
        editor.textChanged.connect(lambda: self.commitData.emit(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor is never behind the model, which would take away a space that was just typed."""


class ClassesDialog(_RepairDialog):
    """Renames, merges, defines and adds classes, as one step."""

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(state, window, _("Classes"), _("Apply"))
        self.rows, self.table, self.summary = _ClassRows(self), QTableView(wordWrap=False), label(wrap=True)
        self.table.setAccessibleName(_("Classes"))
        self.table.setModel(self.rows)
        self.table.setItemDelegate(_Typing(self._corrections.classes, self))
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setStyleSheet("QTableView { outline: none; } QTableView::item { padding: 0 4px; }")
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(28)
        self.table.horizontalHeader().setStretchLastSection(True)
        for position, width in enumerate((190, 90, 190)):
            self.table.setColumnWidth(position, width)
        hint = _(
            "Click a cell and type. Classes that get the same name are merged. A definition shows while labelling."
        )
        self.arrange(label(hint, "muted", wrap=True), self.table, self.summary, self._buttons, grows=self.table)
        self.ok.setEnabled(False)
        self.rows.dataChanged.connect(self._preview)
        state.worker.submit("preview", self._list_classes, self.rows.fill)
        self.resize(860, 560)

    def _list_classes(self) -> list[list[str]]:
        corrections, corpus = self._corrections, self._corrections.corpus
        counts = dict(zip(corpus.classes, corpus.class_sizes.tolist(), strict=True))
        return [
            [name, shown(counts.get(name, 0), "count"), "", corrections.definitions.get(name, "")]
            for name in corrections.classes
        ]

    def _chosen(self) -> Make:
        # A class that is added again keeps its definition.
        definitions = {line[NAME]: line[DEFINITION] for line in reversed(self.rows.lines)}
        renamings = [(line[NAME], line[NEW_NAME]) for line in self.rows.lines if line[NEW_NAME]]

        def make(corrections: Corrections) -> Repair:
            defined = repairs.define_classes(corrections, definitions)
            return defined + repairs.rename_classes(corrections.then(defined.edits), renamings)

        return make

    def _preview(self) -> None:
        def show(repair: Repair) -> None:
            self.summary.setText(repair.summary[:400] if repair.edits else "")

        self.ok.setEnabled(True)
        self._state.worker.submit("preview", partial(self._chosen(), self._corrections), show)


class SplitsDialog(_RepairDialog):
    """Shares for train, dev and test, with the count that each class would have in each."""

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(state, window, _("Make splits"))
        self.shares = [set_properties(QSpinBox(maximum=100, value=value), singleStep=5) for value in (80, 10, 10)]
        self.seed, self.page = QSpinBox(maximum=1_000_000), Page(state)
        boxes = dict(
            zip((_("Training"), _("Development"), _("Test"), _("Seed")), (*self.shares, self.seed), strict=True)
        )
        controls = row(*(title_beside(title, box) for title, box in boxes.items()), STRETCH, spacing=18)
        for box in boxes.values():
            box.valueChanged.connect(self._preview)
        hints = [_("Each class is shared out in these proportions. Duplicates and near-duplicates stay together.")]
        if self._corrections.corpus.split_names:
            hints.append(_("The present splits are replaced."))
        if state.original and state.original.models:
            hints.append(_("Train the models again afterwards: they may have learnt the new test documents."))
        self.arrange(
            label(join_sentences(hints), "muted", wrap=True), controls, self.page, self._buttons, grows=self.page
        )
        self.page.widget().layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self._preview()
        self.resize(640, 600)

    def _chosen(self) -> Make:
        return partial(make_splits, shares=[box.value() for box in self.shares], seed=self.seed.value())

    def _preview(self) -> None:
        make, corrections = self._chosen(), self._corrections

        def show(block: Block) -> None:
            self.page.show_blocks([block])
            self.ok.setEnabled(not isinstance(block, Paragraph))

        def refused(refusal: Refusal) -> None:
            show(Paragraph("refused", refusal.cause, "empty"))

        self.ok.setEnabled(False)
        self._state.worker.submit(
            "preview", lambda: splits_table(corrections.then(make(corrections).edits).corpus), show, refused
        )
