"""The dialog: what stands in the way at the top, the files on the left, and the chosen file in the middle."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QLineEdit,
    QListWidgetItem,
    QProgressBar,
    QPushButton,
    QWidget,
)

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
from evenpoint.joining.loading import ReadFiles
from evenpoint.joining.questions import answers_to, hint_for
from evenpoint.report.sections.appendix import join_in_words
from evenpoint_gui.importing.file_pane import FilePane
from evenpoint_gui.importing.join_pane import JoinPane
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


class ImportDialog(QDialog):
    """Shows how the files are read and asks what is unclear. When it is accepted, `inputs` load without a question."""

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
        self.file.reading_chosen.connect(
            lambda reading: self._change(with_reading(self.inputs, self._file.path, reading, self._found))
        )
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
        self.open_button.setEnabled(False)
        self._worker.submit(
            "import",
            partial(inspect, inputs, self._read),
            self._show,
            lambda refusal: self._show(Inspection({}, refusal)),
        )

    def _change_kind(self, is_corpus: bool) -> None:
        if is_corpus != (self._file is self.inputs.corpus):
            self._change(with_corpus(self.inputs, self._file.path if is_corpus else None))

    def _add(self) -> None:
        self._change(with_added(self.inputs, ask_for_files(self, _("Add files")), self._found))

    def _show(self, found: Inspection) -> None:
        is_new = not self._found.files or found.question != self._found.question
        self._found = found
        self._bar.hide()
        self.open_button.setEnabled(found.refusal is None)
        self._show_banner()
        self._list_files(((is_new and found.file_asked_about(self.inputs)) or self._file).path)
        self.joining.show_choices(self.inputs, found)

    def _show_banner(self) -> None:
        found = self._found
        self.cause.setText(found.headline)
        self.hint.setText(hint_for(found.question) or found.summary)
        self.hint.setVisible(bool(self.hint.text()))
        self._banner.setProperty("emphasised", found.refusal is not None)
        self._banner.style().polish(self._banner)
        for old in self.answers:
            old.hide()
            old.deleteLater()
        elided, middle = self.fontMetrics().elidedText, Qt.TextElideMode.ElideMiddle
        self.answers = [
            button(elided(title, middle, 190).replace("&", "&&"), partial(self._change, inputs))
            for title, inputs in answers_to(self.inputs, found).items()
        ]
        for answer in self.answers:
            self._answer_row.addWidget(answer, alignment=Qt.AlignmentFlag.AlignVCenter)
            answer.show()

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
    name, state = ElidedLabel("title"), ElidedLabel("aside")
    name.setText(file.path.name)
    state.setText("…" if view is None else _joined(view) or _("Not read"))
    entry = QWidget()
    entry.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    kind = label(_("CORPUS") if is_corpus else _("PREDICTIONS"), "caption")
    entry.setLayout(column(kind, name, state, spacing=1, margins=(4, 1, 4, 1)))
    return entry
