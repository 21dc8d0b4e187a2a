"""The Documents pane: whatever was clicked last, document by document, and what can be done with those."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QIcon, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QSplitter

import evenpoint_resources
from evenpoint.analysis.listing import Listing, find_words, has_own_models
from evenpoint.base.i18n import _, join_sentences, pgettext
from evenpoint.data.edits import Subject
from evenpoint.data.filters import words_in
from evenpoint.report.blocks import Table
from evenpoint.report.documents import documents_table
from evenpoint.report.numbers import shown
from evenpoint.report.writers.csv import tab_separated
from evenpoint.report.writers.text import as_latex, as_markdown
from evenpoint.review import repairs
from evenpoint.review.hints import Hints, find_hints
from evenpoint.review.labelling import queue_of
from evenpoint.review.queue import Queue
from evenpoint.review.remedies import REMEDIES
from evenpoint.review.repairs import Repair
from evenpoint_gui.review.exports import ReviewExports
from evenpoint_gui.review.hinting import HintFetcher
from evenpoint_gui.review.repair_dialogs import RelabelDialog
from evenpoint_gui.review.repairing import apply_repair
from evenpoint_gui.session.state import State
from evenpoint_gui.shell.document_table import DocumentTable
from evenpoint_gui.widgets.controls import (
    ElidedLabel,
    add_action,
    after_a_pause,
    button,
    label,
    menu_button,
    set_properties,
)
from evenpoint_gui.widgets.layouts import Panel, column, frame, row
from evenpoint_gui.widgets.marking import FOR_LABEL, FOR_SUGGESTION, FOUND, insert_marked, text_format

HEADER_HEIGHT = 38
LONGEST_SHOWN = 50_000  # characters; laying out more would stall the window


class DocumentsPane(Panel):
    """Lists the selection. Where that is a fault with a remedy, the list is the remedy's preview."""

    relabel_requested = Signal(int)  # a row of the corpus
    opened = Signal(bool)

    def __init__(self, state: State) -> None:
        super().__init__("documents")
        self._state, self._exports, self.table = state, ReviewExports(state, self), DocumentTable()
        self.rows = self.table.rows
        self._awaited = False  # whether the rows on show are about to be replaced
        self._fetcher = HintFetcher(state.hints, self._write, self)
        self.toggle = button(pgettext("pane", "Documents"), lambda: self.set_open(not self.is_open), "link")
        self.title, self.count = ElidedLabel("title"), label(role="muted")
        self._all = button(_("Show all"), lambda: state.select(None), "link")
        self.relabel, self.drop = button(_("Relabel…"), self._relabel), button(_("Drop"), self._drop)
        self.restore = button(_("Restore"), self._restore)
        self.review = button(pgettext("verb", "Review"), partial(self._line_up, state.wants_queue.emit))
        self._menu = QMenu(self)
        self.export = menu_button(_("Export"), self._menu)
        self._buttons = (self.relabel, self.drop, self.restore, self.review, self.export)
        self.search = set_properties(
            QLineEdit(placeholderText=_("Search this list"), clearButtonEnabled=True), maximumWidth=180
        )
        self.search.setAccessibleName(self.search.placeholderText())
        self.remedy, self.apply = ElidedLabel(), button("", self._apply_remedy, "primary")
        self.reader = set_properties(QPlainTextEdit(readOnly=True, tabChangesFocus=True), minimumWidth=200)
        self.reader.setAccessibleName(_("The whole text"))
        self.reader.document().setDocumentMargin(8)
        self._arrange()
        self._add_actions()

        self._searcher = after_a_pause(
            self, 250, lambda: self.set_open(self.is_open or bool(self.search.text())), self.search.textChanged
        )
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self.refresh)
        self.table.selectionModel().currentRowChanged.connect(self._read)
        self.table.selectionModel().selectionChanged.connect(self._show_count)
        state.selected.connect(self._on_selection)
        state.worker.cancelled.connect(self._on_cancel)
        for signal in (state.changed, state.focus_changed):
            signal.connect(self.refresh)
        self.set_open(False)

    def _arrange(self) -> None:
        heading = self.toggle, self.title, self.count, self._all, *self._buttons, self.search
        header = frame(row(*heading, margins=(10, 0, 12, 0), grows=self.title))
        header.setFixedHeight(HEADER_HEIGHT)
        self._remedy_bar = frame(row(self.remedy, self.apply, margins=(16, 3, 12, 4), grows=self.remedy), "banner")
        self._body = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._body.addWidget(self.table)
        self._body.addWidget(self.reader)
        self._body.setSizes([780, 280])
        self.setLayout(column(header, self._remedy_bar, self._body, spacing=0, grows=self._body))

    def _add_actions(self) -> None:
        add = partial(add_action, self.table)
        add(_("Relabel…"), self._relabel, "F2")
        add(_("Drop"), self._drop, QKeySequence.StandardKey.Delete)
        add(_("Select all"), self.table.selectAll, QKeySequence.StandardKey.SelectAll)
        self.table.addAction("").setSeparator(True)
        exports = [
            add(_("Save as a table…"), self._save),
            add(_("Hand out as workbooks…"), partial(self._line_up, self._exports.deal)),
            add(_("Copy the list"), partial(self._copy, tab_separated), QKeySequence.StandardKey.Copy),
            add(_("Copy as Markdown"), partial(self._copy, as_markdown)),
            add(_("Copy as LaTeX"), partial(self._copy, as_latex)),
        ]
        self._menu.addActions(exports)

    @property
    def is_open(self) -> bool:
        return not self._body.isHidden()

    def set_open(self, wanted: bool) -> None:
        self._body.setVisible(wanted)
        self._remedy_bar.hide()
        self.toggle.setIcon(QIcon(str(evenpoint_resources.path("icons", "down.svg" if wanted else "right.svg"))))
        self.setMaximumHeight(16_000 if wanted else HEADER_HEIGHT)
        for widget in (self.count, *self._buttons):
            widget.setVisible(wanted)
        self._show_count()
        self.opened.emit(wanted)
        self.refresh()

    def refresh(self) -> None:
        state = self._state
        analysis, selection, corrections = state.analysis, state.selection, state.snapshot.corrections()
        everything = _("All evaluated") if analysis and has_own_models(analysis.loaded) else _("All documents")
        self.title.setText(selection.title if selection else everything if self.is_open else "")
        self._all.setVisible(selection is not None and self.is_open)
        if analysis is None or corrections is None or not self.is_open:
            return
        model, query, (field, descending) = state.model, self.search.text().strip(), self.table.sorting

        def work() -> tuple[Listing, Repair | None]:
            listing, repair = Listing.of(analysis.evaluation, selection, model, analysis.documents), None
            if selection and selection.remedy:
                repair = REMEDIES[selection.remedy].prepare(corrections)
                listing = replace(listing, corpus=corrections.corpus)
                listing = listing.previewing(repair.rows, corrections.then(repair.edits).corpus)
            listing = listing.matching(query) if query else listing
            return listing.sorted_by(field, descending) if field in listing.all_fields else listing, repair

        self._awaited = True
        words = [query, *words_in(analysis.settings.where)]
        state.worker.submit("documents", work, lambda made: self._show(*made, words))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc ends a search, and then closes the pane."""
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.search.text():
            self.search.clear()
        else:
            self.toggle.setFocus()
            self.set_open(False)

    def _on_selection(self) -> None:
        self.search.clear()  # an old search would hide most of what was clicked
        self._searcher.stop()
        self.table.clearSelection()
        self.set_open(self.is_open or self._state.selection is not None)

    def _on_cancel(self) -> None:
        if self._awaited:  # the rows from before must not pass for those that the title names
            self.rows.show(None)
            self._show_count()
            self._remedy_bar.hide()
            self._fetcher.fetch(None)
            self.reader.setPlainText(_("Cancelled."))

    def _show(self, listing: Listing, repair: Repair | None, words: Sequence[str]) -> None:
        self._awaited, selection = False, self._state.selection
        self.table.show_listing(listing, words)
        if repair and selection and selection.remedy and len(listing) and self.is_open:
            remedy = REMEDIES[selection.remedy]
            summary = repair.summary if repair.edits else _("This would change nothing.")
            self.remedy.setText(join_sentences([summary, remedy.rule and _(remedy.rule)]))
            self.apply.setText(_(remedy.title))
            self.apply.setEnabled(bool(repair.edits))
            self._remedy_bar.show()
        else:
            self._remedy_bar.hide()
        self._show_count()
        self._read()

    def _show_count(self) -> None:
        listing, rows = self.rows.listing, self.table.selected_rows()
        selected, dropped = len(rows), listing is not None and listing.are_dropped(rows)
        several = _("{selected:,} of {count:,} selected").format(selected=selected, count=len(listing or ()))
        self.count.setText("" if listing is None else several if selected > 1 else shown(len(listing), "count"))
        for each in self._buttons:
            each.setEnabled(bool(selected and not dropped if each in (self.relabel, self.drop) else listing))
        self.drop.setVisible(self.is_open and not dropped)
        self.restore.setVisible(self.is_open and dropped)

    def _read(self) -> None:
        """Where the model errs, the words that speak for each side are marked once they are known."""
        listing, index = self.rows.listing, self.table.currentIndex().row()
        self._write(Hints())
        find = None
        if listing and index >= 0 and listing.is_wrong(index):
            row, predicted = int(listing.rows[index]), listing.predicted_classes(index) or ()
            find = partial(find_hints, listing.corpus, row, predicted, self._state.settings, with_similar=False)
        self._fetcher.fetch(find)

    def _write(self, hints: Hints) -> None:
        listing, index, words = self.rows.listing, self.table.currentIndex().row(), self.rows.words
        self.reader.clear()
        cursor, aside, plain = self.reader.textCursor(), text_format("muted", 12), text_format("text", 13)
        if not listing or index < 0:
            cursor.insertText(_("No documents."), aside)
            return
        text = self.rows.text(index) if "text" in self.rows.fields else _("This corpus has no texts.")
        text = text[:LONGEST_SHOWN].rstrip() + " …" * (len(text) > LONGEST_SHOWN)
        marks = {FOUND: find_words(text, words), FOR_LABEL: hints.for_label, FOR_SUGGESTION: hints.for_suggestion}
        insert_marked(cursor, text, marks, plain)
        facts = [
            (_("Id"), listing.id(index), ""),
            (_("Gold"), listing.gold(index), FOR_LABEL),
            *(
                (model.title, listing.predicted(index, model), FOR_SUGGESTION if model is listing.model else "")
                for model in listing.evaluation.models
            ),
            *((name, listing.column(index, name)[:1000], "") for name in listing.columns),
        ]
        cursor.insertText("\n", aside)
        for name, value, colour in (fact for fact in facts if fact[1]):
            cursor.insertText(f"\n{name}: ", aside)
            own = {colour: [(0, len(value))]} if marks.get(colour) else {FOUND: find_words(value, words)}
            insert_marked(cursor, value, own, aside)
        if answer := listing.answer(index):
            cursor.insertText(f"\n\n{_('Answer')}\n", aside)
            cursor.insertText(answer[:LONGEST_SHOWN].strip(), plain)
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)

    def _relabel(self) -> None:
        if len(rows := self.table.selected_rows()) > 1:
            RelabelDialog(self._state, rows, self.window()).open()
        elif len(rows):
            self.relabel_requested.emit(int(rows[0]))

    def _drop(self) -> None:
        if len(rows := self.table.selected_rows()):
            apply_repair(self._state, self, partial(repairs.drop, rows=rows))

    def _restore(self) -> None:
        apply_repair(self._state, self, partial(repairs.restore, rows=self.table.selected_rows()))

    def _apply_remedy(self) -> None:
        if (selection := self._state.selection) and selection.remedy:
            apply_repair(self._state, self, REMEDIES[selection.remedy].prepare)
            self._state.select(None)
            self.set_open(False)

    def _line_up(self, then: Callable[[Subject, Queue], object]) -> None:
        state, title = self._state, " · ".join(filter(None, (self.title.text(), self.search.text().strip())))
        if (listing := self.rows.listing) and (corrections := state.snapshot.corrections()) and state.analysis:
            work = partial(queue_of, listing.rows, title, corrections, state.analysis)
            state.worker.submit("line up", work, partial(then, "corpus"))

    def _save(self) -> None:
        if self.rows.listing:
            self._exports.documents(self.rows.listing)

    def _copy(self, written: Callable[[Table], str]) -> None:
        if listing := self.rows.listing:
            self._state.worker.submit(
                "copy", lambda: written(documents_table(listing)), QGuiApplication.clipboard().setText
            )
