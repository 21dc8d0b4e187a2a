"""Two models in detail: where one gains on the other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenpoint.analysis.comparison import RANKED_BY, Comparison, Pair
from evenpoint.analysis.metric import figure_title
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import in_cell, label_names, of_result
from evenpoint.analysis.systems import System
from evenpoint.analysis.verdict import in_sentence
from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Bars, BarSeries, Block, Column, HeatMap, Paragraph, Row, Table, text_columns
from evenpoint.report.numbers import UNDEFINED, shown, shown_interval
from evenpoint.report.sections.confusion import cell_columns

MOST_BARS = 12


def pair_blocks(comparison: Comparison, pair: Pair) -> list[Block]:
    blocks: list[Block] = [Paragraph("pair-verdict", _sentence(comparison, pair), "lead")]
    if not comparison.is_whole(pair):
        text = _("Below are the single runs {one} and {other}.").format(one=pair.a.title, other=pair.b.title)
        blocks.append(Paragraph("pair-runs", text, "aside"))
    if (figure := _class_figure(pair)) is None:
        text = _("One of these models has only labels and the other only scores. Choose a threshold to compare them.")
        return [*blocks, Paragraph("pair-needs", text, "aside")]
    overall = Row([*([_agreement(pair)] if pair.only_right else []), *_curves(pair)], stacked=True)
    blocks.append(Row([overall, _gains(pair, figure)], (2, 3)) if overall.blocks else _gains(pair, figure))
    blocks.append(_by_class(pair, figure))
    return [*blocks, _matrix(pair)] if pair.only_right else blocks


def every_pair_by_class(comparison: Comparison) -> Iterator[Table]:
    """For the spreadsheets: every pair's classes, and the cells in which their matrices differ."""
    for number, pair in enumerate(filter(comparison.is_whole, comparison.pairs), 1):
        key, subject = f"pair-{number}", pair_name(pair.a, pair.b)
        if figure := _class_figure(pair):
            yield replace(_by_class(pair, figure), key=f"{key}-classes", subject=subject)
        if pair.only_right:
            gold, predicted, change = pair.confusion_difference()
            columns = [*cell_columns(pair.a.classes, gold, predicted), Column(_minus(pair), change, "count")]
            yield Table(f"{key}-confusion", _("Difference of the confusion matrices"), columns, subject=subject)


def pair_name(one: Result | System, other: Result | System) -> str:
    return _("{one} vs {other}").format(one=one.title, other=other.title)


def only_right(pair: Pair, whose: str) -> Selection:
    """The documents that only "a", only "b", or just "either" one gets right."""
    assert pair.only_right
    only_a, only_b = pair.only_right
    right, wrong = (pair.b, pair.a) if whose == "b" else (pair.a, pair.b)
    title = _("Just one of {right} and {wrong} is right") if whose == "either" else _("{right} is right, {wrong} wrong")
    title = title.format(right=right.title, wrong=wrong.title)
    # The wrong model's predictions are shown: the right one's are the gold labels.
    return of_result(wrong, title, lambda: {"a": only_a, "b": only_b, "either": only_a | only_b}[whose])


def enclosure_tables(comparison: Comparison, pairs: list[Pair]) -> Iterator[Table]:
    """One table, if any of these pairs has curves that speak for its systems."""
    code = comparison.evaluation.positive
    if not (pairs := [pair for pair in pairs if comparison.is_whole(pair) and pair.ever_above(code)]):
        return
    columns = [
        Column(_("Pair"), [pair_name(*comparison.sides(pair)) for pair in pairs], "text"),
        Column(_("P-R and ROC curves"), [_enclosure(pair, code) for pair in pairs], "text"),
    ]
    for figure in RANKED_BY:
        leaders = [pair.curve_leader(figure, code) for pair in pairs]
        title = _("Higher {figure}").format(figure=figure_title(figure))
        columns.append(Column(title, [leader.title if leader else _("level") for leader in leaders], "text"))
    note = _(
        "A curve encloses another if it is nowhere below it, which holds for both kinds of curve or for neither. "
        "Where they cross, the better model depends on the threshold: compare the areas, then the BEP."
    )
    yield Table("enclosure", _curves_title(pairs[0]), columns, note)


