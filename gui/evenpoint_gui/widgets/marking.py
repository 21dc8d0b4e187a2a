"""Text with some of its words marked, as with a highlighter."""

from collections.abc import Iterable, Mapping

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor

from evenpoint_gui.widgets import theme

Marks = Mapping[str, Iterable[tuple[int, int]]]  # by the theme's colour, spans in characters
FOUND, FOR_LABEL, FOR_SUGGESTION = "warm", "good", "accent"


def mark_colour(name: str) -> QColor:
    return theme.current().colour(name, 0.26)


def insert_marked(cursor: QTextCursor, text: str, marks: Marks, plain: QTextCharFormat) -> None:
    """Without its leading space. Piece by piece, since Qt counts a rare character or an emoji as two."""
    done = len(text) - len(text.lstrip())
    for start, end, colour in sorted((*span, colour) for colour, spans in marks.items() for span in spans):
        marked = QTextCharFormat(plain)
        marked.setBackground(mark_colour(colour))
        cursor.insertText(text[done:start], plain)
        cursor.insertText(text[max(start, done) : end], marked)
        done = max(done, end)
    cursor.insertText(text[done:], plain)


def text_format(colour: str, pixels: int, bold: bool = False) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setForeground(theme.current().colour(colour))
    look.setFont(theme.current().font(pixels, bold))
    return look
