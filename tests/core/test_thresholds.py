import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import invented
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.study import ThresholdStudy
from evenpoint.analysis.threshold_file import read_thresholds
from evenpoint.analysis.verdict import decision_findings
from evenpoint.base.errors import Refusal
from evenpoint.cli.parser import Parser
from evenpoint.data.settings import Settings
from evenpoint.metrics.counts import RATES
from evenpoint.metrics.thresholds import RULES, Aim, SortedScores, counts_if
from evenpoint.project.options import OPTIONS, Request
from evenpoint.report.numbers import shown
from evenpoint.report.sections.threshold_study import StudyPage

GOLD = np.array([1, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0])
SCORES = np.linspace(0.95, 0.18, 12).round(2)
AIM = Aim(0.6, 2, (3, 2))

# What each rule maximises, from TP, FP, FN and TN; None rules a threshold out.
MERITS = {
    "break_even": lambda tp, fp, fn, tn: -abs(fp - fn) if tp + fp else None,
    "f_beta": lambda tp, fp, fn, tn: 5 * tp / (5 * tp + 4 * fn + fp),
    "youden": lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn) if tp else None,
    "cost": lambda tp, fp, fn, tn: -3 * fp - 2 * fn,
    "min_recall": lambda tp, fp, fn, tn: tp / (tp + fp) if tp / (tp + fn) >= 0.6 else None,
    "min_precision": lambda tp, fp, fn, tn: tp / (tp + fn) if tp and tp / (tp + fp) >= 0.6 else None,
}


def codes_of(analysis):
    return [finding.code for finding in decision_findings(analysis)]


@pytest.mark.parametrize("rule", MERITS)
@given(documents=st.lists(st.tuples(st.integers(0, 1), st.sampled_from([np.nan, *range(6)])), max_size=14))
def test_each_rule_finds_what_trying_every_threshold_finds(rule, documents):
    gold, scores = np.array([(1, 2), (0, 3), *documents]).T

    def merit(threshold):
        given = scores >= threshold
        return MERITS[rule](*(int(((gold == g) & (given == p)).sum()) for g, p in ((1, 1), (0, 1), (1, 0), (0, 0))))

    merits = [value for value in map(merit, range(7)) if value is not None]
    found = RULES[rule](SortedScores.of(invented.labels(gold), invented.model("m", scores=scores).scores, 1), AIM)
    assert merit(found) == pytest.approx(max(merits)) if merits else np.isnan(found)


def test_a_rule_changes_the_whole_evaluation_and_is_called_optimistic():
    analysis = invented.analysis(GOLD, invented.model("m", SCORES > 0.9, SCORES), rule="min_recall", target=0.8)
    result = analysis.results[0]
    assert result.model.thresholds == {1: 0.53}
    assert (result.counts.tp.tolist(), result.overall["accuracy"]) == ([4, 4], 8 / 12)
    assert codes_of(analysis) == ["threshold-optimistic"]


def test_a_target_that_cannot_be_met_says_so_and_changes_nothing():
    model = invented.model("m", SCORES > 0.5, 1 - SCORES)
    analysis = invented.analysis(GOLD, model, rule="min_precision", target=0.9)
    (finding,) = decision_findings(analysis)
    assert (finding.code, analysis.results[0].model.predicted) == ("target-not-met", model.predicted)
    assert "c1 (at best 0.417)" in finding.text


def test_thresholds_chosen_on_dev_are_judged_on_test():
    splits = pd.Categorical(["dev"] * 12 + ["test"] * 12)
    model = invented.model("m", scores=np.r_[SCORES, SCORES - 0.1])
    evaluation = invented.evaluation(np.r_[GOLD, GOLD], model, splits=splits)
    analysis = Analysis(evaluation, Settings(rule="min_recall", target=0.8, tune_on="dev"))
    result = analysis.results[0]
    assert (len(result.evaluation), result.model.thresholds, result.per_class("recall")[1]) == (12, {1: 0.53}, 0.6)
    assert codes_of(analysis) == ["threshold-held-out"]
    assert ThresholdStudy(analysis, result, 1).preset("min_recall", Aim(0.8)) == 0.53
    assert codes_of(Analysis(evaluation, Settings(rule="f_beta", tune_on="dev", split="dev"))) == [
        "threshold-optimistic"
    ]


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_threshold_set_by_hand_changes_only_its_class_and_its_model(multi_label):
    random = np.random.default_rng(0)
    gold = random.random((90, 3)) < 0.4 if multi_label else random.integers(3, size=90)
    models = [invented.classifier(name, gold, 1.5, random) for name in "ab"]
    before = invented.analysis(gold, *models)
    after = Analysis(before.loaded, Settings(thresholds=(("a", "c1", 0.2),)), before.cache)
    predicted = after.results[0].model.predicted
    assert (predicted.has(1) == (invented.matrix(models[0].scores)[:, 1] >= 0.2)).all()
    assert all((predicted.has(code) == models[0].predicted.has(code)).all() for code in (0, 2))
    assert after.results[1].model is models[1]
    assert after.results[0].ranking is before.results[0].ranking
    assert ("one-against-the-rest" in codes_of(after)) != multi_label
    assert np.isnan(after.results[0].overall["kappa"])


