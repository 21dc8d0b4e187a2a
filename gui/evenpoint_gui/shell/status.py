"""The status bar: how the files were read and joined, and the progress of background work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from evenpoint.base.i18n import _
from evenpoint.report.sections.appendix import reading_in_words
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, button, label, row, set_properties

PATIENCE = 250  # milliseconds; quicker work shows no progress, which would only flicker


class StatusBar(QStatusBar):
    """Says how the model in focus was read, and lets background work be cancelled."""

    def __init__(self, state: State) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self.join, self._doing = ElidedLabel("aside"), label(role="aside")
        self._bar = set_properties(QProgressBar(textVisible=False), maximumWidth=160, accessibleName=_("Progress"))
        self.cancel = button(_("Cancel"), state.worker.cancel, "link")
        self.cancel.setShortcut("Esc")
        self.progress = QWidget()
        self.progress.setLayout(row(self._doing, self._bar, self.cancel))
        self.setContentsMargins(14, 0, 8, 0)
        self.addWidget(self.join, 1)
        self.addPermanentWidget(self.progress)
        self.progress.hide()
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._patience.timeout.connect(self.progress.show)
        state.worker.busy_changed.connect(self._on_busy)
        state.worker.progressed.connect(self._on_progress)
        for signal in (state.changed, state.focus_changed):
            signal.connect(self._show_join)

    def _on_busy(self, busy: bool) -> None:
        if not busy:
            self._patience.stop()
            self.progress.hide()
        elif self.progress.isHidden() and not self._patience.isActive():
            self._on_progress(_("Working"), None)
            self._patience.start()

    def _on_progress(self, doing: str, done: float | None) -> None:
        self._doing.setText(f"{doing[:80]}…")
        self._bar.setMaximum(0 if done is None else 100)
        self._bar.setValue(round(100 * (done or 0)))

    def _show_join(self) -> None:
        analysis = self._state.analysis
        result = analysis and analysis.result(self._state.model)
        reading = reading_in_words(analysis.evaluation, result.model if result else None) if analysis else ""
        self.join.setText(f"{result.name} · {reading}" if result else reading)
