"""The progress of a worker, in the status bar."""

from PySide6.QtWidgets import QProgressBar, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets.controls import after_a_pause, button, label, set_properties
from evenpoint_gui.widgets.layouts import row

PATIENCE = 250  # milliseconds; quicker work shows no progress, which would only flicker


class Progress(QWidget):
    """What is being done, how far it has got, and Cancel. Hidden while there is nothing to wait for."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._doing, self.cancel = label(role="aside"), button(_("Cancel"), worker.cancel, "link")
        self._bar = set_properties(QProgressBar(textVisible=False), maximumWidth=120, accessibleName=_("Progress"))
        self.setLayout(row(self._doing, self._bar, self.cancel))
        self._patience = after_a_pause(self, PATIENCE, self.show)
        worker.busy_changed.connect(self._on_busy)
        worker.progressed.connect(self._on_progress)

    def _on_busy(self, busy: bool) -> None:
        if not busy:
            self._patience.stop()
            self.hide()
        elif self.isHidden() and not self._patience.isActive():
            self._on_progress(_("Working"), None)
            self._patience.start()

    def _on_progress(self, doing: str, done: float | None) -> None:
        self._doing.setText(f"{doing[:80]}…")
        self._bar.setMaximum(0 if done is None else 100)
        self._bar.setValue(round(100 * (done or 0)))
