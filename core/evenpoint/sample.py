"""The built-in sample: a small model-written, model-labelled corpus and three classifiers' predictions."""

import evenpoint_resources
from evenpoint.inputs import InputFile, Inputs

MODELS = ("svm", "logistic-regression", "naive-bayes")


def sample_inputs() -> Inputs:
    corpus, *predictions = (
        InputFile(evenpoint_resources.path("sample", f"{name}.csv")) for name in ("corpus", *MODELS)
    )
    return Inputs(corpus, tuple(predictions))
