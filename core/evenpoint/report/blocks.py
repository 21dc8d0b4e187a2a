"""What a section is made of. A tab, the PDF and the spreadsheets all show these same values.

All text is plain and already translated: whoever draws it escapes it. An undefined number is NaN. A block's `key`
is unique on a page and may name a file, so no user's text goes into it unchecked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

from evenpoint.analysis.result import Result
from evenpoint.analysis.systems import System
from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding, Selection

# How a value reads: text; 1,234; 0.853; 85.3%; +0.012; < 0.001; four significant digits.
Kind = Literal["text", "count", "rate", "share", "change", "p", "number"]

# A model's place among the loaded models, which fixes its colour everywhere; or a colour with a meaning.
Colour = int | Literal["accent", "pale", "muted", "good", "bad"]


@dataclass(frozen=True, eq=False)
class Heading:
    """A title within a section."""

    key: str
    text: str


@dataclass(frozen=True, eq=False)
class Paragraph:
    """Sentences."""

    key: str
    text: str
    style: Literal["lead", "plain", "aside", "empty"] = "plain"  # "empty" says what a blank tab needs


@dataclass(frozen=True, eq=False)
class Findings:
    """What the checks found, as a list."""

    key: str
    title: str
    items: Sequence[Finding]


@dataclass(frozen=True)
class Tile:
    """One headline figure."""

    title: str
    value: float | str
    kind: Kind = "rate"
    interval: tuple[float, float] | None = None
    caption: str = ""  # shown where there is no interval
    hint: str = ""
    emphasised: bool = False


@dataclass(frozen=True, eq=False)
class Tiles:
    """Headline figures."""

    key: str
    title: str  # for exports only
    items: Sequence[Tile]


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, and how its values read."""

    title: str
    values: Sequence[Any] | NDArray[Any]
    kind: Kind = "rate"
    intervals: Floats | None = None  # a (low, high) per row
    hint: str = ""  # on the header
    explain: Callable[[int], str] | None = None  # on a row's cell: the formula with its numbers, or why undefined
    bar: bool = False  # also draw the value, against the column's largest
    colours: Sequence[Colour] | None = None  # a dot before each value
    shaded: Bools | None = None  # the best cells
    weakest: Bools | None = None  # the cells to look at first


def text_columns(titles: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Column]:
    """From rows that begin with a text for each title."""
    return [Column(title, [row[at] for row in rows], "text") for at, title in enumerate(titles)]


def models_column(models: Sequence[Result | System]) -> Column:
    return Column(_("Model"), [each.title for each in models], "text", colours=[each.colour for each in models])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. The first names the rows."""

    key: str
    title: str
    columns: Sequence[Column]
    note: str = ""
    documents: Callable[[int, int], Selection | None] | None = None  # by row and column
    current: int | None = None  # the row to highlight
    paper_rows: int = 1000  # the PDF stops here, and says that the spreadsheets have the rest
    subject: str = ""  # the model or pair that it is about, where only a heading above it says so; for exports

    def __len__(self) -> int:
        return len(self.columns[0].values)


@dataclass(frozen=True, eq=False)
class BarSeries:
    """The values of one colour in a bar chart."""

    name: str
    values: NDArray[Any]
    colour: Colour = "accent"


@dataclass(frozen=True, eq=False)
class Bars:
    """A horizontal bar per name, labelled with its value. Several series stack; values may be negative."""

    key: str
    title: str
    names: Sequence[str]
    series: Sequence[BarSeries]
    kind: Kind = "count"
    note: str = ""
    documents: Callable[[int, int], Selection | None] | None = None  # by name and series; −1 for all of several


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A square matrix given by its filled cells, so that 20,000 classes cost no more than their cells."""

    key: str
    title: str
    row_title: str
    column_title: str
    names: Sequence[str]  # of the rows, and of the columns too
    rows: Ints
    columns: Ints
    values: NDArray[Any]
    kind: Kind = "count"
    row_totals: Ints | None = None
    column_totals: Ints | None = None
    diverging: bool = False  # values of both signs; with `errors`, a difference of two confusion matrices
    errors: bool = False  # cells off the diagonal are mistakes, and get a colour of their own
    breaks: Sequence[int] = ()  # a line is ruled before each of these rows and columns
    note: str = ""
    describe: Callable[[int, int], str] | None = None  # on hover, by row and column
    documents: Callable[[int, int], Selection | None] | None = None


