"""Lines and markers on two axes, with zoom, hover and a marker to drag."""

import html
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsPathItem, QToolTip

from evenpoint.base.i18n import _
from evenpoint.report.blocks import Line, Markers, Plot
from evenpoint.report.geometry import extent, nearest_point, thinned
from evenpoint.report.writers.text import one_line
from evenpoint_gui.charts.base import ChartView
from evenpoint_gui.widgets.controls import tooltip
from evenpoint_gui.widgets.painting import LegendEntry, legend_height, paint_legend
from evenpoint_gui.widgets.theme import Theme

HOVER_REACH = 40  # pixels
LEGEND_INDENT = 8
_SYMBOLS = {"circle": "o", "diamond": "d", "square": "s"}
_STYLES = {"solid": Qt.PenStyle.SolidLine, "dashed": Qt.PenStyle.DashLine, "dotted": Qt.PenStyle.DotLine}
# In greyscale, colour alone would not tell the models apart.
_PAPER_DASHES: tuple[list[float], ...] = (
    [],
    [5, 1.5],
    [1.2, 1.2],
    [5, 1.5, 1.2, 1.5],
    [9, 2],
    [2.5, 2.5],
    [5, 1.5, 1, 1.5, 1, 1.5],
    [9, 2, 3, 2],
)


