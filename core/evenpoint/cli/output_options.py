"""The options that say what to print and which files to write."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report
from evenpoint.report.writers.registry import check_report_target, write_report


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
        check_report_target(target, sources)


def write_all(report: Report, arguments: argparse.Namespace, sources: Sequence[Path]) -> None:
    for target in arguments.out:
        write_report(report, target, sources, arguments.paper)
