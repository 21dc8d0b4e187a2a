"""The main window: the start page, or the open work."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from evenpoint.errors import Refusal
from evenpoint.i18n import _
from evenpoint.inputs import InputFile, Inputs
from evenpoint.loading import with_files
from evenpoint.report.compose import Draft
from evenpoint.sample import is_sample, sample_inputs
from evenpoint_gui import recent
from evenpoint_gui.dialogs import ask_for_files, ask_for_folder
from evenpoint_gui.export import ExportDialog
from evenpoint_gui.menus import Menus
from evenpoint_gui.start import StartPage
from evenpoint_gui.state import State
from evenpoint_gui.status import StatusBar
from evenpoint_gui.widgets import tell
from evenpoint_gui.workspace import Workspace


class Window(QMainWindow):
    language_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(windowTitle=_("Evenpoint"), acceptDrops=True)
        self.state = state = State(self)
        self.start, self.workspace, self.status = StartPage(), Workspace(state), StatusBar(state)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self.restoreGeometry(QSettings().value("geometry", b""))  # type: ignore[call-overload]
        self.start.setFocus()

        sidebar = self.workspace.sidebar
        self.start.corpus_requested.connect(self.choose_corpus)
        self.start.folder_requested.connect(self.choose_folder)
        self.start.predictions_requested.connect(self.choose_predictions)
        self.start.sample_requested.connect(self.open_sample)
        self.start.recent_requested.connect(self.open_anew)
        sidebar.add_requested.connect(self.choose_predictions)
        sidebar.reading_requested.connect(self.show_reading)
        sidebar.export_requested.connect(self.export)
        state.opened.connect(self._on_opened)
        state.not_opened.connect(self._on_not_opened)
        state.worker.refused.connect(lambda refusal: tell(self, refusal.cause))

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Predictions join the open work, and a corpus replaces it."""
        self._open(self.state.inputs, paths)

    def open_anew(self, paths: Sequence[Path]) -> None:
        self._open(Inputs(), paths)

    def open_sample(self) -> None:
        self.state.open(sample_inputs())

    def choose_corpus(self) -> None:
        if paths := ask_for_files(self, _("Open a corpus, with or without predictions")):
            self.open_anew(paths)

    def choose_folder(self) -> None:
        if path := ask_for_folder(self, _("Open a folder")):
            self.open_anew([path])

    def choose_predictions(self) -> None:
        if paths := ask_for_files(self, _("Add predictions")):
            inputs = self.state.inputs
            known = {file.path for file in inputs.predictions}
            added = tuple(InputFile(path) for path in paths if path not in known)
            self.state.open(replace(inputs, predictions=inputs.predictions + added))

    def show_reading(self) -> None:
        self._on_not_opened(self.state.inputs, None)

    def export(self) -> None:
        if analysis := self.state.analysis:
            self.state.worker.submit("export", partial(Draft.of, analysis, self.workspace.focus()), self._show_export)

    def take_over_from(self, old: "Window") -> None:
        """Open what a closed window had open."""
        if old.state.inputs.files:
            self.state.open(old.state.inputs, old.state.settings)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.start.show_dragging(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start.show_dragging(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the files
        event.accept()
        self.start.show_dragging(False)
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.state.worker.stop()

    def _open(self, inputs: Inputs, paths: Sequence[Path]) -> None:
        self.state.worker.submit("open", partial(with_files, inputs, paths), self.state.open)

    def _on_opened(self) -> None:
        paths = [file.path for file in self.state.inputs.files]
        if not is_sample(paths[0]):
            recent.remember(paths)
        self.setWindowTitle(f"{_('Sample') if is_sample(paths[0]) else paths[0].name} – {_('Evenpoint')}")
        self._pages.setCurrentWidget(self.workspace)

    def _on_not_opened(self, inputs: Inputs, refusal: Refusal | None) -> None:
        if refusal:
            tell(self, refusal.cause)

    def _show_export(self, draft: Draft) -> None:
        dialog = ExportDialog(draft, self.state, self)
        dialog.saved.connect(lambda path: self.status.showMessage(_("Saved {file}").format(file=path), 8000))
        dialog.open()
