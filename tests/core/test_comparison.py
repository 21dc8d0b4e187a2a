from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle
from sklearn.calibration import calibration_curve

import invented
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.guide import advice, offered_metrics
from evenpoint.analysis.probabilities import calibration, hand_till_auc, in_bin
from evenpoint.analysis.verdict import decision_findings, grounds, verdict
from evenpoint.base.errors import Refusal
from evenpoint.data.settings import Settings
from evenpoint.report.blocks import flattened
from evenpoint.report.compose import PARTS, Draft, Focus, in_brief
from evenpoint.report.sections.calibration import calibration_section
from evenpoint.report.sections.compare import compare_section
from evenpoint.report.sections.groups import groups_in_brief, groups_section
from evenpoint.report.sections.summary import summary_section
from evenpoint.report.sections.thresholds import thresholds_section
from evenpoint.report.tables import as_table, frame_of, tables_of
from evenpoint.report.writers.json_report import as_json, as_python, report_json
from evenpoint.report.writers.text import as_text

GOLD = np.arange(200) % 2


def wrong_on(name, rows):
    return invented.model(name, np.where(np.isin(np.arange(200), rows), 1 - GOLD, GOLD))


@pytest.mark.parametrize(
    ("errors", "sentence"),
    [
        ([range(5), range(5, 60)], "a is best on macro F1 and beats b."),
        ([range(5), range(5, 11)], "a is best on macro F1, but cannot be told apart from b."),
        (
            [range(5), range(5, 11), range(20, 80)],
            "a is best on macro F1 and cannot be told apart from b; both beat c.",
        ),
        ([range(0), range(4), range(4, 14)], "a is best on macro F1 and beats c, but cannot be told apart from b."),
        ([range(10)], "a scores 0.950 on macro F1; always answering the largest class scores 0.333."),
    ],
)
def test_the_verdict_is_one_sentence(errors, sentence):
    assert verdict(invented.analysis(GOLD, *map(wrong_on, "abc", errors)).comparison) == sentence


@pytest.mark.parametrize(
    ("metric", "test"),
    [
        ("accuracy", "mcnemar"),
        ("roc_auc", "delong"),
        ("macro_roc_auc", "delong"),
        ("mcc", "permutation"),
        ("bep", None),
    ],
)
def test_the_metric_decides_the_test(metric, test):
    random = np.random.default_rng(0)
    models = invented.classifier("weak", GOLD, 0.5, random), invented.classifier("strong", GOLD, 2.5, random)
    comparison = invented.analysis(GOLD, *models, metric=metric).comparison
    assert (comparison.test, comparison.best.name, comparison.tied) == (test, "strong", [])
    assert ("no test" in verdict(comparison)) == (test is None)


def test_models_without_labels_are_judged_on_auc_and_it_says_so():
    comparison = invented.analysis(
        GOLD, invented.model("a", scores=GOLD + 2), invented.model("b", scores=3 - GOLD)
    ).comparison
    assert (comparison.metric.name, comparison.best.name) == ("roc_auc", "a")
    assert "since macro F1 cannot be computed" in grounds(comparison)[0]


def test_the_two_macro_f1s_can_pick_different_winners():
    lopsided, even = wrong_on("lopsided", range(1, 120, 2)), wrong_on("even", range(62))
    (finding,) = decision_findings(invented.analysis(GOLD, lopsided, even))
    assert finding.code == "f1-definitions-disagree"
    assert finding.text.index("favours even") < finding.text.index("favours lopsided")
    assert not decision_findings(invented.analysis(GOLD, lopsided, wrong_on("good", [])))


def roc_height(gold, scores, x):
    """Exactly, at an x that is no vertex."""
    points = [(0, 0)] + [
        (((scores >= t) & (gold == 0)).sum(), ((scores >= t) & (gold == 1)).sum()) for t in range(4, -1, -1)
    ]
    (x0, y0), (x1, y1) = next(pair for pair in pairwise(points) if pair[0][0] < x < pair[1][0])
    return int(y0) + int(y1 - y0) * (x - int(x0)) / int(x1 - x0)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=7, max_size=7))