def _enclosure(pair: Pair, code: int | None) -> str:
    above = pair.ever_above(code)
    if encloser := pair.encloser(code):
        return _("{model} encloses").format(model=encloser.title)
    return UNDEFINED if above is None else _("they cross") if any(above) else _("the same")


def _curves_title(pair: Pair) -> str:
    code = pair.a.evaluation.positive
    return _("Micro curves") if code is None else _("Curves of “{name}”").format(name=pair.a.classes[code])


def _curves(pair: Pair) -> Iterator[Table]:
    code = pair.a.evaluation.positive
    if pair.ever_above(code):
        of = "micro" if code is None else code
        columns = [
            Column(_("Figure"), list(map(figure_title, RANKED_BY)), "text"),
            *(Column(each.title, [each.figure(figure, of) for figure in RANKED_BY]) for each in (pair.a, pair.b)),
        ]
        title = _("{curves}: {relation}").format(curves=_curves_title(pair), relation=_enclosure(pair, code))
        yield Table("pair-curves", title, columns)


def _sentence(comparison: Comparison, pair: Pair) -> str:
    if comparison.metric.sign * comparison.difference(pair) < 0:
        pair = Pair(pair.b, pair.a)
    one, other = comparison.sides(pair)
    if one is other:
        return _("Both are runs of {system}, so they differ only by chance.").format(system=one.title)
    difference, test = comparison.difference(pair), comparison.test
    p = comparison.corrected(test)[comparison.place_of(pair)] if test else np.nan
    if np.isnan(difference):
        text = _("{one} and {other} cannot be compared on {metric}.")
    elif np.isnan(p):
        text = _("{one} leads {other} on {metric} by {lead}; this has no test.")
    elif comparison.beats(one, other):
        text = _("{one} beats {other} on {metric} by {lead} ({p}).")
    else:
        text = _("{one} cannot be told apart from {other}: its lead of {lead} on {metric} may be chance ({p}).")
    interval = np.sort(comparison.metric.sign * np.array(comparison.difference_interval(pair)))
    lead = f"{shown(abs(difference))} {shown_interval(interval)}".strip()
    metric = in_sentence(comparison.metric, pair.a)
    p_text = f"p {shown(p, 'p')}" if p < 0.001 else f"p = {shown(p, 'p')}"
    return text.format(one=one.title, other=other.title, metric=metric, lead=lead, p=p_text)


def _class_figure(pair: Pair) -> str | None:
    """What the classes are compared on."""
    return "f1" if pair.only_right else "roc_auc" if pair.a.ranking and pair.b.ranking else None


def _changes(pair: Pair, figure: str) -> tuple[Ints, Floats]:
    """The classes that have documents, from the first model's largest gain to its largest loss."""
    codes = np.flatnonzero(pair.a.support)
    changes = (pair.a.per_class(figure) - pair.b.per_class(figure))[codes]
    order = np.argsort(-changes, kind="stable")
    return codes[order], changes[order]


def _agreement(pair: Pair) -> Table:
    a, b = pair.a.right, pair.b.right
    assert a is not None and b is not None and pair.only_right_counts
    parts = [
        (_("Only {model} is right").format(model=pair.a.title), only_right(pair, "a")),
        (_("Only {model} is right").format(model=pair.b.title), only_right(pair, "b")),
        (_("Both are right"), of_result(pair.a, _("Both are right"), lambda: a & b)),
        (_("Both are wrong"), of_result(pair.a, _("Both are wrong"), lambda: ~(a | b))),
    ]
    counts = np.array([*pair.only_right_counts, (a & b).sum(), (~(a | b)).sum()])
    columns = [*text_columns([_("Outcome")], parts), Column(_("Documents"), counts, "count")]
    note = _("Right means every label right.") if pair.a.evaluation.multi_label else ""
    return Table("agreement", _("Who gets which documents right"), columns, note, lambda row, _column: parts[row][1])


