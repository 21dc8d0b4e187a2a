"""How often do the 95% intervals hold the true figure, and how often are equally good models called different?

    python tests/benchmarks/coverage.py [PART...] [--samples N] [--data FOLDER]

Prints Markdown tables, after about half an hour. The parts are large, auc, mean-auc, scale, runs, regression and small.
FOLDER holds csl/ and banking77/; without it, small classes are not tried.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

sys.path.insert(0, str(Path(__file__).parents[1]))

import invented
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import TESTS
from evenpoint.analysis.intervals import CLASS_FIGURES, class_interval_of, class_intervals, overall_intervals, sample_of
from evenpoint.analysis.metric import Metric
from evenpoint.data.settings import Settings
from evenpoint.metrics.counts import averaged
from evenpoint.metrics.resampling import bootstrap

AVERAGES = ("macro_precision", "macro_recall", "macro_f1", "macro_f1_of_averages", "weighted_f1", "micro_f1")
LEAST_CLASS = 50
POPULATION = 1_000_000
SMALL_SAMPLE = 500


@dataclass(frozen=True)
class Task:
    """Two equally good models, which find the same documents hard."""

    sizes: tuple[float, ...]  # the expected documents of each class; the last class is the smallest
    skill: float
    documents: int = 0  # set for a multi-label task
    lean: float = 0  # one model favours the first class by so much, the other the last

    def draw(self, random, documents=None):
        usual = self.documents or round(sum(self.sizes))
        shape, shares = (documents or usual, len(self.sizes)), np.array(self.sizes) / usual
        gold = (
            random.random(shape) < shares
            if self.documents
            else random.choice(shape[1], shape[0], p=shares / shares.sum())
        )
        signal = self.skill * (gold if self.documents else np.eye(shape[1])[gold]) + 0.8 * random.normal(size=shape)
        models = []
        for name, favoured in (("a", 0), ("b", -1)):
            scores = signal + 0.6 * random.normal(size=shape) + np.log(shares) / self.skill
            scores[:, favoured] += self.lean
            predicted = scores > self.skill / 2 if self.documents else scores.argmax(axis=1)
            models.append(invented.model(name, predicted, scores[:, 1] - scores[:, 0] if shape[1] == 2 else scores))
        return Analysis(invented.evaluation(gold, *models), Settings())


TASKS = {
    "2 classes": Task((335, 65), 1.3),
    "2, leaning": Task((100, 100), 1.3, lean=0.5),
    "5 classes": Task((65,) * 5, 2.0),
    "20 classes": Task(tuple(np.geomspace(400, 70, 20)), 2.6),
    "8 labels": Task(tuple(np.geomspace(300, 65, 8)), 2.2, documents=600),
}


def figures_of(result, with_intervals):
    overall = overall_intervals(result) if with_intervals else defaultdict(tuple)
    found = {name: (result.value(Metric.named(name, False)), overall[name]) for name in ("accuracy", *AVERAGES)}
    for figure in CLASS_FIGURES:
        interval = class_intervals(result)[figure][-1] if with_intervals else ()
        found[f"smallest class: {figure}"] = result.per_class(figure)[-1], interval
    return found


def large_classes(task, samples):
    random = np.random.default_rng(1)
    truth = figures_of(task.draw(random, POPULATION).results[0], with_intervals=False)
    covered, different = defaultdict(list), defaultdict(list)
    while len(covered["accuracy"]) < samples:
        analysis = task.draw(random)
        if analysis.results[0].support.min() < LEAST_CLASS:
            continue
        for name, (_value, (low, high)) in figures_of(analysis.results[0], with_intervals=True).items():
            covered[name].append(low <= truth[name][0] <= high)  # a missing interval counts as a miss
        comparison = analysis.comparison
        low, high = comparison.difference_interval(comparison.pairs[0])
        covered["difference in macro_f1"].append(low <= 0 <= high)
        for test in TESTS:
            if not np.isnan(p := comparison.corrected(test)[0]):
                different[test].append(p < 0.05)
    return [percentages(found) for found in (covered, different)]


def percentages(found):
    return {name: f"{100 * np.mean(each):.1f}" for name, each in found.items()}


def auc_of_few(positives, samples):
    """Against 200 negatives. The scores are normal, and the positives' as spread as the negatives' or twice that."""
    random, covered, gold = np.random.default_rng(1), defaultdict(list), np.repeat([0, 1], [200, positives])
    for auc, spread in ((0.7, 1), (0.85, 1), (0.95, 1), (0.99, 1), (0.85, 2), (0.95, 2)):
        shift = NormalDist().inv_cdf(auc) * np.hypot(1, spread)
        for _sample in range(samples):
            scores = random.normal(shift * gold, np.where(gold, spread, 1))
            low, high = class_intervals(invented.analysis(gold, invented.model("m", scores=scores)).results[0])[
                "roc_auc"
            ][1]
            covered[f"AUC {auc}" + ", positives more spread" * (spread > 1)].append(low <= auc <= high)
    return percentages(covered)


def mean_auc(smallest, samples):
    """Five classes, from 200 documents down to the `smallest`, and two equally good models."""
    random, gold = np.random.default_rng(1), np.repeat(np.arange(5), np.geomspace(200, smallest, 5).round().astype(int))

    def differ():
        scores = (
            2 * np.eye(5)[gold] + 0.8 * random.normal(size=(len(gold), 5)) + 0.6 * random.normal(size=(2, len(gold), 5))
        )
        models = (invented.model(name, scores=each) for name, each in zip("ab", scores, strict=True))
        return not invented.analysis(gold, *models, metric="macro_roc_auc").comparison.tied

    return percentages({"called different on macro AUC": [differ() for _sample in range(samples)]})


def on_a_scale(documents, samples):
    """Five steps, the upper ones commoner, and two equally good models."""
    random, covered = np.random.default_rng(1), defaultdict(list)

    def draw(size):
        gold = random.choice(5, size, p=[0.1, 0.1, 0.2, 0.3, 0.3])
        answers = np.clip(gold + random.laplace(0, 0.6, (2, size)).round(), 0, 4).astype(int)
        return Analysis(
            invented.evaluation(gold, *map(invented.model, "ab", answers), classes=5), Settings(ordered=True)
        )

    truth = draw(POPULATION).results[0].overall
    for analysis in map(draw, [documents] * samples):
        for name in ("quadratic_kappa", "mean_absolute_error"):
            low, high = overall_intervals(analysis.results[0])[name]
            covered[f"{name}, covered"].append(low <= truth[name] <= high)
        covered["called different"].append(not analysis.comparison.tied)
    return percentages(covered)


def equal_systems(random, runs, scatters, redrawn, classes=3, documents=400):
    """Two systems that are right on 75% of the documents on average, and share half their luck with them.

    A run is off by a normal draw of its system's scatter, and redraws its luck on a share of the documents.
    """

    def partly_redrawn(luck, share):
        return np.where(random.random(documents) < share, random.random(documents), luck)

    gold, shared, models = np.arange(documents) % classes, random.random(documents), []
    for name, scatter in zip("ab", scatters, strict=True):
        luck, wrong = partly_redrawn(shared, 0.5), (gold + random.integers(1, classes, documents)) % classes
        for run in range(runs):
            right = partly_redrawn(luck, redrawn) < 0.75 + scatter * random.normal()
            models.append(invented.model(f"{name}_seed{run}" if runs > 1 else name, np.where(right, gold, wrong)))
    return invented.analysis(gold, *models, no_worse_than="a")


# Each system's scatter, and the share that a run redraws.
RUNS = {
    "copies": ((0, 0), 0),
    "steady": ((0.005, 0.005), 0.1),
    "both scatter": ((0.03, 0.03), 0.1),
    "one scatters": ((0.06, 0), 0.1),
}


def with_runs(runs, samples):
    random, found = np.random.default_rng(1), defaultdict(list)
    for kind, (scatters, redrawn) in RUNS.items():
        for _sample in range(samples):
            analysis = equal_systems(random, runs, scatters, redrawn)
            low, high = class_interval_of(analysis.comparison.systems[0], "recall")[0]
            found[f"{kind}: called different on accuracy"].append(analysis.comparison.p_values("mcnemar")[0] < 0.05)
            found[f"{kind}: called different on macro F1"].append(not analysis.comparison.tied)
            found[f"{kind}: fails no-worse-than"].append(not analysis.outcomes[0].met)
            found[f"{kind}: a class's recall covered"].append(low <= 0.75 <= high)
    return percentages(found)


def unchanged_models(classes, samples):
    random = np.random.default_rng(1)
    analyses = (equal_systems(random, 1, (0, 0), 0, classes, 300 * classes) for _sample in range(samples))
    return percentages({"fails no-worse-than": [not analysis.outcomes[0].met for analysis in analyses]})


def real_predictions(data):
    """Each test set, with a model's predictions, stands for the population."""
    gold = pd.read_csv(data / "csl" / "test.txt", sep="\t", header=None, quoting=3)[0]
    for name, file in (("CSL, logistic", "逻辑回归.csv"), ("CSL, Bayes", "朴素贝叶斯.csv")):
        yield name, gold, pd.read_csv(data / "csl" / file)["prediction"]
    train, test = (pd.read_csv(data / "banking77" / f"{split}.csv") for split in ("train", "test"))
    for name, learner in (("BANKING77, SVM", LinearSVC(random_state=0)), ("BANKING77, Bayes", MultinomialNB())):
        pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), learner)
        yield name, test["category"], pipeline.fit(train["text"], train["category"]).predict(test["text"])


