"""The corpus on its own: its balance and its check-up."""

from PySide6.QtWidgets import QCheckBox

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.report.sections.dataset import dataset_section
from evenpoint.text.builtin import cannot_learn
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab


class DatasetTab(Tab):
    """The Dataset section, and the switch for the checks that do not start by themselves."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.explain = QCheckBox(_("Check with the built-in model"))
        self.explain.setToolTip(
            _("Adds overlapping classes and wrong labels in every split, and searches even a large corpus.")
        )
        self.explain.clicked.connect(lambda ticked: state.change(explain=ticked))
        self.add_control("", self.explain)

    def prepare(self, analysis: Analysis) -> Blocks:
        evaluation, asked = analysis.evaluation, analysis.settings.explain
        self.explain.setChecked(asked)
        self.explain.setVisible(asked or not (evaluation.cross_validated or cannot_learn(evaluation.corpus)))
        return lambda: dataset_section(analysis).blocks
