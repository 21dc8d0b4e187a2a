"""The table that a paper needs: systems by metrics, or by groups such as test sets."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.filtering import filter_in_words
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.verdict import in_sentence
from evenpoint.base.i18n import _, join_sentences
from evenpoint.report.blocks import Column, Table
from evenpoint.report.numbers import shown
from evenpoint.report.sections.groups import group_title
from evenpoint.report.sections.metrics import metric_title
from evenpoint.report.sections.requirements import precise

WORSE = "†"
MOST_COLUMNS = 6  # more groups than this go down the page


def paper_table(analysis: Analysis) -> Table:
    """Its cells are text. `Column.shaded` says which are best."""
    whole = analysis.comparison
    assert whole
    first, metric = whole.results[0], whole.metric
    if analysis.groups:
        parts = [groups.results for groups in analysis.groups.values()]
        compared = [
            (group_title(analysis, name), Comparison([part[name] for part in parts], metric, insist=True))
            for name in analysis.group_names
        ]
        compared.append((_("All"), whole))
        title = _("Systems by group, on {metric}").format(metric=in_sentence(metric, first))
    else:
        compared = [
            (metric_title(first, each), whole if each == metric else Comparison(whole.results, each, insist=True))
            for each in _metrics(whole)
        ]
        title = _("Systems by metric")
    titles, names = [name for name, _comparison in compared], [system.title for system in whole.systems]
    cells, best = (np.array(each) for each in zip(*(_cells(analysis, each) for _name, each in compared), strict=True))
    corner = _("System")
    if len(titles) > max(MOST_COLUMNS, len(names)):
        corner, titles, names, cells, best = _("Group"), names, titles, cells.T, best.T
    columns = [Column(*each[:2], "rate", shaded=each[2]) for each in zip(titles, cells.tolist(), best, strict=True)]
    untested = [name for name, each in compared if each.test is None]
    note = join_sentences([filter_in_words(analysis.loaded, analysis.settings.where), _note(whole, untested)])
    return Table("paper", title, [Column(corner, names, "text"), *columns], note)


def _metrics(comparison: Comparison) -> list[Metric]:
    first = comparison.results[0]
    names = ["micro_f1" if first.task.multi_label else "accuracy"]
    of_scale, usual = ["f1", "quadratic_kappa", "mean_absolute_error"], ["precision", "recall", "f1", "roc_auc"]
    names += of_scale if first.task.steps else usual
    metrics = dict.fromkeys([*map(first.own, names), comparison.metric])
    return [metric for metric in metrics if any(np.isfinite(each.value(metric)) for each in comparison.systems)]


def _cells(analysis: Analysis, comparison: Comparison) -> tuple[list[str], list[bool]]:
    best, cells = comparison.best, []
    for system, value in zip(comparison.systems, comparison.values.tolist(), strict=True):
        deviation = system.deviation(comparison.metric)
        cell = shown(precise(value, analysis.rules))
        cell += "" if np.isnan(deviation) else f" ± {shown(deviation)}"
        cells.append(cell + WORSE * bool(best and comparison.test and comparison.beats(best, system)))
    return cells, comparison.metric.best_of(comparison.values).tolist()


def _note(comparison: Comparison, untested: list[str]) -> str:
    sentences = [_("Mean ± standard deviation over the runs.")] * comparison.has_runs
    if comparison.pairs:
        sentences.append(
            _("The best is in bold; † marks those worse than it (paired test, p < 0.05 after Holm's correction).")
        )
    if comparison.pairs and untested:
        sentences.append(_("Not tested: {names}.").format(names=_(", ").join(untested)))
    return join_sentences(sentences)
