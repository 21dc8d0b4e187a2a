"""Saving a chart for a paper: its size, the size of its letters, and whether it has a title."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLabel, QWidget

from evenpoint.base.i18n import _
from evenpoint.report.blocks import Chart
from evenpoint_gui.charts.figures import Picture
from evenpoint_gui.widgets.controls import after_a_pause, set_properties
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, column, row

PREVIEW = 520, 420


class ChartDialog(Dialog):
    """Shows the chart as it will be saved. The letters' size and the title's box are remembered."""

    def __init__(self, parent: QWidget, chart: Chart) -> None:
        super().__init__(parent, _("Save the chart"))
        self._chart, stored = chart, QSettings()
        usual = Picture(chart, points=float(str(stored.value("chart/points", Picture.points))))
        self.across, self.down = (_number(value, 3, 60, _(" cm")) for value in usual.centimetres)
        self.letters = _number(usual.points, 5, 24, _(" pt"))
        self.titled = set_properties(QCheckBox(_("With its title")), checked=stored.value("chart/title", True, bool))
        form = QFormLayout()
        for title, field in {_("Width"): self.across, _("Height"): self.down, _("Font size"): self.letters}.items():
            form.addRow(title, field)
        self._preview = set_properties(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), accessibleName=_("Preview"))
        self._preview.setFixedSize(*PREVIEW)
        options = column(form, self.titled, STRETCH, self.make_buttons(_("Save…")))
        self.arrange(row(options, self._preview, spacing=16))
        changes = (field.valueChanged for field in (self.across, self.down, self.letters))
        after_a_pause(self, 150, self._show_preview, *changes, self.titled.toggled).start()
        self.accepted.connect(self._remember)

    @property
    def figure(self) -> Picture:
        size = self.across.value(), self.down.value()
        return Picture(self._chart, size, self.letters.value(), self.titled.isChecked())

    def _show_preview(self) -> None:
        figure, ratio = self.figure, self.devicePixelRatioF()
        dots_a_centimetre = min(room / length for room, length in zip(PREVIEW, figure.centimetres, strict=True))
        picture = QPixmap.fromImage(figure.image(2.54 * dots_a_centimetre * ratio))
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)

    def _remember(self) -> None:
        QSettings().setValue("chart/points", self.letters.value())
        QSettings().setValue("chart/title", self.titled.isChecked())


def _number(value: float, least: float, most: float, unit: str) -> QDoubleSpinBox:
    return QDoubleSpinBox(decimals=1, minimum=least, maximum=most, singleStep=0.5, value=value, suffix=unit)
