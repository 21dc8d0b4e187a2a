"""The open project, with signals. Controls change it here, the worker computes, and views redraw."""

import getpass
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QStandardPaths, QTimer, Signal

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.edits import Edit, Step, Subject
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.finding import Selection
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import ReadFiles
from evenpoint.project.project import Project
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.project.training import Trained
from evenpoint.text.builtin import cannot_learn
from evenpoint_gui.session.worker import Refused, Worker

Log = tuple[Step, ...]
Write = Callable[[Path, list[Path]], object]  # is given its target, and the sources that it must not replace


class State(QObject):
    """The open work as the window sees it.

    `snapshot` is the work as last asked for, and `analysis` what is on show: the next may still be on its way.
    """

    opened = Signal()  # files were read; `changed` follows if there is a corpus
    not_opened = Signal(Inputs, Refusal)  # the open work is as it was
    not_recorded = Signal(Refusal)  # an edit could not be written, and so does not count
    noticed = Signal(str)  # something that the user did not ask for, and should know
    changed = Signal()  # there is a new analysis
    edited = Signal()  # the log, the sources, the saved file or the labels in use are other ones
    focus_changed = Signal()  # another model or class is looked at
    selected = Signal()  # other documents are listed
    wants_tab = Signal(str)
    wants_queue = Signal(str, object)  # a subject, and a queue or the key of one

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.background = Worker(self)  # trains the built-in model, so that no tab waits for it
        self.hints = Worker(self)  # finds similar documents and telling words, whose first use reads every text
        self._training_declined = False
        own_folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        self.project = Project(Path(own_folder) / "unsaved")
        self.files = ReadFiles()  # so that adding a model does not read the others again
        self.analysis: Analysis | None = None
        self.model: str | None = None
        self.label: str | None = None
        self.selection: Selection | None = None
        self._shown = self.snapshot
        # Dragging a threshold changes the settings many times a second. Storing also notices a displaced file.
        storing = QTimer(self, interval=1000)
        storing.timeout.connect(self._store)
        storing.start()
        self.worker.cancelled.connect(self._go_back)
        self.background.cancelled.connect(self._decline_training)
        self.background.refused.connect(self._decline_training)
        self.background.refused.connect(self.worker.refused)

    @property
    def snapshot(self) -> Snapshot:
        return self.project.snapshot

    @property
    def inputs(self) -> Inputs:
        return self.snapshot.setup.inputs

    @property
    def settings(self) -> Settings:
        return self.snapshot.setup.settings

    @property
    def original(self) -> Evaluation | None:
        """As loaded, before any edit."""
        return self.snapshot.loaded

    @property
    def sources(self) -> list[Path]:
        """What no export may replace."""
        return self.snapshot.setup.paths

    @property
    def awaits_model(self) -> bool:
        """Whether the built-in model is being trained to stand in for predictions."""
        return self.background.busy and not (self.analysis and self.analysis.loaded.models)

    @property
    def chosen_name(self) -> str:
        return str(QSettings().value("desk/author") or "")

    @property
    def author(self) -> str:
        with suppress(OSError, KeyError, ImportError):  # a system that names no user
            return self.chosen_name or getpass.getuser()
        return ""

    @author.setter
    def author(self, name: str) -> None:
        QSettings().setValue("desk/author", name.strip())
        self.edited.emit()

    def open(self, inputs: Inputs) -> None:
        """The edits and the settings stay if the corpus does."""
        setup = replace(self.snapshot.setup, inputs=inputs)
        self._open(setup, Setup(inputs), partial(self.not_opened.emit, inputs))

    def open_annotations(self, files: Sequence[InputFile], options: AnnotationOptions, refused: Refused) -> None:
        setup = replace(self.snapshot.setup, annotations=tuple(files), annotation_options=options)
        self._open(setup, replace(setup, hashes={}), refused, "agreement")

    def resume(self, path: Path | None, setup: Setup, log: Log, refused: Refused, tab: str = "") -> None:
        """Read the sources of saved work, and take it up. The open work stays until that has succeeded."""
        self._read(setup, log, lambda snapshot: self.project.resume(snapshot, path), refused, tab)

    def close(self) -> tuple[Path | None, Setup]:
        """Let go of the work. Returns where it is kept, if anywhere, and its setup."""
        self.worker.withdraw("open", "analyse", "hashes")
        self.background.withdraw("train")
        setup, self.analysis = self.snapshot.setup, None
        kept, self._shown = self.project.close(), self.snapshot
        self._publish()
        return kept, setup

    def save(self, path: Path) -> None:
        self.project.save(path)
        self._publish()

    def export(self, path: Path, write: Write, done: Callable[[Any], object] = lambda _written: None) -> None:
        self.worker.submit(("write", path), partial(write, path, self.sources), done)

    def change(self, **settings: Any) -> None:
        if (wanted := replace(self.settings, **settings)) != self.settings:
            self.project.change(settings=wanted)
            self._training_declined &= not (settings.get("built_in") or settings.get("explain"))
            self._analyse(strictly=True)

    def use_corrected(self, corrected: bool) -> None:
        self.project.change(corrected=corrected)
        self._analyse()
        self._publish()

    def record(self, subject: Subject, edits: Sequence[Edit]) -> bool:
        """One step of the log. True once it is on the disk."""
        return self._write(lambda: self.project.record(subject, edits))

    def undo(self, subject: Subject = "corpus") -> bool:
        return self._write(lambda: self.project.undo(subject))

    def focus(self, model: str | None = None, label: str | None = None) -> None:
        if (model or self.model, label or self.label) != (self.model, self.label):
            self.model, self.label = model or self.model, label or self.label
            self.focus_changed.emit()

    def select(self, selection: Selection | None) -> None:
        self.selection = selection
        self.selected.emit()

    def _open(self, setup: Setup, anew: Setup, refused: Refused, tab: str = "") -> None:
        """`setup` with the edits so far if it continues the open work, and else `anew`."""
        setup, log = (setup, self.snapshot.log) if self.snapshot.setup.continues_with(setup) else (anew, ())
        self._read(setup, log, self.project.adopt, refused, tab)

    def _read(self, setup: Setup, log: Log, take: Callable[[Snapshot], object], refused: Refused, tab: str) -> None:
        def done(outcome: tuple[Snapshot, list[str]]) -> None:
            snapshot, misfits = outcome
            try:
                take(snapshot)
            except Refusal as refusal:
                self.worker.refused.emit(refusal)
                return
            self.worker.withdraw("analyse", "hashes")
            self.background.withdraw("train")
            self._training_declined = False
            self.analysis = None if snapshot.loaded is None else snapshot.analysis
            self._shown = snapshot
            self.select(None)
            self.opened.emit()
            self._show(misfits)
            self._publish()
            self._train()
            if snapshot.findings:
                self.noticed.emit("\n\n".join(finding.text for finding in snapshot.findings))
            if snapshot.log != self.snapshot.log:  # something was decided meanwhile
                self._analyse()
            if tab:
                self.wants_tab.emit(tab)

        self.worker.submit("open", lambda: Snapshot.read(setup, log, self.files).drop_unfit_settings(), done, refused)

    def _analyse(self, strictly: bool = False) -> None:
        """A setting that does not fit is refused if it was just chosen, and else reset."""
        snapshot, previous = self.snapshot, self.analysis

        def done(outcome: tuple[Snapshot, list[str]]) -> None:
            self._shown, misfits = outcome
            analysis = self._shown.analysis
            if misfits:
                self.project.change(settings=self._shown.setup.settings)
            if previous and (previous.loaded, previous.settings) == (analysis.loaded, analysis.settings):
                return
            # Documents listed under other settings are no longer what their title says.
            if previous and previous.evaluation is not analysis.evaluation and previous.settings != analysis.settings:
                self.select(None)
            self.analysis = analysis
            self._show(misfits)

        def refused(refusal: Refusal) -> None:
            if strictly:
                self._go_back()
            self.worker.refused.emit(refusal)

        if snapshot.loaded is not None:
            self.worker.submit("analyse", lambda: snapshot.drop_unfit_settings(strictly), done, refused)
            self._train()

    def _train(self) -> None:
        def done(trained: Trained) -> None:
            self.project.snapshot = replace(self.snapshot, trained=trained)
            if self.settings.built_in and trained.asked and (cause := cannot_learn(trained.corpus)):
                self.project.change(settings=replace(self.settings, built_in=False))
                self.noticed.emit(cause)
            self._analyse()
            self.edited.emit()

        if self.snapshot.wants_training and not (self.background.busy or self._training_declined):
            self.background.submit("train", self.snapshot.train, done)

    def _decline_training(self) -> None:
        """Until it is asked for again."""
        self._training_declined = True
        if self.snapshot.trained is None:
            self.change(built_in=False, explain=False)

    def _show(self, misfits: list[str]) -> None:
        if self.analysis:
            self.changed.emit()
        if misfits:
            text = _("What no longer fits these files has been reset. All other settings are as they were.")
            self.noticed.emit("\n\n".join([text, *misfits]))

    def _go_back(self) -> None:
        """Controls go back to what is shown. An edit cannot be taken back this way, so the figures still follow it."""
        # The settings on show may name classes that an edit has since renamed.
        renamed = any(step.renaming and step not in self._shown.log for step in self.snapshot.log)
        if self.settings != self._shown.setup.settings and not renamed:
            self.project.change(settings=self._shown.setup.settings)
            self.changed.emit()
        if (self.snapshot.log, self.snapshot.corrected) != (self._shown.log, self._shown.corrected):
            self._analyse()

    def _write(self, change: Callable[[], object]) -> bool:
        try:
            change()
        except Refusal as refusal:
            self.not_recorded.emit(refusal)
            return False
        self._analyse()
        self._publish()
        return True

    def _store(self) -> None:
        file = self.project.file
        self.project.store()
        if self.project.file is not file:
            self._analyse()
            self._publish()

    def _publish(self) -> None:
        setup = self.snapshot.setup
        if self.project.file and set(setup.hashes) != set(setup.paths):
            self.worker.submit(
                "hashes", setup.with_hashes, lambda now: self.project.change(hashes=now.hashes), lambda _gone: None
            )
        while self.project.notices:
            self.noticed.emit(self.project.notices.pop(0))
        self.edited.emit()