class PlotView(ChartView[Plot]):
    """Draws a `Plot`, through pyqtgraph."""

    def build(self) -> None:
        theme = self.theme
        self.canvas = _Canvas(self)
        self.canvas.setBackground(None if theme.paper else theme.colour("card"))
        self._plot, self._box = self.canvas.getPlotItem(), self.canvas.getViewBox()
        self._plot.hideButtons()
        self._plot.showGrid(True, True, 0.3)
        self._plot.setContentsMargins(0, 6, 10, 0)
        self._box.disableAutoRange()
        for axis in map(self._plot.getAxis, ("left", "bottom")):
            axis.setPen(theme.colour("edge"))
            axis.setTickPen(theme.colour("edge"))
            axis.setTextPen(theme.colour("muted"))
            axis.setStyle(
                tickFont=theme.font(self.text_size - 1), maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=False
            )
            axis.setTickDensity(1.4)
            axis.enableAutoSIPrefix(False)
            axis.label.setFont(theme.font(self.text_size))
            axis.setCacheMode(self._cache_mode)
            axis.setZValue(-200)  # its grid lies under the curves
        self._plot.getAxis("left").setWidth(42 if theme.paper else 50)
        self._plot.getAxis("bottom").setHeight(32 if theme.paper else 38)
        self._curves: list[tuple[Line, pg.PlotCurveItem]] = []
        self._markers: list[tuple[Markers, pg.ScatterPlotItem]] = []
        self._rule = pg.InfiniteLine(pen=pg.mkPen(theme.colour("text"), width=1.2))
        self._rule.setZValue(4)
        self._plot.addItem(self._rule, ignoreBounds=True)
        self._frame: tuple[object, ...] = ()
        self._spot = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.colour("text"), width=1.5), brush=None)
        self._spot.setZValue(10)
        self._plot.addItem(self._spot)
        self._thinned_for: dict[pg.PlotCurveItem, object] = {}
        self.canvas.scene().sigPrepareForPaint.connect(self._thin)

    def show_block(self, block: Plot) -> None:
        self.block = block
        self._show_lines(block.lines)
        self._show_markers(block)
        self._legend = _legend(block, self.theme)
        self._ranges = (
            block.x_range or extent(*(line.x[[0, -1]] for line in block.lines if len(line.x))),
            block.y_range or extent(np.zeros(1), *(line.y for line in block.lines)),
        )
        if (frame := (block.x_title, block.y_title, self._ranges)) != self._frame:
            self._frame = frame
            for side, title in (("bottom", block.x_title), ("left", block.y_title)):
                self._plot.setLabel(side, html.escape(one_line(title)), color=self.theme.muted)
            self.fit()
        self._place_canvas()
        self.update(0, self.canvas.height(), self.width(), self.height())

    def height_for(self, width: float) -> float:
        return plot_height(self.block, self.theme, width)

    def tools(self) -> list[tuple[str, str, Callable[[], object]]]:
        return [(_("Fit"), _("Show the whole plot. Ctrl and the wheel zoom."), self.fit)]

    def fit(self) -> None:
        (left, right), (bottom, top) = self._ranges
        across, up = (right - left) * 0.035, (top - bottom) * 0.055
        self._box.setLimits(xMin=left - across, xMax=right + across, yMin=bottom - up, yMax=top + up)
        self._box.setRange(xRange=(left - across, right + across), yRange=(bottom - up, top + up), padding=0)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        """Elsewhere than on screen, and just once."""
        self.resize(rect.size().toSize())
        self._place_canvas()
        self.canvas.grab()  # a hidden plot keeps its old size until it is painted
        source, scale = QRectF(self.canvas.rect()), painter.transform().m11()
        # pyqtgraph's pens and markers count the device's pixels, however far the drawing is enlarged.
        for pen in (*(curve.opts["pen"] for _line, curve in self._curves), *(entry.pen for entry in self._legend)):
            if pen:
                pen.setWidthF(pen.widthF() * scale)
        items = [item for item in self.canvas.scene().items() if hasattr(item, "setExportMode")]
        for item in items:  # or markers become bitmaps
            item.setExportMode(True, {"antialias": True, "painter": painter, "resolutionScale": scale})
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self.canvas.scene().render(painter, source.translated(rect.topLeft()), source)
        for item in items:
            item.setExportMode(False)
        self._draw_legend(painter, rect)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_legend(painter, QRectF(self.rect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_canvas()

    def hover(self, position: QPointF | None) -> str:
        """Ring the nearest point, and say what it is."""
        found = position and self._nearest(position, [line for line in self.block.lines if line.describe])
        if not found or found[2] > HOVER_REACH or not found[0].describe:
            self._spot.clear()
            return ""
        line, point, _away = found
        self._spot.setData([line.x[point]], [line.y[point]])
        return found[0].describe(point)

    def drag_to(self, position: QPointF) -> bool:
        """False if there is nothing to drag."""
        draggable = any(markers.draggable for markers in self.block.markers)
        found = draggable and self._nearest(
            position, [line for line in self.block.lines if line.thresholds is not None]
        )
        if found and found[0].thresholds is not None:
            self._spot.clear()
            self.dragged.emit(float(found[0].thresholds[found[1]]))
        return bool(found)

    @property
    def _cache_mode(self) -> QGraphicsItem.CacheMode:
        """On screen, a moving marker must not redraw what lies under it."""
        return QGraphicsItem.CacheMode.NoCache if self.theme.paper else QGraphicsItem.CacheMode.DeviceCoordinateCache

    def _nearest(self, position: QPointF, lines: Sequence[Line]) -> tuple[Line, int, float] | None:
        at, (low, high) = self._box.mapSceneToView(self.canvas.mapToScene(position.toPoint())), self._box.viewRange()[0]
        pixel = self._box.viewPixelSize()
        found = [(line, *nearest_point(line, low, high, (at.x(), at.y()), pixel)) for line in lines if len(line.x)]
        return min(found, key=lambda each: each[2], default=None)

    def _show_lines(self, lines: Sequence[Line]) -> None:
        before, self._curves = self._curves, []
        for order, line in enumerate(lines):
            kept = next((pair for pair in before if _drawn_alike(pair[0], line)), None)
            if kept:
                before.remove(kept)
            self._curves.append((line, kept[1] if kept else self._new_curve(line)))
            self._curves[-1][1].setZValue(order / len(lines))
        for _line, curve in before:
            self._plot.removeItem(curve)
            self._thinned_for.pop(curve, None)

    def _new_curve(self, line: Line) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=_pen(line, self.block, self.theme), antialias=True)
        if line.shaded:  # pyqtgraph's own fill comes in strips, whose seams show on paper
            shade = QGraphicsPathItem(curve)
            shade.setPen(Qt.PenStyle.NoPen)
            shade.setBrush(self.theme.colour(line.colour, 0.13))
            shade.setFlag(QGraphicsItem.GraphicsItemFlag.ItemStacksBehindParent)
            shade.setCacheMode(self._cache_mode)
        if line.style == "solid" and not self.theme.paper:
            curve.setSegmentedLineMode("on")  # far quicker for thick, smooth lines
        curve.setCacheMode(self._cache_mode)
        self._plot.addItem(curve, ignoreBounds=True)
        return curve

    def _thin(self) -> None:
        """Just before painting, when the size and the range have settled."""
        pixels = max(int(self._box.width() * (2 if self.theme.paper else self.devicePixelRatioF())), 100)
        low, high = self._box.viewRange()[0]
        for line, curve in self._curves:
            if self._thinned_for.get(curve) == (low, high, pixels):
                continue
            self._thinned_for[curve] = low, high, pixels
            x, y = thinned(line, low, high, pixels)
            curve.setData(x=np.asarray(x, dtype=float), y=np.asarray(y, dtype=float), connect="finite")
            for shade in curve.childItems() if len(x) else ():
                shade.setPath(pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[0, np.nan_to_num(y), 0]))

    def _show_markers(self, block: Plot) -> None:
        """Markers that only moved keep their items, so that dragging stays smooth."""
        wanted = [markers for markers in block.markers if len(markers.x)]
        if list(map(_look, wanted)) != [_look(markers) for markers, _item in self._markers]:
            for _markers, item in self._markers:
                self._plot.removeItem(item)
            self._markers = [(markers, self._new_markers(markers)) for markers in wanted]
        for markers, (first, item) in zip(wanted, self._markers, strict=True):
            if markers.draggable:
                item.setPos(markers.x[0] - first.x[0], markers.y[0] - first.y[0])
        self._rule.setVisible(block.rule is not None and bool(np.isfinite(block.rule)))
        self._rule.setValue(block.rule if self._rule.isVisible() else 0)

    def _new_markers(self, markers: Markers) -> pg.ScatterPlotItem:
        theme, x, y = self.theme, np.asarray(markers.x, dtype=float), np.asarray(markers.y, dtype=float)
        size = 15 if markers.draggable else 7 if len(x) > 1 else 9 if theme.paper else 11
        outline, symbol = pg.mkPen(theme.colour("card"), width=1.2), _SYMBOLS[markers.shape]
        item = pg.ScatterPlotItem(x, y, size=size, symbol=symbol, brush=theme.colour(markers.colour), pen=outline)
        item.setZValue(5)
        self._plot.addItem(item, ignoreBounds=True)
        return item

    def _place_canvas(self) -> None:
        legend = _legend_room(self.block, self.theme, self.width())
        self.canvas.setGeometry(0, 0, self.width(), self.height() - int(legend))

    def _draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        paint_legend(painter, self.theme, rect.adjusted(LEGEND_INDENT, self.canvas.height(), 0, 0), self._legend)


