"""How often do the 95% intervals hold the true figure, and how often are equally good models called different?

    python tests/benchmarks/coverage.py [--samples N] [--data FOLDER]

Prints Markdown tables, after about a quarter of an hour.
FOLDER holds csl/ and banking77/; without it, small classes are not tried.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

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
from evenpoint.analysis.intervals import CLASS_FIGURES, class_intervals, overall_intervals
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
    return [{name: f"{100 * np.mean(each):.1f}" for name, each in found.items()} for found in (covered, different)]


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
        resamples = bootstrap(result.evaluation.gold, [result.model.predicted], len(classes))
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
    options = parser.parse_args()
    found = {name: large_classes(task, options.samples) for name, task in TASKS.items()}
    print_table("Covered, %", {name: each[0] for name, each in found.items()})
    print_table("Called different, %", {name: each[1] for name, each in found.items()})
    if options.data:
        populations = real_predictions(options.data)
        print_table("Covered, %", {name: small_classes(*labels, options.samples) for name, *labels in populations})


if __name__ == "__main__":
    main()
