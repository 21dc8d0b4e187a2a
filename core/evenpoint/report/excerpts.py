"""Paper cannot scroll or zoom. Of a chart with too many classes to name, it shows the part that matters most."""

from dataclasses import replace

import numpy as np

from evenpoint.base.i18n import _, join_sentences
from evenpoint.report.blocks import Bars, Block, Chart, HeatMap, Row, Table
from evenpoint.report.numbers import shown

MOST_BARS, BARS_KEPT = 140, 40
MOST_ROWS, ROWS_KEPT = 100, 24
CHARACTERS_ACROSS = 120  # of a matrix's figures, in a row on one page


def for_paper(chart: Chart) -> list[Chart]:
    """The chart, an excerpt in its place, or both."""
    if isinstance(chart, Bars) and len(chart.names) > MOST_BARS:
        return [_longest_bars(chart)]
    # Of annotators' kappas, the largest would be a flattering choice.
    if isinstance(chart, HeatMap) and chart.kind != "rate" and _is_too_dense(chart):
        return [chart, _busiest_part(chart)] if len(chart.names) <= MOST_ROWS else [_busiest_part(chart)]
    return [chart]


def with_fewer_rows(block: Block, rows: int) -> Block:
    """For a report of few pages."""
    match block:
        case Row():
            return replace(block, blocks=[with_fewer_rows(each, rows) for each in block.blocks])
        case Table():
            return replace(block, paper_rows=min(block.paper_rows, rows))
        case HeatMap():
            return for_paper(block)[-1]
    return block


def _is_too_dense(heat: HeatMap) -> bool:
    if len(heat.names) <= ROWS_KEPT or not len(heat.values):
        return False
    longest = len(shown(np.fmax.reduce(np.abs(heat.values)), heat.kind))
    return len(heat.names) * max(longest, 3) > CHARACTERS_ACROSS


def _longest_bars(bars: Bars) -> Bars:
    kept = np.argsort(-sum(np.abs(series.values) for series in bars.series), kind="stable")[:BARS_KEPT]
    note = _("The {shown:,} largest of {count:,}.").format(shown=len(kept), count=len(bars.names))
    return replace(
        bars,
        names=[bars.names[index] for index in kept],
        series=[replace(series, values=series.values[kept]) for series in bars.series],
        note=join_sentences([note, bars.note]),
        documents=None,
    )


def _busiest_part(heat: HeatMap) -> HeatMap:
    """The rows and columns of the largest cells are kept, off the diagonal first."""
    cells = np.lexsort((-np.abs(heat.values), heat.rows == heat.columns))
    in_turn = np.column_stack([heat.rows[cells], heat.columns[cells]]).ravel()
    kept = np.sort(in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:ROWS_KEPT]])
    inside = np.isin(heat.rows, kept) & np.isin(heat.columns, kept)
    (rows, columns), values = np.searchsorted(kept, [heat.rows[inside], heat.columns[inside]]), heat.values[inside]
    note = _("{shown:,} of {count:,} rows and columns: those with the largest values off the diagonal.")
    note = note.format(shown=len(kept), count=len(heat.names))
    # No totals and no lines between parents: they would not fit the cells that are left.
    plain = replace(heat, row_totals=None, column_totals=None, breaks=(), describe=None, documents=None)
    part = replace(plain, names=[heat.names[index] for index in kept], rows=rows, columns=columns, values=values)
    return replace(part, title=_("{chart} (excerpt)").format(chart=heat.title), note=join_sentences([note, heat.note]))
