"""`evenpoint report`."""

from pathlib import Path

from evenpoint.cli.options import FILE_OPTIONS, OUTPUT_OPTIONS, heading, open_named, write_all
from evenpoint.project import options
from evenpoint.project.options import Request
from evenpoint.report.compose import SECTIONS, Draft, Focus, in_brief
from evenpoint.report.writers.json_report import as_json, report_json
from evenpoint.report.writers.text import as_text

REQUIREMENT_MISSED = 3  # the exit status
OPTIONS = FILE_OPTIONS | options.OPTIONS | OUTPUT_OPTIONS | {"sections": SECTIONS}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    snapshot, sources = open_named(files, request)
    analysis = snapshot.analysis
    if "out" in request.values:
        from evenpoint.report.sections.work import work_sections  # with the workbook writer

        draft = Draft.of(analysis, Focus(), work_sections(snapshot), request.values.get("sections"))
        write_all(draft.report(*heading(request)), request, sources)
    output = as_json(report_json(analysis)) if "json" in request.values else as_text(in_brief(analysis))
    return output, 0 if all(outcome.met for outcome in analysis.outcomes) else REQUIREMENT_MISSED
