"""Each kind of chart's view, and a chart on its own as a picture or a file."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from evenpoint.base.files import replacing
from evenpoint.report.blocks import Bars, Chart, HeatMap, IntervalPlot, Overlap, Plot
from evenpoint_gui.charts.bars import BarsView
from evenpoint_gui.charts.base import PAPER_TEXT_SIZE, ChartView
from evenpoint_gui.charts.heatmap import HeatMapView
from evenpoint_gui.charts.intervals import IntervalView
from evenpoint_gui.charts.overlap import OverlapView
from evenpoint_gui.widgets.painting import write
from evenpoint_gui.widgets.theme import BUNDLED_CHINESE, PAPER, Theme

DPI = 96  # pyqtgraph's axes break at a printer's resolution; the output is vectors all the same
PAPER_HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
_MARGIN, _TITLE = 6, 24


def view_of(chart: Chart, theme: Theme) -> ChartView[Any]:
    from evenpoint_gui.charts.plot import PlotView  # with pyqtgraph, which the window should not wait for

    views: dict[type, type[ChartView[Any]]] = {
        Bars: BarsView,
        HeatMap: HeatMapView,
        IntervalPlot: IntervalView,
        Overlap: OverlapView,
        Plot: PlotView,
    }
    return views[type(chart)](chart, theme)


def height_on_paper(chart: Chart, width: float) -> float:
    from evenpoint_gui.charts.plot import plot_height

    if isinstance(chart, Plot):  # built only to be drawn: a hundred of them at once would stall the preview
        return plot_height(chart, PAPER, width)
    with _paper_view(chart) as view:
        return view.height_for(width)


def draw_on_paper(chart: Chart, painter: QPainter, rect: QRectF) -> None:
    painter.save()
    with _paper_view(chart) as view:
        view.draw(painter, rect)
    painter.restore()


@contextmanager
def _paper_view(chart: Chart) -> Iterator[ChartView[Any]]:
    """A view that is never shown. It has no parent that would delete it."""
    view = view_of(chart, PAPER)
    try:
        yield view
    finally:
        shiboken6.delete(view)


def pdf_writer(buffer: QBuffer, size: QPageSize) -> QPdfWriter:
    """Into memory, because Qt says nothing when it cannot write a file."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setCreator("Evenpoint")
    return writer


def paper_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    if sys.platform == "win32" and isinstance(device, QPdfWriter):
        # There, a font without a bold face keeps the weight that a PDF first uses it in. That would be the title's.
        regular = QFont(PAPER.font())
        regular.setFamilies([BUNDLED_CHINESE])
        painter.setFont(regular)
        painter.drawText(QPointF(), " ")
    return painter


@dataclass(frozen=True, eq=False)
class Picture:
    """A chart by itself, in the colours of paper."""

    chart: Chart
    size: tuple[float, float] | None = None  # in centimetres; by default what reads well
    points: float = 9  # the size of its letters
    titled: bool = True

    @cached_property
    def centimetres(self) -> tuple[float, float]:
        if self.size:
            return self.size
        width = 640 if isinstance(self.chart, HeatMap) else 440
        height = min(height_on_paper(self.chart, width), 1400) + 60 * isinstance(self.chart, Plot) + _TITLE
        return round((width + 2 * _MARGIN) / self._units, 1), round((height + 2 * _MARGIN) / self._units, 1)

    def image(self, dots_an_inch: float = 300) -> QImage:
        image = QImage((QSizeF(*self.centimetres) * dots_an_inch / 2.54).toSize(), QImage.Format.Format_RGB32)
        self._paint(image, dots_an_inch)
        image.setDotsPerMeterX(round(dots_an_inch / 0.0254))  # so that a word processor places it at its size
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def save(self, path: Path, sources: Iterable[Path] = ()) -> None:
        """As SVG or PDF if the name ends so, otherwise as PNG."""
        buffer, inches = QBuffer(), QSizeF(*self.centimetres) / 2.54
        if path.suffix.lower() == ".svg":
            generator = QSvgGenerator()
            generator.setOutputDevice(buffer)
            generator.setResolution(DPI)
            generator.setSize((inches * DPI).toSize())
            generator.setViewBox(QRectF(QPointF(), inches * DPI))
            self._paint(generator)
        elif path.suffix.lower() == ".pdf":
            exactly = QPageSize.SizeMatchPolicy.ExactMatch
            self._paint(pdf_writer(buffer, QPageSize(inches, QPageSize.Unit.Inch, "", exactly)))
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        with replacing(path, sources) as draft:
            draft.write_bytes(buffer.data().data())

    @property
    def _units(self) -> float:
        """How many of the drawing's units make a centimetre. Larger letters come from a smaller drawing, enlarged."""
        return PAPER_TEXT_SIZE / self.points * 72 / 2.54

    def _paint(self, device: QPaintDevice, dots_an_inch: float = DPI) -> None:
        whole = QRectF(QPointF(), QSizeF(*self.centimetres) * self._units)
        inner = whole.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        with paper_painter(device) as painter:
            painter.setRenderHints(PAPER_HINTS)
            painter.scale(scale := dots_an_inch / 2.54 / self._units, scale)
            painter.fillRect(whole.adjusted(-2, -2, 2, 2), PAPER.colour("card"))
            if self.titled:
                write(painter, PAPER, QRectF(inner.left(), inner.top(), inner.width(), 18), self.chart.title, bold=True)
            draw_on_paper(self.chart, painter, inner.adjusted(0, _TITLE * self.titled, 0, 0))
