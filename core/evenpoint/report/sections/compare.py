"""Which model is better, and how sure that is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import RANKED_BY, TESTS, Comparison, Pair, Test
from evenpoint.analysis.guide import advice
from evenpoint.analysis.intervals import interval_of, why_no_interval
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.probabilities import hand_till_auc
from evenpoint.analysis.requirements import Rule
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import errors
from evenpoint.analysis.systems import System
from evenpoint.analysis.verdict import f1_disagreement, grounds, in_sentence, verdict
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.data.evaluation import model_title
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Colour, Column, Findings, Heading, IntervalPlot, Paragraph, Section, Table
from evenpoint.report.numbers import UNDEFINED, shown
from evenpoint.report.sections.pair import enclosure_tables, every_pair_by_class, only_right, pair_blocks, pair_name

_TESTS: dict[Test, tuple[str, str]] = {
    "mcnemar": (N_("McNemar p"), N_("Is one right more often? Exact and two-sided.")),
    "delong": (N_("DeLong p"), N_("Is one's {metric} higher?")),
    "permutation": (
        N_("Permutation p"),
        N_("Is one's {metric} higher? The two models' answers are swapped at random."),
    ),
}


def compare_section(analysis: Analysis) -> Section | None:
    if (comparison := analysis.comparison) is None:
        return None
    blocks = [*ranking_blocks(comparison, analysis.rules), _guide(analysis)]
    if not comparison.pairs:
        return Section("compare", _("Compare"), blocks)
    if analysis.settings.pair or len(comparison.systems) == len(comparison.results):  # single runs only on request
        pair = comparison.pair_named(analysis.settings.pair)
        blocks += [Heading("pair", pair_name(pair.a, pair.b)), *pair_blocks(comparison, pair)]
    return Section("compare", _("Compare"), blocks, partial(_data, comparison))


def ranking_blocks(comparison: Comparison, rules: Sequence[Rule]) -> list[Block]:
    blocks: list[Block] = [Paragraph("verdict", verdict(comparison, rules), "lead")]
    if sentences := grounds(comparison):
        blocks.append(Paragraph("grounds", join_sentences(sentences), "aside"))
    if disagreement := list(f1_disagreement(comparison.systems)):
        blocks.append(Findings("definitions", _("Findings"), disagreement))
    blocks += [ranking_plot(comparison), _models(comparison)]
    if comparison.pairs:
        blocks += [differences_table(comparison), *enclosure_tables(comparison, _best_first(comparison))]
    return [*blocks, *run_tables(comparison)] if comparison.has_runs else blocks


def figure_column(
    results: Sequence[Result | System], metric: Metric, with_intervals: bool = True, alone: bool = False
) -> Column:
    """One metric for several results, with the reason where an interval is lacking."""
    values = np.array([result.value(metric) for result in results])
    title = metric.title(results[0].runs[0].settings.beta)
    if not with_intervals:
        return Column(title, values)
    intervals = np.array([interval_of(result, metric, alone) for result in results])

    def explain(row: int) -> str:
        if np.isnan(values[row]):
            return _("Undefined: it takes labels, scores or documents that are not there.")
        return why_no_interval(metric) if np.isnan(intervals[row, 0]) else _("With its 95% interval.")

    return Column(title, values, intervals=intervals, explain=explain)


def interval_plot(key: str, title: str, names: list[str], column: Column, colours: list[Colour]) -> IntervalPlot:
    """Of a `figure_column`'s first rows, one for each name. Its note says what the whiskers are, or why it has none."""
    assert column.intervals is not None and column.explain
    values, intervals, drawn = np.asarray(column.values), column.intervals, slice(len(names))
    lacking = np.flatnonzero(np.isnan(intervals[:, 0]) & ~np.isnan(values))
    note = column.explain(int(lacking[0])) if len(lacking) else _("Whiskers are 95% intervals.")
    return IntervalPlot(key, title, column.title, names, values[drawn], intervals[drawn], colours, note=note)