def test_enclosure_equals_comparing_heights(scores):
    gold, (one, other) = np.array([1, 1, 1, 0, 0, 0, 0]), np.array(scores).T
    near_vertices = [x + step for x in range(4) for step in (Fraction(1, 1000), Fraction(999, 1000))]
    leads = [roc_height(gold, one, x) - roc_height(gold, other, x) for x in near_vertices]
    analysis = invented.analysis(gold, invented.model("a", scores=one), invented.model("b", scores=other))
    assert analysis.comparison.pairs[0].ever_above(1) == (max(leads) > 0, min(leads) < 0)


def test_the_difference_of_two_matrices():
    random = np.random.default_rng(0)
    gold, one, other = random.integers(4, size=(3, 80))
    pair = invented.analysis(gold, invented.model("a", one), invented.model("b", other)).comparison.pairs[0]
    rows, columns, change = pair.confusion_difference()
    found = np.zeros((4, 4))
    found[rows, columns] = change
    assert (found == oracle.confusion_matrix(gold, one) - oracle.confusion_matrix(gold, other)).all()


@pytest.mark.parametrize("kind", ["smooth", "ties", "absent", "last bits", "signs"])
def test_hand_till_is_the_mean_over_pairs_of_classes(kind):
    random = np.random.default_rng(0)
    gold = random.choice(5, 300, p=[0.5, 0.3, 0.1, 0.07, 0.03])
    smooth = np.eye(5)[gold] + random.normal(size=(300, 5))
    scores = {
        "smooth": smooth,
        "ties": smooth.round(),
        "absent": np.where(smooth > 0.5, smooth, np.nan),
        "last bits": 1 + smooth.round() * 2.0**-52,
        "signs": np.sign(smooth.round()),
    }[kind]
    ranked = np.nan_to_num(scores, nan=-9)
    pairs = [(i, np.isin(gold, [i, j])) for i in range(5) for j in range(5) if i != j]
    expected = np.mean([oracle.roc_auc_score(gold[rows] == i, ranked[rows, i]) for i, rows in pairs])
    result = invented.analysis(gold, invented.model("m", scores=scores)).results[0]
    assert hand_till_auc(result) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("kind", ["two", "many", "multi-label"])
def test_calibration_equals_scikit_learn(kind):
    random = np.random.default_rng(0)
    gold = (
        random.random((400, 3)) < 0.3 if kind == "multi-label" else random.integers(2 if kind == "two" else 4, size=400)
    )
    model = invented.classifier("m", gold, 1.5, random, digits=14)
    scores, result = invented.matrix(model.scores), invented.analysis(gold, model).results[0]
    outcome, given = (
        (gold.ravel(), scores.ravel()) if kind == "multi-label" else (gold, scores[:, 1] if kind == "two" else scores)
    )
    figures = calibration(result)
    assert figures.brier == pytest.approx(oracle.brier_score_loss(outcome, given))
    assert figures.log_loss == pytest.approx(oracle.log_loss(outcome, given))

    if kind == "many":
        outcome, given = scores.argmax(axis=1) == gold, scores.max(axis=1)
        assert [in_bin(result, place).sum() for place in range(10)] == figures.counts.tolist()
    true, promised = calibration_curve(outcome, given, n_bins=10)
    filled = figures.counts > 0
    assert figures.share_true[filled] == pytest.approx(true)
    assert figures.expected_error == pytest.approx(np.average(np.abs(true - promised), weights=figures.counts[filled]))


