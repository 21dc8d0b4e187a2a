"""The options that say what to print and which files to write."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from evenpoint.errors import Refusal
from evenpoint.files import check_target
from evenpoint.i18n import _
from evenpoint.report.blocks import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("Output")).add_argument
    add("--json", action="store_true", help=_("print one JSON object"))
    add(
        "--out",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help=_("x.pdf, x.xlsx, or a folder for CSV files; may repeat"),
    )
    add("--title", default="", metavar="TEXT", help=_("the report's title"))
    add("--author", default="", metavar="TEXT", help=_("the report's author"))
    add("--paper", choices=("a4", "letter"), default="a4", type=str.lower, help=_("the PDF's paper size"))


def check_targets(arguments: argparse.Namespace, sources: Sequence[Path]) -> None:
    """Before the long work, not after it."""
    for target in arguments.out:
        check_target(target, sources)
        if target.suffix.lower() in (".csv", ".tsv", ".json", ".xls", ".txt", ".html", ".docx", ".png"):
            raise Refusal(
                _("--out takes x.pdf, x.xlsx, or a folder for the CSV files, not {file}.").format(file=target)
            )


def write_all(report: Report, arguments: argparse.Namespace, sources: Sequence[Path]) -> None:
    # Each writer is imported only if it is used: Qt alone takes longer to load than most reports to compute.
    for target in arguments.out:
        if target.suffix.lower() == ".pdf":
            _write_pdf(report, target, arguments.paper, sources)
        elif target.suffix.lower() == ".xlsx":
            from evenpoint.report.xlsx import write_xlsx

            write_xlsx(report, target, sources)
        else:
            from evenpoint.report.csv import write_csv_folder

            write_csv_folder(report, target, sources)


def _write_pdf(report: Report, target: Path, paper: str, sources: Sequence[Path]) -> None:
    from evenpoint_gui.system import require_qt

    require_qt(window=False)
    from evenpoint_gui.pdf.document import Document
    from evenpoint_gui.qt import application, missing_font_notice

    application(headless=True)
    if notice := missing_font_notice():
        print(f"evenpoint: {notice}", file=sys.stderr)
    Document(report, paper).save(target, sources)
