"""Runs of one system are no further documents, and their scatter counts."""

import shutil
import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import invented
from evenpoint import Refusal, evaluate
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import TESTS
from evenpoint.analysis.intervals import class_intervals, interval_of, overall_intervals
from evenpoint.data.run_names import system_names, with_folders
from evenpoint.data.settings import Settings
from evenpoint.metrics.runs import RunError
from evenpoint.report.compose import Draft, Focus
from evenpoint.report.writers.json_report import report_json

GOLD = np.arange(600) % 3


def runs_of(name, accuracies, seed=0):
    random = np.random.default_rng(seed)
    return [
        invented.model(f"{name}_seed{number}", np.where(random.random(600) < each, GOLD, (GOLD + 1) % 3))
        for number, each in enumerate(accuracies)
    ]


@pytest.mark.parametrize("where", ["one table", "several files"])
@pytest.mark.parametrize("metric", ["accuracy", "macro_f1", "roc_auc"])
def test_ten_copies_of_a_run_are_worth_one(where, metric):
    random, gold, settings = np.random.default_rng(1), np.arange(200) % 2, Settings(metric=metric)
    once = invented.evaluation(gold, *(invented.classifier(name, gold, 1.2, random) for name in "ab"))
    if where == "one table":
        copies = once.take(np.repeat(np.arange(200), 10))
    else:
        copies = replace(
            once, models=[replace(each, name=f"{each.name}-run-{n}") for each in once.models for n in range(10)]
        )
    one, ten = (Analysis(each, settings).comparison for each in (once, copies))
    for test in TESTS:
        assert ten.p_values(test) == pytest.approx(one.p_values(test))
    assert ten.difference_interval(ten.pairs[0]) == pytest.approx(one.difference_interval(one.pairs[0]))
    assert interval_of(ten.best, ten.metric) == pytest.approx(interval_of(one.best, one.metric))
    for intervals in (class_intervals, overall_intervals):
        for name, expected in intervals(one.results[0]).items():
            np.testing.assert_allclose(intervals(ten.results[0])[name], expected)


@pytest.mark.parametrize("runs", [(2, 2), (3, 3), (3, 10), (5, 4)])
def test_without_noise_from_the_documents_the_test_is_welchs(runs):
    random = np.random.default_rng(runs)
    one, other = random.normal(1, 1, runs[0]), random.normal(0, 0.5, runs[1])
    error = RunError.of(one, np.ones(runs[0])) + RunError.of(other, np.ones(runs[1]))
    welch = stats.ttest_ind(one, other, equal_var=False)
    assert error.raise_p(0, one.mean() - other.mean(), 0) == pytest.approx(welch.pvalue, rel=1e-3)
    assert 2 * error.margin == pytest.approx(np.ptp(welch.confidence_interval()), rel=1e-3)


def test_systems_have_a_mean_and_a_deviation_and_the_verdict_is_between_them():
    large, small = runs_of("large", [0.85, 0.86, 0.87]), runs_of("small", [0.7, 0.71, 0.69], 1)
    answer = report_json(invented.analysis(GOLD, *small, *large))
    values = [f1_score(GOLD, run.predicted.single, average="macro") for run in large]
    system = answer["systems"][1]
    assert (system["name"], system["runs"]) == ("large", 3)
    assert (system["mean"], system["sd"]) == pytest.approx((np.mean(values), np.std(values, ddof=1)))
    assert answer["verdict"]["text"] == "large is best on macro F1 and beats small."
    assert [(pair["a"], pair["b"]) for pair in answer["comparisons"]] == [("small", "large")]


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_one_lucky_seed_proves_no_lead(metric):
    wild, calm = runs_of("wild", [0.97, 0.74, 0.76]), runs_of("calm", [0.75] * 3, 1)
    assert [each.name for each in invented.analysis(GOLD, *wild, *calm, metric=metric).comparison.tied] == ["calm"]
    apart = invented.analysis(GOLD, *wild, *calm, metric=metric, systems=(("*", ""),)).comparison
    assert (apart.best.name, apart.tied) == ("wild_seed0", [])