def ranking_plot(comparison: Comparison) -> IntervalPlot:
    ranked, baseline, metric = comparison.ranked, comparison.baseline, comparison.metric
    title = _("Models by {metric}").format(metric=in_sentence(metric, baseline))
    names, column = [each.title for each in ranked], figure_column(ranked, metric)
    plot = interval_plot("ranking", title, names, column, [each.colour for each in ranked])
    drawn, floor = np.r_[plot.values, plot.intervals.ravel()], baseline.value(metric)
    low, high = np.fmin.reduce(drawn), np.fmax.reduce(drawn)
    # A baseline far below would squeeze the whiskers into dots.
    if max(low - floor, floor - high) <= 4 * (high - low) or len(ranked) == 1:
        return replace(plot, reference=(baseline.name, floor))
    far = _("Always answering the largest class would score only {value}.").format(value=shown(floor))
    return plot if np.isnan(floor) else replace(plot, note=join_sentences([plot.note, far]))


def _guide(analysis: Analysis) -> Table:
    """Which metric should I use? With the model that each answer would pick."""
    rows = [(each, option) for each in advice(analysis) for option in each.options if option.leader is not None]
    columns = [
        Column(_("If"), [each.situation for each, _option in rows], "text", explain=lambda row: rows[row][0].reason),
        Column(_("Use"), [option.title for _each, option in rows], "text"),
        Column(_("Best"), [model_title(option.leader or "") for _each, option in rows], "text"),
        Column(_("Value"), [option.value for _each, option in rows]),
    ]
    telling = dict.fromkeys(each for each, option in rows if each.suggested or option.metric.figure == "accuracy")
    return Table("guide", _("Which metric should I use?"), columns, join_sentences(each.reason for each in telling))


def _models(comparison: Comparison) -> Table:
    evaluation, ranked, baseline = comparison.evaluation, comparison.ranked, comparison.baseline
    usual = "quadratic_kappa", "mean_absolute_error", "accuracy", "macro_f1", "macro_f1_of_averages"
    metrics = [comparison.metric, *map(baseline.own, (*usual, *["micro_f1"] * evaluation.multi_label, *RANKED_BY))]
    colours: list[Colour] = [*(result.colour for result in ranked), "muted"]
    columns = [Column(_("Model"), [*(system.title for system in ranked), baseline.name], "text", colours=colours)]
    for metric in dict.fromkeys(metrics):
        column = figure_column(ranked, metric)
        if not np.isnan(column.values).all():
            columns.append(_with_baseline(column, metric, baseline))
    if comparison.has_runs:
        columns[2:2] = [replace(each, values=np.r_[each.values, np.nan]) for each in spread_columns(comparison, ranked)]
    hand_till = [system.mean(hand_till_auc) for system in ranked]
    if evaluation.positive is None and not np.isnan(hand_till).all():
        hint = _("The mean AUC over all pairs of classes, which the classes' sizes do not affect.")
        best = np.r_[Metric("roc_auc").best_of(np.array(hand_till)), False]
        columns.append(Column(_("Hand-Till AUC"), np.r_[hand_till, 0.5], hint=hint, shaded=best))

    def documents(row: int, column: int) -> Selection | None:
        typical = comparison.typical(ranked[row]) if row < len(ranked) else None
        return errors(typical) if typical and typical.counts else None

    return Table("models", _("All models, and the majority-class baseline"), columns, documents=documents)


def spread_columns(comparison: Comparison, systems: Sequence[System]) -> list[Column]:
    """To follow the column of the headline metric's means."""
    hint = _("The sample standard deviation of {metric} over the runs.")
    hint = hint.format(metric=in_sentence(comparison.metric, comparison.results[0]))
    return [
        Column(_("± SD"), np.array([system.deviation(comparison.metric) for system in systems]), hint=hint),
        Column(_("Runs"), np.array([len(system.runs) for system in systems]), "count"),
    ]


def run_tables(comparison: Comparison) -> list[Table]:
    """What stands in for the single runs' own chapters."""
    systems = comparison.ranked
    figure, codes = "f1" if systems[0].members[0].counts else "roc_auc", np.flatnonzero(systems[0].support)
    columns = [
        Column(_("Class"), [systems[0].classes[code] for code in codes.tolist()], "text"),
        *(Column(system.title, system.per_class(figure)[codes]) for system in systems),
    ]
    title = _("{figure} of each class, averaged over the runs").format(figure=figure_title(figure))
    return [Table("class-means", title, columns, paper_rows=100), _runs(comparison)]


