"""Figures for classes on a scale, whose codes are its steps. Any other prediction, or none, misses as far as can be."""

import numpy as np

from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.data.labels import Labels
from evenpoint.metrics.counts import Counts


def distances(gold: Labels, predicted: Labels, steps: int) -> Ints:
    """By how many steps each document is missed."""
    truth, given = gold.single.astype(np.int64), predicted.single
    return np.where((given >= 0) & (given < steps), np.abs(truth - given), np.maximum(truth, steps - 1 - truth))


def quadratic_kappa(counts: Counts, squared_distances: Floats, steps: int) -> Floats:
    """From the sum of the squared `distances`, against that of the same predictions in a random order."""
    step, predicted = np.arange(steps, dtype=float), counts.predicted[..., :steps]
    given, total, squares = ((predicted @ step**power)[..., None] for power in range(3))
    elsewhere = (counts.documents - given) * np.maximum(step, steps - 1 - step) ** 2
    by_chance = counts.support[..., :steps] * (given * step**2 - 2 * step * total + squares + elsewhere)
    return 1 - ratio(squared_distances * counts.documents, by_chance.sum(axis=-1))
