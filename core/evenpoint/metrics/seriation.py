"""Ordering classes so that those which are confused with each other lie together."""

import numpy as np

from evenpoint.base.arrays import ratio
from evenpoint.base.progress import step
from evenpoint.metrics.confusion import Confusion


def seriate(confusion: Confusion, classes: int) -> list[int]:
    """The first `classes` codes, by average-linkage clustering on the shares that go from either class to the other."""
    inside = (confusion.gold < classes) & (confusion.predicted < classes)
    affinity = np.zeros((classes, classes))
    affinity[confusion.gold[inside], confusion.predicted[inside]] = confusion.share_of_gold[inside]
    affinity += affinity.T
    np.fill_diagonal(affinity, 0)
    clusters, linkage = {code: [code] for code in range(classes)}, affinity.copy()
    while linkage.any():
        step()
        one, other = sorted(divmod(int(linkage.argmax()), classes))
        left, right = clusters[one], clusters.pop(other)
        ways = [(first, second) for first in (left, left[::-1]) for second in (right, right[::-1])]
        first, second = max(ways, key=lambda way: affinity[way[0][-1], way[1][0]])
        clusters[one] = first + second
        merged = ratio(len(left) * linkage[one] + len(right) * linkage[other], len(left) + len(right))
        merged[[one, other]] = 0
        linkage[one], linkage[:, one], linkage[other], linkage[:, other] = merged, merged, 0, 0
    return [code for cluster in clusters.values() for code in cluster]