def _runs(comparison: Comparison) -> Table:
    runs = [(system, run) for system in comparison.ranked for run in system.runs]
    metrics = dict.fromkeys([comparison.metric, Metric("accuracy"), Metric("f1", "macro"), runs[0][1].own("roc_auc")])
    figures = [figure_column([run for _system, run in runs], metric, with_intervals=False) for metric in metrics]
    columns = [
        Column(_("Run"), [run.run_name for _system, run in runs], "text"),
        Column(_("System"), [each.title for each, _run in runs], "text", colours=[each.colour for each, _run in runs]),
        *(column for column in figures if not np.isnan(column.values).all()),
    ]

    def documents(row: int, column: int) -> Selection | None:
        return errors(runs[row][1]) if runs[row][1].counts else None

    return Table("runs", _("Each run"), columns, documents=documents, paper_rows=40)


def _with_baseline(column: Column, metric: Metric, result: Result) -> Column:
    intervals, explain = column.intervals, column.explain
    assert intervals is not None and explain
    baseline = _("What it scores to give every document the largest class, and the same scores.")
    return Column(
        column.title,
        np.r_[column.values, result.value(metric)],
        shaded=np.r_[metric.best_of(np.asarray(column.values)), False],
        intervals=np.r_[intervals, [[np.nan, np.nan]]],
        explain=lambda row: explain(row) if row < len(intervals) else baseline,
    )


def _best_first(comparison: Comparison) -> list[Pair]:
    return [Pair(*two) for two in combinations(map(comparison.typical, comparison.ranked), 2)]


def differences_table(comparison: Comparison) -> Table:
    pairs = _best_first(comparison)
    places = [comparison.place_of(pair) for pair in pairs]
    only = np.array(
        [(comparison.is_whole(pair) and pair.only_right_counts) or (np.nan,) * 2 for pair in pairs], dtype=float
    )
    intervals = np.array([comparison.difference_interval(pair) for pair in pairs])
    hint = _("The first model's {metric} minus the second's, with its 95% interval.")
    hint = hint.format(metric=in_sentence(comparison.metric, pairs[0].a))
    columns = [
        Column(_("Pair"), [pair_name(*comparison.sides(pair)) for pair in pairs], "text"),
        Column(_("Better"), [_better(comparison, pair) for pair in pairs], "text"),
        Column(_("Difference"), [comparison.difference(pair) for pair in pairs], "change", intervals, hint),
    ]
    if has_labels := not np.isnan(only).all():
        columns.append(Column(_("Only 1st right"), only[:, 0], "count"))
        columns.append(Column(_("Only 2nd right"), only[:, 1], "count"))
    columns += [column for test in TESTS for column in _p_column(comparison, test, places)]

    def documents(row: int, column: int) -> Selection | None:
        pair = pairs[row]
        return only_right(pair, {3: "a", 4: "b"}.get(column, "either")) if has_labels and pair.only_right else None

    note = _(
        "Each p has Holm's correction for the number of pairs; the intervals have none. "
        "Overlapping whiskers do not make a tie: these tests compare the models document by document."
    )
    return Table("differences", _("Differences"), columns, note if comparison.test else "", documents)


def _p_column(comparison: Comparison, test: Test, places: list[int]) -> Iterator[Column]:
    raw, corrected = comparison.p_values(test)[places], comparison.corrected(test)[places]
    title, question = map(_, _TESTS[test])
    question = question.format(metric=in_sentence(comparison.tested(test), comparison.results[0]))

    def explain(row: int) -> str:
        if np.isnan(raw[row]):
            return _("One of the two lacks the labels or the scores for this test.")
        return question + "\n" + _("p = {raw:.3g} before Holm's correction.").format(raw=raw[row])

    if not np.isnan(raw).all():
        yield Column(title, corrected, "p", hint=question, explain=explain)


def _better(comparison: Comparison, pair: Pair) -> str:
    if np.isnan(comparison.difference(pair)):
        return UNDEFINED
    if comparison.test is None:
        return _("not tested")
    one, other = comparison.sides(pair)
    return one.title if comparison.beats(one, other) else _("cannot tell")


def _data(comparison: Comparison) -> list[Table]:
    columns = [
        Column(_("First model"), [comparison.sides(pair)[0].title for pair in comparison.pairs], "text"),
        Column(_("Second model"), [comparison.sides(pair)[1].title for pair in comparison.pairs], "text"),
        *(Column(_(_TESTS[test][0]), comparison.p_values(test), "p") for test in TESTS),
    ]
    return [Table("uncorrected", _("Tests before Holm's correction"), columns), *every_pair_by_class(comparison)]
