"""Which classes a model takes for which."""

from functools import partial

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.report.sections.confusion import can_group, confusion_blocks, grouped_classes
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab
from evenpoint_gui.widgets.controls import Segments, button


class ConfusionTab(ModelTab):
    """The matrix of the model in focus, and the pairs that it mixes up most."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.scale = Segments([("counts", _("Counts")), ("rows", _("% of row")), ("columns", _("% of column"))])
        self.gold_in_rows = Segments([(True, _("Rows")), (False, _("Columns"))])
        for title, control in ((_("Show"), self.scale), (_("Gold in"), self.gold_in_rows)):
            control.chosen.connect(self.refresh)
            self.add_control(title, control)
        self.group = button(_("Group confused classes"), self._group_classes)
        self.group.setToolTip(_("Put classes that are taken for each other side by side, in every tab."))
        self.add_control("", self.group, at_right=True)

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        self.group.setVisible(can_group(result))
        return partial(confusion_blocks, result, self.scale.value, self.gold_in_rows.value, narrow=True)

    def _group_classes(self) -> None:
        if (analysis := self.state.analysis) and (result := analysis.result(self.state.model)):
            self.state.worker.submit(
                "class-order", lambda: grouped_classes(result), lambda names: self.state.change(class_order=names)
            )
