"""Small corpora and simulated models for the tests of reviewing."""

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.labels import Labels
from evenpoint.data.scores import ScoreColumn, Scores
from evenpoint.data.texts import TextColumn


def corpus_of(labels, texts=None, ids=None):
    """A label is a name, None, or a list of names."""
    sets = [[label] if isinstance(label, str) else label or [] for label in labels]
    classes = tuple(sorted({name for names in sets for name in names}))
    pairs = [(row, classes.index(name)) for row, names in enumerate(sets) for name in names]
    return Corpus(
        "corpus",
        classes,
        Labels.from_pairs(len(sets), *zip(*pairs, strict=True)),
        multi_label=any(isinstance(label, list) for label in labels),
        ids=ids and pd.Series(list(ids), dtype="str"),
        texts=texts and TextColumn(pa.array(list(texts))),
    )


def evaluation_of(corpus, **predictions):
    rows = np.flatnonzero(corpus.labelled)
    models = [
        Model(name, Labels.from_codes([*map(corpus.classes.index, given)])) for name, given in predictions.items()
    ]
    return Evaluation(corpus, rows, corpus.classes, tuple(models))


def scores_of(matrix):
    return Scores(len(matrix), {code: ScoreColumn.from_dense(column) for code, column in enumerate(matrix.T)})


def simulated(kinds, classes=8, documents=1500, seed=0):
    """Models of these kinds on a corpus with 5% wrong labels; and the true classes."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=documents)
    gold = np.where(random.random(documents) < 0.05, (truth + random.integers(1, classes, documents)) % classes, truth)
    models = []
    for number, kind in enumerate(kinds):
        margins = random.normal(size=(documents, classes))
        margins[np.arange(documents), truth] += 0 if kind == "useless" else 2 + np.log(classes) / 2
        chances = np.exp(2 * margins) / np.exp(2 * margins).sum(axis=1, keepdims=True)
        top_two = np.where(chances >= np.sort(chances)[:, -2:-1], chances, np.nan)
        matrix = {"margins": margins, "top-k": top_two, "labels": None}.get(kind, chances)
        predicted = Labels.from_codes(margins.argmax(axis=1))
        models.append(Model(f"{kind}{number}", predicted, None if matrix is None else scores_of(matrix)))
    corpus = Corpus("corpus", tuple(f"c{code}" for code in range(classes)), Labels.from_codes(gold))
    return Evaluation(corpus, np.arange(documents), corpus.classes, tuple(models)), truth
