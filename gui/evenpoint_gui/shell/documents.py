"""The Documents pane: whatever was clicked last, document by document."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QIcon, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSplitter,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

import evenpoint_resources
from evenpoint.analysis.listing import Listing
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, pgettext
from evenpoint.report.blocks import Table
from evenpoint.report.documents import TITLES, documents_table
from evenpoint.report.numbers import shown
from evenpoint.report.writers.csv import tab_separated
from evenpoint.report.writers.text import as_latex, as_markdown
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import ElidedLabel, button, column, label, row, set_properties, tooltip
from evenpoint_gui.widgets.painting import LEFT, RIGHT, widest

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
HEADER_HEIGHT = 38
LONGEST_SHOWN = 50_000  # characters; laying out more would stall the window


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.fields: list[str] = []
        self._count = 0
        self._cell = lru_cache(2000)(self._read)

    def show(self, listing: Listing | None) -> None:
        self.beginResetModel()
        self.listing, self.fields = listing, [] if listing is None else listing.fields
        self._count = len(listing or ())
        self._cell.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return self._count

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.fields)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        field = self.fields[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cell(index.row(), field)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._cell(index.row(), field))
        if role == Qt.ItemDataRole.ForegroundRole and field == "predicted" and self.listing:
            return theme.current().colour("bad") if self.listing.is_wrong(index.row()) else None
        return RIGHT if role == Qt.ItemDataRole.TextAlignmentRole and field == "score" else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.fields[section] == "score" else LEFT
        return self._title(self.fields[section]) if role == Qt.ItemDataRole.DisplayRole else None

    def _title(self, field: str) -> str:
        """A list stays with the model that it was clicked for, which need not be the one now in focus."""
        listing = self.listing
        if field == "predicted" and listing is not None and listing.model and len(listing.evaluation.models) > 1:
            return _("By {model}").format(model=listing.model.name)
        return _(TITLES[field])

    def text(self, index: int) -> str:
        try:
            return self.listing.text(index) if self.listing else ""
        except Refusal as refusal:  # a file of a folder corpus has gone since
            return refusal.cause

    def _read(self, index: int, field: str) -> str:
        if field == "text":
            return " ".join(self.text(index)[:300].split())
        if field == "answer" and self.listing:
            return " ".join(self.listing.answer(index)[:300].split())
        return shown(getattr(self.listing, field)(index))


class _KeepingTheEnd(QStyledItemDelegate):
    """Long ids are mostly paths, which differ at their end. So do many long class names."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        field = cast(_Rows, index.model()).fields[index.column()]
        if field not in ("text", "answer"):
            option.textElideMode = Qt.TextElideMode.ElideLeft if field == "id" else Qt.TextElideMode.ElideMiddle


