"""`evenpoint report`."""

from pathlib import Path

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.cli.options import FILE_OPTIONS, OUTPUT, OUTPUT_OPTIONS, check_targets, heading, named_inputs, write_all
from evenpoint.data.options import Option, listing, one_of
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import load
from evenpoint.project import is_saved_work, options
from evenpoint.project.options import Request
from evenpoint.project.reopen import reopen
from evenpoint.report.compose import PARTS, Draft, Focus, in_brief
from evenpoint.report.writers.json_report import as_json, report_json
from evenpoint.report.writers.text import as_text

_SECTIONS = Option(OUTPUT, N_("which parts to export"), listing(",".join(PARTS), one_of(PARTS)))
OPTIONS = FILE_OPTIONS | options.OPTIONS | OUTPUT_OPTIONS | {"sections": _SECTIONS}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    named = named_inputs(files, request)
    if (is_saved := any(map(is_saved_work, files))) and len(named.files) > 1:
        raise Refusal(_("Saved work names its own corpus and predictions. Give it alone."))
    saved = reopen(files[0]) if is_saved else None
    inputs = saved.setup.inputs if saved else request.inputs(named)
    sources = [*files, *(file.path for file in inputs.files)]
    check_targets(request, sources)
    evaluation = saved.evaluation if saved else load(inputs)
    analysis = Analysis(evaluation, request.set_on(saved.setup.settings if saved else Settings()))
    analysis = Analysis(evaluation, request.settings_for(analysis), analysis)
    if "out" in request.values:
        from evenpoint.report.sections.work import work_sections

        extra = work_sections(saved.corrections, saved.original, analysis, saved.annotations()) if saved else ()
        draft = Draft.of(analysis, Focus(), extra, request.values.get("sections", PARTS))
        write_all(draft.report(*heading(request)), request, sources)
    return as_json(report_json(analysis)) if "json" in request.values else as_text(in_brief(analysis)), 0
