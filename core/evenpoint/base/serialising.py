"""Frozen dataclasses of plain values to JSON and back."""

import json
import os
from typing import Any, TypeVar

T = TypeVar("T")


def to_json(value: Any) -> str:
    import msgspec  # most commands store nothing

    return json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath), ensure_ascii=False)


def from_json(kind: type[T], text: str) -> T:
    """An absent field keeps its default and an unknown one is ignored. Raises `ValueError` on a misfit."""
    import msgspec

    return msgspec.convert(json.loads(text), kind, dec_hook=lambda path_type, path: path_type(path))
