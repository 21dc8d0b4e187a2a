"""The open work: the sidebar, the tabs and the Documents pane."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from evenpoint.base.i18n import _
from evenpoint.report.compose import Focus
from evenpoint_gui.session.state import State
from evenpoint_gui.shell.documents import DocumentsPane
from evenpoint_gui.shell.filter_bar import FilterBar
from evenpoint_gui.shell.sidebar import Sidebar
from evenpoint_gui.shell.watching import ReloadBanner
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.tabs.compare import CompareTab
from evenpoint_gui.tabs.confusion import ConfusionTab
from evenpoint_gui.tabs.curves import CurvesTab
from evenpoint_gui.tabs.dataset import DatasetTab
from evenpoint_gui.tabs.groups import GroupsTab
from evenpoint_gui.tabs.metrics import MetricsTab
from evenpoint_gui.tabs.thresholds import ThresholdsTab
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets.controls import set_properties
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row

DOCUMENTS_HEIGHT = 210


class Workspace(QWidget):
    """Lays out the open work, and switches between its tabs."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.sidebar, self.banner = Sidebar(state), ReloadBanner(state)
        self.bar = set_properties(QTabBar(expanding=False), accessibleName=_("Tabs"))
        self._stack = QStackedWidget()
        self.bar.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs: dict[str, Tab] = {}
        self.dataset, self.metrics = DatasetTab(state), MetricsTab(state)
        self.confusion, self.curves = ConfusionTab(state), CurvesTab(state)
        self.add_tab("dataset", _("Dataset"), self.dataset)
        self.add_tab("metrics", _("Metrics"), self.metrics)
        self.add_tab("confusion", _("Confusion"), self.confusion)
        self.add_tab("curves", _("Curves"), self.curves)
        self.add_tab("compare", _("Compare"), CompareTab(state))
        self.add_tab("thresholds", _("Thresholds"), ThresholdsTab(state))
        self.add_tab("groups", _("Groups"), GroupsTab(state))

        self.documents = DocumentsPane(state)
        self.corner = row()  # beside the tabs, for what concerns them all
        tab_row = frame(row(self.bar, STRETCH, self.corner, margins=(8, 0, 12, 1)), "tabrow")
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self._stack)
        self._splitter.addWidget(self.documents)
        self._splitter.setStretchFactor(0, 1)
        self.notices = column(self.banner, spacing=0)
        self.filter = FilterBar(state)
        main = column(self.filter, tab_row, self.notices, self._splitter, spacing=0, grows=self._splitter)
        self.setLayout(row(self.sidebar, main, spacing=0))
        self._had_models = False
        self.documents.opened.connect(self._make_room)
        state.opened.connect(self._on_opened)

    def add_tab(self, key: str, title: str, tab: Tab) -> None:
        self.tabs[key] = tab
        tab.finish()
        self._stack.addWidget(tab)
        self.bar.addTab(title)

    def show_tab(self, key: str) -> None:
        self.bar.setCurrentIndex(list(self.tabs).index(key))

    @property
    def front(self) -> str:
        return list(self.tabs)[self.bar.currentIndex()]

    def focus(self) -> Focus:
        confusion = self.confusion
        return Focus(
            self._state.label, confusion.scale.value, confusion.gold_in_rows.value, self.curves.eleven.isChecked()
        )

    def restyle(self) -> None:
        for page in self.findChildren(Page):
            page.restyle()
        self.sidebar.refresh()

    def _make_room(self, opened: bool) -> None:
        if opened and self.documents.height() < DOCUMENTS_HEIGHT / 2:
            self._splitter.setSizes([self._splitter.height() - DOCUMENTS_HEIGHT, DOCUMENTS_HEIGHT])
        elif not opened:
            self._splitter.setSizes([self._splitter.height(), 0])

    def _on_opened(self) -> None:
        """The first predictions lead to their figures, and a corpus alone to its own."""
        has_models = self._state.original is not None and bool(self._state.original.models)
        if not (has_models and self._had_models):
            self.show_tab("metrics" if has_models else "dataset")
        self._had_models = has_models
