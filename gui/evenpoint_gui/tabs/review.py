"""The Review tab: a queue of documents to check, and what the checking has changed."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTabBar

from evenpoint.base.i18n import _, pgettext
from evenpoint.data.edits import Subject
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.sections.review import progress_in_words, review_blocks
from evenpoint.review.queue import Queue
from evenpoint.review.queues import QUEUES
from evenpoint_gui.review.card import ReviewCard
from evenpoint_gui.review.controls import ReviewControls
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.widgets.controls import Choice, ElidedLabel, Segments, button, label, menu_button
from evenpoint_gui.widgets.layouts import row

_ASKED = "asked"


class ReviewTab(Tab):
    """Shows the chosen queue on a card, or the results so far."""

    def __init__(self, controls: ReviewControls) -> None:
        super().__init__(controls.state)
        self._exports = controls.exports
        self._asked_for: tuple[Subject, Queue] | None = None  # by another part of the window

        self.queues = Choice(width=20)
        self.view = Segments([("check", pgettext("verb", "Check")), ("results", _("Results"))])
        self.progress, self.about = label("", "title"), ElidedLabel("muted")
        self._name = button("", controls.ask_for_name, "link")
        self._name.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the Edit menu has it too
        self.add_control("", self.view)
        self.add_control(_("Queue"), self.queues)
        self.add_control("", self.progress)
        self.add_control("", menu_button(_("Export and import"), controls.export_menu), at_right=True)
        self.card = ReviewCard(self.state)
        self.card.layout().insertLayout(0, row(self.about, self._name, grows=self.about))  # type: ignore[union-attr]
        self.parts.addWidget(self.card)
        self.card.hide()

        self.queues.chosen.connect(lambda: self.refresh())
        self.view.chosen.connect(lambda: self.refresh())
        self.card.moved.connect(self._show_progress)
        # Queued, so that the card has moved on from its own decision first.
        self.state.edited.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self.state.wants_queue.connect(self._take_queue)
        self.state.opened.connect(self._forget)

    @property
    def subject(self) -> Subject:
        """Of the chosen queue."""
        if self._asked_for and self.queues.value == _ASKED:
            return self._asked_for[0]
        return QUEUES[self.queues.value].subject if self.queues.value in QUEUES else "corpus"

    def refresh(self) -> None:
        """Always stale: what was decided elsewhere shows when the tab comes back."""
        snapshot = self.state.snapshot
        if not (self.isVisible() and snapshot.anchors):
            return
        self._list_queues()
        key, subject = self.queues.value, self.subject
        if self.view.value == "results":
            self.state.worker.submit("tab", partial(review_blocks, snapshot, subject), self._show_page)
        elif self._asked_for and key == _ASKED:
            self.state.worker.withdraw("tab")
            self._check(*self._asked_for)
        else:
            if self.card.queue is None or self.card.queue.key != key:
                self._show_page([Paragraph("waiting", _("Lining up the documents…"), "empty")])
            self.state.worker.submit("tab", partial(snapshot.queue, key), partial(self._check, subject))

    def _list_queues(self) -> None:
        asked = [(_ASKED, self._asked_for[1].title)] if self._asked_for else []
        self.queues.set_options([*self.state.snapshot.queue_titles.items(), *asked])

    def _check(self, subject: Subject, queue: Queue) -> None:
        self._exports.current = (subject, queue)
        self.card.start(subject, queue)
        if not len(queue):
            self._show_page([Paragraph("empty", queue.about, "empty")])
        elif not self.card.isVisible():
            self.page.hide()
            self.card.show()
        # Someone who walks along the tabs with the arrow keys must not find them undoing decisions.
        focused = QApplication.focusWidget()
        if self.card.isVisible() and focused is not self.card.note and not isinstance(focused, QTabBar):
            self.card.setFocus()
        self._show_progress()

    def _show_page(self, blocks: Sequence[Block]) -> None:
        self.card.hide()
        self.page.show()
        self.page.show_blocks(blocks)
        self.progress.setText("")

    def _show_progress(self) -> None:
        queue, corrections = self.card.queue, self.state.snapshot.corrections(self.card.subject)
        name = self.state.chosen_name.replace("&", "&&")
        self._name.setText(_("Checking as {name}").format(name=name) if name else _("Add your name…"))
        if queue and corrections and self.card.isVisible():
            self.state.worker.submit("progress", partial(progress_in_words, corrections, queue), self._say_progress)

    def _say_progress(self, words: tuple[str, str]) -> None:
        self.progress.setText(words[0] if self.card.isVisible() else "")
        self.about.setText(words[1])

    def _take_queue(self, subject: Subject, queue: Queue | str) -> None:
        self._asked_for = None if isinstance(queue, str) else (subject, queue)
        self._list_queues()
        self.queues.set_value(queue if isinstance(queue, str) else _ASKED)
        self.view.buttons[0].click()
        self.state.wants_tab.emit("review")
        self.refresh()

    def _forget(self) -> None:
        self._asked_for, self._exports.current = None, ("corpus", None)
        self.card.start("corpus", None)
