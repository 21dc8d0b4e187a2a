"""The table of the Documents pane, which reads only the rows in sight."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from evenpoint.analysis.listing import AFTER, COLUMN, Listing, excerpt_around, find_words
from evenpoint.base.arrays import Ints, ranges
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.report.documents import TITLES
from evenpoint.report.numbers import shown
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import TOP, Index, tooltip
from evenpoint_gui.widgets.layouts import style_table, widen_column
from evenpoint_gui.widgets.marking import FOUND, mark_colour
from evenpoint_gui.widgets.painting import LEFT, RIGHT, widest

PADDING = 8
LEAST_TEXT_WIDTH = 160


class DocumentRows(QAbstractTableModel):
    """A listing, as Qt wants it."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.fields: list[str] = []
        self.words: Sequence[str] = ()  # to mark

    def show(self, listing: Listing | None, words: Sequence[str] = ()) -> None:
        self.beginResetModel()
        # A remedy's preview is about the corpus, and needs the room for its texts.
        spare = ("predicted", "score") if listing and listing.after else ()
        self.listing, self.words = listing, words
        self.fields = [] if listing is None else [field for field in listing.all_fields if field not in spare]
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.listing or ())

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.fields)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        field = self.fields[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cell(index.row(), field)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._cell(index.row(), field))
        if role == Qt.ItemDataRole.ForegroundRole and self.listing:
            if self.listing.are_dropped(self.listing.rows[[index.row()]]):
                return theme.current().colour("faint")
            if field == AFTER or (field == "predicted" and self.listing.is_wrong(index.row())):
                return theme.current().colour("accent" if field == AFTER else "bad")
        return RIGHT if role == Qt.ItemDataRole.TextAlignmentRole and field == "score" else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.fields[section] == "score" else LEFT
        return self.title(self.fields[section]) if role == Qt.ItemDataRole.DisplayRole else None

    def title(self, field: str) -> str:
        """A list stays with the model that it was clicked for, which need not be the one now in focus."""
        listing = self.listing
        if field == "predicted" and listing is not None and listing.model and len(listing.evaluation.models) > 1:
            return _("By {model}").format(model=listing.model.title)
        if field.startswith(COLUMN):
            return field.removeprefix(COLUMN)
        return {AFTER: _("After"), "split": _("Split")}.get(field) or _(TITLES[field])

    def text(self, index: int) -> str:
        try:
            return self.listing.text(index) if self.listing else ""
        except Refusal as refusal:  # a file of a folder corpus has gone since
            return refusal.cause

    def _cell(self, index: int, field: str) -> str:
        assert self.listing is not None
        value = self.text(index) if field == "text" else self.listing.cell(index, field)
        return excerpt_around(value, self.words) if isinstance(value, str) else shown(value)


class _Cells(QStyledItemDelegate):
    def __init__(self, rows: DocumentRows) -> None:
        super().__init__(rows)
        self._rows = rows

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """Long ids are mostly paths, which differ at their end. So do many long class names."""
        super().initStyleOption(option, index)
        if (field := self._rows.fields[index.column()]) in ("id", "gold", "predicted", AFTER):
            option.textElideMode = Qt.TextElideMode.ElideLeft if field == "id" else Qt.TextElideMode.ElideMiddle

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        field = self._rows.fields[index.column()]
        if field == "text" or field.startswith(COLUMN):
            text, width = index.data(), option.fontMetrics.horizontalAdvance
            room = QRectF(option.rect).adjusted(PADDING - 1, 3, -PADDING, -3)
            for start, end in find_words(text, self._rows.words):
                found = QRectF(room.left() + width(text[:start]), room.top(), width(text[start:end]), room.height())
                painter.fillRect(found.intersected(room), mark_colour(FOUND))


class DocumentTable(QTableView):
    """Lists documents.

    Rows can be selected with Shift and Ctrl. The text takes the room that the other columns leave.
    """

    def __init__(self) -> None:
        super().__init__()
        style_table(self, QTableView.SelectionMode.ExtendedSelection)
        self.setAccessibleName(_("The documents"))
        self.rows = DocumentRows(self)
        self.setModel(self.rows)
        self.setItemDelegate(_Cells(self.rows))
        self.verticalHeader().setDefaultSectionSize(25)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        # With the table's own, each repaint after Ctrl+A would ask every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()  # a click sorts, and selects no column
        header.sectionEntered.disconnect()

    @property
    def sorting(self) -> tuple[str | None, bool]:
        """The field, and whether it descends."""
        header = self.horizontalHeader()
        field = dict(enumerate(self.rows.fields)).get(header.sortIndicatorSection())
        return field, header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

    def selected_rows(self) -> Ints:
        """Of the corpus."""
        spans = [(span.top(), span.height()) for span in self.selectionModel().selection().toList()]
        indices = ranges(*np.array(spans, dtype=int).reshape(-1, 2).T)
        return indices if self.rows.listing is None else self.rows.listing.rows[indices]

    def show_listing(self, listing: Listing, words: Sequence[str]) -> None:
        before, current, fields = self.rows.listing, self.currentIndex().row(), self.rows.fields
        stays = before is not None and 0 <= current < len(listing) and before.rows[current] == listing.rows[current]
        scrolled, sorted_by, header = self.verticalScrollBar().value(), self.sorting[0], self.horizontalHeader()
        selected = self.selectionModel().selection()
        spans = [(span.top(), span.bottom()) for span in selected.toList()]
        self.rows.show(listing, words)
        if before is None or before.corpus.source != listing.corpus.source or fields != self.rows.fields:
            position = self.rows.fields.index(sorted_by) if sorted_by in self.rows.fields else -1
            with QSignalBlocker(header):
                header.setSortIndicator(position, header.sortIndicatorOrder())
            self._size_columns(listing)
        self.setCurrentIndex(self.rows.index(current if stays else 0, 0))
        if before is not None and len(spans) and np.array_equal(before.rows, listing.rows):
            selected.clear()
            for top, bottom in spans:
                selected.select(self.rows.index(top, 0), self.rows.index(bottom, len(self.rows.fields) - 1))
            self.selectionModel().select(selected, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.verticalScrollBar().setValue(scrolled if stays else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def _size_columns(self, listing: Listing) -> None:
        colours, some = theme.current(), range(max(len(listing) - 20, 0), len(listing))
        names = min(max(widest(colours, listing.evaluation.classes, 13) * (1 + listing.corpus.multi_label), 72), 160)
        wider = max(names, 96)  # for a model's name above, or “to be dropped”
        fixed = {"gold": names, "predicted": wider, AFTER: wider, "score": 48, "answer": 180, "text": 40}
        for position, field in enumerate(self.rows.fields):
            cells = [] if field in fixed else [str(listing.cell(index, field))[:40] for index in some]
            width = fixed.get(field) or min(max(widest(colours, [self.rows.title(field), *cells], 13), 30), 100)
            self.setColumnWidth(position, int(width) + 2 * PADDING + 1)
        self._fit_text()

    def _fit_text(self) -> None:
        if "text" in self.rows.fields:
            widen_column(self, self.rows.fields.index("text"), LEAST_TEXT_WIDTH)
