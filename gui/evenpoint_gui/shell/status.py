"""The status bar: how the files were read and joined, and the progress of background work."""

from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from evenpoint.base.i18n import _
from evenpoint.report.sections.appendix import reading_in_words
from evenpoint_gui.session.state import State
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets.controls import ElidedLabel, after_a_pause, button, label, set_properties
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


class StatusBar(QStatusBar):
    """Says how the model in focus was read, and lets background work be cancelled."""

    def __init__(self, state: State) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self.join = ElidedLabel("aside")
        self.training = Progress(state.background)
        self.progress = Progress(state.worker)
        self.progress.cancel.setShortcut("Esc")
        self.setContentsMargins(14, 0, 8, 0)
        self.addWidget(self.join, 1)
        for progress in (self.training, self.progress):
            self.addPermanentWidget(progress)
            progress.hide()
        for signal in (state.opened, state.changed, state.focus_changed):
            signal.connect(self._show_join)

    def _show_join(self) -> None:
        analysis = self._state.analysis
        result = analysis and analysis.result(self._state.model)
        reading = reading_in_words(analysis.evaluation, result.model if result else None) if analysis else ""
        self.join.setText(f"{result.title} · {reading}" if result else reading)
