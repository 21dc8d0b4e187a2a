"""What all dialogs share, and asking for files, which starts in the folder last used."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from evenpoint.base.i18n import _


class Dialog(QDialog):
    """A titled dialog that is shown once, and freed when it closes."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def make_ok_and_cancel(self, ok: Callable[[], object]) -> QDialogButtonBox:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(ok)
        buttons.rejected.connect(self.reject)
        return buttons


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


def confirmed(parent: QWidget, question: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "Evenpoint", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    box.setDefaultButton(QMessageBox.StandardButton.No)
    return box.exec() == QMessageBox.StandardButton.Yes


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