@pytest.mark.parametrize(
    ("models", "chosen", "systems"),
    [
        ("svm_seed1 svm_seed22 nb-run-1 nb-run-2", (), "svm svm nb nb"),
        ("bert_seed1_test bert_seed2_test gpt-3 gpt-4", (), "bert_test bert_test gpt-3 gpt-4"),
        ("a/seed_1/p a/seed_2/p b/seed_1/p b/seed_2/p", (), "a a b b"),
        ("o/seed1/a o/seed2/a o/seed1/b o/seed2/b", (), "a a b b"),
        ("模型种子1 模型种子2 overrun1 overrun2 x_seed1", (), "模型 模型 overrun1 overrun2 x_seed1"),
        ("svm svm_seed1 svm_seed2", (), "svm svm_seed* svm_seed*"),
        ("a_1 a_2 b_seed1 b_seed2 b_seed3", (("a_*", "A"), ("b_seed3", ""), ("b", "B")), "A A B B b_seed3"),
    ],
)
def test_runs_are_found_by_their_names(models, chosen, systems):
    assert list(system_names(models.split(), chosen).values()) == systems.split()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("o/a/p o/b/p o/b/q", "a/p b/p q"),
        ("a/x/p b/x/p", "a/x/p b/x/p"),
        ("o/svm/seed_1/p o/svm/seed_2/p o/nb/seed_3/p", "svm/seed_1/p svm/seed_2/p nb/seed_3/p"),
        ("o/svm/seed1 o/nb/seed2", "svm/seed1 nb/seed2"),
        ("o/p o/p", "p p"),
    ],
)
def test_files_of_one_name_are_told_apart_by_their_folders(paths, names):
    parts = [path.split("/") for path in paths.split()]
    assert with_folders([each[-1] for each in parts], [each[:-1] for each in parts]) == names.split()


@pytest.fixture
def seeds(tmp_path):
    """Two systems of three runs, as a folder for each run."""
    pd.DataFrame({"id": range(600), "label": GOLD, "set": ["news", "web"] * 300}).to_csv(
        tmp_path / "gold.csv", index=False
    )
    paths = []
    for run in (*runs_of("a&b", [0.85, 0.86, 0.87]), *runs_of("small", [0.7, 0.71, 0.69], 1)):
        paths.append(tmp_path / run.name.replace("_", "/") / "test.csv")
        paths[-1].parent.mkdir(parents=True)
        pd.DataFrame({"id": range(600), "prediction": run.predicted.single}).to_csv(paths[-1], index=False)
    return partial(evaluate, *paths, corpus=tmp_path / "gold.csv")


def test_a_single_run_is_reported_only_on_request(seeds):
    def chapters(**options):
        return [section.heading for section in Draft.of(seeds(**options).analysis, Focus()).report().sections]

    assert not any("seed" in title for title in chapters())
    assert any("small/seed1/test" in title for title in chapters(detail="small/seed1/test"))


def test_models_and_systems_are_renamed_and_regrouped(seeds):
    results = seeds(names={"small/seed2/test": "odd"}, systems={"a&b": "large"}, pair=("large", "odd"))
    assert results.systems()[["name", "runs"]].to_numpy().tolist() == [["large", 3], ["small", 2], ["odd", 1]]
    with pytest.raises(Refusal, match="--system names “big”"):
        seeds(systems={"big": "large"})


def test_the_table_for_a_paper_marks_the_best_and_those_that_are_worse(seeds, tmp_path):
    results = seeds(by="set")
    results.save(tmp_path / "t.md")
    results.save(tmp_path / "t.tex")
    large, small = (f"{each['mean']:.3f} ± {each['sd']:.3f}" for each in results.json["systems"])
    header, _rule, first, second = [line for line in (tmp_path / "t.md").read_text("utf-8").splitlines() if "|" in line]
    assert header == "| System | news | web | All |"
    assert first.endswith(f"| **{large}** |")
    assert second.endswith(f"| {small}† |")
    assert r"a\&b & \textbf{0.8" in (tmp_path / "t.tex").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_table_compiles_alone_and_within_a_paper(seeds, tmp_path):
    seeds(systems={"small": r"[x]_1 \end{table} 50%"}).save(tmp_path / "t.tex")
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\typeout{went on}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    for name in ("t", "paper"):
        log = subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True, capture_output=True).stdout
        assert (tmp_path / f"{name}.pdf").exists()
    assert b"went on" in log
