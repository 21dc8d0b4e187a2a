"""Light or dark: the user's choice, or else the system's."""

from PySide6.QtCore import QSettings, Qt

from evenpoint_gui.desktop.qt import application
from evenpoint_gui.shell.workspace import Workspace
from evenpoint_gui.widgets import theme

_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


def preferred() -> str:
    return str(QSettings().value("theme", "system"))


def choose(name: str) -> None:
    QSettings().setValue("theme", name)
    # Also the title bar and the native dialogs, where the system allows it.
    application().styleHints().setColorScheme(_SCHEMES.get(name, Qt.ColorScheme.Unknown))
    follow()


def follow() -> None:
    app = application()
    dark = _SCHEMES.get(preferred(), app.styleHints().colorScheme()) == Qt.ColorScheme.Dark
    theme.apply(app, theme.DARK if dark else theme.LIGHT)
    for window in app.topLevelWidgets():
        for workspace in window.findChildren(Workspace):
            workspace.restyle()
