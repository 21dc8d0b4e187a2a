"""Writes the sample's prediction files: `python resources/make_sample.py`. Needs the `test` extra.

Each document is predicted by a classifier trained on the four folds that it is not in.
"""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

SAMPLE = Path(__file__).parent / "evenpoint_resources" / "sample"
STEM = 5  # letters

CLASSIFIERS: dict[str, tuple[BaseEstimator, str]] = {
    "svm": (LinearSVC(class_weight="balanced", random_state=0), "decision_function"),
    "logistic-regression": (LogisticRegression(C=20, max_iter=1000), "predict_proba"),
    "naive-bayes": (MultinomialNB(alpha=0.3), "predict_proba"),
}


def terms(text: str) -> list[str]:
    """English word stems, and Chinese characters alone and in pairs."""
    words = [word for word in re.findall("[a-z]{2,}", text.lower()) if word not in ENGLISH_STOP_WORDS]
    runs = re.findall("[\u4e00-\u9fff]+", text)
    pairs = [first + second for run in runs for first, second in pairwise(run)]
    return [word.removesuffix("s")[:STEM] for word in words] + list("".join(runs)) + pairs


def predictions(corpus: pd.DataFrame, classifier: BaseEstimator, method: str) -> pd.DataFrame:
    pipeline = make_pipeline(TfidfVectorizer(analyzer=terms), classifier)
    folds = PredefinedSplit(corpus["fold"])
    scores = cross_val_predict(pipeline, corpus["text"], corpus["label"], cv=folds, method=method)
    classes = np.unique(corpus["label"])
    columns = {f"score_{name}": column for name, column in zip(classes, scores.T, strict=True)}
    return pd.DataFrame({"id": corpus["id"], "prediction": classes[scores.argmax(axis=1)], **columns})


def main() -> None:
    corpus = pd.read_csv(SAMPLE / "corpus.csv", encoding="utf-8")
    for name, (classifier, method) in CLASSIFIERS.items():
        table = predictions(corpus, classifier, method)
        table.to_csv(SAMPLE / f"{name}.csv", index=False, float_format="%.5f", encoding="utf-8", lineterminator="\n")
        print(f"{name}: accuracy {(table['prediction'] == corpus['label']).mean():.3f}")


if __name__ == "__main__":
    main()
