"""Tables and charts in their frames, with a title, a note and the ways to copy and save them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Bars, Chart, Table
from evenpoint.report.writers.csv import tab_separated, write_csv
from evenpoint.report.writers.text import as_latex, as_markdown, as_word_table
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.charts.figures import Picture, view_of
from evenpoint_gui.session.state import Write
from evenpoint_gui.views.chart_dialog import ChartDialog
from evenpoint_gui.views.table import MOST_HEIGHT, TableView
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import ElidedLabel, label, make_action, menu_of, set_properties, tooltip
from evenpoint_gui.widgets.dialogs import ask_where_to_save, attempt
from evenpoint_gui.widgets.layouts import Panel, column, row

Sources = Callable[[], list[Path]]
Exported = TypeVar("Exported", bound=Table | Chart)


class Card(Panel):
    """The frame around a table or a chart."""

    picked = Signal(Selection)

    def __init__(self, view: TableView | ChartView[Any], sources: Sources, scroller: QWidget | None = None) -> None:
        super().__init__("card")
        self._view, self._sources, self._body = view, sources, scroller or view
        self.conditions: Callable[[], str] = str  # of the filter that is on, in words
        self._title, self._note = ElidedLabel("title"), label(role="aside", wrap=True)
        self.header = row(self._title, spacing=0, grows=self._title)
        layout = column(self.header, self._body, self._note, spacing=4, margins=(12, 8, 12, 10))
        layout.setStretch(1, 1)
        layout.addStretch()  # under a short table, so that its note stays with it
        self.setLayout(layout)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.picked.connect(self.picked)
        self._describe(view.block)

    def show_block(self, block: Any) -> None:
        self._view.show_block(block)
        self._describe(block)

    def _describe(self, block: Table | Chart) -> None:
        self._title.setText(block.title)
        self._body.setAccessibleName(block.title)
        self._note.setText(block.note)
        self._note.setVisible(bool(block.note))

    def add_tool(self, sign: str, name: str) -> QToolButton:
        tool = set_properties(QToolButton(), text=sign, toolTip=tooltip(name), accessibleName=name)
        tool.setProperty("role", "link")
        self.header.addWidget(tool)
        return tool

    def offer(self, actions: dict[str, Callable[[], object]]) -> None:
        """In a menu, and on a right click. The first is what Copy does."""
        self.addActions([make_action(self, title, run) for title, run in actions.items()])
        self.actions()[0].setShortcut(QKeySequence.StandardKey.Copy)
        self.actions()[0].setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        more = self.add_tool("•••", _("Copy or save"))
        more.setMenu(menu_of(self, self.actions()))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def stating_filter(self, block: Exported) -> Exported:
        """What leaves the window says which documents it is about: in its title, or a table in its first heading."""
        if not (conditions := self.conditions()):
            return block
        changes: dict[str, Any] = {"title": f"{block.title} ({conditions})"}
        if isinstance(block, Table):
            first, *others = block.columns
            changes = {"columns": [replace(first, title=f"{first.title} ({conditions})"), *others]}
        return replace(block, **changes)

    def save(self, name: str, kinds: dict[str, str], write: Write) -> None:
        if path := ask_where_to_save(self, name, kinds):
            attempt(self, partial(write, path, self._sources()))


class TableCard(Card):
    """A table that can be copied and saved in the order shown."""

    def __init__(self, block: Table, sources: Sources) -> None:
        self.table = TableView(block)
        super().__init__(self.table, sources)
        self.offer(
            {
                _("Copy as a table, for Word"): self._copy_as_table,
                _("Copy for a spreadsheet"): partial(self._copy, tab_separated),
                _("Copy as Markdown"): partial(self._copy, as_markdown),
                _("Copy as LaTeX"): partial(self._copy, as_latex),
                _("Save as CSV…"): self._save,
            }
        )

    def _copy(self, written: Callable[[Table], str]) -> None:
        QGuiApplication.clipboard().setText(written(self.stating_filter(self.table.as_sorted())))

    def _copy_as_table(self) -> None:
        table, forms = self.stating_filter(self.table.as_sorted()), QMimeData()
        forms.setText(tab_separated(table))
        forms.setHtml(as_word_table(table))
        QGuiApplication.clipboard().setMimeData(forms)

    def _save(self) -> None:
        table = self.stating_filter(self.table.as_sorted())
        self.save(table.key, {".csv": _("CSV table")}, partial(write_csv, table))


class ChartCard(Card):
    """A chart that can be copied and saved."""

    def __init__(self, block: Chart, sources: Sources) -> None:
        self.chart = view_of(block, theme.current())
        self.scroller = QScrollArea(widgetResizable=True) if isinstance(block, Bars) else None
        if self.scroller:
            self.scroller.setWidget(self.chart)
            self.scroller.viewport().setAutoFillBackground(False)
            self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.chart.setAutoFillBackground(False)
        super().__init__(self.chart, sources, self.scroller)
        for sign, name, run in self.chart.tools():
            self.add_tool(sign, name).clicked.connect(lambda _checked=False, run=run: run())
        self.offer({_("Copy as a picture"): self._copy, _("Save as PNG, SVG or PDF…"): self._save})
        self._make_room()

    def show_block(self, block: Chart) -> None:
        super().show_block(block)
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        height = int(self.chart.height_for(self.width() - 26))
        self.chart.setMinimumHeight(height)
        if self.scroller:
            self.scroller.setMinimumHeight(min(height, MOST_HEIGHT + 20))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setImage(Picture(self.stating_filter(self.chart.block)).image())

    def _save(self) -> None:
        kinds = {".png": _("PNG picture"), ".svg": _("SVG drawing"), ".pdf": _("PDF document")}
        dialog = ChartDialog(self, self.stating_filter(self.chart.block))
        dialog.accepted.connect(lambda: self.save(self.chart.block.key, kinds, dialog.figure.save))
        dialog.open()
