"""The dialog: what stands in the way at the top, the files on the left, and the chosen file in the middle."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QProgressBar, QPushButton, QWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.inspection import (
    FileView,
    Inspection,
    inspect,
    with_added,
    with_corpus,
    with_reading,
    without_file,
)
from evenpoint.joining.questions import hint_for, replies_to
from evenpoint.report.sections.appendix import join_in_words
from evenpoint_gui.importing.file_pane import FilePane
from evenpoint_gui.importing.join_pane import JoinPane
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import ElidedLabel, button, label, name_list, set_look, tooltip
from evenpoint_gui.widgets.dialogs import Dialog, ask_for_files
from evenpoint_gui.widgets.layouts import STRETCH, column, empty_layout, frame, row


class ImportDialog(Dialog):
    """Shows how the files are read and asks what is unclear. When it is accepted, `inputs` load without a question."""

    def __init__(self, inputs: Inputs, refusal: Refusal | None, state: State, parent: QWidget | None) -> None:
        super().__init__(parent, _("How the files are read"))
        self.inputs, self._state = inputs, state
        self._found = Inspection({}, refusal)
        self.cause, self.hint = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.cause.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.replies: list[QPushButton] = []
        self._reply_row = row()
        words = column(self.cause, self.hint, spacing=2)
        self._banner = frame(row(words, self._reply_row, spacing=16, margins=(14, 10, 14, 10), grows=words), "card")

        self.files = name_list(_("Files"))
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = button(_("Add files…"), self._add, "link")
        self.remove = button(_("Remove"), lambda: self._change(without_file(self.inputs, self._file.path)), "link")
        listing = frame(column(self.files, row(self.add, STRETCH, self.remove), margins=(6, 6, 6, 6)), "card")
        listing.setFixedWidth(220)
        self.file, self.joining = FilePane(state.worker), JoinPane()
        self.joining.setFixedWidth(236)
        self.status, self._bar = ElidedLabel("muted"), QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedWidth(120)
        footer = row(self.status, self._bar, self.make_buttons(_("Open")), grows=self.status)
        body = row(listing, self.file, self.joining, spacing=16, grows=self.file)
        self.arrange(self._banner, body, footer, grows=body)
        self.resize((self.screen().availableSize() - QSize(40, 70)).boundedTo(QSize(1200, 660)))

        self.files.currentRowChanged.connect(self._show_file)
        self.file.reading_chosen.connect(
            lambda reading: self._change(with_reading(self.inputs, self._file.path, reading, self._found))
        )
        self.file.kind.chosen.connect(self._change_kind)
        self.joining.inputs_chosen.connect(self._change)
        self.finished.connect(lambda: state.worker.withdraw("import", "class list"))
        self._show(self._found)
        self._change(inputs)

    @property
    def _file(self) -> InputFile:
        return self.inputs.files[min(max(self.files.currentRow(), 0), len(self.inputs.files) - 1)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter after typing applies what was typed, and must not open the files unseen.
        if not (isinstance(self.focusWidget(), QLineEdit) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _change(self, inputs: Inputs) -> None:
        chosen = self._file.path
        moved = [file.path for file in inputs.files] != [file.path for file in self.inputs.files]
        self.inputs = self.joining.inputs = inputs
        if moved:
            self._list_files(chosen)
        self._bar.show()
        self.ok.setEnabled(False)
        work = partial(inspect, inputs, self._state.files)
        self._state.worker.submit("import", work, self._show, lambda refusal: self._show(Inspection({}, refusal)))

    def _change_kind(self, is_corpus: bool) -> None:
        if is_corpus != (self._file is self.inputs.corpus):
            self._change(with_corpus(self.inputs, self._file.path if is_corpus else None))

    def _add(self) -> None:
        self._change(with_added(self.inputs, ask_for_files(self, _("Add files")), self._found))

    def _show(self, found: Inspection) -> None:
        is_new = not self._found.files or found.question != self._found.question
        self._found = found
        self._bar.hide()
        self.ok.setEnabled(found.refusal is None)
        self._show_banner()
        self._list_files(((is_new and found.file_asked_about(self.inputs)) or self._file).path)
        self.joining.show_choices(self.inputs, found)

    def _show_banner(self) -> None:
        found = self._found
        self.cause.setText(found.headline)
        self.hint.setText(hint_for(found.question) or found.summary)
        self.hint.setVisible(bool(self.hint.text()))
        set_look(self._banner, "emphasised", found.refusal is not None)
        empty_layout(self._reply_row)
        elided, middle = self.fontMetrics().elidedText, Qt.TextElideMode.ElideMiddle
        self.replies = [
            button(elided(title, middle, 190).replace("&", "&&"), partial(self._change, inputs))
            for title, inputs in replies_to(self.inputs, found).items()
        ]
        for reply in self.replies:
            self._reply_row.addWidget(reply, alignment=Qt.AlignmentFlag.AlignVCenter)
            reply.show()

    def _list_files(self, chosen: Path) -> None:
        with QSignalBlocker(self.files):
            self.files.clear()
            for file in self.inputs.files:
                entry = _entry(file, file is self.inputs.corpus, self._found.files.get(file.path))
                item = QListWidgetItem(self.files)
                item.setData(Qt.ItemDataRole.AccessibleTextRole, file.path.name)
                item.setToolTip(tooltip(str(file.path)))
                item.setSizeHint(QSize(0, entry.sizeHint().height() + 10))
                self.files.setItemWidget(item, entry)
            self.files.setCurrentRow(next((at for at, file in enumerate(self.inputs.files) if file.path == chosen), 0))
        self.remove.setEnabled(len(self.inputs.files) > 1)
        self._show_file()

    def _show_file(self) -> None:
        file, found = self._file, self._found
        view = found.files.get(file.path, FileView())
        sheets = view.sheets or (found.choices("sheet") if file == found.file_asked_about(self.inputs) else ())
        self.file.show_file(file.reading, view, file is self.inputs.corpus, found, sheets)
        self.status.setText(" · ".join(filter(None, (view.source.format if view.source else "", str(file.path)))))


def _joined(view: FileView) -> str:
    if view.join:
        return join_in_words(view.join)
    return ngettext("{count:,} row", "{count:,} rows", view.rows).format(count=view.rows) if view.source else ""


def _entry(file: InputFile, is_corpus: bool, view: FileView | None) -> QWidget:
    kind = label(_("CORPUS") if is_corpus else _("PREDICTIONS"), "caption")
    state = ElidedLabel("aside", "…" if view is None else _joined(view) or _("Not read"))
    entry = frame(column(kind, ElidedLabel("title", file.path.name), state, spacing=1, margins=(4, 1, 4, 1)))
    entry.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return entry
