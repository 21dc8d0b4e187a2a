from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.report.sections.dataset import dataset_section
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab
from evenpoint_gui.widgets.controls import Choice


class DatasetTab(Tab):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.split = Choice()
        self.split.chosen.connect(self.refresh)
        self.add_control(_("Show"), self.split)

    def prepare(self, analysis: Analysis) -> Blocks:
        names = analysis.dataset.corpus.split_names
        self.split.set_options([(None, _("Whole corpus")), *((name, name) for name in names)])
        self.toolbar.setVisible(len(names) > 1)
        split = self.split.value
        return lambda: dataset_section(analysis.dataset, split).blocks
