"""One model's headline figures, averages and classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.findings import findings
from evenpoint.analysis.intervals import CLASS_FIGURES, class_intervals, interval_of, why_no_interval
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.analysis.verdict import in_sentence
from evenpoint.base.i18n import N_, _, join_names, join_sentences, ngettext, pgettext
from evenpoint.data.finding import Selection
from evenpoint.metrics.counts import AVERAGES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import OVERALL_FIGURES
from evenpoint.report.blocks import Block, Column, Findings, Overlap, Paragraph, Row, Table, Tile, Tiles
from evenpoint.report.explanations import AVERAGE_MEANINGS, AVERAGE_NAMES, explain, explain_class, meaning
from evenpoint.report.numbers import shown
from evenpoint.report.sections.answers import unread_answers_tables
from evenpoint.report.sections.requirements import precise, requirements_blocks, with_telling_digits
from evenpoint.report.sections.weak_spots import nothing_found, weak_spots, weakest_classes

_CELLS = {
    "tp": N_("True positives (a): of this class, and predicted so."),
    "fp": N_("False positives (b): of another class, but predicted as this one."),
    "fn": N_("False negatives (c): of this class, but not predicted so."),
    "tn": N_("True negatives (d): of another class, and not predicted as this one."),
}
# The documents that a click on each column lists. For the others, the class's own.
_BEHIND = {**{cell: cell for cell in _CELLS}, "precision": "predicted", "tnr": "tn", "fpr": "fp", "fnr": "fn"}


def metrics_blocks(result: Result, headline: Metric, code: int) -> list[Block]:
    """`code` is the class that is shown in detail."""
    tiles, classes, averages = headline_tiles(result, headline), classes_table(result, code), averages_table(result)
    if result.counts is None:
        text = _("These scores give no predicted labels yet. Choose a threshold to get precision, recall and F.")
        return [Paragraph("no-labels", text), tiles, classes, averages]
    of_class = partial(selections.part_of_class, result, code)
    cells = {cell: int(getattr(result.counts, cell)[code]) for cell in _CELLS}
    note = _("Precision is the overlap's share of the predicted set, and recall its share of the gold set.")
    overlap = Overlap("overlap", _("Gold and predicted sets"), **cells, documents=of_class, note=note)
    detail = Row([two_by_two("two-by-two", result.classes[code], cells, of_class, "gold"), overlap], stacked=True)
    rates = _by_class(result, "counts", _("Counts and rates"), [*_CELLS, "recall", "tnr", "fpr", "fnr"], code)
    below = [averages, replace(rates, paper_rows=100), *unread_answers_tables(result)]
    return [tiles, Row([classes, detail], (2, 1)), *below]


def metrics_page(analysis: Analysis, result: Result, code: int) -> list[Block]:
    """The Metrics tab: pass or fail, a sentence, the findings, and then the figures."""
    found = [each for each in findings(analysis, only=result) if each.code != "texts-not-searched"]  # Dataset says so
    blocks = requirements_blocks(analysis, result)
    if result.right is not None:
        text = _("{model} gets {right:,} of {documents:,} documents right.")
        if len(result.runs) > 1:
            text = _("{model} gets {right:,} of {documents:,} answers right, over {runs:,} runs.")
        right = text.format(
            model=result.title, right=result.right.sum(), documents=len(result.right), runs=len(result.runs)
        )
        weak = weak_spots(System(result.name, (result,)), analysis.rules, found)
        blocks.append(Paragraph("sentence", join_sentences([right, weak]), "plain" if blocks else "lead"))
    assert analysis.comparison
    system = next(each for each in analysis.comparison.systems if result in each.members)
    metric = analysis.comparison.metric
    if len(system.runs) > 1:
        text = _("Over the {runs:,} runs of {system}, {metric} is {mean} ± {deviation}. The systems are under Compare.")
        facts = {"runs": len(system.runs), "system": system.title, "metric": in_sentence(metric, result)}
        mean, deviation = shown(precise(system.value(metric), analysis.rules)), shown(system.deviation(metric))
        text = text.format(mean=mean, deviation=deviation, **facts)
        blocks.append(Paragraph("system", text, "aside"))
    figures = metrics_blocks(result, analysis.metric, code)
    fine = Paragraph("fine", nothing_found(analysis, result), "aside")
    blocks += [Findings("findings", _("Findings"), found), *figures] if found else [*figures, fine]
    return with_telling_digits(blocks, analysis.rules)


def headline_metrics(result: Result, headline: Metric) -> list[Metric]:
    """The chosen one first."""
    if result.task.steps:
        names = ["quadratic_kappa", "mean_absolute_error", "accuracy", "macro_f1"]
    elif result.evaluation.positive is not None:
        names = ["accuracy", "precision", "recall", "roc_auc"]
    else:
        names = ["accuracy", "macro_f1", *["micro_f1"] * result.evaluation.multi_label, "macro_roc_auc"]
    names += [name for name, row in OVERALL_FIGURES.items() if row.applies(result.task)]
    names += ["average_precision", "bep"] * (result.counts is None)
    return list(dict.fromkeys([headline, *map(result.own, names)]))


def metric_title(result: Result, metric: Metric) -> str:
    exact_match = metric.figure == "accuracy" and result.evaluation.multi_label
    return _("Exact match") if exact_match else metric.title(result.settings.beta)


def headline_tiles(result: Result, headline: Metric) -> Tiles:
    def tile(metric: Metric) -> Tile:
        of_positive = metric.average is None and metric.figure not in result.overall
        value, positive = result.value(metric), result.classes[result.evaluation.positive or 0]
        return Tile(
            metric_title(result, metric),
            value,
            "number" if metric.row.lower_is_better and value < 0.1 else "rate",
            interval_of(result, metric),
            caption=_("of “{name}”").format(name=positive) if of_positive else "",
            hint=explain(result, metric),
            emphasised=metric == headline,
        )

    # Labels alone give no curve figures, and scores alone no others.
    metrics = headline_metrics(result, headline)
    tiles = [tile(each) for each in metrics if (result.ranking if each.figure in CURVE_FIGURES else result.counts)]
    return Tiles("headline", _("Headline figures"), tiles)


def averages_table(result: Result) -> Table:
    def column(figure: str) -> Column:
        metrics = [Metric(figure, how) for how in AVERAGES]
        return Column(
            figure_title(figure, result.settings.beta),
            np.array([result.value(metric) for metric in metrics]),
            intervals=np.array([interval_of(result, metric) for metric in metrics]),
            hint=meaning(figure),
            explain=lambda row: explain(result, metrics[row]),
        )

    names = [_(AVERAGE_NAMES[how]) for how in AVERAGES]
    first = Column(_("Average"), names, "text", explain=lambda row: _(AVERAGE_MEANINGS[AVERAGES[row]]))
    figures = _figures(result, ["precision", "recall", "f1", "f1_of_averages"])
    return Table("averages", _("Averages"), [first, *map(column, figures)], _averages_note(result))


def classes_table(result: Result, code: int | None = None) -> Table:
    figures = ["support", *_figures(result, ["precision", "recall", "f1"])]
    return _by_class(result, "classes", _("Classes"), figures, code)


def _figures(result: Result, rates: list[str]) -> list[str]:
    """Columns that would hold nothing but dashes are left out."""
    rates = [*rates, "f_beta"] if result.settings.beta != 1 else rates
    return [*(rates if result.counts else ()), *(CURVE_FIGURES if result.ranking else ())]


def _averages_note(result: Result) -> str:
    notes = [_("In brackets: 95% intervals.")] if result.counts else []
    if result.counts and np.isnan(interval_of(result, macro_f1 := Metric("f1", "macro"))[0]):  # paper has no hover
        notes.append(why_no_interval(macro_f1))
    if result.settings.exclude:
        notes.append(_("Left out of the averages: {names}.").format(names=join_names(result.settings.exclude)))
    if (scores := result.model.scores) and result.evaluation.positive is not None and not scores.are_probabilities:
        notes.append(_("The micro AUC, AP and BEP depend on where these scores have their zero. Prefer a class's own."))
    if result.ranking is None:
        notes.append(_("AUC, AP and BEP need scores, and this model gives only labels."))
    elif count := result.left_out("roc_auc"):
        text = ngettext(
            "The mean AUC leaves out {count:,} class where it is undefined; AP, BEP and 11-point leave out {others:,}.",
            "The mean AUC leaves out {count:,} classes where it is undefined; "
            "AP, BEP and 11-point leave out {others:,}.",
            count,
        )
        notes.append(text.format(count=count, others=result.left_out("bep")))
    return join_sentences(notes)


def _by_class(result: Result, key: str, title: str, figures: Sequence[str], code: int | None) -> Table:
    codes = result.listed

    def column(figure: str) -> Column:
        if figure == "support":
            hint = _("The number of documents of this class.")
            return Column(pgettext("count", "Gold"), result.support[codes], "count", hint=hint)
        if figure in _CELLS:
            return Column(figure.upper(), getattr(result.counts, figure)[codes], "count", hint=_(_CELLS[figure]))
        among_rates = "tp" in figures
        return Column(
            "TPR" if among_rates and figure == "recall" else figure_title(figure, result.settings.beta),
            result.per_class(figure)[codes],
            intervals=class_intervals(result)[figure][codes] if figure in CLASS_FIGURES and not among_rates else None,
            hint=meaning(figure),
            explain=lambda row: explain_class(result, figure, codes[row]),
            weakest=np.isin(codes, weakest_classes(System(result.name, (result,)))) if figure == "f1" else None,
        )

    def documents(row: int, position: int) -> Selection:
        own = "gold" if result.support[codes[row]] else "predicted"
        return selections.part_of_class(result, codes[row], _BEHIND.get(["", *figures][position], own))

    names = Column(_("Class"), [result.classes[each] for each in codes.tolist()], "text")
    current = next(iter(np.flatnonzero(codes == code).tolist()), None)
    return Table(key, title, [names, *map(column, figures)], documents=documents, current=current)


def two_by_two(
    key: str, title: str, counts: Mapping[str, Any], documents: Callable[[str], Selection], both: str
) -> Table:
    """The a/b/c/d table. `documents` is asked for a cell by its name, such as "tp", and for `both` at a row's head."""
    cells = ((both, "tp", "fp"), (both, "fn", "tn"))

    def column(title: str, position: int) -> Column:
        parts = [row[position] for row in cells]
        return Column(title, [counts[part] for part in parts], "count", explain=lambda row: _(_CELLS[parts[row]]))

    names = Column(_("Predicted"), [_("yes (a, b)"), _("no (c, d)")], "text")
    columns = [names, column(_("Gold: yes"), 1), column(_("Gold: no"), 2)]
    return Table(key, title, columns, documents=lambda row, position: documents(cells[row][position]))
