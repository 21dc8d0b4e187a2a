"""Which model is better, and how sure that is."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import RANKED_BY, TESTS, Comparison, Pair, Test
from evenpoint.analysis.intervals import interval_of, why_no_interval
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.probabilities import hand_till_auc
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import errors
from evenpoint.analysis.verdict import f1_disagreement, grounds, in_sentence, verdict
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Colour, Column, Findings, Heading, IntervalPlot, Paragraph, Section, Table
from evenpoint.report.numbers import UNDEFINED, shown
from evenpoint.report.sections.guide import guide_table
from evenpoint.report.sections.pair import (
    curves_title,
    enclosure,
    every_pair_by_class,
    only_right,
    pair_blocks,
)

_TESTS: dict[Test, tuple[str, str]] = {
    "mcnemar": (N_("McNemar p"), N_("Is one right more often? Exact and two-sided.")),
    "delong": (N_("DeLong p"), N_("Is one's AUC for the positive class higher?")),
    "permutation": (
        N_("Permutation p"),
        N_("Is one's {metric} higher? The two models' answers are swapped at random."),
    ),
}


def compare_section(analysis: Analysis) -> Section | None:
    if (comparison := analysis.comparison) is None:
        return None
    blocks = [*ranking_blocks(comparison), guide_table(analysis)]
    if not comparison.pairs:
        return Section("compare", _("Compare"), blocks)
    pair = comparison.pair_named(analysis.settings.pair)
    blocks += [Heading("pair", _pair_name(pair)), *pair_blocks(comparison, pair)]
    return Section(
        "compare", _("Compare"), blocks, lambda: [_uncorrected(comparison), *every_pair_by_class(comparison)]
    )


def ranking_blocks(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = [Paragraph("verdict", verdict(comparison), "lead")]
    if sentences := grounds(comparison):
        blocks.append(Paragraph("grounds", join_sentences(sentences), "aside"))
    if disagreement := list(f1_disagreement(comparison.results)):
        blocks.append(Findings("definitions", _("Findings"), disagreement))
    blocks += [ranking_plot(comparison), _models(comparison)]
    if comparison.pairs:
        blocks += [_differences(comparison), *_curves(comparison)]
    return blocks


def figure_column(results: Sequence[Result], metric: Metric, with_intervals: bool = True) -> Column:
    """One metric for several results, with the reason where an interval is lacking."""
    values = np.array([result.value(metric) for result in results])
    title = metric.title(results[0].settings.beta)
    if not with_intervals:
        return Column(title, values)
    intervals = np.array([interval_of(result, metric) for result in results])

    def explain(row: int) -> str:
        if np.isnan(values[row]):
            return _("Undefined: it takes labels, scores or documents that are not there.")
        return why_no_interval(results[row], metric) if np.isnan(intervals[row, 0]) else _("With its 95% interval.")

    return Column(title, values, intervals=intervals, explain=explain)


def interval_note(column: Column) -> str:
    """What a `figure_column`'s whiskers are, or why it has none."""
    assert column.intervals is not None and column.explain
    lacking = np.flatnonzero(np.isnan(column.intervals[:, 0]) & ~np.isnan(column.values))
    return column.explain(int(lacking[0])) if len(lacking) else _("Whiskers are 95% intervals.")


def ranking_plot(comparison: Comparison) -> IntervalPlot:
    ranked, baseline = comparison.ranked, comparison.baseline
    column = figure_column(ranked, comparison.metric)
    assert column.intervals is not None
    values, floor = np.asarray(column.values), baseline.value(comparison.metric)
    drawn = np.r_[values, column.intervals.ravel()]
    low, high = np.fmin.reduce(drawn), np.fmax.reduce(drawn)
    # A baseline far below would squeeze the whiskers into dots.
    near = low - floor <= 4 * (high - low) or len(ranked) == 1
    notes = [interval_note(column)]
    if not near and not np.isnan(floor):
        notes.append(_("{baseline} scores {value}, off the scale.").format(baseline=baseline.name, value=shown(floor)))
    return IntervalPlot(
        "ranking",
        _("Models by {metric}").format(metric=in_sentence(comparison.metric, baseline)),
        column.title,
        [result.name for result in ranked],
        values,
        column.intervals,
        [result.colour for result in ranked],
        (baseline.name, floor) if near else None,
        join_sentences(notes),
    )


