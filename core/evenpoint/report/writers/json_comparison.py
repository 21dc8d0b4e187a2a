"""The parts of the JSON report on how sure the figures are, and on which model is better."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from evenpoint.analysis.abstaining import top_k_accuracy
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import RANKED_BY, TESTS, Comparison, Pair
from evenpoint.analysis.groups import Groups
from evenpoint.analysis.guide import advice
from evenpoint.analysis.intervals import class_intervals, interval_of, overall_intervals
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.probabilities import calibration, hand_till_auc
from evenpoint.analysis.requirements import Outcome, Regression, Rule
from evenpoint.analysis.result import Result
from evenpoint.analysis.slices import SliceResult, compare_slices
from evenpoint.analysis.study import PRESETS, ThresholdStudy, studies_to_report
from evenpoint.analysis.systems import System
from evenpoint.analysis.tuning import preset_aim
from evenpoint.analysis.verdict import verdict
from evenpoint.data.settings import Settings
from evenpoint.report.writers.json_texts import explanations_json

Json = dict[str, Any]


def comparison_json(analysis: Analysis, model_json: Callable[[Result], Json]) -> Json:
    """`models`, as `model_json` gives them and with more keys; and what is said of them together."""

    def whole(result: Result) -> Json:
        return _with_uncertainty(model_json(result), result)

    for result in analysis.results:
        _compute_together(result)
    models = [
        whole(result)
        | analysis.abstaining.figures(result)
        | _slices(analysis, result)
        | explanations_json(analysis, result)
        for result in analysis.results
    ]
    for model, groups in zip(models, analysis.groups.values(), strict=False):
        model["groups"] = {name: whole(result) for name, result in groups.results.items()}
        model["across_groups"] = _across(groups)
    comparison = analysis.comparison
    return {
        "models": models,
        "systems": [_system(comparison, system) for system in comparison.systems] if comparison else [],
        "comparisons": _pairs(comparison) if comparison else [],
        "verdict": comparison and _verdict(comparison, analysis.rules),
        "requirements": list(map(_requirement, analysis.outcomes)),
        "threshold_presets": [_presets(study, analysis.settings) for study in studies_to_report(analysis)],
        "guide": [
            {
                "code": each.code,
                "if": each.situation,
                "metric": option.metric.name,
                "beta": option.beta,
                "highest": option.leader,
            }
            for each in (advice(analysis) if comparison else ())
            for option in each.options
        ],
    }


def _compute_together(result: Result) -> None:
    """Each is kept for when it is asked for. In turn, those that use one core would leave the others idle."""
    with ThreadPoolExecutor(1) as beside:
        beside.submit(result.per_class, "roc_auc")  # should it fail, it does so again when asked
        for figure in (calibration, top_k_accuracy, overall_intervals, attrgetter("confusion")):
            figure(result)


def _with_uncertainty(model: Json, result: Result) -> Json:
    by_class = {figure: list(map(_interval, each.tolist())) for figure, each in class_intervals(result).items()}
    for code in result.listed.tolist():
        intervals = {figure: each[code] for figure, each in by_class.items()}
        model["classes"][result.classes[code]]["intervals"] = intervals
    return model | {
        "intervals": {name: _interval(interval) for name, interval in overall_intervals(result).items()},
        "hand_till_auc": hand_till_auc(result),
        "calibration": _calibration(result),
    }


def _interval(interval: Any) -> list[float] | None:
    low, high = interval
    return [low, high] if low < high else None


def _calibration(result: Result) -> Json | None:
    if (figures := calibration(result)) is None:
        return None
    bins = zip(figures.counts, figures.mean_probability, figures.share_true, strict=True)
    return {
        "expected_calibration_error": figures.expected_error,
        "brier": figures.brier,
        "log_loss": figures.log_loss,
        "bins": [{"count": count, "probability": probability, "true": true} for count, probability, true in bins],
    }


def _slices(analysis: Analysis, result: Result) -> Json:
    def entry(name: str, where: tuple[str, ...], each: SliceResult | None) -> Json:
        figures = each and {
            "documents": len(each.inside.evaluation),
            "metric": each.metric.name,
            "value": each.inside.value(each.metric),
            "rest": each.rest.value(each.metric),
            "difference_interval": each.interval,
        }
        return {"name": name, "where": where, **(figures or {})}

    if not (slices := analysis.settings.slices):
        return {}
    return {
        "slices": [entry(*named, each) for named, each in zip(slices, compare_slices(analysis, result), strict=True)]
    }


def _across(groups: Groups) -> Json:
    metrics = {figure: groups.pooled.own(figure) for figure in ("precision", "recall", "f1")}
    spreads = {name: groups.spread(metric) for name, metric in (metrics | {"accuracy": Metric("accuracy")}).items()}
    return {
        **{name: mean for name, (mean, _deviation) in spreads.items()},
        "f1_of_averages": groups.f1_of_averages,
        "standard_deviation": {name: deviation for name, (_mean, deviation) in spreads.items()},
    }


def _system(comparison: Comparison, system: System) -> Json:
    return {
        "name": system.name,
        "runs": len(system.runs),
        "models": [member.name for member in system.members],
        "mean": system.value(comparison.metric),
        "sd": system.deviation(comparison.metric),
        "interval": _interval(interval_of(system, comparison.metric)),
    }


def _requirement(outcome: Outcome | Regression) -> Json:
    entry = {"model": outcome.system.name, "rule": "", "met": outcome.met, "failing": outcome.failing}
    if isinstance(outcome, Regression):
        return entry | {"rule": f"no_worse_than={outcome.baseline.name}"}
    overall = outcome.codes is None
    return entry | {
        "rule": outcome.rule.text,
        "value": outcome.values[0] if overall else None,
        "interval": _interval(outcome.intervals[0]) if overall else None,
        "settled": not outcome.to_settle,
        "more_documents": outcome.to_settle,
    }


def _pairs(comparison: Comparison) -> list[Json]:
    tests: Json = {}
    for test in TESTS:
        tests |= {f"{test}_p": comparison.p_values(test), f"{test}_p_holm": comparison.corrected(test)}
    return [
        _pair(comparison, pair) | {key: p_values[place] for key, p_values in tests.items()}
        for place, pair in enumerate(comparison.pairs)
    ]


def _pair(comparison: Comparison, pair: Pair) -> Json:
    (one, other), code, whole = comparison.sides(pair), comparison.evaluation.positive, comparison.is_whole(pair)
    only_a, only_b = (whole and pair.only_right_counts) or (None, None)
    encloser = _name(pair.encloser(code)) if whole else None
    return {
        "a": one.name,
        "b": other.name,
        "difference": comparison.difference(pair),
        "difference_interval": _interval(comparison.difference_interval(pair)),
        "only_a_right": only_a,
        "only_b_right": only_b,
        "roc_encloses": encloser,
        "pr_encloses": encloser,
        "higher": {figure: _name(pair.curve_leader(figure, code)) if whole else None for figure in RANKED_BY},
    }


def _name(result: Result | System | None) -> str | None:
    return result.name if result else None


def _presets(study: ThresholdStudy, settings: Settings) -> Json:
    aim, prevalence = preset_aim(settings), settings.prevalence

    def preset(rule: str) -> Json | None:
        if math.isnan(threshold := study.preset(rule, aim)):
            return None
        counts = study.ranked.at(threshold)
        return {"threshold": threshold, "tp": counts.tp, "fp": counts.fp, "fn": counts.fn, "tn": counts.tn}

    return {
        "model": study.result.name,
        "class": study.name,
        **asdict(aim),
        "presets": {rule: preset(rule) for rule in PRESETS},
        "what_if": prevalence
        and {"prevalence": prevalence, "average_precision": study.average_precision_if(prevalence)},
    }


def _verdict(comparison: Comparison, rules: list[Rule]) -> Json:
    return {
        "metric": comparison.metric.name,
        "best": _name(comparison.best),
        "tied_with": [result.name for result in comparison.tied],
        "test": comparison.test if comparison.pairs else None,
        "baseline": comparison.baseline.value(comparison.metric),
        "text": verdict(comparison, rules),
    }
