"""Recording a repair of the open corpus, and taking back the last step."""

from collections.abc import Callable

from PySide6.QtWidgets import QMainWindow, QWidget

from evenpoint.base.i18n import _
from evenpoint.review.corrections import Corrections
from evenpoint.review.repairs import Repair
from evenpoint_gui.session.state import State


def apply_repair(state: State, widget: QWidget, make: Callable[[Corrections], Repair]) -> None:
    """It is made on the worker and recorded as one step. The status bar of the widget's window says what it did."""
    if (corrections := state.snapshot.corrections()) is None:
        return
    author = state.author

    def work() -> tuple[Repair, bool]:
        repair = make(corrections).with_author(author)
        return repair, repair.corrects_labels(corrections)

    def done(made: tuple[Repair, bool]) -> None:
        (repair, corrects), now = made, state.snapshot.corrections()
        if now is None or now.documents is not corrections.documents:  # in other files, the rows are other documents
            _say(widget, _("The files were read again, so nothing was changed."))
        elif now.edits != corrections.edits:  # something was decided meanwhile
            apply_repair(state, widget, make)
        elif not repair.edits:
            _say(widget, _("This would change nothing."))
        elif state.record("corpus", repair.edits):
            if corrects:
                state.use_corrected(True)  # or the new labels would show nowhere
            _say(widget, _("Done: {summary} Ctrl+Z undoes it.").format(summary=repair.summary))

    state.worker.submit(make, work, done)


def undo_last(state: State, widget: QWidget) -> None:
    if (steps := state.snapshot.steps) and state.undo(steps[-1].subject):
        _say(widget, _("The last change to the corpus was undone."))


def _say(widget: QWidget, text: str) -> None:
    if isinstance(window := widget.window(), QMainWindow):
        window.statusBar().showMessage(text, 8000)