def test_a_document_without_an_answer_stays_wrong_at_any_threshold():
    analysis = invented.analysis(
        [1, 0, 0], invented.model("m", [1, 0, -1], [0.9, 0.1, np.nan]), rule="fixed", target=0.5
    )
    assert analysis.results[0].right.tolist() == [True, True, False]


def test_rarer_positives_lower_precision_and_leave_the_roc_curve():
    analysis = invented.analysis(GOLD, invented.model("m", scores=SCORES))
    study, weights = ThresholdStudy(analysis, analysis.results[0], 1), np.where(GOLD, 0.01 / 5, 0.99 / 7)
    assert study.average_precision_if(0.01) == pytest.approx(
        average_precision_score(GOLD, SCORES, sample_weight=weights)
    )
    imagined = counts_if(0.01, study.ranked.at(0.53))
    assert [RATES[rate](imagined, 1) for rate in ("recall", "fpr")] == pytest.approx([4 / 5, 3 / 7])
    assert RATES["precision"](imagined, 1) == pytest.approx(np.average(GOLD[:7], weights=weights[:7]))
    assert study.documents("errors", 0.55).tolist() == [6, 5, 4, 8, 2]


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=6))
def test_a_threshold_as_written_cuts_in_the_same_place(scores):
    ranked = SortedScores.of(invented.labels([1] * len(scores)), invented.model("m", scores=scores).scores, 1)
    for threshold in (*scores, np.nextafter(scores[0], np.inf)):
        assert ranked.at(float(ranked.written(threshold))).tp == ranked.at(threshold).tp


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rule": "min_recall", "target": 80}, "between 0 and 1"),
        ({"rule": "fixed", "target": np.nan}, "must be a number"),
        ({"rule": "cost", "costs": (0, 1)}, "above 0"),
        ({"prevalence": 1}, "share of positives"),
        ({"rule": "f_beta", "tune_on": "dev"}, "split named “dev”"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, words):
    with pytest.raises(Refusal, match=words):
        invented.analysis(GOLD, invented.model("m", scores=SCORES), **settings)


def test_a_threshold_needs_scores():
    with pytest.raises(Refusal, match="only labels from m"):
        invented.analysis(GOLD, invented.model("m", GOLD), rule="fixed")


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("--threshold 0", {"rule": "fixed", "target": 0}),
        ("--threshold -0.5", {"rule": "fixed", "target": -0.5}),
        ("--min-recall 57%", {"rule": "min_recall", "target": 0.57}),
        ("--costs 1,5 --tune-on dev", {"rule": "cost", "costs": (1, 5), "tune_on": "dev"}),
        ("--best break-even --by fold", {"rule": "break_even", "by": "fold"}),
    ],
)
def test_options_become_settings(words, fields):
    assert request_of(words).set_on(Settings()) == Settings(**fields)


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        ("model,class,threshold\ndev,c1,0.25\n", (("m", "c1", 0.25),)),
        ("Class;Threshold\nc1;-0,5\nc2;1,5\n", (("m", "c1", -0.5), ("m", "c2", 1.5))),
        ("class,threshold\nc1,0.5\nc9,0.5\n", "line 3: “c9” is not a class"),
        ("class,threshold\nc1,0.5\nc1,0.6\n", "already has another"),
        ("class,threshold\nc1,0.5\nc2,\n", "not a number"),
        ("model,class,threshold\nm,c1,0.5\nx,c1,0.5\n", "“x” is not one of the open models"),
        ("label,cut\nc1,0.5\n", "needs the columns"),
    ],
)
def test_a_file_of_thresholds_is_read_whole_or_refused(tmp_path, lines, outcome):
    (path := tmp_path / "t.csv").write_text(lines, encoding="utf-8")
    evaluation = invented.evaluation([0, 1, 2], invented.model("m", scores=np.eye(3)))
    if isinstance(outcome, str):
        with pytest.raises(Refusal, match=outcome):
            read_thresholds(path, evaluation)
    else:
        assert read_thresholds(path, evaluation) == outcome


@pytest.mark.parametrize(("scores", "start"), [(SCORES, 0.5), (SCORES - 0.6, 0), (SCORES * 100, 39)])
def test_trying_starts_at_the_natural_threshold_or_else_the_best(scores, start):
    analysis = invented.analysis(GOLD, invented.model("m", scores=scores))
    assert ThresholdStudy(analysis, analysis.results[0], 1).starting_threshold == start


@pytest.mark.parametrize("words", ["--pair m x", "--threshold-class x", "--prevalence 1%"])
def test_options_that_name_nothing_are_refused(words):
    analysis = Analysis(invented.evaluation([0, 1, 2], invented.model("m", [0, 1, 1])), Settings())
    with pytest.raises(Refusal, match=words.split()[0]):
        request_of(words).settings_for(analysis)


def request_of(words):
    return Request(Parser("evenpoint", "", OPTIONS).split(words.split())[1])


def test_typing_a_preset_as_shown_keeps_its_documents():
    analysis = invented.analysis(GOLD, invented.model("m", scores=SCORES - 0.00004))  # rounding would raise these
    study = ThresholdStudy(analysis, analysis.results[0], 1)
    columns = {column.title: column.values for column in StudyPage(study, None).presets(AIM).columns}
    typed = [float(shown(threshold, "number")) for threshold in columns["Threshold"]]
    assert study.ranked.at(np.array(typed)).fn.tolist() == columns["FN"].tolist()
