"""Small controls that look and behave the same everywhere. Their looks are in `style.qss`, by role."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import (
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
    SignalInstance,
)
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QLabel,
    QListView,
    QListWidget,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from evenpoint_gui.widgets.layouts import column, frame, row

Q = TypeVar("Q", bound=QObject)
Run = Callable[[], object]
Shortcut = QKeySequence.StandardKey | str
Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()  # the parent of every row in a flat model


def set_properties(widget: Q, **properties: object) -> Q:
    """Set Qt properties by name. Constructors take them too, but their type stubs know only a class's own."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise AttributeError(name)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain: users' text is never taken for markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would ignore Enter here, or in a dialog pass it on to the default button."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, clicked: Run = lambda: None, role: str = "") -> QPushButton:
    widget = _Button(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: clicked())
    return widget


def menu_button(text: str, menu: QMenu, role: str = "") -> QPushButton:
    widget = button(text, role=role)
    widget.setMenu(menu)
    return widget


def menu_of(parent: QWidget, actions: Sequence[QAction]) -> QMenu:
    menu = QMenu(parent)
    menu.addActions(list(actions))
    return menu


def make_action(parent: QObject, title: str, run: Run, keys: Shortcut = "") -> QAction:
    """`run` is not told whether the action is checked."""
    made = QAction(title, parent, shortcut=QKeySequence(keys))
    made.triggered.connect(lambda: run())
    return made


def add_action(widget: QWidget, title: str, run: Run, keys: Shortcut = "") -> QAction:
    """To the menu of a right click. Its keys work only while the widget has the focus."""
    widget.addAction(added := make_action(widget, title, run, keys))
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    added.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    return added


def name_list(name: str) -> QListWidget:
    widget = set_properties(QListWidget(), accessibleName=name, objectName="names")
    widget.ensurePolished()  # rows laid out before the style sheet applies would overlap
    return widget


def tooltip(text: str) -> str:
    """Qt takes any tooltip that looks like markup for markup."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def title_above(title: str, control: QWidget, *beside: QWidget) -> QFrame:
    control.setAccessibleName(title)
    return frame(column(label(title, "aside"), row(control, *beside), spacing=2))


def title_beside(title: str, control: QWidget, *after: QWidget) -> QFrame:
    control.setAccessibleName(title)
    return frame(row(label(title, "muted"), control, *after, spacing=6))


def set_look(widget: QWidget, name: str, value: object) -> None:
    """Set a property on which the style sheet depends."""
    if value != widget.property(name):
        widget.setProperty(name, value)
        widget.style().polish(widget)


def after_a_pause(parent: QObject, milliseconds: int, run: Run, *signals: SignalInstance) -> QTimer:
    """Runs once the signals have stopped coming."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(run)
    for signal in signals:
        signal.connect(lambda: timer.start())
    return timer


class ElidedLabel(QLabel):
    """One line that gives way to its neighbours, with the whole text on hover."""

    def __init__(self, role: str = "", text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def as_named(names: Iterable[str]) -> list[tuple[str, str]]:
    """Options that are their own titles, each once."""
    return [(name, name) for name in dict.fromkeys(names)]


class Choice(QComboBox):
    """A drop-down of (value, title) pairs, which stays quick with 20,000. Only the user's choosing signals."""

    chosen = Signal(object)

    def __init__(self, options: Sequence[tuple[Any, str]] = (), width: int = 12, name: str = "") -> None:
        super().__init__(minimumContentsLength=width, maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._titles = QStringListModel(self)
        self._options: list[tuple[Any, str]] = []
        self._values: list[Any] = []
        self.setModel(self._titles)
        self.setView(QListView(uniformItemSizes=True))
        self.setItemDelegate(QStyledItemDelegate(self))
        self.activated.connect(lambda index: self.chosen.emit(self._values[index]))
        self.set_options(options)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def show_options(self, options: Sequence[tuple[Any, str]], value: Any) -> None:
        self.set_options(options)
        self.set_value(value)

    def set_options(self, options: Sequence[tuple[Any, str]]) -> None:
        """The present value stays chosen if it is among them."""
        if (options := list(options)) != self._options:
            value = self.value
            self._options, self._values = options, [option[0] for option in options]
            self._titles.setStringList([option[1] for option in options])
            self.set_value(value)

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt cuts off a long title's end, which is often all that tells it from the others."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        kind, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(kind, option, field, self).width() - 2
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)
        painter = QStylePainter(self)
        painter.drawComplexControl(kind, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def showPopup(self) -> None:
        longest = max((option[1] for option in self._options), key=len, default="")
        self.view().setMinimumWidth(min(self.fontMetrics().horizontalAdvance(longest) + 40, 560))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a control must not change it


class Segments(QWidget):
    """A few (value, title) pairs as buttons side by side."""

    chosen = Signal(object)

    def __init__(self, options: Sequence[tuple[Any, str]]) -> None:
        super().__init__()
        self._values = [option[0] for option in options]
        self.buttons = [set_properties(QPushButton(option[1], autoDefault=False), checkable=True) for option in options]
        self._group = QButtonGroup(self)
        for index, each in enumerate(self.buttons):
            each.setProperty("role", "first" if index == 0 else "last" if index == len(options) - 1 else "middle")
            self._group.addButton(each, index)
        self.setLayout(row(*self.buttons, spacing=0))
        self.setFocusProxy(self.buttons[0])
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(lambda index: self.chosen.emit(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self._group.checkedId()]

    def set_value(self, value: Any) -> None:
        self.buttons[self._values.index(value)].setChecked(True)
