"""The table of review queues."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import N_
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Subject
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.settings import ALL_SPLITS
from evenpoint.review import annotations, decisive, labelling, spot_check, suspects
from evenpoint.review.annotations import Annotations
from evenpoint.review.queue import Queue


@dataclass(frozen=True)
class QueueKind:
    """A row of the table of queues.

    `make` is given the analysis before any decision and the source corpus; or else the annotations.
    """

    title: str
    make: Callable[..., Queue]
    subject: Subject = "corpus"
    applies: Callable[[Corpus], bool] = lambda source: True


def _label_quality(analysis: Analysis) -> suspects.LabelQuality:
    """A wrong label is worth finding in the training documents too."""
    scope = replace(analysis.settings.scope, split=analysis.settings.split or ALL_SPLITS, tune_on=None)
    return analysis.cache(_judge_by_shown_models, analysis.within(scope).judged, analysis.settings.hidden_models)


def _judge_by_shown_models(evaluation: Evaluation, hidden: tuple[str, ...]) -> suspects.LabelQuality:
    shown = tuple(model for model in evaluation.models if model.name not in hidden)
    return suspects.LabelQuality(replace(evaluation, models=shown))


QUEUES = {
    labelling.KEY: QueueKind(
        N_("Unlabelled"),
        lambda analysis, source: labelling.unlabelled(analysis),
        applies=lambda source: not source.labelled.all(),
    ),
    suspects.KEY: QueueKind(
        N_("Likely wrong labels"), lambda analysis, source: suspects.suspects(_label_quality(analysis))
    ),
    decisive.KEY: QueueKind(
        N_("Could change the winner"), lambda analysis, source: decisive.decisive(analysis, _label_quality(analysis))
    ),
    spot_check.KEY: QueueKind(N_("Random sample"), lambda analysis, source: spot_check.spot_check(source)),
    annotations.KEY: QueueKind(N_("Annotators disagree"), Annotations.disagreements, "annotations"),
}
