"""Saved work: the `.evenpoint` file. docs/project-format.md describes it."""

from pathlib import Path

SUFFIX = ".evenpoint"


def is_saved_work(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX
