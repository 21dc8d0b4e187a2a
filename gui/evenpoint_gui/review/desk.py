"""Keeps the saved work in step with what the window shows, and is the one way to make a decision."""

import getpass
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.project import SUFFIX
from evenpoint.project.file import ProjectFile, peek
from evenpoint.project.setup import Setup, normalised
from evenpoint.project.work import Work
from evenpoint.report.blocks import Section
from evenpoint.report.sections.work import work_sections
from evenpoint.review.annotation_files import read_annotations
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections
from evenpoint.review.decision import Decision, Subject
from evenpoint_gui.review import recovery
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import tell
from evenpoint_gui.widgets.dialogs import ask_where_to_save, confirmed


class Desk(QObject):
    changed = Signal()  # the decisions, the annotations, the file or the labels in use
    saved = Signal(Path)  # saved work was written or opened
    wants_tab = Signal(str)
    wants_answer = Signal(object, object, object)  # inputs, the refusal that asks, and what takes the settled inputs
    wants_queue = Signal(str, object)  # a subject and a queue; None for the annotators' disagreements

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self.state, self.window = state, window
        self.work = Work(recovery.drafts_folder())
        self.annotations: Annotations | None = None
        self._applied: object = None  # the changes that the figures show
        self._announce = False  # whether to tell of sources that changed while the work was closed
        self._offered: list[Path] = []  # the source whose earlier work was last offered
        # Dragging a threshold changes the settings many times a second.
        self._later = QTimer(self, singleShot=True, interval=500)
        self._later.timeout.connect(self._store)
        state.opened.connect(self._on_opened)
        state.changed.connect(self._later.start)

    @property
    def author(self) -> str:
        if name := QSettings().value("desk/author"):
            return str(name)
        with suppress(OSError, KeyError, ImportError):  # a system that names no user
            return getpass.getuser()
        return ""

    @author.setter
    def author(self, name: str) -> None:
        QSettings().setValue("desk/author", name.strip())
        self.changed.emit()

    def corrections(self, subject: Subject = "corpus") -> Corrections | None:
        """None while there is no such corpus, or the decisions are still being placed on it."""
        return self.work.corrections.get(subject)

    def record(self, subject: Subject, rows: Sequence[int], drafts: Sequence[Decision]) -> bool:
        """True once the decisions are on the disk."""
        return self._write(partial(self.work.record, subject, rows, drafts))

    def undo(self, subject: Subject) -> bool:
        return self._write(partial(self.work.undo, subject))

    def use_corrected(self, corrected: bool) -> None:
        self.work.setup = replace(self.work.setup, corrected=corrected)
        self._later.start()
        self._publish()

    def sections(self) -> Callable[[], list[Section]]:
        """The work of making the desk's part of a report."""
        original, analysis, annotations = self.state.original, self.state.analysis, self.annotations
        known, work = self.corrections(), self.work

        def make() -> list[Section]:
            if not (original and analysis):
                return []
            return work_sections(known or work.matched("corpus", original.corpus), original, analysis, annotations)

        return make

    def open_annotations(
        self, files: Sequence[InputFile], refused: Callable[[Refusal], object] | None = None, show: bool = True
    ) -> None:
        files = tuple(replace(file, path=normalised(file.path)) for file in files)

        def read() -> Annotations:
            annotations = read_annotations(files)
            _corpus = annotations.corpus  # made here rather than on the window's thread
            return annotations

        def done(annotations: Annotations) -> None:
            if self.work.project and not (self.state.original or {*self.work.setup.paths} & {f.path for f in files}):
                self._begin_other_work()
            self.annotations = annotations
            self.work.corrections.pop("annotations", None)
            self._sources_read(replace(self.work.setup, annotations=files))
            if show:
                self.wants_tab.emit("agreement")

        self.state.worker.submit("annotations", read, done, refused)

    def open(self, path: Path) -> None:
        """Take up saved work. The open work stays until that has loaded."""
        if self.work.project and self.work.project.path == normalised(path):
            self.wants_tab.emit("review")
            return
        try:
            setup = recovery.located(self.window, peek(path).setup)
        except Refusal as refusal:
            tell(self.window, refusal.cause)
            return
        if setup:
            self.resume(path, setup)

    def offer_recovery(self) -> bool:
        """False if there is nothing to offer."""
        found = recovery.waiting(self.work.drafts)
        if path := recovery.offer(self.window, found, self.work.drafts):
            self.open(path)
        return bool(found)

    def save(self) -> bool:
        project, path = self.work.project, self.work.saved_as
        return self._save_to(path) if project and path and not project.read_only else self.save_as()

    def save_as(self) -> bool:
        named = self.work.saved_as or next(iter(self.work.setup.paths), Path("work"))
        path = ask_where_to_save(self.window, named.stem, {SUFFIX: _("Evenpoint work")})
        return bool(path and self._save_to(path))

    def close(self) -> bool:
        """False if the user would rather stay."""
        if self.work.decisions and not self.work.saved_as:
            text = _("Save your decisions to a file? Otherwise they are kept and offered again at the next start.")
            answer = recovery.choose(self.window, text, save=_("Save…"), keep=_("Keep for next time"), stay=_("Cancel"))
            if answer == "stay" or (answer == "save" and not self.save_as()):
                return False
        self.put_down()
        return True

    def put_down(self) -> tuple[Path | None, Setup]:
        """Let go of the work without asking. Returns what `resume` needs."""
        self._store()
        work = self.work
        self._replace_work(Work(work.drafts))
        return work.project.path if work.project and work.project.path.exists() else None, work.setup

    def resume(self, path: Path | None, setup: Setup, tab: str = "") -> None:
        """Load these sources, and take up the decisions in `path`. Without `tab`, any decisions lead to Review."""

        def answered(inputs: Inputs) -> None:
            self.resume(path, replace(setup, inputs=inputs), tab)

        def refused(refusal: Refusal) -> None:
            question = _("Open the work without its predictions?")
            if refusal.question:
                self.wants_answer.emit(setup.inputs, refusal, answered)
            elif not (setup.inputs.corpus and setup.inputs.predictions):
                tell(self.window, refusal.cause)
            elif confirmed(self.window, f"{refusal.cause}\n\n{question}"):
                self.resume(path, setup.without(*(file.path for file in setup.inputs.predictions)))

        if setup.inputs.files:
            self.state.open(setup.inputs, setup.settings, partial(self._take_up, path, setup, tab), refused)
        elif self._take_up(path, setup, tab):
            self.state.close()
            self.changed.emit()

    def place_decisions(self) -> None:
        """On whichever corpus was read since they were last placed."""
        work, original = self.work, self.state.original
        corpora: dict[Subject, Corpus | None] = {
            "corpus": original.corpus if original else None,
            "annotations": self.annotations.corpus if self.annotations else None,
        }
        for subject, corpus in corpora.items():
            if corpus is not None and subject not in work.corrections:
                if work.decisions:
                    job = partial(work.matched, subject, corpus)
                    self.state.worker.submit(subject + " decisions", job, partial(self._placed, subject))
                else:
                    self.state.worker.withdraw(subject + " decisions")
                    work.corrections[subject] = Corrections.of(corpus)

    def _placed(self, subject: Subject, corrections: Corrections) -> None:
        self.work.corrections[subject] = corrections
        self._publish()
        if count := len(corrections.unmatched):
            text = ngettext(
                "{count:,} decision was made on a document that has since changed or gone. "
                "It is not applied, but is kept and listed under Results on the Review tab.",
                "{count:,} decisions were made on documents that have since changed or gone. "
                "They are not applied, but are kept and listed under Results on the Review tab.",
                count,
            )
            tell(self.window, text.format(count=count))

    def _take_up(self, path: Path | None, setup: Setup, tab: str) -> bool:
        try:
            project = ProjectFile(path) if path else None
        except Refusal as refusal:
            tell(self.window, refusal.cause)
            return False
        self._begin_other_work(project)
        self.work.setup, self._announce, self._offered = setup, project is not None, setup.paths[:1]
        if project and project.read_only:
            text = _("{file} is read-only. New decisions are kept on this computer until you choose Save as.")
            tell(self.window, text.format(file=path), QMessageBox.Icon.Information)
        if saved_as := self.work.saved_as:
            recovery.mark_open(saved_as, True)
            self.saved.emit(saved_as)
        if setup.annotations:
            self.open_annotations(setup.annotations, show=not (tab or setup.inputs.files or self.work.decisions))
        if tab or self.work.decisions:
            QTimer.singleShot(0, self, lambda: self.wants_tab.emit(tab or "review"))
        return True

    def _replace_work(self, work: Work) -> None:
        for job in ("annotations", "corpus decisions", "annotations decisions", "hashes"):
            self.state.worker.withdraw(job)
        recovery.mark_open(self.work.saved_as, False)
        self.work.close()
        self.work, self.annotations, self.state.other_sources = work, None, []

    def _begin_other_work(self, project: ProjectFile | None = None) -> None:
        if self.work.decisions and not self.work.saved_as:
            text = _(
                "Your unsaved decisions on {name} are kept. “Recover unsaved work” in the File menu brings them back."
            )
            tell(self.window, text.format(name=self.work.setup.paths[0].name), QMessageBox.Icon.Information)
        self._replace_work(Work(self.work.drafts, project))

    def _on_opened(self) -> None:
        inputs, setup = self.state.inputs, self.work.setup
        if self.work.project and setup.inputs.files and not setup.continues_with(inputs):
            self._begin_other_work()
        self.work.corrections.pop("corpus", None)
        self._applied = None
        self._sources_read(replace(self.work.setup, inputs=inputs))
        if not self.work.project:
            QTimer.singleShot(0, self, self._offer_earlier_work)

    def _offer_earlier_work(self) -> None:
        """Whoever opens a corpus again would otherwise start its review anew."""
        if not self.work.project and self._offered != (first := self.work.setup.paths[:1]):
            self._offered = first
            found = [w for w in recovery.waiting(self.work.drafts) if w.setup.continues_with(self.state.inputs)]
            if path := recovery.offer(self.window, found, self.work.drafts):
                self.resume(path, replace(peek(path).setup, inputs=self.state.inputs))

    def _sources_read(self, setup: Setup) -> None:
        self.work.setup = setup
        self.state.other_sources = [file.path for file in setup.annotations]
        self._store()
        self.place_decisions()
        self._publish()
        self._hash_sources()

    def _hash_sources(self) -> None:
        def done(hashed: Setup) -> None:
            changed = hashed.changed_since(self.work.setup)
            self.work.setup = replace(self.work.setup, hashes=hashed.hashes)
            self._store()
            if changed and self._announce:
                text = _(
                    "Changed since this work was last open: {files}. The figures are from the files as they are now."
                )
                tell(
                    self.window,
                    text.format(files=join_names([path.name for path in changed])),
                    QMessageBox.Icon.Information,
                )
            self._announce = False

        if self.work.project:  # a source that has gone meanwhile keeps the hash it had
            self.state.worker.submit("hashes", self.work.setup.hashed, done, lambda _refusal: None)

    def _store(self) -> None:
        self._later.stop()
        # If the disk is full, the next decision or Save says so.
        with suppress(Refusal):
            self.work.update(replace(self.work.setup, settings=self.state.settings))

    def _write(self, change: Callable[[], object]) -> bool:
        project, saved_as = self.work.project, self.work.saved_as
        try:
            change()
        except Refusal as refusal:
            text = _("This decision was not recorded. Save the work somewhere else and try again.")
            if (
                recovery.choose(self.window, f"{refusal.cause}\n\n{text}", save=_("Save as…"), stay=_("Cancel"))
                == "save"
            ):
                self.save_as()
            return False
        if self.work.project is not project:  # a draft was begun
            recovery.mark_open(saved_as, False)
            self._hash_sources()
        self._publish()
        return True

    def _save_to(self, path: Path) -> bool:
        before = self.work.saved_as
        self.work.setup = replace(self.work.setup, settings=self.state.settings)
        try:
            self.work.save_as(path)
        except Refusal as refusal:
            tell(self.window, refusal.cause)
            return False
        recovery.mark_open(before, False)
        recovery.mark_open(self.work.saved_as, True)
        if set(self.work.setup.hashes) != set(self.work.setup.paths):
            self._hash_sources()
        self.saved.emit(path)
        self.changed.emit()
        return True

    def _publish(self) -> None:
        corrections = self.corrections() if self.work.setup.corrected else None
        wanted = corrections.changed or None if corrections else None
        if wanted != self._applied:
            self._applied = wanted
            self.state.correct(corrections.applied_to if corrections and wanted else None)
        self.changed.emit()
