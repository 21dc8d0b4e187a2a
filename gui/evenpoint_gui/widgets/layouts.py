"""Rows and columns of widgets."""

from collections.abc import Sequence

from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QTableView, QVBoxLayout, QWidget

Part = QWidget | QLayout | None
STRETCH = None


def row(*items: Part, spacing: int = 8, margins: Sequence[int] = (0, 0, 0, 0), grows: Part = None) -> QBoxLayout:
    """The item that `grows` takes all spare room."""
    return _filled(QHBoxLayout(), items, spacing, margins, grows)


def column(*items: Part, spacing: int = 8, margins: Sequence[int] = (0, 0, 0, 0), grows: Part = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins, grows)


def _filled(layout: QBoxLayout, items: Sequence[Part], spacing: int, margins: Sequence[int], grows: Part) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, item is grows)
        else:
            layout.addWidget(item, item is grows)
    return layout


class Panel(QFrame):
    """A frame that the style sheet knows by its `name`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)


def frame(layout: QLayout, name: str = "") -> QFrame:
    """Holds a layout, to show or hide as one."""
    widget = Panel(name)
    widget.setLayout(layout)
    return widget


def style_table(table: QTableView, selection: QTableView.SelectionMode) -> None:
    """Plain rows of one line each, which are selected whole. The Tab key leaves the table."""
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(selection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()


def widen_column(table: QTableView, column: int, least: int) -> None:
    """It takes the room that the others leave."""
    others = table.horizontalHeader().length() - table.columnWidth(column)
    table.setColumnWidth(column, max(table.viewport().width() - others, least))


def empty_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()
        widget.deleteLater()