@dataclass(frozen=True, eq=False)
class Line:
    """A curve in a plot, with every point: thinning is the drawer's job. `x` never decreases."""

    name: str  # in the legend, unless empty
    x: Floats
    y: Floats
    colour: Colour = "accent"
    style: Literal["solid", "dashed", "dotted"] = "solid"
    shaded: bool = False  # down to y = 0
    describe: Callable[[int], str] | None = None  # on hover, by point
    thresholds: Floats | None = None  # by point; a draggable marker moves along the line that has them


@dataclass(frozen=True, eq=False)
class Markers:
    """Points in a plot."""

    x: Sequence[float] | Floats
    y: Sequence[float] | Floats
    colour: Colour = "accent"
    shape: Literal["circle", "diamond", "square"] = "circle"
    name: str = ""  # in the legend
    draggable: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    """Curves and markers on two axes."""

    key: str
    title: str
    x_title: str
    y_title: str
    lines: Sequence[Line]
    markers: Sequence[Markers] = ()
    x_range: tuple[float, float] | None = (0, 1)  # None to fit the data
    y_range: tuple[float, float] | None = (0, 1)
    twin: Sequence[Line] = ()  # the lines of a plot beside it: both leave room for either legend, so their axes align
    rule: float | None = None  # a vertical line at this x
    note: str = ""


@dataclass(frozen=True, eq=False)
class IntervalPlot:
    """A dot with whiskers per name."""

    key: str
    title: str
    x_title: str
    names: Sequence[str]
    values: Floats
    intervals: Floats  # a (low, high) per name
    colours: Sequence[Colour]
    reference: tuple[str, float] | None = None  # a labelled vertical line
    note: str = ""


@dataclass(frozen=True, eq=False)
class Overlap:
    """Two overlapping sets, a class's gold and its predicted documents, among all documents."""

    key: str
    title: str
    tp: int
    fp: int
    fn: int
    tn: int
    documents: Callable[[Literal["tp", "fp", "fn", "tn"]], Selection] | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Row:
    """Blocks side by side. On paper they stack where they would not fit."""

    blocks: Sequence["Block"]
    widths: Sequence[int] = ()  # relative; equal if not given
    stacked: bool = False  # one under the other, as a column within a row


Chart = Bars | HeatMap | Plot | IntervalPlot | Overlap
Leaf = Heading | Paragraph | Findings | Tiles | Table | Chart
Block = Leaf | Row


@dataclass(frozen=True, eq=False)
class Section:
    """One chapter of a report."""

    key: str
    title: str
    blocks: Sequence[Block]
    # Tables too long for paper, such as every point of every curve. Only the spreadsheets get them.
    data: Callable[[], Iterable[Table]] = tuple
    sources: Sequence[Source] = ()  # files behind it, besides the corpus and the predictions
    subject: str = ""  # the model that it is about, where each model has such a section
    on_paper: bool = True  # otherwise only the spreadsheets get it

    @property
    def heading(self) -> str:
        return about(self.title, self.subject)


@dataclass(frozen=True, eq=False)
class Report:
    """All that a writer is given."""

    title: str
    author: str
    summary: Section  # the first page
    sections: Sequence[Section] = ()
    paper: str = "a4"
    paper_table: Callable[[], Table] | None = None  # of the systems, for LaTeX and Markdown
    conclusion: str = ""  # the author's own
    most_pages: int | None = None  # the PDF shortens its tables, and then drops its last sections, to stay within this


def about(title: str, subject: str) -> str:
    """A title with the model that it is about, if any."""
    return _("{section}: {model}").format(section=title, model=subject) if subject else title


def flattened(blocks: Iterable[Block]) -> Iterator[Leaf]:
    for block in blocks:
        if isinstance(block, Row):
            yield from flattened(block.blocks)
        else:
            yield block
