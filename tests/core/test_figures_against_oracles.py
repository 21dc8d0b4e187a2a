"""Every figure equals scikit-learn's, or a brute-force reference's, with ties, gaps and empty classes."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.arrays import highest_first
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ScoreColumn, Scores
from evenpoint.data.settings import Settings
from evenpoint.metrics.curves import CURVE_FIGURES, bep, pr_path, roc_auc, roc_path
from evenpoint.metrics.pooling import Pool
from evenpoint.metrics.sweeps import sweep_classes
from evenpoint.report.writers.json_report import as_python, model_json

seeds = st.integers(0, 2**32)
LAST_PLACE = -1e9


@pytest.fixture(autouse=True)
def quiet_oracle():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")
        yield


def close(value):
    return pytest.approx(value, abs=1e-12, nan_ok=True)


def task(seed, multi_label):
    """Gold and predicted as 0/1 matrices, and scores that tie often and are sometimes absent."""
    random = np.random.default_rng(seed)
    documents, classes = random.integers(1, 40), random.integers(3, 7)
    shares = random.dirichlet(np.full(classes, 0.7))
    if multi_label:
        gold, predicted = random.random((2, documents, classes)) < shares
        gold[0, 0] = True
    else:
        gold, predicted = np.eye(classes, dtype=bool)[random.choice(classes, (2, documents), p=shares)]
    scores = np.round(random.normal(gold * random.normal(), 1), random.integers(0, 3))
    scores[random.random(scores.shape) < random.choice([0, 0.4])] = np.nan
    return gold, predicted, scores


def result_of(gold, predicted, scores, multi_label, **settings):
    def labels(matrix):
        return Labels.from_pairs(len(matrix), *np.nonzero(matrix))

    names = tuple("ABCDEFG"[: gold.shape[1]])
    columns = {code: ScoreColumn.from_dense(column) for code, column in enumerate(scores.T)}
    model = Model("model", labels(predicted), Scores(len(gold), columns))
    evaluation = Evaluation(Corpus("corpus", names, labels(gold), multi_label), np.arange(len(gold)), names, (model,))
    return Analysis(evaluation, Settings(**settings)).results[0]


def reference_curve_figures(is_positive, scores):
    scores, positives = np.nan_to_num(scores, nan=LAST_PLACE), int(is_positive.sum())
    if not positives:
        return dict.fromkeys(CURVE_FIGURES, np.nan)
    points = [(int(is_positive[scores >= each].sum()), int((scores >= each).sum())) for each in set(scores)]
    best = [max(Fraction(tp, taken) for tp, taken in points if 10 * tp >= level * positives) for level in range(11)]
    # Each document stands for its tie's share of positives, so the order within a tie cannot matter.
    expected = [is_positive[scores == each].mean() for each in sorted(scores, reverse=True)]
    return {
        "roc_auc": sk.roc_auc_score(is_positive, scores) if not is_positive.all() else np.nan,
        "average_precision": sk.average_precision_score(is_positive, scores),
        "bep": sum(expected[:positives]) / positives,
        "eleven_point": float(sum(best) / 11),
    }


@given(seeds, st.booleans(), st.sampled_from([0.5, 1, 2]))
def test_rates_and_averages(seed, multi_label, beta):
    gold, predicted, scores = task(seed, multi_label)
    result = result_of(gold, predicted, scores, multi_label, beta=beta)
    (tn, fp), (fn, tp) = sk.multilabel_confusion_matrix(gold, predicted).transpose(1, 2, 0)
    counts = result.counts
    np.testing.assert_array_equal([counts.tp, counts.fp, counts.fn, counts.tn], [tp, fp, fn, tn])
    per_class = sk.precision_recall_fscore_support(gold, predicted, beta=beta, zero_division=np.nan)
    for figure, expected in zip(("precision", "recall", "f_beta"), per_class, strict=False):
        assert result.per_class(figure) == close(expected)

    for how in ("micro", "macro", "weighted"):
        options = {"labels": np.flatnonzero(gold.any(axis=0)), "zero_division": 0}
        options = {"zero_division": np.nan} if how == "micro" else options
        p, r, f, _ = sk.precision_recall_fscore_support(gold, predicted, beta=beta, average=how, **options)
        assert [result.average(how, figure) for figure in ("precision", "recall", "f_beta")] == close([p, r, f])
        assert result.average(how, "f1") == close(sk.f1_score(gold, predicted, average=how, **options))
        assert result.average(how, "f1_of_averages") == close(0 if p + r == 0 else 2 * p * r / (p + r))


@given(seeds)
def test_single_label_overall_figures_and_matrix(seed):
    gold, predicted, scores = task(seed, False)
    result, truth, answers = result_of(gold, predicted, scores, False), gold.argmax(axis=1), predicted.argmax(axis=1)
    assert result.overall["accuracy"] == close(sk.accuracy_score(truth, answers))
    assert result.overall["balanced_accuracy"] == close(sk.balanced_accuracy_score(truth, answers))
    assert result.overall["kappa"] == close(sk.cohen_kappa_score(truth, answers))
    constant = len(set(truth)) == 1 or len(set(answers)) == 1  # scikit-learn says 0 where MCC is undefined
    assert result.overall["mcc"] == close(np.nan if constant else sk.matthews_corrcoef(truth, answers))
    codes = range(gold.shape[1])
    matrix = [[result.confusion.count(row, column) for column in codes] for row in codes]
    np.testing.assert_array_equal(matrix, sk.confusion_matrix(truth, answers, labels=codes))


@given(seeds)
def test_multi_label_overall_figures_and_matrix(seed):
    gold, predicted, scores = task(seed, True)
    result, none = result_of(gold, predicted, scores, True), gold.shape[1]
    assert result.overall["accuracy"] == close(sk.accuracy_score(gold, predicted))
    assert result.overall["hamming_loss"] == close(sk.hamming_loss(gold, predicted))
    assert result.overall["document_f1"] == close(sk.f1_score(gold, predicted, average="samples", zero_division=1))
    expected = np.diag(np.r_[(gold & predicted).sum(axis=0), 0])
    for truth, answer in zip(gold, predicted, strict=True):
        missed, extra = np.flatnonzero(truth & ~answer).tolist(), np.flatnonzero(answer & ~truth).tolist()
        if missed or extra:
            expected[np.ix_(missed or [none], extra or [none])] += 1
    codes = range(none + 1)
    np.testing.assert_array_equal(
        [[result.confusion.count(row, column) for column in codes] for row in codes], expected
    )


@given(seeds, st.booleans())
def test_curve_figures(seed, multi_label):
    gold, predicted, scores = task(seed, multi_label)
    result = result_of(gold, predicted, scores, multi_label)
    per_class = [reference_curve_figures(*pair) for pair in zip(gold.T, scores.T, strict=True)]
    pooled = reference_curve_figures(gold.ravel(), scores.ravel())
    for figure in CURVE_FIGURES:
        values = np.array([each[figure] for each in per_class])
        assert result.per_class(figure) == close(values)
        assert result.average("micro", figure) == close(pooled[figure])
        assert result.left_out(figure) == np.isnan(values).sum()
        if (defined := ~np.isnan(values)).any():
            assert result.average("macro", figure) == close(values[defined].mean())
            weighted = np.average(values[defined], weights=gold.sum(axis=0)[defined])
            assert result.average("weighted", figure) == close(weighted)


@given(seeds, st.booleans())
def test_no_figure_depends_on_row_order(seed, multi_label):
    parts = task(seed, multi_label)
    order = np.random.default_rng(seed).permutation(len(parts[0]))
    shuffled = result_of(*(part[order] for part in parts), multi_label)
    assert as_python(model_json(shuffled)) == as_python(model_json(result_of(*parts, multi_label)))


@given(seeds)
def test_an_excluded_class_leaves_the_averages_but_not_accuracy(seed):
    gold, predicted, scores = task(seed, False)
    result = result_of(gold, predicted, scores, False, exclude=("A",))
    expected = sk.f1_score(gold[:, 1:], predicted[:, 1:], average="micro", zero_division=np.nan)
    assert result.average("micro", "f1") == close(expected)
    assert result.average("micro", "bep") == close(
        reference_curve_figures(gold[:, 1:].ravel(), scores[:, 1:].ravel())["bep"]
    )
    assert result.overall["accuracy"] == close(sk.accuracy_score(gold, predicted))


def swept_alone(is_positive, column):
    gold, scores = Labels.from_codes(~is_positive), Scores(len(is_positive), {0: column})
    return sweep_classes(gold, scores, [0], np.ones(2), Pool(np.empty(0), 0))[0]


def swept_pooled(is_positive, scores):
    pool = Pool(scores[is_positive], len(scores))
    first, second, third = np.array_split(scores[np.isfinite(scores)], 3)
    pool.add_sorted(np.sort(first))
    pool.add(second)
    pool.add_sorted(np.sort(third))
    return pool.curves()


@pytest.mark.parametrize("pooled", [False, True])
@given(seeds)
def test_curve_points_are_true_counts_and_the_bep_lies_on_the_drawn_line(pooled, seed):
    gold, _, scores = task(seed, True)
    is_positive, ranked = gold[:, 0], np.nan_to_num(scores[:, 0], nan=-np.inf)
    (curve,) = curves = (
        swept_pooled(is_positive, ranked) if pooled else swept_alone(is_positive, ScoreColumn.from_dense(scores[:, 0]))
    )
    for threshold, tp, fp in zip(curve.thresholds, curve.tp, curve.fp, strict=True):
        assert (tp, fp) == ((ranked[is_positive] >= threshold).sum(), (ranked[~is_positive] >= threshold).sum())
    path = pr_path(curve)
    assert np.hypot(path.x - bep(curves), path.y - bep(curves)).min() == close(0)
    assert (np.diff(path.x) >= 0).all()
    assert path.y[0] == close(curve.precision[0])
    if curve.negatives:
        drawn = roc_path(curve)
        assert np.trapezoid(drawn.y, drawn.x) == close(roc_auc(curves).item())


@pytest.mark.parametrize("centre", [0.0, 1.0, -3.0, 1e-300])
def test_many_scores_that_differ_only_in_their_last_bits_are_told_apart(centre, monkeypatch):
    monkeypatch.setattr("evenpoint.metrics.pooling.FEWEST_SORTED", 5000)  # so that the pool sorts several parts
    random = np.random.default_rng(0)
    steps = random.integers(-(2 ** random.integers(1, 20, 30_000)), 2 ** random.integers(1, 20, 30_000))
    scores, is_positive = centre + steps * np.spacing(abs(centre)), random.random(30_000) < 0.5 + 0.2 * np.sign(steps)
    expected = sk.roc_auc_score(is_positive, steps), sk.average_precision_score(is_positive, steps)
    for curves in (swept_alone(is_positive, ScoreColumn(scores)), swept_pooled(is_positive, scores)):
        assert [CURVE_FIGURES[name](curves).item() for name in ("roc_auc", "average_precision")] == close(expected)


@pytest.mark.parametrize("size", [0, 100, 5000])
def test_equal_distances_keep_their_order(size):
    random = np.random.default_rng(size)
    distances = random.integers(9, size=size) / 8 + random.integers(3, size=size) * np.spacing(1.0)
    distances[random.random(size) < 0.1] = np.finfo(float).max
    assert highest_first(-distances)[0].tolist() == np.argsort(distances, kind="stable").tolist()


@given(seeds, st.booleans())
def test_no_figure_depends_on_whether_the_micro_curve_came_first(seed, multi_label):
    early, late = (result_of(*task(seed, multi_label), multi_label) for _each in range(2))
    early.ranking.micro(early.included, alone=True)
    assert as_python(model_json(early)) == as_python(model_json(late))


def test_the_other_class_keeps_scores_apart_that_one_minus_p_would_merge():
    reversed_column = ScoreColumn(np.array([1e-20, 1e-30])).reversed(probability=True)
    assert roc_auc(swept_alone(np.array([False, True]), reversed_column)) == 1


@given(seeds)
def test_taking_documents_moves_their_labels_and_scores(seed):
    gold, _, scores = task(seed, True)
    rows = np.random.default_rng(seed).integers(0, len(gold), 25)
    taken = Labels.from_pairs(len(gold), *np.nonzero(gold)).take(rows)
    np.testing.assert_array_equal([taken.rows, taken.codes], np.nonzero(gold[rows]))
    triples = np.nonzero(np.ones_like(gold))
    moved = Scores.from_triples(len(gold), *triples, scores[triples]).take(rows)
    for code, column in enumerate(scores.T):
        np.testing.assert_array_equal(
            moved.column(code).dense(len(rows)), np.where(np.isnan(column), -np.inf, column)[rows]
        )
