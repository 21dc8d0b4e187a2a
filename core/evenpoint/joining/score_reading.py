"""What scores say when they come without a class or without a predicted label, and which class is the positive one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import LEVEL_SEPARATOR, folded
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Model
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.positive import OPPOSITES, conventional, rarer
from evenpoint.data.scores import PROBABILITY_SLACK, ScoreColumn, Scores
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining.predictions import RawModel


def positive_class(
    corpus: Corpus, vocabulary: Vocabulary, models: Sequence[RawModel], chosen: str | None
) -> int | None:
    """None unless the task has two classes. If only one is known, its opposite joins the vocabulary."""
    names = vocabulary.names
    with_lone_score = [model for model in models if model.lone is not None]
    if len(names) == 1 and not corpus.multi_label and with_lone_score:
        opposites = OPPOSITES | {negative: positive for positive, negative in OPPOSITES.items()}
        other = chosen if chosen and vocabulary.code(chosen) is None else opposites.get(folded(names[0]), "")
        vocabulary.learn([other])
    two_classes = not corpus.multi_label and (len(corpus.classes) == 2 or len(names) == 2)
    if chosen is not None:
        code = vocabulary.code(chosen)
        if two_classes and code in (0, 1):
            return code
        parents = {folded(name).partition(LEVEL_SEPARATOR)[0] for name in names if LEVEL_SEPARATOR in name}
        if folded(chosen) not in parents and (two_classes or code is None):
            cause = _("“{label}” cannot be the positive class: {corpus} has {classes}.")
            raise Refusal(
                cause.format(label=chosen, corpus=corpus.name, classes=join_names(corpus.classes)),
                _("Name one of them with --positive."),
                Question("positive", choices=tuple(names[:2]) if two_classes else ()),
            )
    if not two_classes:
        return None
    scored = [model.scores.columns for model in models if model.scores]
    owners = {code for columns in scored if len(columns) == 1 for code in columns}
    if len(owners) == 1 and owners <= {0, 1}:
        return owners.pop()
    if (code := conventional(names)) is not None:
        return code
    reproducing = {_owner_by_threshold(model) for model in with_lone_score if not _is_confidence(model)}
    if len(reproducing) == 1 and None not in reproducing:
        return reproducing.pop()
    return rarer(corpus)


def _labels_and_scores(model: RawModel) -> tuple[Ints, Floats]:
    """The predicted classes and lone scores of the documents that have both."""
    if model.predicted is None or model.lone is None:
        return np.arange(0), np.empty(0)
    both = (model.predicted.single != NO_LABEL) & ~np.isnan(model.lone)
    return model.predicted.single[both], model.lone[both]


def _is_confidence(model: RawModel) -> bool:
    scores = _labels_and_scores(model)[1]
    return len(scores) > 0 and scores.min() >= 0.5 and scores.max() <= 1 + PROBABILITY_SLACK


def _reproduces(model: RawModel, owner: int) -> bool:
    """Whether some threshold on the lone score, as this class's, gives the predictions."""
    codes, scores = _labels_and_scores(model)
    lowest, highest = scores[codes == owner].min(initial=np.inf), scores[codes == 1 - owner].max(initial=-np.inf)
    # Rounding can put scores of both classes on the threshold itself.
    return len(scores) > 0 and (lowest > highest or (lowest == highest and scores.min() < lowest < scores.max()))


def _owner_by_threshold(model: RawModel) -> int | None:
    owners = [code for code in (0, 1) if _reproduces(model, code)]
    return owners[0] if len(owners) == 1 else None


def build_model(
    model: RawModel, file: Path, corpus: Corpus, vocabulary: Vocabulary, positive: int | None, chosen: str | None
) -> Model:
    """A model with its scores tied to classes, and with predicted labels wherever the scores give them."""
    predicted, scores, thresholds = model.predicted, model.scores, {}
    if model.lone is not None and scores is None:
        scores = _assign_lone_score(model, model.lone, file, vocabulary, positive, chosen)
    if scores is None:
        return Model(model.name, predicted)
    threshold = scores.natural_threshold if predicted is None else None
    if predicted is None and corpus.multi_label and threshold is not None:
        thresholds = dict.fromkeys(scores.columns, threshold)
        predicted = scores.reaching(thresholds)
    elif predicted is None and not corpus.multi_label and len(scores.columns) > 1:
        predicted = scores.top()
    if positive is not None and scores.columns.keys() <= {0, 1}:
        owner = next(iter(scores.columns))
        if predicted is None and threshold is not None:
            values = scores.column(owner).dense(scores.documents)
            codes = np.where(values >= threshold, owner, 1 - owner)
            predicted = Labels.from_codes(np.where(np.isfinite(values), codes, NO_LABEL))
            thresholds = {owner: threshold}
        scores = _of_both_classes(scores)
    return Model(model.name, predicted, scores, thresholds)


def _of_both_classes(scores: Scores) -> Scores:
    """One class's score says the other's, also where each document has only its top score."""
    if len(scores.columns) == 1:
        ((code, column),) = scores.columns.items()
        both = {code: column, 1 - code: column.reversed(scores.are_probabilities)}
        return replace(scores, columns={0: both[0], 1: both[1]})
    given = sum(len(scores.column(code).ranking) for code in (0, 1))
    if not scores.are_probabilities or scores.bounds[0] < 0.5 or given > scores.documents:
        return scores
    first, second = (scores.column(code).dense(scores.documents) for code in (0, 1))
    values = np.where(np.isfinite(second), second, np.where(np.isfinite(first), 1 - first, np.nan))
    return _of_both_classes(replace(scores, columns={1: ScoreColumn.from_dense(values)}))


def _assign_lone_score(
    model: RawModel, lone: Floats, file: Path, vocabulary: Vocabulary, positive: int | None, chosen: str | None
) -> Scores | None:
    """Whose score a lone one is."""
    names, documents = vocabulary.names, len(lone)
    if model.predicted is not None and (positive is None or _is_confidence(model)):
        if not model.predicted.at_most_one:
            return None
        top = model.predicted
        scores = Scores.from_triples(documents, top.rows, top.codes, lone[top.rows])
        if positive is not None:  # an answer that is neither class says nothing about them
            scores = replace(scores, columns={code: column for code, column in scores.columns.items() if code < 2})
        return scores if scores.columns else None
    if positive is None:
        if chosen is not None and (code := vocabulary.code(chosen)) is not None:
            return Scores(documents, {code: ScoreColumn.from_dense(lone)})
        cause = _("{file} has one score a document, and nothing says which of the classes {classes} it is for.")
        raise Refusal(
            cause.format(file=file, classes=join_names(names)),
            _("Name the class with --positive, or the column of predicted labels with --predicted."),
            Question("positive", file, tuple(names)),
        )
    settled = conventional(names) == positive
    if model.predicted is not None:
        settled = _reproduces(model, positive) and (settled or not _reproduces(model, 1 - positive))
    if chosen is None and not settled:
        cause = _("{file}: nothing says whether a high score means “{first}” or “{second}”.")
        raise Refusal(
            cause.format(file=file, first=names[0], second=names[1]),
            _("Name the class with --positive."),
            Question("positive", file, tuple(names[:2])),
        )
    return Scores(documents, {positive: ScoreColumn.from_dense(lone)})
