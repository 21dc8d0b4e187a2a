"""A report as pages: the summary, the contents, then the sections."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPageSize, QPainter

from evenpoint.base import progress
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _, join_names
from evenpoint.report.blocks import Block, Heading, Paragraph, Report, Section
from evenpoint.report.excerpts import with_fewer_rows
from evenpoint.report.writers.text import one_line
from evenpoint_gui.charts.figures import DPI, PAPER_HINTS, paper_painter, pdf_writer
from evenpoint_gui.pdf.flow import flow
from evenpoint_gui.pdf.pieces import Piece, gap, kept, text
from evenpoint_gui.widgets.painting import LEFT, RIGHT, rule, write
from evenpoint_gui.widgets.theme import PAPER

PAPER_SIZES = {"a4": QPageSize.PageSizeId.A4, "letter": QPageSize.PageSizeId.Letter}
SIDE, TOP, BOTTOM = 54, 54, 64
LEAST_SECTIONS_FOR_CONTENTS = 3
SHORTER_TABLES = (25, 12)  # rows, tried in turn on a report that has too many pages
WRITING_LINE = 24

Page = list[tuple[float, Piece]]  # each piece with its distance from the top of the text


class PdfReport:
    """A report laid out on pages, to be painted or saved."""

    def __init__(self, report: Report) -> None:
        self.report, self._paper = report, QPageSize(PAPER_SIZES[report.paper])
        self.size = QSizeF(self._paper.sizePixels(DPI))
        self._text = QRectF(QPointF(), self.size).adjusted(SIDE, TOP, -SIDE, -BOTTOM)
        self._starts: dict[Section, int] = {}  # page numbers, known by the time that the contents are painted
        summary = [*self._title(), *flow(_with_conclusion(report), self._text.width())]
        summary += self._room_for_a_conclusion(self._paged(summary)[-1])
        sections = [section for section in report.sections if section.on_paper]
        self.pages: list[Page] = self._lay_out(summary, sections)
        rows = iter(SHORTER_TABLES)
        while report.most_pages and len(self.pages) > report.most_pages and len(sections) > 1:
            if most := next(rows, None):
                sections = [
                    replace(each, blocks=[with_fewer_rows(one, most) for one in each.blocks]) for each in sections
                ]
            else:
                del sections[-2]  # the input files stay
            self.pages = self._lay_out(summary, sections)
        self.sections = sections  # those that it holds

    def paint(self, painter: QPainter, index: int) -> None:
        painter.setRenderHints(PAPER_HINTS)
        for top, piece in self.pages[index]:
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

    def _lay_out(self, summary: list[Piece], sections: list[Section]) -> list[Page]:
        titles = {section: self._section_title(section.heading) for section in sections}
        keys = {section.key for section in sections}
        absent = list(dict.fromkeys(each.title for each in self.report.sections if each.key not in keys))
        pieces = [*summary, *(self._contents(sections) if len(sections) >= LEAST_SECTIONS_FOR_CONTENTS else ())]
        for done, (section, title) in enumerate(titles.items()):
            progress.step(_("Laying out the pages"), done / len(titles))
            pieces += [gap(16), *title, *flow(section.blocks, self._text.width())]
        if absent:
            note = _("More on request, in the export dialog or with --sections: {sections}.")
            pieces.append(text(note.format(sections=join_names(absent, 20)), self._text.width(), 9, "muted"))
        pages = self._paged(pieces)
        numbers = {piece: number for number, page in enumerate(pages, 1) for _top, piece in page}
        self._starts = {section: numbers[title[0]] for section, title in titles.items()}
        return pages

    def _room_for_a_conclusion(self, page: Page) -> list[Piece]:
        """Lines to write on, where the author gave none and the page has room."""
        title = [gap(6), text(_("Conclusion"), self._text.width(), 14, bold=True)]
        left = self._text.height() - page[-1][0] - page[-1][1].height - 50
        lines = min(int(left // WRITING_LINE), 4) if self.report.most_pages and not self.report.conclusion else 0
        line = [gap(WRITING_LINE - 1), Piece(1, partial(_underline, 0.5, colour="edge"))]
        return [*title, *line * lines, gap(10)] if lines > 1 else []

    def _title(self) -> Iterator[Piece]:
        width = self._text.width()
        yield text(self.report.title[:300], width, 24, bold=True)
        yield text(" · ".join(filter(None, [self.report.author[:300], date.today().isoformat()])), width, 11, "muted")
        yield from (gap(6), Piece(1, partial(_underline, 1.5)), gap(14))

    def _section_title(self, title: str) -> list[Piece]:
        return kept(
            [text(title, self._text.width(), 17, bold=True), gap(2), Piece(1, partial(_underline, 0.7)), gap(10)]
        )

    def _contents(self, sections: list[Section]) -> list[Piece]:
        def entry(section: Section, painter: QPainter, rect: QRectF) -> None:
            write(painter, PAPER, rect.adjusted(0, 0, -40, 0), section.heading, LEFT, 11)
            write(painter, PAPER, rect, str(self._starts[section]), RIGHT, 11)
            rule(painter, PAPER.colour("line"), rect.bottomLeft(), rect.bottomRight(), 0.5)

        heading = gap(10), text(_("Contents"), self._text.width(), 14, bold=True), gap(4)
        return [*kept([*heading, *(Piece(19, partial(entry, section)) for section in sections)]), gap(10)]

    def _paged(self, pieces: Sequence[Piece]) -> list[Page]:
        pages: list[Page] = [[]]
        used, room = 0.0, self._text.height()
        for group in _groups(pieces):
            height = sum(piece.height for piece in group)
            excess, pliant = used + height - room, max(group, key=lambda piece: piece.give, default=None)
            if pliant and 0 < excess < pliant.give - 1:
                group[group.index(pliant)] = replace(pliant, height=pliant.height - excess - 1)
            elif excess > 0 and height <= room:
                used = room
            for piece in group:
                if not piece.is_gap and pages[-1] and used + piece.height > room:
                    pages.append([(0, piece.repeated)] if piece.repeated else [])
                    used = piece.repeated.height if piece.repeated else 0
                if not piece.is_gap:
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


def _with_conclusion(report: Report) -> list[Block]:
    lines = [Paragraph("conclusion", line[:3000]) for line in report.conclusion.splitlines() if line.strip()]
    heading = [Heading("conclusion", _("Conclusion"))] if lines else []
    return [*heading, *lines, *report.summary.blocks]


def _underline(width: float, painter: QPainter, rect: QRectF, colour: str = "accent") -> None:
    rule(painter, PAPER.colour(colour), rect.topLeft(), rect.topRight(), width)
