"""A report as pages: the summary, the contents, then the sections."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPageSize, QPainter

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Report, Section
from evenpoint.report.writers.text import one_line
from evenpoint_gui.charts.figures import DPI, PAPER_HINTS, paper_painter, pdf_writer
from evenpoint_gui.pdf.flow import flow
from evenpoint_gui.pdf.pieces import Piece, gap, kept, text
from evenpoint_gui.widgets.painting import LEFT, RIGHT, rule, write
from evenpoint_gui.widgets.theme import PAPER

PAPER_SIZES = {"a4": QPageSize.PageSizeId.A4, "letter": QPageSize.PageSizeId.Letter}
SIDE, TOP, BOTTOM = 54, 54, 64
LEAST_SECTIONS_FOR_CONTENTS = 3

Page = list[tuple[float, Piece]]  # each piece with its distance from the top of the text


class PdfReport:
    """A report laid out on pages, to be painted or saved."""

    def __init__(self, report: Report) -> None:
        self.report, self._paper = report, QPageSize(PAPER_SIZES[report.paper])
        self.size = QSizeF(self._paper.sizePixels(DPI))
        self._text = QRectF(QPointF(), self.size).adjusted(SIDE, TOP, -SIDE, -BOTTOM)
        self._starts: dict[Section, int] = {}  # page numbers, known by the time that the contents are painted
        self.pages: list[Page] = self._paged([*self._title(), *flow(report.summary.blocks, self._text.width())])
        if report.sections:
            titles = {section: self._section_title(section.title) for section in report.sections}
            pieces = list(self._contents()) if len(titles) >= LEAST_SECTIONS_FOR_CONTENTS else []
            for done, (section, title) in enumerate(titles.items()):
                progress.step(_("Laying out the pages"), done / len(titles))
                pieces += [gap(16), *title, *flow(section.blocks, self._text.width())]
            self.pages += self._paged(pieces)
            numbers = {piece: number for number, page in enumerate(self.pages, 1) for _top, piece in page}
            self._starts = {section: numbers[title[0]] for section, title in titles.items()}

    def paint(self, painter: QPainter, index: int) -> None:
        painter.setRenderHints(PAPER_HINTS)
        for top, piece in self.pages[index]:
            if piece.paint:
                piece.paint(painter, QRectF(SIDE, TOP + top, self._text.width(), piece.height))
        footer = QRectF(SIDE, self._text.bottom() + 20, self._text.width(), 16)
        # A rule made of text. Chrome and Edge take a page whose text spans less than 80% of its width for vertical
        # writing, and would then search and copy a table letter by letter.
        dashes = "—" * int(footer.width() / PAPER.metrics(9).horizontalAdvance("—"))
        write(painter, PAPER, footer.translated(0, -11), dashes, LEFT, 9, "line")
        write(painter, PAPER, footer.adjusted(0, 0, -130, 0), self.report.title, LEFT, 9, "muted")
        number = _("Page {page} of {pages}").format(page=index + 1, pages=len(self.pages))
        write(painter, PAPER, footer, number, RIGHT, 9, "muted")

    def save(self, path: Path, sources: Iterable[Path] = ()) -> None:
        with replacing(path, sources) as draft:
            buffer = QBuffer()
            writer = pdf_writer(buffer, self._paper)
            writer.setTitle(one_line(self.report.title))
            writer.setAuthor(one_line(self.report.author))
            with paper_painter(writer) as painter:
                for index in range(len(self.pages)):
                    progress.step(_("Writing the PDF"), index / len(self.pages))
                    if index:
                        writer.newPage()
                    self.paint(painter, index)
            draft.write_bytes(buffer.data().data())

    def _title(self) -> Iterator[Piece]:
        width = self._text.width()
        yield text(self.report.title[:300], width, 24, bold=True)
        yield text(" · ".join(filter(None, [self.report.author[:300], date.today().isoformat()])), width, 11, "muted")
        yield from (gap(6), Piece(1, partial(_underline, 1.5)), gap(14))

    def _section_title(self, title: str) -> list[Piece]:
        return kept(
            [text(title, self._text.width(), 17, bold=True), gap(2), Piece(1, partial(_underline, 0.7)), gap(10)]
        )

    def _contents(self) -> Iterator[Piece]:
        def entry(section: Section, painter: QPainter, rect: QRectF) -> None:
            write(painter, PAPER, rect.adjusted(0, 0, -40, 0), section.title, LEFT, 11)
            write(painter, PAPER, rect, str(self._starts[section]), RIGHT, 11)
            rule(painter, PAPER.colour("line"), rect.bottomLeft(), rect.bottomRight(), 0.5)

        yield from self._section_title(_("Contents"))
        yield from (Piece(19, partial(entry, section)) for section in self.report.sections)
        yield gap(10)

    def _paged(self, pieces: Sequence[Piece]) -> list[Page]:
        pages: list[Page] = [[]]
        used, room = 0.0, self._text.height()
        for group in _groups(pieces):
            if used + sum(piece.height for piece in group) > room >= sum(piece.height for piece in group):
                used = room
            for piece in group:
                if piece.paint and pages[-1] and used + piece.height > room:
                    pages.append([(0, piece.repeated)] if piece.repeated else [])
                    used = piece.repeated.height if piece.repeated else 0
                if piece.paint:
                    pages[-1].append((used, piece))
                used += piece.height
        return pages


def _groups(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Runs of pieces that belong on one page."""
    group: list[Piece] = []
    for piece in pieces:
        group.append(piece)
        if not piece.keep_with_next:
            yield group
            group = []
    yield group


def _underline(width: float, painter: QPainter, rect: QRectF) -> None:
    rule(painter, PAPER.colour("accent"), rect.topLeft(), rect.topRight(), width)
