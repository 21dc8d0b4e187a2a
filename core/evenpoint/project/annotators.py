"""Opening annotations as a command or a Python call names them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.annotation_options import ANNOTATION_OPTIONS
from evenpoint.data.edits import Step
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.options import READING
from evenpoint.project import is_saved_work
from evenpoint.project.options import Request, options_in
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.review.scorecards import Scorecards

OPTIONS = ANNOTATION_OPTIONS | options_in(READING)


def open_annotations(paths: Sequence[Path], request: Request) -> Scorecards:
    """From the annotators' files, or from saved work with the labels settled in it. Changes no file."""
    setup, log = Setup(annotations=tuple(map(InputFile, paths))), tuple[Step, ...]()
    if len(paths) == 1 and is_saved_work(paths[0]):
        from evenpoint.project.file import peek  # with SQLite, which most runs can do without

        saved = peek(paths[0])
        setup, log = replace(saved.setup, inputs=Inputs()), saved.log
    if not setup.annotations:
        raise Refusal(_("Name one file of annotations, a file per annotator, or saved work that has some."))
    options = request.set_on(setup.annotation_options)
    if "truth" in request.values:
        options = options.with_truth_like(request.set_on(Reading()))
    setup = replace(setup, annotations=request.with_readings(setup.annotations), annotation_options=options)
    snapshot = Snapshot.read(setup, log)
    assert snapshot.annotations
    annotations = replace(snapshot.annotations, findings=snapshot.findings + snapshot.annotations.findings)
    return Scorecards(annotations, snapshot.corrections("annotations"))
