"""Which model is better, and how sure that is."""

from functools import partial

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Pair
from evenpoint.analysis.guide import offered_metrics
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Paragraph
from evenpoint.report.sections.compare import ranking_blocks
from evenpoint.report.sections.pair import pair_blocks
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, Tab, needs, needs_predictions
from evenpoint_gui.tabs.guide import GuideDialog
from evenpoint_gui.widgets.controls import Choice, Segments, button


class CompareTab(Tab):
    """The ranking of all models, or two in detail."""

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
        self.judged_on.chosen.connect(lambda name: state.change(metric=name))
        self.first.chosen.connect(lambda name: state.change(pair=(name, self.second.value)))
        self.second.chosen.connect(lambda name: state.change(pair=(self.first.value, name)))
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
        worker, names = self.state.worker, analysis.settings.pair
        worker.submit("pair", lambda: comparison.pair_named(names), partial(self._show_pair, analysis))
        return lambda: pair_blocks(comparison, comparison.pair_named(names))

    def _show_pair(self, analysis: Analysis, pair: Pair) -> None:
        for choice, shown in ((self.first, pair.a), (self.second, pair.b)):
            choice.set_options([(result.name, result.name) for result in analysis.results])
            choice.set_value(shown.name)
