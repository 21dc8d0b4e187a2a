"""The dialog: what stands in the way at the top, the files on the left, and the chosen file in the middle."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QListWidgetItem,
    QProgressBar,
    QPushButton,
    QWidget,
)

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import N_, _, ngettext
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.joining.inspection import (
    FileView,
    Inspection,
    inspect,
    with_corpus,
    with_layout,
    with_reading,
    without_file,
)
from evenpoint.joining.loading import ReadFiles
from evenpoint_gui.importing.file_pane import FilePane
from evenpoint_gui.importing.join_pane import MISSING, JoinPane
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    label,
    name_list,
    row,
    set_properties,
    tooltip,
)
from evenpoint_gui.widgets.dialogs import ask_for_files

_JOINED = {
    "id": N_("{joined:,} of {wanted:,} joined on id"),
    "text": N_("{joined:,} of {wanted:,} joined on text"),
    "row": N_("{joined:,} of {wanted:,} joined by row"),
    "same file": N_("{joined:,} with gold labels"),
}
# What to do about each question.
_HINTS = {
    "gold": N_("Choose “Gold label” above the column that holds them, or add the corpus."),
    "predicted": N_("Choose “Prediction” or “Score” above the column that holds them."),
    "score": N_("Above each such column, choose “Score” or “Not used”."),
    "classes": N_("Choose each column's class, or list the class names under the table."),
    "mapping": N_("Choose each label's class on the right, or list the class names under the table."),
    "encoding": N_("Choose another encoding until the rows read properly."),
    "sheet": N_("Which sheet holds the documents?"),
    "positive": N_("Which class does a high score stand for?"),
    "missing": N_("What should become of them?"),
    "splits": N_("Which split are the predictions for?"),
    "join": N_("Check the columns' roles, or join in another way."),
    "by": N_("If the rows are several runs, choose their column. If the column holds no ids, change its role."),
}
_MOST_ANSWERS = 4  # more are left to the drop-downs


class ImportDialog(QDialog):
    """When it is accepted, `inputs` load without a question."""

    def __init__(
        self,
        inputs: Inputs,
        refusal: Refusal | None,
        worker: Worker,
        parent: QWidget | None = None,
        read: ReadFiles | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("How the files are read"))
        self.inputs, self._worker, self._read = inputs, worker, read or ReadFiles()
        self._found = Inspection({}, refusal)
        self._asked: Question | None = None
        self.cause, self.hint = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.cause.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.answers: list[QPushButton] = []
        self._answer_row = row()
        self._banner = set_properties(QFrame(), objectName="card")
        words = column(self.cause, self.hint, spacing=2)
        self._banner.setLayout(banner := row(words, self._answer_row, spacing=16, margins=(14, 10, 14, 10)))
        banner.setStretch(0, 1)

        self.files = name_list(_("Files"))
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = button(_("Add files…"), self._add, "link")
        self.remove = button(_("Remove"), lambda: self._change(without_file(self.inputs, self._file.path)), "link")
        listing = set_properties(QFrame(), objectName="card")
        listing.setFixedWidth(220)
        listing.setLayout(column(self.files, row(self.add, STRETCH, self.remove), margins=(6, 6, 6, 6)))
        self.file, self.joining = FilePane(worker), JoinPane()
        self.joining.setFixedWidth(236)
        self.status, self._bar = ElidedLabel("muted"), QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedWidth(120)
        self.open_button = button(_("Open"), self.accept, "primary")
        self.open_button.setDefault(True)
        footer = row(self.status, self._bar, button(_("Cancel"), self.reject), self.open_button)
        footer.setStretch(0, 1)
        body = row(listing, self.file, self.joining, spacing=16)
        body.setStretch(1, 1)
        self.setLayout(whole := column(self._banner, body, footer, spacing=14, margins=(16, 16, 16, 14)))
        whole.setStretch(1, 1)
        self.resize((self.screen().availableSize() - QSize(40, 70)).boundedTo(QSize(1200, 660)))

        self.files.currentRowChanged.connect(self._show_file)
        self.file.reading_chosen.connect(self._change_reading)
        self.file.kind_chosen.connect(self._change_kind)
        self.joining.inputs_chosen.connect(self._change)
        self._show(self._found)
        self._change(inputs)

    @property
    def _file(self) -> InputFile:
        return self.inputs.files[min(max(self.files.currentRow(), 0), len(self.inputs.files) - 1)]

    def done(self, result: int) -> None:
        for key in ("import", "class list"):
            self._worker.withdraw(key)
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter after typing class names applies them, and must not open the files unseen.
        if not (self.file.classes.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _change(self, inputs: Inputs) -> None:
        chosen = self._file.path
        moved = [file.path for file in inputs.files] != [file.path for file in self.inputs.files]
        self.inputs = self.joining.inputs = inputs
        if moved:
            self._list_files(chosen)
        self._bar.show()
        self.open_button.setEnabled(False)
        self._worker.submit(
            "import",
            partial(inspect, inputs, self._read),
            self._show,
            lambda refusal: self._show(Inspection({}, refusal)),
        )

    def _change_reading(self, reading: Reading) -> None:
        inputs = with_reading(self.inputs, self._file.path, reading)
        has_predictions = self._file is self.inputs.corpus and (reading.predicted or reading.score)
        self._change(with_corpus(inputs, None) if has_predictions else inputs)

    def _change_kind(self, is_corpus: bool) -> None:
        if is_corpus != (self._file is self.inputs.corpus):
            self._change(with_corpus(self.inputs, self._file.path if is_corpus else None))

    def _add(self) -> None:
        known = {file.path for file in self.inputs.files}
        if added := tuple(InputFile(path) for path in ask_for_files(self, _("Add files")) if path not in known):
            inputs = replace(self.inputs, predictions=self.inputs.predictions + added)
            lacks_corpus = not inputs.corpus and self._asked and self._asked.option == "gold"
            self._change(with_corpus(inputs, added[0].path) if lacks_corpus else inputs)

    def _show(self, found: Inspection) -> None:
        self._found, question = found, found.refusal.question if found.refusal else None
        concerned = [
            file.path
            for file in self.inputs.files
            if question and question != self._asked and _within(question.path, file.path)
        ]
        self._asked = question
        self._bar.hide()
        self.open_button.setEnabled(found.refusal is None)
        self._show_banner()
        self._list_files(next(iter(concerned), self._file.path))
        self.joining.show_choices(self.inputs, found)

    def _show_banner(self) -> None:
        found, question = self._found, self._asked
        if found.refusal:
            cause = found.refusal.cause
            for file in self.inputs.files:  # the list says where they are
                cause = cause.replace(f"{file.path.parent}{os.sep}{file.path.name}", file.path.name)
            self.cause.setText(cause)
            self.hint.setText(_(_HINTS[question.option]) if question and question.option in _HINTS else "")
        else:
            self.cause.setText(_("Ready to open.") if found.files else _("Reading the files…"))
            self.hint.setText(_summary(found) if found.files else "")
        self.hint.setVisible(bool(self.hint.text()))
        self._banner.setProperty("emphasised", found.refusal is not None)
        self._banner.style().polish(self._banner)
        for old in self.answers:
            old.hide()
            old.deleteLater()
        self.answers = [
            button(title.replace("&", "&&"), partial(self._answer, value)) for value, title in self._answers()
        ]
        for answer in self.answers:
            self._answer_row.addWidget(answer, alignment=Qt.AlignmentFlag.AlignVCenter)
            answer.show()

    def _answers(self) -> list[tuple[str, str]]:
        question = self._asked
        if not question or question.option not in ("missing", "positive", "splits", "sheet", "by"):
            return []
        titles = MISSING if question.option == "missing" else {}
        choices = question.choices if len(question.choices) <= _MOST_ANSWERS else ()
        elided, middle = self.fontMetrics().elidedText, Qt.TextElideMode.ElideMiddle
        return [(choice, _(titles[choice]) if titles else elided(choice, middle, 140)) for choice in choices]

    def _answer(self, choice: str) -> None:
        if (question := self._asked) is None:
            return
        changes: dict[str, Any] = {question.option: (choice,) if question.option == "splits" else choice}
        if question.option == "sheet":
            file = next(file for file in self.inputs.files if _within(question.path, file.path))
            self._change(with_reading(self.inputs, file.path, with_layout(file.reading, **changes)))
        else:
            self._change(replace(self.inputs, **changes))

    def _list_files(self, chosen: Path) -> None:
        self.files.blockSignals(True)
        self.files.clear()
        for file in self.inputs.files:
            entry = _entry(file, file is self.inputs.corpus, self._found.files.get(file.path))
            item = QListWidgetItem(self.files)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, file.path.name)
            item.setToolTip(tooltip(str(file.path)))
            item.setSizeHint(QSize(0, entry.sizeHint().height() + 10))
            self.files.setItemWidget(item, entry)
        self.files.setCurrentRow(next((at for at, file in enumerate(self.inputs.files) if file.path == chosen), 0))
        self.files.blockSignals(False)
        self.remove.setEnabled(len(self.inputs.files) > 1)
        self._show_file()

    def _show_file(self) -> None:
        file, question = self._file, self._asked
        view = self._found.files.get(file.path, FileView())
        asked = (
            question.choices if question and question.option == "sheet" and _within(question.path, file.path) else ()
        )
        self.file.show_file(file.reading, view, file is self.inputs.corpus, self._found, view.sheets or asked)
        self.status.setText(
            " · ".join(filter(None, (view.source.format if view.source else "", _joined(view), str(file.path))))
        )


def _within(path: Path | None, opened: Path) -> bool:
    return path is not None and path.is_relative_to(opened)


def _joined(view: FileView) -> str:
    if view.join:
        return _(_JOINED[view.join.on]).format(joined=view.join.joined, wanted=view.join.wanted)
    return ngettext("{count:,} row", "{count:,} rows", view.rows).format(count=view.rows) if view.source else ""


def _summary(found: Inspection) -> str:
    documents, classes, models = found.documents, len(found.classes), len(found.models)
    parts = [
        ngettext("{count:,} document", "{count:,} documents", documents).format(count=documents),
        ngettext("{count:,} class", "{count:,} classes", classes).format(count=classes),
        ngettext("{count:,} model", "{count:,} models", models).format(count=models) if models else "",
    ]
    return " · ".join(filter(None, parts))


def _entry(file: InputFile, is_corpus: bool, view: FileView | None) -> QWidget:
    name, state = ElidedLabel("title"), ElidedLabel("aside")
    name.setText(file.path.name)
    state.setText("…" if view is None else _joined(view) or _("Not read"))
    entry = QWidget()
    entry.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    kind = label(_("CORPUS") if is_corpus else _("PREDICTIONS"), "caption")
    entry.setLayout(column(kind, name, state, spacing=1, margins=(4, 1, 4, 1)))
    return entry
