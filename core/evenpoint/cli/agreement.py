"""`evenpoint agreement`."""

import argparse
from dataclasses import replace
from pathlib import Path

from evenpoint.base.i18n import _
from evenpoint.cli import input_options, output_options
from evenpoint.data.inputs import InputFile
from evenpoint.report.compose import Draft
from evenpoint.report.sections.agreement import agreement_json
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text
from evenpoint.review.annotation_files import read_annotations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=_("one file, or a file per annotator"))
    parser.add_argument(
        "--annotator", action="append", default=[], metavar="COLUMN", help=_("an annotator's column; may repeat")
    )
    input_options.add_reading_arguments(parser)
    output_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> str:
    output_options.check_targets(arguments, arguments.files)
    reading = replace(input_options.reading_from(arguments), predicted=tuple(arguments.annotator))
    annotations = read_annotations([InputFile(path, reading) for path in arguments.files], arguments.exact_labels)
    draft = Draft.of_annotations(annotations)
    output_options.write_all(draft.report(arguments.title, arguments.author), arguments, arguments.files)
    return as_json(agreement_json(annotations)) if arguments.json else as_text(draft.summary.blocks)
