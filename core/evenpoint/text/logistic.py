"""What the small logistic fits share."""

import numpy as np

from evenpoint.base.arrays import Floats


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def newton_step(gradient: Floats, curvature: Floats, weights: Floats, penalty: Floats | None = None) -> Floats:
    """Up the likelihood, under a quadratic penalty or a unit ridge, and shortened so that it cannot overshoot far."""
    penalty = np.eye(len(weights)) if penalty is None else penalty
    change = np.linalg.solve(curvature + penalty, gradient - penalty @ weights)
    return change / max(1, np.abs(change).max())
