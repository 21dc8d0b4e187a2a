"""The comparison in plain words, and the findings about the choice of a model or a threshold."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.requirements import Rule, digits_for
from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.analysis.tuning import tuning_findings
from evenpoint.base.arrays import run_starts
from evenpoint.base.i18n import _, join_names
from evenpoint.data.finding import Finding
from evenpoint.metrics.uncertainty import SAME


def verdict(comparison: Comparison, rules: Sequence[Rule] = ()) -> str:
    """One sentence."""
    best, tied, metric = comparison.best, comparison.tied, in_sentence(comparison.metric, comparison.results[0])
    if best is None:
        return _("No model can be judged on {metric}.").format(metric=metric)
    others = [result for result in _judged(comparison) if result is not best]
    beaten = [result for result in others if result not in tied]
    if not others:
        sentence = _("{best} scores {value} on {metric}; always answering the largest class scores {baseline:.3f}.")
        baseline = comparison.baseline.value(comparison.metric)
        if np.isnan(baseline):
            sentence = _("{best} scores {value} on {metric}.")
        digits = digits_for(value := best.value(comparison.metric), rules)
        return sentence.format(best=best.title, value=f"{value:.{digits}f}", metric=metric, baseline=baseline)
    if comparison.test is None and tied:
        sentence = _("{best} is level with {tied} on {metric}; this ranking has no test.")
    elif comparison.test is None:
        sentence = _("{best} is highest on {metric}, ahead of {beaten}; this ranking has no test.")
    elif not tied:
        sentence = _("{best} is best on {metric} and beats {beaten}.")
    elif not beaten:
        sentence = _("{best} is best on {metric}, but cannot be told apart from {tied}.")
    elif not all(comparison.beats(one, other) for one in tied for other in beaten):
        sentence = _("{best} is best on {metric} and beats {beaten}, but cannot be told apart from {tied}.")
    elif len(tied) == 1:
        sentence = _("{best} is best on {metric} and cannot be told apart from {tied}; both beat {beaten}.")
    else:
        sentence = _("{best} is best on {metric} and cannot be told apart from {tied}; all of them beat {beaten}.")
    return sentence.format(best=best.title, metric=metric, tied=_names(tied), beaten=_names(beaten))


def grounds(comparison: Comparison) -> list[str]:
    """Sentences on how the verdict was reached."""
    first, sentences = comparison.results[0], []
    if comparison.metric != comparison.wanted:
        sentence = _("The models are judged on {metric}, since {wanted} cannot be computed for them.")
        metrics = {"metric": in_sentence(comparison.metric, first), "wanted": in_sentence(comparison.wanted, first)}
        sentences.append(sentence.format(**metrics))
    if len(_judged(comparison)) > 1:
        sentences.append(_method(comparison).format(documents=run_starts(comparison.evaluation.rows).sum()))
    if comparison.has_runs:
        sentences.append(_("Figures are means over the runs. Tests and intervals allow for both documents and runs."))
        if single := [system for system in comparison.systems if len(system.runs) == 1]:
            sentences.append(_("Run only once, and so taken not to vary: {models}.").format(models=_names(single)))
    if left_out := [result for result in comparison.systems if result not in _judged(comparison)]:
        sentences.append(_("Left out, since the figure is undefined: {models}.").format(models=_names(left_out)))
    return sentences


def in_sentence(metric: Metric, result: Result, of_positive: bool = True) -> str:
    """The metric's name in running text: "macro F1", "recall of spam"."""
    title = metric.title(result.settings.beta)
    title = title[0].lower() + title[1:] if title[1:2].islower() else title
    positive = result.evaluation.positive
    if metric.average or metric.figure in result.overall or positive is None or not of_positive:
        return title
    return _("{figure} of “{name}”").format(figure=title, name=result.classes[positive])


def decision_findings(analysis: Analysis) -> list[Finding]:
    systems = analysis.comparison.systems if analysis.comparison else []
    choices = {result.name: analysis.choices[result.name] for result in analysis.results}
    return [*tuning_findings(choices, analysis.evaluation, analysis.settings), *f1_disagreement(systems)]


def f1_disagreement(systems: Sequence[System]) -> Iterator[Finding]:
    judged = [system for system in systems if not np.isnan(system.value(Metric("f1", "macro")))]
    if len(judged) < 2:
        return
    means = np.array([system.value(Metric("f1", "macro")) for system in judged])
    harmonic = np.array([system.value(Metric("f1_of_averages", "macro")) for system in judged])
    if not ((means >= means.max() - SAME) & (harmonic >= harmonic.max() - SAME)).any():
        one, other = int(means.argmax()), int(harmonic.argmax())
        text = _(
            "The two definitions of macro F1 pick different winners. The mean of the classes' F1 favours {one} "
            "({one_mean:.3f} against {other_mean:.3f}); the F1 of macro precision and macro recall favours {other} "
            "({other_harmonic:.3f} against {one_harmonic:.3f}). Say which one you report."
        ).format(
            one=judged[one].title,
            other=judged[other].title,
            one_mean=means[one],
            other_mean=means[other],
            one_harmonic=harmonic[one],
            other_harmonic=harmonic[other],
        )
        yield Finding("f1-definitions-disagree", text)


def _method(comparison: Comparison) -> str:
    return {
        "mcnemar": _("By McNemar's exact test on the same {documents:,} documents, at 0.05 after Holm's correction."),
        "delong": _("By DeLong's paired test on the same {documents:,} documents, at 0.05 after Holm's correction."),
        "permutation": _(
            "By a paired permutation test on the same {documents:,} documents, at 0.05 after Holm's correction."
        ),
        None: _(
            "Of the curve figures only AUC is tested, in classes of ten documents or more. A small lead may be chance."
        ),
    }[comparison.test]


def _judged(comparison: Comparison) -> list[System]:
    return comparison.ranked[: int((~np.isnan(comparison.values)).sum())]


def _names(results: Sequence[System]) -> str:
    return join_names([result.title for result in results], 8)
