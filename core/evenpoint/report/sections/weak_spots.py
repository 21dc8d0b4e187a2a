"""In a sentence or two: where a system does worst, and what was checked."""

from collections.abc import Sequence

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.checkup import check_up
from evenpoint.analysis.requirements import Rule
from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.base.arrays import pair_keys, run_starts
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.data.finding import Finding
from evenpoint.report.numbers import shown
from evenpoint.report.sections.requirements import precise

MOST_NAMED = 3


def weak_spots(system: System, rules: Sequence[Rule], found: Sequence[Finding]) -> str:
    """Its weakest classes, unless they are among what was `found`, and its worst confusion. Empty without errors."""
    f1, sentences = system.per_class("f1"), []
    weakest = weakest_classes(system)
    runs = [member.name for member in system.members]
    if weakest and not any(finding.code == "small-classes-fail" and finding.model in runs for finding in found):
        named = [f"{system.classes[code]} ({shown(precise(f1[code], rules))})" for code in weakest]
        sentences.append(_("The weakest classes, by F1: {classes}.").format(classes=join_names(named)))
    if worst := worst_confusion(system):
        gold, predicted, count = worst
        text = _(
            "The worst confusion: {count:,.0f} of the {documents:,.0f} “{gold}” documents are taken for “{predicted}”."
        )
        if len(system.runs) > 1:
            text = _(
                "The worst confusion: on average, {count:,.1f} of the {documents:,.0f} “{gold}” documents "
                "are taken for “{predicted}”."
            )
        documents = np.mean([run.support[gold] for run in system.runs])
        names = {"gold": system.classes[gold], "predicted": system.classes[predicted]}
        sentences.append(text.format(count=count, documents=documents, **names))
    return join_sentences(sentences)


def weakest_classes(system: System) -> list[int]:
    f1, judged = system.per_class("f1"), np.flatnonzero((system.support > 0) & system.members[0].included)
    weakest = judged[np.argsort(f1[judged], kind="stable")][: min(MOST_NAMED, len(judged) // 2)]
    return [code for code in weakest.tolist() if f1[code] < 1]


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
    cells = pair_keys(gold, predicted)[errors]
    order = cells.argsort(kind="stable")  # which merges the matrices, as each is sorted already
    starts = np.flatnonzero(run_starts(cells[order]))
    totals = np.add.reduceat(counts[errors][order], starts)
    return *divmod(int(cells[order[starts[totals.argmax()]]]), 2**32), totals.max() / len(system.runs)


def nothing_found(analysis: Analysis, only: Result | None = None, besides: bool = False) -> str:
    """Names the checks that could be made, so that no other is taken to have passed. `besides` a fault just named."""
    corpus, results = analysis.dataset.corpus, [only] if only else analysis.results
    has_labels, has_texts = any(result.counts for result in results), corpus.texts is not None
    has_splits = {"train", "test"} <= set(corpus.split_names)
    checks = {
        _("how the files were read"): True,
        _("one text with different labels"): has_texts,
        _("test texts copied from training"): has_texts and has_splits,
        _("near-duplicates of them"): has_splits and bool((checkup := check_up(analysis)) and checkup.near_leaks),
        _("mistyped classes"): True,
        _("the lead over always answering the largest class"): has_labels and not corpus.multi_label,
        _("the gap between large and small classes"): has_labels,
        _("classes that are unknown or never predicted"): has_labels,
        _("scores that are absent or run the wrong way"): any(result.ranking for result in results),
    }
    made = [check for check, applies in checks.items() if applies]
    text = _("No problem found. Checked: {checks}.")
    if besides or not all(outcome.met for outcome in analysis.outcomes):
        text = _("No other problem found. Checked: {checks}.")
    return text.format(checks=_("; ").join(made))
