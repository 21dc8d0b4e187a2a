"""Scoring every document with learners that have not seen it."""

from functools import partial

import numpy as np

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _
from evenpoint.base.progress import in_parallel, step
from evenpoint.data.labels import Labels
from evenpoint.data.texts import Texts
from evenpoint.text.features import Features, Matrix, extract_features
from evenpoint.text.learners import fit_naive_bayes, fit_svm
from evenpoint.text.near_duplicates import find_near_duplicates
from evenpoint.text.stacking import calibrate_many_labels, pool_one_label

CLASSES_AT_ONCE = 20
# More folds learn from more of a small corpus. By the cost of one product over all classes.
FOLDS = ((15e6, 10), (200e6, 5), (np.inf, 3))


def score_out_of_sample(texts: Texts, gold: Labels, classes: int, multi_label: bool, training: Bools) -> Matrix:
    """Probabilities, documents × classes: cross-validated for the `training` documents, which train for the rest."""
    features, rows = extract_features(texts), np.flatnonzero(training)
    count = next(folds for cost, folds in FOLDS if features.cost * classes <= cost)
    fold = np.full(len(texts), count)
    fold[rows] = assign_folds(find_near_duplicates(texts).group[rows], gold.single[rows], count)
    scores = np.zeros((1 if multi_label else 4, len(texts), classes), dtype=np.float32)
    blocks = np.array_split(np.arange(classes), -(-classes // CLASSES_AT_ONCE))
    numbers = np.unique(fold).tolist()
    together = -(-4 // len(blocks))  # folds, so that every thread has work
    for start in range(0, len(numbers), together):
        step(_("Training the built-in model"), start / len(numbers))
        tasks = []
        for number in numbers[start : start + together]:
            train, held_out = rows[fold[rows] != number], np.flatnonzero(fold == number)
            parts = features.take(train), gold.take(train), features.take(held_out)
            tasks += [partial(_score_classes, *parts, scores, held_out, block) for block in blocks]
        in_parallel(lambda task: task(), tasks)
    if multi_label:
        return calibrate_many_labels(scores[0], rows, gold)
    for number in numbers:  # naive Bayes has nothing against a class that it has never seen
        unseen = np.flatnonzero(gold.take(rows[fold[rows] != number]).per_class(classes) == 0)
        for learner in scores if len(unseen) else ():
            learner[np.ix_(fold == number, unseen)] = learner[fold == number].min(axis=1, keepdims=True)
    chances = pool_one_label(scores, rows, gold)
    # A tiny class can hardly be learnt, and all its labels would look wrong. So it keeps some of its share.
    sizes = gold.take(rows).per_class(classes)
    reserved = (sizes / len(rows) * 0.5 ** ((sizes - 1) / 3)).astype(np.float32)
    chances += reserved
    chances /= 1 + reserved.sum()
    return chances


def assign_folds(groups: Ints, codes: Ints, folds: int) -> Ints:
    """Each class spread evenly over the folds, and each group within one."""
    first, group = np.unique(groups, return_index=True, return_inverse=True)[1:]
    order = np.random.default_rng(0).permutation(len(first))
    fold = np.empty(len(first), dtype=np.int64)
    fold[order[np.argsort(codes[first[order]], kind="stable")]] = np.arange(len(first)) % folds
    return fold[group]


def _score_classes(train: Features, gold: Labels, held_out: Features, scores: Matrix, rows: Ints, codes: Ints) -> None:
    members = np.zeros((len(train), len(codes)), dtype=np.float32)
    labels = gold.where((gold.codes >= codes[0]) & (gold.codes <= codes[-1]))
    members[labels.rows, labels.codes - codes[0]] = 1
    columns = slice(codes[0], codes[-1] + 1)
    weights, intercepts = fit_svm(train, members)
    scores[0, rows, columns] = held_out.score(weights) + intercepts
    for learner, weights in enumerate(fit_naive_bayes(train, members) if len(scores) > 1 else (), 1):
        scores[learner, rows, columns] = held_out.score(weights)
