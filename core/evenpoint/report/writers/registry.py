"""The report's writers, found by the extension of what is to be written."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from evenpoint.base.errors import Refusal
from evenpoint.base.files import check_target
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report

# Named rather than imported, since loading a writer can take longer than computing the report.
WRITERS = {
    "": "evenpoint.report.writers.csv:write_csv_folder",
    ".xlsx": "evenpoint.report.writers.xlsx:write_xlsx",
}
ADDED_WRITERS = "evenpoint.writers"  # the entry points by which the GUI package hands in those that need Qt


def check_report_target(target: Path, sources: Sequence[Path]) -> None:
    """Refuse what cannot be written, before the long work."""
    check_target(target, sources)
    if target.suffix.lower() in (".csv", ".tsv", ".json", ".xls", ".txt", ".html", ".docx", ".png"):
        raise Refusal(_("--out takes x.pdf, x.xlsx, or a folder for the CSV files, not {file}.").format(file=target))


def write_report(report: Report, target: Path, sources: Sequence[Path], paper: str = "a4") -> None:
    """Write a report in the format that the target's extension names."""
    from importlib.metadata import entry_points

    suffix = target.suffix.lower()
    if added := entry_points(group=ADDED_WRITERS, name=suffix[1:]):
        added[suffix[1:]].load()(report, target, sources, paper)
    else:
        resolve_name(WRITERS.get(suffix, WRITERS[""]))(report, target, sources)
