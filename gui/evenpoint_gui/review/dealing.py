"""Asking how a queue is to be handed out."""

import re

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import label, set_properties
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH


class DealDialog(Dialog):
    """How many documents, for whom, and how many of them for everybody."""

    def __init__(self, parent: QWidget, available: int, usual: int) -> None:
        super().__init__(parent, _("Hand out as workbooks"))
        self.count = QSpinBox(minimum=1, maximum=available, value=min(available, usual))
        self.names = set_properties(QLineEdit(), placeholderText=_("Names with commas; empty for one workbook"))
        self.overlap = QSpinBox(maximum=self.count.value())
        note = _(
            "Documents that everybody gets show how well people agree: open the returned workbooks on the Agreement "
            "tab. With any such documents, the workbooks hide the present labels and the suggestions."
        )
        self._form, self._note = QFormLayout(), label(note, "aside", wrap=True)
        self._form.addRow(_("Documents"), self.count)
        self._form.addRow(_("Annotators"), self.names)
        self._form.addRow(_("For everybody"), self.overlap)
        self.arrange(self._form, self._note, STRETCH, self.make_buttons(_("Save…")))
        self.resize(470, 240)
        self.count.valueChanged.connect(self.overlap.setMaximum)
        self.names.textChanged.connect(self._show_what_applies)
        self._show_what_applies()

    @property
    def people(self) -> list[str]:
        return [name.strip() for name in re.split("[,，、;；]", self.names.text()) if name.strip()]

    def _show_what_applies(self) -> None:
        self._form.setRowVisible(self.overlap, several := len(self.people) > 1)
        self._note.setVisible(several)
        if not several:
            self.overlap.setValue(0)
