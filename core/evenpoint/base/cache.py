"""Keeping costly results by their arguments, so that no cache key is written by hand."""

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple, cast

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
KEPT = 2  # per function: the figures and the review queues may look at different documents


class Cache:
    """Calls functions of frozen values, and keeps each function's latest results."""

    def __init__(self) -> None:
        self._kept: dict[Callable[..., Any], list[tuple[object, Any]]] = {}

    def __call__(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        kept = self._kept.get(function, [])
        entry = next((each for each in kept if each[0] == arguments), None) or (arguments, function(*arguments))
        self._kept[function] = [entry, *(each for each in kept if each is not entry)][:KEPT]
        return cast(T, entry[1])
