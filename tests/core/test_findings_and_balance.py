import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evenpoint
from evenpoint.analysis.findings import findings
from evenpoint.metrics.balance import Balance


def evaluated(pairs, **options):
    """`pairs` gives each (gold, predicted) its number of documents."""
    rows = [pair for pair, count in pairs.items() for _ in range(count)]
    return evenpoint.evaluate(pd.DataFrame(rows, columns=["label", "prediction"]), **options)


def found(results):
    return {finding.code: finding for finding in findings(results.analysis)}


@pytest.mark.parametrize(
    ("counts", "balanced"),
    [([10, 10], True), ([115, 85], True), ([116, 84], False), ([100] * 30 + [50], True), ([100] * 30 + [49], False)],
)
def test_balanced_needs_both_limits(counts, balanced):
    assert Balance(np.array(counts), sum(counts)).balanced is balanced


def test_balance_figures_pass_over_empty_classes():
    balance = Balance(np.array([30, 0, 10, 60]), 100)
    assert (balance.imbalance, balance.majority_accuracy, balance.largest, balance.smallest) == (6, 0.6, 3, 2)
    assert balance.entropy == pytest.approx(stats.entropy([30, 10, 60], base=3))
    assert balance.variation == pytest.approx(stats.variation([30, 10, 60]))


@pytest.mark.parametrize(("rare_found", "alarm"), [(2, True), (3, False)])
def test_accuracy_is_near_the_majority_up_to_two_points(rare_found, alarm):
    results = evaluated({("a", "a"): 90, ("b", "b"): rare_found, ("b", "a"): 10 - rare_found})
    assert ("accuracy-near-majority" in found(results)) is alarm


def test_findings_name_their_classes_and_lead_to_their_documents():
    results = evaluated({("big", "big"): 95, ("rare", "big"): 3, ("other", "other"): 1, ("other", "typo"): 1})
    each = found(results)
    assert next(iter(each)) == "accuracy-near-majority"
    assert "rare" in each["never-predicted"].text
    assert each["never-predicted"].documents.find().tolist() == [95, 96, 97]
    assert "typo" in each["unknown-label"].text
    assert each["unknown-label"].documents.find().tolist() == [99]
    assert each["small-classes-fail"].documents.find().tolist() == [95, 96, 97, 99]


def test_large_classes_failing_is_told_from_small_ones_failing():
    each = found(evaluated({("a", "a"): 40, ("a", "b"): 40, ("b", "b"): 2, **{(name, name): 1 for name in "cdef"}}))
    assert "large-classes-fail" in each
    assert "small-classes-fail" not in each


def test_a_healthy_model_raises_no_alarm():
    assert not found(evaluated({("a", "a"): 19, ("a", "b"): 1, ("b", "b"): 19, ("b", "a"): 1}))


def test_inverted_and_absent_scores_are_reported_and_left_as_given():
    frame = pd.DataFrame({"label": ["spam", "spam", "ham", "ham"], "score_spam": [0.1, None, 0.8, 0.9]})
    results = evenpoint.evaluate(frame)
    assert {"inverted-scores", "partial-scores"} <= found(results).keys()
    assert results.classes().loc["spam", "roc_auc"] == 0


def test_leaks_and_conflicts_lead_to_their_documents():
    rows = [("same  text", "a", "train"), ("other", "b", "train"), ("same text", "b", "test"), ("new", "a", "test")]
    each = found(evenpoint.evaluate(pd.DataFrame(rows, columns=["text", "label", "split"]).assign(prediction="a")))
    assert each["duplicates-across-splits"].documents.find().tolist() == [2]
    assert each["conflicting-duplicates"].documents.find().tolist() == [0, 2]


def test_rolling_up_adds_probabilities_and_forgives_errors_within_a_parent():
    frame = pd.DataFrame(
        {"label": ["a>x", "a>y", "b>z"], "a>x": [0.3, 0.6, 0.1], "a>y": [0.4, 0.1, 0.2], "b>z": [0.3, 0.3, 0.7]}
    )
    assert evenpoint.evaluate(frame).json["models"][0]["accuracy"] == pytest.approx(1 / 3)
    top = evenpoint.evaluate(frame, level=1)
    assert top.json["corpus"]["counts"] == {"a": 2, "b": 1}
    assert top.json["models"][0]["accuracy"] == 1
    assert top.curve("a")["threshold"].tolist() == pytest.approx([0.7, 0.3])


@pytest.mark.parametrize(
    ("common", "rare", "chosen", "positive"),
    [("a", "b", None, "b"), ("b", "a", None, "a"), ("A", "b", "a", "A"), ("positive", "negative", None, "positive")],
)
def test_the_positive_class_among_two_parents(common, rare, chosen, positive):
    pairs = {(leaf, leaf): 1 for leaf in (f"{common}>x", f"{common}>y", f"{rare}>z")}
    assert evaluated(pairs, level=1, positive=chosen).json["models"][0]["positive"] == positive


def test_groups_are_spelled_as_labels_are():
    sites = ["Web", "web ", "Web", "10.0", "2", " "]
    frame = pd.DataFrame({"label": list("ababab"), "prediction": "a", "site": sites})
    groups = evenpoint.evaluate(frame, by="site").json["models"][0]["groups"]
    assert {name: group["documents"] for name, group in groups.items()} == {"2": 1, "10": 1, "(empty)": 1, "Web": 3}


def test_splits_are_named_as_the_file_names_them():
    frame = pd.DataFrame({"label": list("1010"), "score": [0.9, 0.2, 0.7, 0.1], "split": ["valid"] * 2 + ["TEST"] * 2})
    model = evenpoint.evaluate(frame, tune_on="valid", split="TEST", best="f-beta").json["models"][0]
    assert (model["documents"], model["classes"]["1"]["threshold"], model["classes"]["1"]["recall"]) == (2, 0.9, 0)


def test_a_comparison_sign_in_a_name_is_no_level():
    results = evaluated({(">50K", ">50K"): 2, ("<=50K", ">50K"): 1}, level=1)
    assert results.json["corpus"]["counts"] == {">50K": 2, "<=50K": 1}


def test_notebook_frames():
    results = evaluated({("a", "a"): 2, ("a", "b"): 1, ("b", "b"): 1}, beta=2)
    assert results.confusion().to_numpy().tolist() == [[2, 1], [0, 1]]
    assert results.averages().loc["macro", "recall"] == pytest.approx(5 / 6)
    assert results.classes().loc["b", "f_beta"] == pytest.approx(5 / 6)
    assert "Averages" in repr(results)
    with pytest.raises(TypeError, match="betta"):
        evaluated({("a", "a"): 1}, betta=2)
    with pytest.raises(evenpoint.Refusal, match="nothing"):
        evaluated({("a", "a"): 1}, exclude="nothing")
