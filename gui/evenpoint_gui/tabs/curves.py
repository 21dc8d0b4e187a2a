"""The Curves tab: P-R and ROC curves, and whether the probabilities can be trusted."""

from PySide6.QtWidgets import QCheckBox

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.report.sections.calibration import calibration_blocks
from evenpoint.report.sections.curves import curves_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab
from evenpoint_gui.tabs.controls import ClassChoice
from evenpoint_gui.widgets.controls import Segments


class CurvesTab(ModelTab):
    """Every model's curves, with those of the one in focus shaded."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.view = self.add_views([("curves", _("P-R and ROC")), ("calibration", _("Calibration"))])
        self.average = Segments([("micro", _("Micro")), ("macro", _("Macro")), (None, _("One class"))])
        self.label, self.eleven = ClassChoice(state), QCheckBox(_("11 points"))
        for signal in (self.average.chosen, self.eleven.toggled):
            signal.connect(self.refresh)
        self._for_curves = [self.add_control("", self.average)]
        self._for_one_class = self.add_control(_("Class"), self.label)
        self._for_curves.append(self.add_control("", self.eleven))
        state.opened.connect(self._start_over)

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        with_eleven = self.eleven.isChecked()
        for control in self._for_curves:
            control.setVisible(self.view.value == "curves")
        self._for_one_class.setVisible(self.view.value == "curves" and self.average.value is None)
        if self.view.value == "calibration":
            return lambda: calibration_blocks(analysis, result)
        choice = self.average.value or self.label.sync(analysis)
        return lambda: curves_blocks(analysis.side_by_side(result), choice, result, with_eleven)

    def _start_over(self) -> None:
        two_classes = self.state.original is not None and self.state.original.positive is not None
        self.average.set_value(None if two_classes else "micro")
