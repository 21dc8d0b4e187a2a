import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evenpoint
from evenpoint.data.filters import Condition, parse_slice, words_in

RANDOM = np.random.default_rng(0)
NAMES = np.array(["arts", "money>bank", "money>tax", "体育"])
SCORES = RANDOM.dirichlet(np.ones(4), 300)
FRAME = pd.DataFrame(
    {
        "text": RANDOM.choice(["A Refund, please", "no money back (yet)", "退款 now", "x"], 300),
        "label": np.where(RANDOM.random(300) < 0.6, NAMES[SCORES.argmax(axis=1)], RANDOM.choice(NAMES, 300)),
        "source": RANDOM.choice(["Web", "web ", "app", ""], 300),
        "year": RANDOM.choice(["9", "10", "2020", "n/a"], 300),
        "a<b": RANDOM.choice(["2026-01-05", "2026-11-30"], 300),
    }
    | {f"score_{name}": column for name, column in zip(NAMES, SCORES.T, strict=True)}
)
PREDICTED = NAMES[SCORES.argmax(axis=1)]
YEARS = pd.to_numeric(FRAME["year"], errors="coerce")


@pytest.mark.parametrize(
    ("where", "wanted"),
    [
        ("text~REFUND", FRAME["text"].str.contains("Refund")),
        ("text~(yet)", FRAME["text"].str.endswith("(yet)")),
        ("text!~退款", ~FRAME["text"].str.contains("退款")),
        ("source=web", FRAME["source"].isin(["Web", "web "])),
        ("Source != web", FRAME["source"].isin(["app", ""])),
        ("source=", FRAME["source"] == ""),
        ("year>9", YEARS > 9),
        ("year<=10", YEARS <= 10),
        ("a<b>2026-06-01", FRAME["a<b"] == "2026-11-30"),
        ("gold=money", FRAME["label"].str.startswith("money")),
        ("gold=money>tax", FRAME["label"] == "money>tax"),
        ("predicted!=体育", PREDICTED != "体育"),
        ("score<50%", SCORES.max(axis=1) < 0.5),
        ("length>6", FRAME["text"].str.len() > 6),
        (["source=app", "score>0.4"], (FRAME["source"] == "app") & (SCORES.max(axis=1) > 0.4)),
    ],
)
def test_a_filter_selects_what_pandas_does(where, wanted):
    results, wanted = evenpoint.evaluate(FRAME, where=where), np.asarray(wanted)
    assert results.analysis.evaluation.rows.tolist() == np.flatnonzero(wanted).tolist()
    assert (results.analysis.documents == wanted).all()
    assert results.json["models"][0]["accuracy"] == pytest.approx((FRAME["label"] == PREDICTED)[wanted].mean())
    assert "Only documents where" in repr(results)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("refund", "no condition"),
        ("colour=red", "no column “colour”"),
        ("gold=sprot", "not a class"),
        ("length>long", "is a number"),
        ("text>3", "cannot be compared"),
        ("source=fax", "no document"),
    ],
)
def test_a_condition_that_cannot_hold_names_the_cause(where, cause):
    with pytest.raises(evenpoint.Refusal, match=cause):
        evenpoint.evaluate(FRAME, where=where)


def test_a_filter_narrows_the_review_queue_too():
    suspects = evenpoint.suspects(FRAME, where="source=app", top=300)
    assert len(suspects) > 0
    assert (FRAME["source"].iloc[suspects["id"].astype(int) - 1] == "app").all()


def test_conditions_and_slices_are_read_as_written():
    assert Condition.parse("text~a=b") == Condition("text", "~", "a=b")
    assert words_in(["text~a b", "source~x", "text!~c"]) == ["a b"]
    assert [parse_slice(each) for each in ("short:length<5", "predicted:svm=a", ("x", ["a=1", "b=2"]))] == [
        ("short", ("length<5",)),
        ("predicted:svm=a", ("predicted:svm=a",)),
        ("x", ("a=1", "b=2")),
    ]


def test_a_slice_is_compared_with_the_rest_by_a_figure_that_means_the_same_in_both():
    slices = {"app": "source=app", "arts": "gold=arts", "nothing": "source=fax"}
    app, _arts, nothing = evenpoint.evaluate(FRAME, slices=slices).json["models"][0]["slices"]
    right, inside = FRAME["label"] == PREDICTED, FRAME["source"] == "app"
    assert (app["metric"], app["documents"], list(nothing)) == ("accuracy", inside.sum(), ["name", "where"])
    assert (app["value"], app["rest"]) == pytest.approx((right[inside].mean(), right[~inside].mean()))
    (alone,) = evenpoint.evaluate(FRAME, slices="source=app").json["models"][0]["slices"]
    assert alone["value"] == pytest.approx(metrics.f1_score(FRAME["label"][inside], PREDICTED[inside], average="macro"))


def test_the_difference_of_accuracies_has_newcombes_interval():
    from statsmodels.stats.proportion import confint_proportions_2indep

    (found,) = evenpoint.evaluate(FRAME, slices="source=app", metric="accuracy").json["models"][0]["slices"]
    right, inside = FRAME["label"] == PREDICTED, FRAME["source"] == "app"
    counts = right[inside].sum(), inside.sum(), right[~inside].sum(), (~inside).sum()
    assert found["difference_interval"] == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))
