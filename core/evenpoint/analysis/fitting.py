"""Carrying settings over to files that have changed."""

from dataclasses import replace

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.errors import Refusal
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.settings import Settings

_DEPEND_ON_THE_DATA = ("level", "split", "tune_on", "rule", "exclude", "by", "metric")


def fit_settings(loaded: Evaluation, settings: Settings) -> tuple[Analysis, list[str]]:
    """With all the settings that still fit, and for each of the others, why it does not."""
    try:
        return Analysis(loaded, settings), []
    except Refusal:
        defaults = {name: getattr(Settings(), name) for name in _DEPEND_ON_THE_DATA}
    analysis, causes = Analysis(loaded, replace(settings, **defaults)), []
    for name in _DEPEND_ON_THE_DATA:
        try:
            analysis = Analysis(loaded, replace(analysis.settings, **{name: getattr(settings, name)}), analysis)
        except Refusal as refusal:
            causes.append(refusal.cause)
    return analysis, causes
