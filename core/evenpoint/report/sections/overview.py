"""The models side by side, class by class, and what the best one gets wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.metric import figure_title
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import label_names
from evenpoint.analysis.systems import System
from evenpoint.base.arrays import Floats
from evenpoint.base.i18n import _, join_sentences
from evenpoint.metrics.confusion import Confusion
from evenpoint.report.blocks import Block, Column, Section, Table
from evenpoint.report.documents import predictions_table
from evenpoint.report.excerpts import for_paper
from evenpoint.report.sections.abstaining import top_k_tables
from evenpoint.report.sections.compare import differences_table
from evenpoint.report.sections.confusion import cell_columns, confusion_map
from evenpoint.report.sections.metrics import classes_table
from evenpoint.report.tables import in_order

MOST_SYSTEMS = 6  # in a table on paper
CLASSES, CONFUSIONS = 40, 10  # rows on paper
EXAMPLES, EXAMPLES_OF_A_CONFUSION, EXCERPT = 8, 2, 260


def overview_section(analysis: Analysis) -> Section | None:
    if (comparison := analysis.comparison) is None:
        return None
    best, systems = comparison.typical(comparison.ranked[0]), comparison.ranked[:MOST_SYSTEMS]
    blocks: list[Block] = [_classes_on_paper(comparison, systems)]
    blocks += [differences_table(comparison)] if comparison.pairs else []
    blocks += top_k_tables(analysis.in_detail.results)
    blocks += _confusions([comparison.typical(each) for each in systems])
    if best.confusion:
        blocks += [*_examples(best, best.confusion), for_paper(confusion_map(best, best.confusion))[-1]]

    def data() -> Iterator[Table]:
        everyone = comparison.systems
        table = classes_table(best) if _is_alone(comparison) else _classes(everyone, ("precision", "recall", "f1"))
        yield replace(table, key="all-classes")
        yield predictions_table(analysis.evaluation, [result.model for result in analysis.results])

    return Section("overview", _("Classes and errors"), blocks, data)


def _is_alone(comparison: Comparison) -> bool:
    return len(comparison.systems) == 1 and not comparison.has_runs


def _classes_on_paper(comparison: Comparison, systems: Sequence[System]) -> Table:
    best = comparison.typical(systems[0])
    figure = "f1" if best.counts else "roc_auc"
    notes = []
    if _is_alone(comparison):
        table, codes = classes_table(best), best.listed
    else:
        table, codes = _classes(systems, [figure]), np.flatnonzero(best.support)
        notes += [_("The best model of each class is shaded.")] * (len(systems) > 1)
    if len(systems) < len(comparison.systems):
        notes.append(_("These are the best {count} models.").format(count=len(systems)))
    shortfall, sizes = 1 - systems[0].per_class(figure)[codes], best.support[codes]
    order = _("The classes on which {model} is weakest come first.")
    if len(codes) > CLASSES:  # or the page would hold nothing but classes of a few documents
        shortfall, order = shortfall * sizes, _("The classes in which {model} loses most documents come first.")
    note = join_sentences([order.format(model=systems[0].title), *notes])
    return replace(in_order(table, np.lexsort((-shortfall, sizes == 0))), note=note, paper_rows=CLASSES)


def _classes(systems: Sequence[System], figures: Sequence[str]) -> Table:
    codes = np.flatnonzero(systems[0].support)
    columns = [
        Column(_("Class"), [systems[0].classes[code] for code in codes.tolist()], "text"),
        Column(_("Documents"), systems[0].support[codes], "count"),
    ]
    for figure in figures:
        titles = [each.title if len(figures) == 1 else f"{figure_title(figure)}: {each.title}" for each in systems]
        columns += _side_by_side(titles, np.array([each.per_class(figure)[codes] for each in systems]), np.fmax)
    title = _("{figure} of each class").format(figure=figure_title(figures[0])) if len(figures) == 1 else _("Classes")
    return Table("classes", title, columns)


def _side_by_side(titles: Sequence[str], values: Floats, better: np.ufunc) -> list[Column]:
    """Where all are equal, none is shaded."""
    best = np.isclose(values, better.reduce(values), rtol=0, atol=1e-12)
    best &= ~best.all(axis=0)
    kind = "rate" if values.dtype == float else "count"
    return [Column(title, values[at], kind, shaded=best[at]) for at, title in enumerate(titles)]  # type: ignore[arg-type]


def _confusions(results: Sequence[Result]) -> list[Table]:
    """Chosen over all the models: one model's own worst cells would flatter the others."""
    matrices = {each.title: each.confusion for each in results if each.confusion}
    candidates = {(each.gold[at], each.predicted[at]) for each in matrices.values() for at in each.worst_first()[:100]}
    totals = Counter({cell: sum(each.count(*cell) for each in matrices.values()) for cell in sorted(candidates)})
    if not totals:
        return []
    gold, predicted = np.array([cell for cell, _total in totals.most_common(CONFUSIONS)]).T
    counts = np.array([list(map(matrix.count, gold, predicted)) for matrix in matrices.values()])
    titles = list(matrices) if len(matrices) > 1 else [_("Count")]
    columns = [*cell_columns(results[0].classes, gold, predicted), *_side_by_side(titles, counts, np.fmin)]
    note = _("How often each model makes the commonest errors. The fewest is shaded.") * (len(matrices) > 1)
    return [Table("confusions", _("Most confused pairs"), columns, note)]


def _examples(best: Result, confusion: Confusion) -> list[Table]:
    corpus, worst = best.evaluation.corpus, confusion.worst_first()[:EXAMPLES]
    if corpus.texts is None or not len(worst):
        return []
    gold, predicted = confusion.gold[worst], confusion.predicted[worst]
    random, found = np.random.default_rng(0), list[tuple[int, int]]()
    for cell in range(len(gold)):
        if len(found) < EXAMPLES:
            rows = random.permutation(selections.in_cell(best, gold[cell], predicted[cell]).find())
            found += [(cell, row) for row in rows[:EXAMPLES_OF_A_CONFUSION].tolist()]
    cells, rows = np.array(found[:EXAMPLES]).T
    texts = (" ".join(text[: 10 * EXCERPT].split()) for text in corpus.texts.take(rows))
    pairs = zip(label_names(best.classes, gold[cells]), label_names(best.classes, predicted[cells]), strict=True)
    columns = [
        Column(_("Id"), corpus.ids_of(rows), "text"),
        Column(f"{_('Gold')} → {_('Predicted')}", [f"{a} → {b}" for a, b in pairs], "text"),
        Column(_("Text"), [text if len(text) <= EXCERPT else f"{text[:EXCERPT]}…" for text in texts], "text"),
    ]
    title = _("Examples of the errors of {model}").format(model=best.title)
    return [Table("examples", title, columns, _("Drawn at random from the commonest errors."))]
