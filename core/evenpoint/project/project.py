"""The one owner of the open work. An edit counts only once it is on the disk, also before the first Save."""

import secrets
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from evenpoint.analysis.fitting import follow_classes, undo_renaming
from evenpoint.base.errors import Refusal
from evenpoint.base.files import make_folder
from evenpoint.base.i18n import _
from evenpoint.data.edits import Edit, Step, Subject, now
from evenpoint.data.settings import Settings
from evenpoint.project import SUFFIX
from evenpoint.project.file import ProjectFile, peek
from evenpoint.project.setup import normalised
from evenpoint.project.snapshot import Snapshot


class Project:
    """Holds the present snapshot and its file. Until it is saved under a name, that is a draft in `drafts`."""

    def __init__(self, drafts: Path) -> None:
        self.drafts = normalised(drafts)
        self.snapshot = Snapshot()
        self.file: ProjectFile | None = None
        self.notices: list[str] = []  # what became of the file or the settings, for the user to be told

    @property
    def saved_as(self) -> Path | None:
        return self.file.path if self.file and self.file.path.parent != self.drafts else None

    def adopt(self, snapshot: Snapshot) -> None:
        """Take sources that were just read: the open work's, or else those of new work."""
        if not self.snapshot.setup.continues_with(snapshot.setup):
            self._leave()
        self.snapshot = replace(snapshot, log=self.snapshot.log)
        self.store()

    def resume(self, snapshot: Snapshot, path: Path | None) -> None:
        """Take up saved work whose sources were just read. If that fails, the open work stays."""
        file = ProjectFile(path) if path else None
        self._leave()
        self.file, self.snapshot = file, replace(snapshot, log=file.log if file else ())
        if file and file.read_only:
            text = _("{file} is read-only. New decisions are kept on this computer until you choose Save as.")
            self._notify(text, file)
        self.store()

    def change(self, **setup: Any) -> None:
        """Fields of the setup that need no reading. `store` writes them."""
        self.snapshot = self.snapshot.with_setup(**setup)

    def record(self, subject: Subject, edits: Sequence[Edit]) -> None:
        """All or none, as one step."""
        step, before = Step(subject, tuple(edits)), self.snapshot.setup.settings
        if not (renaming := step.renaming):
            self._write(step, before)
            return
        after = follow_classes(before, names := dict(renaming.mapping), self.snapshot.edited.classes)
        edits = [replace(renaming, settings=before) if edit is renaming else edit for edit in edits]
        self._write(Step(subject, tuple(edits)), after)
        if after != follow_classes(before, names):
            self.notices.append(_("The thresholds and exclusions of classes that were merged have been reset."))

    def undo(self, subject: Subject) -> Step | None:
        """Take back the last step, and say which it was. It stays in the file, marked with the time."""
        if last := next((step for step in reversed(self.snapshot.steps) if step.subject == subject), None):
            undone, settings = replace(last, undone=now()), self.snapshot.setup.settings
            if last.renaming:
                classes = replace(self.snapshot, log=_merge(self.snapshot.log, [undone])).edited.classes
                settings = undo_renaming(settings, last.renaming, classes)
            self._write(undone, settings)
        return last

    def store(self) -> None:
        """Write the setup, if there is a file. Should that fail, the next edit or Save says so."""
        if self.file and not self.file.read_only:
            with suppress(Refusal):
                self._writable().write(self.snapshot.setup)

    def save(self, path: Path) -> None:
        """The old file stays as it is, unless it was a draft."""
        file = self.file
        if file and not file.read_only and (normalised(path) == file.path or file.is_at(path)):
            self._writable().write(self.snapshot.setup)
        else:
            self._move_to(path)

    def close(self) -> Path | None:
        """Let go of the work, and say where it is kept. A draft stays for the next start, if it holds any edit."""
        self.store()
        file, stays = self.file, bool(self.saved_as or self.snapshot.steps)
        self.file, self.snapshot = None, Snapshot()
        if file:
            file.close()
            if not stays:
                discard(file.path)
        return file.path if file and stays else None

    def _leave(self) -> None:
        if self.snapshot.steps and not self.saved_as:
            text = _(
                "Your unsaved decisions on {name} are kept. “Recover unsaved work” in the File menu brings them back."
            )
            self.notices.append(text.format(name=self.snapshot.setup.paths[0].name))
        self.close()

    def _write(self, step: Step, settings: Settings) -> None:
        setup = replace(self.snapshot.setup, settings=settings)
        self._writable().write(setup, [step])
        self.snapshot = replace(self.snapshot, setup=setup, log=_merge(self.snapshot.log, [step]))
        self._writable()  # the file may have been replaced during that very write

    def _writable(self) -> ProjectFile:
        if self.file and not self.file.read_only and self.file.was_displaced:
            self._recover(self.file)
        if self.file is None or self.file.read_only:
            self._move_to(self._new_draft())
        assert self.file
        return self.file

    def _recover(self, old: ProjectFile) -> None:
        """The file was replaced, moved or deleted while open. Keep every edit, and whatever lies there now."""
        old.close()
        beside = old.path.with_stem(f"{old.path.stem} {_unique_name()}")
        with suppress(Refusal, OSError):
            if not old.path.exists():
                self.file = ProjectFile.create(old.path, self.snapshot.setup, self.snapshot.log)
                self._notify(_("{file} was moved or deleted while open, so it has been written again."), old)
                return
            found = peek(old.path)
            if found.setup.paths == old.setup.paths:
                if replace(found.setup, hashes={}) != replace(old.setup, hashes={}):
                    shutil.copy2(old.path, beside)
                    self._notify(_("{file} was replaced while open. Its settings are kept in {other}."), old, beside)
                file = ProjectFile(old.path)
                file.write(self.snapshot.setup, self.snapshot.log)
                self.file, self.snapshot = file, replace(self.snapshot, log=_merge(file.log, self.snapshot.log))
                return
        try:
            self.file = ProjectFile.create(beside, self.snapshot.setup, self.snapshot.log)
        except Refusal:
            self.file = ProjectFile.create(self._new_draft(), self.snapshot.setup, self.snapshot.log)
        self._notify(_("{file} was replaced or is out of reach, so your work goes on in {other}."), old, self.file.path)

    def _notify(self, message: str, file: ProjectFile, other: Path | None = None) -> None:
        self.notices.append(message.format(file=file.path.name, other=other))

    def _move_to(self, path: Path) -> None:
        old, was_draft = self.file, self.saved_as is None
        self.file = ProjectFile.create(path, self.snapshot.setup, self.snapshot.log)
        if old:
            old.close()
            if was_draft:
                discard(old.path)

    def _new_draft(self) -> Path:
        make_folder(self.drafts)
        return self.drafts / f"{_unique_name()}{SUFFIX}"


def _unique_name() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def _merge(log: Iterable[Step], more: Iterable[Step]) -> tuple[Step, ...]:
    """A step that is undone in either stays undone."""
    steps = {step.id: step for step in log}
    return tuple((steps | {step.id: step for step in more if step.undone or step.id not in steps}).values())


def find_unfinished(paths: Iterable[Path]) -> list[ProjectFile]:
    """Those of these files that hold edits and that no window has open, the latest first."""
    found = []
    for path in paths:
        with suppress(Refusal):
            found.append(peek(path))
    return sorted((file for file in found if file.edits), key=lambda file: file.edits[-1].time, reverse=True)


def drafts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))


def discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
