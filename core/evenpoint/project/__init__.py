"""The open work, and the `.evenpoint` file that it is saved in, which docs/project-format.md describes."""

from pathlib import Path

SUFFIX = ".evenpoint"


def is_saved_work(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX
