"""One model's confusion matrix, and the pairs that it mixes up most."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.checkup import reads_texts
from evenpoint.analysis.error_words import CellWords, cell_words
from evenpoint.analysis.levels import ancestors, depth
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import label_names
from evenpoint.base.arrays import Bools, Ints, ratio
from evenpoint.base.i18n import _
from evenpoint.metrics.confusion import Confusion
from evenpoint.metrics.seriation import seriate
from evenpoint.report.blocks import Block, Column, HeatMap, Paragraph, Row, Table
from evenpoint.report.numbers import shown
from evenpoint.report.sections.checkup import join_words

MOST_PAIRS = 1000  # on screen; the spreadsheets have all
MOST_IN_A_GRID = 1000  # classes; beyond, only the list of filled cells is exported
WITH_WORDS = 50  # pairs; the other cells show theirs on hover
BESIDE_THE_PAIRS = 30  # classes; a larger matrix takes the whole width

Scale = Literal["counts", "rows", "columns"]


def confusion_blocks(
    result: Result, scale: Scale = "counts", gold_in_rows: bool = True, narrow: bool = False
) -> list[Block]:
    """`narrow` fits the pairs and their words beside the matrix, with both classes in one column."""
    if (confusion := result.confusion) is None:
        text = _("{model} gives scores but no labels. Choose a threshold to get a confusion matrix.")
        return [Paragraph("needs", text.format(model=result.title), "empty")]
    heat, pairs = confusion_map(result, confusion, scale, gold_in_rows), pairs_table(result, confusion, MOST_PAIRS)
    levels = [_errors_by_parent(result, confusion)] if depth(result.classes) > 1 else []
    if len(heat.names) > BESIDE_THE_PAIRS:
        return [*levels, heat, pairs]
    if narrow and len(pairs.columns) > 3:
        gold, predicted, *others = pairs.columns
        both = list(map("{} → {}".format, gold.values, predicted.values))
        pairs = replace(pairs, columns=[Column(f"{gold.title} → {predicted.title}", both, "text"), *others])
        return [*levels, Row([heat, pairs], (4, 3))]
    return [*levels, Row([heat, pairs], (5, 3))]


def confusion_data(result: Result, confusion: Confusion) -> Iterator[Table]:
    codes, places = _axis(confusion)
    if len(codes) <= MOST_IN_A_GRID:
        grid = np.zeros((len(codes), len(codes)), dtype=np.int64)
        grid[places[confusion.gold], places[confusion.predicted]] = confusion.counts
        names = label_names(result.classes, codes)
        columns = [Column(name, grid[:, place], "count") for place, name in enumerate(names)]
        yield Table("matrix", _("Confusion matrix"), [Column(_("Gold ↓ predicted →"), names, "text"), *columns])
    if confusion.is_error.sum() > MOST_PAIRS:
        yield pairs_table(result, confusion, None)


def can_group(result: Result) -> bool:
    """A scale has its own order, and so have the children of a parent."""
    classes, settings = result.evaluation.corpus.classes, result.settings
    flat = not (settings.ordered or settings.level or depth(classes) > 1)
    return flat and result.model.predicted is not None and 4 <= len(classes) <= MOST_IN_A_GRID


def grouped_classes(result: Result) -> tuple[str, ...]:
    """In an order that puts confused classes side by side."""
    assert result.confusion is not None
    classes = result.evaluation.corpus.classes
    return tuple(classes[code] for code in seriate(result.confusion, len(classes)))


def cell_columns(classes: tuple[str, ...], gold: Ints, predicted: Ints) -> list[Column]:
    """The two columns that name cells of a confusion matrix."""
    sides = {_("Gold"): gold, _("Predicted"): predicted}
    return [Column(title, label_names(classes, codes), "text") for title, codes in sides.items()]


def pairs_table(result: Result, confusion: Confusion, most: int | None) -> Table:
    cells = confusion.worst_first()[:most]
    gold, predicted = confusion.gold[cells], confusion.predicted[cells]
    columns = [*cell_columns(result.classes, gold, predicted), Column(_("Count"), confusion.counts[cells], "count")]
    if len(result.listed) > BESIDE_THE_PAIRS or most is None:
        hint = _("As a share of everything counted for the gold class.")
        columns.append(Column(_("Of gold"), confusion.share_of_gold[cells], "share", hint=hint))
    note = "" if len(cells) else _("This model makes no mistake.")
    if words := _words(result):
        found = [join_words(words.of(*cell)) for cell in np.column_stack([gold, predicted])[:WITH_WORDS].tolist()]
        if any(found):
            hint = _("What sets these documents apart from the rest of their gold class, the strongest first.")
            columns.append(Column(_("Telling words"), found + [""] * (len(cells) - len(found)), "text", hint=hint))
    return Table(
        "pairs" if most else "all-pairs",
        _("Most confused pairs") if most else _("All confused pairs"),
        columns,
        note,
        lambda row, _column: selections.in_cell(result, gold[row], predicted[row]),
        paper_rows=10,
    )


def _words(result: Result) -> CellWords | None:
    return cell_words(result) if reads_texts(result.evaluation, result.settings) else None


def _axis(confusion: Confusion) -> tuple[Ints, Ints]:
    """The codes that get a row and a column, and each code's place among them."""
    codes = np.flatnonzero(confusion.gold_totals + confusion.predicted_totals)
    return codes, np.searchsorted(codes, np.arange(confusion.classes + 1))


