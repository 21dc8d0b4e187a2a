"""The documents whose labels could change which model wins."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.review.queue import Advice, Queue, join_labels
from evenpoint.review.suspects import LabelQuality

KEY = "decisive"


def decisive(analysis: Analysis, quality: LabelQuality) -> Queue:
    """Where the leader and a rival answer differently: the closest rival's first, and of those the most doubtful.

    Documents that favour the leader and documents that favour the rival are treated alike, so that checking them
    leans neither way.
    """
    evaluation, metric = quality.evaluation, analysis.metric
    ranked = sorted(analysis.results, key=lambda result: -np.nan_to_num(result.value(metric), nan=-np.inf))
    if len(ranked) < 2:
        return Queue(KEY, np.empty(0, dtype=int), _("This queue needs the predictions of two models or more."))
    predicted = dict(zip((model.name for model in evaluation.models), quality.predictions, strict=True))
    leader = ranked[0]
    rival = np.zeros(len(evaluation), dtype=int)  # its place in the ranking; 0 where all answer like the leader
    for place in range(len(ranked) - 1, 0, -1):
        rival[~predicted[leader.name].equals(predicted[ranked[place].name])] = place
    doubt, judgement = np.zeros(len(evaluation)), np.full(len(evaluation), -1)
    doubt[quality.positions], judgement[quality.positions] = quality.doubt, np.arange(len(quality.positions))
    positions = np.flatnonzero((rival > 0) & np.isin(evaluation.rows, analysis.evaluation.rows))
    positions = positions[np.lexsort((-doubt[positions], rival[positions]))]
    positions = positions[np.sort(np.unique(evaluation.rows[positions], return_index=True)[1])]  # once across runs

    def advise(place: int) -> Advice:
        position = int(positions[place])
        other = ranked[rival[position]]
        first, second = (predicted[each.name].names(position, evaluation.classes) for each in (leader, other))
        reason = _("{leader} predicts “{first}”, but {rival} predicts “{second}”.").format(
            leader=leader.title, first=join_labels(first), rival=other.title, second=join_labels(second)
        )
        if judgement[position] < 0:
            return Advice(None, reason)
        gold = evaluation.gold.names(position, evaluation.classes)
        pooled = quality.advice(int(judgement[position])).suggested
        others = [labels for labels in (first, second) if labels != gold and (labels or evaluation.multi_label)]
        return Advice(pooled if pooled in others or not others else others[0], reason)

    about = _("{leader} leads {rival} on {metric}, {ahead:.3f} to {behind:.3f}. Here the models answer differently.")
    title, ahead, behind = metric.title(analysis.settings.beta), leader.value(metric), ranked[1].value(metric)
    about = about.format(leader=leader.title, rival=ranked[1].title, metric=title, ahead=ahead, behind=behind)
    if not len(positions):
        about = _("The models give the same answers, so no label can change which one wins.")
    return Queue(KEY, evaluation.rows[positions], about, advise)
