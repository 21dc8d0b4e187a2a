"""An unexpected error shows a dialog and goes to a log on this computer."""

import faulthandler
import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QApplication, QMessageBox

from evenpoint import __version__
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint_gui.widgets.dialogs import tell


def log_path() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "errors.log"


def install() -> None:
    sys.excepthook = report
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        faulthandler.enable(log_path().open("a", encoding="utf-8"))


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    window = QApplication.activeWindow() or next(
        (each for each in QApplication.topLevelWidgets() if each.isVisible()), None
    )
    if isinstance(error, Refusal):
        tell(window, error.cause)
        return
    details = f"Evenpoint {__version__}, {platform.platform()}\n" + "".join(
        traceback.format_exception(kind, error, trace)
    )
    with suppress(OSError), log_path().open("a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"\n{datetime.now().isoformat(timespec='seconds')} {details}")
    # An error while painting comes again with each dialog that covers the window.
    if not any(isinstance(each, QMessageBox) and each.isVisible() for each in QApplication.topLevelWidgets()):
        text = _("Evenpoint ran into an unexpected error. Your files are untouched. The details are in {log}")
        box = tell(window, text.format(log=log_path()), QMessageBox.Icon.Critical)
        box.setDetailedText(details)
        if window is None:  # at the start, when nothing else would keep the program alive to show it
            box.exec()
