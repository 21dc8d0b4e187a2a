"""A sortable table whose cells lead to their documents."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from evenpoint.base.arrays import Ints
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Table
from evenpoint.report.numbers import shown, shown_interval
from evenpoint.report.tables import in_order, sorted_rows
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import TOP, Index, tooltip
from evenpoint_gui.widgets.layouts import style_table
from evenpoint_gui.widgets.painting import LEFT, RIGHT, cell_width, has_intervals, paint_cell, rule

PADDING = 8
HEADER = 28
MOST_HEIGHT = 460
LEAST_TEXT_WIDTH = 130


class _Model(QAbstractTableModel):
    def __init__(self, block: Table, parent: QTableView) -> None:
        super().__init__(parent)
        self.block = block
        self.order: Ints = np.arange(len(block))
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def show_block(self, block: Table) -> None:
        same_shape = (len(block), len(block.columns)) == (len(self.block), len(self.block.columns))
        if not same_shape:
            self.beginResetModel()
        self.block = block
        self._arrange()
        if same_shape:  # keeps the scroll position and the current cell
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(block.columns) - 1)
        else:
            self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.block.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        column, row = self.block.columns[index.column()], int(self.order[index.row()])
        text = shown(column.values[row], column.kind)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(column.explain(row) if column.explain else text if column.kind == "text" else column.hint)
        interval = "" if column.intervals is None else shown_interval(column.intervals[row], column.kind)
        return f"{text} {interval}" if interval else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.block.columns):
            return None
        column = self.block.columns[section]
        if role == Qt.ItemDataRole.DisplayRole:
            return column.title
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(column.hint or column.title)
        return (LEFT if column.kind == "text" else RIGHT) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = (column, order)
        self._arrange()
        self.endResetModel()

    def _arrange(self) -> None:
        column, order = self._sorting
        if 0 <= column < len(self.block.columns):
            self.order = sorted_rows(self.block.columns[column], order == Qt.SortOrder.DescendingOrder)
        else:
            self.order = np.arange(len(self.block))


class _Cells(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        block, row, colours = self._model.block, int(self._model.order[index.row()]), theme.current()
        rect, state = QRectF(option.rect), option.state
        painter.save()
        if row == block.current or (block.current is None and state & QStyle.StateFlag.State_Selected):
            painter.fillRect(rect, colours.colour("tint"))
        rule(painter, colours.colour("line"), rect.bottomLeft() - QPointF(0, 1), rect.bottomRight() - QPointF(0, 1))
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colours.colour("pale"))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_cell(painter, colours, rect.adjusted(PADDING, 0, -PADDING, 0), block.columns[index.column()], row, 13)
        painter.restore()


class TableView(QTableView):
    """A table block on screen."""

    picked = Signal(Selection)

    def __init__(self, block: Table) -> None:
        super().__init__()
        style_table(self, QTableView.SelectionMode.SingleSelection)
        self._most_height = MOST_HEIGHT  # that it asks for; it uses more where there is room
        self._model = _Model(block, self)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self._model))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setFixedHeight(HEADER)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        self.clicked.connect(self._pick)
        self.show_block(block)

    @property
    def block(self) -> Table:
        return self._model.block

    def show_block(self, block: Table) -> None:
        self._model.show_block(block)
        colours = theme.current()
        self._needed = [
            max(cell_width(colours, column, 13, 2000), colours.metrics(12).horizontalAdvance(column.title) + 2)
            + 2 * PADDING
            + 1
            for column in block.columns
        ]
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if block.documents else Qt.CursorShape.ArrowCursor)
        self._fit()
        if block.current is not None:
            place = int(np.flatnonzero(self._model.order == block.current)[0])
            self.scrollTo(self._model.index(place, max(self.columnAt(0), 0)))
        self.viewport().update()

    def limit_height(self, most: int) -> None:
        self._most_height = most
        self._fit()

    def as_sorted(self) -> Table:
        return in_order(self.block, self._model.order)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()  # Copy takes the whole table
            return
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._pick(self.currentIndex())

    def _fit(self) -> None:
        """Spare room is shared out. Where there is too little, texts give way first, and then the table scrolls."""
        widths, room = list(self._needed), self.viewport().width()
        texts = [index for index, column in enumerate(self.block.columns) if column.kind == "text"]
        give = {index: max(widths[index] - LEAST_TEXT_WIDTH, 0) for index in texts}
        short = min(sum(widths) - room, sum(give.values()))
        for index, width in enumerate(widths):
            change = short * give.get(index, 0) / sum(give.values()) if short > 0 else min(short, 0) / len(widths)
            self.setColumnWidth(index, int(width - change))
        self.verticalHeader().setDefaultSectionSize(36 if short > 0 or has_intervals(self.block) else 27)
        scrolls = self.horizontalHeader().length() > room
        height = HEADER + len(self.block) * self.verticalHeader().defaultSectionSize() + 12 * scrolls + 1
        self.setMinimumHeight(min(height, self._most_height))
        self.setMaximumHeight(height)

    def _pick(self, index: QModelIndex) -> None:
        if not (index.isValid() and self.block.documents):
            return
        if selection := self.block.documents(int(self._model.order[index.row()]), index.column()):
            self.picked.emit(selection)
