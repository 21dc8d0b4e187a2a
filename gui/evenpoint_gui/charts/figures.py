"""Each kind of chart's view, and a chart on its own as a picture or a file."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from evenpoint.base.files import replacing
from evenpoint.report.blocks import Bars, Chart, HeatMap, IntervalPlot, Overlap, Plot
from evenpoint_gui.charts.bars import BarsView
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.charts.heatmap import HeatMapView
from evenpoint_gui.charts.intervals import IntervalView
from evenpoint_gui.charts.overlap import OverlapView
from evenpoint_gui.widgets.painting import write
from evenpoint_gui.widgets.theme import BUNDLED_CHINESE, PAPER, Theme

DPI = 96  # pyqtgraph's axes break at a printer's resolution; the output is vectors all the same
PAPER_HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
_MARGIN, _TITLE = 12, 24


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


class Figure:
    """A chart with its title, in the colours of paper."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        width = 720 if isinstance(chart, HeatMap) else 440
        height = min(height_on_paper(chart, width), 1400) + 60 * isinstance(chart, Plot)
        self._size = QSize(width + 2 * _MARGIN, int(height) + _TITLE + 2 * _MARGIN)

    def image(self, scale: int = 3) -> QImage:
        image = QImage(self._size * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        self._paint(image)
        return image

    def save(self, path: Path, sources: Iterable[Path] = ()) -> None:
        """As SVG or PDF if the name ends so, otherwise as PNG."""
        buffer = QBuffer()
        if path.suffix.lower() == ".svg":
            generator = QSvgGenerator()
            generator.setOutputDevice(buffer)
            generator.setResolution(DPI)
            generator.setSize(self._size)
            generator.setViewBox(QRect(0, 0, self._size.width(), self._size.height()))
            self._paint(generator)
        elif path.suffix.lower() == ".pdf":
            exactly = QPageSize.SizeMatchPolicy.ExactMatch
            self._paint(pdf_writer(buffer, QPageSize(QSizeF(self._size) / DPI, QPageSize.Unit.Inch, "", exactly)))
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        with replacing(path, sources) as draft:
            draft.write_bytes(buffer.data().data())

    def _paint(self, device: QPaintDevice) -> None:
        whole = QRectF(0, 0, self._size.width(), self._size.height())
        inner = whole.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        with paper_painter(device) as painter:
            painter.setRenderHints(PAPER_HINTS)
            painter.fillRect(whole, PAPER.colour("card"))
            write(painter, PAPER, QRectF(inner.left(), inner.top(), inner.width(), 18), self._chart.title, bold=True)
            draw_on_paper(self._chart, painter, inner.adjusted(0, _TITLE, 0, 0))
