"""Frozen dataclasses of plain values to JSON and back, whatever fields they have or are given later."""

import dataclasses
import functools
import json
import os
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")


def to_json(value: Any) -> str:
    plain = dataclasses.asdict(value) if dataclasses.is_dataclass(value) and not isinstance(value, type) else value
    return json.dumps(plain, ensure_ascii=False, default=os.fspath)


def from_json(kind: type[T], text: str) -> T:
    """An absent field keeps its default and an unknown one is ignored. Raises `ValueError` on a misfit."""
    value: T = _typed(kind, json.loads(text))
    return value


def _typed(kind: Any, value: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _typed(part, value)
            except ValueError:
                continue
    elif origin is Literal:
        if value in parts:
            return value
    elif origin is tuple:
        if isinstance(value, list):
            kinds = parts[:1] * len(value) if parts[-1] is ... else parts
            return tuple(_typed(part, item) for part, item in zip(kinds, value, strict=True))
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        if isinstance(value, dict):
            hints = _hints(kind)
            try:
                return kind(**{name: _typed(hints[name], item) for name, item in value.items() if name in hints})
            except TypeError as error:
                raise ValueError(error) from error
    elif kind is Path:
        if isinstance(value, str):
            return Path(value)
    elif isinstance(value, int | float if kind is float else kind):
        return value
    raise ValueError(f"{value!r} is no {kind}")


_hints = functools.cache(get_type_hints)
