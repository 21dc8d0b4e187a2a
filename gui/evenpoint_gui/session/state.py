"""What is open and how it is looked at. Controls change this; views redraw from it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.fitting import fit_settings
from evenpoint.base.errors import Refusal
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.finding import Selection
from evenpoint.data.inputs import Inputs
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import ReadFiles, load
from evenpoint_gui.session.worker import Worker

Correction = Callable[[Evaluation], Evaluation]


class State(QObject):
    opened = Signal()  # files were loaded; `changed` follows
    not_opened = Signal(Inputs, Refusal)  # the open work is as it was
    settings_dropped = Signal(list)  # why they do not fit the files just loaded
    changed = Signal()  # there is a new analysis
    focus_changed = Signal()  # another model or class is looked at
    selected = Signal()  # other documents are listed

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.inputs = Inputs()
        self.files = ReadFiles()  # so that adding a model does not read the others again
        self.other_sources: list[Path] = []
        self.original: Evaluation | None = None  # as loaded, before any label was corrected
        self.settings = Settings()  # as last asked for; the analysis may still be on its way
        self.analysis: Analysis | None = None
        self.model: str | None = None
        self.label: str | None = None
        self.selection: Selection | None = None
        self._correction: Correction | None = None
        self._corrected: tuple[Correction | None, Evaluation] | None = None
        self.worker.cancelled.connect(self._on_cancel)

    @property
    def sources(self) -> list[Path]:
        """What no export may replace."""
        return [*(file.path for file in self.inputs.files), *self.other_sources]

    def open(
        self,
        inputs: Inputs,
        settings: Settings | None = None,
        then: Callable[[], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """Without `settings`, the present ones stay if the corpus does and they fit. `then` precedes `opened`."""
        same_corpus = [file.path for file in inputs.files[:1]] == [file.path for file in self.inputs.files[:1]]
        wanted = settings or (self.settings if same_corpus else Settings())

        def work() -> tuple[Analysis, list[str]]:
            return fit_settings(load(inputs, self.files), wanted)

        def done(outcome: tuple[Analysis, list[str]]) -> None:
            analysis, misfits = outcome
            self.worker.withdraw("analyse")
            self.inputs, self.original, self.analysis = inputs, analysis.loaded, analysis
            self.settings, self._correction, self._corrected = analysis.settings, None, None
            self.select(None)
            if then:
                then()
            self.opened.emit()
            self.changed.emit()
            if misfits:
                self.settings_dropped.emit(misfits)

        self.worker.submit("open", work, done, refused or (lambda refusal: self.not_opened.emit(inputs, refusal)))

    def close(self) -> None:
        for key in ("open", "analyse"):
            self.worker.withdraw(key)
        self.inputs, self.original, self.analysis, self.settings = Inputs(), None, None, Settings()
        self.files, self._correction, self._corrected = ReadFiles(), None, None

    def change(self, **settings: Any) -> None:
        if (wanted := replace(self.settings, **settings)) != self.settings:
            self.settings = wanted
            self._analyse()

    def correct(self, correction: Correction | None) -> None:
        """Show every figure with the labels that `correction` gives; None for the original ones."""
        if correction is not self._correction:
            self._correction = correction
            self._analyse()

    def focus(self, model: str | None = None, label: str | None = None) -> None:
        if (model or self.model, label or self.label) != (self.model, self.label):
            self.model, self.label = model or self.model, label or self.label
            self.focus_changed.emit()

    def select(self, selection: Selection | None) -> None:
        self.selection = selection
        self.selected.emit()

    def _analyse(self) -> None:
        if (original := self.original) is None:
            return
        settings, correction, known, previous = self.settings, self._correction, self._corrected, self.analysis

        def work() -> Analysis:
            if known and known[0] is correction:
                return Analysis(known[1], settings, previous)
            return Analysis(correction(original) if correction else original, settings, previous)

        def done(analysis: Analysis) -> None:
            # Documents listed under other settings are no longer what their title says.
            if previous and previous.evaluation is not analysis.evaluation and previous.settings != settings:
                self.select(None)
            self.analysis, self._corrected = analysis, (correction, analysis.loaded)
            self.changed.emit()

        def refused(refusal: Refusal) -> None:
            self._forget_request()
            self.worker.refused.emit(refusal)

        self.worker.submit("analyse", work, done, refused)

    def _on_cancel(self) -> None:
        self._forget_request()
        # A decision cannot be taken back this way, so the figures must still follow it.
        if self._correction is not (self._corrected[0] if self._corrected else None):
            self._analyse()

    def _forget_request(self) -> None:
        """Controls go back to what is shown."""
        if self.analysis and self.settings != self.analysis.settings:
            self.settings = self.analysis.settings
            self.changed.emit()
