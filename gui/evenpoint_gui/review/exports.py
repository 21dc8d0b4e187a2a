"""Exports for whoever takes the work over, and the answers that come back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QMessageBox, QWidget

from evenpoint.base.i18n import _, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Subject
from evenpoint.report.blocks import Column, Paragraph, Table
from evenpoint.report.writers.corpus_copy import changes, write_corpus, write_table
from evenpoint.report.writers.queue_workbook import write_queue
from evenpoint.review.queue import Queue
from evenpoint.review.returned_workbook import ReturnedWorkbook, read_returned_workbook
from evenpoint_gui.session.state import State
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets.controls import STRETCH, button, column, row, tell
from evenpoint_gui.widgets.dialogs import ask_for_files, ask_where_to_save

USUAL_BATCH, LARGEST_BATCH = 200, 50_000


class ReviewExports:
    def __init__(self, state: State, window: QWidget) -> None:
        self._state, self._window = state, window
        self.current: tuple[Subject, Queue | None] = ("corpus", None)  # what the Review tab shows

    def corpus(self) -> None:
        if corrections := self._state.snapshot.corrections():
            name = _("{name}-corrected").format(name=corrections.original.name)
            self._export_corpus(name, lambda: corrections.corpus)

    def gold(self) -> None:
        annotations, corrections = self._state.snapshot.annotations, self._state.snapshot.corrections("annotations")
        if annotations and corrections:
            ties = annotations.open_ties(corrections)
            remark = ngettext(
                "{count:,} document got no gold label, since its votes are tied. Settle it on the Review tab.",
                "{count:,} documents got no gold label, since their votes are tied. Settle them on the Review tab.",
                ties,
            )
            name = _("{name}-gold").format(name=annotations.name)
            self._export_corpus(name, partial(annotations.gold, corrections), remark.format(count=ties) if ties else "")

    def changes(self) -> None:
        if corrections := self._state.snapshot.corrections(self._subject):
            name = _("{name}-changes").format(name=corrections.original.name)
            kinds = {".xlsx": _("Excel workbook"), ".csv": "CSV"}
            self._export(name, kinds, lambda path, sources: write_table(changes(corrections), path, sources))

    def queue(self) -> None:
        subject, queue = self.current
        if not (queue and (corrections := self._state.snapshot.corrections(subject))):
            return
        left = min(len(queue) - corrections.count_decided(queue.rows), LARGEST_BATCH)
        if not left:
            tell(self._window, _("Nothing is left to check in this queue."), QMessageBox.Icon.Information)
            return
        prompt = _("How many documents should the workbook hold?")
        most, given = QInputDialog.getInt(self._window, "Evenpoint", prompt, min(left, USUAL_BATCH), 1, left)
        if given:
            name = _("{name}-to-check").format(name=corrections.original.name)
            self._export(name, {".xlsx": _("Excel workbook")}, partial(write_queue, queue, corrections, most))

    def answers(self) -> None:
        if paths := ask_for_files(self._window, _("Import a filled-in workbook")):
            self.import_answers(paths)

    def import_answers(self, paths: list[Path]) -> None:
        """One after another, so that each is checked against those before it."""
        state, subject = self._state, self._subject
        if not (paths and (corrections := state.snapshot.corrections(subject))):
            return

        def done(answers: ReturnedWorkbook) -> None:
            if state.snapshot.corrections(subject) is not corrections:  # something was decided meanwhile
                self.import_answers(paths)
            elif not answers.fresh or state.record(subject, [decision for _row, decision in answers.fresh]):
                self._show_answers(paths[0], subject, answers)
                self.import_answers(paths[1:])

        state.worker.submit("answers", partial(read_returned_workbook, paths[0], corrections), done)

    @property
    def _subject(self) -> Subject:
        return self.current[0] if self._state.original else "annotations"

    def _export_corpus(self, name: str, corpus: Callable[[], Corpus], remark: str = "") -> None:
        kinds = {".xlsx": _("Excel workbook"), ".jsonl": "JSON Lines", ".csv": "CSV"}
        self._export(name, kinds, lambda path, sources: write_corpus(corpus(), path, sources), remark)

    def _export(
        self, name: str, kinds: dict[str, str], write: Callable[[Path, list[Path]], object], remark: str = ""
    ) -> None:
        state = self._state
        if path := ask_where_to_save(self._window, name, kinds):
            text = "\n\n".join((_("{file} was written.").format(file=path), remark)).strip()
            state.worker.submit(
                ("hand over", path),
                partial(write, path, state.sources),
                lambda _result: tell(self._window, text, QMessageBox.Icon.Information),
            )

    def _show_answers(self, path: Path, subject: Subject, answers: ReturnedWorkbook) -> None:
        state, problems = self._state, answers.problems
        summary = _("From {file}: {fresh:,} taken over, {repeated:,} already known, {left:,} not taken over.").format(
            file=path.name, fresh=len(answers.fresh), repeated=answers.repeated, left=len(problems)
        )
        if not problems:
            tell(self._window, summary, QMessageBox.Icon.Information)
            return
        columns = [
            Column(_("Document"), [problem.document for problem in problems], "text"),
            Column(_("Row"), np.array([problem.line for problem in problems]), "count"),
            Column(_("Answer"), [problem.answer for problem in problems], "text"),
            Column(_("Why not"), [problem.cause for problem in problems], "text"),
        ]
        dialog = QDialog(self._window)
        dialog.setWindowTitle(_("Imported answers"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        page = Page(state)
        page.show_blocks([Paragraph("summary", summary, "lead"), Table("problems", _("Not taken over"), columns)])

        def settle() -> None:
            dialog.accept()
            if corrections := state.snapshot.corrections(subject):
                state.wants_queue.emit(subject, answers.conflict_queue(len(corrections.history)))

        buttons = [button(_("Settle the conflicts"), settle, "primary")] if answers.conflicts else []
        buttons.append(button(_("Close"), dialog.reject))
        dialog.setLayout(column(page, row(STRETCH, *buttons, margins=(16, 0, 16, 12)), margins=(0, 8, 0, 0)))
        dialog.resize(860, 440)
        buttons[0].setFocus()
        dialog.open()
