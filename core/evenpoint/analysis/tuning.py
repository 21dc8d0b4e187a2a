"""Choosing thresholds, and predicting again with them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from evenpoint.base import progress
from evenpoint.base.arrays import Bools
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.finding import Finding
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.scores import Scores
from evenpoint.data.settings import Settings
from evenpoint.data.splits import split_title
from evenpoint.metrics.thresholds import FLOORS, RULES, Aim, SortedScores, most_reachable

Thresholds = tuple[tuple[str, str, float], ...]  # (model, class, threshold)


@dataclass(frozen=True)
class ChosenThresholds:
    """One model's thresholds, by class code."""

    by_rule: Mapping[int, float] = field(default_factory=dict)
    by_hand: Mapping[int, float] = field(default_factory=dict)
    unmet: Mapping[int, float] = field(default_factory=dict)  # the most that any threshold reaches
    unseen: tuple[int, ...] = ()  # classes with no scored document to choose on

    @property
    def any(self) -> bool:
        """Whether a threshold was asked for, found or not."""
        return bool(self.by_rule or self.by_hand or self.unmet or self.unseen)

    @property
    def thresholds(self) -> dict[int, float]:
        return {**self.by_rule, **self.by_hand}


def aim_of(settings: Settings) -> Aim:
    return Aim(settings.target, settings.beta, settings.costs)


def preset_aim(settings: Settings) -> Aim:
    """For showing all the rules side by side, where a fixed threshold is no target."""
    return aim_of(settings) if settings.rule in FLOORS else Aim(beta=settings.beta, costs=settings.costs)


def with_thresholds_by_hand(settings: Settings, more: Iterable[tuple[str, str, float]]) -> Thresholds:
    """The later of two for the same model and class wins."""
    return tuple({each[:2]: each for each in (*settings.thresholds, *more)}.values())


def check(settings: Settings, evaluation: Evaluation) -> None:
    if settings.rule is not None and settings.rule not in RULES:
        message = _("“{name}” is not a way to choose thresholds. Use {rules}.")
        raise Refusal(message.format(name=settings.rule, rules=", ".join(RULES)))
    if settings.rule in FLOORS and not 0 <= settings.target <= 1:
        message = _("A precision or a recall lies between 0 and 1, so {target:g} cannot be a target.")
        raise Refusal(message.format(target=settings.target))
    if not all(math.isfinite(value) for value in (settings.target, *(each[2] for each in settings.thresholds))):
        raise Refusal(_("A threshold must be a number."))
    if not all(0 < cost < math.inf for cost in settings.costs):
        raise Refusal(_("The costs of a false positive and of a false negative must both be above 0."))
    if settings.prevalence is not None and not 0 < settings.prevalence < 1:
        raise Refusal(_("The share of positives must lie between 0 and 1, such as 0.01 for 1%."))
    if settings.rule and evaluation.models and not any(model.scores for model in evaluation.models):
        names = join_names([model.name for model in evaluation.models])
        raise Refusal(_("A threshold needs scores, and there are only labels from {models}.").format(models=names))


def tune(
    judged: Evaluation, tuning: Evaluation, rule: str | None, aim: Aim, thresholds: Thresholds
) -> tuple[dict[str, ChosenThresholds], Evaluation]:
    """The thresholds that are chosen on `tuning`, by model name; and `judged` as they predict it."""
    choices = {model.name: choose_thresholds(model, tuning, rule, aim, thresholds) for model in tuning.models}
    if not any(choice.thresholds for choice in choices.values()):
        return choices, judged
    models = tuple(_apply_thresholds(model, choices[model.name].thresholds, judged) for model in judged.models)
    return choices, replace(judged, models=models)


