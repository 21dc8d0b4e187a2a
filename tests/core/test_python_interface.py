import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics

import evenpoint

RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(3, size=120)
LOGITS = RANDOM.normal(size=(120, 3)) + 1.5 * np.eye(3)[CODES]
PROBABILITIES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)
GUESSES = np.where(RANDOM.random(120) < 0.7, CODES, RANDOM.integers(3, size=120))


@pytest.mark.parametrize("container", [list, tuple, np.asarray, pd.Series, pd.Categorical])
@pytest.mark.parametrize("names", [[0, 1, 2], [2, 10, 11], ["C10", "C2", "a"], [0.0, 1.0, 2.0]])
def test_lists_arrays_and_series_give_scikit_learns_figures(container, names):
    y_true, y_pred = (container([names[code] for code in codes]) for codes in (CODES, GUESSES))
    svm, bert = evenpoint.evaluate({"svm v1.5": y_pred, "org/bert": PROBABILITIES}, corpus=y_true).json["models"]
    assert (svm["name"], bert["name"]) == ("svm v1.5", "org/bert")
    assert svm["macro"]["f1"] == pytest.approx(metrics.f1_score(CODES, GUESSES, average="macro"))
    assert bert["macro"]["roc_auc"] == pytest.approx(metrics.roc_auc_score(CODES, PROBABILITIES, multi_class="ovr"))


def test_a_matrix_may_be_a_frame_or_have_its_columns_named():
    y_true = np.array(["x", "y", "z"])[CODES]
    frame = pd.DataFrame(PROBABILITIES[:, ::-1], columns=["z", "y", "x"])
    wanted = pytest.approx((PROBABILITIES.argmax(axis=1) == CODES).mean())
    assert evenpoint.evaluate(frame, corpus=y_true).json["models"][0]["accuracy"] == wanted
    assert (
        evenpoint.evaluate(frame.to_numpy(), corpus=y_true, classes=frame.columns).json["models"][0]["accuracy"]
        == wanted
    )
    with pytest.raises(evenpoint.Refusal, match="classes="):
        evenpoint.evaluate(PROBABILITIES[:, :2], corpus=y_true)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, np.ndarray.tolist])
def test_indicator_matrices_are_several_labels(container):
    y_true, y_pred = (RANDOM.integers(2, size=(60, 4)) for _each in range(2))
    model = evenpoint.evaluate(container(y_pred), corpus=container(y_true)).json["models"][0]
    assert model["micro"]["f1"] == pytest.approx(metrics.f1_score(y_true, y_pred, average="micro"))


def test_series_go_by_position_unless_both_have_an_index_of_their_own():
    y_true = pd.Series(CODES).sample(frac=1, random_state=0)
    by_position, by_index = pd.Series(GUESSES[y_true.index]), pd.Series(GUESSES).sample(frac=1, random_state=1)
    for y_pred in (by_position, by_index):
        assert evenpoint.evaluate(y_pred, corpus=y_true).json["models"][0]["accuracy"] == (CODES == GUESSES).mean()


def test_options_mean_what_they_do_on_the_command_line():
    y_true, scores = (CODES == 1).astype(int), PROBABILITIES[:, 1]

    def counts(**options):
        row = evenpoint.evaluate(scores, corpus=y_true, **options).classes().loc["1"]
        return row["fp"], row["fn"], row["recall"]

    assert counts(threshold=0.3)[0] == ((scores >= 0.3) & (y_true == 0)).sum()
    assert counts(min_recall="95%")[2] >= 0.95
    fp, fn, _recall = counts(costs=(1, 5))
    assert fp + 5 * fn == min(
        ((scores >= t) & (y_true == 0)).sum() + 5 * ((scores < t) & (y_true == 1)).sum() for t in scores
    )
    assert counts(best="youden") != counts()
    for options in ({"beta": -2}, {"costs": 5}, {"level": 1.5}, {"threshold": 0.5, "best": "youden"}):
        with pytest.raises(evenpoint.Refusal, match=next(iter(options))):
            counts(**options)
    with pytest.raises(TypeError, match="bta"):
        counts(bta=2)


def test_results_are_frames_a_summary_and_files(tmp_path):
    corpus = pd.DataFrame({"text": [f"text {n}" for n in range(120)], "label": np.array(["<b>", "y", "z"])[CODES]})
    names = np.array(["<b>", "y", "z"])
    results = evenpoint.evaluate({"svm": names[GUESSES], "bert": names[LOGITS.argmax(axis=1)]}, corpus=corpus)
    documents = results.documents()
    assert list(documents) == ["id", "text", "gold", "svm", "bert"]
    assert (documents["svm"] == names[GUESSES]).all()
    assert results.comparison().loc[0, ["a", "b"]].tolist() == ["svm", "bert"]
    page = results._repr_html_()
    assert ("<table" in page, "&lt;b&gt;" in page or "<b>" not in page.replace("<p><b>", "")) == (True, True)
    results.save(tmp_path / "r.xlsx")
    assert (tmp_path / "r.xlsx").read_bytes().startswith(b"PK")


def test_suspects_is_a_frame():
    y_true, sure = CODES.copy(), np.eye(3)[CODES] * 0.85 + 0.05
    y_true[7] = (y_true[7] + 1) % 3
    assert evenpoint.suspects(sure, corpus=y_true, top=1)[["id", "suggested"]].to_numpy().tolist() == [
        ["8", str(CODES[7])]
    ]


def test_scores_may_be_a_vector_or_a_dictionary_for_each_document():
    gold = pd.Series(["a", "b", "a"], index=[7, 8, 9])
    vectors = [[1, 0], [0.2, 0.8], [0.4, 0.6]]
    forms = {
        0: vectors,
        "shuffled": pd.Series(list(np.array(vectors)), index=gold.index)[::-1],
        "named": [{"b": float(b), "a": float(a)} for a, b in vectors],
    }
    documents = evenpoint.evaluate(forms, corpus=gold).documents()
    assert [documents[str(name)].tolist() for name in forms] == [["a", "b", "b"]] * 3


def test_what_is_not_there_is_refused_by_name():
    results = evenpoint.evaluate({"scores": [0.2, 0.9, 0.6], "labels": [0, 1, 1]}, corpus=[0, 1, 0], best="f_beta")
    assert results.curve(1).equals(results.curve("1"))
    for call, words in (
        (evenpoint.evaluate, "Nothing to evaluate"),
        (lambda: results.curve("spam"), "“spam” is not a class"),
        (lambda: results.curve(1, "labels"), "gives no scores"),
        (lambda: results.classes("bert"), "not one of scores and labels"),
    ):
        with pytest.raises(evenpoint.Refusal, match=words):
            call()
