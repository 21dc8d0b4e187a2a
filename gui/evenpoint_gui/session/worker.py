"""The one background thread. Of the jobs with the same key, the newest wins."""

import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from evenpoint.base import progress
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _

T = TypeVar("T")
Refused = Callable[[Refusal], object]


@dataclass(eq=False)
class _Job:
    key: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], object]
    refused: Refused
    cancelled: bool = False


class Worker(QObject):
    """Runs jobs on a background thread.

    Everything but a job's `work` runs on the GUI thread. A cancelled job calls nothing back.
    """

    progressed = Signal(str, object)  # what is being done, and how much of it or None
    busy_changed = Signal(bool)
    cancelled = Signal()  # by the user
    refused = Signal(Refusal)  # for jobs that name no handler of their own
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: dict[Hashable, _Job] = {}
        self._running: _Job | None = None
        self._thread: threading.Thread | None = None
        self._reported = 0.0
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or bool(self._running and not self._running.cancelled)

    def submit(
        self, key: Hashable, work: Callable[[], T], done: Callable[[T], object], refused: Refused | None = None
    ) -> None:
        self.withdraw(key)
        self._waiting[key] = _Job(key, work, done, refused or self.refused.emit)
        self._start_next()

    def withdraw(self, *keys: Hashable) -> None:
        self._waiting = {key: job for key, job in self._waiting.items() if key not in keys}
        if self._running and self._running.key in keys:
            self._running.cancelled = True

    def cancel(self) -> None:
        """Give up everything."""
        self._give_up()
        self.busy_changed.emit(False)
        self.cancelled.emit()

    def stop(self) -> None:
        """Give up everything, and wait for the thread."""
        self._give_up()
        if self._thread:
            self._thread.join()

    def _give_up(self) -> None:
        self._waiting.clear()
        if self._running:
            self._running.cancelled = True

    def _start_next(self) -> None:
        if self._running is None and self._waiting:
            self._running = self._waiting.pop(next(iter(self._waiting)))
            self._thread = threading.Thread(target=self._run, args=[self._running], name="evenpoint-worker")
            self._thread.start()
        self.busy_changed.emit(self.busy)

    def _run(self, job: _Job) -> None:
        then: Callable[[], object] | None = None
        try:
            with progress.watched_by(partial(self._report, job)):
                then = partial(job.done, job.work())
        except progress.Cancelled:
            pass
        except Refusal as refusal:
            then = partial(job.refused, refusal)
        except MemoryError:
            then = partial(job.refused, Refusal(_("There is not enough memory for this.")))
        except Exception as error:
            then = partial(sys.excepthook, type(error), error, error.__traceback__)
        self._ended.emit(job, then)

    def _report(self, job: _Job, doing: str, done: float | None) -> None:
        if job.cancelled:
            raise progress.Cancelled
        if doing and time.monotonic() - self._reported > 0.05:
            self._reported = time.monotonic()
            self.progressed.emit(doing, done)

    def _finish(self, job: _Job, then: Callable[[], object] | None) -> None:
        self._running = None
        try:
            if then and not job.cancelled:
                then()
        finally:
            self._start_next()
