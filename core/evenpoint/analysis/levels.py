"""Classes written `parent>child`, and rolling them up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.spelling import LEVEL_SEPARATOR, folded
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.positive import conventional, rarer
from evenpoint.data.scores import ScoreColumn, Scores


def depth(classes: Sequence[str]) -> int:
    return max((len(_parts(name)) for name in classes), default=1)


def ancestors(classes: Sequence[str], level: int) -> tuple[tuple[str, ...], Ints]:
    """The classes at this level, and for each of `classes` the code of the one it falls under."""
    codes: dict[str, int] = {}
    under = [codes.setdefault(LEVEL_SEPARATOR.join(_parts(name)[:level]).strip(), len(codes)) for name in classes]
    return tuple(codes), np.array(under, dtype=np.int32)


def roll_up(evaluation: Evaluation, level: int) -> Evaluation:
    corpus = evaluation.corpus
    if level >= depth(evaluation.classes):
        return evaluation
    classes, under = ancestors(evaluation.classes, level)
    corpus = replace(corpus, classes=ancestors(corpus.classes, level)[0], gold=corpus.gold.recoded(under))

    def rolled(model: Model) -> Model:
        scores = model.scores and _merged(model.scores, under, exclusive=not corpus.multi_label)
        return replace(
            model, predicted=model.predicted and model.predicted.recoded(under), scores=scores, thresholds={}
        )

    models, positive = tuple(map(rolled, evaluation.models)), _positive(corpus, evaluation.chosen_positive)
    return replace(evaluation, corpus=corpus, classes=classes, models=models, positive=positive)


def _positive(corpus: Corpus, chosen: str | None) -> int | None:
    if len(corpus.classes) != 2 or corpus.multi_label:
        return None
    named = [code for code, name in enumerate(corpus.classes) if chosen and folded(name) == folded(chosen)]
    return next(code for code in (*named, conventional(corpus.classes), rarer(corpus)) if code is not None)


def _parts(name: str) -> list[str]:
    """A name such as `>50K` has no levels."""
    parts = name.split(LEVEL_SEPARATOR)
    return parts if all(part.strip() for part in parts) else [name]


def _merged(scores: Scores, under: Ints, exclusive: bool) -> Scores:
    """A parent's score: the sum of its children's probabilities where they exclude each other, else their best."""
    merge = np.add if exclusive and scores.are_probabilities else np.maximum
    children = defaultdict(list)
    for code, column in sorted(scores.columns.items()):
        children[int(under[code])].append(column)

    def parent(columns: list[ScoreColumn]) -> ScoreColumn:
        values = np.full(scores.documents, np.nan)
        for column in columns:
            rows = slice(None) if column.rows is None else column.rows
            values[rows] = np.where(np.isnan(values[rows]), column.values, merge(values[rows], column.values))
        return ScoreColumn.from_dense(values)

    return Scores(scores.documents, {code: parent(columns) for code, columns in children.items()})
