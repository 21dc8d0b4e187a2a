"""Python's values as a table's columns, whichever format they came from."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint.base.progress import step
from evenpoint.readers.columns.names import column_names, plain, role_named, role_of
from evenpoint.readers.table import NamedScores, Role

_SURROGATE = re.compile("[\ud800-\udfff]")


def are_all(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def tabulate(fields: dict[str, list[Any]]) -> tuple[dict[str, pa.Array], NamedScores | None]:
    """Columns of Python values as a table's. Objects spread over several columns, or are scores by class."""
    columns: list[tuple[str, pa.Array]] = []
    scores = None
    for key, values in fields.items():
        step()
        given = [value for value in values if value is not None]
        role = role_named(key)
        if are_all(given, dict) and role in ("score", "predicted") and scores is None and _are_scores(given):
            scores = _named_scores(values)
        elif role in ("score", "predicted") and are_vectors(given) and (role == "score" or np.any(np.mod(given, 1))):
            for at in range(len(given[0])):
                columns.append((f"score_{at}", column_of([value and value[at] for value in values])))
        elif are_all(given, dict):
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
            usual = sum(inner in (value or ()) for value in values[:200]) * 2 > len(values[:200])
            name = inner if role_of(inner) and inner not in taken and usual else f"{key}.{inner}"
        yield name, column_of([value.get(inner) if value else None for value in values])


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


def are_vectors(values: list[Any]) -> bool:
    same_length = are_all(values, list) and len(set(map(len, values))) == 1 and len(values[0]) > 0
    return same_length and all(_is_number(number) for value in values for number in value)


def _are_scores(objects: list[Any]) -> bool:
    return not any(plain(key) in ("label", "score") for key in objects[0]) and all(
        score is None or (_is_number(score) and math.isfinite(score)) for value in objects for score in value.values()
    )


def _named_scores(values: list[Any]) -> NamedScores:
    codes: dict[str, int] = {}
    given = [value or {} for value in values]
    coded = np.fromiter((codes.setdefault(name, len(codes)) for value in given for name in value), np.int32)
    scores = np.array([score for value in given for score in value.values()], np.float64)  # None becomes NaN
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
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or value != value else str(value)
