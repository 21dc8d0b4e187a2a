"""The Thresholds tab's controls for when a model is unsure."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block
from evenpoint.report.sections.abstaining import CoveragePage
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.threshold_controls import NumberField
from evenpoint_gui.widgets.controls import Choice, as_named, button, label, title_beside, tooltip
from evenpoint_gui.widgets.layouts import STRETCH, row


class UnsureBar(QWidget):
    """The controls for abstaining.

    A threshold is tried by dragging or typing, and changes the exports only once it is applied.
    """

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.threshold = NumberField(0, math.isfinite, _("Type any number, or drag the dot along a curve."), 76)
        self.accuracy = NumberField(None, lambda value: 0 < value <= 100, _("A percentage, such as 95; or nothing."))
        self.fallback = Choice(width=14)
        self.apply = button(_("Apply"), self._apply, "primary")
        self.apply.setToolTip(tooltip(_("Keep this threshold with the work, and put it in the exports.")))
        self.reset = button(_("Reset"), lambda: state.change(abstain_below=None, min_accuracy=None, fallback=None))
        self.accuracy.entered.connect(self._aim)
        self.fallback.chosen.connect(self._fall_back)
        below, rest = title_beside(_("Abstain below"), self.threshold), title_beside(_("The rest go to"), self.fallback)
        wanted = title_beside(_("or for an accuracy of"), self.accuracy, label("%", "muted"))
        self.setLayout(row(below, self.apply, wanted, rest, STRETCH, self.reset, spacing=14))

    def show_settings(self, analysis: Analysis) -> None:
        settings = analysis.settings
        self.accuracy.show_value(settings.min_accuracy and 100 * settings.min_accuracy)
        self.fallback.show_options([(None, _("People")), *as_named(analysis.evaluation.classes)], settings.fallback)
        self.reset.setEnabled(bool(analysis.abstaining.thresholds))

    def try_threshold(self, page: CoveragePage, threshold: float) -> Sequence[Block]:
        self.threshold.show_value(threshold if math.isfinite(threshold) else 1, page.written(threshold))
        self.apply.setEnabled(threshold != page.in_force)
        return page.blocks(threshold)

    def _apply(self) -> None:
        self._state.change(abstain_below=self.threshold.value, min_accuracy=None)

    def _aim(self) -> None:
        if percent := self.accuracy.value:
            self._state.change(abstain_below=None, min_accuracy=percent / 100)
        else:
            self._apply()

    def _fall_back(self, name: str | None) -> None:
        tried = {"abstain_below": self.threshold.value, "min_accuracy": None} if self.apply.isEnabled() else {}
        self._state.change(fallback=name, **tried)
