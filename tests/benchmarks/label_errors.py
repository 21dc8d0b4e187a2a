"""Plant wrong labels, and count how many Evenpoint and cleanlab find among as many suspects.

    pip install -e ".[benchmark]"
    python tests/benchmarks/label_errors.py DATA

DATA holds newsgroups/, csl/ and reuters/, as docs/texts.md describes.
"""

import argparse
import tarfile
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from cleanlab import rank
from scipy.special import softmax

from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.labels import Labels
from evenpoint.joining.loading import load
from evenpoint.review.suspects import LabelQuality, suspects

SHARE = 0.05
METHODS = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def planted(evaluation, seed, siblings):
    """Some labels moved: to a class with the same first name part if `siblings` and there is one, otherwise to any."""
    random = np.random.default_rng(seed)
    corpus = evaluation.corpus
    families = np.array([name.split(".")[0] for name in corpus.classes])
    gold = corpus.gold.single.copy()
    moved = random.choice(evaluation.rows, round(SHARE * len(evaluation)), replace=False)
    for row in moved:
        others = np.arange(len(families)) != gold[row]
        related = others & (families == families[gold[row]])
        gold[row] = random.choice(np.flatnonzero(related if siblings and related.any() else others))
    return replace(evaluation, corpus=replace(corpus, gold=Labels.from_codes(gold))), moved


def cleanlab_rankings(evaluation):
    """Every scoring method, on each model, on their mean and as an ensemble. Margins go through a softmax."""
    labels, tables = evaluation.gold.single, {}
    for model in evaluation.models:
        scores = np.column_stack([model.scores.column(code).values for code in range(len(evaluation.classes))])
        probable = model.scores.are_probabilities
        tables[model.name] = scores / scores.sum(axis=1, keepdims=True) if probable else softmax(scores, axis=1)
    each = list(tables.values())
    for method in METHODS:
        for name, table in {**tables, "mean": np.mean(each, axis=0)}.items():
            yield f"{name}, {method}", rank.get_label_quality_scores(labels, table, method=method)
        yield f"ensemble, {method}", rank.get_label_quality_ensemble_scores(labels, each, method=method, verbose=False)


def compare(title, evaluation, seeds, siblings=False):
    ours, labels_only, theirs = [], [], defaultdict(list)
    for seed in range(seeds):
        noisy, moved = planted(evaluation, seed, siblings)
        bare = replace(noisy, models=tuple(replace(model, scores=None) for model in noisy.models))
        for found, given in ((ours, noisy), (labels_only, bare)):
            found.append(np.isin(suspects(LabelQuality(given)).rows[: len(moved)], moved).sum() / len(moved))
        for setting, quality in cleanlab_rankings(noisy):
            theirs[setting].append(np.isin(noisy.rows[np.argsort(quality)[: len(moved)]], moved).mean())
    best = max(theirs, key=lambda setting: np.mean(theirs[setting]))
    ensemble = max((name for name in theirs if name.startswith("ensemble")), key=lambda name: np.mean(theirs[name]))
    print(f"{title}: the share of planted errors among the top {len(moved)}, mean ± sd over {seeds} seeds")
    for name, found in {
        "Evenpoint": ours,
        "Evenpoint, from predicted labels alone": labels_only,
        f"cleanlab's best setting ({best})": theirs[best],
        f"cleanlab's best {ensemble}": theirs[ensemble],
    }.items():
        print(f"  {np.mean(found):.3f} ± {np.std(found, ddof=1):.3f}  {name}")


def compare_many_labels(evaluation, seeds):
    """One label added to, or taken from, some documents. The peer ranks a document by its worst signed margin."""
    corpus, codes = evaluation.corpus, range(len(evaluation.corpus.classes))
    margins = np.column_stack([evaluation.models[0].scores.column(code).values for code in codes])
    for kind, spurious in (("spurious", True), ("missing", False)):
        found = []
        for random in map(np.random.default_rng, range(seeds)):
            given = np.column_stack([corpus.gold.has(code) for code in codes])
            moved = random.choice(evaluation.rows, round(SHARE * len(evaluation)), replace=False)
            given[moved, [random.choice(np.flatnonzero(given[row] != spurious)) for row in moved]] = spurious
            noisy = replace(evaluation, corpus=replace(corpus, gold=Labels.from_pairs(len(corpus), *np.nonzero(given))))
            theirs = evaluation.rows[np.argsort(np.where(given[evaluation.rows], margins, -margins).min(axis=1))]
            found.append(
                [np.isin(rows[: len(moved)], moved).mean() for rows in (suspects(LabelQuality(noisy)).rows, theirs)]
            )
        print("Reuters, {} labels: Evenpoint {:.3f}, a plain margin {:.3f}".format(kind, *np.mean(found, axis=0)))


def loaded(corpus, folder, models):
    return load(Inputs(InputFile(corpus), tuple(InputFile(folder / f"{name}.csv") for name in models)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    news, csl = arguments.data / "newsgroups", arguments.data / "csl"
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(news / "20news-bydate.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
        evaluation = loaded(Path(scratch), news, ("svm", "naive-bayes", "random-forest"))
        compare("20 Newsgroups, moved to a sibling group", evaluation, arguments.seeds, siblings=True)
        compare("20 Newsgroups, moved to any group", evaluation, arguments.seeds)
    reuters = arguments.data / "reuters"
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(reuters / "reuters-nltk.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
        compare_many_labels(loaded(Path(scratch, "reuters"), reuters, ("svm",)), arguments.seeds)
    compare(
        "CSL titles, moved to any class", loaded(csl / "test.txt", csl, ("朴素贝叶斯", "逻辑回归")), arguments.seeds
    )


if __name__ == "__main__":
    main()
