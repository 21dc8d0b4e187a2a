"""Several confusion matrices: each group, their mean, and the pooled figures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.groups import SPLIT, Groups, grouping_title, is_banded
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.probabilities import hand_till_auc
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_group
from evenpoint.analysis.systems import System
from evenpoint.analysis.verdict import in_sentence
from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.metrics.counts import harmonic_mean
from evenpoint.metrics.uncertainty import mean_and_deviation
from evenpoint.report.blocks import Block, Column, Heading, HeatMap, IntervalPlot, Paragraph, Section, Table, about
from evenpoint.report.numbers import shown
from evenpoint.report.sections.compare import figure_column, interval_plot
from evenpoint.report.sections.confusion import cell_columns, confusion_map
from evenpoint.report.sections.slices import slices_tables
from evenpoint.report.sections.weak_slices import weak_slices_tables

MOST_DRAWN = 20
MOST_WITH_CURVES = 100  # more groups get a column of AUC only if it is the headline metric
MOST_CLASSES_ON_PAPER = 30


def groups_section(analysis: Analysis, with_weak_slices: bool = True) -> Section | None:
    blocks: list[Block] = [*slices_tables(analysis, analysis.results)]
    blocks += weak_slices_tables(analysis) if with_weak_slices else []
    if not analysis.by or not analysis.groups:
        return Section("groups", _("Groups"), blocks) if blocks else None
    several = len(analysis.results) > 1
    blocks += [_side_by_side(analysis)] if several else []
    for number, result in enumerate(analysis.in_detail.results, 1):
        key, name, groups = f"model-{number}", result.title, analysis.groups[result.name]
        blocks += [Heading(key, name)] * several
        for block in groups_blocks(analysis, groups, key=key):
            if not isinstance(block, HeatMap) or len(block.names) <= MOST_CLASSES_ON_PAPER:
                blocks.append(replace(block, subject=name) if isinstance(block, Table) and several else block)
    title = _("Groups: {column}").format(column=grouping_title(analysis.evaluation, analysis.by))
    return Section("groups", title, blocks, lambda: [_cells(analysis, groups) for groups in analysis.groups.values()])


def groups_in_brief(analysis: Analysis) -> Iterator[Block]:
    """For the command's summary: each model's weakest group, and every group's figures."""
    if section := groups_section(analysis, with_weak_slices=analysis.settings.explain):
        yield Heading("groups", section.title)
        for block in section.blocks:
            if isinstance(block, Table) and block.subject:
                yield replace(block, title=about(block.title, block.subject))
            elif not isinstance(block, Heading):
                yield block


def group_title(analysis: Analysis, name: str) -> str:
    return split_title(name) if analysis.by == SPLIT else name


def groups_blocks(
    analysis: Analysis, groups: Groups, shown_group: str | None = None, key: str = "groups"
) -> list[Block]:
    """With the matrix of `shown_group`, or else of the weakest."""
    pooled = groups.pooled
    wanted = Comparison([pooled], analysis.metric).metric
    metric = groups.comparable(wanted)
    names, ranked = list(groups.results), groups.weakest_first(metric)
    weakest = names[ranked[0]]
    # Bands of length keep their order, so that a trend shows.
    in_order = is_banded(analysis.evaluation, analysis.by)
    names = names if in_order else [names[place] for place in ranked]
    results = [groups.results[name] for name in names]
    headline = figure_column(results, metric, alone=True)
    with_curves = len(results) <= MOST_WITH_CURVES
    others = [wanted, *map(pooled.own, ("precision", "recall", "f1", "accuracy", *["roc_auc"] * with_curves))]
    metrics = [each for each in dict.fromkeys([metric, *others]) if each == metric or not np.isnan(pooled.value(each))]
    columns = [headline, *(figure_column(results, each, with_intervals=False) for each in metrics[1:])]
    totals = [pooled.value(each) for each in metrics]
    if with_curves and pooled.evaluation.positive is None and not np.isnan(hand_till_auc(pooled)):
        columns.append(Column(_("Hand-Till AUC"), np.array([hand_till_auc(result) for result in results])))
        totals.append(hand_till_auc(pooled))
    name = shown_group if shown_group is not None and shown_group in names else weakest
    note = _("The groups differ in their classes, so they are ranked by {metric} and not by {wanted}.")
    note = note.format(metric=in_sentence(metric, pooled), wanted=in_sentence(wanted, pooled))
    titles = [group_title(analysis, each) for each in names]
    sentence = _sentence(group_title(analysis, weakest), groups.results[weakest], groups, metric)
    blocks: list[Block] = [
        Paragraph(f"{key}-sentence", sentence, "lead"),
        _plot(titles, headline, pooled, metric, key, in_order),
        _summary(groups, columns, totals, key),
        _each(titles, results, columns, key, note if metric != wanted else ""),
    ]
    if confusion := groups.results[name].confusion:
        title = _("Confusion matrix of {group}").format(group=group_title(analysis, name))
        blocks.append(replace(confusion_map(groups.results[name], confusion), key=f"{key}-matrix", title=title))
    return blocks


