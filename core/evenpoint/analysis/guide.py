"""Which metric should I use? Advice that quotes the open data."""

from dataclasses import dataclass

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import Metric
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Evaluation
from evenpoint.metrics.balance import Balance
from evenpoint.metrics.counts import AVERAGED_RATES, AVERAGES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.figures import FIGURES, OVERALL_FIGURES


@dataclass(frozen=True)
class SuggestedMetric:
    """A metric to choose, and who leads on it."""

    metric: Metric
    beta: float
    leader: str | None
    value: float

    @property
    def title(self) -> str:
        return self.metric.title(self.beta)


@dataclass(frozen=True, eq=False)
class UseCase:
    """A situation that a user may be in, and the metrics that suit it."""

    code: str  # the same in every language
    situation: str
    reason: str
    options: tuple[SuggestedMetric, ...]
    suggested: bool = False  # by the data alone, with nothing known of its use


def advice(analysis: Analysis) -> list[UseCase]:
    evaluation = analysis.evaluation
    balance = Balance(evaluation.gold.per_class(len(evaluation.classes)), len(evaluation))
    small, large = _on_small_classes(evaluation, balance), _on_large_classes(evaluation, balance)
    accuracy, suits_accuracy = _on_accuracy(evaluation, balance), balance.balanced and not evaluation.multi_label
    systems = analysis.comparison.systems if analysis.comparison else []
    own = "macro" if evaluation.positive is None else None  # the positive class's, where there is one

    def option(figure: str, average: str | None = None, beta: float = analysis.settings.beta) -> SuggestedMetric:
        metric = Metric(figure, average)
        means = {each.name: float(each.mean(lambda run: run.with_beta(beta).value(metric))) for each in systems}
        values = {name: value for name, value in means.items() if not np.isnan(value)}
        leader = max(values, key=lambda name: metric.sign * values[name], default=None)
        return SuggestedMetric(metric, beta, leader, values[leader] if leader is not None else np.nan)

    answers = [
        UseCase(
            "misses-costly",
            _("Missing a case is costly"),
            _("As in screening. Recall is the share of cases found; F2 also minds false alarms a little."),
            (option("recall", own), option("f_beta", own, 2.0)),
        ),
        UseCase(
            "false-alarms-costly",
            _("False alarms are costly"),
            _("As with spam. Precision is the share of alarms that are right; F0.5 also minds misses a little."),
            (option("precision", own), option("f_beta", own, 0.5)),
        ),
        UseCase(
            "small-classes-matter", _("Small classes matter"), small, (option("f1", "macro"),), not balance.balanced
        ),
        UseCase("documents-alike", _("Every document counts alike"), large, (option("f1", "micro"),)),
        UseCase("classes-balanced", _("The classes are balanced"), accuracy, (option("accuracy"),), suits_accuracy),
    ]
    if analysis.settings.ordered:
        reason = _("On a scale, a near miss is better than a far one. Accuracy and F1 count both alike.")
        options = (option("quadratic_kappa"), option("mean_absolute_error"))
        answers.append(UseCase("classes-ordered", _("The classes are ordered"), reason, options, suggested=True))
    if any(result.ranking for result in analysis.results):
        reason = _("These judge the ranking by score. When positives are rare, AP shows faults that AUC hides.")
        options = (option("average_precision", own), option("roc_auc", own))
        answers.append(UseCase("threshold-open", _("The threshold is still open"), reason, options))
    return answers


def offered_metrics(analysis: Analysis) -> list[Metric]:
    """Those that the open models can be judged on, the present one among them."""
    evaluation, beta = analysis.evaluation, analysis.settings.beta
    rates = [rate for rate in ("f1", *AVERAGED_RATES) if rate != "f_beta" or beta != 1]
    has_labels = any(model.predicted for model in evaluation.models)
    figures = [*rates * has_labels, *list(CURVE_FIGURES) * any(model.scores for model in evaluation.models)]
    averages: list[str | None] = [*[None] * (evaluation.positive is not None), "macro", *AVERAGES]
    metrics = [Metric(figure, how) for how in averages for figure in figures]
    metrics = [each for each in metrics if each.figure != "f1_of_averages" or each.average in ("macro", "weighted")]
    overall = [Metric(name) for name in OVERALL_FIGURES if any(FIGURES[name].applies(r.task) for r in analysis.results)]
    return list(dict.fromkeys([*overall * has_labels, *metrics, analysis.metric]))


def offered_limits(analysis: Analysis) -> list[tuple[str, str]]:
    """The name and the title of each figure that a requirement can be about."""
    beta, results = analysis.settings.beta, analysis.results
    of_classes = ["recall", "precision", "f1"] * any(result.model.predicted for result in results)
    of_classes += ["roc_auc", "average_precision"] * any(result.ranking for result in results)
    offered = [(False, analysis.metric), *((True, Metric(figure)) for figure in of_classes)]
    offered += [(False, metric) for metric in offered_metrics(analysis)]
    offered += [(rule.each, rule.metric) for rule in analysis.rules]
    titles = {False: "{figure}", True: _("{figure} of each class")}
    limits = {"each_" * each + metric.name: titles[each].format(figure=metric.title(beta)) for each, metric in offered}
    return list(limits.items())


def _on_small_classes(evaluation: Evaluation, balance: Balance) -> str:
    smallest = int(np.argmin(np.where(balance.counts > 0, balance.counts, np.inf)))
    text = _(
        "A macro average gives every class the same say: “{smallest}” ({few:,}) as much as “{largest}” ({many:,})."
    )
    classes, counts = evaluation.classes, balance.counts
    largest = len(classes) - 1 - int(counts[::-1].argmax())  # another class, even if all are the same size
    return text.format(smallest=classes[smallest], few=counts[smallest], largest=classes[largest], many=counts[largest])


def _on_large_classes(evaluation: Evaluation, balance: Balance) -> str:
    text = _(
        "A micro average pools all decisions, so large classes decide: “{largest}” has {share:.0%} of the documents."
    )
    return text.format(largest=evaluation.classes[balance.counts.argmax()], share=balance.majority_accuracy)


def _on_accuracy(evaluation: Evaluation, balance: Balance) -> str:
    if evaluation.multi_label:
        return _("Accuracy does not suit several labels a document: it counts only exact matches.")
    text = _(
        "Accuracy flatters on this unbalanced corpus: always answering the largest class already gets {share:.0%}."
    )
    if balance.balanced:
        text = _("Accuracy is fair on this balanced corpus: always answering the largest class gets only {share:.0%}.")
    return text.format(share=balance.majority_accuracy)
