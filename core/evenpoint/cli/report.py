"""`evenpoint report`."""

from pathlib import Path

from evenpoint.cli.options import FILE_OPTIONS, OUTPUT_OPTIONS, heading, open_named, write_all
from evenpoint.data.options import SECTIONS
from evenpoint.project import options
from evenpoint.project.options import Request
from evenpoint.report.writers.json_report import as_json, report_json

REQUIREMENT_MISSED = 3  # the exit status
OPTIONS = FILE_OPTIONS | options.OPTIONS | OUTPUT_OPTIONS | {"sections": SECTIONS}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    """The sections are imported only where they are needed: that takes longer than a small corpus's JSON."""
    snapshot, sources = open_named(files, request)
    analysis = snapshot.analysis
    status = 0 if all(outcome.met for outcome in analysis.outcomes) else REQUIREMENT_MISSED
    if "out" in request.values:
        from evenpoint.report.compose import Draft, Focus
        from evenpoint.report.sections.work import work_sections

        draft = Draft.of(analysis, Focus(), work_sections(snapshot), request.values.get("sections"))
        write_all(draft.report(*heading(request)), request, sources)
    if "json" in request.values:
        return as_json(report_json(analysis)), status
    from evenpoint.report.compose import in_brief
    from evenpoint.report.writers.text import as_text

    return as_text(in_brief(analysis)), status