class _Canvas(pg.PlotWidget):
    def __init__(self, view: PlotView) -> None:
        super().__init__(view, enableMenu=False)
        self._view, self._dragging = view, False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()  # the page scrolls

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        self._dragging = plain and self._view.drag_to(event.position())
        if not self._dragging:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._view.drag_to(event.position())
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(self._view.hover(event.position())), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._dragging:
            super().mouseReleaseEvent(event)
        self._dragging = False

    def leaveEvent(self, event: QEvent) -> None:
        self._view.hover(None)


def _look(markers: Markers) -> object:
    """All that needs new items when it changes."""
    moves = markers.draggable and np.isfinite(np.r_[markers.x, markers.y]).all()
    place = None if moves else (tuple(markers.x), tuple(markers.y))
    return markers.colour, markers.shape, place


def _drawn_alike(one: Line, other: Line) -> bool:
    same_look = (one.colour, one.style, one.shaded) == (other.colour, other.style, other.shaded)
    return same_look and one.x is other.x and one.y is other.y


def plot_height(plot: Plot, theme: Theme, width: float) -> float:
    return min(max(width * 0.62, 190), 260 if theme.paper else 270) + _legend_room(plot, theme, width)


def _legend_room(plot: Plot, theme: Theme, width: float) -> float:
    marked = [markers.name for markers in plot.markers]
    legends = (filter(None, [line.name for line in lines] + marked) for lines in (plot.lines, plot.twin))
    return max(legend_height(theme, names, width - LEGEND_INDENT) for names in legends)


def _legend(plot: Plot, theme: Theme) -> list[LegendEntry]:
    lines = [line for line in plot.lines if line.name]
    return [
        *(LegendEntry(line.name, theme.colour(line.colour), _pen(line, plot, theme)) for line in lines),
        *(LegendEntry(each.name, theme.colour(each.colour), shape=each.shape) for each in plot.markers if each.name),
    ]


def _pen(line: Line, plot: Plot, theme: Theme) -> QPen:
    guide = line.colour == "muted"
    width = 1 if guide else 1.4 if theme.paper else 2
    if not theme.paper:  # pyqtgraph's pens count the device's pixels
        width *= QGuiApplication.primaryScreen().devicePixelRatio()
    pen = pg.mkPen(theme.colour("faint" if guide else line.colour), width=width, style=_STYLES[line.style])
    pen.setCapStyle(Qt.PenCapStyle.RoundCap if line.style == "solid" else Qt.PenCapStyle.FlatCap)
    models = {each.colour for each in plot.lines if isinstance(each.colour, int)}
    if theme.paper and len(models) > 1 and line.style == "solid" and isinstance(line.colour, int):
        pen.setDashPattern(_PAPER_DASHES[line.colour % len(_PAPER_DASHES)])
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen
