"""Telling a Linux desktop about the executable: its icon, its place in the menu, and that it opens saved work."""

import re
import shutil
import subprocess
from pathlib import Path

from PySide6.QtCore import QStandardPaths

import evenpoint_resources
from evenpoint.base.errors import Refusal
from evenpoint.base.files import make_folder, replacing
from evenpoint.base.i18n import _

# Desktops read only the indexes that these programs make of a folder. With each is its package.
INDEXERS = {
    "update-mime-database": ("mime", "shared-mime-info"),
    "update-desktop-database": ("applications", "desktop-file-utils"),
}


def install(program: Path) -> None:
    data = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
    entry = evenpoint_resources.path("evenpoint.desktop").read_text(encoding="utf-8")
    icon = evenpoint_resources.path("icons", "evenpoint.svg").read_text(encoding="utf-8")
    mime_type = evenpoint_resources.path("evenpoint.xml").read_text(encoding="utf-8")
    _write(data / "mime/packages/evenpoint.xml", mime_type)
    _write(data / "icons/hicolor/scalable/apps/evenpoint.svg", icon)
    _write(data / "applications/evenpoint.desktop", entry.replace("Exec=evenpoint", f"Exec={_quoted(program)}"))
    for indexer, (folder, package) in INDEXERS.items():
        if not shutil.which(indexer) or subprocess.run([indexer, data / folder], capture_output=True).returncode:
            message = _("{program} is missing or failed, so the desktop was not told. It is in the package {package}.")
            raise Refusal(message.format(program=indexer, package=package))


def _quoted(program: Path) -> str:
    """Escaped twice, as the Desktop Entry Specification asks: as an argument, then as a string."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("%", "%%")
    return '"' + argument.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _write(target: Path, text: str) -> None:
    make_folder(target.parent)
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")
