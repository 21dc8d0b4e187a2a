"""A `class.txt` or the like, which names a corpus's indices or codes."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.readers.io.storage import File, Folder, open_path

_NAME = re.compile(
    r"(?i)(?:class(?:es)?|labels?|categories|intents?|emotions|mapping|id2label|label2id|类别|标签)"
    r"(?:[-_]?(?:list|names?|map|mapping|dict|index|ids?|codes?|labels?))?\.(?:txt|json|csv|tsv|dict)"
)
_LARGEST = 4 << 20  # bytes; anything larger is a column of labels, not a list of classes
_PAIRS = (
    re.compile(r"(?P<name>.*[^\d\s].*?)\s*[\t,:：]\s*(?P<code>\d+)"),
    re.compile(r"(?P<code>[^\t]+?)\s*\t\s*(?P<name>[^\t]+)"),
    re.compile(r"(?P<code>[A-Za-z]{0,2}\d+)(?:\s*[,:：]\s*|\s+)(?P<name>.+)"),
    re.compile(r"(?P<name>\S+)\s+(?P<code>\d+)"),
)


def names_among(folder: Folder, names: Iterable[str]) -> dict[str, str]:
    """From the first class list among some of a folder's files."""
    lists = (class_names(folder.file(name)) for name in names if is_class_list(name))
    return next(filter(None, lists), {})


def class_names_in(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """A list that the user names: in the order of the indices, or as `CODE=NAME` where they do not count from 0."""
    file = open_path(path, encoding)
    names = class_names(file, chosen=True) if isinstance(file, File) else {}
    if not names:
        raise Refusal(_("{file} is not a list of class names.").format(file=path))
    in_order = tuple(names.get(str(index), "") for index in range(len(names)))
    return in_order if all(in_order) else tuple(f"{code}={name}" for code, name in names.items())


def names_in(folder: Path, but: Path | None = None, encoding: str | None = "latin-1") -> dict[str, str]:
    """The default encoding reads any bytes, for callers that only compare lists."""
    lists = sorted(path for path in folder.glob("*") if is_class_list(path.name) and path.is_file() and path != but)
    files = (open_path(path, encoding) for path in lists)
    return next(filter(None, (class_names(file) for file in files if isinstance(file, File))), {})


def is_class_list(path: str) -> bool:
    return bool(_NAME.fullmatch(path.rpartition("/")[2]))


def class_names(file: File, chosen: bool = False) -> dict[str, str]:
    """Code → name, from lines of both or of a name alone, which count from 0. Empty if it is no such list."""
    if file.size > _LARGEST:
        return {}
    if file.encoding.guessed:
        raise file.encoding.question(file.start, file.path)
    text, is_json = file.text().strip(), re.match(r'\s*(\{|\[\s*["{\d])', file.head)
    on_one_line = chosen and not is_json and "\n" not in text
    lines = [line.strip() for line in re.split("[,，\t]" if on_one_line else "\n", text) if line.strip()]
    pairs = _json_pairs(lines) if is_json else _line_pairs(lines)
    # A labels.txt with repeats holds each document's label, and numbers name nothing.
    names = set(dict(pairs).values()) - {""}
    return dict(pairs) if len(names) == len(pairs) and (chosen or not all(map(str.isdecimal, names))) else {}


def _line_pairs(lines: list[str]) -> list[tuple[str, str]]:
    for body in (lines, lines[1:]) if len(lines) > 2 else (lines,):  # the first line may be a header
        for pattern in _PAIRS:
            pairs = [pair for line in body if len(line) < 200 and (pair := pattern.fullmatch(line))]
            if len(pairs) == len(body):
                return [(pair["code"], pair["name"].strip()) for pair in pairs]
    return [(str(index), re.sub(rf"\s+{index}$", "", line)) for index, line in enumerate(lines)]


def _json_pairs(lines: list[str]) -> list[tuple[str, str]]:
    """From a list of names, an object either way round, a model's `id2label`, or records of a code and a name."""
    value: Any = None
    for text in ("\n".join(lines), f"[{','.join(lines)}]"):
        with suppress(ValueError, RecursionError):
            value = json.loads(text) if value is None else value
    value = value.get("id2label", value) if isinstance(value, dict) else value
    pairs = list(value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ())
    pairs = [tuple(item.values()) if isinstance(item, dict) and len(item) == 2 else (key, item) for key, item in pairs]
    if all(str(code).isdecimal() for _name, code in pairs) and not all(str(name).isdecimal() for name, _code in pairs):
        pairs = sorted((int(code), name) for name, code in pairs)
    return [(str(code), str(name) if isinstance(name, str | int) else "") for code, name in pairs]
