"""JSON and JSON Lines: a record per document."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.splits import split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import SPLIT, role_named, role_of, unnamed
from evenpoint.readers.columns.roles import are_texts
from evenpoint.readers.columns.values import are_all, are_vectors, column_of, tabulate
from evenpoint.readers.formats.grid import drop_non_documents
from evenpoint.readers.formats.parsing import enumerate_records, irregular_record, matrix_table
from evenpoint.readers.io.storage import File, empty
from evenpoint.readers.table import RawTable

_BETWEEN = re.compile(r"\s*,?\s*")  # records
_START = re.compile(r'\s*(?:\{\s*["}]|\{\'\w+\':|\[\s*[\[{]|\[\s*\n)')
_EXAMPLES = re.compile(r"(?i)patterns|examples|utterances|samples|questions")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, eq=False)
class Records:
    """A JSON array's items, or a JSON Lines file's values."""

    file: File
    items: list[Any]  # never empty


def is_json(file: File) -> bool:
    return file.suffix in (".json", ".jsonl", ".ndjson") or bool(_START.match(file.head))


def parse_records(file: File) -> Records:
    text = file.text()
    try:
        items = _decode_records(text, file)
    except RecursionError as error:
        raise limits.JSON_DEPTH.refusal(file.path) from error
    except json.JSONDecodeError as error:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):  # as Python prints a dict, one a line
            if file.head.lstrip().startswith("{'"):
                lines = enumerate_records(text.strip().split("\n"), file.path)
                return Records(file, [json.loads(json.dumps(ast.literal_eval(line))) for _number, line in lines])
        cause = _("{file}, line {line}: this is not valid JSON, or it is cut short.")
        raise Refusal(cause.format(file=file.path, line=min(error.lineno, text.count("\n")))) from error
    if not items:
        raise empty(file.path)
    return Records(file, items)


def _decode_records(text: str, file: File) -> list[Any]:
    """One record at a time, so that a large file can be cancelled and never stalls the window."""
    values: list[Any] = []
    skip: Any = _BETWEEN.match
    items, at = values, skip(text, 0).end()
    if text.startswith("[", at):  # its items are records too, until it closes
        values.append(items := [])
        at = skip(text, at + 1).end()
    while at < len(text) or items is not values:
        if items is not values and text.startswith("]", at):
            items, at = values, skip(text, at + 1).end()
            continue
        if len(items) % 2000 == 0:
            step(_("Reading {file}").format(file=file.name), at / len(text))
            limits.DOCUMENTS.check(len(items), file.path)
        value, end = _DECODER.raw_decode(text, at)
        if text.count("[", at, end) + text.count("{", at, end) >= limits.JSON_DEPTH.most:
            limits.JSON_DEPTH.check((items is not values) + _depth(value), file.path)
        items.append(value)
        at = skip(text, end).end()
    return values if len(values) != 1 else _records_in_object(values[0])


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(value, list | dict) else 0


def _records_in_object(value: Any) -> list[Any]:
    """The records in a file that is a single object. Its keys may be splits, classes, columns or ids."""
    if not isinstance(value, dict) or not value:
        return value if isinstance(value, list) else [value] if value else []
    if isinstance(value.get("columns"), list) and are_all(value.get("data"), list):  # pandas, orient="split"
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    parts, named = list(value.values()), any(map(role_of, value))
    nested = {key: part for key, part in value.items() if isinstance(part, list | dict) and part}
    if nested and all(map(split_of, nested)):
        return [{SPLIT: key, **_as_record(item)} for key in nested for item in _records_in_object(nested[key])]
    if not named and len(value) > 1 and are_all(parts, list):
        items = [item for part in parts for item in part]
        if _are_documents(items) or (are_all(items, dict) and len({frozenset(part[0]) for part in parts if part}) == 1):
            own = isinstance(items[0], dict) and any(role_named(key) in ("gold", "label") for key in items[0])
            return [{"group" if own else "label": key, "examples": part} for key, part in nested.items()]
    lists = {key: part for key, part in nested.items() if isinstance(part, list)}
    longest = max((part for part in lists.values() if are_all(part, dict)), key=len, default=[])
    if len(longest) >= (20 if any(map(role_of, value.keys() - lists.keys())) else 1) and "annotations" not in value:
        return longest  # the rest is about the corpus
    if len(value) == 1 and not named and isinstance(parts[0], dict):  # as Rasa's `rasa_nlu_data`
        return _records_in_object(parts[0])
    columns = {key: part for key, part in lists.items() if named and len(part) == max(map(len, lists.values()))}
    if any(map(role_of, columns)) and len(columns) > (len(value) > 1) and "text" not in value.keys() - columns.keys():
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if named and are_all(parts, dict) and all(part.keys() == parts[0].keys() for part in parts):  # pandas' default
        return [{name: part[key] for name, part in value.items()} for key in parts[0]]
    if named or "annotations" in lists or len(value) == 1:
        return [value]
    if are_all(parts, dict):
        numbered = list(value) == list(map(str, range(len(value))))  # a data frame's index is no id
        return parts if numbered else [{"id": key, **part} for key, part in value.items()]
    if _are_rows(parts):
        return [[key, *part] for key, part in value.items()]
    names = ("text" if _are_documents(list(value)) else "id", "text" if _are_documents(parts) else "label")
    return [dict(zip(names, pair, strict=True)) for pair in value.items()]


def _are_rows(items: list[Any]) -> bool:
    """Lists with a text in the same place, as opposed to lists of labels."""
    even = are_all(items, list) and len(set(map(len, items))) == 1 and 1 < len(items[0]) < 10
    return even and any(_are_documents(list(column)) for column in zip(*items, strict=True))


def _as_record(item: Any) -> dict[str, Any]:
    """A list is a row without a header."""
    row = item if isinstance(item, list) else [item]
    return item if isinstance(item, dict) else {unnamed(at): cell for at, cell in enumerate(row)}


def _are_documents(values: list[Any]) -> bool:
    """Texts, unlike labels, hardly ever repeat, or are long."""
    some = values[:200] if are_all(values, str) and len(values) >= 6 else []
    return are_texts(some) and (len(set(some)) > 0.8 * len(some) or len("".join(some).encode()) > 80 * len(some))


def _inner_records(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Where records are only groups, such as dialogues or an intent's examples: the documents in them."""
    first = items[0]
    key = next((key for key in first if role_named(key) != "id"), "")
    alone = len(first.keys() - {"id"}) == 1 and all(are_all(item.get(key), dict) for item in items)
    if alone and key in ("messages", "conversations"):  # to fine-tune on
        turns = ([turn.get("content", turn.get("value")) for turn in item[key]] for item in items)
        return [dict(zip(("label", "text"), reversed(said), strict=False)) for said in turns]
    if alone and key == "data" and first[key][0].keys() <= {"text", "entity", "slot_name"}:  # Snips cuts up its texts
        return [{"text": "".join(str(piece.get("text", "")) for piece in item[key])} for item in items]
    own = {role_named(key): key for key, value in first.items() if not isinstance(value, list)}
    if own.keys() & {"text", "predicted", "score"} or any(len(v) > 80 for v in first.values() if type(v) is str):
        return []
    lists = [key for key in first if all(isinstance(item.get(key), list) for item in items)]
    label, tags = own.get("gold") or own.get("label"), [key for key in lists if role_named(key) in ("gold", "label")]
    if len(keys := [key for key in lists if _holds_documents(items, key, label, tags)]) != 1:
        return []
    inner = []
    for item in items:
        outer = {key: value for key, value in item.items() if key not in lists and role_named(key) != "id"}
        if not label and not tags and are_all(item[keys[0]], str):
            outer["label"] = outer.pop("name", item.get("id"))
        for at, one in enumerate(item[keys[0]]):
            beside = {key: item[key][at] for key in tags if len(item[key]) == len(item[keys[0]])}
            inner.append(outer | beside | (one if isinstance(one, dict) else {"text": one}))
    useful = (role_named(key) in ("gold", "label") or are_all(v, dict) for one in inner[:1] for key, v in one.items())
    return inner if any(useful) else []


