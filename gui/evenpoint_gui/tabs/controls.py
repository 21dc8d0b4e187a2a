"""The choice of a model and of a class, which all tabs share."""

from collections.abc import Sequence
from typing import Any

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import Choice


class ModelChoice(Choice):
    def __init__(self, state: State) -> None:
        super().__init__(width=14)
        self._state = state
        self.chosen.connect(lambda name: state.focus(model=name))

    def sync(self, analysis: Analysis) -> Result | None:
        """Show the model in focus, and return its result."""
        result = analysis.result(self._state.model)
        self.set_options([(each.name, each.name) for each in analysis.results])
        self.set_value(result and result.name)
        return result


class ClassChoice(Choice):
    def __init__(self, state: State) -> None:
        super().__init__(width=16)
        self._state = state
        self._classes: Sequence[Any] = ()
        self.chosen.connect(lambda name: state.focus(label=name))

    def sync(self, analysis: Analysis) -> int:
        """Show the class in focus, and return its code."""
        if (classes := analysis.evaluation.classes) is not self._classes:
            self._classes = classes
            self.set_options([(name, name) for name in classes])
        code = analysis.class_code(self._state.label)
        self.setCurrentIndex(code)
        return code
