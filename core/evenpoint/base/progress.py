"""Progress and cancelling for long work, without threading a callback through every function."""

import contextvars
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
MOST_TASKS = 100
THREADS = min(os.cpu_count() or 1, 4)  # each holds working copies, so more cost memory and gain little

# Told what is being done and, if known, how much of it (0 to 1). It cancels by raising `Cancelled`.
Listener = Callable[[str, float | None], None]

_listener: contextvars.ContextVar[Listener | None] = contextvars.ContextVar("listener", default=None)


class Cancelled(BaseException):
    """The user no longer wants the result. Not an `Exception`, so that no reader mistakes it for bad input."""


@contextmanager
def watched_by(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def step(doing: str = "", done: float | None = None) -> None:
    """Report progress, or with no words just offer to stop here. Long work calls it several times a second."""
    if listener := _listener.get():
        listener(doing, done)


def in_parallel(work: Callable[[T], R], items: Iterable[T], doing: str = "") -> list[R]:
    """`map` on threads, for work that numpy or Arrow does outside the interpreter lock."""
    items = list(items)
    if len(items) == 1:
        return [work(items[0])]
    results: list[R] = []
    size = len(items) // MOST_TASKS + 1  # handing over thousands of small items one by one costs more than they do
    batches = (items[start : start + size] for start in range(0, len(items), size))
    pool = ThreadPoolExecutor(THREADS)
    try:
        for batch in pool.map(lambda batch: list(map(work, batch)), batches):
            results += batch
            step(doing, len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def stream_in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`in_parallel` for more items than memory should hold: only a few are taken ahead of the results."""
    waiting: deque[Future[R]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
