"""The one QApplication, for the window or just for drawing."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent, QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

import evenpoint_resources
from evenpoint import __version__
from evenpoint.base.i18n import _
from evenpoint_gui.desktop.garbage import collect_between_events


class Application(QApplication):
    """Hears of the files that are double-clicked on macOS, which sends an event where others pass an argument."""

    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def application(headless: bool = False) -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    # Text in a PDF is laid out at 96 dots an inch, whatever the screen claims. Scaling still applies.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_Use96Dpi)
    # On Windows the offscreen platform finds no fonts, and the native one needs no display anyway.
    offscreen = headless and sys.platform == "linux"
    app = Application(["evenpoint", *(["-platform", "offscreen"] if offscreen else [])])
    collect_between_events(app)
    app.setApplicationName("Evenpoint")
    app.setOrganizationName("Evenpoint")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("evenpoint")
    app.setWindowIcon(QIcon(str(evenpoint_resources.path("icons", "evenpoint.svg"))))
    app.setStyle("Fusion")
    for font in evenpoint_resources.path("fonts").glob("*.tt[cf]"):  # only the executable has one
        QFontDatabase.addApplicationFont(str(font))
    return app


def missing_font_notice() -> str:
    """Empty if Chinese can be drawn."""
    if QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        return ""
    return _("No installed font has Chinese characters, so they will show as boxes. Install fonts-wqy-microhei.")
