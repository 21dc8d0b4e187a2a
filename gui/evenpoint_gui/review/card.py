"""One document of a queue at a time, and the keys that decide it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QPushButton, QSizePolicy, QTextEdit, QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.edits import Decision, Subject
from evenpoint.review import annotations, spot_check
from evenpoint.review.corrections import Corrections
from evenpoint.review.hints import Hints, find_hints
from evenpoint.review.labelling import likely_classes
from evenpoint.review.queue import Advice, Names, Queue, columns_of, join_labels
from evenpoint_gui.review.context import LabelledLines
from evenpoint_gui.review.hinting import HintFetcher
from evenpoint_gui.review.picker import Picker
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, button, label
from evenpoint_gui.widgets.layouts import column, frame, row
from evenpoint_gui.widgets.marking import FOR_LABEL, FOR_SUGGESTION, Marks, insert_marked, mark_colour

LONGEST_TEXT = 50_000  # characters shown; laying out more would hold the window up
SHORT_TEXT = 120  # letters wide; it is set larger, and leaves most of the room to what helps to decide it
ROOMY_TEXT = 600  # still leaves room for similar documents
MOST_DEFINED = 12


class ReviewCard(QWidget):
    """Shows a queue's first open document, and records what is decided about it."""

    moved = Signal()  # on to another document, or to the end

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.subject: Subject = "corpus"
        self.queue: Queue | None = None
        self.row: int | None = None  # of the document shown
        self._seen: Corrections | None = None
        self._scope = state.settings.scope
        self._advice = Advice()
        self._proposal: Names | None = None  # what Enter gives, unless a class is highlighted
        self._shown_text, self._hints = "", Hints()
        self._fetcher = HintFetcher(state.hints, self._show_hints, self)

        self.heading, self.status = ElidedLabel("muted"), ElidedLabel("muted")
        self.text = QTextEdit(readOnly=True, undoRedoEnabled=False)
        self.text.document().setDocumentMargin(0)
        self.text.setAccessibleName(_("The document"))
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.label_title, self.proposal_title = label("", "caption"), label("", "caption")
        self.label, self.proposal = (label("", "heading", wrap=True) for _each in range(2))
        self.reason = label("", "muted", wrap=True)
        self.votes, self.similar = LabelledLines(_("Votes")), LabelledLines(_("Similar documents"))
        self.definitions = LabelledLines(_("Definitions of the classes"))
        self.picker = Picker(state.worker)
        self.note = QLineEdit(placeholderText=_("Add a note (Tab)"))
        self.note.setAccessibleName(_("Note"))
        self.accept = button(_("Accept  ·  Enter"), self._accept, "primary")
        self.keep = button("", self._keep)
        self.skip = button(_("Skip  ·  →"), lambda: self._decide(None))
        self.undo = button(_("Undo  ·  ←"), self._undo)
        self._arrange()

        self.setFocusProxy(self.picker)
        self.note.returnPressed.connect(self.picker.setFocus)
        self.picker.accepted.connect(self._accept)
        self.picker.kept.connect(self._keep)
        self.picker.skipped.connect(self.skip.click)
        self.picker.undone.connect(self.undo.click)
        self.picker.picked.connect(self._pick)
        self.picker.list.clicked.connect(lambda index: self._pick(self.picker.listed[index.row()]))
        self.picker.pointed.connect(self._show_proposal)
        self.picker.paged.connect(self._scroll)

    def _arrange(self) -> None:
        self._proposal_card = _card(self.proposal_title, self.proposal, self.reason, spacing=3)
        self._proposal_card.setProperty("emphasised", True)
        self._label_card = _card(self.label_title, self.label, spacing=3)
        classes = _card(self.picker, self.picker.list, spacing=6, margin=8)
        side = frame(column(self._label_card, self._proposal_card, classes, spacing=10, grows=classes))
        side.setFixedWidth(320)
        self.picker.list.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.picker.list.setMinimumHeight(50)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        context = row(self.votes, self.similar, self.definitions, spacing=10)
        for place, share in enumerate((2, 3, 2)):
            context.setStretch(place, share)
        self._main = column(_card(self.heading, self.text, self.note, spacing=8, margin=16), context, spacing=10)
        top = row(self._main, side, spacing=10)
        keys: tuple[QPushButton, ...] = (self.undo, self.skip, self.keep, self.accept)
        for key in keys:
            key.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        bottom = row(self.status, *keys, grows=self.status)
        self.setLayout(column(top, bottom, spacing=10, margins=(16, 6, 16, 12)))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab goes to the note and back, and Shift+Tab leaves."""
        if forwards and self.note.isEnabled():
            (self.note if self.picker.hasFocus() else self.picker).setFocus()
            return True
        return super().focusNextPrevChild(forwards)

    @property
    def _corrections(self) -> Corrections | None:
        return self._state.snapshot.corrections(self.subject)

    def start(self, subject: Subject, queue: Queue | None) -> None:
        before, self.subject, self.queue = self.queue, subject, queue
        renewed = before and queue and (before.key, before.since, before.title) == (queue.key, queue.since, queue.title)
        if not renewed:
            self.status.setText("")
        # Or else something was decided elsewhere, or the user has asked for other documents.
        if not renewed or self._seen is not self._corrections or self._scope != self._state.settings.scope:
            self.advance()
        elif queue is not before:
            self._stay()
        self._scope = self._state.settings.scope

    def _stay(self) -> None:
        """New suggestions have come. They must not change what a key does for a document that is being read."""
        if self.row is None:
            self.advance()
        elif self._advice.suggested is None and self._proposal is None and self._corrections:
            self._advice = self._advise(self._corrections, self.row)
            self._proposal = self._advice.suggested
            self._show_proposal()
            self._fetch_hints()
        self.moved.emit()

    def _advise(self, corrections: Corrections, at: int) -> Advice:
        if self.queue is None or not len(places := np.flatnonzero(self.queue.rows == at)):
            return Advice()
        return corrections.advice(self.queue, int(places[0]))

    def advance(self) -> None:
        """To the queue's first open document."""
        corrections, queue = self._corrections, self.queue
        place = corrections.next_place(queue) if corrections and queue is not None else None
        self._show(None if queue is None or place is None else int(queue.rows[place]))

    def _show(self, at: int | None, note: str | None = None) -> None:
        corrections = self._corrections
        self.row, self._seen, self._hints = at, corrections, Hints()
        self.undo.setEnabled(bool(corrections and self.queue and corrections.history[self.queue.since :]))
        self.picker.undoes = self.undo.isEnabled()
        for control in (self.keep, self.skip, self.note, self.picker.list):
            control.setEnabled(at is not None)
        if corrections and self.queue is not None and at is not None:
            self._advice = self._advise(corrections, at)
            self._show_document(corrections, at)
            self.note.setText(corrections.note(at) if note is None else note)
        else:
            self._advice = Advice()
            for part in (self.heading, self.label, self.note):
                part.setText("")
            self.votes.show_lines(())
            self._label_card.hide()
            self._set_text(_("Nothing is left to check in this queue."))
        self._proposal = self._advice.suggested
        self.picker.reset((*(self._proposal or ()), *self._advice.likely, *self._likely()))
        self._fetch_hints()
        self.moved.emit()

    @property
    def _is_blind(self) -> bool:
        """The random sample gets no hints, so that its error rate rests on the reader alone."""
        return self.queue is None or self.queue.key == spot_check.KEY

    def _likely(self) -> Names:
        analysis = self._state.analysis if self.subject == "corpus" and not self._is_blind else None
        return () if analysis is None or self.row is None else likely_classes(analysis, self.row)

    def _fetch_hints(self) -> None:
        corrections, at, suggested = self._corrections, self.row, self._advice.suggested
        settings, has_room = self._state.settings, _width(self._shown_text) <= ROOMY_TEXT
        if corrections is None or at is None or self._is_blind:
            self._fetcher.fetch(None)
            has_room = False
        else:
            self._fetcher.fetch(lambda: find_hints(corrections.corpus, at, suggested, settings, has_room))
        if has_room:
            self.similar.clear_lines()
        else:
            self.similar.show_lines(())
        self._share_room()

    def _share_room(self) -> None:
        has_context = not all(lines.isHidden() for lines in (self.votes, self.similar, self.definitions))
        self._main.setStretch(0, 2 if _width(self._shown_text) <= SHORT_TEXT else 4 if self.similar.isVisible() else 9)
        self._main.setStretch(1, 3 * has_context)

    def _show_hints(self, hints: Hints) -> None:
        self._hints, scrolled = hints, self.text.verticalScrollBar().value()
        self.similar.show_lines(hints.similar)
        self._share_room()
        if hints.for_label or hints.for_suggestion:
            self._set_text(self._shown_text, {FOR_LABEL: hints.for_label, FOR_SUGGESTION: hints.for_suggestion})
            self.text.verticalScrollBar().setValue(scrolled)
            self._show_proposal()

    def _show_document(self, corrections: Corrections, at: int) -> None:
        corpus = corrections.original
        self.picker.set_classes(corrections)
        prompt = _("Type to add or remove a class") if corpus.multi_label else _("Type to find a class")
        self.picker.setPlaceholderText(prompt if corrections.classes else _("Type the name of a new class"))
        facts = [f"{name}: {value[:200]}" for name, value in columns_of(corpus, at)]
        self.heading.setText("  ·  ".join([_("Document {id}").format(id=corpus.ids_of(np.array([at]))[0]), *facts]))
        voted = self._state.snapshot.annotations if self.subject == "annotations" else None
        votes = voted.votes_on(at) if voted else []
        self.votes.show_lines([(join_labels(labels), _voters(names)) for labels, names in votes])
        if voted and self.queue and self.queue.key == annotations.KEY:  # whose reasons spell the votes out
            self._advice = replace(self._advice, reason=voted.consensus_in_words(at))
        labelled = bool(corrections.labels(at)) or bool(corpus.labelled[at])
        self._label_card.setVisible(labelled)
        self.keep.setText(_("Keep the label  ·  Space") if labelled else _("No label  ·  Space"))
        self.keep.setVisible(labelled or corpus.multi_label)
        try:
            text = corrections.documents.text(at)
        except Refusal as refusal:
            text = refusal.cause
        if text is None:
            text = _("This corpus has no texts.")
        elif len(text) > LONGEST_TEXT:
            text = f"{text[:LONGEST_TEXT]}\n\n" + _("[{count:,} more characters]").format(
                count=len(text) - LONGEST_TEXT
            )
        self._set_text(text.rstrip() or _("(This document is empty.)"))
        self.label.setText(join_labels(corrections.labels(at)))
        was = _("Label, corrected from “{label}”").format(label=join_labels(corrections.source_labels(at)))
        self.label_title.setText(was if at in corrections.changed else _("Label"))

    def _set_text(self, text: str, marks: Marks | None = None) -> None:
        self._shown_text = text
        size = 24 if _width(text) <= SHORT_TEXT else 17
        self.text.setStyleSheet(f"QTextEdit {{ font-size: {size}px; }}")
        self.text.clear()
        airy = QTextBlockFormat()  # in pixels, since fonts differ widely in their own spacing
        airy.setLineHeight(1.55 * size, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        cursor = QTextCursor(self.text.document())
        cursor.setBlockFormat(airy)
        insert_marked(cursor, text, marks or {}, QTextCharFormat())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _with(self, name: str | None) -> Names | None:
        """The proposal, once this class is picked."""
        corrections = self._corrections
        if name is None or corrections is None or self.row is None:
            return self._proposal
        if not corrections.original.multi_label:
            return (name,)
        so_far = corrections.labels(self.row) if self._proposal is None else self._proposal
        return tuple(each for each in so_far if each != name) if name in so_far else (*so_far, name)

    def _show_proposal(self) -> None:
        proposal = self._with(self.picker.highlighted)
        suggested = proposal == self._advice.suggested
        self.proposal_title.setText(_("Suggestion") if suggested else _("Your choice"))
        self.proposal.setText("" if proposal is None else join_labels(proposal))
        for part in (self.proposal_title, self.proposal):
            part.setVisible(proposal is not None)
        _mark(self.label, FOR_LABEL if self._hints.for_label else None)
        _mark(self.proposal, FOR_SUGGESTION if suggested and self._hints.for_suggestion else None)
        self.reason.setText(self._advice.reason)
        self.reason.setVisible(bool(self._advice.reason))
        self._proposal_card.setVisible(proposal is not None or bool(self._advice.reason))
        self.accept.setEnabled(proposal is not None)
        self._show_definitions(proposal or ())

    def _show_definitions(self, proposal: Names) -> None:
        corrections, lines = self._corrections, []
        if corrections and self.row is not None:
            names = dict.fromkeys((*proposal, *corrections.labels(self.row), *self.picker.listed))
            lines = [(name, corrections.definitions[name]) for name in names if name in corrections.definitions]
        self.definitions.show_lines(lines[:MOST_DEFINED])
        self._share_room()

    def _pick(self, name: str) -> None:
        """With one label a document that settles it. With several, another Enter does."""
        corrections = self._corrections
        if corrections and corrections.original.multi_label:
            self._proposal = self._with(name)
            self.picker.reset()
        else:
            self._decide((name,))

    def _accept(self) -> None:
        if (proposal := self._with(self.picker.highlighted)) is not None:
            self._decide(proposal)

    def _keep(self) -> None:
        if (corrections := self._corrections) and self.row is not None and self.keep.isVisibleTo(self):
            self._decide(corrections.labels(self.row))

    def _decide(self, labels: Names | None) -> None:
        corrections, at = self._corrections, self.row
        if corrections is None or self.queue is None or at is None:
            return
        draft = corrections.draft(at, labels, self._state.author, self.queue.key, self.note.text())
        if self._state.record(self.subject, [draft]):
            self.status.setText(_in_words(draft))
            self.advance()
        self.picker.setFocus()

    def _undo(self) -> None:
        corrections = self._corrections
        if corrections and corrections.edits and self._state.undo(self.subject):
            if (after := self._corrections) and len(after.history) == len(corrections.history):
                self.status.setText(_("The last change to the corpus was undone."))
                self.advance()
            else:
                at, decision = corrections.history[-1]
                self.status.setText(_("Undone: {id}").format(id=decision.document.name))
                self._show(at, decision.note)
        self.picker.setFocus()

    def _scroll(self, direction: int) -> None:
        bar = self.text.verticalScrollBar()
        bar.setValue(bar.value() + direction * (bar.pageStep() * 9 // 10))


def _card(*items: QWidget, spacing: int, margin: int = 12) -> QFrame:
    return frame(column(*items, spacing=spacing, margins=(margin, min(margin, 12), margin, min(margin, 12))), "card")


def _width(text: str) -> int:
    """In letters. A Chinese character takes the room of two."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def _mark(name: QLabel, colour: str | None) -> None:
    """In the colour of the words that speak for it."""
    fill = colour and mark_colour(colour).name(QColor.NameFormat.HexArgb)
    name.setStyleSheet(f"background: {fill}; border-radius: 4px;" if fill else "")
    name.setIndent(6 if fill else 0)


def _voters(names: tuple[str, ...]) -> str:
    counted = ngettext("{count:,} vote", "{count:,} votes", len(names)).format(count=len(names))
    return join_names(names, 12) if all(names) else counted


def _in_words(decision: Decision) -> str:
    sentence = {
        "relabel": _("Recorded: “{before}” → “{after}”") if decision.document.labels else _("Recorded: “{after}”"),
        "keep": _("Recorded: “{after}” kept"),
        "skip": _("Skipped. It comes back at the end."),
    }[decision.action]
    return sentence.format(before=join_labels(decision.document.labels), after=join_labels(decision.labels))
