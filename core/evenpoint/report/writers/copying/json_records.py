"""JSON and JSON Lines, written again with the source's own indentation, spacing and escapes."""

import copy
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import compress
from operator import getitem
from typing import Any

import numpy as np

from evenpoint.base.arrays import Bools, Ints
from evenpoint.readers.columns.names import unnamed
from evenpoint.report.writers.copying.lines import DecodedText, Lines
from evenpoint.report.writers.copying.part import SourcePart, Unsupported
from evenpoint.report.writers.text import escape_line_ends

Keys = tuple[str | int, ...]  # the way into a record
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_parse = partial(json.loads, strict=False)


def json_parts(text: DecodedText, documents: int) -> list[SourcePart]:
    """One part, or one for each list of a file that has a list per split."""
    numbers = [number for number, line in enumerate(re.split(r"\r\n?|\n", text.text), 1) if line.strip()]
    try:
        root = _parse(text.text)
    except ValueError as error:
        if len(numbers) != documents:
            raise Unsupported from error
        return [JsonLines(text, np.array(numbers))]
    if isinstance(root, list):
        return [JsonList(text, root, lambda: root)]
    values = list(root.values())
    lists = {key: part for key, part in root.items() if isinstance(part, list) and part and _is_nested(part[0])}
    if sum(map(len, lists.values())) == documents and "index" not in root:
        return [JsonList(text, lists[key], lambda: root, root, key if len(lists) > 1 else None) for key in lists]
    if all(isinstance(column, list) and len(column) == documents for column in values):
        rows = [dict(zip(root, row, strict=True)) for row in zip(*values, strict=True)]
        return [JsonList(text, rows, lambda: {name: [row.get(name) for row in rows] for name in rows[0]})]
    if all(isinstance(column, dict) and len(column) == documents for column in values):  # as pandas writes a frame
        rows = [{"": key} | {name: column[key] for name, column in root.items()} for key in values[0]]
        return [JsonList(text, rows, lambda: {n: {row[""]: row.get(n) for row in rows} for n in rows[0] if n})]
    if len(root) == documents and all(isinstance(value, dict) for value in values):  # by id
        rows = [{"": key} | value for key, value in root.items()]
        return [JsonList(text, rows, lambda: {row[""]: {n: v for n, v in row.items() if n} for row in rows})]
    raise Unsupported


class JsonLines(Lines):
    """A JSON Lines file open for editing. Only the lines of edited documents are written anew."""

    def __init__(self, text: DecodedText, lines: Ints) -> None:
        super().__init__(text, lines)
        self._dump = _dumper(text.text, indented=False)

    def fields(self, row: int) -> dict[str, Any]:
        return _fields(_parse(self._records[row]))

    def set(self, row: int, field: str, value: Any) -> None:
        self._edit(row, partial(_with_field, field, value))

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        for row in range(len(self) if instead_of else 0):
            self._edit(row, partial(_renamed, instead_of, name))

    def _edit(self, row: int, edit: Callable[[Any], Any]) -> None:
        line, after = self._cut(self._records[row])
        self._records[row] = self._dump(edit(_parse(line))) + after


class JsonList(SourcePart):
    """Records that are edited in place. `whole` gives the file's value, and `owner` is the object they are in."""

    def __init__(
        self,
        text: DecodedText,
        records: list[Any],
        whole: Callable[[], Any],
        owner: Any = None,
        name: str | None = None,
    ) -> None:
        self._text, self._records, self._whole, self._owner, self.name = text, records, whole, owner, name
        self.losses = text.losses

    def __len__(self) -> int:
        return len(self._records)

    def fields(self, row: int) -> dict[str, Any]:
        return _fields(self._records[row])

    def set(self, row: int, field: str, value: Any) -> None:
        self._records[row] = _with_field(field, value, self._records[row])

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        if instead_of:
            self._records[:] = [_renamed(instead_of, name, record) for record in self._records]

    def take(self, rows: Ints) -> list[Any]:
        return [self._records[row] for row in rows.tolist()]

    def rearrange(self, keep: Bools, arrivals: Sequence[list[Any]]) -> None:
        self._records[:] = [*compress(self._records, keep), *(record for arrived in arrivals for record in arrived)]

    def duplicate(self, name: str) -> SourcePart:
        self._owner[name] = copy.deepcopy(self._records)
        return JsonList(self._text, self._owner[name], self._whole, self._owner, name)

    def data(self) -> bytes:
        source = self._text.text
        text = _dumper(source, indented=True)(self._whole()).replace("\n", self._text.line_end)
        return self._text.encode(text + source[len(source.rstrip()) :])


def _dumper(source: str, indented: bool) -> Callable[[Any], str]:
    frame = _STRING.sub('""', source[:20_000])
    indent = found[1] if indented and (found := re.search(r"[\[{]\r?\n([ \t]*)", frame)) else None
    separators = ", " if ", " in frame and indent is None else ",", ": " if '": ' in frame else ":"
    escaped = source.isascii() and "\\u" in source

    def dump(value: Any) -> str:
        return escape_line_ends(json.dumps(value, indent=indent, separators=separators, ensure_ascii=escaped))

    return dump


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _places(value: Any, keys: Keys = ()) -> Iterator[tuple[str, Keys]]:
    """Each field's name and place. A list of plain values is one field, unless it is the record itself."""
    if isinstance(value, dict) or (isinstance(value, list) and (not keys or any(map(_is_nested, value)))):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places(inner, (*keys, key))
    else:
        yield ".".join(unnamed(key) if isinstance(key, int) else key for key in keys or (0,)), keys


def _fields(record: Any) -> dict[str, Any]:
    return {name: reduce(getitem, keys, record) for name, keys in _places(record)}


def _with_field(field: str, value: Any, record: Any) -> Any:
    keys = dict(_places(record)).get(field, (field,))
    if not keys:
        return value
    if not isinstance(record, dict) and keys == (field,):
        raise Unsupported
    reduce(getitem, keys[:-1], record)[keys[-1]] = value
    return record


def _renamed(old: str | None, new: str, record: dict[str, Any]) -> dict[str, Any]:
    return {new if key == old else key: value for key, value in record.items()}