def choose_thresholds(
    model: Model, tuning: Evaluation, rule: str | None, aim: Aim, thresholds: Thresholds
) -> ChosenThresholds:
    """`model` is one of the `tuning` evaluation's."""
    scores = model.scores
    if scores is None:
        return ChosenThresholds()
    codes = sorted(scores.columns) if tuning.positive is None else [tuning.positive]
    code_of = {tuning.classes[code]: code for code in codes}
    by_hand = {code_of[name]: value for owner, name, value in thresholds if owner == model.name and name in code_of}
    codes = [code for code in codes if code not in by_hand]
    if rule is None or rule == "fixed":
        return ChosenThresholds(dict.fromkeys(codes, aim.target) if rule else {}, by_hand)
    floor = FLOORS.get(rule)
    by_rule, unmet, unseen = {}, {}, []
    for done, code in enumerate(codes):
        progress.step(_("Choosing the thresholds"), done / len(codes))
        ranked = SortedScores.of(tuning.gold, scores, code)
        threshold = RULES[rule](ranked, aim)
        if math.isfinite(threshold):
            by_rule[code] = threshold
        elif floor and ranked.positives:
            unmet[code] = most_reachable(ranked, floor)
        else:
            unseen.append(code)
    return ChosenThresholds(by_rule, by_hand, unmet, tuple(unseen))


def _apply_thresholds(model: Model, thresholds: Mapping[int, float], evaluation: Evaluation) -> Model:
    """Classes without a threshold keep the model's own predictions."""
    if not thresholds or model.scores is None:
        return model
    predicted = model.scores.reaching(thresholds)
    if evaluation.positive is not None:
        otherwise = np.where(_answered(model, model.scores), 1 - evaluation.positive, NO_LABEL)
        predicted = Labels.from_codes(np.where(predicted.per_document > 0, evaluation.positive, otherwise))
        return replace(model, predicted=predicted, thresholds=thresholds)
    if model.predicted:
        predicted |= model.predicted.where(~np.isin(model.predicted.codes, list(thresholds)))
    return replace(model, predicted=predicted, thresholds={**model.thresholds, **thresholds})


def _answered(model: Model, scores: Scores) -> Bools:
    """A document that the model gave nothing for stays a miss at every threshold."""
    answered = model.predicted.per_document > 0 if model.predicted else np.zeros(scores.documents, dtype=bool)
    for column in scores.columns.values():
        answered[column.index] = True
    return answered


def tuning_findings(
    choices: Mapping[str, ChosenThresholds], evaluation: Evaluation, settings: Settings
) -> Iterator[Finding]:
    """`choices` are by model name."""
    held_out = settings.tune_on is not None and settings.tune_on not in evaluation.split_names
    if settings.rule not in (None, "fixed") and any(choice.by_rule for choice in choices.values()):
        if held_out:
            text = _("The thresholds were chosen on {split}, and are judged on other documents.")
            yield Finding("threshold-held-out", text.format(split=split_title(settings.tune_on or "")), "info")
        else:
            yield optimism_finding()
    elif any(choice.by_hand for choice in choices.values()):
        text = _(
            "Some thresholds were set by hand. If they were picked on these documents, the figures are optimistic."
        )
        yield Finding("threshold-by-hand", text, "info")
    if evaluation.positive is None and not evaluation.multi_label and any(c.thresholds for c in choices.values()):
        text = _(
            "With thresholds, each class is judged against the rest. A document may then get no class or several, "
            "and accuracy counts it only if it gets just the right one."
        )
        yield Finding("one-against-the-rest", text, "info")
    for name, choice in choices.items():
        yield from _report_unmet(name, choice, evaluation, settings)


def _report_unmet(
    model: str, choice: ChosenThresholds, evaluation: Evaluation, settings: Settings
) -> Iterator[Finding]:
    if choice.unmet:
        text = _(
            "No threshold gives {model} a recall of {target:g} for {classes}. The predictions there are unchanged."
        )
        if settings.rule != "min_recall":
            text = _(
                "No threshold gives {model} a precision of {target:g} for {classes}. "
                "The predictions there are unchanged."
            )
        at_best = _("{name} (at best {most:.3f})")
        classes = [at_best.format(name=evaluation.classes[code], most=most) for code, most in choice.unmet.items()]
        text = text.format(model=model, target=settings.target, classes=join_names(classes))
        yield Finding("target-not-met", text, "serious", model=model)
    if choice.unseen:
        text = _("There are no documents on which to choose a threshold of {model} for {classes}.")
        names = join_names([evaluation.classes[code] for code in choice.unseen])
        yield Finding("threshold-not-chosen", text.format(model=model, classes=names), model=model)


def optimism_finding() -> Finding:
    text = _(
        "The thresholds were picked on the very documents that are evaluated, so the figures are optimistic. "
        "For a fair figure, choose them on a dev split."
    )
    return Finding("threshold-optimistic", text)
