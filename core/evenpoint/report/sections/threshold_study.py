"""One class at one threshold: its curves, its table and its scores."""

from functools import partial
from typing import Literal

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import figure_title
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_result
from evenpoint.analysis.study import PRESETS, ThresholdStudy, can_be_studied
from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.data.finding import Finding, Selection
from evenpoint.metrics.counts import RATES, Counts
from evenpoint.metrics.curves import Path, pr_path, roc_path
from evenpoint.metrics.thresholds import FLOORS, Aim, cost, counts_if, most_reachable, precision_if
from evenpoint.report.blocks import Block, Colour, Column, Findings, Kind, Line, Markers, Paragraph, Plot, Row, Table
from evenpoint.report.numbers import shown
from evenpoint.report.sections.metrics import two_by_two

_TRADED = ("precision", "recall", "f_beta")
_PARTS = {
    "errors": N_("{name} at {threshold}: false positives and false negatives"),
    "tp": N_("{name} at {threshold}: true positives"),
    "fp": N_("{name} at {threshold}: false positives"),
    "fn": N_("{name} at {threshold}: false negatives"),
    "tn": N_("{name} at {threshold}: true negatives"),
}
_RULES = {
    "fixed": N_("Fixed at {target:g}"),
    "break_even": N_("Break-even point"),
    "f_beta": N_("Best F{beta:g}"),
    "youden": N_("Best Youden's J"),
    "cost": N_("Lowest cost, FP {fp:g} : FN {fn:g}"),
    "min_recall": N_("Recall at least {target:g}"),
    "min_precision": N_("Precision at least {target:g}"),
}


def rule_title(rule: str, aim: Aim) -> str:
    return _(_RULES[rule]).format(target=aim.target, beta=aim.beta, fp=aim.costs[0], fn=aim.costs[1])


