"""Making a double-click on saved work start the executable. On macOS the bundle declares that itself."""

import sys
from pathlib import Path

from PySide6.QtCore import QSettings

IS_OFFERED = sys.platform != "darwin" and hasattr(sys, "frozen")
_REPLY = "file-type"  # the program that was registered, or _DECLINED
_DECLINED = "declined"


def register() -> None:
    """For this user alone, and for the program where it lies now."""
    if sys.platform == "win32":
        from evenpoint_gui.desktop.windows_registry import install
    else:
        from evenpoint_gui.desktop.desktop_entry import install

    install(_program())
    QSettings().setValue(_REPLY, str(_program()))


def decline() -> None:
    QSettings().setValue(_REPLY, _DECLINED)


def should_ask() -> bool:
    """Once. After a yes, a program in another place asks again, since a double-click would start the old one."""
    return IS_OFFERED and QSettings().value(_REPLY) not in (_DECLINED, str(_program()))


def _program() -> Path:
    running = Path(sys.executable)
    return running.with_name("Evenpoint.exe") if sys.platform == "win32" else running  # never the console's twin
