"""JSON and JSON Lines: a record per document."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint import limits
from evenpoint.errors import Refusal
from evenpoint.i18n import _
from evenpoint.inputs import Reading
from evenpoint.progress import step
from evenpoint.readers import cells
from evenpoint.readers.format import Records
from evenpoint.readers.matrix import matrix_table
from evenpoint.readers.names import column_names, plain, role_named, role_of, unnamed
from evenpoint.readers.opening import File, empty
from evenpoint.readers.splits import split_of
from evenpoint.readers.table import NamedScores, Role, Table

_SPACE = re.compile(r"\s*")
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{]|\[\s*\n)')
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


def is_json(file: File) -> bool:
    return file.suffix in (".json", ".jsonl", ".ndjson") or bool(_START.match(file.head))


def parse_records(file: File) -> Records:
    text = file.text()
    try:
        items = _Parser(text, file).items()
    except RecursionError as error:
        raise limits.JSON_DEPTH.refusal(file.path) from error
    except json.JSONDecodeError as error:
        cause = _("{file}, line {line}: this is not valid JSON, or it is cut short.")
        raise Refusal(cause.format(file=file.path, line=min(error.lineno, text.count("\n")))) from error
    if not items:
        raise empty(file.path)
    return Records(file, items)


class _Parser:
    """Decodes one record at a time, so that a large file can be cancelled and never stalls the window."""

    def __init__(self, text: str, file: File) -> None:
        self.text, self.file, self.at = text, file, 0

    def items(self) -> list[Any]:
        values: list[Any] = []
        while self._next():
            values.append(self._array() if not values and self._next() == "[" else self._value(len(values), 0))
        if len(values) != 1:
            return values
        return values[0] if isinstance(values[0], list) else _unwrapped(values[0])

    def _next(self) -> str:
        self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def _array(self) -> list[Any]:
        self.at += 1
        items: list[Any] = []
        while self._next() != "]":
            items.append(self._value(len(items), 1))
            if self._next() == ",":
                self.at += 1
            elif self._next() != "]":
                raise json.JSONDecodeError("", self.text, self.at)
        self.at += 1
        return items

    def _value(self, count: int, depth: int) -> Any:
        if count % 2000 == 0:
            step(_("Reading {file}").format(file=self.file.name), self.at / len(self.text))
            limits.DOCUMENTS.check(count, self.file.path)
        start = self.at
        value, self.at = _DECODER.raw_decode(self.text, start)
        if self.text.count("[", start, self.at) + self.text.count("{", start, self.at) >= limits.JSON_DEPTH.most:
            limits.JSON_DEPTH.check(depth + _depth(value), self.file.path)
        return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
    return depth


def _unwrapped(value: Any) -> list[Any]:
    """The records in a file that is a single object."""
    if not isinstance(value, dict) or not value:
        return [value] if value else []
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and _all(value.get("data"), list):  # pandas, orient="split"
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    lists = {key: part for key, part in value.items() if _all(part, dict)}
    if lists and all(split_of(key) for key in lists):
        return [{"split": key, **record} for key, records in lists.items() for record in records]
    named = any(role_of(key) for key in value)
    if len(lists) == 1 and not any(role_of(key) for key in value.keys() - lists.keys()) and "annotations" not in lists:
        return next(iter(lists.values()))
    if named and _all(parts, list) and len(set(map(len, parts))) == 1:  # a list per column
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if named and _all(parts, dict) and all(part.keys() == parts[0].keys() for part in parts):  # pandas' default
        return [{name: part[key] for name, part in value.items()} for key in parts[0]]
    if named or "annotations" in lists or len(value) == 1:
        return [value]
    if _all(parts, dict):
        numbered = list(value) == list(map(str, range(len(value))))  # a data frame's index is no id
        return parts if numbered else [{"id": key, **part} for key, part in value.items()]
    return [{"id": key, "label": part} for key, part in value.items()]


def _all(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def read_records(records: Records, reading: Reading) -> Table:
    source, items = records.file.source("JSON"), records.items
    if not any(isinstance(item, dict) for item in items):
        if _are_vectors(items) and any(isinstance(value, float) for item in items for value in item):
            return matrix_table(source, np.array(items, dtype=np.float64))
        return Table(source, {unnamed(0): column_of(items)})
    if not _all(items, dict):
        number = next(at for at, item in enumerate(items, 1) if not isinstance(item, dict))
        cause = _("{file}: record {number} is not a JSON object like the others.")
        raise Refusal(cause.format(file=source.path, number=number))
    columns, scores = tabulate(_by_key(items, records.file))
    return Table(source, columns or {unnamed(0): pa.array([""] * len(items))}, scores=scores)


def with_scores_spread(table: Table) -> Table:
    """A text table's column of scores such as `{'a': 0.1, 'b': 0.9}` or `[0.1, 0.9]`, as pandas writes them."""
    for name, column in table.columns.items():
        if role_named(name) == "score" and "".join(cells.sample(column, 8)).startswith(("{", "[")):
            values = [_literal(cell, row) for row, cell in enumerate(column.to_pylist())]
            spread, scores = tabulate({name: values})
            if name not in spread:
                others = {other: kept for other, kept in table.columns.items() if other != name}
                return replace(
                    table, columns=others | spread or {unnamed(0): pa.array([""] * len(table))}, scores=scores
                )
    return table


