"""Which model is better, and how sure that is."""

from collections.abc import Sequence

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.guide import offered_metrics
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.sections.compare import ranking_blocks
from evenpoint.report.sections.pair import pair_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab, needs, needs_predictions
from evenpoint_gui.tabs.guide import GuideDialog
from evenpoint_gui.widgets.controls import Choice, Segments, button


class CompareTab(Tab):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.judged_on, self.first, self.second = Choice(width=15), Choice(), Choice()
        self.guide = button(_("Which metric should I use?"), lambda: GuideDialog(state, self).open(), "link")
        self.view = Segments([("all", _("All models")), ("pair", _("Two in detail"))])
        self.add_control(_("Metric"), self.judged_on)
        self._for_all = self.add_control("", self.guide)
        self._for_pair = [self.add_control(_("Model"), self.first), self.add_control(_("against"), self.second)]
        self.add_control("", self.view, at_right=True)
        for control in self._for_pair:
            control.hide()
        self._pair = ("", "")  # as last shown
        self.judged_on.chosen.connect(lambda name: state.change(metric=name))
        self.first.chosen.connect(lambda name: self._choose(name, self._other_than(name, 1)))
        self.second.chosen.connect(lambda name: self._choose(self._other_than(name, 0), name))
        self.view.chosen.connect(self.page.clear)
        self.view.chosen.connect(self.refresh)

    def prepare(self, analysis: Analysis) -> Blocks:
        comparison, in_detail = analysis.comparison, self.view.value == "pair"
        self.toolbar.setVisible(comparison is not None)
        if comparison is None:
            return needs_predictions(analysis)
        self.judged_on.set_options(
            [(each.name, each.title(analysis.settings.beta)) for each in offered_metrics(analysis)]
        )
        self.judged_on.set_value(analysis.metric.name)
        self._for_all.setVisible(not in_detail)
        for control in self._for_pair:
            control.setVisible(in_detail and bool(comparison.pairs))
        another = _("Add a second prediction file, or tick another model, to compare the two.")
        if not in_detail:
            return lambda: [
                *ranking_blocks(comparison),
                *[Paragraph("another", another, "aside")] * (not comparison.pairs),
            ]
        if not comparison.pairs:
            return needs(another)
        for choice in (self.first, self.second):
            choice.set_options([(result.name, result.name) for result in analysis.results])

        def work() -> list[Block]:
            pair = comparison.pair_named(analysis.settings.pair)
            self._pair = (pair.a.name, pair.b.name)
            return pair_blocks(comparison, pair)

        return work

    def _show(self, blocks: Sequence[Block]) -> None:
        super()._show(blocks)
        self.first.set_value(self._pair[0])
        self.second.set_value(self._pair[1])

    def _choose(self, first: str, second: str) -> None:
        self.state.change(pair=(first, second))

    def _other_than(self, name: str, place: int) -> str:
        """The model in the other place stays, unless it is the one chosen: then the two swap."""
        return self._pair[place] if self._pair[place] != name else self._pair[1 - place]