def test_margins_have_no_calibration_and_top_scores_no_log_loss():
    assert calibration(invented.analysis(GOLD, invented.model("m", scores=GOLD - 0.5)).results[0]) is None
    top = np.where(np.eye(3)[[0, 1, 1, 2]], 0.9, np.nan)
    figures = calibration(invented.analysis([0, 1, 2, 2], invented.model("m", scores=top)).results[0])
    assert figures.expected_error == pytest.approx(0.15)
    assert np.isnan([figures.brier, figures.log_loss]).all()


def test_groups_give_each_matrix_their_mean_and_the_weakest():
    random = np.random.default_rng(0)
    gold, folds = random.integers(3, size=300), np.array(["fold 10", "fold 2", "fold 1"] * 100)
    predicted = np.where(random.random(300) < np.tile([0.9, 0.4, 0.7], 100), gold, random.integers(3, size=300))
    evaluation = invented.evaluation(
        gold, invented.model("m", predicted), columns={"Fold": pd.Series(folds, dtype="str")}
    )
    analysis = Analysis(evaluation, Settings(by="fold"))
    groups = analysis.groups["m"]
    assert list(groups.results) == ["fold 1", "fold 2", "fold 10"]
    assert groups.weakest_first(analysis.metric).tolist() == [1, 0, 2]
    each = np.array(
        [
            oracle.precision_recall_fscore_support(gold[folds == name], predicted[folds == name], average="macro")[:3]
            for name in groups.results
        ]
    )
    precision, recall, f1 = each.mean(axis=0)
    assert groups.spread(analysis.metric) == pytest.approx((f1, each[:, 2].std(ddof=1)))
    assert groups.f1_of_averages == pytest.approx(2 * precision * recall / (precision + recall))
    with pytest.raises(Refusal, match="It can be grouped by Fold"):
        Analysis(evaluation, Settings(by="run"))


def test_groups_with_different_classes_are_ranked_by_accuracy():
    gold = np.r_[[0] * 96, 1, 2, 3, 4, [0, 1] * 50]  # "rare" is right on 96%, and has a macro F1 of 0.2
    predicted = np.r_[[0] * 100, [0, 1] * 35, [1, 0] * 15]
    sources = pd.Series(["rare"] * 100 + ["even"] * 100, dtype="str")
    evaluation = invented.evaluation(gold, invented.model("m", predicted), columns={"source": sources})
    text = as_text(groups_in_brief(Analysis(evaluation, Settings(by="source"))))
    assert "m is weakest on “even”: accuracy is 0.700 there" in text
    assert text.index("\n  even") < text.index("\n  rare")


def test_the_first_page_speaks_of_the_documents_judged_and_of_the_checks_made():
    gold = np.r_[GOLD, [0] * 900]
    evaluation = invented.evaluation(gold, invented.model("m", np.r_[1, gold[1:]])).take(np.arange(200))
    text = as_text(summary_section(Analysis(evaluation, Settings())).blocks)
    assert "Balanced: every class has the same number of documents, 100." in text
    checked = text.partition("No other problem found. Checked:")[2]  # than its one confusion
    assert "never predicted" in checked
    assert "scores" not in checked
    assert "text" not in checked


def test_the_guide_warns_off_accuracy_on_an_unbalanced_corpus():
    gold = np.r_[[0] * 90, [1] * 10]
    lazy, eager = invented.model("lazy", np.r_[[0] * 97, [1] * 3]), invented.model("eager", np.r_[[0] * 70, [1] * 30])
    answers = advice(invented.analysis(gold, lazy, eager))
    options = {option.title: option for answer in answers for option in answer.options}
    assert [answer.situation for answer in answers if answer.suggested] == ["Small classes matter"]
    assert "already gets 90%" in answers[-1].reason
    assert (options["F2"].leader, options["F0.5"].leader) == ("eager", "lazy")
    assert options["F2"].value == pytest.approx(oracle.fbeta_score(gold, eager.predicted.single, beta=2))


