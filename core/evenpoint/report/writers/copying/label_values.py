"""A document's new labels as values of the kind that the source holds."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from evenpoint.base.spelling import is_integer

_BRACKETED = re.compile(r"""\s*([\[({])\s*(["']?).*([\])}])\s*""", re.DOTALL)
_FLAGS = re.compile(r"\[(?:[01](?:\.0*)?[, ]*){3,}\]")
_BETWEEN_ITEMS = {"": re.compile(r"(\s*,\s*|\s+)"), "'": re.compile(r"'(,?\s*)'"), '"': re.compile(r'"(,?\s*)"')}
_QUOTING: dict[str, Callable[[str], str]] = {"": str, "'": repr, '"': json.JSONEncoder(ensure_ascii=False).encode}


def typed_like(example: Any, name: str) -> Any:
    """A number where the example is one, and the name can be."""
    if isinstance(example, int | float) and not isinstance(example, bool) and is_integer(str(name)):
        return type(example)(int(name))
    return name


def value_writer(example: Any, labels: int, separators: Sequence[str]) -> Callable[[list[str]], Any]:
    """From the source's value with the most labels, how many that has, and the separators that the reader found."""
    if isinstance(example, list):
        items = _item_writer(example)
        return lambda names: [typed_like(next(iter(example), ""), item) for item in items(names)]
    if isinstance(example, str) and (found := _BRACKETED.fullmatch(example)) and _is_list(found, labels):
        opening, quote, closing = found.groups()
        several = labels > 1 or _FLAGS.fullmatch(example)
        between = gap[1] if several and (gap := _BETWEEN_ITEMS[quote].search(example.strip("[] "))) else ", "
        items = _item_writer(re.findall(r"[^\s,\[\]]+", example))
        return lambda names: opening + between.join(map(_QUOTING[quote], items(names))) + closing
    marks = "|".join(map(re.escape, separators or "|"))
    between = found[0] if (found := re.search(rf" *(?:{marks})+ *", str(example))) else (separators or "|")[0]
    return lambda names: typed_like(example, between.join(names)) if names else None


def _is_list(bracketed: re.Match[str], labels: int) -> bool:
    """A class may be called `[other]`."""
    return bool(bracketed[2]) or labels > 1 or bool(re.fullmatch(r"[\[\]\d., ]+", bracketed[0]))


def _item_writer(items: list[Any]) -> Callable[[list[str]], list[Any]]:
    """The names themselves, or a 0 or 1 for every class where the example has such."""
    if _FLAGS.fullmatch(f"[{' '.join(map(str, items))}]"):
        flags = {False: "0", True: "1"} | {float(item) == 1: item for item in items}
        return lambda names: [flags[str(index) in names] for index in range(len(items))]
    return list
