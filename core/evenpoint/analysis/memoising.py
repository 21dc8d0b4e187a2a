"""Keeping a costly figure for as long as its evaluation lives."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.data.evaluation import Evaluation

P = ParamSpec("P")
T = TypeVar("T")


def memoised(compute: Callable[Concatenate[Result, P], T]) -> Callable[Concatenate[Result, P], T]:
    """Compute once, even across settings that cannot change it. What is kept must not refer to the evaluation."""
    kept: WeakKeyDictionary[Evaluation, dict[Hashable, T]] = WeakKeyDictionary()

    @wraps(compute)
    def recall(result: Result, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        known = kept.setdefault(result.evaluation, {})
        key = (*map(_identity, (result, *arguments)), *keywords.items())
        if key not in known:
            known[key] = compute(result, *arguments, **keywords)
        return known[key]

    return recall


def _identity(argument: Any) -> Hashable:
    if isinstance(argument, System):
        return _identity(argument.members)
    if isinstance(argument, Result):
        return argument.model, argument.settings
    return tuple(map(_identity, argument)) if isinstance(argument, tuple) else argument
