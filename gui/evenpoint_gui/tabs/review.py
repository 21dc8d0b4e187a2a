"""The Review tab: a queue of documents to check, and what the checking has changed."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTabBar, QToolButton

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _, pgettext
from evenpoint.report.blocks import Block, Paragraph
from evenpoint.report.sections.review import decisions_blocks, estimate_in_words, review_blocks
from evenpoint.review import annotations, decisive, spot_check, suspects
from evenpoint.review.decision import Subject
from evenpoint.review.queue import Queue
from evenpoint_gui.review.card import ReviewCard
from evenpoint_gui.review.controls import DeskControls
from evenpoint_gui.tabs.base import Tab
from evenpoint_gui.widgets.controls import Choice, ElidedLabel, Segments, button, label, row


class ReviewTab(Tab):
    def __init__(self, controls: DeskControls) -> None:
        super().__init__(controls.desk.state)
        self._desk, self._exports = controls.desk, controls.exports
        self._queues: dict[str, tuple[object, Queue]] = {}  # by key, each with what it was made from
        self._asked_for: tuple[Subject, Queue] | None = None  # by another part of the window
        self._asked_on: object = None
        self._opinions: Callable[[], suspects.LabelQuality] | None = None

        self.queues = Choice(width=20)
        self.view = Segments([("check", pgettext("verb", "Check")), ("results", _("Results"))])
        self.progress, self.about = label("", "title"), ElidedLabel("muted")
        self._name = button("", controls.ask_for_name, "link")
        self._name.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the Edit menu has it too
        hand_over = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        hand_over.setText(_("Hand over…"))
        hand_over.setMenu(controls.hand_over)
        self.add_control(_("Queue"), self.queues)
        self.add_control("", self.progress)
        self.add_control("", self.view, at_right=True)
        self.add_control("", hand_over, at_right=True)
        self.checker = ReviewCard(self._desk)
        self.checker.layout().insertLayout(0, about := row(self.about, self._name))  # type: ignore[union-attr]
        about.setStretch(0, 1)
        self.layout().addWidget(self.checker)  # type: ignore[union-attr]
        self.checker.hide()

        self.queues.chosen.connect(lambda: self.refresh())
        self.view.chosen.connect(lambda: self.refresh())
        self.checker.moved.connect(self._show_progress)
        # Queued, so that the checker has moved on from its own decision first.
        self._desk.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self._desk.wants_queue.connect(self._take_queue)
        self.state.opened.connect(self._forget)

    def refresh(self) -> None:
        """Always stale: what was decided elsewhere shows when the tab comes back."""
        if not self.isVisible():
            return
        if self._asked_for and self._asked_on is not getattr(
            self._desk.corrections(self._asked_for[0]), "documents", None
        ):
            self._asked_for = None  # its rows are another corpus's
        self._list_queues()
        subject, key = self._subject, self.queues.value
        corrections = self._desk.corrections(subject)
        if corrections is None:
            self._show_page([Paragraph("waiting", _("Lining up the documents…"), "empty")])
            self._desk.place_decisions()
        elif self.view.value == "results":
            self.state.worker.submit("tab", self._results(), self._show_page)
        elif self._asked_for and key == "asked":
            self._check(self._asked_for[1])
        else:
            basis, make = self._recipe(key)
            if key in self._queues and self._queues[key][0] == basis:
                self._check(self._queues[key][1])
            else:
                self._show_page([Paragraph("waiting", _("Lining up the documents…"), "empty")])
                self.state.worker.submit("tab", make, partial(self._made, key, basis))

    @property
    def _subject(self) -> Subject:
        if self._asked_for and self.queues.value == "asked":
            return self._asked_for[0]
        return "annotations" if self.queues.value == annotations.KEY else "corpus"

    def _list_queues(self) -> None:
        options = []
        if self.state.original:
            options += [
                (suspects.KEY, _("Likely wrong labels")),
                (decisive.KEY, _("Could change the winner")),
                (spot_check.KEY, _("Random sample")),
            ]
        if self._desk.annotations:
            options.append((annotations.KEY, _("Annotators disagree")))
        if self._asked_for:
            options.append(("asked", self._asked_for[1].title))
        self.queues.set_options(options)

    def _recipe(self, key: str) -> tuple[object, Callable[[], Queue]]:
        """What the queue depends on, and the work of making it."""
        original, settings, voted = self.state.original, self.state.settings, self._desk.annotations
        if voted and key == annotations.KEY:
            return voted, voted.disagreements
        assert original is not None
        if key == spot_check.KEY:
            return original, partial(spot_check.spot_check, original.corpus)
        opinions = self._opinions = self._opinions or cache(partial(suspects.LabelQuality, original))
        if key == decisive.KEY:
            return (original, settings), lambda: decisive.decisive(Analysis(original, settings), opinions())
        return original, lambda: suspects.suspects(opinions())

    def _results(self) -> Callable[[], Sequence[Block]]:
        corrections, original, analysis = (
            self._desk.corrections(self._subject),
            self.state.original,
            self.state.analysis,
        )
        assert corrections
        if self._subject == "corpus" and original and analysis:
            return partial(review_blocks, corrections, original, analysis)
        return partial(decisions_blocks, corrections)

    def _made(self, key: str, basis: object, queue: Queue) -> None:
        self._queues[key] = (basis, queue)
        self.refresh()

    def _check(self, queue: Queue) -> None:
        self.state.worker.withdraw("tab")
        self._exports.current = (self._subject, queue)
        self.checker.start(self._subject, queue)
        if not len(queue):
            self._show_page([Paragraph("empty", queue.about, "empty")])
        elif not self.checker.isVisible():
            self.page.hide()
            self.checker.show()
        # Someone who walks along the tabs with the arrow keys must not find them undoing decisions.
        focused = QApplication.focusWidget()
        if self.checker.isVisible() and focused is not self.checker.note and not isinstance(focused, QTabBar):
            self.checker.setFocus()
        self._show_progress()

    def _show_page(self, blocks: Sequence[Block]) -> None:
        self.checker.hide()
        self.page.show()
        self.page.show_blocks(blocks)
        self.progress.setText("")

    def _show_progress(self) -> None:
        queue, corrections = self.checker.queue, self._desk.corrections(self.checker.subject)
        self._name.setText(_("Signed: {name}").format(name=self._desk.author.replace("&", "&&")))
        if not (queue and corrections and self.checker.isVisible()):
            return
        done = corrections.since(queue.since).count_decided(queue.rows)
        self.progress.setText(_("{done:,} of {count:,} checked").format(done=done, count=len(queue)))
        self.about.setText(queue.about)
        if queue.key == spot_check.KEY:
            rate = spot_check.error_rate(corrections, queue)
            self.progress.setText(_("{done:,} checked").format(done=rate.checked if rate else 0))
            self.about.setText(estimate_in_words(rate) if rate else queue.about)

    def _take_queue(self, subject: Subject, queue: Queue | None) -> None:
        self._asked_for = None if queue is None else (subject, queue)
        self._asked_on = getattr(self._desk.corrections(subject), "documents", None)
        self._list_queues()
        self.queues.set_value(annotations.KEY if queue is None else "asked")
        self.view.set_value("check")
        self._desk.wants_tab.emit("review")
        self.refresh()

    def _forget(self) -> None:
        self._queues, self._opinions, self._asked_for = {}, None, None
        self._exports.current = ("corpus", None)
        self.checker.start("corpus", None)
