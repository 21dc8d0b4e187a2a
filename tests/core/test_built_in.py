from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from desk_data import corpus_of
from evenpoint.base.errors import Refusal
from evenpoint.data.labels import Labels
from evenpoint.text import learners
from evenpoint.text.builtin import built_in_model, cannot_learn
from evenpoint.text.features import extract_features
from evenpoint.text.words import tokenise
from topical import topical_texts


def accuracy(model, truth):
    return np.mean(model.predicted.single == truth)


def chances(model):
    return np.column_stack([column.values for column in model.scores.columns.values()])


def test_a_chinese_character_is_a_word():
    tokens = tokenise(corpus_of("abc", ["Ｔop-up 我的iPhone坏", "", "naïve  x😀"]).texts)
    assert tokens.spellings.take(tokens.words).to_pylist() == [
        "top",
        "up",
        "我",
        "的",
        "iphone",
        "坏",
        "naïve",
        "x",
        "😀",
    ]
    assert tokens.rows.tolist() == [0] * 6 + [2] * 3
    assert tokens.follows.tolist() == [False, True, True, True, True, True, False, True, True]


def test_the_svm_converges_to_scikit_learns(monkeypatch):
    monkeypatch.setattr(learners, "SVM_ROUNDS", 60)
    texts, truth = topical_texts(120)
    features = extract_features(corpus_of(map(str, truth), texts).texts)
    dense = np.hstack([features.terms.toarray(), (features.words @ features.ngrams).toarray()])
    weights, intercepts = learners.fit_svm(features, np.eye(3, dtype=np.float32)[truth])
    oracle = LinearSVC(C=0.5, intercept_scaling=learners.INTERCEPT**0.5, tol=1e-8).fit(dense, truth)
    assert features.score(weights) + intercepts == pytest.approx(oracle.decision_function(dense), abs=2e-3)


@pytest.mark.parametrize("chinese", [False, True])
def test_it_learns_and_answers_unlabelled_documents_too(chinese):
    texts, truth = topical_texts(300, chinese=chinese)
    model = built_in_model(corpus_of([*map(str, truth[:200]), *[None] * 100], texts), holdout=False)
    assert model.built_in
    assert accuracy(model, truth) > 0.9
    assert chances(model).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_no_document_is_scored_by_a_model_that_has_seen_a_near_duplicate():
    texts = topical_texts(200, words=25)[0]
    labels = np.tile(np.random.default_rng(1).integers(3, size=200), 2)
    corpus = corpus_of(map(str, labels), [*texts, *(f"{text} ok" for text in texts)])
    assert accuracy(built_in_model(corpus, holdout=False), labels) < 0.45


def test_with_a_holdout_the_test_labels_change_nothing():
    texts, truth = topical_texts(150)
    corpus = replace(corpus_of(map(str, truth), texts), splits=pd.Categorical(["train"] * 100 + ["test"] * 50))
    relabelled = replace(corpus, gold=Labels.from_codes([*truth[:100], *[0] * 50]))
    assert np.array_equal(chances(built_in_model(corpus, True)), chances(built_in_model(relabelled, True)))
    assert not np.array_equal(chances(built_in_model(corpus, False)), chances(built_in_model(relabelled, False)))


def test_several_labels_a_document():
    (texts, first), (more, second) = topical_texts(300), topical_texts(300, chinese=True, seed=1)
    labels = [[f"a{one}", f"b{other}"] for one, other in zip(first, second, strict=True)]
    corpus = corpus_of(labels, [f"{one} {other}" for one, other in zip(texts, more, strict=True)])
    assert built_in_model(corpus, holdout=False).predicted.equals(corpus.gold).mean() > 0.8


@pytest.mark.parametrize("texts", [[""] * 12, ["same"] * 12, list("abcdefghijkl"), ["?"] * 6 + ["好"] * 6])
@pytest.mark.parametrize("labels", ["aaaaaabbbbbb", "abcdefghijkl", [["a"], []] * 6])
def test_texts_with_nothing_to_learn_still_get_probabilities(texts, labels):
    assert np.isfinite(chances(built_in_model(corpus_of(labels, texts), holdout=False))).all()


def test_it_says_what_it_lacks():
    assert "has none" in cannot_learn(corpus_of("ab" * 6))
    assert "two classes" in cannot_learn(corpus_of("a" * 12, ["text"] * 12))
    with pytest.raises(Refusal, match="at least 10 labelled"):
        built_in_model(corpus_of("ab", ["one", "two"]), holdout=False)
