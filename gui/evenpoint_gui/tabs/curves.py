from PySide6.QtWidgets import QCheckBox

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.report.sections.curves import curves_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab, needs_predictions
from evenpoint_gui.tabs.controls import ClassChoice, ModelChoice
from evenpoint_gui.widgets.controls import Segments


class CurvesTab(Tab):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.average = Segments([("micro", _("Micro")), ("macro", _("Macro")), (None, _("One class"))])
        self.label, self.model = ClassChoice(state), ModelChoice(state)
        self.eleven = QCheckBox(_("11 points"))
        self.average.chosen.connect(self.refresh)
        self.eleven.toggled.connect(self.refresh)
        self.label.chosen.connect(self._show_one_class)
        self.add_control("", self.average)
        self.add_control(_("Class"), self.label)
        self.add_control(_("Shade"), self.model)
        self.add_control("", self.eleven)
        state.opened.connect(self._start_over)

    def prepare(self, analysis: Analysis) -> Blocks:
        leading, with_eleven = self.model.sync(analysis), self.eleven.isChecked()
        self.toolbar.setVisible(leading is not None)
        if leading is None:
            return needs_predictions(analysis)
        code = self.label.sync(analysis)
        scope = self.average.value or code
        return lambda: curves_blocks(analysis.results, scope, leading, with_eleven)

    def _show_one_class(self) -> None:
        self.average.set_value(None)
        self.refresh()

    def _start_over(self) -> None:
        two_classes = self.state.original is not None and self.state.original.positive is not None
        self.average.set_value(None if two_classes else "micro")
