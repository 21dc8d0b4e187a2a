"""The status bar: how the files were read and joined, and the progress of background work."""

from PySide6.QtWidgets import QStatusBar

from evenpoint.report.sections.appendix import reading_in_words
from evenpoint_gui.session.state import State
from evenpoint_gui.shell.progress import Progress
from evenpoint_gui.widgets.controls import ElidedLabel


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
