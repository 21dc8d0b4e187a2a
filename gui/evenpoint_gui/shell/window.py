"""The main window: the start page, or the open work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QStackedWidget

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.sample import is_sample, sample_inputs
from evenpoint.joining.loading import with_files
from evenpoint.project import is_saved_work
from evenpoint.project.setup import Setup
from evenpoint.report.compose import Draft
from evenpoint.report.sections.work import work_sections
from evenpoint_gui.importing.dialog import ImportDialog
from evenpoint_gui.review.controls import ReviewControls
from evenpoint_gui.review.work_files import WorkFiles
from evenpoint_gui.session.state import State
from evenpoint_gui.shell import recent
from evenpoint_gui.shell.export import ExportDialog
from evenpoint_gui.shell.start import StartPage
from evenpoint_gui.shell.status import StatusBar
from evenpoint_gui.shell.workspace import Workspace
from evenpoint_gui.tabs.agreement import AgreementTab
from evenpoint_gui.tabs.review import ReviewTab
from evenpoint_gui.widgets.dialogs import ask_for_files, ask_for_folder, tell

TITLE_BAR = QSize(0, 32)


class Window(QMainWindow):
    """Opens files, and places the workspace, the review and the dialogs."""

    language_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(_("Evenpoint"))
        self.setAcceptDrops(True)
        self.state = state = State(self)
        self.workspace, self.status = Workspace(state), StatusBar(state)
        self.work_files = WorkFiles(state, self)
        self.controls = ReviewControls(state, self.work_files, self)
        openers = {
            _("Open a corpus…"): self.choose_corpus,
            _("Open a folder…"): self.choose_folder,
            _("Add predictions…"): self.choose_predictions,
            _("Compare annotators…"): self.controls.annotators.open.trigger,
        }
        self.start = StartPage(openers, self.open_sample, self.open_again)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self._place_review()
        self.resize((self.screen().availableSize() - TITLE_BAR).boundedTo(QSize(1280, 800)))
        self.restoreGeometry(QSettings().value("geometry", b""))  # type: ignore[arg-type]
        self.start.setFocus()

        sidebar = self.workspace.sidebar
        sidebar.add.clicked.connect(self.choose_predictions)
        sidebar.reading.clicked.connect(self.show_reading)
        sidebar.export.clicked.connect(self.export)
        state.opened.connect(self._on_opened)
        state.not_opened.connect(self._on_not_opened)
        state.worker.refused.connect(lambda refusal: tell(self, refusal.cause))
        QTimer.singleShot(0, self, self._offer_recovery)

    def _place_review(self) -> None:
        workspace, state, controls = self.workspace, self.state, self.controls
        self.review, self.agreement = ReviewTab(controls), AgreementTab(controls)
        workspace.add_tab("review", _("Review"), self.review)
        workspace.add_tab("agreement", _("Agreement"), self.agreement)
        workspace.corner.addWidget(controls.switch)
        workspace.dataset.add_control("", controls.corpus_buttons, at_right=True)
        workspace.notices.addWidget(controls.banner)
        workspace.documents.relabel_requested.connect(controls.relabel)
        workspace.bar.currentChanged.connect(self._show_work)
        workspace.bar.tabBarClicked.connect(workspace.bar.clearFocus)
        state.edited.connect(self._show_work)
        state.wants_tab.connect(self.show_tab)
        self.review.view.chosen.connect(self._show_work)
        self.review.queues.chosen.connect(self._show_work)
        self.work_files.wants_reply.connect(self._ask_how_to_read)
        self.work_files.saved.connect(lambda path: recent.remember(Inputs(InputFile(path))))

    def show_tab(self, key: str) -> None:
        self.workspace.bar.clearFocus()
        self.workspace.show_tab(key)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Predictions join open work other than the sample, and a corpus replaces it. Agreement takes annotations."""
        if self.agreement.isVisible() and not any(map(is_saved_work, paths)):
            self.controls.annotators.read([InputFile(path) for path in paths])
        else:
            self._open(Inputs() if self._has_sample else self.state.inputs, paths)

    def open_anew(self, paths: Sequence[Path]) -> None:
        self._open(Inputs(), paths)

    def open_again(self, inputs: Inputs) -> None:
        if is_saved_work(path := inputs.files[0].path):
            self.work_files.open(path)
        else:
            self.state.open(inputs)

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
        if self.state.analysis:
            focus, snapshot = self.workspace.focus(), self.state.snapshot
            self.state.worker.submit(
                "export", lambda: Draft.of(snapshot.analysis, focus, work_sections(snapshot)), self._show_export
            )
        elif annotations := self.state.snapshot.annotations:
            draft = partial(Draft.of_annotations, annotations, self.state.snapshot.corrections("annotations"))
            self.state.worker.submit("export", draft, self._show_export)

    def take_over_from(self, old: "Window", path: Path | None, setup: Setup) -> None:
        """Open the work that a closed window let go of."""
        if setup.paths:
            self.state.files, self.state.model, self.state.label = old.state.files, old.state.model, old.state.label
            self.work_files.resume(path, setup, old.workspace.front)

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
        if not self.work_files.close():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.state.background.stop()
        self.state.hints.stop()
        self.state.worker.stop()

    @property
    def _has_sample(self) -> bool:
        return any(is_sample(file.path) for file in self.state.inputs.files)

    def _open(self, inputs: Inputs, paths: Sequence[Path]) -> None:
        if saved := next(filter(is_saved_work, paths), None):
            self.work_files.open(saved)
        else:
            self.state.worker.submit("open", partial(with_files, inputs, paths, self.state.files), self.state.open)

    def _on_opened(self) -> None:
        if self.state.inputs.files and not (self._has_sample or self.state.project.saved_as):
            recent.remember(self.state.inputs)

    def _show_work(self) -> None:
        """With annotations alone, only the two tabs that can use them show."""
        workspace, work, has_corpus = self.workspace, self.state.project, self.state.original is not None
        if not (has_corpus or self.state.snapshot.annotations):
            self._pages.setCurrentWidget(self.start)
            return
        path = work.saved_as or self.state.sources[0]
        self.setWindowTitle(" – ".join((_("Sample") if is_sample(path) else path.name, _("Evenpoint"))))
        tabs, own = list(workspace.tabs.values()), (self.review, self.agreement)
        if has_corpus == workspace.sidebar.isHidden():
            workspace.sidebar.setVisible(has_corpus)
            for index, tab in enumerate(tabs):
                if tab not in own:  # after a call that changes nothing, Qt forgets to lay the bar out again
                    workspace.bar.setTabVisible(index, has_corpus)
            workspace.bar.updateGeometry()
        front = workspace.tabs[workspace.front]
        workspace.filter.setVisible(has_corpus)
        of_annotations = front is self.agreement or (front is self.review and self.review.subject == "annotations")
        workspace.filter.setEnabled(not of_annotations)  # they are other files
        shows_changes = has_corpus and front is self.review and self.review.view.value == "results"
        workspace.documents.setVisible(front not in own or shows_changes)
        self.controls.show_caveat(front not in (*own, workspace.metrics))  # Metrics and Review say it themselves
        if self._pages.currentWidget() is not workspace:
            self._pages.setCurrentWidget(workspace)
            if front not in own:
                workspace.bar.setFocus()  # elsewhere, an arrow key would change a setting

    def _on_not_opened(self, inputs: Inputs, refusal: Refusal | None) -> None:
        if refusal is None or refusal.question:
            self._ask_how_to_read(inputs, refusal, self.state.open)
        else:
            box = tell(self, refusal.cause)
            look = box.addButton(_("How files are read…"), QMessageBox.ButtonRole.ActionRole)
            look.clicked.connect(lambda: self._ask_how_to_read(inputs, refusal, self.state.open))

    def _ask_how_to_read(self, inputs: Inputs, refusal: Refusal | None, then: Callable[[Inputs], object]) -> None:
        dialog = ImportDialog(inputs, refusal, self.state, self)
        dialog.accepted.connect(lambda: then(dialog.inputs))
        dialog.open()

    def _offer_recovery(self) -> None:
        """At the start, unless files were named."""
        if not (self.state.worker.busy or self.state.sources or QApplication.activeModalWidget()):
            self.work_files.offer_recovery()

    def _show_export(self, draft: Draft) -> None:
        dialog = ExportDialog(draft, self.state, self)
        dialog.saved.connect(lambda path: self.status.showMessage(_("Saved {file}").format(file=path), 8000))
        dialog.open()
