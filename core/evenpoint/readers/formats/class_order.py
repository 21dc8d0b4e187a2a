"""The class list that a user names, to give indices and bare columns of scores their classes."""

import json
import re
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.readers.formats.class_list import class_names
from evenpoint.readers.formats.records import is_json
from evenpoint.readers.io.storage import File, open_path


def class_names_in(path: Path) -> tuple[str, ...]:
    """The names in the order of their indices: one a line, on one line, in a JSON list, or a model's `id2label`."""
    file = open_path(path)
    names: dict[str, str] = {}
    if isinstance(file, File):
        names = _from_json(file) if is_json(file) else _from_lines(file)
    ordered = [names.get(str(index), "") for index in range(len(names))] if "0" in names else list(names.values())
    if not ordered or not all(ordered):
        raise Refusal(_("{file} is not a list of class names.").format(file=path))
    return tuple(ordered)


def _from_lines(file: File) -> dict[str, str]:
    text = file.text().strip()
    several = "\n" in text
    parts = re.split(r"\n\s*" if several else r"[,，\t]", text)
    return (several and class_names(file)) or {str(index): name.strip() for index, name in enumerate(parts)}


def _from_json(file: File) -> dict[str, str]:
    try:
        value = json.loads(file.text())
    except (ValueError, RecursionError):
        return {}
    pairs = value.get("id2label", value) if isinstance(value, dict) else value
    if isinstance(pairs, list):
        pairs = dict(enumerate(pairs))
    elif not isinstance(pairs, dict):
        return {}
    elif all(isinstance(index, int) for index in pairs.values()):
        pairs = dict(sorted((index, name) for name, index in pairs.items()))
    return {str(index): str(name) if isinstance(name, str | int) else "" for index, name in pairs.items()}
