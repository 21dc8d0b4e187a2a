"""What the figures mean, in plain sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.answers import unread_answers
from evenpoint.analysis.checkup import check_up
from evenpoint.analysis.dataset import Dataset
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import in_any_class
from evenpoint.analysis.verdict import decision_findings
from evenpoint.base.arrays import Bools
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.finding import Finding, Selection

NEAR_MAJORITY = 0.02
WIDE_GAP = 0.1
INVERTED_AUC = 0.4
MOST_PILES = 3
_SEVERITIES = ("serious", "warning", "info")


def findings(analysis: Analysis, only: Result | None = None) -> list[Finding]:
    """Most serious first. About the corpus, and about every model or `only` one."""
    found = list(analysis.evaluation.findings)  # a doubt about the reading comes before what follows from it
    found += [finding for result in ([only] if only else analysis.results) for finding in _of_model(result)]
    found += [*decision_findings(analysis), *_of_audit(analysis.dataset), *_of_checkup(analysis)]
    found += reading_findings(analysis.dataset)
    return _sort_by_severity(finding for finding in found if not only or finding.model in (None, only.name))


def reading_findings(dataset: Dataset) -> list[Finding]:
    """What reading the corpus showed."""
    texts = dataset.corpus.texts
    return _sort_by_severity([*(() if texts is None else texts.findings()), *dataset.corpus.findings])


def _sort_by_severity(found: Iterable[Finding]) -> list[Finding]:
    return sorted(found, key=lambda finding: _SEVERITIES.index(finding.severity))


def _of_audit(dataset: Dataset) -> Iterator[Finding]:
    if dataset.typos:
        classes, slip = dataset.corpus.classes, _("“{typo}” for “{meant}”")
        slips = join_names([slip.format(typo=classes[typo], meant=classes[meant]) for typo, meant in dataset.typos])
        text = ngettext(
            "A rare class looks like a typing slip: {slips}.",
            "Some rare classes look like typing slips: {slips}.",
            len(dataset.typos),
        )
        documents = Selection(_("Mistyped classes"), lambda: dataset.mistyped, remedy="typos")
        yield Finding("class-name-typo", text.format(slips=slips), "warning", documents)
    if (audit := dataset.audit) is None:
        return
    if count := len(audit.leaked):
        text = ngettext(
            "{count:,} test document is a copy of a training document, which makes test figures look better.",
            "{count:,} test documents are copies of training documents, which makes test figures look better.",
            count,
        )
        documents = Selection(_("Leaked from training"), lambda: audit.leaked, remedy="leaks")
        yield Finding("duplicates-across-splits", text.format(count=count), "warning", documents)
    if count := audit.distinct(audit.conflicting):
        text = ngettext(
            "{count:,} text appears more than once with different labels, so no model can get every copy right.",
            "{count:,} texts appear more than once with different labels, so no model can get every copy right.",
            count,
        )
        documents = Selection(_("One text, different labels"), lambda: audit.conflicting, remedy="conflicts")
        yield Finding("conflicting-duplicates", text.format(count=count), "warning", documents)


def _of_checkup(analysis: Analysis) -> Iterator[Finding]:
    if (audit := analysis.dataset.audit) is None:
        return
    if (checkup := check_up(analysis)) is None:
        text = _("This corpus is large, so its texts were not searched for near-duplicates or telling words.")
        yield Finding("texts-not-searched", text, "info")
        return
    if (leaks := checkup.near_leaks) and (count := len(leaks.rows)) > len(audit.leaked):
        text = ngettext(
            "{count:,} test document is nearly the same as a training document.",
            "{count:,} test documents are the same or nearly the same as a training document.",
            count,
        )
        documents = Selection(_("Near-duplicates of training texts"), leaks.rows.copy, remedy="near-leaks")
        yield Finding("near-duplicates-across-splits", text.format(count=count), "warning", documents)
    for pile in checkup.piles[:MOST_PILES]:
        facts = {"condition": checkup.in_words(pile), "doubted": len(pile.failed), "count": len(pile.places)}
        text = _(
            "Wrong labels seem to pile up where {condition}: the built-in model doubts {doubted:,} of {count:,}, "
            "and {expected:,.0f} would be usual."
        ).format(expected=pile.expected, **facts)
        documents = Selection(_("Doubted labels where {condition}").format(**facts), pile.failed.copy)
        yield Finding("wrong-labels-pile-up", text, "warning", documents)


def _of_model(result: Result) -> Iterator[Finding]:
    of_labels = (_near_majority, _micro_against_macro, _never_predicted, _unknown_label)
    checks = (unread_answers, _inverted_scores, *of_labels, _partial_scores)
    return (finding for check in checks if (finding := check(result)))


def _near_majority(result: Result) -> Finding | None:
    if result.counts is None or result.evaluation.multi_label:
        return None
    largest = int(result.support.argmax())
    accuracy, baseline = result.overall["accuracy"], result.support[largest] / len(result.evaluation)
    if _gap(accuracy, baseline) > NEAR_MAJORITY:
        return None
    text = _(
        "{model} has an accuracy of {accuracy:.3f}, but always answering “{name}” would score {baseline:.3f}. "
        "Accuracy shows no skill here."
    ).format(model=result.title, accuracy=accuracy, name=result.classes[largest], baseline=baseline)
    return Finding("accuracy-near-majority", text, "serious", selections.errors(result), result.name)


def _micro_against_macro(result: Result) -> Finding | None:
    micro, macro = result.average("micro", "f1"), result.average("macro", "f1")
    if not abs(_gap(micro, macro)) >= WIDE_GAP:
        return None
    weak = (result.per_class("f1") < max(micro, macro)) & (result.support > 0) & result.included
    if micro > macro:
        code, blame = "small-classes-fail", result.per_class("f1")
        text = _("{model} fails on small classes: macro F1 is {macro:.3f}, micro F1 {micro:.3f}. Weakest: {names}.")
    else:
        code, blame = "large-classes-fail", -result.support * (1 - result.per_class("f1"))
        text = _("{model} fails on large classes: micro F1 is {micro:.3f}, macro F1 {macro:.3f}. Costliest: {names}.")
    worst = np.flatnonzero(weak)[np.argsort(blame[weak], kind="stable")[:3]]
    names, among = join_names([result.classes[code] for code in worst]), np.isin(np.arange(len(weak)), worst)
    title = _("Errors in {names}").format(names=names)
    documents = selections.errors(result, lambda: in_any_class(result.evaluation.gold, among), title)
    text = text.format(model=result.title, micro=micro, macro=macro, names=names)
    return Finding(code, text, "warning", documents, result.name)


def _never_predicted(result: Result) -> Finding | None:
    if result.counts is None or not (never := (result.support > 0) & (result.counts.predicted == 0)).any():
        return None
    text = ngettext(
        "{model} never predicts the class {names}.", "{model} never predicts {count:,} classes: {names}.", never.sum()
    ).format(model=result.title, count=never.sum(), names=_names(result, never))
    title = _("In classes that are never predicted")
    documents = selections.of_result(result, title, lambda: in_any_class(result.evaluation.gold, never))
    return Finding("never-predicted", text, "warning", documents, result.name)


def _unknown_label(result: Result) -> Finding | None:
    if result.counts is None or (predicted := result.model.predicted) is None:
        return None
    unknown = result.counts.predicted > 0
    unknown[: len(result.evaluation.corpus.classes)] = False
    if not (count := int(result.counts.predicted[unknown].sum())):
        return None
    text = ngettext(
        "{count:,} prediction of {model} is no class of the corpus, and counts as wrong: {names}.",
        "{count:,} predictions of {model} are no class of the corpus, and count as wrong: {names}.",
        count,
    ).format(model=result.title, count=count, names=_names(result, unknown))
    title = _("Predicted as no class of the corpus")
    documents = selections.of_result(result, title, lambda: in_any_class(predicted, unknown))
    return Finding("unknown-label", text, "warning", documents, result.name)


def _inverted_scores(result: Result) -> Finding | None:
    if not (auc := result.value(result.own("roc_auc"))) < INVERTED_AUC:
        return None
    text = _(
        "{model} has an AUC of {auc:.3f}, worse than guessing. Its scores may run the wrong way, "
        "or belong to another class."
    ).format(model=result.title, auc=auc)
    return Finding("inverted-scores", text, "serious", model=result.name)


def _partial_scores(result: Result) -> Finding | None:
    if (scores := result.model.scores) is None:
        return None
    needed = {*np.flatnonzero(result.support).tolist(), *scores.columns}
    given, possible = sum(len(column.ranking) for column in scores.columns.values()), len(needed) * scores.documents
    if given == possible:
        return None
    text = _("{model} gives {given:,} of {possible:,} scores. In its curves, the absent ones tie in last place.")
    if given == scores.documents and len(needed) > 2 and scores.top().per_document.all():
        text = _("{model} gives a score only for its top class. In its curves, the other classes tie in last place.")
    text = text.format(model=result.title, given=given, possible=possible)
    return Finding("partial-scores", text, "info", model=result.name)


def _gap(one: float, other: float) -> float:
    """Rounded, so that 0.92 − 0.9 is 0.02."""
    return round(one - other, 12)


def _names(result: Result, which: Bools) -> str:
    return join_names([result.classes[code] for code in np.flatnonzero(which)])