class StudyPage:
    """The blocks for one class's threshold.

    What no threshold changes is made once, so that the page at another threshold costs next to nothing.
    """

    def __init__(self, study: ThresholdStudy, prevalence: float | None) -> None:
        self.study, self._prevalence = study, prevalence
        self._colour, self._beta = study.result.colour, study.result.settings.beta
        self._pr_lines, self._roc_lines = self._precision_recall(), self._roc()
        self._rate_lines, self._score_lines = self._rates(), self._scores()
        self._pr_note = self._what_if()

    def blocks(self, threshold: float, key: str = "threshold") -> list[Block]:
        counts = self.study.ranked.at(threshold)
        rates = {name: float(rate(counts, self._beta)) for name, rate in RATES.items()}
        on_pr = self._marker(rates["recall"], float(self._if_rare(np.array(rates["precision"]))))
        on_roc = self._marker(rates["fpr"], rates["recall"])
        titles = _("P-R curve"), figure_title("recall"), figure_title("precision")
        pr = Plot(f"{key}-pr", *titles, self._pr_lines, [on_pr], note=self._pr_note)
        roc = Plot(f"{key}-roc", _("ROC curve"), "FPR", "TPR", self._roc_lines, [on_roc])
        scores, on_rates = self._score_lines[0].x, self._marker(threshold, rates["f_beta"])
        span = min(float(scores[0]), threshold), max(float(scores[-1]), threshold)
        titles = _("Precision, recall and F at each threshold"), _("Threshold"), _("Rate")
        by_threshold = Plot(f"{key}-rates", *titles, self._rate_lines, [on_rates], span, rule=threshold)
        titles = _("How the scores are spread"), _("Score"), _("Share of the group")
        spread = Plot(f"{key}-scores", *titles, self._score_lines, x_range=span, y_range=None, rule=threshold)
        title = _("“{name}” against the rest").format(name=self.study.name)
        cells = {cell: int(getattr(counts, cell)) for cell in ("tp", "fp", "fn", "tn")}
        table = two_by_two(f"{key}-table", title, cells, partial(self.documents, threshold=threshold), "errors")
        tables = Row([table, self._rate_table(counts, key)], stacked=True)
        return [
            Paragraph(f"{key}-sentence", self._sentence(counts, threshold), "lead"),
            Row([pr, roc, tables], (10, 10, 11)),
            Row([by_threshold, spread]),
        ]

    def presets(self, aim: Aim, key: str = "threshold") -> Table:
        thresholds = np.array([self.study.preset(rule, aim) for rule in PRESETS])
        counts, met = self.study.ranked.at(thresholds), ~np.isnan(thresholds)
        written = [self.study.ranked.written(each) if np.isfinite(each) else "" for each in thresholds]
        as_typed = np.array([float(text or each) for text, each in zip(written, thresholds, strict=True)])

        def column(title: str, values: Floats | Ints, kind: Kind = "rate") -> Column:
            return Column(title, np.where(met, values, np.nan), kind)

        columns = [
            Column(_("Preset"), [rule_title(rule, aim) for rule in PRESETS], "text"),
            Column(_("Threshold"), as_typed, "number", explain=written.__getitem__),
            *(column(figure_title(rate, aim.beta), RATES[rate](counts, aim.beta)) for rate in _TRADED),
            column("FP", counts.fp, "count"),
            column("FN", counts.fn, "count"),
            column(_("Cost"), cost(counts, aim.costs), "number"),
        ]
        unmet = [self.why_unmet(rule, aim) for rule, found in zip(PRESETS, met, strict=True) if not found]
        return Table(f"{key}-presets", _("Presets"), columns, join_sentences(dict.fromkeys(unmet)))

    def why_unmet(self, rule: str, aim: Aim) -> str:
        ranked = self.study.tuning_scores
        if rule not in FLOORS or not ranked.positives:
            return _("There is no scored document of this class to choose a threshold on.")
        text = _("No threshold gives a precision of {target:g}; the most is {most:.3f}.")
        if rule == "min_recall":
            text = _("No threshold gives a recall of {target:g}; the most is {most:.3f}.")
        return text.format(target=aim.target, most=most_reachable(ranked, FLOORS[rule]))

    def documents(self, part: str, threshold: float) -> Selection:
        study = self.study
        title = _(_PARTS[part]).format(name=study.name, threshold=study.ranked.written(threshold))
        return of_result(study.result, title, lambda: study.documents(part, threshold), study.name)

    def part_of(self, selection: Selection, threshold: float) -> str:
        """Which of the table's cells a selection is."""
        return next((part for part in _PARTS if self.documents(part, threshold).title == selection.title), "errors")

    def _sentence(self, counts: Counts, threshold: float) -> str:
        text = _(
            "At {threshold}, {model} finds {tp:,} of the {positives:,} “{name}” documents and wrongly adds {fp:,}."
        )
        return text.format(
            threshold=self.study.ranked.written(threshold),
            model=self.study.result.title,
            name=self.study.name,
            tp=counts.tp,
            positives=counts.support,
            fp=counts.fp,
        )

    def _rate_table(self, counts: Counts, key: str) -> Table:
        shares, tables = [shown(self.study.curve.chance, "share")], [counts]
        if self._prevalence:
            shares.append(_("if {share}").format(share=_percent(self._prevalence)))
            tables.append(counts_if(self._prevalence, counts))
        columns = [Column(_("Positives"), shares, "text", hint=_("Their share of the documents."))]
        for rate in (*_TRADED, "fpr"):
            values = [float(RATES[rate](each, self._beta)) for each in tables]
            columns.append(Column(figure_title(rate, self._beta), values))
        return Table(f"{key}-figures", _("Rates"), columns)

    def _marker(self, x: float, y: float) -> Markers:
        # With nothing predicted there is no precision, but the marker must stay within reach.
        return Markers([x], [self._pr_lines[-1].y[0] if np.isnan(y) else y], self._colour, draggable=True)

    def _if_rare(self, precision: Floats) -> Floats:
        return precision_if(self._prevalence, precision, self.study.curve.chance) if self._prevalence else precision

    def _along(self, name: str, path: Path, y: Floats) -> Line:
        assert path.points is not None
        return Line(name, path.x, y, self._colour, thresholds=self.study.curve.thresholds[np.maximum(path.points, 0)])

    def _precision_recall(self) -> list[Line]:
        path = pr_path(self.study.curve)
        if not self._prevalence:
            return [self._along("", path, path.y)]
        actual = _("As it is: {share}").format(share=shown(self.study.curve.chance, "share"))
        imagined = _("At {share}").format(share=_percent(self._prevalence))
        return [Line(actual, path.x, path.y, "muted"), self._along(imagined, path, self._if_rare(path.y))]

    def _roc(self) -> list[Line]:
        path, ends = roc_path(self.study.curve), np.array([0.0, 1.0])
        name = _("The same at any share") if self._prevalence else ""
        return [Line("", ends, ends, "muted", "dashed"), self._along(name, path, path.y)]

    def _what_if(self) -> str:
        if not self._prevalence:
            return ""
        actual = self.study.result.per_class("average_precision")[self.study.code]
        text = _("AP would go from {actual:.3f} to {imagined:.3f}.")
        return text.format(actual=actual, imagined=self.study.average_precision_if(self._prevalence))

    def _rates(self) -> list[Line]:
        levels = np.unique(self.study.curve.thresholds)
        counts, twice = self.study.ranked.at(levels), np.repeat(levels, 2)

        def steps(rate: str, colour: Colour, style: Literal["solid", "dashed", "dotted"]) -> Line:
            """Between two scores, a rate is what it is at the higher."""
            y = np.repeat(RATES[rate](counts, self._beta), 2)[1:]
            return Line(figure_title(rate, self._beta), twice[:-1], y, colour, style, thresholds=twice[1:])

        return [
            steps("precision", "good", "dashed"),
            steps("recall", "bad", "dotted"),
            steps("f_beta", self._colour, "solid"),
        ]

    def _scores(self) -> list[Line]:
        edges, positives, others = self.study.distributions()
        x = np.repeat(edges, 2)[1:-1]
        return [
            Line(_("Other documents"), x, np.repeat(others, 2), "muted", shaded=True),
            Line(self.study.name, x, np.repeat(positives, 2), "accent", shaded=True),
        ]


class Trial(list[Block]):
    """A page's blocks at a threshold that is being tried, which changes nothing until it is applied."""

    def __init__(self, page: StudyPage, rule: str | None, aim: Aim, threshold: float | None) -> None:
        """At the rule's threshold, or else this one, or else the one in force."""
        self.page, self.presets = page, page.presets(aim)
        self.threshold = page.study.starting_threshold if threshold is None else threshold
        unmet = []
        if rule and np.isfinite(found := page.study.preset(rule, aim)):
            self.threshold = found
        elif rule:
            finding = Finding("target-not-met", page.why_unmet(rule, aim), "serious")
            unmet = [Findings("unmet", _("Findings"), [finding])]
        super().__init__([*unmet, *page.blocks(self.threshold), self.presets])


def try_threshold(
    analysis: Analysis, result: Result, code: int, rule: str | None, aim: Aim, threshold: float | None
) -> list[Block]:
    if not can_be_studied(result, code):
        text = _("“{name}” has no threshold to try: that takes scores, its own documents and others.")
        return [Paragraph("needs", text.format(name=result.classes[code]), "empty")]
    return Trial(analysis.cache(_page, analysis, result, code), rule, aim, threshold)


def _page(analysis: Analysis, result: Result, code: int) -> StudyPage:
    return StudyPage(ThresholdStudy(analysis, result, code), analysis.settings.prevalence)


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
