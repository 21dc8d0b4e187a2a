"""Which metric should I use? Choosing an answer sets the headline metric."""

from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from evenpoint.analysis.guide import SuggestedMetric, UseCase, advice
from evenpoint.base.i18n import _
from evenpoint.data.evaluation import model_title
from evenpoint.report.numbers import shown
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, button, label
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row

WIDTH = 820
OPTION_WIDTH = 150


class GuideDialog(Dialog):
    """A card for each situation, with the metrics that suit it."""

    def __init__(self, state: State, parent: QWidget | None = None) -> None:
        super().__init__(parent, _("Which metric should I use?"))
        self._state = state
        self.setFixedWidth(WIDTH)
        self.options: dict[str, QPushButton] = {}  # by title
        self._cases = column(spacing=6)
        opening = label(_("It depends on what a mistake costs you. Your choice becomes the headline metric."))
        self.arrange(opening, self._cases, row(STRETCH, button(_("Close"), self.reject)))
        if state.analysis:
            state.worker.submit("guide", partial(advice, state.analysis), self._show)
            self.finished.connect(lambda: state.worker.withdraw("guide"))

    def _show(self, cases: list[UseCase]) -> None:
        for case in cases:
            self._cases.addWidget(card := self._card(case))
            card.show()
        self.resize(WIDTH, self.heightForWidth(WIDTH))
        if parent := self.parentWidget():
            self.move(parent.window().frameGeometry().center() - self.rect().center())

    def _card(self, case: UseCase) -> QFrame:
        title = row(
            label(case.situation, "title"), *[label(_("· suits this corpus"), "aside")] * case.suggested, STRETCH
        )
        words = column(title, label(case.reason, "muted", wrap=True), spacing=2)
        options = map(self._option, case.options)
        return frame(row(words, *options, spacing=10, margins=(12, 7, 12, 7), grows=words), "card")

    def _option(self, option: SuggestedMetric) -> QWidget:
        analysis = self._state.analysis
        in_use = analysis and (analysis.metric, analysis.settings.beta) == (option.metric, option.beta)
        self.options[option.title] = button(option.title, partial(self._choose, option), "primary" if in_use else "")
        leader = ElidedLabel("aside")
        if option.leader is not None:
            leader.setText(_("{value} by {model}").format(value=shown(option.value), model=model_title(option.leader)))
        widget = frame(column(self.options[option.title], leader, spacing=2))
        widget.setFixedWidth(OPTION_WIDTH)
        return widget

    def _choose(self, option: SuggestedMetric) -> None:
        self._state.change(metric=option.metric.name, beta=option.beta)
        self.accept()
