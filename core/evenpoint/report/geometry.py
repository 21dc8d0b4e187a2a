"""The arithmetic of drawing, so that the charts only paint."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.report.blocks import Bars, HeatMap, Line

SHADES = 127  # of each of a heat map's two hues
_reachable: WeakKeyDictionary[Line, tuple[float, float, Ints, Floats, Floats]] = WeakKeyDictionary()  # while dragging


def thinned(line: Line, low: float, high: float, pixels: int) -> tuple[Floats, Floats]:
    """The line between two x, keeping of each pixel column only where it enters, leaves, and is lowest and highest."""
    start, end = _visible(line, low, high)
    x, y = line.x[start:end], line.y[start:end]
    if len(x) <= 2 * pixels:
        return x, y
    firsts = _column_starts(x, low, high, pixels)
    lasts = np.r_[firsts[1:], len(x)] - 1
    lowest, highest = np.fmin.reduceat(y, firsts), np.fmax.reduceat(y, firsts)
    rising = y[lasts] >= y[firsts]
    xs = np.column_stack([x[firsts], x[firsts], x[lasts], x[lasts]]).ravel()
    ys = np.column_stack(
        [y[firsts], np.where(rising, lowest, highest), np.where(rising, highest, lowest), y[lasts]]
    ).ravel()
    moves = np.r_[True, (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])]
    return xs[moves], ys[moves]


def nearest_point(
    line: Line, low: float, high: float, at: tuple[float, float], pixel: tuple[float, float]
) -> tuple[int, float]:
    """The visible point of a line that is closest to `at` on screen, and how many pixels away it is."""
    if _reachable.get(line, ())[:2] != (low, high):
        start, end = _visible(line, low, high)
        evenly = np.linspace(start, end - 1, min(end - start, 4000)).round().astype(np.int64)
        points = np.r_[evenly, start + _column_starts(line.x[start:end], low, high, 1000)]
        _reachable[line] = low, high, points, line.x[points], line.y[points]
    *_range, points, x, y = _reachable[line]
    squares = np.fmin(((x - at[0]) / pixel[0]) ** 2 + ((y - at[1]) / pixel[1]) ** 2, np.inf)  # NaN is far away
    return int(points[squares.argmin()]), math.sqrt(squares.min())


def extent(*values: Floats) -> tuple[float, float]:
    """From the lowest finite value to the highest, and never of zero width."""
    finite = np.concatenate([[], *(np.ravel(some)[np.isfinite(np.ravel(some))] for some in values)])
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    return (low, high) if low < high else (low - 0.05, high + 0.05)


def round_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Each with its label. All have the same number of decimals."""
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    ticks = (number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1))
    return {tick: f"{tick:z,.{decimals}f}".replace("-", "−") for tick in ticks}


@dataclass(frozen=True, eq=False)
class Stacks:
    """Where bars begin and end, by series and name, from 0 at the left edge to 1 at the right."""

    starts: Floats
    ends: Floats
    zero: float
    totals: Floats

    @classmethod
    def of(cls, bars: Bars) -> "Stacks":
        given = np.array([series.values for series in bars.series], dtype=float)
        values = np.nan_to_num(given)
        ends = np.where(values < 0, np.minimum(values, 0).cumsum(axis=0), np.maximum(values, 0).cumsum(axis=0))
        low = ends.min(initial=0)
        span = (ends.max(initial=0) - low) or 1
        totals = np.where(np.isnan(given).all(axis=0), np.nan, values.sum(axis=0))
        return cls((ends - values - low) / span, (ends - low) / span, float(-low / span), totals)


@dataclass(frozen=True, eq=False)
class Shading:
    """A heat map's colours: 0 for an empty cell, 1 to `SHADES` in the first hue, the next as many in the second."""

    cells: NDArray[np.uint8]
    largest: tuple[float, float]  # the largest size in each hue
    darkest: tuple[int, int]  # and its shade, from 0 to `SHADES`

    @classmethod
    def of(cls, heat: HeatMap) -> "Shading":
        """By the square root, or a full diagonal would wash every mistake out. The second hue means worse."""
        size = np.nan_to_num(np.abs(heat.values).astype(float))
        shade = np.ceil(np.sqrt(np.nan_to_num(ratio(size, size.max(initial=0)))) * SHADES).astype(np.uint8)
        off_diagonal = heat.rows != heat.columns
        worse = (heat.values < 0) ^ (off_diagonal & heat.errors)
        largest = float(size[~worse].max(initial=0)), float(size[worse].max(initial=0))
        darkest = int(shade[~worse].max(initial=0)), int(shade[worse].max(initial=0))
        return cls(shade + np.uint8(SHADES) * (worse & (shade > 0)), largest, darkest)

    def key(self, steps: int = 9) -> list[int]:
        """From the worst cell's colour to the best one's."""
        better, worse = ([round(shade) for shade in np.linspace(1, end, steps) if end] for end in self.darkest)
        return [*(SHADES + shade for shade in reversed(worse)), 0, *better]


def raster(
    rows: Ints, columns: Ints, shade: NDArray[np.uint8], cells: tuple[int, int], pixels: tuple[int, int]
) -> NDArray[np.uint8]:
    """Cells as an image of at most so many pixels. Where cells share a pixel, the darkest shows."""
    height, width = min(cells[0], pixels[0]), min(cells[1], pixels[1])
    image = np.zeros(height * width, dtype=np.uint8)
    if (height, width) == cells:
        image[rows * width + columns] = shade
        return image.reshape(height, width)
    by_darkness = np.r_[0, np.arange(1, 2 * SHADES + 1).reshape(2, SHADES).T.ravel()]  # the two hues in turn
    row_pixel, column_pixel = np.arange(cells[0]) * height // cells[0] * width, np.arange(cells[1]) * width // cells[1]
    np.maximum.at(image, row_pixel[rows] + column_pixel[columns], np.argsort(by_darkness).astype(np.uint8)[shade])
    return by_darkness.astype(np.uint8)[image].reshape(height, width)


def overlapping_circles(only_first: int, both: int, only_second: int) -> tuple[float, float, float]:
    """Two radii, the larger being 1, and the distance of the centres, such that areas are in proportion."""
    largest = max(only_first + both, only_second + both, 1)
    first, second = math.sqrt((only_first + both) / largest), math.sqrt((only_second + both) / largest)
    if not both:
        return first, second, first + second + 0.1
    near, far = abs(first - second), first + second
    for _halving in range(40):
        distance = (near + far) / 2
        near, far = (distance, far) if _lens(first, second, distance) > math.pi * both / largest else (near, distance)
    return first, second, near


def _lens(first: float, second: float, distance: float) -> float:
    def segment(radius: float, other: float) -> float:
        angle = 2 * math.acos(max(-1, min(1, (distance**2 + radius**2 - other**2) / (2 * distance * radius))))
        return radius**2 * (angle - math.sin(angle)) / 2

    return segment(first, second) + segment(second, first)


def _visible(line: Line, low: float, high: float) -> tuple[int, int]:
    """With one point more on either side, so that the line runs to the edges."""
    start, end = np.searchsorted(line.x, low), np.searchsorted(line.x, high, side="right")
    return max(int(start) - 1, 0), min(int(end) + 1, len(line.x))


def _column_starts(x: Floats, low: float, high: float, pixels: int) -> Ints:
    edges = np.searchsorted(x, np.linspace(low, high, pixels + 1))
    return np.unique(np.r_[0, edges[edges < len(x)], len(x) - 1])
