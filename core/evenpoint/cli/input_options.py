"""The options that say which files to open and how to read them."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.sample import sample_inputs
from evenpoint.readers.formats.class_order import class_names_in


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("Reading")).add_argument
    add("--id", metavar="COLUMN", help=_("the column of ids"))
    add("--text", metavar="COLUMN", help=_("the column of texts"))
    add("--gold", metavar="COLUMN", help=_("the column of gold labels"))
    add("--classes", metavar="A,B,C|FILE", help=_("names for indices, and for score columns without a header"))
    add("--encoding", metavar="NAME", help=_("such as utf-8 or gbk"))
    add("--sheet", metavar="NAME", help=_("the sheet of a workbook"))
    add("--label-separator", metavar="TEXT", help=_("what parts several labels in one cell"))
    add("--exact-labels", action="store_true", help=_("keep apart labels that differ only in case, space or width"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", nargs="*", type=Path, metavar="PREDICTIONS", help=_("a file per model"))
    parser.add_argument("--corpus", type=Path, metavar="PATH", help=_("the labelled corpus: a file or a folder"))
    parser.add_argument("--sample", action="store_true", help=_("use the built-in sample"))
    add_reading_arguments(parser)
    add = parser.add_argument_group(_("Joining")).add_argument
    add(
        "--predicted", action="append", default=[], metavar="COLUMN", help=_("a column of predicted labels; may repeat")
    )
    add("--score", action="append", default=[], metavar="COLUMN", help=_("a column of scores; may repeat"))
    add("--positive", metavar="LABEL", help=_("the positive class of a two-class task"))
    add("--split", metavar="NAME", help=_("evaluate only this split"))
    add("--join", choices=("id", "text", "row"), help=_("how predictions find their documents"))
    add("--missing", choices=("wrong", "skip"), help=_("what becomes of documents without a prediction"))
    add("--map", action="append", default=[], metavar="FROM=TO", help=_("rename a predicted label; may repeat"))


def reading_from(arguments: argparse.Namespace) -> Reading:
    return Reading(
        encoding=arguments.encoding,
        sheet=arguments.sheet,
        id=arguments.id,
        text=arguments.text,
        gold=arguments.gold,
        label_separator=arguments.label_separator,
        classes=_class_names(arguments.classes) if arguments.classes else (),
    )


def inputs_from(arguments: argparse.Namespace) -> Inputs:
    reading = replace(reading_from(arguments), predicted=tuple(arguments.predicted), score=tuple(arguments.score))
    files = sample_inputs() if arguments.sample else Inputs()
    corpus = InputFile(arguments.corpus, reading) if arguments.corpus else files.corpus
    predictions = files.predictions + tuple(InputFile(path, reading) for path in arguments.predictions)
    if corpus is None and not predictions:
        raise Refusal(_("Nothing to evaluate."), _("Name a prediction file, or use --corpus or --sample."))
    return Inputs(
        corpus,
        predictions,
        positive=arguments.positive,
        join=arguments.join,
        missing=arguments.missing,
        mapping=tuple(map(_renaming, arguments.map)),
        exact_labels=arguments.exact_labels,
        splits=(arguments.split,) if arguments.split else (),
    )


def _class_names(given: str) -> tuple[str, ...]:
    if os.path.isfile(given):  # noqa: PTH113  (`Path.is_file` raises on a list too long to be a name)
        return class_names_in(Path(given))
    return tuple(name.strip() for name in given.replace("，", ",").split(","))


def _renaming(given: str) -> tuple[str, str]:
    before, equals, after = given.rpartition("=")
    if not (before and equals):
        raise Refusal(_("--map needs the form FROM=TO, not “{given}”.").format(given=given))
    return before, after
