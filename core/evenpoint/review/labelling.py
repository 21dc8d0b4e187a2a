"""Queues without an order of their own: the unlabelled documents, and any list. The models suggest their classes."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.edits import Names
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Advice, Queue, join_labels, name_with_chance

KEY, LISTED = "unlabelled", "documents"
MOST_LIKELY = 9  # a digit each
MOST_RANKED = 2_000  # classes; reading more scores for one document would hold the card up


def unlabelled(analysis: Analysis) -> Queue:
    corpus = analysis.loaded.corpus
    rows = np.flatnonzero(corpus.kept & ~corpus.labelled)
    about = _("The documents that have no label yet.") if len(rows) else _("Every document has a label.")
    return Queue(KEY, rows, about, _advise(analysis, rows))


def queue_of(rows: Ints, title: str, corrections: Corrections, analysis: Analysis) -> Queue:
    """These documents in this order, whatever was decided on them before."""
    rows = pd.unique(rows[~corrections.replay.dropped[rows]])
    about = _("The documents of the list, in its order.")
    return Queue(LISTED, rows, about, _advise(analysis, rows), len(corrections.history), title)


def likely_classes(analysis: Analysis, row: int) -> Names:
    return _advise(analysis, np.array([row]))(0).likely


def _advise(analysis: Analysis, rows: Ints) -> Callable[[int], Advice]:
    """By the first shown model that has a prediction, else by the built-in one, else by the classes' sizes."""
    evaluation, corpus = analysis.loaded, analysis.loaded.corpus
    commonest = np.argsort(-corpus.class_sizes, kind="stable")[:MOST_LIKELY]
    unadvised = Advice(likely=tuple(corpus.classes[code] for code in commonest))
    hidden = analysis.settings.hidden_models
    models = [model for model in evaluation.models if not (model.built_in or model.name in hidden)]

    def advise(place: int) -> Advice:
        row = int(rows[place])
        position = int(np.searchsorted(evaluation.rows, np.array(row, dtype=evaluation.rows.dtype)))
        for model in models if row in evaluation.rows[position : position + 1] else ():
            if model.absent is None or not model.absent[position]:
                return _prediction(evaluation, model, position)
        return _prediction(evaluation, evaluation.cross_validated, row) if evaluation.cross_validated else unadvised

    return advise


def _prediction(evaluation: Evaluation, model: Model, position: int) -> Advice:
    likely = codes = model.predicted.of(position).tolist() if model.predicted else []
    if model.scores and len(model.scores.columns) <= MOST_RANKED:
        scores = {code: float(column.at(np.array([position]))[0]) for code, column in model.scores.columns.items()}
        likely = [*codes, *(code for code in sorted(scores, key=lambda code: -scores[code]) if scores[code] > -np.inf)]
    # What only a user's model says is no class to give.
    known = len(evaluation.classes if model.built_in else evaluation.corpus.classes)
    suggested, first = (
        tuple(evaluation.classes[code] for code in dict.fromkeys(each) if code < known) for each in (codes, likely)
    )
    sentence = ngettext("{models} predicts “{label}”.", "{models} predict “{label}”.", 1)
    reason = sentence.format(models=name_with_chance(model, position, codes), label=join_labels(suggested))
    return Advice(suggested or None, reason if suggested else "", first[:MOST_LIKELY])
