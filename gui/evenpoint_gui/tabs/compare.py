"""Which model is better, and how sure that is."""

from functools import partial

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Pair
from evenpoint.analysis.guide import offered_metrics
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Paragraph, Report, Section
from evenpoint.report.sections.compare import ranking_blocks
from evenpoint.report.sections.pair import pair_blocks
from evenpoint.report.sections.paper_table import paper_table
from evenpoint.report.sections.requirements import requirements_blocks, with_telling_digits
from evenpoint.report.writers.registry import WRITERS, write_report
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Blocks, ModelTab, needs
from evenpoint_gui.tabs.controls import add_metric_links
from evenpoint_gui.tabs.groups import grouping_options
from evenpoint_gui.widgets.controls import Choice, button
from evenpoint_gui.widgets.dialogs import ask_where_to_save


class CompareTab(ModelTab):
    """The ranking of all systems, two in detail, or the table for a paper."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.judged_on, self.first, self.second = Choice(width=15), Choice(), Choice()
        self.columns = Choice()
        self.requirements, self.guide = add_metric_links(self)
        self.save = button(_("Save the table…"), self._save_table)
        views = [("all", _("All models")), ("pair", _("Two in detail")), ("paper", _("For a paper"))]
        self.view = self.add_views(views)
        self.add_control(_("Metric"), self.judged_on)
        self._by_view = {
            "all": [self.requirements, self.guide],
            "pair": [self.add_control(_("Model"), self.first), self.add_control(_("against"), self.second)],
            "paper": [self.add_control(_("Columns"), self.columns), self.add_control("", self.save)],
        }
        self.judged_on.chosen.connect(lambda name: state.change(metric=name))
        self.first.chosen.connect(lambda name: state.change(pair=(name, self.second.value)))
        self.second.chosen.connect(lambda name: state.change(pair=(self.first.value, name)))
        self.columns.chosen.connect(lambda by: state.change(by=by))

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        comparison, view = analysis.comparison, self.view.value
        assert comparison
        metrics = [(each.name, each.title(analysis.settings.beta)) for each in offered_metrics(analysis)]
        self.judged_on.show_options(metrics, analysis.metric.name)
        alone = len(analysis.results) == 1
        for name, controls in self._by_view.items():
            for control in controls:
                control.setVisible(name == view and not (alone and view == "pair"))
        another = _("Add a second prediction file, or tick another model, to compare the two.")
        if view == "paper":
            self.columns.show_options([(None, _("Metrics")), *grouping_options(analysis)], analysis.by)
            return lambda: [paper_table(analysis)]
        if view == "all":
            hint = [Paragraph("another", another, "aside")] * alone
            return lambda: with_telling_digits(
                [*requirements_blocks(analysis), *ranking_blocks(comparison, analysis.rules), *hint], analysis.rules
            )
        if alone:
            return needs(another)
        pair = partial(comparison.pair_named, analysis.settings.pair)
        self.state.worker.submit("pair", pair, partial(self._show_pair, analysis))
        return lambda: with_telling_digits(pair_blocks(comparison, pair()), analysis.rules)

    def _show_pair(self, analysis: Analysis, pair: Pair) -> None:
        for choice, shown in ((self.first, pair.a), (self.second, pair.b)):
            choice.show_options([(result.name, result.title) for result in analysis.results], shown.name)

    def _save_table(self) -> None:
        kinds = {ending: _(WRITERS[ending].title) for ending in (".tex", ".md")}
        if (analysis := self.state.analysis) and (path := ask_where_to_save(self, "table", kinds)):
            report = Report("", "", Section("paper", "", []), paper_table=partial(paper_table, analysis))
            self.state.export(path, partial(write_report, report))
