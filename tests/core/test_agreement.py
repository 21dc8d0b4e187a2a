import itertools

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from evenpoint.data.labels import Labels
from evenpoint.metrics.agreement import Votes


def votes_of(grid, classes=4, steps=None):
    rows, annotators = np.nonzero(grid >= 0)
    return Votes(len(grid), classes, rows, annotators, grid[rows, annotators], steps)


def rated(seed, documents=40, gaps=0.0):
    """Four annotators who give the true class, or with chance 0.3 any class: their kappa is 0.7²."""
    random = np.random.default_rng(seed)
    truth = random.integers(4, size=(documents, 1))
    grid = np.where(random.random((documents, 4)) < 0.3, random.integers(4, size=(documents, 4)), truth)
    return np.where(random.random(grid.shape) < gaps, -1, grid)


def alpha_of(grid):
    return krippendorff.alpha(np.where(grid < 0, np.nan, grid).T, level_of_measurement="nominal")


@pytest.mark.parametrize("seed", range(10))
def test_against_the_oracles(seed):
    whole, gappy = rated(seed), rated(seed, gaps=0.35)
    assert votes_of(whole).fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(whole)[0]), abs=1e-12)
    votes = votes_of(gappy)
    assert np.isnan(votes.fleiss_kappa.value)
    assert votes.krippendorff_alpha.value == pytest.approx(alpha_of(gappy), abs=1e-12)
    against_the_rest = [alpha_of(np.where(gappy < 0, -1, gappy == code)) for code in range(4)]
    assert votes.per_class(Labels.from_codes(range(4)), 4).alpha == pytest.approx(against_the_rest, abs=1e-12)
    pairs = list(itertools.combinations(range(4), 2))
    assert list(zip(votes.pairs.a, votes.pairs.b, strict=True)) == pairs
    shared = [gappy[:, pair][(gappy[:, pair] >= 0).all(axis=1)] for pair in pairs]
    assert votes.pairs.kappa == pytest.approx([cohen_kappa_score(*both.T) for both in shared], abs=1e-12)
    for a, b, count in zip(*votes.disputes, strict=True):
        assert count == ((gappy == a).any(axis=1) & (gappy == b).any(axis=1)).sum()


@pytest.mark.parametrize(("documents", "gaps"), [(30, 0), (200, 0.3)])
def test_the_interval_covers_the_true_agreement(documents, gaps):
    intervals = np.array([votes_of(rated(seed, documents, gaps)).krippendorff_alpha.interval for seed in range(600)])
    assert 0.92 < np.mean((intervals[:, 0] < 0.49) & (intervals[:, 1] > 0.49)) < 0.98


@pytest.mark.parametrize("seed", range(5))
def test_a_scale_against_the_oracles(seed):
    grid, steps = rated(seed, gaps=0.3), np.array([2, 0, 4, 1])  # nobody gave the step 3
    votes, placed = votes_of(grid, steps=steps), np.where(grid < 0, np.nan, steps[grid])
    ordinal = krippendorff.alpha(placed.T, level_of_measurement="ordinal")
    assert votes.krippendorff_alpha.value == pytest.approx(ordinal, abs=1e-12)
    shared = [steps[grid[:, pair][(grid[:, pair] >= 0).all(axis=1)]] for pair in itertools.combinations(range(4), 2)]
    weighted = [cohen_kappa_score(*both.T, labels=range(5), weights="quadratic") for both in shared]
    assert votes.pairs.kappa == pytest.approx(weighted, abs=1e-12)


def test_the_ordinal_interval_covers_the_true_agreement():
    intervals = np.array([votes_of(rated(n, 80), steps=np.arange(4)).krippendorff_alpha.interval for n in range(400)])
    assert 0.92 < np.mean((intervals[:, 0] < 0.49) & (intervals[:, 1] > 0.49)) < 0.98


def test_perfect_agreement_is_as_sure_as_its_documents_and_one_class_has_no_coefficient():
    perfect = votes_of(np.array([[0, 0], [1, 1], [2, 2], [0, 0]])).krippendorff_alpha
    assert perfect.value == 1
    assert perfect.interval[0] < 0.3
    assert 0.95 < votes_of(np.tile([[0, 0], [1, 1]], (100, 1))).krippendorff_alpha.interval[0] < 0.97
    assert votes_of(np.tile([[0] * 3, [1] * 3, [2] * 3], (7, 1)), steps=np.arange(4)).krippendorff_alpha.value == 1
    one_class = votes_of(np.zeros((5, 2), dtype=int))
    assert np.isnan([one_class.krippendorff_alpha.value, one_class.fleiss_kappa.value, *one_class.pairs.kappa]).all()


def test_a_tie_has_no_majority():
    votes = votes_of(np.array([[0, 1, -1], [2, 1, 2], [-1, -1, -1], [3, -1, -1]]))
    assert [values.tolist() for values in votes.majority] == [[-1, 2, -1, 3], [1, 2, 0, 1], [1, 1, 0, 0]]
