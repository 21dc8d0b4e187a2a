"""When a model is unsure: its accuracy against its coverage, and its top-k accuracy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evenpoint.analysis.abstaining import top_k_accuracy
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import Metric
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_result
from evenpoint.base.arrays import Ints, ratio
from evenpoint.base.i18n import _, join_names
from evenpoint.data.finding import Selection
from evenpoint.metrics.uncertainty import wilson
from evenpoint.report.blocks import Block, Column, Heading, Line, Markers, Paragraph, Plot, Row, Table, models_column
from evenpoint.report.numbers import shown

USUAL_ACCURACIES = (0.9, 0.95, 0.98, 0.99)
USUAL_COVERAGE = 0.9  # where the point starts, if no threshold is in force


class CoveragePage(list[Block]):
    """The blocks of one model that can abstain. What no threshold changes is made once, so that dragging is quick."""

    def __init__(self, analysis: Analysis, result: Result, key: str = "unsure", with_top_k: bool = True) -> None:
        self._result, self._key, self._fallback = result, key, analysis.settings.fallback
        self._confidence = analysis.abstaining.confidence[result.name]
        curve = self._curve = self._confidence.curve
        self.in_force = analysis.abstaining.thresholds.get(result.name)
        usual = [*curve.thresholds[curve.coverage <= USUAL_COVERAGE][-1:].tolist(), *curve.thresholds[:1].tolist(), 0.0]
        self.start = usual[0] if self.in_force is None else self.in_force
        self._line = Line("", curve.coverage, curve.accuracy, result.colour, thresholds=curve.thresholds)
        # The first few documents swing between 0 and 1, and would squash the rest.
        lowest = float(curve.accuracy[curve.coverage >= 0.05].min(initial=0.95))
        self._y_range = (max(np.floor(lowest * 20) / 20 - 0.05, 0), 1.0)
        self._usual, self._top_k = self._usual_table(), _top_k_in_words(result) if with_top_k else ""
        super().__init__(self.blocks(self.start))

    def blocks(self, threshold: float) -> list[Block]:
        answered, right = self._curve.at(threshold)
        coverage, accuracy = answered / self._curve.documents, float(ratio(right, answered))
        height = max(accuracy, self._y_range[0]) if answered else 1
        marker = Markers([coverage], [height], self._result.colour, draggable=True)
        titles = _("Accuracy against coverage"), _("Share of the documents answered"), _("Accuracy on those")
        plot = Plot(f"{self._key}-plot", *titles, [self._line], [marker], y_range=self._y_range, note=self._top_k)
        return [
            Paragraph(f"{self._key}-sentence", self._sentence(answered, coverage, accuracy), "lead"),
            Row([plot, Row([self._counts_table(threshold, answered, right), self._usual], stacked=True)], (5, 4)),
        ]

    def written(self, threshold: float) -> str:
        """As briefly as answers the same documents."""
        shorter = (f"{np.floor(threshold * 10**digits) / 10**digits:.{digits}f}" for digits in range(2, 13))
        same = (text for text in shorter if self._curve.at(float(text)) == self._curve.at(threshold))
        return next(same, repr(threshold)) if np.isfinite(threshold) else ""

    def documents(self, threshold: float, answered: bool = False, only_wrong: bool = False) -> Selection:
        """Nearest the threshold first."""
        confidence = self._confidence

        def places() -> Ints:
            found = np.flatnonzero(((confidence.scores >= threshold) == answered) & ~(confidence.right & only_wrong))
            return found[np.argsort(np.abs(confidence.scores[found] - threshold), kind="stable")]

        title = _("Top score at least {threshold}") if answered else _("Top score below {threshold}")
        title = title.format(threshold=self.written(threshold))
        title = _("Errors in {group}").format(group=title) if only_wrong else title
        return of_result(replace(self._result, evaluation=confidence.evaluation), title, places)

    def _sentence(self, answered: int, coverage: float, accuracy: float) -> str:
        text = _("{model} answers {coverage} of the documents, {accuracy} of them rightly; {rest:,} go to people.")
        if self._fallback is not None:
            text = _(
                "{model} answers {coverage} of the documents, {accuracy} of them rightly; {rest:,} become “{name}”."
            )
        if not answered:
            text = _("{model} answers no document at this threshold.")
        shares = {"coverage": shown(coverage, "share"), "accuracy": shown(accuracy, "share")}
        return text.format(
            model=self._result.title, rest=self._curve.documents - answered, name=self._fallback, **shares
        )

    def _counts_table(self, threshold: float, answered: int, right: int) -> Table:
        sizes = np.array([answered, self._curve.documents - answered])
        rights = np.array([right, int(np.count_nonzero(self._confidence.right)) - right])
        columns = [
            Column(_("Outcome"), [_("Answered"), _("Unsure")], "text"),
            Column(_("Documents"), sizes, "count"),
            Column(_("Errors"), sizes - rights, "count"),
            Column(_("Accuracy"), ratio(rights, sizes), intervals=wilson(rights, sizes)),
        ]
        title = _("At a top score of {threshold}").format(threshold=self.written(threshold) or "∞")
        return Table(
            f"{self._key}-counts", title, columns, documents=lambda row, at: self.documents(threshold, not row, at > 1)
        )

    def _usual_table(self) -> Table:
        thresholds = [self._curve.threshold_for(each) for each in USUAL_ACCURACIES]
        answered = np.array([self._curve.at(each)[0] if np.isfinite(each) else np.nan for each in thresholds])
        columns = [
            Column(_("Accuracy"), [f"{each:.0%}" for each in USUAL_ACCURACIES], "text"),
            Column(_("Threshold"), np.array([float(self.written(each) or "nan") for each in thresholds]), "number"),
            Column(_("Answered"), answered / self._curve.documents, "share"),
            Column(_("Unsure"), self._curve.documents - answered, "count"),
        ]
        return Table(f"{self._key}-usual", _("For a wanted accuracy, on these documents"), columns)


def _top_k_in_words(result: Result) -> str:
    part = _("{share} within the top {k}")
    parts = [part.format(share=shown(value, "share"), k=k) for k, value in top_k_accuracy(result).items()]
    return _("Top-k accuracy: {parts}.").format(parts=join_names(parts)) if parts else ""


def top_k_tables(results: Sequence[Result]) -> Iterator[Table]:
    """One table, if any of these models has the figures."""
    figures = {result: found for result in results if (found := top_k_accuracy(result))}
    if figures:
        by_k = {k: np.array([each.get(k, np.nan) for each in figures.values()]) for k in max(figures.values(), key=len)}
        columns = [Column(_("Top {k}").format(k=k), by_k[k], shaded=Metric("accuracy").best_of(by_k[k])) for k in by_k]
        yield Table("top-k", _("Gold class among the k highest scores"), [models_column(list(figures)), *columns])


def abstaining_blocks(analysis: Analysis) -> Iterator[Block]:
    """For the report and the command's summary: each model that has a threshold in force."""
    for result in analysis.results:
        if result.name in analysis.abstaining.thresholds:
            key = f"unsure-{result.colour + 1}"
            yield Heading(key, _("When {model} is unsure").format(model=result.title))
            yield from CoveragePage(analysis, result, key, with_top_k=False)
