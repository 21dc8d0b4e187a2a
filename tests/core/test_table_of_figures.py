"""What holds for every row of the table of figures, so that a new row is tested by being there."""

from dataclasses import replace

import numpy as np
import pytest

import invented
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.guide import offered_metrics
from evenpoint.analysis.intervals import interval_of
from evenpoint.analysis.metric import Metric
from evenpoint.data.settings import Settings
from evenpoint.metrics.figures import FIGURES, OVERALL_FIGURES
from evenpoint.report.explanations import explain
from evenpoint.report.sections.metrics import headline_metrics
from evenpoint.report.writers.json_report import model_json


def evaluation_of(multi_label):
    random = np.random.default_rng(0)
    gold = random.random((150, 4)) < 0.3 if multi_label else random.integers(2, size=150)
    skills = {"weak": 0.7, "strong": 2.5, "perfect": 40}
    return invented.evaluation(gold, *(invented.classifier(name, gold, each, random) for name, each in skills.items()))


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_keeps_the_shared_invariants(name):
    row, tasks = FIGURES[name], ((False, False), (True, False), (False, True))
    analyses = [Analysis(evaluation_of(multi_label), Settings(ordered=ordered)) for multi_label, ordered in tasks]
    analysis = next(each for each in analyses if row.applies(each.results[0].task))
    metric = Metric(name, "macro" if name == "f1_of_averages" else None)
    weak, strong, perfect = values = [result.value(metric) for result in analysis.results]

    assert metric.sign * weak < metric.sign * strong
    assert row.bounds[0] <= min(values) <= max(values) <= row.bounds[1]
    assert perfect == pytest.approx(row.bounds[not row.lower_is_better])
    doubled = Analysis(analysis.evaluation.take(np.repeat(np.arange(150), 2)), analysis.settings)
    assert doubled.results[0].value(metric) == pytest.approx(weak)

    result = analysis.results[0]
    assert row.meaning in explain(result, metric)
    assert f"{weak:.3f}" in explain(result, metric) or not row.formula
    if row.interval:
        low, high = interval_of(result, metric)
        assert row.bounds[0] <= low < weak < high <= row.bounds[1]
    if name in OVERALL_FIGURES:
        assert model_json(result)[name] == weak
        assert metric in offered_metrics(analysis)
        assert metric in headline_metrics(result, analysis.metric)
        assert Analysis(analysis.evaluation, replace(analysis.settings, metric=name)).comparison.best.name == "perfect"
        assert all(np.isnan(each.results[0].value(metric)) != row.applies(each.results[0].task) for each in analyses)
