"""The Agreement tab: how far several annotators agree, and the way from there to a gold corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.sections.agreement import agreement_section
from evenpoint.review.annotations import KEY as DISAGREEMENTS
from evenpoint_gui.review.controls import ReviewControls
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.widgets.controls import button


class AgreementTab(Tab):
    def __init__(self, controls: ReviewControls) -> None:
        super().__init__(controls.state)
        self._shown: object = None  # the annotations on the page
        self.open = button(_("Open annotations…"), controls.open_annotations.trigger)
        self.columns = button(_("Choose columns…"), controls.choose_annotators)
        self.settle = button(_("Settle the disagreements"), self._settle, "primary")
        self.export = button(_("Export the gold corpus…"), controls.exports.gold)
        self.add_control("", self.open)
        self.add_control("", self.columns)
        self.add_control("", self.export, at_right=True)
        self.add_control("", self.settle, at_right=True)
        self.controls.setSpacing(8)
        self.state.edited.connect(self.refresh)

    def refresh(self) -> None:
        """Needs no analysis, and so stays stale in the base class's eyes."""
        annotations = self.state.snapshot.annotations
        for control in (self.settle, self.export):
            control.setVisible(annotations is not None)
        self.columns.setVisible(bool(annotations and annotations.columns))
        if not self.isVisible() or (self._shown is annotations and self.page.blocks):
            return
        if annotations is None:
            text = _(
                "Open several annotators' labels for the same documents: a column per annotator, a row per "
                "annotation, a file per annotator, or an export from Label Studio or doccano."
            )
            self._show_for(None, [Paragraph("needs", text, "empty")])
        else:
            self.state.worker.submit(
                "tab", lambda: agreement_section(annotations).blocks, partial(self._show_for, annotations)
            )

    def pick(self, selection: Selection) -> None:
        """A count leads to its disputed documents, on the Review tab."""
        if annotations := self.state.snapshot.annotations:
            self.state.worker.submit(
                "disputes",
                lambda: replace(annotations.disagreements(selection.find()), title=selection.title),
                partial(self.state.wants_queue.emit, "annotations"),
            )

    def _settle(self) -> None:
        self.state.wants_queue.emit("annotations", DISAGREEMENTS)

    def _show_for(self, annotations: object, blocks: Sequence[Block]) -> None:
        self._shown = annotations
        self.page.show_blocks(blocks)
        self.settle.setEnabled(bool(self.state.snapshot.annotations and self.state.snapshot.annotations.disputed.any()))
