"""The options that choose the metric, the groups and the thresholds."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.threshold_file import read_thresholds
from evenpoint.analysis.tuning import with_thresholds_by_hand
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.settings import Settings

# The options that carry a rule's own number, and the rules that need none.
_TARGETS = {"threshold": "fixed", "min_recall": "min_recall", "min_precision": "min_precision"}
_BEST = {"break-even": "break_even", "f-beta": "f_beta", "youden": "youden"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("Comparing")).add_argument
    add("--metric", metavar="NAME", help=_("what the verdict is about, such as accuracy or micro_f1"))
    add("--pair", nargs=2, metavar="MODEL", help=_("the two models to compare in detail; by default the best two"))
    add("--by", metavar="COLUMN", help=_("group by a fold, run or slice column, or by split or length"))

    group = parser.add_argument_group(_("Thresholds"))
    rule = group.add_mutually_exclusive_group().add_argument
    rule("--threshold", type=float, metavar="NUMBER", help=_("predict a class where its score is at least this"))
    rule("--min-recall", type=share, metavar="NUMBER", help=_("the best precision at this recall or more"))
    rule("--min-precision", type=share, metavar="NUMBER", help=_("the best recall at this precision or more"))
    rule("--best", choices=_BEST, help=_("the break-even point, the best Fβ or the best Youden's J"))
    rule("--costs", type=costs, metavar="FP,FN", help=_("the lowest cost, given what each kind of error costs"))
    add = group.add_argument
    add("--thresholds", type=Path, metavar="FILE", help=_("use the thresholds in this exported table"))
    add("--tune-on", metavar="SPLIT", help=_("choose the thresholds on this split, and judge them on another"))
    add("--threshold-class", metavar="LABEL", help=_("the class whose threshold the report draws"))
    add("--prevalence", type=share, metavar="NUMBER", help=_("also draw the curves for this share of positives"))


def settings_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """Only the fields of `Settings` that an option sets."""
    fields = {name: getattr(arguments, name) for name in ("metric", "by", "tune_on", "threshold_class", "prevalence")}
    for option, rule in _TARGETS.items():
        if (target := getattr(arguments, option)) is not None:
            fields |= {"rule": rule, "target": target}
    if arguments.pair:
        fields["pair"] = tuple(arguments.pair)
    if arguments.best:
        fields["rule"] = _BEST[arguments.best]
    if arguments.costs:
        fields |= {"rule": "cost", "costs": arguments.costs}
    if arguments.tune_on and "rule" not in fields:
        raise Refusal(_("--tune-on needs a way to choose: add --best, --costs, --min-recall or --min-precision."))
    return {name: value for name, value in fields.items() if value is not None}


def analysed(evaluation: Evaluation, settings: Settings, arguments: argparse.Namespace) -> Analysis:
    """With the options that can only be read, or checked, once the models and classes are known."""
    analysis = Analysis(evaluation, settings)
    if arguments.thresholds:
        thresholds = with_thresholds_by_hand(settings, read_thresholds(arguments.thresholds, analysis.untuned))
        analysis = Analysis(evaluation, replace(settings, thresholds=thresholds), analysis)
    models, classes = [model.name for model in evaluation.models], analysis.evaluation.classes
    named = [("--pair", name, models) for name in arguments.pair or ()]
    named += [("--threshold-class", arguments.threshold_class, list(classes))] if arguments.threshold_class else []
    for option, name, known in named:
        if name not in known:
            message = _("{option} names “{name}”, which is not one of {known}.")
            raise Refusal(message.format(option=option, name=name, known=join_names(known, 8)))
    if arguments.prevalence and analysis.evaluation.positive is None and not settings.threshold_class:
        raise Refusal(_("--prevalence is about one class. Name it with --threshold-class."))
    return analysis


def share(given: str) -> float:
    """0.8 or 80%."""
    return float(given.removesuffix("%") + "e-2") if given.endswith("%") else float(given)


def costs(given: str) -> tuple[float, float]:
    false_positive, false_negative = given.replace("，", ",").split(",")
    return float(false_positive), float(false_negative)
