"""A `class.txt` or the like, which names a corpus's indices or codes."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evenpoint.readers.io.storage import File, open_path
from evenpoint.readers.table import Table

CLASS_LISTS = ("class.txt", "classes.txt", "classlist.txt", "labels.txt")
_LARGEST = 4 << 20  # bytes; anything larger is a column of labels, not a list of classes
_PAIRS = (
    re.compile(r"(?P<name>.*[^\d\s].*?)\s*[\t,:：]\s*(?P<code>\d+)"),
    re.compile(r"(?P<code>[^\t]+?)\s*\t\s*(?P<name>[^\t]+)"),
    re.compile(r"(?P<code>[A-Za-z]{0,2}\d+)(?:\s*[,:：]\s*|\s+)(?P<name>.+)"),
    re.compile(r"(?P<name>\S+) +(?P<code>\d+)"),
)


def with_class_list(table: Table) -> Table:
    """With the names from a class list beside the table's file, or in its folder."""
    if table.class_names:
        return table
    path = table.source.path
    return replace(table, class_names=names_in(path if path.is_dir() else path.parent, but=path))


def names_in(folder: Path, but: Path | None = None) -> dict[str, str]:
    lists = []
    with suppress(OSError):  # a file can be readable in a folder that cannot be listed
        lists = [path for path in sorted(folder.iterdir()) if is_class_list(path.name) and path.is_file()]
    files = (open_path(path) for path in lists if path != but)
    return next(filter(None, (class_names(file) for file in files if isinstance(file, File))), {})


def is_class_list(name: str) -> bool:
    return name.lower() in CLASS_LISTS


def class_names(file: File) -> dict[str, str]:
    """Code → name, from lines of both or of a name alone, which count from 0. Empty if it is no such list."""
    if file.size > _LARGEST:
        return {}
    lines = [line.strip() for line in file.text().split("\n") if line.strip()]
    names = {str(index): line for index, line in enumerate(lines)}
    for pattern in _PAIRS:
        pairs = [pair for line in lines if len(line) < 200 and (pair := pattern.fullmatch(line))]
        if len(pairs) == len(lines):
            names = {pair["code"]: pair["name"].strip() for pair in pairs}
            break
    # A labels.txt with repeats holds each document's label, and numbers name nothing.
    distinct = set(names.values())
    return names if len(distinct) == len(lines) and not all(name.isdecimal() for name in distinct) else {}
