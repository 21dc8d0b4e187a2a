"""The open piece of work. A decision counts only once it is on the disk, also before the first Save."""

import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.files import make_folder
from evenpoint.data.corpus import Corpus
from evenpoint.project import SUFFIX
from evenpoint.project.file import ProjectFile, peek
from evenpoint.project.setup import Setup, normalised
from evenpoint.review.corrections import Corrections
from evenpoint.review.decision import Decision, Subject


class Work:
    """Until it is saved under a name, it lives in a draft in `drafts`, made at the first decision."""

    def __init__(self, drafts: Path, project: ProjectFile | None = None) -> None:
        self.drafts, self.project = normalised(drafts), project
        self.setup = project.setup if project else Setup()
        self.corrections: dict[Subject, Corrections] = {}

    @property
    def decisions(self) -> list[Decision]:
        return list(self.project.decisions) if self.project else []

    @property
    def saved_as(self) -> Path | None:
        return self.project.path if self.project and self.project.path.parent != self.drafts else None

    def matched(self, subject: Subject, corpus: Corpus) -> Corrections:
        """The decisions, placed on a corpus that was just read."""
        return Corrections.of(corpus, [decision for decision in self.decisions if decision.subject == subject])

    def update(self, setup: Setup) -> None:
        self.setup = setup
        if self.project and not self.project.read_only:
            self.project.store(setup)

    def record(self, subject: Subject, rows: Iterable[int], drafts: Sequence[Decision]) -> None:
        """All or none."""
        recorded = self._writable().record([replace(decision, subject=subject) for decision in drafts])
        self.corrections[subject] = self.corrections[subject].plus(rows, recorded)

    def undo(self, subject: Subject) -> tuple[int, Decision]:
        """Take back the last decision, and say which it was."""
        corrections = self.corrections[subject]
        self._writable().undo(corrections.history[-1][1])
        self.corrections[subject] = corrections.without_last()
        return corrections.history[-1]

    def save_as(self, path: Path) -> None:
        """The old file stays as it is, unless it was a draft."""
        old, was_draft = self.project, self.saved_as is None
        if old and not old.read_only and path.exists() and old.path.exists() and path.samefile(old.path):
            old.store(self.setup)
            return
        self.project = ProjectFile.create(path, self.setup, old)
        if old:
            old.close()
            if was_draft:
                discard(old.path)

    def close(self) -> None:
        """A draft stays for the next start, if it holds any decision."""
        if self.project:
            self.project.close()
            if self.saved_as is None and not self.project.decisions:
                discard(self.project.path)

    def _writable(self) -> ProjectFile:
        if self.project is None or self.project.read_only:
            make_folder(self.drafts)
            self.save_as(self.drafts / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{SUFFIX}")
        assert self.project
        return self.project


@dataclass(frozen=True)
class LeftOver:
    """Work that no window has open."""

    path: Path
    setup: Setup
    decisions: int
    time: str  # of the last decision


def left_over(paths: Iterable[Path]) -> list[LeftOver]:
    """Those of these files that hold decisions and can be taken up, the latest first."""
    found = []
    for path in paths:
        with suppress(Refusal):
            project = peek(path)
            if project.decisions:
                found.append(LeftOver(project.path, project.setup, len(project.decisions), project.decisions[-1].time))
    return sorted(found, key=lambda work: work.time, reverse=True)


def drafts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))


def discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
