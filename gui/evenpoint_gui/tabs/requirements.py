"""Stating what the models must reach."""

from PySide6.QtWidgets import QLineEdit, QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.guide import offered_limits
from evenpoint.analysis.requirements import Rule
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import model_title
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import Choice, button, label, set_properties
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, column, row


class RuleRow(QWidget):
    """A figure, a sign and a limit."""

    def __init__(self, figures: list[tuple[str, str]], rule: Rule | None) -> None:
        super().__init__()
        self.figure = Choice(figures, width=24, name=_("Figure"))
        self.limit = set_properties(QLineEdit(placeholderText="0.85"), accessibleName=_("Limit"))
        self.limit.setFixedWidth(90)
        signs = [(">=", _("at least")), (">", _("above")), ("<=", _("at most")), ("<", _("below"))]
        self.sign = Choice(signs, width=7, name=_("Comparison"))
        self.remove = button(_("Remove"), self.hide, "link")
        if rule:
            self.figure.set_value(rule.name)
            self.sign.set_value(rule.comparison)
            self.limit.setText(f"{rule.limit:.12f}".rstrip("0").rstrip("."))
        self.setLayout(row(self.figure, self.sign, self.limit, self.remove))

    @property
    def rule(self) -> str:
        """Empty without a limit, and once removed."""
        limit = "" if self.isHidden() else self.limit.text().strip().replace(",", ".")
        return limit and f"{self.figure.value}{self.sign.value}{limit}"


class RequirementsDialog(Dialog):
    """Limits on figures, and the model than which no class may be worse."""

    def __init__(self, state: State, analysis: Analysis, parent: QWidget) -> None:
        super().__init__(parent, _("Requirements"))
        self._state, self._analysis, self._rows = state, analysis, column(spacing=6)
        self.rows: list[RuleRow] = []
        for rule in analysis.rules or (None,):
            self._add(rule)
        self.add = button(_("+ Add a requirement"), self._add, "link")
        systems = dict.fromkeys(analysis.systems[result.name] for result in analysis.results)
        title, models = _("No class's recall is worse than in"), [(name, model_title(name)) for name in systems]
        self.baseline = Choice([(None, _("(not required)")), *models], width=18, name=title)
        self.baseline.set_value(analysis.systems.get(name := analysis.settings.no_worse_than or "", name))
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        opening = label(_("Each model passes or fails on its unrounded figures. Saved work keeps these."), wrap=True)
        regression = [row(label(title), self.baseline, STRETCH)] * (len(systems) > 1)
        parts = opening, self._rows, row(self.add, STRETCH), *regression, self.problem, STRETCH
        self.arrange(*parts, self.make_buttons(run=self._apply))
        self.rows[-1].limit.setFocus()

    def _add(self, rule: Rule | None = None) -> None:
        self.rows.append(RuleRow(offered_limits(self._analysis), rule))
        self._rows.addWidget(self.rows[-1])
        self.rows[-1].limit.setFocus()

    def _apply(self) -> None:
        rules = tuple(dict.fromkeys(filter(None, (each.rule for each in self.rows))))
        try:
            for rule in rules:
                Rule.parse(rule, self._analysis.evaluation.positive is not None)
        except Refusal as refusal:
            self.problem.setText(refusal.cause)
            self.problem.show()
            return
        self._state.change(require=rules, no_worse_than=self.baseline.value)
        self.accept()
