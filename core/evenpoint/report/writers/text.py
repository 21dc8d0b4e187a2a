"""Blocks as text: for the terminal, and tables for Markdown, LaTeX and word processors."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from evenpoint.base.i18n import _
from evenpoint.report.blocks import Block, Column, Findings, Heading, Paragraph, Table, Tiles, flattened
from evenpoint.report.numbers import shown, shown_interval
from evenpoint.report.writers.csv import kept_as_text

TERMINAL_ROWS = 100
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$", "–": "--"},
    **{"±": r"$\pm$", "†": r"$^\dagger$", "“": "``", "”": "''", "≥": r"$\geq$", "≤": r"$\leq$"},
}


def width_of(text: str) -> int:
    """In a monospaced font, where a Chinese character takes two places."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def as_text(blocks: Iterable[Block]) -> str:
    """Charts are left out."""
    return "\n\n".join(filter(None, ("\n".join(map(one_line, _lines(block))) for block in flattened(blocks))))


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", one_line(text))


def escape_latex(text: str) -> str:
    return one_line(text).translate(str.maketrans(_LATEX))


def as_markdown(table: Table) -> str:
    header, *rows = _marked_up(table, escape_markdown, "**{}**")
    rule = ["---" if column.kind == "text" else "---:" for column in table.columns]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *rows))


def as_latex(table: Table) -> str:
    """For the booktabs package."""
    header, *rows = (" & ".join(cells) + r" \\" for cells in _marked_up(table, escape_latex, r"\textbf{{{}}}"))
    alignment = "".join("l" if column.kind == "text" else "r" for column in table.columns)
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}"]) + "\n"


def as_word_table(table: Table) -> str:
    """What Word and WPS paste as a table, ruled as a paper's."""

    def escape(text: str) -> str:
        # Spreadsheets paste this form too, and must not run a text. A signed figure is none.
        return html.escape(one_line(text) if re.fullmatch(r"\+[\d.,+−\[\] ]+", text) else kept_as_text(one_line(text)))

    def line(cells: list[str], style: str = "") -> str:
        sides = ("left" if column.kind == "text" else "right" for column in table.columns)
        return "".join(f'<td align="{at}" style="{style}">{cell}</td>' for at, cell in zip(sides, cells, strict=True))

    header, *rows = _marked_up(table, escape, "<b>{}</b>")
    lines = [line(header, "font-weight:bold;border-bottom:.5pt solid black"), *map(line, rows)]
    ruled = "border-collapse:collapse;border-top:1pt solid black;border-bottom:1pt solid black"
    body = "".join(f"<tr>{cells}</tr>" for cells in lines)
    return f'<meta charset="utf-8"><table cellpadding="3" style="{ruled}">{body}</table>'


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield from (block.text, "=" * width_of(block.text))
        case Paragraph():
            yield block.text
        case Findings():
            yield from (f"- {finding.text}" for finding in block.items)
        case Tiles():
            rows = [
                [tile.title, shown(tile.value, tile.kind), shown_interval(tile.interval, tile.kind) or tile.caption]
                for tile in block.items
            ]
            yield from _aligned(rows, [True, False, True])
        case Table():
            yield block.title
            rows = _cells(block, min(TERMINAL_ROWS, block.paper_rows), intervals=len(block.columns) < 6)
            yield from _aligned(rows, [column.kind == "text" for column in block.columns])
            if left := len(block) - len(rows) + 1:
                yield _("… and {count:,} more rows").format(count=left)


def _cells(table: Table, most: int, intervals: bool = True) -> list[list[str]]:
    def cell(column: Column, row: int) -> str:
        interval = column.intervals[row] if intervals and column.intervals is not None else None
        return f"{shown(column.values[row], column.kind)} {shown_interval(interval, column.kind)}".rstrip()

    rows = [[cell(column, row) for column in table.columns] for row in range(min(len(table), most))]
    return [[column.title for column in table.columns], *rows]


def _marked_up(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header and the rows, escaped, with the best cells in bold."""
    rows = [list(map(escape, cells)) for cells in _cells(table, len(table))]
    for position, column in enumerate(table.columns):
        for cells, best in zip(rows[1:], () if column.shaded is None else column.shaded, strict=False):
            cells[position] = bold.format(cells[position]) if best else cells[position]
    return rows


def _aligned(rows: list[list[str]], to_left: list[bool]) -> Iterator[str]:
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [cell + gap if left else gap + cell for cell, gap, left in zip(row, gaps, to_left, strict=True)]
        yield ("  " + "  ".join(cells)).rstrip()


def one_line(text: str) -> str:
    """Without control characters: they would start a row, steer a terminal, or make XML malformed."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)


def escape_line_ends(json: str) -> str:
    """Some readers end a line at these three, which JSON allows as they are."""
    return json.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")
