"""When a model is unsure: leaving its least confident documents to people, or to a fallback class."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.result import Result
from evenpoint.analysis.tuning import optimism_finding
from evenpoint.base.arrays import Bools, Floats, ratio
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.finding import Finding
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.metrics import selective
from evenpoint.metrics.calibration import best_scores
from evenpoint.metrics.selective import CoverageCurve


@dataclass(frozen=True, eq=False)
class Confidence:
    """How sure one model is of each document, and whether it is right there."""

    evaluation: Evaluation
    model: Model

    @cached_property
    def scores(self) -> Floats:
        assert self.model.scores
        return best_scores(self.model.scores)

    @cached_property
    def right(self) -> Bools:
        assert self.model.predicted
        return self.evaluation.gold.equals(self.model.predicted)

    @cached_property
    def curve(self) -> CoverageCurve:
        return CoverageCurve.of(self.scores, self.right)


@dataclass(frozen=True, eq=False)
class Abstaining:
    """The models that can abstain, each with the threshold in force, and what that does to the evaluation."""

    confidence: Mapping[str, Confidence]  # by model name
    thresholds: Mapping[str, float]  # infinite where the wanted accuracy is out of reach
    evaluation: Evaluation

    def figures(self, result: Result) -> dict[str, Any]:
        """For the JSON."""
        top_k = {str(k): value for k, value in top_k_accuracy(result).items()}
        figures: dict[str, Any] = {"top_k_accuracy": top_k or None}
        if (threshold := self.thresholds.get(result.name)) is not None:
            curve = self.confidence[result.name].curve
            answered, right = curve.at(threshold)
            coverage, accuracy = answered / curve.documents, float(ratio(right, answered))
            figures["abstaining"] = {"threshold": threshold, "coverage": coverage, "accuracy": accuracy}
        return figures


def abstain(
    evaluation: Evaluation,
    untuned: Evaluation,
    tuned_on: Evaluation,
    below: float | None,
    accuracy: float | None,
    fallback: str | None,
) -> Abstaining:
    """The threshold is `below`, or else the lowest that reaches `accuracy` on `tuned_on`."""
    confidence = _confidences(untuned)
    if below is None and accuracy is None:
        if fallback is not None:
            raise Refusal(_("A fallback class needs a threshold."), _("Add --abstain-below or --min-accuracy."))
        return Abstaining(confidence, {}, evaluation)
    if not confidence and evaluation.models:
        raise Refusal(_("Abstaining needs one label a document, and a model with scores."))
    thresholds = dict.fromkeys(confidence, below or 0.0)
    if below is None and accuracy is not None:
        tuning = confidence if tuned_on is untuned else _confidences(tuned_on)
        thresholds = {
            name: float(np.nan_to_num(tuning[name].curve.threshold_for(accuracy), nan=np.inf, posinf=np.inf))
            for name in confidence
        }
    code = NO_LABEL if fallback is None else evaluation.code_of(fallback)

    def fall_back(model: Model) -> Model:
        if fallback is None or model.name not in confidence or model.predicted is None:
            return model
        unsure = confidence[model.name].scores < thresholds[model.name]
        instead = Labels.from_codes(np.where(unsure, code, NO_LABEL))
        return replace(model, predicted=model.predicted.where(~unsure[model.predicted.rows]) | instead)

    findings = tuple(_findings(thresholds, None if below is not None else accuracy, tuned_on is untuned, fallback))
    if fallback is not None or findings:
        models = tuple(map(fall_back, evaluation.models))
        evaluation = replace(evaluation, models=models, findings=evaluation.findings + findings)
    return Abstaining(confidence, thresholds, evaluation)


def _confidences(evaluation: Evaluation) -> dict[str, Confidence]:
    able = (model for model in evaluation.models if model.scores and model.predicted and not evaluation.multi_label)
    return {model.name: Confidence(evaluation, model) for model in able}


def _findings(
    thresholds: Mapping[str, float], accuracy: float | None, same_documents: bool, fallback: str | None
) -> Iterator[Finding]:
    for name in (name for name, threshold in thresholds.items() if np.isinf(threshold)):
        text = _("No threshold gives {model} an accuracy of {target:g}, so it answers no document.")
        yield Finding("target-not-met", text.format(model=name, target=accuracy), "serious", model=name)
    if accuracy is not None and same_documents:
        yield optimism_finding()
    if fallback is not None:
        text = _("Where a model is unsure, its prediction is “{name}”. All figures count it so.")
        yield Finding("fallback-class", text.format(name=fallback), "info")


@memoised
def top_k_accuracy(result: Result) -> dict[int, float]:
    """Empty unless there are scores, one label a document and over three classes."""
    if result.ranking is None or result.evaluation.multi_label or len(result.listed) <= 3:
        return {}
    return selective.top_k_accuracy(result.ranking.gold_ranks, result.ranking.scores, len(result.listed))