def mixed_models(kind, documents):
    """With labels and probabilities, with labels alone, and with scores that have no natural threshold."""
    random = np.random.default_rng(documents)
    classes = {"two": 2, "many": 12, "multi-label": 9}[kind]
    gold = random.random((documents, classes)) < 0.3 if kind == "multi-label" else np.arange(documents) % classes
    a, b, c = (invented.classifier(name, gold, 1.5, random) for name in "abc")
    labels_only = type(b)("labels", b.predicted)
    scores_only = invented.model("scores", scores=invented.matrix(c.scores) + 2)
    folds = pd.Series(random.integers(3, size=documents), dtype="str")
    return invented.evaluation(gold, a, labels_only, scores_only, columns={"fold": folds})


@pytest.mark.parametrize("kind", ["two", "many", "multi-label"])
def test_no_figure_depends_on_the_order_of_the_rows(kind):
    evaluation = mixed_models(kind, 2500)
    order = np.random.default_rng(0).permutation(2500)
    corpus = evaluation.corpus
    gold = corpus.gold.take(order)
    gold = np.array([gold.has(code) for code in range(9)]).T if corpus.multi_label else gold.single
    columns = {"fold": corpus.columns["fold"].iloc[order]}
    shuffled = invented.evaluation(gold, *(model.take(order) for model in evaluation.models), columns=columns)
    one, other = (report_json(Analysis(each, Settings(by="fold"))) for each in (evaluation, shuffled))
    assert as_json(one) == as_json(other)


@pytest.mark.parametrize("documents", [3, 60])
@pytest.mark.parametrize("kind", ["two", "many", "multi-label"])
def test_every_section_has_its_tables_whatever_the_models_give(kind, documents):
    evaluation = mixed_models(kind, documents)
    choices = [
        {"metric": metric.name}
        for metric in offered_metrics(Analysis(evaluation, Settings()))[:: 4 if documents > 3 else 9]
    ]
    choices += [{"rule": "min_precision", "prevalence": 0.01, "threshold_class": "c1"}, {"pair": ("labels", "scores")}]
    for choice in choices:
        analysis = Analysis(evaluation, Settings(by="fold", **choice))
        builders = (compare_section, thresholds_section, calibration_section, groups_section)
        sections = [section for build in builders if (section := build(analysis))]
        assert {"compare", "calibration", "groups"} <= {section.key for section in sections}
        for section in sections:
            blocks = list(flattened(section.blocks))
            assert len({block.key for block in blocks}) == len(blocks)
            assert not any("nan" in getattr(block, "text", "") for block in blocks)
            for table in (*filter(None, map(as_table, blocks)), *section.data()):
                assert len(frame_of(table)) == len(table)
                for column in range(len(table.columns)) if table.documents else ():
                    selection = table.documents(0, column)
                    assert selection is None or set(selection.find()) <= set(range(documents))


@pytest.mark.parametrize(("kind", "documents"), [("two", 3), ("many", 40), ("multi-label", 3)])
def test_the_whole_report_is_made_of_any_systems_under_requirements(kind, documents):
    evaluation = mixed_models(kind, documents)
    runs = [replace(model, name=f"{model.name}_seed{seed}") for model in evaluation.models for seed in range(2)]
    in_one_table = evaluation.take(np.repeat(np.arange(documents), 2)[1:])
    settings = Settings(by="fold", require=("each_precision>=0.5", "roc_auc>0.6"), ordered=kind == "many")
    for each in (replace(evaluation, models=tuple(runs)), in_one_table):
        analysis = Analysis(each, settings)
        report = Draft.of(analysis, Focus(), keys=PARTS).report()
        assert all(len(frame_of(table)) == len(table) for table in (*tables_of(report), report.paper_table()))
        assert "nan" not in as_text(in_brief(analysis))
        answer = as_python(report_json(analysis))
        assert [system["runs"] for system in answer["systems"]] == [2, 2, 2]
        assert len(answer["requirements"]) == 6
