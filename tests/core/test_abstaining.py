import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evenpoint

RANDOM = np.random.default_rng(1)
GOLD = RANDOM.integers(6, size=400)
LOGITS = RANDOM.normal(size=(400, 6)) + 2 * np.eye(6)[GOLD]
SCORES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)
TOP, RIGHT = SCORES.max(axis=1), SCORES.argmax(axis=1) == GOLD


def model(scores=SCORES, gold=GOLD, **options):
    return evenpoint.evaluate(scores, corpus=gold, **options).json["models"][0]


def test_top_k_accuracy_is_scikit_learns():
    wanted = {str(k): metrics.top_k_accuracy_score(GOLD, SCORES, k=k) for k in (2, 3, 5)}
    assert model()["top_k_accuracy"] == pytest.approx(wanted)
    assert model(SCORES[:, :3], GOLD % 3)["top_k_accuracy"] is None


def test_tied_scores_get_the_mean_over_every_way_to_break_the_tie():
    scores, gold = RANDOM.integers(3, size=(40, 4)) / 4, np.arange(40) % 4
    orders = [np.argsort(-(scores + np.array(each) * 1e-6)) for each in itertools.permutations(range(4))]
    wanted = {str(k): np.mean([(order[:, :k] == gold[:, None]).any(axis=1) for order in orders]) for k in (2, 3)}
    assert model(scores, gold)["top_k_accuracy"] == pytest.approx(wanted)


@pytest.mark.parametrize("threshold", [0.0, 0.5, float(np.sort(TOP)[100]), 0.9])
def test_abstaining_gives_the_coverage_and_leaves_the_other_figures(threshold):
    found, sure = model(abstain_below=threshold), threshold <= TOP
    assert found["abstaining"] == pytest.approx(
        {"threshold": threshold, "coverage": sure.mean(), "accuracy": RIGHT[sure].mean()}
    )
    assert found["accuracy"] == RIGHT.mean()


def test_a_fallback_class_takes_the_unsure_documents():
    predicted = np.where(TOP >= 0.5, SCORES.argmax(axis=1), 5)
    found = model(abstain_below=0.5, fallback=5)
    assert found["macro"]["f1"] == pytest.approx(metrics.f1_score(GOLD, predicted, average="macro"))
    assert found["abstaining"] == model(abstain_below=0.5)["abstaining"]


def test_a_wanted_accuracy_answers_as_many_as_it_can_and_can_be_chosen_on_dev():
    def lowest(among):
        return min(each for each in TOP[among] if RIGHT[among & (each <= TOP)].mean() >= 0.9)

    assert model(min_accuracy="90%")["abstaining"]["threshold"] == lowest(np.ones(400, dtype=bool))
    dev = np.arange(400) < 200
    corpus = pd.DataFrame({"label": GOLD, "split": np.where(dev, "dev", "test")})
    found = model(pd.DataFrame(SCORES).add_prefix("score_"), corpus, min_accuracy=0.9, tune_on="dev")["abstaining"]
    assert (found["threshold"], found["coverage"]) == (lowest(dev), (TOP[~dev] >= lowest(dev)).mean())


@pytest.mark.parametrize(
    ("scores", "options", "cause"),
    [
        (SCORES, {"fallback": 5}, "needs a threshold"),
        (SCORES, {"abstain_below": 0.5, "fallback": "other"}, "not a class"),
        (SCORES.argmax(axis=1), {"abstain_below": 0.5}, "with scores"),
    ],
)
def test_what_cannot_abstain_is_refused(scores, options, cause):
    with pytest.raises(evenpoint.Refusal, match=cause):
        model(scores, **options)
