"""The documents that are most like a given one."""

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.data.texts import Texts
from evenpoint.text.features import extract_features

LEAST_COSINE = 0.1


def most_similar(texts: Texts, row: int, among: Bools, most: int = 5) -> tuple[Ints, Floats]:
    """Other rows, the closest first, with the cosines of the built-in model's vectors."""
    features = extract_features(texts)
    vector = features.take(np.array([row])).total(np.ones((1, 1), dtype=np.float32))
    cosines = np.minimum(features.score(vector)[:, 0].astype(float), 1)
    cosines[row] = 0
    rows = np.flatnonzero(among & (cosines >= LEAST_COSINE))
    rows = rows[np.argsort(-cosines[rows], kind="stable")[:most]]
    return rows, cosines[rows]