def _models(comparison: Comparison) -> Table:
    evaluation, ranked, baseline = comparison.evaluation, comparison.ranked, comparison.baseline
    metrics = [comparison.metric, Metric("accuracy"), Metric("f1", "macro"), Metric("f1_of_averages", "macro")]
    metrics += [Metric("f1", "micro")] * evaluation.multi_label + [baseline.own(figure) for figure in RANKED_BY]
    colours: list[Colour] = [*(result.colour for result in ranked), "muted"]
    columns = [Column(_("Model"), [result.name for result in (*ranked, baseline)], "text", colours=colours)]
    for metric in dict.fromkeys(metrics):
        column = figure_column(ranked, metric)
        assert column.intervals is not None and column.explain
        if not np.isnan(column.values).all():
            columns.append(_with_baseline(column, baseline.value(metric)))
    hand_till = [hand_till_auc(result) for result in ranked]
    if evaluation.positive is None and not np.isnan(hand_till).all():
        hint = _("The mean AUC over all pairs of classes, which the classes' sizes do not affect.")
        columns.append(Column(_("Hand-Till AUC"), np.r_[hand_till, 0.5], hint=hint))

    def documents(row: int, column: int) -> Selection | None:
        return errors(ranked[row]) if row < len(ranked) and ranked[row].counts else None

    return Table("models", _("All models, and the majority-class baseline"), columns, documents=documents)


def _with_baseline(column: Column, value: float) -> Column:
    intervals, explain = column.intervals, column.explain
    assert intervals is not None and explain
    baseline = _("What it scores to give every document the largest class, and the same scores.")
    return Column(
        column.title,
        np.r_[column.values, value],
        intervals=np.r_[intervals, [[np.nan, np.nan]]],
        explain=lambda row: explain(row) if row < len(intervals) else baseline,
    )


def _best_first(comparison: Comparison) -> list[Pair]:
    ranked = comparison.ranked
    return [Pair(one, other) for place, one in enumerate(ranked) for other in ranked[place + 1 :]]


def _differences(comparison: Comparison) -> Table:
    pairs = _best_first(comparison)
    places = [comparison.place_of(pair) for pair in pairs]
    only = np.array([pair.only_right_counts or (np.nan, np.nan) for pair in pairs], dtype=float)
    intervals = np.array([comparison.difference_interval(pair) for pair in pairs])
    hint = _("The first model's {metric} minus the second's, with its 95% interval.")
    hint = hint.format(metric=in_sentence(comparison.metric, pairs[0].a))
    columns = [
        Column(_("Pair"), list(map(_pair_name, pairs)), "text"),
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
    question = question.format(metric=in_sentence(comparison.permuted, comparison.results[0]))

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
    return pair.a.name if comparison.beats(pair.a, pair.b) else _("cannot tell")


def _curves(comparison: Comparison) -> Iterator[Table]:
    code = comparison.evaluation.positive
    if not (pairs := [pair for pair in _best_first(comparison) if pair.ever_above(code)]):
        return
    columns = [
        Column(_("Pair"), list(map(_pair_name, pairs)), "text"),
        Column(_("P-R and ROC curves"), [enclosure(pair, code) for pair in pairs], "text"),
    ]
    for figure in RANKED_BY:
        leaders = [pair.curve_leader(figure, code) for pair in pairs]
        title = _("Higher {figure}").format(figure=figure_title(figure))
        columns.append(Column(title, [leader.name if leader else _("level") for leader in leaders], "text"))
    note = _(
        "A curve encloses another if it is nowhere below it, which holds for both kinds of curve or for neither. "
        "Where they cross, the better model depends on the threshold: compare the areas, then the BEP."
    )
    yield Table("enclosure", curves_title(pairs[0]), columns, note)


def _uncorrected(comparison: Comparison) -> Table:
    columns = [
        Column(_("First model"), [pair.a.name for pair in comparison.pairs], "text"),
        Column(_("Second model"), [pair.b.name for pair in comparison.pairs], "text"),
        *(Column(_(_TESTS[test][0]), comparison.p_values(test), "p") for test in TESTS),
    ]
    return Table("uncorrected", _("Tests before Holm's correction"), columns)


def _pair_name(pair: Pair) -> str:
    return _("{one} vs {other}").format(one=pair.a.name, other=pair.b.name)
