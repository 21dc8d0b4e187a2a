"""The choice of a class, which the tabs share."""

from collections.abc import Sequence
from typing import Any

from evenpoint.analysis.analysis import Analysis
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import Choice


class ClassChoice(Choice):
    """A drop-down of the classes that follows, and sets, the class in focus."""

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
