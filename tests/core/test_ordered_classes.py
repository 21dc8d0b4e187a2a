"""Classes on a scale: their order, and the figures that count how far a prediction misses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, mean_absolute_error

import invented
from evenpoint import Refusal, evaluate
from evenpoint.analysis.analysis import Analysis
from evenpoint.data.class_order import SORTINGS, scale_of
from evenpoint.data.settings import Settings
from evenpoint.report.writers.json_report import model_json

WORDS = ["awful", "poor", "fair", "good", "superb"]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=30))
def test_the_figures_equal_scikit_learns(pairs):
    gold, predicted = np.array([(0, 4), *pairs]).T
    evaluation = invented.evaluation(gold, invented.model("m", predicted), classes=5)
    figures = Analysis(evaluation, Settings(ordered=True)).results[0].overall
    expected = cohen_kappa_score(gold, predicted, labels=range(5), weights="quadratic")
    assert figures["quadratic_kappa"] == pytest.approx(expected, abs=1e-12)
    assert figures["mean_absolute_error"] == pytest.approx(mean_absolute_error(gold, predicted))


def test_no_answer_misses_as_far_as_can_be():
    gold, farthest = np.array([0, 1, 2, 3, 4, 0]), np.array([0, 4, 2, 3, 4, 1])
    silent = np.where(np.arange(6) == 1, -1, farthest)
    one, other = invented.analysis(gold, *map(invented.model, "ab", (farthest, silent)), ordered=True).results
    assert one.overall["mean_absolute_error"] == other.overall["mean_absolute_error"] == 4 / 6
    weights = np.array([[(g - p) ** 2 if p >= 0 else max(g, 4 - g) ** 2 for p in silent] for g in gold])
    assert other.overall["quadratic_kappa"] == pytest.approx(1 - np.diag(weights).mean() / weights.mean())


@pytest.mark.parametrize("metric", [None, "mean_absolute_error"])
def test_on_a_scale_narrow_misses_beat_far_ones_and_every_table_keeps_the_order(metric):
    gold, place = np.arange(400) % 5, np.arange(400) // 5 % 10
    near, far = np.where(place < 5, np.abs(gold - 1), gold), np.where(place < 4, (gold < 2) * 4, gold)
    words = np.array(WORDS)
    frame = pd.DataFrame({"label": words[gold], "pred_near": words[near], "pred_far": words[far]})
    assert evaluate(frame).json["verdict"]["best"] == "far"
    results = evaluate(frame, ordered=True, classes=WORDS, metric=metric)
    assert (results.json["verdict"]["best"], results.json["verdict"]["tied_with"]) == ("near", [])
    assert (
        list(results.classes().index)
        == list(results.confusion().columns)
        == list(results.json["corpus"]["counts"])
        == WORDS
    )


@pytest.mark.parametrize(
    ("classes", "listed", "predicted", "scale"),
    [
        ("-0.5,-1,0.5,10,2", "", "", "-1,-0.5,0.5,2,10"),
        ("2 stars,1 star,5 stars", "", "3 stars,about 4,junk", "1 star,2 stars,3 stars,5 stars"),
        ("三星,一星,二星", "", "", "一星,二星,三星"),
        ("level-2,level-1", "", "", "level-1,level-2"),
        ("High,low", "LOW,mid,high", "", "low,mid,High"),
    ],
)
def test_the_order_is_the_listed_one_or_else_that_of_the_numbers(classes, listed, predicted, scale):
    assert scale_of(*(list(filter(None, each.split(","))) for each in (classes, listed, predicted))) == tuple(
        scale.split(",")
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordered": True}, "with --classes"),
        ({"ordered": True, "classes": WORDS[1:]}, "lacks awful"),
        ({"metric": "quadratic_kappa"}, "Add --ordered"),
    ],
)
def test_an_order_is_never_guessed(options, message):
    with pytest.raises(Refusal, match=message):
        evaluate(pd.DataFrame({"label": WORDS, "prediction": WORDS[::-1]}), **options)


@pytest.mark.parametrize(
    ("key", "order"), [("name", "体育 军事 财经"), ("pinyin", "财经 军事 体育"), ("size", "军事 体育 财经")]
)
def test_classes_can_be_sorted_without_being_a_scale(key, order):
    labels = ["军事"] * 3 + ["体育"] * 2 + ["财经"]
    analysis = evaluate(pd.DataFrame({"label": labels, "prediction": [*labels[1:], "军事"]})).analysis
    arranged = Analysis(analysis.loaded, Settings(class_order=tuple(SORTINGS[key](analysis.loaded.corpus))))
    assert arranged.evaluation.classes == tuple(order.split())
    assert model_json(arranged.results[0])["confusion"] == model_json(analysis.results[0])["confusion"]


@pytest.mark.parametrize(
    ("labels", "classes", "order"),
    [
        ([1, 2, 3], "3,2,1", "321"),
        ([1, 2], "1,2,3", "123"),
        ([0, 1, 2], "2,1,0", "210"),
        ([0, 1, 2], "2=z,0=y,1=x", "zyx"),
    ],
)
def test_listing_numbered_classes_orders_them_and_changes_no_prediction(labels, classes, order):
    results = evaluate(pd.DataFrame({"label": labels, "prediction": labels}), ordered=True, classes=classes)
    assert ("".join(results.classes().index), results.json["models"][0]["accuracy"]) == (order, 1)
