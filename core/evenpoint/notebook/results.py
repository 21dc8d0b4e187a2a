"""What `evaluate` returns: the figures as data frames, as JSON and as a report."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evenpoint.analysis.result import Result
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.options import PAPER, SECTIONS
from evenpoint.metrics.counts import AVERAGES
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.compose import Draft, Focus, in_brief
from evenpoint.report.sections.summary import summary_section
from evenpoint.report.sections.work import work_sections
from evenpoint.report.writers.html import as_html
from evenpoint.report.writers.json_report import Json, as_python, model_json, report_json
from evenpoint.report.writers.registry import check_report_target, write_report
from evenpoint.report.writers.text import as_text


class Results:
    """An evaluation's figures. Where `model` is not named, it is the first.

    Undefined figures are NaN in frames and None in `json`.
    """

    def __init__(self, snapshot: Snapshot, index: "pd.Index[Any] | None" = None) -> None:
        """`index` is the corpus's own, where that was a series or a frame."""
        self._snapshot, self.analysis, self._index = snapshot, snapshot.analysis, index

    def _repr_html_(self) -> str:
        return as_html(summary_section(self.analysis).blocks)

    def __repr__(self) -> str:
        return as_text(in_brief(self.analysis))

    @cached_property
    def json(self) -> Json:
        """The same as `evenpoint report --json`."""
        return dict(as_python(report_json(self.analysis)))

    def save(
        self,
        path: str | PathLike[str],
        title: str = "",
        author: str = "",
        paper: str = "a4",
        conclusion: str = "",
        sections: str | Sequence[str] | None = None,
    ) -> None:
        """Write the report, as `--out` does: `x.pdf`, `x.xlsx`, a folder, or a table in `x.tex` or `x.md`."""
        target, sources = Path(path), [each for each in self._snapshot.setup.paths if each.exists()]
        check_report_target(target, sources)
        keys = sections and SECTIONS.check("sections", sections)
        report = Draft.of(self.analysis, Focus(), work_sections(self._snapshot), keys).report(title, author, conclusion)
        write_report(report, target, sources, PAPER.check("paper", paper))

    def comparison(self) -> pd.DataFrame:
        """A row for each pair of models, with their difference in the headline metric and the tests."""
        return pd.DataFrame(self.json["comparisons"])

    def systems(self) -> pd.DataFrame:
        """A row for each system, with the mean and the standard deviation of the headline metric over its runs."""
        return pd.DataFrame(self.json["systems"])

    def requirements(self) -> pd.DataFrame:
        """A row for each requirement and system."""
        return pd.DataFrame(self.json["requirements"])

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return all(outcome.met for outcome in self.analysis.outcomes)

    def documents(self) -> pd.DataFrame:
        """A row for each evaluated document: its id, text and gold label, and each model's prediction."""
        evaluation = self.analysis.evaluation
        corpus, rows = evaluation.corpus, evaluation.rows
        columns: dict[str, Any] = {"id": corpus.ids_of(rows)}
        if corpus.texts is not None:
            columns["text"] = corpus.texts.whole().take(rows).to_pandas()
        labelled = [("gold", evaluation.gold), *((each.name, each.model.predicted) for each in self.analysis.results)]
        for name, labels in labelled:
            if labels is not None:
                column = labels.as_column(evaluation.classes, as_lists := corpus.multi_label or not labels.at_most_one)
                columns[name + " (model)" * (name in columns)] = column.to_pylist() if as_lists else column.to_pandas()
        frame, index = pd.DataFrame(columns), self._index
        return frame.set_axis(index[rows]) if index is not None and len(index) == len(corpus) else frame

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
            raise Refusal(_("{model} gives no scores, so it has no curve.").format(model=result.name))
        code = None if label is None else result.evaluation.code_of(str(label))
        curve = ranking.micro(result.included)[0] if code is None else ranking.curves[code]
        columns = {name: getattr(curve, name) for name in ("tp", "fp", "precision", "recall", "fpr")}
        return pd.DataFrame({"threshold": curve.thresholds, **columns})

    def _result(self, model: str | None) -> Result:
        results = {result.name: result for result in self.analysis.results}
        if not results:
            raise Refusal(_("{option} is about models, and there are none.").format(option="model="))
        if (name := next(iter(results)) if model is None else str(model)) not in results:
            message = _("{option} names “{name}”, which is not one of {known}.")
            raise Refusal(message.format(option="model=", name=name, known=join_names(list(results), 8)))
        return results[name]
