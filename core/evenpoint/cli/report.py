"""`evenpoint report`."""

from pathlib import Path

from evenpoint.base.i18n import N_
from evenpoint.cli.options import FILE_OPTIONS, OUTPUT, OUTPUT_OPTIONS, heading, open_named, write_all
from evenpoint.data.options import Option, listing, one_of
from evenpoint.project import options
from evenpoint.project.options import Request
from evenpoint.report.compose import PARTS, Draft, Focus, in_brief
from evenpoint.report.writers.json_report import as_json, report_json
from evenpoint.report.writers.text import as_text

REQUIREMENT_MISSED = 3  # the exit status
_SECTIONS = Option(OUTPUT, N_("which parts to export"), listing(",".join(PARTS), one_of(PARTS)))
OPTIONS = FILE_OPTIONS | options.OPTIONS | OUTPUT_OPTIONS | {"sections": _SECTIONS}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    snapshot, sources = open_named(files, request)
    analysis = snapshot.analysis
    if "out" in request.values:
        from evenpoint.report.sections.work import work_sections  # with the workbook writer

        draft = Draft.of(analysis, Focus(), work_sections(snapshot), request.values.get("sections", PARTS))
        write_all(draft.report(*heading(request)), request, sources)
    output = as_json(report_json(analysis)) if "json" in request.values else as_text(in_brief(analysis))
    return output, 0 if all(outcome.met for outcome in analysis.outcomes) else REQUIREMENT_MISSED
