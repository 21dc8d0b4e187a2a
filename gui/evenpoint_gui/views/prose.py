"""The blocks that are mostly words: headings, paragraphs, findings and headline figures."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QSizePolicy, QWidget

from evenpoint.base.i18n import _
from evenpoint.data.finding import Finding, Selection
from evenpoint.report.blocks import Findings, Heading, Paragraph, Tile, Tiles
from evenpoint.report.numbers import shown, shown_interval
from evenpoint_gui.widgets.controls import ElidedLabel, button, label, set_look, tooltip
from evenpoint_gui.widgets.layouts import Panel, column, empty_layout, frame, row
from evenpoint_gui.widgets.painting import SEVERITY_COLOURS, dot_icon

FINDINGS_AT_FIRST = 3
LEAST_TILE_WIDTH = 118


class TextView(QLabel):
    """A heading or a paragraph."""

    def __init__(self, block: Heading | Paragraph) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.show_block(block)

    def show_block(self, block: Heading | Paragraph) -> None:
        role = "heading" if isinstance(block, Heading) else block.style
        set_look(self, "role", role)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter if role == "empty" else Qt.AlignmentFlag.AlignLeft)
        self.setText(block.text)


class FindingsView(Panel):
    """A list of findings, each with a link to its documents."""

    picked = Signal(Selection)

    def __init__(self, block: Findings) -> None:
        super().__init__("card")
        self._lines = column(spacing=2, margins=(12, 7, 8, 7))
        self.setLayout(self._lines)
        self._all = False
        self.show_block(block)

    def show_block(self, block: Findings) -> None:
        self._block = block
        self.setAccessibleName(block.title)
        empty_layout(self._lines)
        hidden = 0 if self._all or len(block.items) <= FINDINGS_AT_FIRST + 1 else len(block.items) - FINDINGS_AT_FIRST
        for finding in block.items[: len(block.items) - hidden]:
            self._lines.addWidget(self._line(finding))
        if hidden:
            more = button(_("Show {count} more").format(count=hidden), self._show_all, "link")
            self._lines.addWidget(more, alignment=Qt.AlignmentFlag.AlignLeft)

    def _show_all(self) -> None:
        self._all = True
        self.show_block(self._block)

    def _line(self, finding: Finding) -> QWidget:
        text = label(finding.text, wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumHeight(22)
        layout = row(QLabel(pixmap=dot_icon(SEVERITY_COLOURS[finding.severity]).pixmap(13, 13)), text, grows=text)
        if documents := finding.documents:
            layout.addWidget(button(_("Show documents"), lambda: self.picked.emit(documents), "link"))
        return frame(layout)


class TilesView(QWidget):
    """Headline figures, in as many rows as the width needs."""

    def __init__(self, block: Tiles) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._grid.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.tiles: list[_TileView] = []
        self._across = 0
        self.show_block(block)

    def show_block(self, block: Tiles) -> None:
        if len(block.items) != len(self.tiles):
            empty_layout(self._grid)
            self.tiles, self._across = [_TileView() for _tile in block.items], 0
            self._arrange()
        for view, tile in zip(self.tiles, block.items, strict=True):
            view.show_tile(tile)

    def minimumSizeHint(self) -> QSize:
        return QSize(LEAST_TILE_WIDTH, self._grid.minimumSize().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """In rows of equal length."""
        rows = -(-len(self.tiles) // max((self.width() + 8) // LEAST_TILE_WIDTH, 1))
        if rows and (across := -(-len(self.tiles) // rows)) != self._across:
            self._across = across
            for index, view in enumerate(self.tiles):
                self._grid.addWidget(view, *divmod(index, across))
            for index in range(self._grid.columnCount()):
                self._grid.setColumnStretch(index, index < across)


class _TileView(Panel):
    def __init__(self) -> None:
        super().__init__("card")
        self.title, self.value, self._under = ElidedLabel("aside"), ElidedLabel("figure"), ElidedLabel("aside")
        self.setLayout(column(self.title, self.value, self._under, spacing=1, margins=(10, 8, 4, 8)))

    def show_tile(self, tile: Tile) -> None:
        texts = tile.title, shown(tile.value, tile.kind), shown_interval(tile.interval, tile.kind) or tile.caption
        for view, text in zip((self.title, self.value, self._under), texts, strict=True):
            view.setText(text)
            if tile.hint:
                view.setToolTip("")
        self.setToolTip(tooltip(tile.hint))
        self.setAccessibleName(" ".join(texts))
        set_look(self, "emphasised", tile.emphasised)
