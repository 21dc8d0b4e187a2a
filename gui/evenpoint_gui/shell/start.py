"""The empty window."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QWidget

from evenpoint.base.i18n import _, pgettext
from evenpoint.data.inputs import Inputs
from evenpoint_gui.shell.recent import described, recent
from evenpoint_gui.widgets.controls import button, label, set_look, set_properties, tooltip
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row


class StartPage(QFrame):
    """Offers the ways to open something, while nothing is open."""

    corpus_requested = Signal()
    folder_requested = Signal()
    predictions_requested = Signal()
    annotations_requested = Signal()
    sample_requested = Signal()
    recent_requested = Signal(Inputs)

    def __init__(self) -> None:
        super().__init__()
        set_properties(self, objectName="start")
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(56, 56))
        name = column(
            label(pgettext("start page", "Evenpoint"), "display"),
            label(_("How good is your text classifier, and your corpus?"), "muted"),
            spacing=0,
        )
        self.sample = button(_("Try the sample"), self.sample_requested.emit, "primary")
        openers = row(
            STRETCH,
            button(_("Open a corpus…"), self.corpus_requested.emit),
            button(_("Open a folder…"), self.folder_requested.emit),
            button(_("Add predictions…"), self.predictions_requested.emit),
            button(_("Compare annotators…"), self.annotations_requested.emit),
            STRETCH,
        )
        formats = _("Excel, CSV, JSON, a folder per class, and more. Nothing leaves this computer.")
        words = [label(_("Drop a corpus and prediction files here"), "lead"), label(formats, "muted", wrap=True)]
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.drop = frame(column(*words, openers, spacing=14, margins=(30, 44, 30, 44)), "drop")
        trial = row(STRETCH, label(_("No files at hand?"), "muted"), self.sample, STRETCH, spacing=10)
        middle = frame(
            column(row(STRETCH, logo, name, STRETCH, spacing=14), self.drop, trial, self._recent(), spacing=22)
        )
        middle.setFixedWidth(720)
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH))
        self.setFocusProxy(self.sample)

    def show_dragging(self, dragging: bool) -> None:
        set_look(self.drop, "active", dragging)

    def _recent(self) -> QWidget:
        links = []
        for inputs in recent():
            text = self.fontMetrics().elidedText(described(inputs), Qt.TextElideMode.ElideMiddle, 580)
            links.append(button(text.replace("&", "&&"), partial(self.recent_requested.emit, inputs), "link"))
            links[-1].setToolTip(tooltip("\n".join(str(file.path) for file in inputs.files)))
        caption = [row(label(_("RECENT"), "caption"), margins=(7, 0, 0, 4))] if links else []
        return frame(column(*caption, *links, spacing=0))