def _gains(pair: Pair, figure: str) -> Bars:
    codes, changes = _changes(pair, figure)
    note = _("{one} gains on {gained:,} of {classes:,} classes and loses on {lost:,}.").format(
        one=pair.a.title, gained=(changes > 0).sum(), lost=(changes < 0).sum(), classes=len(codes)
    )
    largest = np.sort(np.argsort(-np.abs(changes), kind="stable")[:MOST_BARS])
    codes, changes = codes[largest], changes[largest]
    series = [
        BarSeries(result.title, np.where(sign * changes > 0, changes, 0), result.colour)
        for result, sign in ((pair.a, 1), (pair.b, -1))
    ]
    title = _("Largest changes in {figure}: {difference}").format(figure=figure_title(figure), difference=_minus(pair))
    names = [pair.a.classes[code] for code in codes]
    return Bars("gains", title, names, series, "change", note, lambda row, _series: _disputed(pair, int(codes[row])))


def _by_class(pair: Pair, figure: str) -> Table:
    codes, changes = _changes(pair, figure)
    columns = [
        Column(_("Class"), [pair.a.classes[code] for code in codes], "text"),
        Column(_("Documents"), pair.a.support[codes], "count"),
        *(Column(result.title, result.per_class(figure)[codes]) for result in (pair.a, pair.b)),
        Column(_("Difference"), changes, "change", hint=_minus(pair)),
    ]
    if pair.a.ranking and pair.b.ranking:
        columns.insert(1, Column(_("P-R and ROC curves"), [_enclosure(pair, code) for code in codes.tolist()], "text"))
    title = _("{figure} of each class").format(figure=figure_title(figure))
    return Table(
        "pair-classes", title, columns, documents=lambda row, _column: _disputed(pair, int(codes[row])), paper_rows=100
    )


def _disputed(pair: Pair, code: int) -> Selection | None:
    one, other = pair.a.model.predicted, pair.b.model.predicted
    if one is None or other is None:
        return None
    name = pair.a.classes[code]
    title = _("Just one of {one} and {other} predicts {name}").format(one=pair.a.title, other=pair.b.title, name=name)
    return of_result(pair.a, title, lambda: one.has(code) != other.has(code), name)


def _matrix(pair: Pair) -> HeatMap:
    gold, predicted, change = pair.confusion_difference()
    codes = np.unique(np.r_[np.flatnonzero(pair.a.support), gold, predicted])
    names = label_names(pair.a.classes, codes)

    def counts(row: int, column: int) -> list[int]:
        return [each.confusion.count(codes[row], codes[column]) for each in (pair.a, pair.b) if each.confusion]

    def describe(row: int, column: int) -> str:
        first, second = counts(row, column)
        text = _("Gold {gold}, predicted {predicted}: {first:,} by {one}, {second:,} by {other}")
        return text.format(
            gold=names[row], predicted=names[column], first=first, second=second, one=pair.a.title, other=pair.b.title
        )

    def documents(row: int, column: int) -> Selection:
        first, second = counts(row, column)
        more, fewer = (pair.a, pair.b) if first >= second else (pair.b, pair.a)
        one, other = (in_cell(result, int(codes[row]), int(codes[column])) for result in (more, fewer))
        title = _("{cell}, by {one} and not by {other}").format(cell=one.title, one=more.title, other=fewer.title)
        return Selection(title, lambda: np.setdiff1d(one.find(), other.find()), more.name)

    title = _("Difference of the confusion matrices: {difference}").format(difference=_minus(pair))
    note = _("{one} is better where the diagonal is above 0, and where other cells are below 0.")
    return HeatMap(
        "pair-confusion",
        title,
        _("Gold"),
        _("Predicted"),
        names,
        np.searchsorted(codes, gold),
        np.searchsorted(codes, predicted),
        change,
        diverging=True,
        errors=True,
        note=note.format(one=pair.a.title),
        describe=describe,
        documents=documents,
    )


def _minus(pair: Pair) -> str:
    return f"{pair.a.title} − {pair.b.title}"
