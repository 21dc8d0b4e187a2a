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


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
@pytest.mark.parametrize(
    "names",
    [
        [-1, 0, 1],
        [0, 1, 2],
        [1, 2, 3],
        [0.5, 1.0, 1.5],
        ["_x", "x", "x_"],
        ["A", "A+", "A-"],
        ["id", "label", "text"],
    ],
)
def test_no_name_or_order_of_the_classes_changes_a_figure(names, order):
    y_true, y_pred, classes = np.array(names)[CODES], np.array(names)[GUESSES], [names[code] for code in order]
    scores = PROBABILITIES[:, order]
    models = {"labels": y_pred, "matrix": scores, "frame": pd.DataFrame(scores, columns=classes)}
    labels, *scored = evenpoint.evaluate(models, corpus=y_true, classes=classes).json["models"]
    scored += evenpoint.evaluate(PROBABILITIES, corpus=y_true).json["models"]
    assert labels["accuracy"] == (CODES == GUESSES).mean()
    wanted = metrics.roc_auc_score(CODES, PROBABILITIES, multi_class="ovr")
    assert [model["macro"]["roc_auc"] for model in scored] == pytest.approx([wanted] * 3)


def accuracy(predictions, corpus, **options):
    return evenpoint.evaluate(predictions, corpus=corpus, **options).json["models"][0]["accuracy"]


def test_only_the_index_of_a_series_or_frame_orders_the_predictions():
    y_true, shuffled = pd.Series(CODES), RANDOM.permutation(120)
    assert accuracy(pd.Series(CODES, index=shuffled), list(CODES)) == 1
    assert accuracy(y_true[::-1], y_true) == accuracy(y_true[shuffled].rename_axis("key"), y_true) == 1


def test_true_is_one_and_a_frame_of_dummies_is_labels():
    y_true, y_pred, wanted = CODES == 1, GUESSES == 1, ((CODES == 1) == (GUESSES == 1)).mean()
    assert accuracy(y_pred, y_true.astype(int)) == accuracy(y_pred.astype(int), y_true) == wanted
    two_models = pd.DataFrame({"svm": y_pred, "bert": y_true}).astype(int)
    assert accuracy(two_models, y_true.astype(int), predicted=["svm", "bert"]) == wanted
    gold, guessed = (pd.Series(np.array(["x", "y", "z"])[codes]) for codes in (CODES, GUESSES))
    for predictions in (guessed, pd.get_dummies(guessed), np.eye(3, dtype=int)[GUESSES], np.eye(3)[GUESSES]):
        assert accuracy(predictions, gold) == accuracy(predictions, pd.get_dummies(gold)) == (CODES == GUESSES).mean()


def test_frames_and_a_pipelines_lists_give_what_the_arrays_do():
    wanted, frame = (PROBABILITIES.argmax(axis=1) == CODES).mean(), pd.DataFrame(PROBABILITIES)
    corpus = pd.DataFrame({"text": [f"document {number}" for number in range(120)], "label": CODES})
    ranked = [[{"label": int(code), "score": row[code]} for code in row.argsort()] for row in PROBABILITIES]
    for predictions in (PROBABILITIES, frame[[2, 1, 0]], pd.DataFrame(PROBABILITIES.argmax(axis=1)), ranked):
        assert accuracy(predictions, corpus) == accuracy(predictions, pd.DataFrame(CODES)) == wanted
    dummies = pd.get_dummies(GUESSES, prefix="pred"), pd.get_dummies(CODES, prefix="label")
    assert accuracy(*dummies) == (CODES == GUESSES).mean()


@pytest.mark.parametrize(
    ("predictions", "corpus", "options", "words"),
    [
        (np.eye(12), np.arange(12).astype(str), {}, "10 before 2"),
        (CODES, PROBABILITIES, {}, "only 0 and 1"),
        (np.column_stack([CODES, GUESSES]), CODES, {}, "only 0 and 1"),
        (PROBABILITIES[CODES > 0], CODES[CODES > 0], {}, "classes="),
        ({"svm": None}, CODES, {}, "not NoneType"),
        (np.float64(1), CODES, {}, "not float64"),
        (np.zeros((120, 3, 2)), CODES, {}, "120, 3, 2"),
        (GUESSES, CODES, {"ordered": "no"}, "True or False"),
    ],
)
def test_what_could_be_misread_is_refused(predictions, corpus, options, words):
    with pytest.raises(evenpoint.Refusal, match=words):
        evenpoint.evaluate(predictions, corpus=corpus, **options)


def test_documents_and_suspects_keep_the_index_of_the_corpus():
    y_true, sure = pd.Series(CODES, index=range(1000, 1120)), np.eye(3)[CODES] * 0.85 + 0.05
    y_true[1007] = (y_true[1007] + 1) % 3
    assert evenpoint.evaluate({".": sure}, corpus=y_true).documents().index.equals(y_true.index)
    assert evenpoint.suspects(sure, corpus=y_true, top=1).index.tolist() == [1007]


def test_agreement_takes_a_list_for_each_annotator():
    def kappa(*labels):
        return evenpoint.agreement(*labels).json["pairs"][0]["cohen_kappa"]

    wanted = pytest.approx(metrics.cohen_kappa_score(CODES, GUESSES))
    assert kappa(CODES, list(GUESSES)) == wanted
    assert kappa({"id": pd.Series(CODES), "text": pd.Series(GUESSES)[::-1]}) == wanted
    with pytest.raises(evenpoint.Refusal, match="every document"):
        kappa(CODES, GUESSES[1:])


def test_a_minus_sign_is_a_hyphen():
    frame = pd.DataFrame({"label": ["−1", "0", "1"], "score_-1": [0.8, 0.1, 0.1], "score_0": [0.1, 0.8, 0.1]})
    assert accuracy(frame.assign(score_1=[0.1, 0.1, 0.8]), None) == 1
