"""The export dialog: what goes into the report, a preview of it, and saving it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressDialog,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from evenpoint.base import progress
from evenpoint.base.errors import Refusal
from evenpoint.base.files import extension_of
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report, Table
from evenpoint.report.compose import Draft
from evenpoint.report.tables import tables_of
from evenpoint.report.writers.registry import WRITERS, write_report
from evenpoint_gui.desktop.qt import missing_font_notice
from evenpoint_gui.pdf.document import PdfReport
from evenpoint_gui.session.state import State
from evenpoint_gui.views.page import Page
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import STRETCH, Choice, Segments, button, column, label, row, set_properties, tell
from evenpoint_gui.widgets.dialogs import Dialog, ask_where_to_save

GAP = 14


class ExportDialog(Dialog):
    """Offers every format in the table of writers."""

    saved = Signal(Path)

    def __init__(self, draft: Draft, state: State, parent: QWidget) -> None:
        super().__init__(parent, _("Export"))
        self._draft, self._state = draft, state
        self.kind = Choice([(key, _(each.title)) for key, each in WRITERS.items() if each.whole or draft.paper_table])
        self.kind.setAccessibleName(_("Format"))
        self.title = set_properties(QLineEdit(draft.title, cursorPosition=0), accessibleName=_("Title"))
        self.author = set_properties(QLineEdit(str(QSettings().value("author", ""))), accessibleName=_("Author"))
        self.paper = Segments([("a4", "A4"), ("letter", "Letter")])
        self.conclusion = set_properties(QPlainTextEdit(tabChangesFocus=True), accessibleName=_("Conclusion"))
        self.conclusion.setFixedHeight(64)
        self.conclusion.setProperty("role", "field")
        self.parts = {key: QCheckBox(title) for key, (title, _sections) in draft.parts.items()}
        self._chosen: dict[str, bool] = {}  # the parts that the user has ticked or unticked
        self._about = label(role="aside", wrap=True)
        self.save = button(_("Save…"), self._save, "primary")
        self.save.setDefault(True)
        options = QWidget()
        options.setFixedWidth(300)
        fields = {_("Format"): self.kind, _("Title"): self.title, _("Author"): self.author}
        fields |= {_("Conclusion"): self.conclusion, _("Paper"): self.paper, _("Sections"): QWidget()}
        boxes = QGridLayout(fields[_("Sections")])
        boxes.setContentsMargins(0, 0, 0, 0)
        boxes.setVerticalSpacing(3)
        for index, (key, box) in enumerate(self.parts.items()):
            boxes.addWidget(box, *reversed(divmod(index, (len(self.parts) + 1) // 2)))
            box.clicked.connect(lambda ticked, key=key: self._choose(key, ticked))
        self._fields = [QWidget() for _field in fields]
        for holder, (title, field) in zip(self._fields, fields.items(), strict=True):
            holder.setLayout(column(label(title, "aside"), field, spacing=2))
        buttons = row(STRETCH, button(_("Cancel"), self.reject), self.save)
        options.setLayout(column(*self._fields, STRETCH, self._about, buttons))

        self.pages = _Pages()
        self._scroller = set_properties(QScrollArea(widgetResizable=True), accessibleName=_("Preview"))
        self._scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._scroller.setWidget(self.pages)
        self.table, self._table_page, tables = Choice(), Page(state), QWidget()
        self.table.setAccessibleName(_("Table"))
        tables.setLayout(column(row(self.table, margins=(16, 0, 16, 0)), self._table_page))
        self._previews = QStackedWidget()
        self._previews.addWidget(self._scroller)
        self._previews.addWidget(tables)
        self.setLayout(row(options, self._previews, spacing=16, margins=(16, 14, 12, 12)))
        self.resize(QSize(1090, 760).boundedTo(parent.size() - QSize(40, 30)))

        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self._preview)
        typed = (field.textChanged for field in (self.title, self.author, self.conclusion))
        for signal in (self.kind.chosen, self.paper.chosen, *typed):
            signal.connect(lambda: self._soon.start())
        self.table.chosen.connect(self._preview_table)
        self.finished.connect(lambda: state.worker.withdraw("export"))
        self._preview()

    def _choose(self, part: str, ticked: bool) -> None:
        self._chosen[part] = ticked
        self._soon.start()

    def _report(self) -> Report:
        left_out = self._draft.details or () if self.kind.value == ".pdf" else ()
        ticked = [key for key in self.parts if self._chosen.get(key, key not in left_out)] if self._chosen else None
        texts = (text.strip() for text in (self.title.text(), self.author.text(), self.conclusion.toPlainText()))
        return replace(self._draft.report(*texts, ticked=ticked), paper=self.paper.value)

    def _preview(self) -> None:
        report, on_paper, whole = self._report(), self.kind.value == ".pdf", WRITERS[self.kind.value].whole
        self._previews.setCurrentIndex(0 if on_paper else 1)
        for holder, applies in zip(
            self._fields, (True, whole, whole, whole, on_paper, whole and self.parts), strict=True
        ):
            holder.setVisible(bool(applies))
        self.table.setVisible(whole)
        shown = {section.key for section in report.sections}
        if on_paper:
            self.pages.show_document(document := PdfReport(report))
            self._about.setText(missing_font_notice() or _("Pages: {count:,}").format(count=len(document.pages)))
            shown = {section.key for section in document.sections}
        elif report.paper_table and not whole:
            self._state.worker.submit("export", lambda: [report.paper_table()], self._list_tables)  # type: ignore[misc]
        else:
            self._state.worker.submit("export", partial(tables_of, report), self._list_tables)
        for key, box in self.parts.items():
            box.setChecked(key in shown)

    def _list_tables(self, tables: list[Table]) -> None:
        self.table.set_options([(table, table.title if self.kind.value else f"{table.key}.csv") for table in tables])
        self._about.setText(_("Tables: {count:,}").format(count=len(tables)))
        self._preview_table()

    def _preview_table(self) -> None:
        self._table_page.clear()
        self._table_page.show_blocks([self.table.value])

    def _save(self) -> None:
        self._soon.stop()
        writer = WRITERS[self.kind.value]
        if (path := ask_where_to_save(self, _("report"), {self.kind.value: _(writer.title)})) is None:
            return
        QSettings().setValue("author", self.author.text())
        write = partial(write_report, self._report(), path, self._state.sources, self.paper.value)
        waiting = QProgressDialog(_("Writing {file}").format(file=path.name), _("Cancel"), 0, 100, self)
        waiting.setWindowModality(Qt.WindowModality.WindowModal)
        waiting.setAutoReset(False)
        waiting.setMinimumDuration(300)
        draws = WRITERS.get(extension_of(path), writer).function is None  # a folder's dialog takes any name
        (self._write_here if draws else self._write_in_background)(write, path, waiting)

    def _write_here(self, write: Callable[[], object], path: Path, waiting: QProgressDialog) -> None:
        """pyqtgraph draws only on this thread. A modal progress dialog runs the event loop at each step."""

        def step(_doing: str, done: float | None) -> None:
            waiting.setValue(round(100 * (done or 0)))
            if waiting.wasCanceled():
                raise progress.Cancelled

        try:
            with progress.watched_by(step):
                write()
        except progress.Cancelled:
            waiting.deleteLater()
        except Refusal as refusal:
            self._failed(waiting, refusal)
        else:
            self._saved(path)

    def _write_in_background(self, write: Callable[[], object], path: Path, waiting: QProgressDialog) -> None:
        worker = self._state.worker
        waiting.setMaximum(0)
        waiting.canceled.connect(worker.cancel)
        waiting.show()
        worker.submit("export", write, lambda _written: self._saved(path), partial(self._failed, waiting))

    def _failed(self, waiting: QProgressDialog, refusal: Refusal) -> None:
        waiting.reset()
        waiting.deleteLater()
        tell(self, refusal.cause)

    def _saved(self, path: Path) -> None:
        self.saved.emit(path)
        self.accept()


class _Pages(QWidget):
    """The PDF's pages under each other. Only those in view are painted."""

    def __init__(self) -> None:
        super().__init__()
        self.document: PdfReport | None = None
        self._painted: dict[int, QPixmap] = {}

    def show_document(self, document: PdfReport) -> None:
        self.document = document
        self._start_over()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._start_over()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (document := self.document):
            return
        seen = [index for index in range(len(document.pages)) if self._place(document, index).intersects(event.rect())]
        nearby = {index: page for index, page in self._painted.items() if any(abs(index - each) < 3 for each in seen)}
        self._painted = nearby | {index: self._paint(document, index) for index in seen if index not in nearby}
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.current().colour("line"))
            for index in seen:
                painter.drawPixmap(self._place(document, index).topLeft(), self._painted[index])

    def _start_over(self) -> None:
        self._painted = {}
        if self.document:
            self.setMinimumHeight(int(self._place(self.document, len(self.document.pages)).top()))
        self.update()

    def _place(self, document: PdfReport, index: int) -> QRectF:
        size = (document.size * ((self.width() - 2 * GAP) / document.size.width())).toSize()
        return QRectF(GAP, GAP + index * (size.height() + GAP), size.width(), size.height())

    def _paint(self, document: PdfReport, index: int) -> QPixmap:
        size, ratio = self._place(document, index).size(), self.devicePixelRatioF()
        page = QPixmap((size * ratio).toSize())
        page.fill(Qt.GlobalColor.white)
        with QPainter(page) as painter:
            painter.scale(page.width() / document.size.width(), page.width() / document.size.width())
            document.paint(painter, index)
        page.setDevicePixelRatio(ratio)
        return page
