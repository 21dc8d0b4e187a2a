"""The documents behind each kind of count."""

from collections.abc import Callable

import numpy as np

from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import N_, _
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import EvaluatedSelection
from evenpoint.data.finding import Selection
from evenpoint.data.labels import Labels
from evenpoint.data.splits import split_title
from evenpoint.metrics.confusion import entries

# For each part of a class's table: whether its documents are gold, whether they are predicted, and its title.
PARTS = {
    "tp": (True, True, N_("{name}: true positives")),
    "fp": (False, True, N_("{name}: false positives")),
    "fn": (True, False, N_("{name}: false negatives")),
    "tn": (False, False, N_("{name}: true negatives")),
    "gold": (True, None, N_("Gold {name}")),
    "predicted": (None, True, N_("Predicted {name}")),
}


def label_name(classes: tuple[str, ...], code: int) -> str:
    return classes[code] if code < len(classes) else _("(no label)")


def label_names(classes: tuple[str, ...], codes: Ints) -> list[str]:
    names = np.array([*classes, label_name(classes, len(classes))], dtype=object)
    return list(names[codes])


def in_class(corpus: Corpus, code: int, split: str | None = None, among: Bools | None = None) -> Selection:
    name = corpus.classes[code]

    def find() -> Ints:
        members = corpus.gold.members(code)
        members = members if split is None else members[corpus.in_split(split)[members]]
        return members if among is None else members[among[members]]

    title = _("Gold {name}") if split is None else _("Gold {name}, in {split}")
    return Selection(title.format(name=name, split=split_title(split or "")), find, label=name)


def of_result(result: Result, title: str, which: Callable[[], Bools | Ints], label: str | None = None) -> Selection:
    """Some of the evaluated documents, given by their places in the evaluation."""
    evaluation = result.evaluation

    def places() -> Ints:
        return np.arange(len(evaluation))[which()]

    return EvaluatedSelection(
        title, lambda: evaluation.rows[which()], result.name, label, evaluation=evaluation, places=places
    )


def part_of_class(result: Result, code: int, part: str) -> Selection:
    is_gold, is_predicted, title = PARTS[part]

    def which() -> Bools:
        keep = np.ones(len(result.evaluation), dtype=bool)
        for wanted, labels in ((is_gold, result.evaluation.gold), (is_predicted, _predicted(result))):
            if wanted is not None:
                keep &= labels.has(code) == wanted
        return keep

    return of_result(result, _(title).format(name=result.classes[code]), which, result.classes[code])


def in_cells(result: Result, title: str, wanted: Callable[[Ints, Ints], Bools]) -> Selection:
    """Of the confusion matrix. `wanted` is given gold and predicted codes."""

    def which() -> Bools:
        rows, gold, predicted = entries(result.evaluation.gold, _predicted(result), len(result.classes))
        return np.bincount(rows[wanted(gold, predicted)], minlength=len(result.evaluation)) > 0

    return of_result(result, title, which)


def in_cell(result: Result, gold: int, predicted: int) -> Selection:
    row, column = label_name(result.classes, gold), label_name(result.classes, predicted)
    title = _("Gold {gold}, predicted {predicted}").format(gold=row, predicted=column)
    return in_cells(result, title, lambda golds, predictions: (golds == gold) & (predictions == predicted))


def errors(result: Result, among: Callable[[], Bools] | None = None, title: str = "") -> Selection:
    def which() -> Bools:
        wrong = ~result.evaluation.gold.equals(_predicted(result))
        return wrong & among() if among else wrong

    return of_result(result, title or _("Errors of {model}").format(model=result.title), which)


def of_group(result: Result, name: str, only_errors: bool) -> Selection:
    """The documents of a group's or a slice's own result. Without predicted labels, there are no errors to keep to."""
    if only_errors and result.counts:
        return errors(result, title=_("Errors in {group}").format(group=name))
    return of_result(result, name, lambda: np.arange(len(result.evaluation)))


def in_any_class(labels: Labels, classes: Bools) -> Bools:
    return labels.where(classes[labels.codes]).per_document > 0


def of_corpus(title: str, rows: Ints) -> Selection:
    return Selection(title, lambda: rows)


def _predicted(result: Result) -> Labels:
    return result.model.predicted or Labels.from_pairs(len(result.evaluation), [], [])
