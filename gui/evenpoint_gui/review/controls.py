"""The menu actions of reviewing and saved work, and the switch between original and corrected labels."""

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from evenpoint.base.i18n import _
from evenpoint.review.labelling import queue_of
from evenpoint_gui.review.annotators import AnnotatorActions
from evenpoint_gui.review.card import ReviewCard
from evenpoint_gui.review.exports import ReviewExports
from evenpoint_gui.review.repair_dialogs import ClassesDialog, SplitsDialog
from evenpoint_gui.review.repairing import undo_last
from evenpoint_gui.review.work_files import WorkFiles
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, Segments, button, make_action
from evenpoint_gui.widgets.dialogs import Dialog, ask_for_text, inform
from evenpoint_gui.widgets.layouts import column, frame, row


class ReviewControls(QObject):
    """The actions and controls of reviewing. Made here, and placed by the window."""

    def __init__(self, state: State, files: WorkFiles, window: QWidget) -> None:
        super().__init__(window)
        self.state, self._files, self._window, self.exports = state, files, window, ReviewExports(state, window)
        self._save = make_action(self, _("&Save work"), files.save, QKeySequence.StandardKey.Save)
        self._save_as = make_action(self, _("Save work &as…"), files.save_as, "Ctrl+Shift+S")
        self.file_actions = [self._save, self._save_as, make_action(self, _("Recover &unsaved work…"), self._recover)]
        self.undo = make_action(self, _("&Undo"), lambda: undo_last(state, window), QKeySequence.StandardKey.Undo)
        self.classes = make_action(self, _("C&lasses…"), lambda: ClassesDialog(state, window).open())
        self.splits = make_action(self, _("Make &splits…"), lambda: SplitsDialog(state, window).open())
        self.edit_actions = [self.classes, self.splits, make_action(self, _("Your &name…"), self.ask_for_name)]
        self.corpus_buttons = frame(
            row(button(_("Classes…"), self.classes.trigger), button(_("Make splits…"), self.splits.trigger))
        )
        self.annotators = AnnotatorActions(state, window)

        self.export_menu = QMenu(_("Export an&d import"), self._window)
        self._corpus = make_action(self, _("Export the corrected corpus…"), self.exports.corpus)
        self._plain = make_action(self, _("Export it as a plain table…"), self.exports.plain_corpus)
        self._changes = make_action(self, _("Export the list of changes…"), self.exports.changes)
        self._queue = make_action(
            self, _("Hand this queue out as workbooks…"), lambda: self.exports.deal(*self.exports.current)
        )
        self._take_back = make_action(self, _("Import filled-in workbooks or labels…"), self.exports.take_back)
        self.export_menu.addActions([self._corpus, self._plain, self._changes])
        self.export_menu.addActions([self.annotators.final, self.annotators.feedback])
        self.export_menu.addSeparator()
        self.export_menu.addActions([self._queue, self._take_back])
        self.export_menu.aboutToShow.connect(self._update)

        self.switch = Segments([(False, _("Original labels")), (True, _("Corrected"))])
        self.switch.setParent(self._window)
        self.switch.chosen.connect(state.use_corrected)
        self.switch.chosen.connect(lambda: state.select(None))  # they were counted under the other labels
        self._caveat, self._caveat_wanted = ElidedLabel("aside"), False
        self.banner = frame(row(self._caveat, margins=(16, 4, 16, 4)), "banner")
        self._show_corrected("")
        state.edited.connect(self._update)
        state.edited.connect(self._count_corrected)
        state.worker.cancelled.connect(self._count_corrected)
        self._update()

    def relabel(self, at: int) -> None:
        """One document, without leaving the tab."""
        state, corrections = self.state, self.state.snapshot.corrections()
        queue = corrections and state.analysis and queue_of(np.array([at]), "", corrections, state.analysis)
        if not (corrections and queue):
            return
        dialog = Dialog(self._window, _("Relabel"))
        card = ReviewCard(state)
        dialog.setLayout(column(card, margins=(0, 8, 0, 0)))
        dialog.resize(920, 520)

        def moved() -> None:
            now = state.snapshot.corrections()
            if now and now.changed != corrections.changed:
                state.use_corrected(True)  # or the new label would show nowhere
            if card.row is None or (now and len(now.history) > len(corrections.history)):
                dialog.accept()

        card.start("corpus", queue)
        card.moved.connect(moved)
        dialog.open()
        card.setFocus()

    def show_caveat(self, wanted: bool) -> None:
        """It shows only while the figures use corrected labels."""
        self._caveat_wanted = wanted
        self.banner.setVisible(wanted and self.state.snapshot.setup.corrected and bool(self._caveat.text()))

    def ask_for_name(self) -> None:
        title, prompt = _("Your name"), _("The name that your decisions are recorded under:")
        if (name := ask_for_text(self._window, title, prompt, self.state.author)) is not None:
            self.state.author = name

    def _recover(self) -> None:
        if not self._files.offer_recovery():
            inform(self._window, _("There is no unsaved work."))

    def _update(self) -> None:
        state, corrections = self.state, self.state.snapshot.corrections()
        for action in (self._save, self._save_as, self._take_back):
            action.setEnabled(bool(state.sources))
        for action in (self._corpus, self._plain, self.classes, self.splits):
            action.setEnabled(corrections is not None)
        for action in (self._changes, self.undo):
            action.setEnabled(bool(state.snapshot.steps))
        self._queue.setEnabled(bool(self.exports.current[1]))
        self.switch.set_value(state.snapshot.setup.corrected)

    def _count_corrected(self) -> None:
        """On the worker, since that replays every edit."""
        state, corrections = self.state, self.state.snapshot.corrections()
        if state.original and state.original.models and corrections and corrections.edits:
            state.worker.submit(
                "caveat", lambda: corrections.caveat() * bool(len(corrections.relabelled)), self._show_corrected
            )
        else:
            state.worker.withdraw("caveat")
            self._show_corrected("")

    def _show_corrected(self, caveat: str) -> None:
        """Without one, no figure rests on a corrected label."""
        self._caveat.setText(caveat)
        self.switch.setVisible(bool(caveat))
        self.show_caveat(self._caveat_wanted)
