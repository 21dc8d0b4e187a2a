"""Any list of blocks, as a scrolling page."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QSizePolicy, QWidget

from evenpoint.analysis.filtering import conditions_in_words
from evenpoint.base.i18n import join_names
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Findings, Heading, HeatMap, Paragraph, Plot, Row, Table, Tiles, flattened
from evenpoint_gui.session.state import State
from evenpoint_gui.views.cards import Card, ChartCard, TableCard
from evenpoint_gui.views.prose import FindingsView, TextView, TilesView
from evenpoint_gui.widgets.layouts import column, frame, row

GAP = 10
LEAST_TABLE_HEIGHT = 190
_PROSE = {Heading: TextView, Paragraph: TextView, Tiles: TilesView, Findings: FindingsView}


class Page(QScrollArea):
    """Shows blocks. One with the key of a block already shown takes over its view, so that sorting and zoom stay."""

    picked = Signal(Selection)
    dragged = Signal(float)  # a threshold

    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self._state = state
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._column = column(spacing=GAP, margins=(14, 8, 16, 12))
        self._content = frame(self._column, "page")
        self.setWidget(self._content)
        self.obeys_filter = True
        self.blocks: Sequence[Block] = ()
        self.views: dict[str, Any] = {}
        self._shown: dict[str, Block] = {}
        self._built: dict[Block, QWidget] = {}  # ahead of being shown

    def build_ahead(self, blocks: Sequence[Block]) -> bool:
        """Make the next view that `show_blocks` will need. False once there is none left."""
        for block in flattened(blocks):
            if block not in self._built and type(self._shown.get(block.key)) is not type(block):
                self._built[block] = self._new_view(block)
                return True
        return False

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        wanted = {block.key: block for block in flattened(blocks)}
        for key, block in self._shown.items():
            if type(wanted.get(key)) is not type(block):
                self.views[key].hide()
                self.views.pop(key).deleteLater()
        for key, block in wanted.items():
            if key not in self.views:
                self.views[key] = self._built.pop(block, None) or self._new_view(block)
            elif block is not self._shown[key]:
                self.views[key].show_block(block)
        if list(map(_shape, blocks)) != list(map(_shape, self.blocks)):
            self._arrange(blocks)
        for unused in self._built.values():
            unused.deleteLater()
        self.blocks, self._shown, self._built = blocks, dict(wanted), {}
        self._fit_lone_table()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_lone_table()

    def clear(self) -> None:
        self.show_blocks(())

    def restyle(self) -> None:
        blocks = self.blocks
        self.clear()
        self.show_blocks(blocks)

    def _fit_lone_table(self) -> None:
        """It scrolls within the room that is left, so that the page need not."""
        match [view for view in self.views.values() if isinstance(view, Card)]:
            case [TableCard(table=table) as card]:
                card.layout().activate()  # type: ignore[union-attr]
                width = self.viewport().width()
                needed = max(self._column.heightForWidth(width), self._column.minimumSize().height())
                table.limit_height(max(table.minimumHeight() + self.viewport().height() - needed, LEAST_TABLE_HEIGHT))

    def _new_view(self, block: Any) -> QWidget:
        view: Any = _PROSE[type(block)](block) if type(block) in _PROSE else self._new_card(block)
        if hasattr(view, "picked"):
            view.picked.connect(self.picked)
        view.setParent(self._content)
        # Widths follow the page, never a block's content.
        policy = view.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        view.setSizePolicy(policy)
        view.ensurePolished()
        return view

    def _new_card(self, block: Any) -> Card:
        card = (TableCard if isinstance(block, Table) else ChartCard)(block, lambda: self._state.sources)
        card.conditions = self._conditions
        if isinstance(card, ChartCard):
            card.chart.dragged.connect(self.dragged)
        return card

    def _conditions(self) -> str:
        analysis = self._state.analysis
        where = conditions_in_words(analysis.loaded, analysis.settings.where) if analysis and self.obeys_filter else []
        return join_names(where)

    def _arrange(self, blocks: Sequence[Block]) -> None:
        _unpack(self._column)
        for block in blocks:
            self._place(block, self._column, _grows(block))
        if not any(map(_grows, blocks)):
            self._column.addStretch(1)
        # Tab goes through the page as it reads, and then on to whatever followed the page.
        previous: QWidget = self
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for block in flattened(blocks):
            for child in self.views[block.key].findChildren(QWidget):
                if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.window() is self.window():
                    self.setTabOrder(previous, child)
                    previous = child

    def _place(self, block: Block, layout: QBoxLayout, stretch: int, beside_a_chart: bool = False) -> None:
        if not isinstance(block, Row):
            layout.addWidget(self.views[block.key], stretch)
            self.views[block.key].show()
            return
        inner = column(spacing=GAP) if block.stacked else row(spacing=GAP)
        layout.addLayout(inner, stretch)
        beside_a_chart |= any(
            isinstance(view := self.views[each.key], ChartCard) and not view.scroller for each in flattened([block])
        )
        for index, each in enumerate(block.blocks):
            if isinstance(each, Table) and beside_a_chart:  # which sets the height
                self.views[each.key].table.limit_height(LEAST_TABLE_HEIGHT)
            stretch = each is block.blocks[-1] if block.stacked else block.widths[index] if block.widths else 1
            self._place(each, inner, stretch, beside_a_chart)


def _grows(block: Block) -> bool:
    """Whether it has a use for spare height."""
    return any(isinstance(each, Plot | HeatMap) or getattr(each, "style", "") == "empty" for each in flattened([block]))


def _shape(block: Block) -> object:
    if isinstance(block, Row):
        return tuple(block.widths), block.stacked, list(map(_shape, block.blocks))
    return type(block), block.key, _grows(block)


def _unpack(layout: Any) -> None:
    while (item := layout.takeAt(0)) is not None:
        if inner := item.layout():
            _unpack(inner)
            inner.deleteLater()
