"""Evenpoint from Python: files or a data frame in, data frames out."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import from_frame, load
from evenpoint.metrics.counts import AVERAGES
from evenpoint.project.options import Request
from evenpoint.report.compose import in_brief
from evenpoint.report.writers.json_report import Json, model_json, plain, report_json
from evenpoint.report.writers.text import as_text

File = str | PathLike[str]


def evaluate(*predictions: File | pd.DataFrame, corpus: File | None = None, **options: Any) -> "Results":
    """Evaluate prediction files, with or without a corpus, or one data frame that has the gold labels too.

    `options` are the fields of `Reading`, `Inputs` and `Settings`. Bad input raises `evenpoint.Refusal`.
    """
    request = Request(options)
    paths = [Path(each) for each in predictions if not isinstance(each, pd.DataFrame)]
    inputs = request.inputs(Inputs(InputFile(Path(corpus)) if corpus else None, tuple(map(InputFile, paths))))
    if len(paths) == len(predictions):
        evaluation = load(inputs)
    elif len(predictions) == 1 and corpus is None and isinstance(predictions[0], pd.DataFrame):
        evaluation = from_frame(predictions[0], request.set_on(Reading()), inputs)
    else:
        raise TypeError("a data frame comes alone, with the gold labels and a column or more per model")
    analysis = Analysis(evaluation, request.set_on(Settings()))
    return Results(Analysis(evaluation, request.settings_for(analysis), analysis))


class Results:
    """Where `model` is not named, it is the first. Undefined figures are NaN in frames and None in `json`."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    def __repr__(self) -> str:
        return as_text(in_brief(self.analysis))

    @cached_property
    def json(self) -> Json:
        """The same as `evenpoint report --json`."""
        return dict(plain(report_json(self.analysis)))

    def averages(self, model: str | None = None) -> pd.DataFrame:
        figures = model_json(self._result(model))
        return pd.DataFrame({how: figures[how] for how in AVERAGES}).T

    def classes(self, model: str | None = None) -> pd.DataFrame:
        frame = pd.DataFrame.from_dict(model_json(self._result(model))["classes"], orient="index")
        return frame.apply(pd.to_numeric)

    def confusion(self, model: str | None = None) -> pd.DataFrame:
        """Gold in the rows. The empty name stands for no label."""
        result = self._result(model)
        frame = pd.DataFrame.from_dict(model_json(result)["confusion"] or {}, orient="index")
        names = [name for name in (*result.classes, "") if name in frame.index or name in frame.columns]
        return frame.reindex(index=names, columns=names).fillna(0).astype(int)

    def curve(self, label: str | None = None, model: str | None = None) -> pd.DataFrame:
        """The points of a class's P-R and ROC curves, or without a class, of the micro-averaged ones."""
        result = self._result(model)
        if (ranking := result.ranking) is None:
            raise ValueError(f"{result.name} gives no scores, so it has no curve")
        curve = ranking.micro(result.included)[0] if label is None else ranking.curves[result.classes.index(label)]
        columns = {name: getattr(curve, name) for name in ("tp", "fp", "precision", "recall", "fpr")}
        return pd.DataFrame({"threshold": curve.thresholds, **columns})

    def _result(self, model: str | None) -> Result:
        for result in self.analysis.results:
            if model in (None, result.name):
                return result
        raise KeyError(model or "no predictions were given")
