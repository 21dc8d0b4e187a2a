"""A model's figures by fold, run, slice or document length."""

from collections.abc import Sequence
from functools import partial

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.groups import SPLIT, grouping_title, groupings
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.sections.groups import group_title, groups_blocks
from evenpoint.report.sections.requirements import with_telling_digits
from evenpoint.report.sections.slices import slices_tables
from evenpoint.report.sections.weak_slices import weak_slices_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab, needs
from evenpoint_gui.widgets.controls import Choice


def grouping_options(analysis: Analysis) -> list[tuple[str, str]]:
    """A single split makes no groups."""
    evaluation = analysis.evaluation
    useful = (
        by for by in groupings(evaluation) if by != SPLIT or by == analysis.by or len(evaluation.split_names) != 1
    )
    return [(by, grouping_title(evaluation, by)) for by in useful]


class GroupsTab(ModelTab):
    """The groups' figures, weakest first, and the matrix of one."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by, self.group = Choice(width=15), Choice(width=15)
        self.add_control(_("Group by"), self.by)
        self._matrix_control = self.add_control(_("Matrix of"), self.group, at_right=True)
        self.by.chosen.connect(lambda by: state.change(by=by))
        self.group.chosen.connect(self._show_matrix)
        self._to_matrix = False

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        known = grouping_options(analysis)
        self.toolbar.setVisible(bool(known))
        if not (known or analysis.settings.slices):
            return needs(
                _("To see folds, runs or slices, add a column that names them to the corpus or the predictions.")
            )
        self.by.show_options([(None, _("Nothing")), *known], analysis.by)
        self._matrix_control.setVisible(bool(analysis.by and result.model.predicted))
        if not analysis.by:
            return partial(_ungrouped, analysis, result)
        self.group.set_options(
            [(None, _("The weakest group")), *((name, group_title(analysis, name)) for name in analysis.group_names)]
        )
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


def _ungrouped(analysis: Analysis, result: Result) -> list[Block]:
    blocks = [*weak_slices_blocks(result), *slices_tables(analysis, (result,))]
    if not all(isinstance(block, Paragraph) for block in blocks):
        return blocks
    choose = _("Choose what to group by, above, to see where the model is weak and how much it varies.")
    return [*blocks, Paragraph("needs", choose, "empty")]