def small_classes(gold, predicted, samples):
    codes, classes = pd.factorize(np.r_[np.array(gold, dtype=object), np.array(predicted, dtype=object)])
    gold, predicted = codes.reshape(2, -1)

    def result_on(rows):
        evaluation = invented.evaluation(gold[rows], invented.model("m", predicted[rows]), classes=len(classes))
        return Analysis(evaluation, Settings()).results[0]

    population, random, covered = result_on(slice(None)), np.random.default_rng(1), defaultdict(list)
    truth = {name: population.value(Metric.named(name, False)) for name in AVERAGES}
    for _sample in range(samples):
        result = result_on(random.integers(len(gold), size=SMALL_SAMPLE))
        resamples = bootstrap(sample_of([[result]], [])[0])
        plain = np.concatenate([averaged(counts, "macro", "f1", result.included) for (counts,) in resamples])
        low, high = np.percentile(plain, [2.5, 97.5])
        covered["macro_f1, plain percentile bootstrap"].append(low <= truth["macro_f1"] <= high)
        for name in AVERAGES:
            low, high = overall_intervals(result)[name]
            covered[name] += [] if np.isnan(low) else [low <= truth[name] <= high]
    return {name: _of_those_shown(each, samples) for name, each in covered.items()}


def _of_those_shown(covered, samples):
    if not covered:
        return "never shown"
    return f"{100 * np.mean(covered):.1f}" + (f" (shown in {len(covered):,})" if len(covered) < samples else "")


