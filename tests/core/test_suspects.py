import tarfile
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from desk_data import corpus_of, evaluation_of, scores_of, simulated
from evenpoint.analysis.analysis import Analysis
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.labels import Labels
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import load
from evenpoint.review import suspects as suspects_module
from evenpoint.review.corrections import Corrections
from evenpoint.review.decisive import decisive
from evenpoint.review.spot_check import error_rate, spot_check
from evenpoint.review.suspects import LabelQuality, suspects


def found_share(evaluation, truth):
    wrong = evaluation.gold.single != truth
    return wrong[suspects(LabelQuality(evaluation)).rows[: wrong.sum()]].sum() / wrong.sum()


@pytest.mark.parametrize("classes", [2, 8, 300])
@pytest.mark.parametrize(
    "kinds", [["chances"] * 2, ["margins"] * 2, ["top-k"] * 2, ["labels"] * 3, ["margins", "labels", "top-k"]]
)
def test_wrong_labels_come_first_whatever_the_models_give(kinds, classes):
    assert found_share(*simulated(kinds, classes)) > 0.8


def test_a_useless_model_does_no_harm():
    assert found_share(*simulated(["margins", "useless"])) > found_share(*simulated(["margins"])) - 0.04


def test_the_suggestion_is_the_true_class_and_the_reason_names_the_models():
    evaluation, truth = simulated(["chances", "margins"])
    queue = suspects(LabelQuality(evaluation))
    assert [queue.advise(place).suggested for place in range(30)] == [(f"c{truth[row]}",) for row in queue.rows[:30]]
    assert "chances0 (" in queue.advise(0).reason
    assert f"margins1 predict “c{truth[queue.rows[0]]}”" in queue.advise(0).reason


def test_neither_row_order_nor_chunking_matters(monkeypatch):
    evaluation, _truth = simulated(["chances", "margins"])
    queue = suspects(LabelQuality(evaluation))
    advice = [queue.advise(place) for place in range(100)]
    order = np.random.default_rng(1).permutation(len(evaluation))
    corpus = replace(evaluation.corpus, gold=evaluation.gold.take(order))
    monkeypatch.setattr(suspects_module, "CHUNK", 37)
    again = suspects(LabelQuality(replace(evaluation.take(order), corpus=corpus, rows=evaluation.rows)))
    assert order[again.rows[:100]].tolist() == queue.rows[:100].tolist()
    assert [again.advise(place) for place in range(100)] == advice


@pytest.mark.parametrize("scored", [True, False])
def test_missing_and_spurious_labels_of_a_multi_label_corpus(scored):
    random = np.random.default_rng(0)
    truth = random.random((1500, 12)) < 0.12
    given = truth.copy()
    wrong = random.choice(1500, 75, replace=False)
    given[wrong, random.integers(12, size=75)] ^= True
    margins = [random.normal(np.where(truth, 2, -2)) for _model in range(3)]
    models = [
        Model(f"m{index}", Labels.from_pairs(1500, *np.nonzero(matrix > 0)), scores_of(matrix) if scored else None)
        for index, matrix in enumerate(margins)
    ]
    corpus = Corpus("c", tuple("abcdefghijkl"), Labels.from_pairs(1500, *np.nonzero(given)), multi_label=True)
    queue = suspects(LabelQuality(Evaluation(corpus, np.arange(1500), corpus.classes, tuple(models))))
    assert np.isin(queue.rows[:75], wrong).mean() > 0.8
    right = [queue.advise(at).suggested == tuple(np.array(corpus.classes)[truth[queue.rows[at]]]) for at in range(50)]
    assert np.mean(right) > 0.9


def test_the_outvoted_copy_of_a_text_is_a_suspect_without_any_model():
    corpus = corpus_of("aabcab", ["one", "one", " one ", "two", "three", "three"], "pqrstu")
    queue = suspects(LabelQuality(evaluation_of(corpus)))
    assert queue.rows.tolist() == [2, 4, 5]
    assert queue.advise(0).suggested == ("a",)
    assert queue.advise(0).reason == "Document p has the same text and is labelled “a”."


