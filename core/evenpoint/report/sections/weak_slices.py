"""Why a model fails: the slices on which it is weak."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.checkup import reads_texts
from evenpoint.analysis.filtering import conditions_in_words
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_result
from evenpoint.analysis.weak_slices import weak_slices
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Column, Paragraph, Table


def weak_slices_blocks(result: Result, key: str = "weak-slices") -> list[Block]:
    """Nothing for a model without predicted labels, or where there is nothing to slice by."""
    evaluation, has_texts = result.evaluation, result.evaluation.corpus.texts is not None
    if result.right is None or not (has_texts or evaluation.columns or evaluation.corpus.columns):
        return []
    if has_texts and not reads_texts(evaluation, result.settings):
        return [Paragraph(key, not_searched(), "aside")]
    if not (slices := weak_slices(result)):
        text = _("No weak slice was found for {model}: no word, length or column value has more errors than chance.")
        return [Paragraph(key, text.format(model=result.title))]
    names = conditions_in_words(result.evaluation, [each.where for each in slices])
    sizes, failures, expected = np.array([(len(each.places), len(each.failed), each.expected) for each in slices]).T
    hint = _("The model's accuracy on all the documents of the same classes.")
    columns = [
        Column(_("Documents where"), names, "text", explain=lambda row: slices[row].where),
        Column(_("Documents"), sizes, "count"),
        Column(_("Errors"), failures, "count"),
        Column(_("Accuracy"), 1 - failures / sizes),
        Column(_("Usual for their classes"), 1 - expected / sizes, hint=hint),
    ]

    def documents(row: int, column: int) -> Selection:
        if column == 2:
            return of_result(result, _("Errors in {group}").format(group=names[row]), lambda: slices[row].failed)
        return of_result(result, names[row], lambda: slices[row].places)

    note = _("Found among all words, lengths and column values. At most about one such find in twenty is chance.")
    return [Table(key, _("Where {model} is weak").format(model=result.title), columns, note, documents)]


def weak_slices_tables(analysis: Analysis) -> list[Block]:
    """For the report: of the models that have any."""
    results = enumerate(analysis.in_detail.results, 1)
    blocks = (block for number, result in results for block in weak_slices_blocks(result, f"weak-slices-{number}"))
    return [block for block in blocks if isinstance(block, Table) or analysis.settings.explain]


def not_searched() -> str:
    return _(
        "This corpus is large, so its texts were not searched for near-duplicates or telling words. "
        "Tick “Check with the built-in model” on the Dataset tab, or add --explain."
    )
