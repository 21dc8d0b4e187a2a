"""From the learners' scores to probabilities, fitted on scores that are out of sample."""

import numpy as np

from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.progress import step
from evenpoint.data.labels import Labels
from evenpoint.text.features import Matrix
from evenpoint.text.logistic import newton_step, sigmoid

ROUNDS = 15
FIT_ON = 500_000  # scores of each learner, or 2,000 documents if that is more
EVENNESS = 0.002  # per document: the pull of the learners' weights towards each other
WRONG_LABELS = 0.03  # the share allowed for, so that they do not flatten the probabilities


def pool_one_label(scores: Matrix, rows: Ints, gold: Labels) -> Matrix:
    """A softmax with a weight per learner and a bias per class. `scores` are learners × documents × classes."""
    rows = _sample(rows, scores.shape[2])
    learners, classes = len(scores), scores.shape[2]
    scores -= scores.mean(axis=2, keepdims=True)
    scores /= np.maximum(scores[:, rows].std(axis=(1, 2), keepdims=True), 1e-6)
    sample = scores[:, rows]
    likelihood = np.full((len(rows), classes), WRONG_LABELS / (classes - 1), dtype=np.float32)
    likelihood[np.arange(len(rows)), gold.single[rows]] = 1 - WRONG_LABELS
    weights, bias = np.full(learners, 1 / learners), np.zeros(classes)
    penalty = np.eye(learners) + EVENNESS * len(rows) * (np.eye(learners) - 1 / learners)
    for _round in range(ROUNDS):
        step()
        p = _softmax(sample, weights, bias)
        truth = p * likelihood / (p * likelihood).sum(axis=1, keepdims=True)
        centred = (sample - np.einsum("dc,ldc->ld", p, sample)[:, :, None]).reshape(learners, -1)
        weights += newton_step(centred @ (truth - p).ravel(), (centred * p.ravel()) @ centred.T, weights, penalty)
        # Where there is nothing to learn, a held-out score leans away from its label. That must not be used.
        weights = np.maximum(weights, 0)
        p = _softmax(sample, weights, bias)
        bias += np.clip(0.7 * ((truth - p).sum(axis=0) - bias) / ((p * (1 - p)).sum(axis=0) + 1), -1, 1)
    return _softmax(scores, weights, bias)


def calibrate_many_labels(margins: Matrix, rows: Ints, gold: Labels) -> Matrix:
    """Platt's scaling, the same for every class."""
    rows = _sample(rows, margins.shape[1])
    given, labels = np.zeros((len(rows), margins.shape[1])), gold.take(rows)
    given[labels.rows, labels.codes] = 1
    terms, weights = np.column_stack([margins[rows].ravel(), np.ones(given.size)]), np.zeros(2)
    for _round in range(ROUNDS):
        step()
        p = sigmoid(terms @ weights)
        weights += newton_step(terms.T @ (given.ravel() - p), (terms.T * (p * (1 - p))) @ terms, weights)
    return sigmoid(max(weights[0], 0) * margins + weights[1]).astype(np.float32)


def _sample(rows: Ints, classes: int) -> Ints:
    return np.random.default_rng(0).permutation(rows)[: max(FIT_ON // classes, 2000)]


def _softmax(scores: Matrix, weights: Floats, bias: Floats) -> Matrix:
    logits: Matrix = np.tensordot(weights.astype(np.float32), scores, 1)
    logits += bias.astype(np.float32)
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(np.maximum(logits, -60, out=logits), out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits
