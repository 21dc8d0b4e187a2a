"""Evaluations made straight from arrays, for tests and simulations."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ScoreColumn, Scores
from evenpoint.data.settings import Settings


def labels(given):
    """From a code per document, or from a matrix of documents by classes."""
    given = np.asarray(given)
    return Labels.from_codes(given) if given.ndim == 1 else Labels.from_pairs(len(given), *np.nonzero(given))


def model(name, predicted=None, scores=None):
    """`scores` is a matrix of documents by classes, NaN where absent; or the second of two classes' alone."""
    if scores is not None:
        scores = np.asarray(scores, dtype=float)
        if scores.ndim == 1:
            column = ScoreColumn.from_dense(scores)
            columns = {0: column.reversed(Scores(len(scores), {1: column}).are_probabilities), 1: column}
        else:
            columns = {code: ScoreColumn.from_dense(values.copy()) for code, values in enumerate(scores.T)}
        scores = Scores(len(scores), columns)
    return Model(name, None if predicted is None else labels(predicted), scores)


def evaluation(gold, *models, classes=None, **of_corpus):
    gold = np.asarray(gold)
    multi_label = gold.ndim == 2
    names = tuple(f"c{code}" for code in range(classes or (gold.shape[1] if multi_label else gold.max() + 1)))
    corpus = Corpus("invented", names, labels(gold), multi_label, **of_corpus)
    return Evaluation(corpus, np.arange(len(gold)), names, models, 1 if len(names) == 2 and not multi_label else None)


def analysis(gold, *models, **settings):
    return Analysis(evaluation(gold, *models), Settings(**settings))


def classifier(name, gold, skill, random, digits=3):
    """A model with probabilities, whose `skill` is how many standard deviations the gold classes stand out."""
    truth = gold if gold.ndim == 2 else np.eye(gold.max() + 1)[gold]
    evidence = np.exp(skill * truth + random.normal(size=truth.shape))
    if gold.ndim == 2:
        scores = (evidence / (evidence + np.exp(skill / 2))).round(digits)
        return model(name, scores >= 0.5, scores)
    scores = (evidence / evidence.sum(axis=1, keepdims=True)).round(digits)
    return model(name, scores.argmax(axis=1), scores)


def matrix(scores):
    """A model's scores as documents by classes."""
    return np.column_stack([scores.column(code).dense(scores.documents) for code in sorted(scores.columns)])