def confusion_map(result: Result, confusion: Confusion, scale: Scale = "counts", gold_in_rows: bool = True) -> HeatMap:
    codes, places = _axis(confusion)
    names = label_names(result.classes, codes)
    gold_totals, predicted_totals = confusion.gold_totals, confusion.predicted_totals
    order = slice(None, None, 1 if gold_in_rows else -1)  # takes (gold, predicted) to (row, column), and back
    of_row, of_column = (confusion.share_of_gold, confusion.share_of_predicted)[order]
    words = _words(result)

    def describe(*cell: int) -> str:
        gold, predicted = codes[list(cell[order])]
        count = confusion.count(gold, predicted)
        found = words.of(int(gold), int(predicted)) if words and count and gold != predicted else []
        telling = "\n" + _("Telling words: {words}").format(words=join_words(found)) if found else ""
        text = _(
            "Gold: {gold}\nPredicted: {predicted}\nDocuments: {count:,}\n"
            "{of_gold} of the gold class, {of_predicted} of the predicted"
        ).format(
            gold=selections.label_name(result.classes, gold),
            predicted=selections.label_name(result.classes, predicted),
            count=count,
            of_gold=shown(ratio(count, gold_totals[gold]), "share"),
            of_predicted=shown(ratio(count, predicted_totals[predicted]), "share"),
        )
        return text + telling

    parents = _parents(result)[codes]
    breaks = (np.flatnonzero(np.diff(parents)) + 1).tolist() if depth(result.classes) > 1 else []
    row_title, column_title = [_("Gold"), _("Predicted")][order]
    rows, columns = [places[confusion.gold], places[confusion.predicted]][order]
    row_totals, column_totals = [gold_totals[codes], predicted_totals[codes]][order]
    return HeatMap(
        "matrix",
        _("Confusion matrix of {model}").format(model=result.title),
        row_title,
        column_title,
        names,
        rows,
        columns,
        {"counts": confusion.counts, "rows": of_row, "columns": of_column}[scale],
        "count" if scale == "counts" else "share",
        row_totals,
        column_totals,
        errors=True,
        breaks=breaks,
        note=_how_it_counts(result),
        describe=describe,
        documents=lambda *cell: selections.in_cell(result, *codes[list(cell[order])]),
    )


def _how_it_counts(result: Result) -> str:
    if not result.evaluation.multi_label and result.model.predicted and result.model.predicted.at_most_one:
        return ""
    return _(
        "With several labels a document, a label that was found counts on the diagonal. A missed label counts once "
        "against each label wrongly given to that document, or against (no label) if there is none; a wrong label "
        "with nothing missed counts under gold (no label). So totals can exceed the numbers of documents."
    )


def _parents(result: Result) -> Ints:
    """By class code, with −1 for no label."""
    return np.r_[ancestors(result.classes, 1)[1], -1]


def _errors_by_parent(result: Result, confusion: Confusion) -> Table:
    parents = _parents(result)

    def kinds(gold: Ints, predicted: Ints) -> list[Bools]:
        unpaired, same_parent = (parents[gold] < 0) | (parents[predicted] < 0), parents[gold] == parents[predicted]
        return [(gold != predicted) & same_parent, ~same_parent & ~unpaired, unpaired]

    counts = np.array([confusion.counts[kind].sum() for kind in kinds(confusion.gold, confusion.predicted)])
    counts = counts if counts[2] else counts[:2]
    names = [_("Within a parent class"), _("Across parent classes"), _("Against no label")][: len(counts)]
    columns = [
        Column(_("Errors"), names, "text"),
        Column(_("Count"), counts, "count"),
        Column(_("Share"), ratio(counts, counts.sum()), "share", bar=True),
    ]
    return Table(
        "errors-by-parent",
        _("Errors within and across parents"),
        columns,
        _("Lines in the matrix part the parent classes."),
        lambda row, _column: selections.in_cells(result, names[row], lambda gold, given: kinds(gold, given)[row]),
    )
