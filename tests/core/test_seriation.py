import numpy as np

from evenpoint.data.labels import Labels
from evenpoint.metrics.confusion import Confusion
from evenpoint.metrics.seriation import seriate


def test_families_of_confused_classes_end_up_side_by_side():
    random = np.random.default_rng(0)
    family = random.permutation(np.arange(30) // 5)
    members = np.argsort(family, kind="stable").reshape(6, 5)
    gold = random.integers(30, size=6000)
    slip = np.where(
        random.random(6000) < 0.8, members[family[gold], random.integers(5, size=6000)], random.integers(31, size=6000)
    )
    predicted = np.where(random.random(6000) < 0.7, gold, slip)
    order = seriate(Confusion.of(Labels.from_codes(gold), Labels.from_codes(predicted), 31), 30)
    assert sorted(order) == list(range(30))
    assert np.count_nonzero(np.diff(family[order])) == 5


def test_without_errors_the_order_stays():
    labels = Labels.from_codes([2, 0, 1])
    assert seriate(Confusion.of(labels, labels, 3), 3) == [0, 1, 2]
