"""Asking how a queue is to be handed out."""

import re

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.widgets.controls import STRETCH, button, column, label, row, set_properties
from evenpoint_gui.widgets.dialogs import Dialog


class DealDialog(Dialog):
    """How many documents, for whom, and how many of them for everybody."""

    def __init__(self, parent: QWidget, available: int, usual: int) -> None:
        super().__init__(parent, _("Hand out as workbooks"))
        self.count = QSpinBox(minimum=1, maximum=available, value=min(available, usual))
        self.names = set_properties(QLineEdit(), placeholderText=_("Names with commas; empty for one workbook"))
        self.overlap = QSpinBox(maximum=self.count.value())
        self.save = button(_("Save…"), self.accept, "primary")
        self.save.setDefault(True)
        note = _(
            "What everybody gets shows how well they agree: open the returned workbooks on the Agreement tab. "
            "They then hold no present labels and no suggestions."
        )
        self._form, self._note = QFormLayout(), label(note, "aside", wrap=True)
        for title, field in {
            _("Documents"): self.count,
            _("People"): self.names,
            _("For everybody"): self.overlap,
        }.items():
            self._form.addRow(title, field)
        buttons = row(STRETCH, button(_("Cancel"), self.reject), self.save)
        self.setLayout(column(self._form, self._note, STRETCH, buttons, spacing=10, margins=(16, 14, 16, 12)))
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
