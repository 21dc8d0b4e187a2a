"""Try a threshold on one class, set them for all classes, or let a model abstain when it is unsure."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.analysis.threshold_file import read_thresholds
from evenpoint.analysis.tuning import aim_of, with_thresholds_by_hand
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.report.blocks import Block
from evenpoint.report.sections.abstaining import CoveragePage
from evenpoint.report.sections.threshold_study import Trial, try_threshold
from evenpoint.report.sections.thresholds import applied_blocks, exported_thresholds
from evenpoint.report.writers.csv import write_csv
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab, needs
from evenpoint_gui.tabs.controls import ClassChoice
from evenpoint_gui.tabs.threshold_controls import NumberField, RulePicker
from evenpoint_gui.tabs.unsure import UnsureBar
from evenpoint_gui.widgets.controls import Choice, ElidedLabel, after_a_pause, button, label, title_beside, tooltip
from evenpoint_gui.widgets.dialogs import ask_for_files, ask_where_to_save, confirmed
from evenpoint_gui.widgets.layouts import STRETCH, frame, row

Subject = tuple[str, str, float | None]  # a model, a class, and the threshold in force
LIST_EVERY = 150  # milliseconds, while the threshold moves


class ThresholdsTab(ModelTab):
    """Tries and sets thresholds. Three views, each with a bar of its own controls."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.label, self.unsure = ClassChoice(state), UnsureBar(state)
        self.view = self.add_views([("one", _("Try one")), ("all", _("Set all")), ("unsure", _("When unsure"))])
        self._label_control = self.add_control(_("Class"), self.label)
        self._bars = {"one": self._bar_for_one(), "all": self._bar_for_all(), "unsure": self.unsure}
        for bar in self._bars.values():
            self.bars.addWidget(bar)
        self._trial: Trial | CoveragePage | None = None  # on screen
        self._tried: tuple[Subject, float] | None = None  # the threshold last tried for one class
        self._part = "errors"  # which documents follow the threshold
        self._listed: Selection | None = None
        self._lister = after_a_pause(self, LIST_EVERY, self._list_documents)
        self.unsure.threshold.entered.connect(lambda: self._move(self.unsure.threshold.value))
        self.page.dragged.connect(self._move)
        state.opened.connect(self._start_afresh)

    def _bar_for_one(self) -> QWidget:
        self.threshold = NumberField(0, math.isfinite, _("Type any number, or drag the dot along a curve."), 92)
        self.preset = RulePicker(_("Preset"), _("None"), with_fixed=False)
        self.share = NumberField(None, lambda value: 0 < value < 100, _("A percentage, such as 1; or nothing."))
        self.apply = button(_("Apply"), self._apply, "primary")
        self.apply.setToolTip(tooltip(_("Use this threshold for this class in every tab and export.")))
        self.threshold.entered.connect(lambda: self._move(self.threshold.value))
        self.preset.changed.connect(self.refresh)
        self.share.entered.connect(self._on_share)
        what_if = title_beside(_("What if positives were"), self.share, label("%", "muted"))
        hint = ElidedLabel("aside", _("Drag a dot to try another."))
        trying = title_beside(_("Threshold"), self.threshold), title_beside(_("Preset"), self.preset), self.apply
        return frame(row(*trying, hint, what_if, spacing=14, grows=hint))

    def _bar_for_all(self) -> QWidget:
        self.rule, self.tune_on = RulePicker(_("Thresholds"), _("The model's own"), with_fixed=True), Choice(width=16)
        self.tune_on.setToolTip(tooltip(_("With predictions for dev and test, choose on dev and judge on test.")))
        self.export, self.reset = button(_("Export…"), self._export), button(_("Reset"), self._reset)
        self.load = button(_("Import…"), self._import)
        self.rule.changed.connect(self._on_rule)
        self.tune_on.chosen.connect(lambda split: self.state.change(tune_on=split))
        self._tune_control = title_beside(_("Chosen on"), self.tune_on)
        controls = title_beside(_("Thresholds"), self.rule), self._tune_control
        return frame(row(*controls, STRETCH, row(self.load, self.export, self.reset), spacing=14))

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        view, evaluation = self.view.value, analysis.evaluation
        code = self.label.sync(analysis) if evaluation.positive is None else evaluation.positive
        has_scores = bool(result.model.scores)
        self._label_control.setVisible(view == "one" and has_scores and evaluation.positive is None)
        for name, bar in self._bars.items():
            bar.setVisible(name == view and has_scores and (name != "unsure" or not evaluation.multi_label))
        if not has_scores:
            return needs(_("A threshold needs scores, and {model} gives only labels.").format(model=result.title))
        if view == "all":
            self._show_settings(analysis)
            return lambda: applied_blocks(analysis, result)
        if view == "unsure":
            self.unsure.show_settings(analysis)
            if result.name not in analysis.abstaining.confidence:
                return needs(_("Abstaining needs one label a document, and a model with scores."))
            return partial(CoveragePage, analysis, result)
        prevalence = analysis.settings.prevalence
        self.share.show_value(prevalence and 100 * prevalence)
        tried = self._tried[1] if self._tried and self._tried[0] == _subject(result, code) else None
        return partial(try_threshold, analysis, result, code, self.preset.rule.value, self.preset.aim, tried)

    def _show(self, blocks: Sequence[Block]) -> None:
        super()._show(blocks)
        trial = self._trial = blocks if isinstance(blocks, Trial | CoveragePage) else None
        self._bars["one"].setEnabled(isinstance(trial, Trial))
        if isinstance(trial, CoveragePage):
            self.unsure.try_threshold(trial, trial.start)
        elif trial:
            self._show_threshold(trial, trial.threshold)
            listed = self.state.selection
            if self.preset.rule.value or (listed and listed is self._listed):
                self._list_documents()

    def pick(self, selection: Selection) -> None:
        super().pick(selection)
        if isinstance(self._trial, Trial) and self._tried:
            self._part, self._listed = self._trial.page.part_of(selection, self._tried[1]), selection

    def _move(self, threshold: float | None) -> None:
        """On the GUI thread, since it takes only two look-ups."""
        if (trial := self._trial) is None or threshold is None or not self.page.blocks:
            return
        if isinstance(trial, CoveragePage):
            self.page.show_blocks(self.unsure.try_threshold(trial, threshold))
            return
        self.preset.show_rule(None)
        self.page.show_blocks([*trial.page.blocks(threshold), trial.presets])
        self._show_threshold(trial, threshold)
        if not self._lister.isActive():
            self._lister.start()

    def _show_threshold(self, trial: Trial, threshold: float) -> None:
        study = trial.page.study
        self._tried = _subject(study.result, study.code), threshold
        self.threshold.show_value(threshold, study.ranked.written(threshold))
        self.apply.setEnabled(threshold != self._tried[0][2])

    def _list_documents(self) -> None:
        if isinstance(self._trial, Trial) and self._tried and self.isVisible():
            self._listed = self._trial.page.documents(self._part, self._tried[1])
            self.state.select(self._listed)

    def _on_share(self) -> None:
        share, name = self.share.value, self._tried and self._tried[0][1]
        self.state.change(prevalence=share and share / 100, threshold_class=name)

    def _apply(self) -> None:
        if self._tried:
            (model, name, _in_force), threshold = self._tried
            self._set_by_hand([(model, name, threshold)])

    def _start_afresh(self) -> None:
        self._trial = self._tried = None
        self.preset.show_rule(None)

    def _show_settings(self, analysis: Analysis) -> None:
        settings, splits = analysis.settings, analysis.loaded.split_names
        self.rule.show_rule(settings.rule, aim_of(settings))
        others = [(name, split_title(name)) for name in splits if len(splits) > 1 and name != "test"]
        self.tune_on.show_options([(None, _("These documents")), *others], settings.tune_on)
        self._tune_control.setVisible(bool(others))
        self.export.setEnabled(any(result.model.thresholds for result in analysis.results))
        self.reset.setEnabled(bool(settings.rule or settings.thresholds or settings.tune_on))

    def _on_rule(self) -> None:
        aim = self.rule.aim
        self.state.change(rule=self.rule.rule.value, target=aim.target, beta=aim.beta, costs=aim.costs)

    def _reset(self) -> None:
        if not self.state.settings.thresholds or confirmed(self, _("Forget the thresholds that you set by hand too?")):
            self.state.change(rule=None, thresholds=(), tune_on=None)

    def _import(self) -> None:
        if (analysis := self.state.analysis) and (paths := ask_for_files(self, _("Import thresholds"))):
            read = partial(read_thresholds, paths[0], analysis.untuned)
            self.state.worker.submit("thresholds", read, self._set_by_hand)

    def _set_by_hand(self, thresholds: Sequence[tuple[str, str, float]]) -> None:
        self.state.change(thresholds=with_thresholds_by_hand(self.state.settings, thresholds))

    def _export(self) -> None:
        kinds = {".csv": _("CSV table")}
        if (analysis := self.state.analysis) and (path := ask_where_to_save(self, "thresholds", kinds)):
            self.state.export(path, partial(write_csv, exported_thresholds(analysis)))


def _subject(result: Result, code: int) -> Subject:
    return result.name, result.classes[code], result.model.thresholds.get(code)
