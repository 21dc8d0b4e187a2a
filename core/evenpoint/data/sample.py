"""The built-in sample: a small model-written, model-labelled corpus and three classifiers' predictions."""

from pathlib import Path

import evenpoint_resources
from evenpoint.data.inputs import InputFile, Inputs

MODELS = ("svm", "logistic-regression", "naive-bayes")


def sample_inputs() -> Inputs:
    files = [InputFile(evenpoint_resources.path("sample", f"{name}.csv")) for name in ("corpus", *MODELS)]
    return Inputs(files[0], tuple(files[1:]))


def is_sample(path: Path) -> bool:
    return path.resolve().is_relative_to(evenpoint_resources.path("sample").resolve())
