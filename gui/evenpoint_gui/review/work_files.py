"""Saving, opening and closing work, with the questions that the user is asked on the way."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.project import SUFFIX
from evenpoint.project.file import peek
from evenpoint.project.setup import Setup, normalised
from evenpoint_gui.review import recovery
from evenpoint_gui.review.annotators import with_reply
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.dialogs import ask_where_to_save, ask_which, attempt, choose, confirmed, inform, tell


class WorkFiles(QObject):
    """The window's side of saved work."""

    saved = Signal(Path)  # saved work was written or opened
    saved_anew = Signal()  # under a name that the user has just chosen
    wants_reply = Signal(object, object, object)  # inputs, the refusal that asks, and what takes the settled inputs

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._project, self._window = state, state.project, window
        self._marked: Path | None = None  # as open, so that a crash shows at the next start
        self._offered: list[Path] = []  # the source whose earlier work was last offered
        state.edited.connect(self._mark_open)
        state.opened.connect(lambda: QTimer.singleShot(0, self, self._offer_earlier_work))
        state.not_recorded.connect(self._offer_another_file)
        state.noticed.connect(partial(inform, window))

    def open(self, path: Path) -> None:
        if self._project.file and self._project.file.path == normalised(path):
            self._state.wants_tab.emit("review")
        else:
            attempt(self._window, partial(self._locate_and_resume, path))

    def _locate_and_resume(self, path: Path) -> None:
        if setup := recovery.located(self._window, peek(path).setup):
            self.resume(path, setup)

    def offer_recovery(self) -> bool:
        """False if there is nothing to offer."""
        found = recovery.waiting(self._project.drafts)
        if file := recovery.offer(self._window, found, self._project.drafts):
            self.open(file.path)
        return bool(found)

    def save(self) -> bool:
        file, path = self._project.file, self._project.saved_as
        return self._save_to(path) if file and path and not file.read_only else self.save_as()

    def save_as(self) -> bool:
        named = self._project.saved_as or next(iter(self._state.sources), Path("work"))
        path = ask_where_to_save(self._window, named.stem, {SUFFIX: _("Evenpoint work")})
        if is_saved := bool(path and self._save_to(path)):
            self.saved_anew.emit()
        return is_saved

    def close(self) -> bool:
        """False if the user would rather stay."""
        if self._state.snapshot.steps and not self._project.saved_as:
            text = _("Save your decisions to a file? Otherwise they are kept and offered again at the next start.")
            reply = choose(self._window, text, save=_("Save…"), keep=_("Keep for next time"), stay=_("Cancel"))
            if reply == "stay" or (reply == "save" and not self.save_as()):
                return False
        self._state.close()
        return True

    def resume(self, path: Path | None, setup: Setup, tab: str = "") -> None:
        """Read these sources, and take up the edits in `path`. Without `tab`, any edits lead to Review."""

        def refused(refusal: Refusal) -> None:
            question, cause = refusal.question, refusal.cause
            named = [file.path for role, file in setup.sources if role != "corpus" and str(file.path) in cause]
            culprits = named or [file.path for file in setup.inputs.predictions]
            offer = _("Open the work without {files}?").format(files=join_names([each.name for each in culprits]))
            about_annotations = question and question.path in [file.path for file in setup.annotations]
            if question and about_annotations and question.option == "encoding":
                if choice := ask_which(self._window, cause, question.choices):
                    files = tuple(with_reply(file, {"encoding": choice}, question.path) for file in setup.annotations)
                    self.resume(path, replace(setup, annotations=files), tab)
            elif question and not about_annotations:
                self.wants_reply.emit(
                    setup.inputs, refusal, lambda inputs: self.resume(path, replace(setup, inputs=inputs), tab)
                )
            elif not (setup.inputs.corpus and culprits):
                tell(self._window, cause)
            elif confirmed(self._window, f"{cause}\n\n{offer}"):
                self.resume(path, setup.without(*culprits))

        file, self._offered = peek(path) if path else None, setup.paths[:1]
        tab = tab or ("review" if file and file.edits else "" if setup.inputs.files else "agreement")
        self._state.resume(path, setup, file.log if file else (), refused, tab)

    def _save_to(self, path: Path) -> bool:
        return attempt(self._window, partial(self._state.save, path))

    def _mark_open(self) -> None:
        if (path := self._project.saved_as) != self._marked:
            recovery.mark_open(self._marked, False)
            recovery.mark_open(path, True)
            self._marked = path
            if path:
                self.saved.emit(path)

    def _offer_earlier_work(self) -> None:
        """Whoever opens a corpus again would otherwise start its review anew."""
        setup, drafts = self._state.snapshot.setup, self._project.drafts
        if not self._project.file and self._offered != setup.paths[:1]:
            self._offered = setup.paths[:1]
            found = [file for file in recovery.waiting(drafts) if file.setup.continues_with(setup)]
            if file := recovery.offer(self._window, found, drafts):
                attempt(self._window, lambda: self.resume(file.path, replace(file.setup, inputs=setup.inputs)))

    def _offer_another_file(self, refusal: Refusal) -> None:
        text = _("This decision was not recorded. Save the work somewhere else and try again.")
        if choose(self._window, f"{refusal.cause}\n\n{text}", save=_("Save as…"), stay=_("Cancel")) == "save":
            self.save_as()
