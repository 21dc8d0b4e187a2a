"""The thresholds in force, and what they change."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import part_of_class
from evenpoint.analysis.study import studies_to_report
from evenpoint.analysis.threshold_file import HEADERS
from evenpoint.analysis.tuning import aim_of, preset_aim, tuning_findings
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Column, Findings, Heading, Section, Table, Tile, Tiles, text_columns
from evenpoint.report.numbers import shown
from evenpoint.report.sections.abstaining import abstaining_blocks
from evenpoint.report.sections.threshold_study import StudyPage, rule_title


def thresholds_section(analysis: Analysis) -> Section | None:
    blocks: list[Block] = []
    for result in analysis.results:
        if analysis.choices[result.name].any:
            key = f"model-{result.colour + 1}"
            blocks += [Heading(key, _("Thresholds of {model}").format(model=result.title))]
            blocks += applied_blocks(analysis, result, key)
    for number, study in enumerate(studies_to_report(analysis), 1):
        key, page = f"study-{number}", StudyPage(study, analysis.settings.prevalence)
        title = _("{model}: “{name}” against the rest").format(model=study.result.title, name=study.name)
        blocks += [Heading(key, title), *page.blocks(study.starting_threshold, key)]
        blocks.append(page.presets(preset_aim(analysis.settings), key))
    blocks += abstaining_blocks(analysis)
    if not blocks:
        return None
    return Section("thresholds", _("Thresholds"), blocks, lambda: filter(len, [exported_thresholds(analysis)]))


def applied_blocks(analysis: Analysis, result: Result, key: str = "applied") -> list[Block]:
    """One model's thresholds. It must have scores."""
    choice = analysis.choices[result.name]
    own = next(model for model in analysis.untuned.models if model.name == result.name)
    before = replace(result, evaluation=analysis.untuned, model=own)
    blocks: list[Block] = []
    if found := list(tuning_findings({result.name: choice}, analysis.evaluation, analysis.settings)):
        blocks.append(Findings(f"{key}-findings", _("Findings"), found))
    if result.counts:
        blocks.append(Tiles(f"{key}-effect", _("With these thresholds"), list(_tiles(result, before))))
    return [*blocks, _classes(analysis, result, before, key)]


def exported_thresholds(analysis: Analysis) -> Table:
    """For a program to read, so the headers are the same in every language."""
    rows = [
        (result.name, result.classes[code], threshold)
        for result in analysis.results
        for code, threshold in sorted(result.model.thresholds.items())
    ]
    values = Column(HEADERS[2], np.array([row[2] for row in rows], dtype=float), "number")
    return Table("thresholds", _("Thresholds"), [*text_columns(HEADERS[:2], rows), values])


def _tiles(result: Result, before: Result) -> Iterator[Tile]:
    beta = result.settings.beta
    if result.evaluation.positive is None:
        metrics = [Metric(rate, how) for how in ("micro", "macro") for rate in ("precision", "recall", "f_beta")]
        one_each = result.model.predicted and result.model.predicted.at_most_one
        if one_each and result.value(metrics[0]) == result.value(metrics[1]):
            del metrics[:2]  # with one label each, the three micro averages are one figure
    else:
        metrics = [Metric(figure) for figure in ("precision", "recall", "f_beta", "accuracy")]
    for metric in metrics:
        changed = result.model is not before.model and before.counts
        caption = _("was {value}").format(value=shown(before.value(metric))) if changed else ""
        yield Tile(metric.title(beta), result.value(metric), caption=caption)


def _classes(analysis: Analysis, result: Result, before: Result, key: str) -> Table:
    choice, settings, positive = analysis.choices[result.name], analysis.settings, result.evaluation.positive
    codes = result.listed if positive is None else np.array([positive])
    if choice.by_hand:  # they come first, and alone if no rule changes the others
        by_hand = np.isin(codes, list(choice.by_hand))
        codes = np.r_[codes[by_hand], codes[~by_hand]] if settings.rule else codes[by_hand]
    reasons = dict.fromkeys(choice.by_rule, rule_title(settings.rule, aim_of(settings)) if settings.rule else "")
    reasons |= dict.fromkeys(choice.by_hand, _("By hand")) | dict.fromkeys(choice.unmet, _("Target not met"))
    own = _("The model's own") if before.counts else _("None yet")
    f_title = figure_title("f_beta", settings.beta)
    columns = [
        Column(_("Class"), [result.classes[code] for code in codes], "text"),
        Column(_("Chosen by"), [reasons.get(code, own) for code in codes], "text"),
        Column(_("Documents"), result.support[codes], "count"),
        Column(_("Threshold"), np.array([result.model.thresholds.get(code, np.nan) for code in codes]), "number"),
        *(Column(figure_title(rate), result.per_class(rate)[codes]) for rate in ("precision", "recall")),
        Column(f_title, result.per_class("f_beta")[codes]),
    ]
    if result.model is not before.model and before.counts:
        change = result.per_class("f_beta") - before.per_class("f_beta")
        columns.append(Column(_("Change in {figure}").format(figure=f_title), change[codes], "change"))
    note = "" if reasons or result.model.thresholds else _("No threshold is set yet.")
    if note:
        del columns[1:4:2]  # they would say the same of every class

    of_predicted = _("Threshold"), figure_title("precision")

    def documents(row: int, column: int) -> Selection:
        return part_of_class(result, int(codes[row]), "predicted" if columns[column].title in of_predicted else "gold")

    return Table(f"{key}-classes", _("Each class's threshold"), columns, note, documents, paper_rows=200)
