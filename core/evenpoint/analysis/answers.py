"""How a language model's answers were read, and how much that matters."""

from evenpoint.analysis import selections
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.data.answers import AnswerRule
from evenpoint.data.finding import Finding

MOST_LISTED = 10  # of the unread answers
_OUTCOMES = {
    "one": N_("Those with several or none count as wrong."),
    "first": N_("Of several, the first counts."),
    "last": N_("Of several, the last counts."),
}
_RULES: dict[AnswerRule, str] = {
    "one": N_("{accuracy:.3f} if several counted as wrong"),
    "first": N_("{accuracy:.3f} if the first counted"),
    "last": N_("{accuracy:.3f} if the last counted"),
}


def accuracy_by_rule(result: Result) -> dict[AnswerRule, float]:
    """Under each way of reading answers that name several classes. In a multi-label task all of them count."""
    answers, evaluation = result.model.answers, result.evaluation
    if answers is None or evaluation.multi_label:
        return {}
    return {rule: float(answers.predicted(rule).equals(evaluation.gold).mean()) for rule in _RULES}


def unread_answers(result: Result) -> Finding | None:
    """The counts, if any answer does not name exactly one class."""
    if (answers := result.model.answers) is None:
        return None
    counts, multi_label = answers.counts(), result.evaluation.multi_label
    if not counts["none"] and (multi_label or not counts["several"]):
        return None
    text = _("Answers of {model} that name one class: {one:,}; several: {several:,}; none: {none:,}.")
    sentences = [text.format(model=result.name, **counts)]
    if not multi_label:
        sentences.append(_(_OUTCOMES[answers.rule if counts["several"] else "one"]))
    if counts["several"] and not multi_label:
        accuracies = accuracy_by_rule(result).items()
        others = [_(_RULES[rule]).format(accuracy=accuracy) for rule, accuracy in accuracies if rule != answers.rule]
        sentences.append(_("Accuracy would be {one}, and {other}.").format(one=others[0], other=others[1]))
    title = _("Answers that were not read as one class")
    documents = selections.of_result(result, title, lambda: answers.unread_rows(multi_label))
    return Finding("unread-answers", join_sentences(sentences), "warning", documents, result.name)
