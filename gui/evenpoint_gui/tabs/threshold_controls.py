"""The controls for typing a number and for choosing a rule."""

import math
import unicodedata
from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QToolTip, QWidget

from evenpoint.base.i18n import N_, _
from evenpoint.metrics.thresholds import FLOORS, Aim
from evenpoint_gui.widgets.controls import Choice, label, tooltip
from evenpoint_gui.widgets.layouts import row

_RULES = {
    "fixed": N_("One value for all"),
    "break_even": N_("Break-even point"),
    "f_beta": N_("Best Fβ"),
    "youden": N_("Best Youden's J"),
    "cost": N_("Lowest cost"),
    "min_recall": N_("Recall at least"),
    "min_precision": N_("Precision at least"),
}


class NumberField(QLineEdit):
    """A field for a number. What is not an allowed number is put back, with a word on what is."""

    entered = Signal()

    def __init__(self, value: float | None, allowed: Callable[[float], bool], wanted: str, width: int = 52) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setToolTip(tooltip(wanted))
        self._allowed, self._optional = allowed, value is None
        self.setFixedWidth(width)
        self.show_value(value)
        self.editingFinished.connect(self._read)

    def show_value(self, value: float | None, text: str = "") -> None:
        self.value, self._text = value, text or ("" if value is None else f"{value:.12g}")
        self.setText(self._text)
        self.setCursorPosition(0)

    def _read(self) -> None:
        if self.text() == self._text:
            return
        # A Chinese keyboard gives full-width digits and stops.
        typed = unicodedata.normalize("NFKC", self.text()).translate(str.maketrans("。,−", "..-", "% "))
        try:
            value = float(typed) if typed or not self._optional else None
        except ValueError:
            value = math.nan
        if value is None or (math.isfinite(value) and self._allowed(value)):
            self.show_value(value)
            self.entered.emit()
        else:
            self.setText(self._text)
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height())), self.toolTip(), self)


class RulePicker(QWidget):
    """A rule, and beside it the numbers that it needs."""

    changed = Signal()

    def __init__(self, name: str, without_rule: str, with_fixed: bool) -> None:
        super().__init__()
        rules = [(rule, _(title)) for rule, title in _RULES.items() if with_fixed or rule != "fixed"]
        self.rule = Choice([(None, without_rule), *rules], width=14, name=name)
        above_zero = (lambda value: 0 < value < 1e12), _("A number above 0.")
        self.fixed = NumberField(0.5, math.isfinite, _("Any number."), 64)
        self.floor = NumberField(Aim.target, lambda value: 0 <= value <= 1, _("A number from 0 to 1, such as 0.9."))
        self.beta, self.fp, self.fn = (NumberField(1, *above_zero, width=44) for _field in range(3))
        fields = {
            _("Threshold"): self.fixed,
            _("Target"): self.floor,
            "β": self.beta,
            _("Cost of a false positive"): self.fp,
            _("Cost of a false negative"): self.fn,
        }
        for name, field in fields.items():
            field.setAccessibleName(name)
            field.entered.connect(self.changed)
        self._needed: dict[tuple[str, ...], list[QWidget]] = {
            ("fixed",): [self.fixed],
            tuple(FLOORS): [self.floor],
            ("f_beta",): [label("β", "muted"), self.beta],
            ("cost",): [label("FP", "muted"), self.fp, label("FN", "muted"), self.fn],
        }
        self.setLayout(row(self.rule, *(widget for each in self._needed.values() for widget in each), spacing=6))
        self.setFocusProxy(self.rule)
        self.show_rule(None)
        self.rule.chosen.connect(self._on_rule)

    @property
    def aim(self) -> Aim:
        target, beta = self.fixed if self.rule.value == "fixed" else self.floor, self.beta
        return Aim(target.value or 0.0, beta.value or 1.0, (self.fp.value or 1.0, self.fn.value or 1.0))

    def show_rule(self, rule: str | None, aim: Aim | None = None) -> None:
        self.rule.set_value(rule)
        for rules, widgets in self._needed.items():
            for widget in widgets:
                widget.setVisible(rule in rules)
        if aim:
            for field, value in ((self.beta, aim.beta), (self.fp, aim.costs[0]), (self.fn, aim.costs[1])):
                field.show_value(value)
            if rule == "fixed" or rule in FLOORS:
                (self.fixed if rule == "fixed" else self.floor).show_value(aim.target)

    def _on_rule(self, rule: str | None) -> None:
        self.show_rule(rule)
        self.changed.emit()
