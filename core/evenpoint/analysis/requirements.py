"""Acceptance: whether each system meets what the user requires of it, and how sure that is."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from evenpoint.analysis.intervals import class_interval_of, interval_of
from evenpoint.analysis.metric import SHORT_NAMES, Metric
from evenpoint.analysis.systems import System
from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, positions_by_code, ratio
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.metrics.counts import RATES
from evenpoint.metrics.curves import CURVE_FIGURES
from evenpoint.metrics.paired import SIGNIFICANCE, holm, mcnemar_test
from evenpoint.metrics.runs import RunError
from evenpoint.metrics.uncertainty import SAME

CLASS_RULES = (*RATES, *CURVE_FIGURES)  # what may follow `each_`
_RULE = re.compile(r"\s*(each[\s_-])?([\w\s.-]+?)\s*([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Rule:
    """A limit on a figure, overall or for each class."""

    text: str  # as the user gave it
    metric: Metric
    each: bool
    comparison: str  # >=, >, <= or <
    limit: float

    @classmethod
    def parse(cls, text: str, two_classes: bool) -> "Rule":
        """Such as `macro_f1>=0.8` or `each_recall >= 85%`."""
        if not (parts := _RULE.fullmatch(unicodedata.normalize("NFKC", text).replace("≥", ">=").replace("≤", "<="))):
            cause = _("“{rule}” is not a requirement. One reads like macro_f1>=0.8 or each_recall>=85%.")
            raise Refusal(cause.format(rule=text), _("In a terminal, put it in quotes."))
        each, name, comparison, number, percent = parts.groups()
        name = SHORT_NAMES.get(name.lower(), name)
        if each and name.lower() not in CLASS_RULES:
            message = _("“{name}” is not a figure of a class. After each_, use {figures}.")
            raise Refusal(message.format(name=name, figures=", ".join(CLASS_RULES)))
        metric = Metric(name.lower()) if each else Metric.named(name, two_classes)
        limit, (lowest, highest) = float(f"{number}e-2" if percent else number), metric.row.bounds
        if not lowest <= limit <= highest:
            message = _("In “{rule}”, the limit must lie between {lowest:g} and {highest:g}, or end in %.")
            raise Refusal(message.format(rule=text, lowest=lowest, highest=highest))
        return cls(text, metric, bool(each), comparison, limit)

    @property
    def name(self) -> str:
        return "each_" * self.each + self.metric.name

    def room(self, values: ArrayLike) -> Floats:
        """How far on the right side of the limit."""
        return (np.asarray(values, dtype=float) - self.limit) * (1 if ">" in self.comparison else -1)

    def holds(self, values: ArrayLike) -> Bools:
        """Never for a figure that is undefined."""
        return self.room(values) > (-SAME if "=" in self.comparison else SAME)


def digits_for(value: float, rules: Sequence[Rule]) -> int:
    """The fewest decimals, from three, that leave a value on its own side of every limit."""
    agree = (d for d in range(3, 13) if all(rule.holds(round(value, d)) == rule.holds(value) for rule in rules))
    return next(agree, 13)


@dataclass(frozen=True, eq=False)
class Outcome:
    """One system against one rule. Arrays run over `codes`, or hold the one overall figure."""

    system: System
    rule: Rule
    codes: Ints | None
    values: Floats
    intervals: Floats
    run_margins: Floats  # the part of each interval that more documents would not shrink

    @classmethod
    def of(cls, system: System, rule: Rule) -> "Outcome":
        metric = rule.metric
        if not rule.each:
            figures = system.value(metric), interval_of(system, metric), system.run_error(metric).margin
            return cls(system, rule, None, *(np.array([each]) for each in figures))
        codes, margins = _judged_classes(system), RunError.of(_by_run(system, metric.figure), system.sizes).margin
        values, intervals = system.per_class(metric.figure), class_interval_of(system, metric.figure)
        return cls(system, rule, codes, values[codes], intervals[codes], margins[codes])

    @property
    def passes(self) -> Bools:
        return self.rule.holds(self.values)

    @property
    def met(self) -> bool:
        return bool(self.passes.all())

    @property
    def failing(self) -> list[str]:
        return [] if self.codes is None else [self.system.classes[code] for code in self.codes[~self.passes]]

    @property
    def straddles(self) -> Bools:
        return (self.intervals[:, 0] < self.rule.limit) & (self.rule.limit < self.intervals[:, 1])

    @cached_property
    def more_documents(self) -> Floats:
        """About how many more, of the same mix and with the same figure, would take each interval off the limit.

        Infinite where none would: the figure is at the limit, or the runs scatter across it.
        """
        unsettled, limit, more = self.straddles, self.rule.limit, np.zeros(len(self.values))
        values, of_runs = self.values[unsettled], self.run_margins[unsettled] ** 2
        end = self.intervals[unsettled, (values <= limit).astype(int)]
        room = (values - limit).round(12) ** 2 - of_runs
        shrinkage = ((end - values) ** 2 - of_runs) / np.where(room > 0, room, np.nan)
        if self.rule.metric.row.interval != "bootstrap" and not self.rule.metric.average:
            # A score interval takes its variance at its end, which is to move to the limit.
            shrinkage *= np.nan_to_num(ratio(limit * (1 - limit), end * (1 - end)), posinf=1)
        more[unsettled] = np.where(room > 0, np.maximum((shrinkage - 1) * self.system.sizes.max(), 1), np.inf)
        return more

    @property
    def to_settle(self) -> float:
        """More documents for the outcome itself, to two digits: one class that surely fails settles it. 0 if it is."""
        more = float(self.more_documents.max(initial=0) if self.met else self.more_documents[~self.passes].min())
        return float(f"{math.ceil(more):.2g}") if math.isfinite(more) else more


@dataclass(frozen=True, eq=False)
class Regression:
    """One system's recall against a baseline's, class by class."""

    system: System
    baseline: System
    codes: Ints
    p_values: Floats  # one-sided, after Holm's correction

    @classmethod
    def of(cls, system: System, baseline: System) -> "Regression":
        codes = _judged_classes(system)
        (ours, classes), (theirs, _classes) = _hits(system), _hits(baseline)
        gains, p_values = ours - theirs, np.ones(len(system.classes))
        recalls = [(_by_run(each, "recall"), each.sizes) for each in (system, baseline)]
        for code, members in enumerate(positions_by_code(classes)):
            if gains[members].sum() < 0:
                found = mcnemar_test(gains[members])
                one, other = (RunError.of(recall[:, code], sizes) for recall, sizes in recalls)
                p_values[code] = (one + other).raise_p(found.p, gains[members].mean(), found.error) / 2
        return cls(system, baseline, codes, holm(p_values[codes]))

    @property
    def passes(self) -> Bools:
        return self.p_values >= SIGNIFICANCE

    @property
    def met(self) -> bool:
        return bool(self.passes.all())

    @property
    def failing(self) -> list[str]:
        return [self.system.classes[code] for code in self.codes[~self.passes]]


def judge(systems: Sequence[System], rules: Sequence[Rule], baseline: str | None) -> list[Outcome | Regression]:
    """Rule by rule, and then against the system that is, or has a run that is, named `baseline`."""
    outcomes: list[Outcome | Regression] = [Outcome.of(system, rule) for rule in rules for system in systems]
    for old in (each for each in systems if baseline in (each.name, *(member.name for member in each.members))):
        outcomes += [Regression.of(system, old) for system in systems if system is not old]
    return outcomes


def _judged_classes(system: System) -> Ints:
    return np.flatnonzero((system.support > 0) & system.members[0].included)


def _by_run(system: System, figure: str) -> Floats:
    return np.array([run.per_class(figure) for run in system.runs])


def _hits(system: System) -> tuple[Floats, Ints]:
    """For each gold label of each document, the share of the runs that find it; and its class."""
    keys, found = [], []
    for run in system.runs:
        gold, predicted = run.evaluation.gold, run.model.predicted
        keys.append(pair_keys(gold.codes, run.evaluation.rows[gold.rows]))
        found.append(gold.found_in(predicted) if predicted else np.zeros(len(gold.codes), dtype=bool))
    labels, label = np.unique(np.concatenate(keys), return_inverse=True)
    return np.bincount(label, np.concatenate(found)) / np.bincount(label), labels >> 32
