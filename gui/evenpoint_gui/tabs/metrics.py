"""How good one model is."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.report.sections.metrics import metrics_page
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab
from evenpoint_gui.tabs.controls import add_metric_links
from evenpoint_gui.tabs.excluding import ask_for_excluded
from evenpoint_gui.widgets.controls import button, set_properties, tooltip


class MetricsTab(ModelTab):
    """The findings and figures of the model in focus."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.beta = set_properties(
            QDoubleSpinBox(minimum=0.05, maximum=100, singleStep=0.5, value=1), keyboardTracking=False
        )
        self.beta.setToolTip(tooltip(_("In Fβ, recall counts β times as much as precision.")))
        self.beta.valueChanged.connect(lambda beta: state.change(beta=beta))
        self.exclude = button("", self._choose_excluded)
        self.add_control("β", self.beta)
        self.add_control(_("Averages over"), self.exclude)
        self.requirements, self.guide = add_metric_links(self)

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        left_out = len(analysis.settings.exclude)
        with QSignalBlocker(self.beta):
            self.beta.setValue(self.state.settings.beta)
        self.exclude.setText(_("All but {count:,}…").format(count=left_out) if left_out else _("All classes…"))
        label = self.state.label
        return lambda: metrics_page(analysis, result, analysis.class_code(label))

    def _choose_excluded(self) -> None:
        if analysis := self.state.analysis:
            ask_for_excluded(self.state, analysis, self)
