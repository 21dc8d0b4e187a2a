"""Where a system does worst, in a sentence or two."""

from collections.abc import Sequence

import numpy as np

from evenpoint.analysis.requirements import Rule
from evenpoint.analysis.systems import System
from evenpoint.base.arrays import pair_keys
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.report.numbers import shown
from evenpoint.report.sections.requirements import precise

MOST_NAMED = 3


def weak_spots(system: System, rules: Sequence[Rule] = ()) -> str:
    """Its weakest classes and its worst confusion. Empty for a system without errors, or without labels."""
    f1, sentences = system.per_class("f1"), []
    judged = np.flatnonzero((system.support > 0) & system.members[0].included)
    weakest = [
        code
        for code in judged[np.argsort(f1[judged], kind="stable")][: min(MOST_NAMED, len(judged) // 2)]
        if f1[code] < 1
    ]
    if weakest:
        named = [f"{system.classes[code]} ({shown(precise(f1[code], rules))})" for code in weakest]
        sentences.append(
            _("By F1, {model} is weakest on {classes}.").format(model=system.name, classes=join_names(named))
        )
    if worst := worst_confusion(system):
        gold, predicted, count = worst
        text = _(
            "Its worst confusion: {count:,.0f} of the {documents:,.0f} {gold} documents are taken for {predicted}."
        )
        if len(system.runs) > 1:
            text = _(
                "Its worst confusion: on average, {count:,.1f} of the {documents:,.0f} {gold} documents "
                "are taken for {predicted}."
            )
        documents = np.mean([run.support[gold] for run in system.runs])
        sentences.append(
            text.format(
                count=count, documents=documents, gold=system.classes[gold], predicted=system.classes[predicted]
            )
        )
    return join_sentences(sentences)


def worst_confusion(system: System) -> tuple[int, int, float] | None:
    """The gold and the predicted class of the commonest error, and how often a run makes it."""
    if not (matrices := [member.confusion for member in system.members if member.confusion]):
        return None
    gold, predicted, counts = (
        np.concatenate([getattr(each, part) for each in matrices]) for part in ("gold", "predicted", "counts")
    )
    errors = (gold != predicted) & (np.maximum(gold, predicted) < len(system.classes))
    if not errors.any():
        return None
    cells, cell = np.unique(pair_keys(gold, predicted)[errors], return_inverse=True)
    totals = np.bincount(cell, counts[errors])
    return *divmod(int(cells[totals.argmax()]), 2**32), totals.max() / len(system.runs)
