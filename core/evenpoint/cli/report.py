"""`evenpoint report`."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.cli import comparison_options, input_options, output_options
from evenpoint.data.inputs import Inputs
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import load
from evenpoint.project import is_saved_work
from evenpoint.report.blocks import Section
from evenpoint.report.compose import PARTS, Draft, Focus, in_brief
from evenpoint.report.writers.json_report import as_json, report_json
from evenpoint.report.writers.text import as_text

if TYPE_CHECKING:
    from evenpoint.project.reopen import Reopened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    input_options.add_arguments(parser)
    add = parser.add_argument_group(_("Figures")).add_argument
    add("--level", type=level, metavar="N", help=_("roll classes written parent>child up to this level"))
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="LABEL",
        help=_("leave a class out of the averages; may repeat"),
    )
    add("--beta", type=beta, metavar="NUMBER", help=_("how many times as much recall counts as precision in Fβ"))
    add(
        "--sections",
        type=sections,
        default=PARTS,
        metavar="A,B",
        help=_("what to export, of: {names}").format(names=", ".join(PARTS)),
    )
    comparison_options.add_arguments(parser)
    output_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> str:
    saved = _saved_work(arguments)
    inputs = saved.setup.inputs if saved else _inputs(arguments)
    sources = [*arguments.predictions, *saved.setup.paths] if saved else [file.path for file in inputs.files]
    sources += [arguments.thresholds] if arguments.thresholds else []
    output_options.check_targets(arguments, sources)
    settings = _settings(arguments, saved.setup.settings if saved else Settings())
    analysis = comparison_options.analysed(saved.evaluation if saved else load(inputs), settings, arguments)
    if arguments.out:
        draft = Draft.of(analysis, Focus(), _sections_of(saved, analysis) if saved else (), arguments.sections)
        output_options.write_all(draft.report(arguments.title, arguments.author), arguments, sources)
    return as_json(report_json(analysis)) if arguments.json else as_text(in_brief(analysis))


def _saved_work(arguments: argparse.Namespace) -> "Reopened | None":
    if not any(map(is_saved_work, arguments.predictions)):
        return None
    if len(arguments.predictions) > 1 or arguments.corpus or arguments.sample:
        raise Refusal(_("Saved work names its own corpus and predictions. Give it alone."))
    from evenpoint.project.reopen import reopen  # with SQLite, which most runs can do without

    return reopen(arguments.predictions[0])


def _sections_of(saved: "Reopened", analysis: Analysis) -> list[Section]:
    from evenpoint.report.sections.work import work_sections  # with the workbook writer

    return work_sections(saved.corrections, saved.original, analysis, saved.annotations())


def _inputs(arguments: argparse.Namespace) -> Inputs:
    inputs = replace(input_options.inputs_from(arguments), by=arguments.by)
    return (
        replace(inputs, splits=(*inputs.splits, arguments.tune_on)) if inputs.splits and arguments.tune_on else inputs
    )


def _settings(arguments: argparse.Namespace, defaults: Settings) -> Settings:
    given = {"level": arguments.level, "beta": arguments.beta, "exclude": tuple(arguments.exclude)}
    if arguments.tune_on or any(map(is_saved_work, arguments.predictions)):  # otherwise no other split is even joined
        given["split"] = arguments.split
    given = {name: value for name, value in given.items() if value}
    return replace(defaults, **given, **comparison_options.settings_from(arguments))


def level(given: str) -> int:
    if not given.isdecimal() or int(given) < 1:
        raise Refusal(_("--level counts from 1, the top. It cannot be “{given}”.").format(given=given))
    return int(given)


def beta(given: str) -> float:
    if not 1e-6 <= (value := float(given)) <= 1e6:
        raise Refusal(_("--beta must be a positive number, such as 0.5 or 2, not “{given}”.").format(given=given))
    return value


def sections(given: str) -> list[str]:
    if unknown := [name for name in given.split(",") if name not in PARTS]:
        raise Refusal(_("“{name}” is not a section. Use {names}.").format(name=unknown[0], names=", ".join(PARTS)))
    return given.split(",")
