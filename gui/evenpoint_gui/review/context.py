"""What helps to decide a document, under its text: the votes, similar documents and the classes' definitions."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor, QTextLength, QTextTableFormat
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import label
from evenpoint_gui.widgets.layouts import Panel, column
from evenpoint_gui.widgets.marking import text_format
from evenpoint_gui.widgets.painting import widest

WIDEST_LABEL = 170
LONGEST_LINE = 2_000  # characters


class LabelledLines(Panel):
    """A card of lines that each begin with a class. It hides while it has none."""

    def __init__(self, title: str) -> None:
        super().__init__("card")
        self.hide()
        self.lines: Sequence[tuple[str, str]] = ()
        self._view = QTextEdit(readOnly=True, undoRedoEnabled=False)
        self._view.setAccessibleName(title)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._view.document().setDocumentMargin(0)
        self.setLayout(column(label(title, "caption"), self._view, spacing=4, margins=(16, 10, 8, 8), grows=self._view))

    def clear_lines(self) -> None:
        """It keeps its place, for lines that are on their way."""
        self.lines = ()
        self._view.clear()

    def show_lines(self, lines: Sequence[tuple[str, str]]) -> None:
        self.lines = lines
        self._view.clear()
        if lines:
            look, width = QTextTableFormat(), widest(theme.current(), [name for name, _text in lines], 13, bold=True)
            look.setBorder(0)
            look.setCellPadding(3)
            look.setLeftMargin(-3)
            look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
            look.setColumnWidthConstraints([QTextLength(QTextLength.Type.FixedLength, min(width, WIDEST_LABEL) + 16)])
            table = QTextCursor(self._view.document()).insertTable(len(lines), 2, look)
            metrics = theme.current().metrics(13, bold=True)
            for at, (name, text) in enumerate(lines):
                name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, WIDEST_LABEL)
                table.cellAt(at, 0).firstCursorPosition().insertText(name, text_format("text", 13, bold=True))
                table.cellAt(at, 1).firstCursorPosition().insertText(text[:LONGEST_LINE], text_format("text", 13))
            self._view.moveCursor(QTextCursor.MoveOperation.Start)
        self.setVisible(bool(lines))
