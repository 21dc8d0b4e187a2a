"""What the tabs share: a row of controls over a page of blocks that the worker computes."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Paragraph
from evenpoint_gui.session.state import State
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets.controls import Segments, title_beside
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row

Blocks = Callable[[], Sequence[Block]]


class Tab(QWidget):
    """A row of controls over a page of blocks. Only the tab in front is kept up to date."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.page = Page(state)
        self._left, self._right = row(spacing=16), row()
        self.bars = column(row(self._left, STRETCH, self._right), margins=(16, 10, 16, 6))
        self.toolbar = frame(self.bars)
        self.parts = column(self.toolbar, spacing=0)
        self.setLayout(self.parts)
        self._stale = True
        state.opened.connect(self.page.clear)
        state.changed.connect(self.refresh)
        state.focus_changed.connect(self.refresh)
        state.worker.cancelled.connect(self._on_cancel)
        self.page.picked.connect(self.pick)

    def add_control(self, title: str, control: QWidget, at_right: bool = False) -> QWidget:
        """Returns the control with its title, to show or hide as one."""
        group = title_beside(title, control) if title else control
        (self._right if at_right else self._left).addWidget(group)
        return group

    def add_views(self, titles: Sequence[tuple[str, str]]) -> Segments:
        """A switch between pages that have nothing in common."""
        self.add_control("", views := Segments(titles))
        views.chosen.connect(self.page.clear)
        views.chosen.connect(self.refresh)
        return views

    def finish(self) -> None:
        """Call it once all controls are there. The page joins last, so that the Tab key reaches it after them."""
        self.parts.insertWidget(1, self.page)

    def prepare(self, analysis: Analysis) -> Blocks:
        """Bring the controls up to date, and return the work that makes the page. That work must touch no widget."""
        raise NotImplementedError

    def pick(self, selection: Selection) -> None:
        self.state.select(selection)
        self.state.focus(label=selection.label)

    def refresh(self) -> None:
        self._stale = True
        if self.isVisible() and self.state.analysis:
            self.state.worker.submit("tab", self.prepare(self.state.analysis), self._build)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def _build(self, blocks: Sequence[Block]) -> None:
        """One view at a time, so that the window answers in between."""
        if self.page.build_ahead(blocks):
            self.state.worker.submit("tab", lambda: blocks, self._build)
        else:
            self._show(blocks)

    def _show(self, blocks: Sequence[Block]) -> None:
        self._stale = not self.isVisible()
        self.page.show_blocks(blocks)

    def _on_cancel(self) -> None:
        if self._stale:  # figures from before the change must not pass for its result
            text = _("Cancelled. Change a setting, or leave this tab and come back, to see its figures.")
            self.page.show_blocks([Paragraph("cancelled", text, "empty")])


def needs(text: str) -> Blocks:
    """A page that only says what it would need."""
    return lambda: [Paragraph("needs", text, "empty")]


class ModelTab(Tab):
    """A tab about the model in focus. Without one, it says how to get one."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.toolbar.hide()  # until it has chosen among its controls, since all at once would widen the window
        state.background.busy_changed.connect(lambda: self.refresh() if self.toolbar.isHidden() else None)

    def prepare(self, analysis: Analysis) -> Blocks:
        result = analysis.result(self.state.model)
        self.toolbar.setVisible(result is not None)
        return self.prepare_for(analysis, result) if result else needs(self._how_to_get_a_model(analysis))

    def prepare_for(self, analysis: Analysis, result: Result) -> Blocks:
        raise NotImplementedError

    def _how_to_get_a_model(self, analysis: Analysis) -> str:
        if self.state.awaits_model:
            return _("The built-in model is being trained. Its figures will show here.")
        if analysis.loaded.models:
            return _("Tick a model in the list on the left to see this.")
        add = _("Add a prediction file to see this: drop it on the window, or choose “Add predictions”.")
        name = _("If the corpus file has predictions or scores, point out their columns under “How files are read”.")
        return f"{add}\n{name}" if analysis.loaded.corpus.columns else add
