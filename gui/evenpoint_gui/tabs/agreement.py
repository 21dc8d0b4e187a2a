"""The Agreement tab: how far several annotators agree, how each did, and the way from there to a final corpus."""

from dataclasses import replace
from functools import partial

from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Paragraph
from evenpoint.report.sections.agreement import VIEWS
from evenpoint.review.annotations import KEY as DISAGREEMENTS
from evenpoint_gui.review.controls import ReviewControls
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.widgets.controls import Segments, button, menu_button, menu_of


class AgreementTab(Tab):
    """Shows how far the annotators agree. One view at a time: the annotators, the classes or the pairs."""

    def __init__(self, controls: ReviewControls) -> None:
        super().__init__(controls.state)
        self.page.obeys_filter = False  # annotations are other files
        self._actions = actions = controls.annotators
        self.view = Segments([(key, _(title)) for key, (title, _blocks_of) in VIEWS.items()])
        settle = partial(self.state.wants_queue.emit, "annotations", DISAGREEMENTS)
        self.settle = button(_("Settle the disagreements"), settle, "primary")
        reading = [actions.open, actions.columns, actions.checks, actions.no_checks, actions.ordered]
        self._empty = self.add_control("", button(_("Open annotations…"), actions.open.trigger))
        self._filled = [
            self.add_control("", self.view),
            self.add_control("", menu_button(_("Annotations"), menu_of(self, reading)), at_right=True),
            self.add_control(
                "", menu_button(_("Export"), menu_of(self, [actions.final, actions.feedback])), at_right=True
            ),
            self.add_control("", self.settle, at_right=True),
        ]
        self.view.chosen.connect(self.refresh)
        self.state.edited.connect(self.refresh)

    def refresh(self) -> None:
        """Needs no analysis."""
        self._stale, cards = True, self._actions.scorecards()
        self._empty.setVisible(cards is None)
        for control in self._filled:
            control.setVisible(cards is not None)
        if not self.isVisible():
            return
        if cards is None:
            text = _(
                "Open several annotators' labels for the same documents: a column, a sheet or a file per annotator, a "
                "row per annotation, or an export from Label Studio, doccano or a crowd platform."
            )
            self._show([Paragraph("needs", text, "empty")])
            return
        signed = bool(cards.annotations.annotators)
        self.view.buttons[-1].setEnabled(signed)
        if not signed and self.view.value == "pairs":
            self.view.set_value("annotators")
        self.settle.setEnabled(bool(cards.annotations.disputed.any()))
        self.state.worker.submit("tab", partial(VIEWS[self.view.value][1], cards), self._build)

    def pick(self, selection: Selection) -> None:
        """A count leads to its documents, on the Review tab."""
        if annotations := self.state.snapshot.annotations:
            self.state.worker.submit(
                "disputes",
                lambda: replace(annotations.disagreements(selection.find()), title=selection.title),
                partial(self.state.wants_queue.emit, "annotations"),
            )
