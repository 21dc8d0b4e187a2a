"""Controls that several tabs have."""

from PySide6.QtWidgets import QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint_gui.session.state import State
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.tabs.guide import GuideDialog
from evenpoint_gui.tabs.requirements import RequirementsDialog
from evenpoint_gui.widgets.controls import Choice, as_named, button


class ClassChoice(Choice):
    """A drop-down of the classes that follows, and sets, the class in focus."""

    def __init__(self, state: State) -> None:
        super().__init__(width=16)
        self._state = state
        self.chosen.connect(lambda name: state.focus(label=name))

    def sync(self, analysis: Analysis) -> int:
        """Show the class in focus, and return its code."""
        self.set_options(as_named(analysis.evaluation.classes))
        code = analysis.class_code(self._state.label)
        self.setCurrentIndex(code)
        return code


def add_metric_links(tab: Tab) -> list[QWidget]:
    """To the requirements and to the guide."""

    def ask() -> None:
        if tab.state.analysis:
            RequirementsDialog(tab.state, tab.state.analysis, tab).open()

    links = {_("Requirements…"): ask, _("Which metric should I use?"): lambda: GuideDialog(tab.state, tab).open()}
    return [tab.add_control("", button(title, run, "link"), at_right=True) for title, run in links.items()]
