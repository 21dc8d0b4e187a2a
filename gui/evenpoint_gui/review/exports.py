"""Exports for whoever takes the work over, and the answers that come back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from evenpoint.analysis.listing import Listing
from evenpoint.base.i18n import _
from evenpoint.data.edits import Subject
from evenpoint.report.blocks import Column, Paragraph, Table
from evenpoint.report.changes import changes_table
from evenpoint.report.documents import predictions_table
from evenpoint.report.writers.corpus_copy import CorpusCopy, prepare_copy, write_corpus, write_table
from evenpoint.report.writers.queue_workbook import deal_queue, usual_batch, write_queue
from evenpoint.review.queue import Queue
from evenpoint.review.returned_workbook import ReturnedWorkbook, read_returned_workbook
from evenpoint_gui.review.dealing import DealDialog
from evenpoint_gui.session.state import State, Write
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets.controls import button
from evenpoint_gui.widgets.dialogs import Dialog, ask_for_files, ask_where_to_save, confirmed, inform
from evenpoint_gui.widgets.layouts import STRETCH, column, row

LARGEST_BATCH = 50_000


def corpus_kinds() -> dict[str, str]:
    return {".xlsx": _("Excel workbook"), ".jsonl": "JSON Lines", ".csv": "CSV"}


class ReviewExports:
    """The actions of the menu for exporting and importing."""

    def __init__(self, state: State, window: QWidget) -> None:
        self._state, self._window = state, window
        self.current: tuple[Subject, Queue | None] = ("corpus", None)  # what the Review tab shows

    def corpus(self) -> None:
        """In the source's own format, after saying what that cannot keep."""
        if not (corrections := self._state.snapshot.corrections()):
            return
        source, reading = corrections.original, self._state.snapshot.reading

        def save(copy: CorpusCopy) -> None:
            question = "\n\n".join([*copy.losses, _("Save the copy all the same?")])
            if not copy.losses or confirmed(self._window, question):
                kinds = {copy.suffix: _("Copy of the corpus") if copy.suffix else _("Folder")}
                self._export(_("{name}-corrected").format(name=source.name), kinds, copy.save)

        self._state.worker.submit("copy", lambda: prepare_copy(source, corrections.corpus, reading), save)

    def plain_corpus(self) -> None:
        if corrections := self._state.snapshot.corrections():
            name = _("{name}-corrected").format(name=corrections.original.name)
            self._export(name, corpus_kinds(), lambda path, sources: write_corpus(corrections.corpus, path, sources))

    def documents(self, listing: Listing) -> None:
        """Any list, with the predictions of the models that are shown."""
        hidden = self._state.settings.hidden_models
        models = [model for model in listing.evaluation.models if model.name not in hidden]
        self._export_table(_("documents"), partial(predictions_table, listing.evaluation, models, listing))

    def changes(self) -> None:
        if corrections := self._state.snapshot.corrections(self._subject):
            name = _("{name}-changes").format(name=corrections.original.name)
            self._export_table(name, partial(changes_table, corrections))

    def deal(self, subject: Subject, queue: Queue | None) -> None:
        if not (queue and (corrections := self._state.snapshot.corrections(subject))):
            return
        left = min(len(queue) - corrections.count_decided(queue.rows, queue.since), LARGEST_BATCH)
        if not left:
            inform(self._window, _("Nothing is left to check in this queue."))
            return
        dialog = DealDialog(self._window, left, usual_batch(queue, corrections))
        name = _("{name}-to-check").format(name=corrections.original.name)

        def save() -> None:
            most, people, overlap = dialog.count.value(), dialog.people, dialog.overlap.value()
            if people:
                self._export(name, {"": _("Folder")}, partial(deal_queue, queue, corrections, most, people, overlap))
            else:
                self._export(name, {".xlsx": _("Excel workbook")}, partial(write_queue, queue, corrections, most))

        dialog.accepted.connect(save)
        dialog.open()

    def take_back(self) -> None:
        if paths := ask_for_files(self._window, _("Import a filled-in workbook")):
            self.import_workbooks(paths)

    def import_workbooks(self, paths: list[Path]) -> None:
        """One after another, so that each is checked against those before it."""
        state, subject = self._state, self._subject
        if not (paths and (corrections := state.snapshot.corrections(subject))):
            return

        def done(returned: ReturnedWorkbook) -> None:
            if state.snapshot.corrections(subject) is not corrections:  # something was decided meanwhile
                self.import_workbooks(paths)
            elif not returned.fresh or state.record(subject, [decision for _row, decision in returned.fresh]):
                self._show_returned(paths[0], subject, returned)
                self.import_workbooks(paths[1:])

        state.worker.submit("answers", partial(read_returned_workbook, paths[0], corrections), done)

    @property
    def _subject(self) -> Subject:
        return self.current[0] if self._state.original else "annotations"

    def _export_table(self, name: str, table: Callable[[], Table]) -> None:
        kinds = {".xlsx": _("Excel workbook"), ".csv": "CSV"}
        self._export(name, kinds, lambda path, sources: write_table(table(), path, sources))

    def _export(self, name: str, kinds: dict[str, str], write: Write) -> None:
        if path := ask_where_to_save(self._window, name, kinds):
            text = _("{file} was written.").format(file=path)
            self._state.export(path, write, lambda _written: inform(self._window, text))

    def _show_returned(self, path: Path, subject: Subject, returned: ReturnedWorkbook) -> None:
        state, problems = self._state, returned.problems
        summary = _("From {file}: {fresh:,} taken over, {repeated:,} already known, {left:,} not taken over.").format(
            file=path.name, fresh=len(returned.fresh), repeated=returned.repeated, left=len(problems)
        )
        if not problems:
            inform(self._window, summary)
            return
        columns = [
            Column(_("Document"), [problem.document for problem in problems], "text"),
            Column(_("Row"), np.array([problem.line for problem in problems]), "count"),
            Column(_("Answer"), [problem.entry for problem in problems], "text"),
            Column(_("Why not"), [problem.cause for problem in problems], "text"),
        ]
        dialog = Dialog(self._window, _("Imported answers"))
        page = Page(state)
        page.show_blocks([Paragraph("summary", summary, "lead"), Table("problems", _("Not taken over"), columns)])

        def settle() -> None:
            dialog.accept()
            if corrections := state.snapshot.corrections(subject):
                state.wants_queue.emit(subject, returned.conflict_queue(len(corrections.history)))

        buttons = [button(_("Settle the conflicts"), settle, "primary")] if returned.conflicts else []
        buttons.append(button(_("Close"), dialog.reject))
        dialog.setLayout(column(page, row(STRETCH, *buttons, margins=(16, 0, 16, 12)), margins=(0, 8, 0, 0)))
        dialog.resize(860, 440)
        buttons[0].setFocus()
        dialog.open()