def _side_by_side(analysis: Analysis) -> Table:
    assert analysis.comparison
    first, names = analysis.groups[analysis.results[0].name], analysis.group_names
    metric = first.comparable(analysis.comparison.metric)

    def means(system: System) -> Floats:
        parts = [analysis.groups[member.name].results for member in system.members]
        return np.array([System(system.name, tuple(part[name] for part in parts)).value(metric) for name in names])

    columns = [
        Column(_("Group"), [group_title(analysis, name) for name in names], "text"),
        Column(_("Documents"), np.array([len(first.results[name].evaluation) for name in names]), "count"),
        *(Column(system.title, means(system)) for system in analysis.comparison.ranked),
    ]
    title = _("{metric} by group").format(metric=metric.title(analysis.settings.beta))
    return Table("by-group", title, columns, paper_rows=100)


def _sentence(title: str, weakest: Result, groups: Groups, metric: Metric) -> str:
    values, pooled = groups.values(metric), groups.pooled
    mean, deviation = mean_and_deviation(values)
    text = _(
        "{model} is weakest on “{group}”: {metric} is {value} there, and {mean} ± {deviation} over {count:,} groups."
    )
    if np.isnan(deviation):
        text = _("There is nothing to compare: {metric} is defined for one group at most.")
    figures = {"value": shown(weakest.value(metric)), "mean": shown(mean), "deviation": shown(deviation)}
    count = int((~np.isnan(values)).sum())
    return text.format(model=pooled.title, group=title, metric=in_sentence(metric, pooled), count=count, **figures)


def _plot(names: list[str], column: Column, pooled: Result, metric: Metric, key: str, in_order: bool) -> IntervalPlot:
    drawn = names[:MOST_DRAWN]
    title = _("Weakest group first") if drawn == names else _("The {count} weakest groups").format(count=MOST_DRAWN)
    title = _("Shortest documents first") if in_order else title
    plot = interval_plot(f"{key}-plot", title, drawn, column, [pooled.colour] * len(drawn))
    return replace(plot, reference=(_("Pooled"), pooled.value(metric)))


def _summary(groups: Groups, of_groups: list[Column], totals: list[float], key: str) -> Table:
    columns = [Column(_("Over the groups"), [_("Mean"), _("Standard deviation"), _("Pooled")], "text")]
    for column, total in zip(of_groups, totals, strict=True):
        columns.append(Column(column.title, [*mean_and_deviation(np.asarray(column.values)), total]))
    if groups.pooled.counts:
        precision, recall = (np.array(groups.pooled.value(groups.pooled.own(rate))) for rate in ("precision", "recall"))
        values = [groups.f1_of_averages, np.nan, float(harmonic_mean(precision, recall))]
        hint = _("The harmonic mean of this row's precision and recall.")
        columns.append(Column(figure_title("f1_of_averages"), values, hint=hint))
    note = _("Pooled adds the groups' counts up first. A mean leaves out the groups where the figure is undefined.")
    return Table(f"{key}-summary", _("Mean and pooled"), columns, note)


def _each(names: list[str], results: list[Result], figures: list[Column], key: str, note: str) -> Table:
    def documents(row: int, column: int) -> Selection:
        return of_group(results[row], names[row], only_errors=column >= 2)

    sizes = np.array([len(result.evaluation) for result in results])
    columns = [Column(_("Group"), names, "text"), Column(_("Documents"), sizes, "count"), *figures]
    return Table(f"{key}-each", _("Each group"), columns, note, documents, paper_rows=100)


def _cells(analysis: Analysis, groups: Groups) -> Table:
    """Every group's matrix, a row per filled cell."""
    matrices = {group_title(analysis, name): each.confusion for name, each in groups.results.items() if each.confusion}

    def joined(part: str) -> Ints:
        return np.concatenate([np.empty(0, dtype=np.int64), *(getattr(matrix, part) for matrix in matrices.values())])

    columns = [
        Column(_("Group"), [name for name, matrix in matrices.items() for _cell in matrix.counts], "text"),
        *cell_columns(groups.pooled.classes, joined("gold"), joined("predicted")),
        Column(_("Count"), joined("counts"), "count"),
    ]
    return Table("matrices", _("Each group's confusion matrix"), columns, subject=groups.pooled.title)
