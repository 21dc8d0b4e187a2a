"""What all dialogs share, and asking for files, which starts in the folder last used."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QLayout, QMessageBox, QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import button, tooltip
from evenpoint_gui.widgets.layouts import STRETCH, Part, column, row


class Dialog(QDialog):
    """A titled dialog that is shown once, and freed when it closes."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def make_buttons(self, title: str = "", run: Callable[[], object] | None = None) -> QLayout:
        """The default button, kept as `ok`, and Cancel."""
        self.ok = button(title or _("OK"), run or self.accept, "primary")
        self.ok.setDefault(True)
        return row(STRETCH, self.ok, button(_("Cancel"), self.reject))

    def arrange(self, *parts: Part, grows: Part = None) -> None:
        self.setLayout(column(*parts, spacing=10, margins=(16, 14, 16, 14), grows=grows))


def ask_for_files(parent: QWidget, title: str) -> list[Path]:
    _translate_next_dialog()
    names, _kind = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()))
    return [_remembered(Path(name)) for name in names]


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    _translate_next_dialog()
    name = QFileDialog.getExistingDirectory(parent, title, str(_last_folder()))
    return _remembered(Path(name)) if name else None


def ask_where_to_save(parent: QWidget, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each suffix its description. The path ends in one of them. A folder's is empty."""
    filters = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
    suggested = _last_folder() / f"{name}{next(iter(kinds))}"
    _translate_next_dialog()
    chosen, kind = QFileDialog.getSaveFileName(parent, _("Save"), str(suggested), ";;".join(filters))
    if not chosen:
        return None
    if not (path := Path(chosen)).name.lower().endswith(tuple(kinds)):
        path = path.with_name(path.name + filters.get(kind, suggested.suffix))
        if path.exists() and not confirmed(parent, _("{file} exists. Replace it?").format(file=path.name)):
            return None
    return _remembered(path)


def tell(parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    """A message that waits for OK without holding the event loop."""
    box = _message(parent, text, icon, QMessageBox.StandardButton.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def attempt(parent: QWidget, action: Callable[[], object]) -> bool:
    """False, and the user is told why, if it is refused."""
    try:
        action()
    except Refusal as refusal:
        tell(parent, refusal.cause)
        return False
    return True


def inform(parent: QWidget, text: str) -> None:
    tell(parent, text, QMessageBox.Icon.Information)


def confirmed(parent: QWidget, question: str) -> bool:
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    box = _message(parent, question, QMessageBox.Icon.Question, yes | no)
    box.setDefaultButton(no)
    return box.exec() == yes


def choose(parent: QWidget, text: str, **options: str) -> str:
    """The key of the button pressed. The first is the default, and Escape means the last."""
    box = _message(parent, text, QMessageBox.Icon.Question, QMessageBox.StandardButton.NoButton)
    role = QMessageBox.ButtonRole
    roles = [role.AcceptRole, *[role.ActionRole] * (len(options) - 2), role.RejectRole]
    keys = {box.addButton(options[key], each): key for key, each in zip(options, roles, strict=True)}
    box.setDefaultButton(next(iter(keys)))
    box.exec()
    box.deleteLater()
    return keys.get(box.clickedButton(), list(options)[-1])  # type: ignore[call-overload]


def ask_for_text(parent: QWidget, title: str, question: str, text: str, choices: Sequence[str] = ()) -> str | None:
    """None if it is cancelled. `choices` are offered besides typing, and include `text`."""
    if choices:
        text, given = QInputDialog.getItem(parent, title, question, choices, choices.index(text))
    else:
        text, given = QInputDialog.getText(parent, title, question, text=text)
    return text.strip() if given else None


def ask_which(parent: QWidget, question: str, choices: Sequence[str]) -> str | None:
    choice, given = QInputDialog.getItem(parent, "Evenpoint", tooltip(question), choices, editable=False)
    return choice if given else None


def _message(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon, buttons: QMessageBox.StandardButton
) -> QMessageBox:
    box = QMessageBox(icon, "Evenpoint", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _translate_next_dialog() -> None:
    """Qt's own file dialog, which shows where the system has none, lacks two labels in its Chinese catalogue."""

    def translate() -> None:
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
            dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &type:"))

    QTimer.singleShot(0, translate)


def _last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def _remembered(path: Path) -> Path:
    QSettings().setValue("folder", str(path.parent))
    return path
