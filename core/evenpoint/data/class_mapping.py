"""Renaming, merging and rolling up the classes of an evaluation, which are all one mapping."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.spelling import folded
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.positive import conventional, rarer
from evenpoint.data.scores import ScoreColumn, Scores


def map_classes(evaluation: Evaluation, corpus: Corpus, mapping: Mapping[str, str]) -> Evaluation:
    """The models' predictions under the classes' new names, for a `corpus` that has those already."""
    names = [mapping.get(name, name) for name in evaluation.classes]
    predicted = names if evaluation.models or evaluation.cross_validated else []
    classes = tuple(dict.fromkeys((*corpus.classes, *predicted)))
    if classes == evaluation.classes == tuple(names) and corpus.classes == evaluation.corpus.classes:
        return replace(evaluation, corpus=corpus)
    code_of = {name: code for code, name in enumerate(classes)}
    codes = np.array([code_of.get(name, -1) for name in names], dtype=np.int32)
    if evaluation.positive is not None and set(codes[:2].tolist()) == {0, 1}:
        positive: int | None = int(codes[evaluation.positive])
    else:
        positive = _positive(corpus, evaluation.chosen_positive)
    models = tuple(map_model(model, codes, corpus.multi_label) for model in evaluation.models)
    opinion = evaluation.cross_validated and map_model(evaluation.cross_validated, codes, corpus.multi_label)
    return replace(
        evaluation, corpus=corpus, classes=classes, models=models, positive=positive, cross_validated=opinion
    )


def map_model(model: Model, codes: Ints, multi_label: bool) -> Model:
    """Each class's code replaced by `codes[code]`. Classes may merge, or vanish as −1."""
    kept = {code: value for code, value in model.thresholds.items() if np.count_nonzero(codes == codes[code]) == 1}
    return replace(
        model,
        predicted=model.predicted and model.predicted.recoded(codes),
        scores=model.scores and _merge_scores(model.scores, codes, exclusive=not multi_label),
        thresholds={int(codes[code]): value for code, value in kept.items() if codes[code] >= 0},
        answers=model.answers and model.answers.recoded(codes),
    )


def _positive(corpus: Corpus, chosen: str | None) -> int | None:
    if len(corpus.classes) != 2 or corpus.multi_label:
        return None
    named = [code for code, name in enumerate(corpus.classes) if chosen and folded(name) == folded(chosen)]
    return next(code for code in (*named, conventional(corpus.classes), rarer(corpus)) if code is not None)


def _merge_scores(scores: Scores, codes: Ints, exclusive: bool) -> Scores:
    """A merged class's score: the sum of its parts' probabilities where they exclude each other, else their best."""
    merge = np.add if exclusive and scores.are_probabilities else np.maximum
    parts = defaultdict(list)
    for code, column in sorted(scores.columns.items()):
        parts[int(codes[code])].append(column)

    def merged(columns: list[ScoreColumn]) -> ScoreColumn:
        values = np.full(scores.documents, np.nan)
        for column in columns:
            rows = column.index
            values[rows] = np.where(np.isnan(values[rows]), column.values, merge(values[rows], column.values))
        return ScoreColumn.from_dense(values)

    columns = {code: merged(each) if len(each) > 1 else each[0] for code, each in sorted(parts.items()) if code >= 0}
    return Scores(scores.documents, columns)