class DocumentsPane(QFrame):
    relabel_requested = Signal(list)  # rows of the corpus
    opened = Signal(bool)

    def __init__(self, state: State) -> None:
        super().__init__()
        set_properties(self, objectName="documents")
        self._state, self.rows = state, _Rows(self)
        self._awaited = False  # whether the rows on show are about to be replaced
        self.toggle = button(pgettext("pane", "Documents"), lambda: self.set_open(not self.is_open), "link")
        self.title, self.count = ElidedLabel("title"), label(role="muted")
        self._all = button(_("Show all"), lambda: state.select(None), "link")
        self.relabel = button(_("Relabel…"), self._relabel)
        self.search = set_properties(
            QLineEdit(placeholderText=_("Search texts and ids"), clearButtonEnabled=True), maximumWidth=220
        )
        self.search.setAccessibleName(self.search.placeholderText())
        self._header = QWidget()
        self._header.setFixedHeight(HEADER_HEIGHT)
        heading = row(self.toggle, self.title, self.count, self._all, self.relabel, self.search, margins=(10, 0, 12, 0))
        heading.setStretch(1, 1)
        self._header.setLayout(heading)

        self.table = self._new_table()
        self.reader = set_properties(QPlainTextEdit(readOnly=True, tabChangesFocus=True), minimumWidth=200)
        self.reader.setAccessibleName(_("The whole text"))
        self.reader.document().setDocumentMargin(8)
        self._body = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._body.addWidget(self.table)
        self._body.addWidget(self.reader)
        self._body.setSizes([680, 360])
        self.setLayout(column(self._header, self._body, spacing=0))

        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(self._search)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self.table.setFocus)
        state.selected.connect(self._on_selection)
        state.worker.cancelled.connect(self._on_cancel)
        for signal in (state.changed, state.focus_changed):
            signal.connect(self.refresh)
        self.set_open(False)

    @property
    def is_open(self) -> bool:
        return not self._body.isHidden()

    def set_open(self, wanted: bool) -> None:
        self._body.setVisible(wanted)
        self.toggle.setIcon(QIcon(str(evenpoint_resources.path("icons", "down.svg" if wanted else "right.svg"))))
        self.setMaximumHeight(16_000 if wanted else HEADER_HEIGHT)
        for widget in (self.title, self.count, self.relabel):
            widget.setVisible(wanted or widget is self.title)
        self.opened.emit(wanted)
        self.refresh()

    def refresh(self) -> None:
        analysis, selection = self._state.analysis, self._state.selection
        self.title.setText(selection.title if selection else _("All evaluated") if self.is_open else "")
        self._all.setVisible(selection is not None and self.is_open)
        if analysis is None or not self.is_open:
            return
        model, query, header = self._state.model, self.search.text().strip(), self.table.horizontalHeader()
        field = dict(enumerate(self.rows.fields)).get(header.sortIndicatorSection())
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

        def work() -> Listing:
            listing = Listing.of(analysis.evaluation, selection, model)
            listing = listing.matching(query) if query else listing
            return listing.sorted_by(field, descending) if field else listing

        self._awaited = True
        self._state.worker.submit("documents", work, self._show)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc ends a search, and then closes the pane."""
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.search.text():
            self.search.clear()
        else:
            self.toggle.setFocus()
            self.set_open(False)

    def _new_table(self) -> QTableView:
        table = set_properties(
            QTableView(showGrid=False, wordWrap=False), tabKeyNavigation=False, accessibleName=_("The documents")
        )
        table.setModel(self.rows)
        table.setItemDelegate(_KeepingTheEnd(table))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(25)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = table.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self.refresh)
        table.selectionModel().currentRowChanged.connect(self._read)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for title, keys, run in (
            (_("Copy the list"), QKeySequence.StandardKey.Copy, lambda: self._copy(tab_separated)),
            (_("Copy as Markdown"), "", lambda: self._copy(as_markdown)),
            (_("Copy as LaTeX"), "", lambda: self._copy(as_latex)),
            (_("Relabel…"), "F2", self._relabel),
        ):
            action = QAction(
                title, table, shortcut=QKeySequence(keys), shortcutContext=Qt.ShortcutContext.WidgetShortcut
            )
            action.triggered.connect(run)
            table.addAction(action)
        return table

    def _on_selection(self) -> None:
        self.search.blockSignals(True)  # an old search would hide most of what was clicked
        self.search.clear()
        self.search.blockSignals(False)
        self.set_open(self.is_open or self._state.selection is not None)

    def _on_cancel(self) -> None:
        if self._awaited:  # the rows from before must not pass for those that the title names
            self.rows.show(None)
            self.count.clear()
            self.relabel.setEnabled(False)
            self.reader.setPlainText(_("Cancelled."))

    def _search(self) -> None:
        self.set_open(self.is_open or bool(self.search.text()))

    def _show(self, listing: Listing) -> None:
        before, current, fields = self.rows.listing, self.table.currentIndex().row(), self.rows.fields
        stays = before is not None and 0 <= current < len(listing) and before.rows[current] == listing.rows[current]
        scrolled = self.table.verticalScrollBar().value()
        self._awaited = False
        self.rows.show(listing)
        self.count.setText(shown(len(listing), "count"))
        self.relabel.setEnabled(len(listing) > 0)
        if before is None or before.corpus.source != listing.corpus.source or fields != self.rows.fields:
            self._size_columns(listing)
        self.table.setCurrentIndex(self.rows.index(current if stays else 0, 0))
        self.table.verticalScrollBar().setValue(scrolled if stays else 0)
        self._read()

    def _size_columns(self, listing: Listing) -> None:
        self.table.horizontalHeader().setStretchLastSection("text" in self.rows.fields)
        colours = theme.current()
        names = min(max(widest(colours, listing.evaluation.classes, 13) * (1 + listing.corpus.multi_label), 96), 160)
        ids = min(max(widest(colours, listing.corpus.ids_of(listing.rows[-20:]), 13), 30), 90)
        for position, field in enumerate(self.rows.fields):
            self.table.setColumnWidth(
                position, int({"id": ids, "score": 48, "answer": 180, "text": 40}.get(field, names)) + 16
            )

    def _read(self) -> None:
        listing, index = self.rows.listing, self.table.currentIndex().row()
        self.reader.clear()
        cursor, aside, plain = self.reader.textCursor(), QTextCharFormat(), QTextCharFormat()
        aside.setForeground(theme.current().colour("muted"))
        aside.setFont(theme.current().font(12))
        if not listing or index < 0:
            cursor.insertText(_("No documents."), aside)
            return
        text = self.rows.text(index) if "text" in self.rows.fields else _("This corpus has no texts.")
        cursor.insertText(text[:LONGEST_SHOWN].strip() + " …" * (len(text) > LONGEST_SHOWN), plain)
        answers = [(model.name, listing.predicted(index, model)) for model in listing.evaluation.models]
        answers = [(_("Id"), listing.id(index)), (_("Gold"), listing.gold(index)), *answers]
        cursor.insertText("\n" + "".join(f"\n{who}: {said}" for who, said in answers if said), aside)
        if answer := listing.answer(index):
            cursor.insertText(f"\n\n{_('Answer')}\n", aside)
            cursor.insertText(answer[:LONGEST_SHOWN].strip(), plain)
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)

    def _relabel(self) -> None:
        if self.rows.listing and (index := self.table.currentIndex().row()) >= 0:
            self.relabel_requested.emit([int(self.rows.listing.rows[index])])

    def _copy(self, written: Callable[[Table], str]) -> None:
        if listing := self.rows.listing:
            self._state.worker.submit(
                "copy", lambda: written(documents_table(listing)), QGuiApplication.clipboard().setText
            )
