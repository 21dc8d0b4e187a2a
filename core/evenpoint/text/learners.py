"""Linear classifiers, each class against the rest. Each takes a column of 0 and 1 per class, and gives weights."""

import numpy as np

from evenpoint.text.features import Features, Matrix

SVM_ROUNDS = 10
INTERCEPT = 0.1  # the square of a feature that every text has
_TINY = 1e-20


def fit_svm(features: Features, members: Matrix) -> tuple[Matrix, Matrix]:
    """Weights and intercepts for the squared hinge loss with C = 0.5, by conjugate gradients.

    The weights are kept as a sum of the texts' vectors, so a step costs one product each way.
    """
    signs = 2 * members - 1
    shares, slack = np.zeros_like(signs), np.ones_like(signs)  # slack: 1 less the margin
    direction, change, old_gradient = (np.zeros_like(signs) for _each in range(3))
    old_norm = np.full(signs.shape[1], np.inf, dtype=np.float32)
    for _round in range(SVM_ROUNDS):
        gradient = shares - signs * np.maximum(slack, 0)
        effect = features.score(features.total(gradient))
        effect += INTERCEPT * gradient.sum(axis=0)
        norm = _dot(gradient, effect)
        momentum = np.maximum(norm - _dot(old_gradient, effect), 0) / (old_norm + _TINY)  # Polak and Ribière
        old_gradient, old_norm = gradient, norm
        direction *= momentum
        direction -= gradient
        change *= momentum  # in the scores, for a unit step
        change -= effect
        gain, slope, bend = signs * change, _dot(shares, change), _dot(direction, change)
        length = np.zeros_like(norm)
        for _newton in range(2):
            active = gain * (slack > 0)
            further = (_dot(active, slack) - slope - length * bend) / (bend + _dot(active, active) + _TINY)
            slack -= further * gain
            length += further
        shares += length * direction
    return features.total(shares), INTERCEPT * shares.sum(axis=0)


def fit_naive_bayes(features: Features, members: Matrix) -> list[Matrix]:
    """Weights of three kinds, which err differently: plain, smoothed towards the corpus, and complement."""
    inside = features.total(members)
    everywhere = features.total(np.ones((len(features), 1), dtype=np.float32))
    smoothed = inside / (inside.sum(axis=0) + _TINY) / _normalise(everywhere + 0.3)
    outside = np.maximum(everywhere - inside, 0)
    return [np.log(_normalise(inside + 0.03)), np.log(0.8 * smoothed + 0.2), -np.log(_normalise(outside + 0.2))]


def _normalise(counts: Matrix) -> Matrix:
    shares: Matrix = counts / counts.sum(axis=0, dtype=np.float64).astype(np.float32)
    return shares


def _dot(one: Matrix, other: Matrix) -> Matrix:
    """Column by column."""
    products: Matrix = np.einsum("ij,ij->j", one, other)
    return products