def print_table(title, columns):
    print(f"| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"| {name} | {' | '.join(column.get(name, '') for column in columns.values())} |")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument(
        "parts", nargs="*", default=["large", "auc", "mean-auc", "scale", "runs", "regression", "small"]
    )
    options = parser.parse_args()
    if "large" in options.parts:
        found = {name: large_classes(task, options.samples) for name, task in TASKS.items()}
        print_table("Covered, %", {name: each[0] for name, each in found.items()})
        print_table("Called different, %", {name: each[1] for name, each in found.items()})
    for part, measure, sizes, unit in (
        ("auc", auc_of_few, (10, 20, 50), "positives"),
        ("mean-auc", mean_auc, (10, 20, 50), "in the smallest class"),
        ("scale", on_a_scale, (100, 500), "documents"),
        ("runs", with_runs, (3, 5, 10), "runs"),
        ("regression", unchanged_models, (2, 5, 20), "classes"),
    ):
        if part in options.parts:
            print_table(f"{part}, %", {f"{size} {unit}": measure(size, options.samples) for size in sizes})
    if "small" in options.parts and options.data:
        populations = real_predictions(options.data)
        print_table("Covered, %", {name: small_classes(*labels, options.samples) for name, *labels in populations})


if __name__ == "__main__":
    main()
