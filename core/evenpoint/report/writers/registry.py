"""The report's writers, found by the extension of what is to be written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from evenpoint.base.errors import Refusal
from evenpoint.base.files import check_target, extension_of
from evenpoint.base.i18n import N_, _, join_names

if TYPE_CHECKING:
    from evenpoint.report.blocks import Report

ADDED_WRITERS = "evenpoint.writers"  # the entry points by which the GUI package hands in those that need Qt


@dataclass(frozen=True)
class Writer:
    """One format in which a report can be written."""

    title: str
    # Called with the report, the target and the input files. Named rather than imported, since loading a writer can
    # take longer than computing the report. None if the entry point named after the extension hands it in.
    function: str | None
    whole: bool = True  # otherwise it writes just the paper's table


WRITERS = {
    ".pdf": Writer(N_("PDF document"), None),
    ".xlsx": Writer(N_("Excel workbook"), "evenpoint.report.writers.xlsx:write_xlsx"),
    ".tex": Writer(N_("LaTeX table"), "evenpoint.report.writers.paper_table:write_latex", False),
    ".md": Writer(N_("Markdown table"), "evenpoint.report.writers.paper_table:write_markdown", False),
    "": Writer(N_("Folder of CSV files"), "evenpoint.report.writers.csv_folder:write_csv_folder"),
}


def check_report_target(target: Path, sources: Sequence[Path]) -> None:
    """Refuse what cannot be written, before the long work."""
    check_target(target, sources)
    if extension_of(target) not in WRITERS:
        message = _("{file} is no format for a report. Name a folder for CSV files, or a file that ends in: {endings}.")
        raise Refusal(message.format(file=target, endings=join_names(list(filter(None, WRITERS)), len(WRITERS))))


def write_report(report: "Report", target: Path, sources: Sequence[Path], paper: str = "a4") -> None:
    """Write a report in the format that the target's extension names."""
    from importlib.metadata import entry_points

    check_report_target(target, sources)
    function = WRITERS[extension := extension_of(target)].function
    write = resolve_name(function or entry_points(group=ADDED_WRITERS)[extension[1:]].value)
    write(replace(report, paper=paper), target, sources)
