"""The export dialog: what goes into the report, a preview of it, and saving it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QPixmapCache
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
from evenpoint_gui.widgets.controls import Choice, Segments, after_a_pause, label, set_properties, title_above
from evenpoint_gui.widgets.dialogs import Dialog, ask_where_to_save, tell
from evenpoint_gui.widgets.layouts import STRETCH, column, empty_layout, frame, row


class ExportDialog(Dialog):
    """Offers every format in the table of writers."""

    saved = Signal(Path)

    def __init__(self, draft: Draft, state: State, parent: QWidget) -> None:
        super().__init__(parent, _("Export"))
        self._draft, self._state = draft, state
        self.kind = Choice([(key, _(each.title)) for key, each in WRITERS.items() if each.whole or draft.paper_table])
        self.title = QLineEdit(draft.title, cursorPosition=0)
        self.author = QLineEdit(str(QSettings().value("author", "")))
        self.paper = Segments([("a4", "A4"), ("letter", "Letter")])
        self.conclusion = set_properties(QPlainTextEdit(tabChangesFocus=True), maximumHeight=64)
        self.conclusion.setProperty("role", "field")
        self.parts = {key: QCheckBox(title) for key, (title, _sections) in draft.parts.items()}
        self._chosen: dict[str, bool] = {}  # the parts that the user has ticked or unticked
        self._about = label(role="aside", wrap=True)
        fields = {_("Format"): self.kind, _("Title"): self.title, _("Author"): self.author}
        fields |= {_("Conclusion"): self.conclusion, _("Paper"): self.paper, _("Sections"): QWidget()}
        boxes = QGridLayout(fields[_("Sections")])
        boxes.setContentsMargins(0, 0, 0, 0)
        boxes.setVerticalSpacing(3)
        for index, (key, box) in enumerate(self.parts.items()):
            boxes.addWidget(box, *reversed(divmod(index, (len(self.parts) + 1) // 2)))
            box.clicked.connect(lambda ticked, key=key: self._choose(key, ticked))
        self._fields = [title_above(title, field) for title, field in fields.items()]
        options = frame(column(*self._fields, STRETCH, self._about, self.make_buttons(_("Save…"), self._save)))
        options.setFixedWidth(300)

        self.pages = column(spacing=14, margins=(14, 14, 14, 14))
        self._scroller = set_properties(QScrollArea(widgetResizable=True), accessibleName=_("Preview"))
        self._scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._scroller.setWidget(frame(column(self.pages, STRETCH), "desk"))
        self.table, self._table_page = Choice(name=_("Table")), Page(state)
        self._previews = QStackedWidget()
        self._previews.addWidget(self._scroller)
        self._previews.addWidget(frame(column(row(self.table, margins=(16, 0, 16, 0)), self._table_page)))
        self.arrange(row(options, self._previews, spacing=16))
        self.resize(QSize(1090, 760).boundedTo(parent.size() - QSize(40, 30)))

        typed = (field.textChanged for field in (self.title, self.author, self.conclusion))
        self._soon = after_a_pause(self, 200, self._preview, self.kind.chosen, self.paper.chosen, *typed)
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
        applying = True, whole, whole, whole, on_paper, whole and bool(self.parts)
        for field, applies in zip(self._fields, applying, strict=True):
            field.setVisible(applies)
        self.table.setVisible(whole)
        shown = {section.key for section in report.sections}
        if on_paper:
            document = PdfReport(report)
            empty_layout(self.pages)
            for index in range(len(document.pages)):
                self.pages.addWidget(_Page(document, index))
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
        self._table_page.show_blocks([replace(self.table.value, note="")])  # a sheet has none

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


class _Page(QWidget):
    """A page of the PDF. It is drawn only once it comes into view, and then kept for a while."""

    def __init__(self, document: PdfReport, index: int) -> None:
        super().__init__()
        self._document, self._index, self._kept = document, index, QPixmapCache.Key()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return round(width * self._document.size.height() / self._document.size.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.size() * self.devicePixelRatioF()
        if not QPixmapCache.find(self._kept, picture := QPixmap()) or picture.size() != size:
            picture = QPixmap(size)
            picture.fill(Qt.GlobalColor.white)
            with QPainter(picture) as painter:
                painter.scale(scale := picture.width() / self._document.size.width(), scale)
                self._document.paint(painter, self._index)
            self._kept = QPixmapCache.insert(picture)
        with QPainter(self) as painter:
            painter.drawPixmap(self.rect(), picture)
