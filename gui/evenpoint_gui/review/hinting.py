"""Fetching the hints for whichever document is on show."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from shiboken6 import isValid

from evenpoint.review.hints import Hints
from evenpoint_gui.session.worker import Worker


class HintFetcher(QObject):
    """Finds a document's hints in the background.

    A new request waits for the running one instead of cancelling it, or a quick reader would never get any.
    """

    def __init__(self, worker: Worker, show: Callable[[Hints], object], parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._show = worker, show
        self._wanted: Callable[[], Hints] | None = None

    def fetch(self, find: Callable[[], Hints] | None) -> None:
        """None withdraws the last request."""

        def done(hints: Hints) -> None:
            if self._wanted is find and isValid(self):
                self._show(hints)

        self._wanted = find
        if find:
            self._worker.submit(find, lambda: find() if self._wanted is find else Hints(), done)
