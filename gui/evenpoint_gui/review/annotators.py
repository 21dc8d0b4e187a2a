"""What can be done with annotations in the window: open them, say how to read them, and export what follows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import InputFile
from evenpoint.report.sections.scorecards import unsettled_in_words
from evenpoint.report.writers.corpus_copy import write_corpus
from evenpoint.report.writers.feedback import write_feedback
from evenpoint.review.scorecards import Scorecards
from evenpoint_gui.review.annotation_dialogs import ColumnsDialog, OrderDialog, Reply
from evenpoint_gui.review.exports import corpus_kinds
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import make_action
from evenpoint_gui.widgets.dialogs import (
    ask_for_files,
    ask_for_folder,
    ask_where_to_save,
    ask_which,
    choose,
    inform,
    tell,
)

Files = Sequence[InputFile]


class AnnotatorActions(QObject):
    """The actions on annotations. Made here, and placed in the menus and on the Agreement tab."""

    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self.open = make_action(self, _("Open a&nnotations…"), self._open)
        self.columns = make_action(self, _("Choose columns…"), self._choose_columns)
        self.checks = make_action(self, _("Add answers to check questions…"), self._add_checks)
        self.no_checks = make_action(self, _("Remove the check questions"), lambda: self._change(truth=None))
        self.ordered = make_action(self, _("The classes are a scale"), self._toggle_order)
        self.ordered.setCheckable(True)
        self.final = make_action(self, _("Export the annotators' final corpus…"), self._export_final)
        self.feedback = make_action(self, _("Export feedback for each annotator…"), self._export_feedback)
        state.edited.connect(self._update)
        self._update()

    def read(self, files: Files, options: AnnotationOptions | None = None) -> None:
        """Open these files, and ask whatever is unclear about them."""
        options = options or AnnotationOptions()
        self._state.open_annotations(files, options, partial(self._ask, files, options))

    def scorecards(self) -> Scorecards | None:
        """Of the open annotations. Its figures are computed when they are asked for."""
        snapshot = self._state.snapshot
        annotations, corrections = snapshot.annotations, snapshot.corrections("annotations")
        return snapshot.cache(Scorecards, annotations, corrections) if annotations else None

    def _update(self) -> None:
        annotations, options = self._state.snapshot.annotations, self._state.snapshot.setup.annotation_options
        self.columns.setVisible(bool(annotations and annotations.columns))
        self.checks.setVisible(bool(annotations and not options.truth))
        self.no_checks.setVisible(bool(annotations and options.truth))
        self.ordered.setVisible(bool(annotations and not annotations.multi_label))
        self.ordered.setChecked(options.ordered)
        self.final.setEnabled(annotations is not None)
        self.feedback.setEnabled(bool(annotations and annotations.annotators))

    def _open(self) -> None:
        if paths := ask_for_files(self._window, _("Open annotations: one file, or a file per annotator")):
            self.read([InputFile(path) for path in paths])

    def _change(self, **options: Any) -> None:
        setup = self._state.snapshot.setup
        self.read(setup.annotations, replace(setup.annotation_options, **options))

    def _add_checks(self) -> None:
        if paths := ask_for_files(self._window, _("Open the answers to check questions: ids or texts, and labels")):
            self._change(truth=InputFile(paths[0]))

    def _toggle_order(self) -> None:
        setup = self._state.snapshot.setup
        self._update()  # the tick follows once the files have been read
        ordered = not setup.annotation_options.ordered
        self._read_with(setup.annotations, replace(setup.annotation_options, ordered=ordered), {"classes": ()})

    def _choose_columns(self) -> None:
        setup, annotations = self._state.snapshot.setup, self._state.snapshot.annotations
        if annotations:
            replied = partial(self._read_with, setup.annotations, setup.annotation_options)
            name, columns = setup.annotations[0].path.name, annotations.columns
            ColumnsDialog(self._window, name, columns, replied, annotations.annotators, annotations.row_roles).open()

    def _ask(self, files: Files, options: AnnotationOptions, refusal: Refusal) -> None:
        question, window = refusal.question, self._window
        if not (question and (path := question.path)):
            tell(window, refusal.cause)
            return
        choices, replied = question.choices, partial(self._read_with, files, options)

        def ask_for_join() -> None:
            text = _("If each file numbers its own rows, the documents can be matched on their text.")
            ways = {"text": _("Match on text"), "id": _("Trust the ids"), "stay": _("Cancel")}
            if (join := choose(window, f"{refusal.cause}\n\n{text}", **ways)) != "stay":
                self.read(files, replace(options, join="text" if join == "text" else "id"))

        def ask_for_one() -> None:
            if (choice := ask_which(window, refusal.cause, choices)) is not None:
                replied({question.option: choice}, path)

        prompts: dict[str, Callable[[], object]] = {
            "predicted": lambda: ColumnsDialog(window, path.name, choices, replied, least=1 if files[1:] else 2).open(),
            "classes": lambda: OrderDialog(window, choices, replied).open(),
            "join": ask_for_join,
            **dict.fromkeys(("encoding", "sheet", "id", "gold"), ask_for_one),
        }
        prompts.get(question.option, partial(tell, window, refusal.cause))()

    def _read_with(self, files: Files, options: AnnotationOptions, reply: Reply, only: Path | None = None) -> None:
        """An answer about columns or classes holds for all the annotators' files."""
        truth = with_reply(options.truth, reply, only) if options.truth and only else options.truth
        self.read([with_reply(file, reply, only) for file in files], replace(options, truth=truth))

    def _export_final(self) -> None:
        if cards := self.scorecards():
            name = _("{name}-final").format(name=cards.annotations.name)
            if path := ask_where_to_save(self._window, name, corpus_kinds()):
                self._state.export(path, partial(_write_final, cards), partial(inform, self._window))

    def _export_feedback(self) -> None:
        if (cards := self.scorecards()) and (folder := ask_for_folder(self._window, _("A folder for the workbooks"))):
            self._state.export(folder, partial(write_feedback, cards), partial(self._report_feedback, folder))

    def _report_feedback(self, folder: Path, files: list[Path]) -> None:
        text = ngettext(
            "{count:,} workbook was written to {folder}.", "{count:,} workbooks were written to {folder}.", len(files)
        )
        inform(self._window, text.format(count=len(files), folder=folder))


def with_reply(file: InputFile, reply: Reply, only: Path | None) -> InputFile:
    """Read as the answer says, unless that is `only` about another file."""
    return replace(file, reading=replace(file.reading, **reply)) if only in (None, file.path) else file


def _write_final(cards: Scorecards, path: Path, sources: list[Path]) -> str:
    """Returns what to tell the user."""
    write_corpus(cards.annotations.gold(cards.corrections), path, sources)
    return "\n\n".join((_("{file} was written.").format(file=path), unsettled_in_words(cards))).strip()
