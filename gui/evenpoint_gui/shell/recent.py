"""Recently opened work, kept with the user's preferences."""

from dataclasses import dataclass

from PySide6.QtCore import QSettings

from evenpoint.base.serialising import from_json, to_json
from evenpoint.data.inputs import Inputs

MOST = 6


@dataclass(frozen=True)
class _Recent:
    entries: tuple[Inputs, ...] = ()


def recent() -> tuple[Inputs, ...]:
    """Newest first. With how the files were read, since reading them anew could give other figures."""
    try:
        return from_json(_Recent, str(QSettings().value("recent", "{}"))).entries
    except ValueError:
        return ()


def remember(inputs: Inputs) -> None:
    others = (entry for entry in recent() if entry.files[0].path != inputs.files[0].path)
    QSettings().setValue("recent", to_json(_Recent((inputs, *others)[:MOST])))


def described(inputs: Inputs) -> str:
    return ", ".join(file.path.name for file in inputs.files[:3]) + (", …" if len(inputs.files) > 3 else "")