def _holds_documents(items: list[dict[str, Any]], key: str, label: str | None, tags: list[str]) -> bool:
    """Examples of a class, records that have no label yet, or sentences with a label each."""
    if _EXAMPLES.fullmatch(key) or are_all(first := items[0][key], dict):
        return bool(_EXAMPLES.fullmatch(key)) or (not label and role_named(key) in (None, "text"))
    one_each = all(len(item[key]) == len(item[tags[0]]) for item in items) if tags else False
    own_class = label is not None and len({str(item.get(label)) for item in items}) == len(items) > 1
    return role_named(key) == "text" and are_texts(list(map(str, first))) and (own_class or one_each)


def read_records(records: Records) -> RawTable:
    source, items = records.file.source("JSON"), records.items
    if are_all(items, list) and are_all(items[0], dict):  # dialogues
        items = [item for group in items for item in group]
    if _are_rows(items):
        return drop_non_documents(record_table(source, list(map(_as_record, items))))
    others = [number for number, item in enumerate(items) if not isinstance(item, dict)]
    if len(others) == len(items):
        scored = are_vectors(items) and any(isinstance(value, float) for item in items for value in item)
        return (
            matrix_table(source, np.array(items, float)) if scored else RawTable(source, {unnamed(0): column_of(items)})
        )
    if others:
        raise irregular_record(source, others[0])
    while inner := _inner_records(items):
        items = inner
    return record_table(source, items)


def record_table(source: Source, items: list[dict[str, Any]]) -> RawTable:
    """A column for each key that some record has."""
    keys = dict.fromkeys(key for item in items for key in item)
    limits.COLUMNS.check(len(keys), source.path)
    limits.SCORES.check(len(keys) * len(items), source.path)
    columns, scores = tabulate({key: [item.get(key) for item in items] for key in keys})
    return RawTable(source, columns or {unnamed(0): pa.array([""] * len(items))}, scores=scores)


def with_scores_spread(table: RawTable) -> RawTable:
    """A text table's column of scores such as `{'a': 0.1, 'b': 0.9}` or `[0.1, 0.9]`, as pandas writes them."""
    for name, column in table.columns.items():
        if role_named(name) == "score" and "".join(cells.sample(column, 8)).startswith(("{", "[")):
            values = [_parse_scores(cell, row) for row, cell in enumerate(column.to_pylist())]
            spread, scores = tabulate({name: values})
            if name not in spread:
                others = {other: kept for other, kept in table.columns.items() if other != name}
                columns = others | spread or {unnamed(0): pa.array([""] * len(table))}
                return replace(table, columns=columns, scores=scores)
    return table


def _parse_scores(cell: str, row: int) -> Any:
    if row % 2000 == 0:
        step()
    try:
        if cell.startswith("["):  # numpy leaves out the commas
            return [float(number) for number in cell.strip("[] ").replace(",", " ").split()]
        return json.loads(cell if '"' in cell else cell.replace("'", '"')) if cell.strip() else None
    except (ValueError, RecursionError):
        return cell
