"""`evenpoint suspects`."""

import argparse

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.cli import input_options, output_options
from evenpoint.joining.loading import load
from evenpoint.report.blocks import Block, Paragraph, Report, Section
from evenpoint.report.sections.review import suspects_json, suspects_table
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text
from evenpoint.review.suspects import LabelQuality, suspects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    input_options.add_arguments(parser)
    parser.add_argument("--top", type=top, default=20, metavar="N", help=_("how many to list; by default 20"))
    output_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> str:
    inputs = input_options.inputs_from(arguments)
    sources = [file.path for file in inputs.files]
    output_options.check_targets(arguments, sources)
    evaluation = load(inputs)
    corpus, queue = evaluation.corpus, suspects(LabelQuality(evaluation))
    blocks: list[Block] = [Paragraph("about", queue.about)]
    if arguments.out or (len(queue) and not arguments.json):
        blocks.append(suspects_table(queue, corpus, arguments.top))
    if arguments.out:
        title = arguments.title or _("Likely wrong labels in {corpus}").format(corpus=corpus.name)
        output_options.write_all(
            Report(title, arguments.author, Section("suspects", title, blocks)), arguments, sources
        )
    return as_json(suspects_json(queue, corpus, arguments.top)) if arguments.json else as_text(blocks)


def top(given: str) -> int:
    if not given.isdecimal() or int(given) < 1:
        raise Refusal(_("--top must be a whole number from 1, not “{given}”.").format(given=given))
    return int(given)
