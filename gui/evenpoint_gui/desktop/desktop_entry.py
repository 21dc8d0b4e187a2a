"""Adding the Linux executable to the desktop's list of applications. Such a file cannot carry an icon itself."""

import re
import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths

import evenpoint_resources
from evenpoint.base.files import make_folder, replacing

IS_OFFERED = sys.platform == "linux" and hasattr(sys, "frozen")


def install(program: Path = Path(sys.executable)) -> None:
    data = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
    entry = evenpoint_resources.path("evenpoint.desktop").read_text(encoding="utf-8")
    icon = evenpoint_resources.path("icons", "evenpoint.svg").read_text(encoding="utf-8")
    _write(data / "icons/hicolor/scalable/apps/evenpoint.svg", icon)
    _write(data / "applications/evenpoint.desktop", entry.replace("Exec=evenpoint", f"Exec={_quoted(program)}"))


def _quoted(program: Path) -> str:
    """Escaped twice, as the Desktop Entry Specification asks: as an argument, then as a string."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("%", "%%")
    return '"' + argument.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _write(target: Path, text: str) -> None:
    make_folder(target.parent)
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")
