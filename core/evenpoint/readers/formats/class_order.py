"""The class list that a user names, to give indices and bare columns of scores their classes."""

import re
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.readers.formats.class_list import class_names
from evenpoint.readers.formats.records import is_json
from evenpoint.readers.io.storage import File, open_path


def class_names_in(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """The names in the order of their indices, or each as `CODE=NAME` where the codes do not count from 0."""
    file = open_path(path, encoding)
    names: dict[str, str] = {}
    if isinstance(file, File) and (is_json(file) or "\n" in file.head.strip()):
        names = class_names(file, numbers_too=True)
    elif isinstance(file, File):
        names = {str(index): name.strip() for index, name in enumerate(re.split(r"[,，\t]", file.head))}
    if not names or not all(names.values()):
        raise Refusal(_("{file} is not a list of class names.").format(file=path))
    if names.keys() == set(map(str, range(len(names)))):
        return tuple(names[str(index)] for index in range(len(names)))
    return tuple(f"{code}={name}" for code, name in names.items())
