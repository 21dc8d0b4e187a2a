"""`evenpoint agreement`."""

from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.cli.options import OUTPUT_OPTIONS, check_targets, heading, write_all
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import InputFile
from evenpoint.data.options import COLUMN, READING, Option
from evenpoint.project.options import Request, options_in
from evenpoint.report.compose import Draft
from evenpoint.report.sections.agreement import agreement_json
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text
from evenpoint.review.annotation_files import read_annotations

_ANNOTATOR = Option(READING, N_("an annotator's column"), COLUMN, repeats=True, sets=lambda names: {"predicted": names})
OPTIONS = {"annotator": _ANNOTATOR} | options_in(READING) | OUTPUT_OPTIONS


def run(files: list[Path], request: Request) -> tuple[str, int]:
    if not files:
        raise Refusal(_("Name one file of annotations, or a file per annotator."))
    check_targets(request, files)
    annotations = read_annotations(
        request.with_readings(list(map(InputFile, files))), request.set_on(AnnotationOptions())
    )
    draft = Draft.of_annotations(annotations)
    write_all(draft.report(*heading(request)), request, files)
    return as_json(agreement_json(annotations)) if "json" in request.values else as_text(draft.summary.blocks), 0
