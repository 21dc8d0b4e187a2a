"""A model's figures by fold, run, slice or document length."""

from collections.abc import Sequence

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.groups import grouping_title, groupings
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block
from evenpoint.report.sections.groups import groups_blocks
from evenpoint.report.sections.requirements import with_telling_digits
from evenpoint.report.sections.slices import slices_tables
from evenpoint.report.sections.weak_slices import weak_slices_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab, needs, needs_predictions
from evenpoint_gui.widgets.controls import Choice


class GroupsTab(Tab):
    """The groups' figures, weakest first, and the matrix of one."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by, self.group = Choice(width=15), Choice(width=15)
        self.add_control(_("Group by"), self.by)
        self._matrix_control = self.add_control(_("Matrix of"), self.group, at_right=True)
        self.by.chosen.connect(lambda by: state.change(by=by))
        self.group.chosen.connect(self._show_matrix)
        self._to_matrix = False

    def prepare(self, analysis: Analysis) -> Blocks:
        result, evaluation = analysis.result(self.state.model), analysis.evaluation
        known = groupings(evaluation)
        self.toolbar.setVisible(bool(result and known))
        if result is None:
            return needs_predictions(analysis)
        if not (known or analysis.settings.slices):
            return needs(
                _("To see folds, runs or slices, add a column that names them to the corpus or the predictions.")
            )
        self.by.set_options([(None, _("Nothing")), *((name, grouping_title(evaluation, name)) for name in known)])
        self.by.set_value(analysis.by)
        self._matrix_control.setVisible(bool(analysis.by and result.model.predicted))
        if not analysis.by:
            choose = needs(_("Choose what to group by, above, to see where the model is weak and how much it varies."))
            return lambda: [*weak_slices_blocks(result), *slices_tables(analysis, (result,))] or choose()
        self.group.set_options([(None, _("The weakest group")), *((name, name) for name in analysis.group_names)])
        group = self.group.value
        return lambda: with_telling_digits(
            [*slices_tables(analysis, (result,)), *groups_blocks(analysis, analysis.groups[result.name], group)],
            analysis.rules,
        )

    def _show(self, blocks: Sequence[Block]) -> None:
        super()._show(blocks)
        if self._to_matrix and (matrix := self.page.views.get("groups-matrix")):
            self.page.ensureWidgetVisible(matrix)
        self._to_matrix = False

    def _show_matrix(self) -> None:
        self._to_matrix = True
        self.refresh()
