"""Saved work without the window, for the command line."""

from dataclasses import dataclass
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Evaluation
from evenpoint.joining.loading import load
from evenpoint.project.file import peek
from evenpoint.project.setup import Setup
from evenpoint.review.annotation_files import read_annotations
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections


@dataclass(frozen=True, eq=False)
class Reopened:
    setup: Setup
    original: Evaluation
    corrections: Corrections

    @property
    def evaluation(self) -> Evaluation:
        """With the labels that the window last showed."""
        return self.corrections.applied_to(self.original) if self.setup.corrected else self.original

    def annotations(self) -> Annotations | None:
        return read_annotations(self.setup.annotations) if self.setup.annotations else None


def reopen(path: Path) -> Reopened:
    project = peek(path)
    setup = project.setup
    if missing := setup.missing():
        message = _("{file} needs {source}, which is no longer there. Open it in the window to locate the source.")
        raise Refusal(message.format(file=path, source=missing[0]))
    if not setup.inputs.files:
        raise Refusal(_("{file} holds annotations only, and no corpus to evaluate.").format(file=path))
    original = load(setup.inputs)
    corrections = Corrections.of(original.corpus, [d for d in project.decisions if d.subject == "corpus"])
    return Reopened(setup, original, corrections)
