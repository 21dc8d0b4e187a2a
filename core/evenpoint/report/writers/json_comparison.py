"""The parts of the JSON report on which model is better, and on requirements and thresholds."""

import math
from dataclasses import asdict
from typing import Any

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import RANKED_BY, TESTS, Comparison, Pair
from evenpoint.analysis.guide import advice
from evenpoint.analysis.intervals import interval_of
from evenpoint.analysis.requirements import Outcome, Regression, Rule
from evenpoint.analysis.result import Result
from evenpoint.analysis.study import PRESETS, ThresholdStudy, studies_to_report
from evenpoint.analysis.systems import System
from evenpoint.analysis.tuning import preset_aim
from evenpoint.analysis.verdict import verdict
from evenpoint.data.settings import Settings

Json = dict[str, Any]


def comparison_json(analysis: Analysis) -> Json:
    """What is said of the models together."""
    comparison = analysis.comparison
    return {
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


def interval_json(interval: Any) -> list[float] | None:
    low, high = interval
    return [low, high] if low < high else None


def _system(comparison: Comparison, system: System) -> Json:
    return {
        "name": system.name,
        "runs": len(system.runs),
        "models": [member.name for member in system.members],
        "mean": system.value(comparison.metric),
        "sd": system.deviation(comparison.metric),
        "interval": interval_json(interval_of(system, comparison.metric)),
    }


def _requirement(outcome: Outcome | Regression) -> Json:
    entry = {"model": outcome.system.name, "rule": "", "met": outcome.met, "failing": outcome.failing}
    if isinstance(outcome, Regression):
        return entry | {"rule": f"no_worse_than={outcome.baseline.name}"}
    overall = outcome.codes is None
    return entry | {
        "rule": outcome.rule.text,
        "value": outcome.values[0] if overall else None,
        "interval": interval_json(outcome.intervals[0]) if overall else None,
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
        "difference_interval": interval_json(comparison.difference_interval(pair)),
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