def _literal(cell: str, row: int) -> Any:
    if row % 2000 == 0:
        step()
    try:
        if cell.startswith("["):  # numpy leaves out the commas
            return [float(number) for number in cell.strip("[] ").replace(",", " ").split()]
        return json.loads(cell if '"' in cell else cell.replace("'", '"')) if cell.strip() else None
    except (ValueError, RecursionError):
        return cell


def _by_key(items: list[Any], file: File) -> dict[str, list[Any]]:
    keys = dict.fromkeys(key for item in items for key in item)
    limits.SCORES.check(len(keys) * len(items), file.path)
    return {key: [item.get(key) for item in items] for key in keys}


def tabulate(fields: dict[str, list[Any]]) -> tuple[dict[str, pa.Array], NamedScores | None]:
    """Columns of Python values as a table's. Objects spread over several columns, or are scores by class."""
    columns: list[tuple[str, pa.Array]] = []
    scores = None
    for key, values in fields.items():
        step()
        given = [value for value in values if value is not None]
        role = role_named(key)
        if _all(given, dict) and role in ("score", "predicted") and scores is None and _are_scores(given):
            scores = _named_scores(values)
        elif role in ("score", "predicted") and _are_vectors(given) and (role == "score" or _has_fractions(given)):
            for at in range(len(given[0])):
                columns.append((f"score_{at}", column_of([value and value[at] for value in values])))
        elif _all(given, dict):
            columns += _spread(key, role, values, fields)
        else:
            columns.append((key, column_of(values)))
    names = column_names(_SURROGATE.sub("\ufffd", name) for name, _column in columns)
    return dict(zip(names, (column for _name, column in columns), strict=True)), scores


def _spread(key: str, role: Role | None, values: list[Any], taken: dict[str, Any]) -> Iterator[tuple[str, pa.Array]]:
    inner_keys = list(dict.fromkeys(inner for value in values for inner in value or ()))
    for inner in inner_keys if role == "score" or len(inner_keys) <= 100 else ():
        if role in ("gold", "label", "predicted") and plain(inner) in ("label", "name", "class"):
            name = key
        elif role == "score":
            name = inner if role_of(inner) else f"score_{inner}"
        else:
            name = inner if role_of(inner) and inner not in taken else f"{key}.{inner}"
        yield name, column_of([value.get(inner) if value else None for value in values])


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


def _are_vectors(values: list[Any]) -> bool:
    same_length = _all(values, list) and len(set(map(len, values))) == 1 and len(values[0]) > 0
    return same_length and all(_is_number(number) for value in values for number in value)


def _has_fractions(vectors: list[Any]) -> bool:
    return any(number % 1 for vector in vectors for number in vector)


def _are_scores(objects: list[Any]) -> bool:
    return not any(plain(key) in ("label", "score") for key in objects[0]) and all(
        score is None or (_is_number(score) and math.isfinite(score)) for value in objects for score in value.values()
    )


def _named_scores(values: list[Any]) -> NamedScores:
    codes: dict[str, int] = {}
    given = [value or {} for value in values]
    coded = np.fromiter((codes.setdefault(name, len(codes)) for value in given for name in value), np.int32)
    scores = np.fromiter(
        (np.nan if score is None else score for value in given for score in value.values()), np.float64
    )
    rows = np.repeat(np.arange(len(given)), [len(value) for value in given])
    return NamedScores(tuple(_SURROGATE.sub("\ufffd", name) for name in codes), rows, coded, scores)


def column_of(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {float}:
        return pa.array(values, pa.float64())
    if list in kinds:
        lists = [value if isinstance(value, list) else [] if value is None else [value] for value in values]
        offsets = np.cumsum([0, *map(len, lists)])
        return pa.LargeListArray.from_arrays(offsets, _strings([item for items in lists for item in items]))
    return _strings(values)


def _strings(values: list[Any]) -> pa.Array:
    words = [value if type(value) is str else _word(value) for value in values]
    try:
        return pa.array(words, pa.large_string())
    except UnicodeError:  # half of an emoji
        return pa.array([_SURROGATE.sub("\ufffd", word) for word in words], pa.large_string())


def _word(value: Any) -> str:
    if value is None or value != value:
        return ""
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, bool | list | dict) else str(value)
