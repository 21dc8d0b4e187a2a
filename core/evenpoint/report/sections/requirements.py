"""Pass or fail: the requirements in words and as a table."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.requirements import Outcome, Regression, Rule, digits_for
from evenpoint.analysis.result import Result
from evenpoint.analysis.verdict import in_sentence
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.finding import Finding, Severity
from evenpoint.report.blocks import Block, Column, Findings, IntervalPlot, Paragraph, Row, Table, Tiles, text_columns
from evenpoint.report.numbers import Precise, shown, shown_interval

MOST_NAMED = 5


def requirements_blocks(analysis: Analysis, only: Result | None = None) -> list[Block]:
    """The verdict, and a line for each outcome, failures first. Of all systems, or of `only` one model's."""
    outcomes = [each for each in analysis.outcomes if only is None or only in each.system.members]
    if not outcomes:
        return []
    failed = list(dict.fromkeys(each.system.title for each in outcomes if not each.met))
    passed = list(dict.fromkeys(each.system.title for each in outcomes if each.system.title not in failed))
    fail = ngettext("Fail: {models} misses a requirement.", "Fail: {models} miss a requirement.", len(failed))
    good = ngettext("Pass: {models} meets every requirement.", "Pass: {models} meet every requirement.", len(passed))
    verdict = [text.format(models=join_names(names, 8)) for text, names in ((fail, failed), (good, passed)) if names]
    lines = [_finding(each, analysis.rules) for each in sorted(outcomes, key=lambda each: each.met)]
    return [Paragraph("acceptance", join_sentences(verdict), "lead"), Findings("acceptances", _("Requirements"), lines)]


def requirements_table(analysis: Analysis) -> Iterator[Table]:
    """Every figure that was held against a limit, for the spreadsheets."""
    rows: list[tuple[Any, ...]] = []
    for each in analysis.outcomes:
        names = [""] if each.codes is None else [each.system.classes[code] for code in each.codes]
        nothing = np.full(len(names), np.nan)
        if isinstance(each, Outcome):
            figures = each.values, each.intervals, np.ceil(each.more_documents), nothing
        else:
            figures = each.system.per_class("recall")[each.codes], np.c_[nothing, nothing], nothing, each.p_values
        results = [_("pass") if passes else _("fail") for passes in each.passes]
        rows += [(each.system.title, _in_words(each), *row) for row in zip(names, results, *figures, strict=True)]
    if rows:
        *_texts, values, intervals, more, p_values = zip(*rows, strict=True)
        columns = [
            *text_columns([_("Model"), _("Requirement"), _("Class"), _("Outcome")], rows),
            Column(_("Value"), np.array(values), "number", np.array(intervals)),
            Column(_("More documents to settle it"), np.array(more), "count"),
            Column(_("McNemar p"), np.array(p_values), "p"),
        ]
        yield Table("requirements", _("Requirements"), columns)


def with_telling_digits(blocks: Iterable[Block], rules: Sequence[Rule]) -> list[Block]:
    """The blocks, with more decimals wherever three would carry a figure across a limit."""

    def each_precise(values: Any) -> Any:
        numbers = np.asarray(values)
        if numbers.dtype != float or not any((np.abs(rule.room(numbers)) <= 0.001).any() for rule in rules):
            return values
        return [precise(value, rules) for value in numbers.tolist()]

    def changed(block: Block) -> Block:
        match block:
            case Row():
                return replace(block, blocks=list(map(changed, block.blocks)))
            case Tiles():
                return replace(
                    block, items=[replace(tile, value=each_precise([tile.value])[0]) for tile in block.items]
                )
            case Table():
                columns = [
                    each if each.kind == "text" else replace(each, values=each_precise(each.values))
                    for each in block.columns
                ]
                return replace(block, columns=columns)
            case IntervalPlot():
                return replace(block, values=each_precise(block.values))
        return block

    return list(map(changed, blocks) if rules else blocks)


def _in_words(outcome: Outcome | Regression) -> str:
    if isinstance(outcome, Regression):
        return _("no class's recall below that of {model}").format(model=outcome.baseline.title)
    rule = outcome.rule
    figure = in_sentence(rule.metric, outcome.system.members[0], of_positive=not rule.each)
    sign = rule.comparison.replace(">=", "≥").replace("<=", "≤")
    text = _("each class's {figure}").format(figure=figure) if rule.each else figure
    return f"{text} {sign} {rule.limit:.12g}"


def precise(value: float, rules: Sequence[Rule]) -> float:
    return value if math.isnan(value) or (digits := digits_for(value, rules)) == 3 else Precise(value, digits)


def _finding(outcome: Outcome | Regression, rules: Sequence[Rule]) -> Finding:
    text = _("{model} passes “{rule}”.") if outcome.met else _("{model} fails “{rule}”.")
    sentences = [text.format(model=outcome.system.title, rule=_in_words(outcome))]
    doubt = _doubt(outcome) if isinstance(outcome, Outcome) else ""
    sentences += [_figures(outcome, rules) if isinstance(outcome, Outcome) else _losses(outcome), doubt]
    severity: Severity = "serious" if not outcome.met else "warning" if doubt else "info"
    result, documents = outcome.system.members[0], None
    if outcome.codes is not None and not outcome.met and result.counts:
        failing = np.isin(np.arange(len(result.classes)), outcome.codes[~outcome.passes])
        labels = result.evaluation.gold, result.model.predicted or result.evaluation.gold
        title = _("Errors in {names}").format(names=join_names(outcome.failing))
        documents = selections.errors(
            result, lambda: np.logical_or(*(selections.in_any_class(each, failing) for each in labels)), title
        )
    code = "requirement-met" if outcome.met else "requirement-missed"
    return Finding(code, join_sentences(sentences), severity, documents, outcome.system.name)


def _figures(outcome: Outcome, rules: Sequence[Rule]) -> str:
    """The failing classes, worst first; or the class with the least room; or the overall figure."""

    def figure(place: int) -> str:
        value = outcome.values[place]
        value = _("undefined") if np.isnan(value) else shown(precise(float(value), rules))
        name = "" if outcome.codes is None else outcome.system.classes[outcome.codes[place]]
        return f"{name} {value} {shown_interval(outcome.intervals[place])}".strip()

    if outcome.codes is None:
        return _("It is {figure}.").format(figure=figure(0))
    order = np.argsort(np.nan_to_num(outcome.rule.room(outcome.values), nan=-np.inf), kind="stable")
    named = [figure(place) for place in order[: max(len(outcome.failing), 1)]]
    text = _("Closest: {classes}.") if outcome.met else _("Failing: {classes}.")
    return text.format(classes=join_names(named, MOST_NAMED)) if named else ""


def _losses(regression: Regression) -> str:
    before, after = (each.per_class("recall") for each in (regression.baseline, regression.system))
    codes = sorted(regression.codes[~regression.passes], key=lambda code: after[code] - before[code])
    named = [f"{regression.system.classes[code]} {shown(before[code])} → {shown(after[code])}" for code in codes]
    if not named:
        return _("None fell by more than chance.")
    return _("Lower beyond chance: {classes}.").format(classes=join_names(named, MOST_NAMED))


def _doubt(outcome: Outcome) -> str:
    if not (more := outcome.to_settle):
        return ""
    if math.isfinite(more):
        text = _("The 95% interval straddles the limit; about {count:,.0f} more documents would settle it.")
        return text.format(count=more)
    if outcome.run_margins.any():
        return _("The 95% interval straddles the limit, and it would take more runs to settle it.")
    return _("The figure lies on the limit, so other documents could take it either way.")