def test_of_two_conflicting_copies_the_one_that_the_model_doubts_comes_first():
    corpus = corpus_of("abab", ["same", "same", "x", "y"])
    assert suspects(LabelQuality(evaluation_of(corpus, model="aaab"))).rows.tolist() == [1, 0]


def test_a_copy_follows_the_one_that_was_settled():
    corrections = Corrections.of(corpus := corpus_of("ab", ["same", "same"]))
    queue = suspects(LabelQuality(evaluation_of(corpus)))
    assert corrections.advice(queue, 1).suggested == ("a",)
    corrections = corrections.then([corrections.draft(0, "b", "me", queue.key)])
    assert corrections.advice(queue, 1).suggested == ("b",)


def test_models_that_agree_with_every_label_leave_no_suspects():
    assert not len(suspects(LabelQuality(evaluation_of(corpus_of("abab"), model="abab"))))


def test_the_decisive_queue_has_the_closest_rivals_disagreements_first():
    evaluation = evaluation_of(corpus_of("aaaabbbb"), poor="bbbaabba", best="aaaabbba", close="aaabbbba")
    queue = decisive(Analysis(evaluation, Settings()), LabelQuality(evaluation))
    assert (queue.rows[0], sorted(queue.rows[1:])) == (3, [0, 1, 2, 4])
    assert queue.advise(0).suggested == ("b",)
    assert queue.about.startswith("best leads close")


def test_the_error_rate_rests_on_the_random_sample_alone():
    corpus = corpus_of("ab" * 100)
    rows, corrections = spot_check(corpus).rows.tolist(), Corrections.of(corpus)

    def decide(row, labels, queue):
        return corrections.then([corrections.draft(row, labels, "me", queue)])

    for row in [rows[3], *rows[100:150]]:
        corrections = decide(row, ["c"], "suspects")
    assert error_rate(corrections, spot_check(corrections.original)) is None
    for row in rows[:3] + rows[4:20]:
        corrections = decide(
            row, None if row == rows[5] else ["c"] if row == rows[9] else corrections.labels(row), "random"
        )
    rate = error_rate(corrections, spot_check(corrections.original))
    assert (rate.checked, rate.wrong, rate.skipped) == (19, 2, 1)
    assert rate.interval == pytest.approx(proportion_confint(2, 19, method="wilson"))


@pytest.fixture(scope="module")
def reuters(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reuters")
    with tarfile.open(real_data / "reuters/reuters-nltk.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return load(Inputs(InputFile(folder / "reuters"), (InputFile(real_data / "reuters/svm.csv"),)))


@pytest.mark.parametrize("spurious", [True, False])
def test_spurious_and_missing_labels_of_reuters_are_found_as_well_as_by_a_plain_margin(reuters, spurious):
    evaluation, random = reuters, np.random.default_rng(0)
    corpus, scores = evaluation.corpus, evaluation.models[0].scores
    given = np.column_stack([corpus.gold.has(code) for code in range(len(corpus.classes))])
    wrong = random.choice(evaluation.rows, 150, replace=False)
    given[wrong, [random.choice(np.flatnonzero(given[row] != spurious)) for row in wrong]] = spurious
    corpus = replace(corpus, gold=Labels.from_pairs(len(corpus), *np.nonzero(given)), texts=None)
    margins = np.column_stack([scores.column(code).values for code in range(len(corpus.classes))])
    by_margin = evaluation.rows[np.argsort(np.where(given[evaluation.rows], margins, -margins).min(axis=1))]
    ours = suspects(LabelQuality(replace(evaluation, corpus=corpus))).rows
    assert np.isin(ours[:150], wrong).mean() >= np.isin(by_margin[:150], wrong).mean() + (0 if spurious else 0.1)
