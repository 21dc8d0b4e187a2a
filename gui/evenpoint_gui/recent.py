"""Recently opened work, kept with the user's preferences."""

import json
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings

MOST = 6


def recent() -> list[list[Path]]:
    """Newest first. Each is the files that were open together."""
    return [list(map(Path, names)) for names in json.loads(str(QSettings().value("recent", "[]")))]


def remember(paths: Sequence[Path]) -> None:
    files = [path.absolute() for path in paths]
    entries = [files, *(entry for entry in recent() if entry[0] != files[0])][:MOST]
    QSettings().setValue("recent", json.dumps([list(map(str, entry)) for entry in entries]))


def described(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths[:3]) + (", …" if len(paths) > 3 else "")
