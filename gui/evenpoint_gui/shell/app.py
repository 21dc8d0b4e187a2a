"""Starting the window, and starting it over in another language."""

import gc
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QObject, QSettings, QTimer, QTranslator

from evenpoint.base.i18n import LANGUAGES, language, set_language
from evenpoint.project import is_saved_work
from evenpoint_gui.desktop.qt import Application, application, missing_font_notice
from evenpoint_gui.shell import appearance, crashes
from evenpoint_gui.shell.menus import Menus
from evenpoint_gui.shell.window import Window


class Session(QObject):
    """Holds the one window. Every text in it is translated when it is built, so a new language needs a new window."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self._translator = QTranslator()
        self._set_language(code)
        self.window = self._new_window()
        if isinstance(app := application(), Application):
            app.file_opened.connect(self._open_double_clicked)

    def switch_to(self, code: str) -> None:
        old, app = self.window, application()
        if code == language():
            return
        app.setQuitOnLastWindowClosed(False)
        path, setup = old.state.close()  # first, so that closing the window asks nothing
        old.close()
        QSettings().setValue("language", code)
        self._set_language(code)
        self.window = self._new_window()
        self.window.take_over_from(old, path, setup)
        old.deleteLater()
        app.setQuitOnLastWindowClosed(True)

    def _open_double_clicked(self, path: Path) -> None:
        if is_saved_work(path):  # macOS also sends the words of the command line, such as the script's name
            self.window.open_paths([path])

    def _set_language(self, code: str) -> None:
        set_language(code)
        application().removeTranslator(self._translator)
        translations = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if code == "zh" and self._translator.load("qtbase_zh_CN", translations):  # Qt's own buttons and dialogs
            application().installTranslator(self._translator)

    def _new_window(self) -> Window:
        window = Window()
        Menus(window)
        window.language_chosen.connect(self.switch_to)
        window.show()
        return window


def start(code: str | None) -> Session:
    app = application()
    crashes.install()
    appearance.choose(appearance.preferred())
    app.styleHints().colorSchemeChanged.connect(appearance.follow)
    # The window takes the interpreter back from the worker at each of its many small calls, so it must get it quickly.
    sys.setswitchinterval(0.0001)
    session = Session(code or _preferred_language())
    QTimer.singleShot(50, _finish_loading)
    if notice := missing_font_notice():
        session.window.status.showMessage(notice)
    return session


def run(paths: Sequence[Path], sample: bool, code: str | None) -> int:
    session = start(code)
    if sample:
        session.window.open_sample()
    elif paths:
        session.window.open_paths([path.absolute() for path in paths])
    return application().exec()


def _finish_loading() -> None:
    """Once the window shows."""
    importlib.import_module("evenpoint_gui.charts.plot")
    gc.freeze()  # what is here now stays, and need not be searched for garbage again


def _preferred_language() -> str:
    chosen = str(QSettings().value("language", QLocale.system().uiLanguages()[0][:2]))
    return chosen if chosen in LANGUAGES else "en"
