"""Offering to reload when an open file changes on disk."""

from pathlib import Path

from PySide6.QtCore import QTimer

from evenpoint.base.files import Stamp, stamp
from evenpoint.base.i18n import _, join_names
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, button
from evenpoint_gui.widgets.layouts import Panel, row


class ReloadBanner(Panel):
    """Offers to reload a file that has changed.

    Files are polled, since a watcher loses a file that Excel saves by replacing it.
    """

    def __init__(self, state: State) -> None:
        super().__init__("banner")
        self._state, self._text = state, ElidedLabel()
        self._stamps: dict[Path, Stamp | None] = {}
        self.reload = button(_("Reload"), lambda: state.open(state.inputs), "primary")
        ignore = button(_("Ignore"), self._take_stock)
        self.setLayout(row(self._text, self.reload, ignore, margins=(16, 5, 12, 5), grows=self._text))
        self.hide()
        self._timer = QTimer(self, interval=1500)
        self._timer.timeout.connect(self.check)
        self._timer.start()
        state.opened.connect(self._take_stock)

    def check(self) -> None:
        if changed := [path.name for path, known in self._stamps.items() if stamp(path) not in (known, None)]:
            self._text.setText(_("Changed on disk: {files}").format(files=join_names(changed)))
            self.show()

    def _take_stock(self) -> None:
        self._stamps = {file.path: stamp(file.path) for file in self._state.inputs.files}
        self.hide()
