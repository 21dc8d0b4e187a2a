from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.metrics import f1_score, roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import invented
from evenpoint.analysis.intervals import class_intervals, interval_of, overall_intervals, why_no_interval
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.probabilities import hand_till_auc
from evenpoint.metrics import paired
from evenpoint.metrics.counts import averaged
from evenpoint.metrics.resampling import Sample, bootstrap, permutation_p
from evenpoint.metrics.uncertainty import Z, wilson


def macro_f1(counts):
    return averaged(counts, "macro", "f1", np.ones(counts.tp.shape[-1], dtype=bool))


def sample(classes, gold, *predictions):
    return Sample(
        invented.labels(gold), [[invented.labels(each)] for each in predictions], classes, np.arange(len(gold))
    )


def delong_components(gold, scores):
    """Straight from the definition: every positive against every negative."""
    wins = np.sign(scores[gold == 1, None] - scores[gold == 0]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def error_of(of_positives, of_negatives):
    return np.sqrt(sum(each.var(ddof=1) / len(each) for each in (of_positives, of_negatives)))


def newcombe(auc, m, n):
    def excess(t):
        others = (m + n) / 2 - 1
        return (auc - t) ** 2 - Z**2 * t * (1 - t) * (1 + others * (1 - t) / (2 - t) + others * t / (1 + t)) / (m * n)

    return optimize.brentq(excess, 0, auc - 1e-9), 1 if auc == 1 else optimize.brentq(excess, auc, 1)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_equals_statsmodels(hits, misses):
    if hits + misses:
        assert wilson(hits, hits + misses) == pytest.approx(proportion_confint(hits, hits + misses, method="wilson"))
    else:
        assert np.isnan(wilson(0, 0)).all()


@pytest.mark.parametrize("counts", [(0, 0), (0, 1), (0, 6), (3, 3), (12, 2), (450, 328), (900, 10), (500_000, 498_000)])
def test_mcnemar_is_the_exact_binomial_test(counts):
    expected = stats.binomtest(counts[0], sum(counts)).pvalue if sum(counts) else 1
    assert paired.mcnemar_p(*counts) == paired.mcnemar_p(*counts[::-1]) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("p_values", [[0.3], [0.04, 0.01, 0.011, 0.6, 0.01], [0.9, 0.0, 0.7]])
def test_holm_equals_statsmodels_and_ignores_tests_not_made(p_values):
    corrected = paired.holm(np.array([np.nan, *p_values]))
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("seed", range(6))
def test_delong_equals_its_definition_with_ties_and_absent_scores(seed):
    random = np.random.default_rng(seed)
    gold = np.r_[0, 0, 1, 1, random.integers(2, size=60)]
    scores = (gold + random.normal(size=(2, len(gold)))).round(seed % 3)
    scores[random.random(scores.shape) < 0.1 * (seed % 2)] = np.nan
    analysis = invented.analysis(gold, *(invented.model(f"m{i}", scores=each) for i, each in enumerate(scores)))
    one, other = (delong_components(gold, np.nan_to_num(each, nan=-99)) for each in scores)

    auc = one[0].mean()
    logit = special.expit(special.logit(auc) + np.array([-Z, Z]) * error_of(*one) / (auc * (1 - auc)))
    score = newcombe(auc, *map(len, one))
    expected = min(logit[0], score[0]), max(logit[1], score[1])
    assert class_intervals(analysis.results[0])["roc_auc"][1] == pytest.approx(expected)
    lead, error = one[0].mean() - other[0].mean(), error_of(one[0] - other[0], one[1] - other[1])
    comparison = analysis.comparison
    assert comparison.p_values("delong")[0] == pytest.approx(2 * stats.norm.sf(abs(lead) / error))
    assert comparison.difference_interval(comparison.pairs[0]) == pytest.approx((lead - Z * error, lead + Z * error))


def test_the_permutation_test_nears_the_enumeration_of_all_swaps():
    gold = np.array([0, 0, 0, 1, 1, 1, 2, 2, 0, 1, 2])
    one, other = np.array([0, 0, 0, 1, 1, 0, 2, 2, 0, 1, 2]), np.array([1, 1, 2, 0, 2, 1, 0, 2, 0, 1, 2])

    def lead(swapped):
        swapped = np.r_[swapped, [False] * 4]
        first, second = np.where(swapped, other, one), np.where(swapped, one, other)
        return abs(f1_score(gold, first, average="macro") - f1_score(gold, second, average="macro"))

    leads = np.array([lead(swapped) for swapped in product([False, True], repeat=7)])
    (found,) = permutation_p(sample(3, gold, one, other), macro_f1)
    assert found == pytest.approx((leads >= leads[0] - 1e-12).mean(), abs=0.015)


@pytest.mark.parametrize("classes", [2, 60])
def test_permuting_kinds_or_units_agrees_with_mcnemar_on_accuracy(classes):
    random = np.random.default_rng(3)
    gold = random.integers(classes, size=6000)
    one, other = (
        np.where(random.random(6000) < skill, gold, random.integers(classes, size=6000)) for skill in (0.6, 0.6)
    )
    exact = paired.mcnemar_p(((one == gold) & (other != gold)).sum(), ((one != gold) & (other == gold)).sum())
    (found,) = permutation_p(sample(classes, gold, one, other), lambda counts: counts.tp.sum(axis=-1))
    assert found == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_bootstrap_spreads_like_resampling_the_documents_themselves(multi_label):
    random = np.random.default_rng(0)
    gold = random.random((3000, 12)) < 0.3 if multi_label else random.integers(4, size=3000)
    predicted = (
        gold ^ (random.random(gold.shape) < 0.1) if multi_label else np.where(random.random(3000) < 0.7, gold, 0)
    )
    truth, given = (each if multi_label else np.eye(4, dtype=bool)[each] for each in (gold, predicted))
    weights = random.multinomial(3000, np.full(3000, 1 / 3000), 1000).astype(float)
    plain = (2 * (weights @ (truth & given)) / (weights @ truth + weights @ given)).mean(axis=1)

    resamples = bootstrap(sample(truth.shape[1], gold, predicted))
    found = np.concatenate([macro_f1(counts) for (counts,) in resamples])
    assert found.mean() == pytest.approx(plain.mean(), abs=plain.std() / 4)
    assert found.std() == pytest.approx(plain.std(), rel=0.12)


def test_a_small_class_is_less_certain_than_a_large_one():
    gold = np.r_[[0] * 4000, [1] * 4, [2] * 40]
    predicted = np.where(np.arange(len(gold)) % 4 == 0, 2, gold)
    intervals = class_intervals(invented.analysis(gold, invented.model("m", predicted)).results[0])
    assert intervals["recall"][1] == pytest.approx(proportion_confint(3, 4, method="wilson"))
    jaccard = np.array(proportion_confint(3000, 4000, method="wilson"))
    assert intervals["f1"][0] == pytest.approx(2 * jaccard / (1 + jaccard))
    assert np.ptp(intervals["f1"][1]) > 20 * np.ptp(intervals["f1"][0])


def test_a_perfect_model_has_no_interval_of_zero_width():
    gold = np.arange(60) % 2
    result = invented.analysis(gold, invented.model("m", gold, gold)).results[0]
    intervals = overall_intervals(result)
    assert 0.8 < intervals["macro_f1"][0] < intervals["macro_f1"][1] == 1
    assert intervals["micro_f1"] == intervals["accuracy"]
    assert interval_of(result, Metric("roc_auc")) == pytest.approx(newcombe(1, 30, 30))


def test_macro_f1_has_no_interval_where_most_classes_have_a_document_or_two():
    random = np.random.default_rng(0)
    gold = random.integers(300, size=600)
    result = invented.analysis(gold, invented.model("m", np.where(random.random(600) < 0.7, gold, gold[::-1]))).results[
        0
    ]
    assert np.isnan(overall_intervals(result)["macro_f1"]).all()
    assert "only a few documents" in why_no_interval(Metric("f1", "macro"))
    assert not np.isnan(overall_intervals(result)["weighted_f1"]).any()


def test_a_clear_lead_survives_the_correction_for_many_pairs():
    random = np.random.default_rng(0)
    gold = random.integers(3, size=400)
    skills = {"best": 0.95} | {f"m{number}": 0.5 for number in range(24)}
    models = [invented.model(name, np.where(random.random(400) < each, gold, 0)) for name, each in skills.items()]
    comparison = invented.analysis(gold, *models).comparison
    assert (comparison.best.name, comparison.tied) == ("best", [])
    assert [comparison.place_of(pair) for pair in comparison.pairs] == list(range(300))


def test_a_class_that_the_model_never_scores_has_no_auc():
    gold = np.r_[np.arange(100) % 2, 2]
    scores = gold % 2 + np.random.default_rng(0).normal(size=101)
    result = invented.analysis(gold, invented.model("m", scores=scores)).results[0]
    assert np.isnan(result.per_class("roc_auc")[2])
    expected = np.mean([roc_auc_score(gold == 1, scores), roc_auc_score(gold == 0, -scores)])
    assert result.average("macro", "roc_auc") == pytest.approx(expected)
    assert hand_till_auc(result) == pytest.approx(roc_auc_score(gold[:100], scores[:100]))


def test_the_error_of_a_difference_in_macro_auc_is_that_of_resampling_the_documents():
    random = np.random.default_rng(0)
    gold = random.choice(3, 240, p=[0.6, 0.3, 0.1])
    scores = np.eye(3)[gold] + random.normal(size=(2, 240, 3))
    models = (invented.model(name, scores=each) for name, each in zip("ab", scores, strict=True))
    comparison = invented.analysis(gold, *models, metric="macro_roc_auc").comparison

    def lead(rows):
        wins = [
            delong_components(gold[rows] == code, each[rows, code])[0].mean() for each in scores for code in range(3)
        ]
        return np.mean(wins[:3]) - np.mean(wins[3:])

    error = np.std([lead(rows) for rows in random.integers(240, size=(400, 240))])
    low, high = comparison.difference_interval(comparison.pairs[0])
    assert (low + high) / 2 == pytest.approx(lead(np.arange(240)))
    assert (high - low) / 2 == pytest.approx(Z * error, rel=0.1)
