"""The field that takes the annotator's keys: type a class, or press one key to decide.

No deciding key is a letter, so that typing is always a search, and an input method never swallows a decision.
"""

import unicodedata
from functools import partial

from PySide6.QtCore import QEvent, QRectF, QStringListModel, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyledItemDelegate, QStyleOptionViewItem
from shiboken6 import isValid

from evenpoint.base.i18n import _
from evenpoint.data.edits import Names
from evenpoint.review.class_names import ClassNames, Pinyin, pinyin_of
from evenpoint.review.corrections import Corrections
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import Index

Key, Modifier = Qt.Key, Qt.KeyboardModifier


class _WithDigits(QStyledItemDelegate):
    """Draws each class's key at the end of its line."""

    def __init__(self, picker: "Picker") -> None:
        super().__init__(picker)
        self._picker = picker

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if digit := next((digit for digit, name in self._picker.keys.items() if name == index.data()), None):
            colours, cap = theme.current(), QRectF(option.rect.right() - 23.5, option.rect.center().y() - 7.5, 18, 17)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colours.colour("edge"))
            painter.setBrush(colours.colour("window"))
            painter.drawRoundedRect(cap, 4, 4)
            painter.setPen(colours.colour("muted"))
            painter.setFont(colours.font(12))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, digit)
            painter.restore()


class Picker(QLineEdit):
    """A search field over the classes. Whoever uses it places its `list`."""

    accepted = Signal()
    kept = Signal()
    skipped = Signal()
    undone = Signal()
    paged = Signal(int)  # −1 for up
    picked = Signal(str)  # by Enter or its digit
    pointed = Signal()  # another class is highlighted, or none

    def __init__(self, worker: Worker, digits: bool = True) -> None:
        super().__init__(placeholderText=_("Type to find a class"))
        self.setAccessibleName(_("Class"))
        self._worker, self._digits = worker, digits
        self._names: Names = ()
        self._classes = ClassNames((), several=False)
        self._pinyin: Pinyin = {}
        self.listed: list[str] = []
        self.keys: dict[str, str] = {}  # the class that each digit picks, while nothing is typed
        self._first: Names = ()
        self.undoes = False  # whether Ctrl+Z is for `undone`, or for the Edit menu
        self._composing = False
        self._titles = QStringListModel(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName(_("Classes"))
        self.list.setModel(self._titles)
        self.list.setItemDelegate(_WithDigits(self))
        self.list.setStyleSheet("QListView::item { padding: 3px 28px 3px 6px; }")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.selectionModel().currentChanged.connect(self.pointed)
        self.textChanged.connect(self._search)

    @property
    def highlighted(self) -> str | None:
        at = self.list.currentIndex().row()
        return self.listed[at] if at >= 0 else None

    def set_classes(self, corrections: Corrections) -> None:
        if corrections.classes != self._names:
            self._names = corrections.classes
            self._classes = ClassNames(self._names, corrections.original.multi_label)
            self._pinyin = {name: self._pinyin[name] for name in self._names if name in self._pinyin}
            self._worker.submit(("pinyin", id(self)), partial(pinyin_of, self._names), self._take_pinyin)
            self._search()

    def _take_pinyin(self, pinyin: Pinyin) -> None:
        self._pinyin = pinyin
        if isValid(self) and self.text():  # its dialog may have closed
            self._search()

    def reset(self, first: Names | None = None) -> None:
        """Clear what was typed. From now on, the classes `first` head the list."""
        reordered = first not in (None, self._first)
        self._first = self._first if first is None else first
        if self.text():
            self.clear()
        elif reordered:
            self._search()
        else:
            self._point_at(-1)

    def _search(self) -> None:
        typed = self.text().strip()
        matches = self._classes.matching(typed, self._pinyin)
        if not typed:
            matches = list(dict.fromkeys((*filter(self._classes.one, self._first), *matches)))
        self.keys = self._classes.digit_keys(matches) if self._digits and not self.text() else {}
        # A new class is offered last and never highlighted unasked, so that a slip of the finger makes none.
        new = [typed] if typed and not self._classes.one(typed) else []
        self.listed = matches + new
        self._titles.setStringList(matches + [_("New class “{name}”").format(name=name) for name in new])
        self._point_at(0 if typed and matches else -1)

    def _point_at(self, at: int) -> None:
        self.list.setCurrentIndex(self._titles.index(at))
        if at < 0:
            self.list.clearSelection()
        self.pointed.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        was_composing, self._composing = self._composing, bool(event.preeditString())
        # In full-width mode, Space and the digits come this way.
        pressed = "" if self.text() or was_composing else unicodedata.normalize("NFKC", event.commitString())
        if pressed == " ":
            self.kept.emit()
        elif pressed in self.keys:
            self.picked.emit(self.keys[pressed])
        else:
            super().inputMethodEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._composing = False
        # The focus is always here, and on X11 a line edit would keep such shortcuts as Ctrl+E for itself.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.text():
            return self.undoes and event.matches(QKeySequence.StandardKey.Undo) and super().event(event)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, at = event.key(), self.list.currentIndex().row()
        enter = key in (Key.Key_Return, Key.Key_Enter)
        plain = event.modifiers() in (Modifier.NoModifier, Modifier.KeypadModifier)
        deciding = {Key.Key_Space: self.kept, Key.Key_Right: self.skipped, Key.Key_Left: self.undone}.get(Key(key))
        signal = self.undone if event.matches(QKeySequence.StandardKey.Undo) else deciding if plain else None
        # Some keyboards need Shift for a digit.
        numbered = (
            None
            if event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier)
            else self.keys.get(event.text())
        )
        if self._composing:
            super().keyPressEvent(event)
        elif key in (Key.Key_Up, Key.Key_Down):
            self._point_at(min(max(at + (1 if key == Key.Key_Down else -1), -1), len(self.listed) - 1))
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.paged.emit(1 if key == Key.Key_PageDown else -1)
        elif key == Key.Key_Escape and (self.text() or at >= 0):
            self.reset()
        elif not (enter or numbered) and (self.text() or signal is None):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():
            pass  # a key held down must not race through unread documents
        elif signal:
            signal.emit()
        elif name := numbered or self.highlighted:
            self.picked.emit(name)
        elif not self.text().strip():
            self.accepted.emit()
