"""The empty window."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from evenpoint.base.i18n import _, pgettext
from evenpoint.data.inputs import Inputs
from evenpoint_gui.shell.recent import described, recent
from evenpoint_gui.widgets.controls import Run, button, label, set_look, tooltip
from evenpoint_gui.widgets.layouts import STRETCH, Panel, column, frame, row


class StartPage(Panel):
    """Offers the ways to open something, while nothing is open."""

    def __init__(self, openers: Mapping[str, Run], open_sample: Run, open_again: Callable[[Inputs], object]) -> None:
        super().__init__("start")
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(56, 56))
        name = column(
            label(pgettext("start page", "Evenpoint"), "display"),
            label(_("How good is your text classifier, and your corpus?"), "muted"),
            spacing=0,
        )
        self.sample = button(_("Try the sample"), open_sample, "primary")
        buttons = row(STRETCH, *(button(title, run) for title, run in openers.items()), STRETCH)
        formats = _("Excel, CSV, JSON, a folder per class, and more. Nothing leaves this computer.")
        words = [label(_("Drop a corpus and prediction files here"), "lead"), label(formats, "muted", wrap=True)]
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.drop = frame(column(*words, buttons, spacing=14, margins=(30, 44, 30, 44)), "drop")
        trial = row(STRETCH, label(_("No files at hand?"), "muted"), self.sample, STRETCH, spacing=10)
        title = row(STRETCH, logo, name, STRETCH, spacing=14)
        middle = frame(column(title, self.drop, trial, self._recent(open_again), spacing=22))
        middle.setFixedWidth(720)
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH))
        self.setFocusProxy(self.sample)

    def show_dragging(self, dragging: bool) -> None:
        set_look(self.drop, "active", dragging)

    def _recent(self, open_again: Callable[[Inputs], object]) -> QWidget:
        links = []
        for inputs in recent():
            text = self.fontMetrics().elidedText(described(inputs), Qt.TextElideMode.ElideMiddle, 580)
            links.append(button(text.replace("&", "&&"), partial(open_again, inputs), "link"))
            links[-1].setToolTip(tooltip("\n".join(str(file.path) for file in inputs.files)))
        caption = [row(label(_("RECENT"), "caption"), margins=(7, 0, 0, 4))] if links else []
        return frame(column(*caption, *links, spacing=0))
