"""The field that takes the annotator's keys: type a class, or press one key to decide.

No deciding key is a letter, so that typing is always a search, and an input method never swallows a decision.
"""

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListView, QStyledItemDelegate

from evenpoint.base.i18n import _
from evenpoint.review.class_names import ClassNames
from evenpoint.review.queue import Names

Key = Qt.Key


class Picker(QLineEdit):
    accepted = Signal()
    kept = Signal()
    skipped = Signal()
    undone = Signal()
    paged = Signal(int)  # −1 for up
    picked = Signal(str)  # by Enter or a click
    pointed = Signal()  # another class is highlighted, or none

    def __init__(self) -> None:
        super().__init__(placeholderText=_("Type to pick another class"))
        self.setAccessibleName(_("Class"))
        self._classes = ClassNames((), several=False)
        self._listed: list[str] = []
        self._first: Names = ()
        self._composing = False
        self._titles = QStringListModel(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName(_("Classes"))
        self.list.setModel(self._titles)
        self.list.setItemDelegate(QStyledItemDelegate(self.list))
        self.list.setStyleSheet("QListView::item { padding: 3px 6px; }")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.clicked.connect(lambda index: self.picked.emit(self._listed[index.row()]))
        self.textChanged.connect(self._search)

    @property
    def highlighted(self) -> str | None:
        at = self.list.currentIndex().row()
        return self._listed[at] if at >= 0 else None

    def set_classes(self, classes: ClassNames) -> None:
        self._classes = classes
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
        matches = self._classes.matching(typed)
        if not typed:
            matches = list(dict.fromkeys((*self._first, *matches)))
        # A new class is offered last and never highlighted unasked, so that a slip of the finger makes none.
        new = [typed] if typed and not self._classes.one(typed) else []
        self._listed = matches + new
        self._titles.setStringList(matches + [_("New class “{name}”").format(name=name) for name in new])
        self._point_at(0 if typed and matches else -1)

    def _point_at(self, at: int) -> None:
        self.list.setCurrentIndex(self._titles.index(at))
        if at < 0:
            self.list.clearSelection()
        self.pointed.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        was_composing, self._composing = self._composing, bool(event.preeditString())
        if event.commitString().isspace() and not (self.text() or was_composing):  # Space, in full-width mode
            self.kept.emit()
        else:
            super().inputMethodEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._composing = False
        # The focus is always here, and on X11 a line edit would keep such shortcuts as Ctrl+E for itself.
        if event.type() == QEvent.Type.ShortcutOverride and not self.text():
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, at = event.key(), self.list.currentIndex().row()
        enter = key in (Key.Key_Return, Key.Key_Enter)
        plain = event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
        deciding = {Key.Key_Space: self.kept, Key.Key_Right: self.skipped, Key.Key_Left: self.undone}.get(Key(key))
        signal = self.undone if event.matches(QKeySequence.StandardKey.Undo) else deciding if plain else None
        if self._composing:
            super().keyPressEvent(event)
        elif key in (Key.Key_Up, Key.Key_Down):
            self._point_at(min(max(at + (1 if key == Key.Key_Down else -1), -1), len(self._listed) - 1))
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.paged.emit(1 if key == Key.Key_PageDown else -1)
        elif key == Key.Key_Escape and (self.text() or at >= 0):
            self.reset()
        elif not enter and (self.text() or signal is None):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():
            pass  # a key held down must not race through unread documents
        elif signal:
            signal.emit()
        elif self.highlighted:
            self.picked.emit(self.highlighted)
        elif not self.text().strip():
            self.accepted.emit()
