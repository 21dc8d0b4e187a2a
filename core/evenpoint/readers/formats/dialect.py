"""How a text file is cut into cells, judged from its first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import role_named
from evenpoint.readers.columns.roles import are_texts
from evenpoint.readers.formats.grid import SAMPLE_ROWS, Header, find_header

WHOLE_LINES = "\x1f"  # stands in for the delimiter of a file that has none
_STATED = re.compile(r'"?sep=([\t -~])"?[,;\t]*\s*', re.IGNORECASE)  # Excel's first line
QUOTING = ("\t", ";", ",", "|", " ")  # between these a cell may be quoted, as in CSV
_IN_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# Such as `_!_`, `|||`, ` +++$+++ ` or `<sep>`: nothing that sentences, addresses or lists are made of.
UNUSUAL = re.compile(r"\|,\||[_!|#$%&*+=@^~:;-]{2,9}|(?i:<sep>|\[sep\])|[\x01-\x03]")

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    """The delimiter and the header of a text file."""

    delimiter: str
    header: Header
    rows: list[list[str]]  # the first rows of data
    skipped: int  # the lines above them
    padded: bool  # spaces follow the delimiters

    @cached_property
    def even_share(self) -> float:
        """Of the first rows, those that have a cell for each column."""
        return sum(len(row) == len(self.header.names) for row in self.rows) / max(len(self.rows), 1)


def chosen_separator(reading: Reading) -> str | None:
    """The user's, who may have written a tab or a space in words."""
    return _IN_WORDS.get((reading.separator or "").lower(), reading.separator or None)


def dialect_of(lines: list[str], suffix: str, reading: Reading) -> Dialect:
    """From the first lines. Where no delimiter parts them evenly, each is one cell."""
    if separator := chosen_separator(reading):
        cut = _dialect_with(lines, separator, suffix, reading)
        fits = cut.even_share == 1 if separator == " " else cut.even_share > 0.9 or cut.header.known
        return cut if fits else _dialect_with(lines, WHOLE_LINES, suffix, reading)
    if lines and (stated := _STATED.fullmatch(lines[0])) and stated[1] != '"':
        return _dialect_with(["", *lines[1:]], stated[1], suffix, reading)
    whole = _dialect_with(lines, WHOLE_LINES, suffix, reading)
    marks = ("\t", *_unusual_separator(lines), ";", ",", "|")
    cuts = [_dialect_with(lines, mark, suffix, reading) for mark in marks if any(mark in line for line in lines)]
    cuts = [cut for cut in cuts if len(cut.header.names) > 1]
    if (exact := next((cut for cut in cuts if cut.even_share == 1), None)) and exact.delimiter not in QUOTING:
        return exact  # `|,|` is neither a bar nor a comma
    regular = [cut for cut in cuts if _is_regular(cut, suffix, reading)]
    named = max([*cuts, whole], key=lambda cut: cut.header.known)
    if named.header.known and (named is not whole or not (regular or " " in whole.header.names[0])):
        return named
    if regular:
        return regular[0]
    by_spaces = _dialect_with(lines, " ", suffix, reading)
    width, rows, even = len(by_spaces.header.names), by_spaces.rows, by_spaces.even_share == 1
    numbers = even and all(all(map(cells.is_number, row)) for row in rows)
    matrix = numbers and (any(map(cells.are_scores, rows)) or len(reading.classes) == width)
    no_sets = even and len(rows) > 9 and any(len(set(row)) < len(row) for row in rows)
    headed = by_spaces.header.known * 2 > max(width, 2 * whole.header.known)
    return by_spaces if width > 1 and (matrix or no_sets or headed) and by_spaces.skipped < 2 else whole


def _unusual_separator(lines: list[str]) -> list[str]:
    """The one mark, if any, that nearly every line has equally often, and not at its start."""
    lines = [line for line in lines[:SAMPLE_ROWS] if line.strip()]
    found = Counter(mark for line in lines for mark in set(UNUSUAL.findall(line[:2000])))
    for mark, _count in found.most_common(1) if len(lines) > 2 else ():
        times, count = Counter(line.count(mark) for line in lines).most_common(1)[0]
        at_an_end = lines[-1].startswith(mark) or lines[-1].endswith(mark)
        in_texts = at_an_end or (mark not in lines[0] and "," in lines[0])  # under a CSV's header
        if times and count > 0.95 * len(lines) and not in_texts and len(set(lines)) * 2 > len(lines):
            return [mark]
    return []


def _dialect_with(lines: list[str], delimiter: str, suffix: str, reading: Reading) -> Dialect:
    lines = [line.strip() for line in lines] if delimiter == " " else lines
    tabbed = delimiter == "\t" and len(lines) > 9 and ["\t" in line for line in lines[:9]] == [False] + [True] * 8
    if tabbed and all(map(role_named, words := re.split(r"[\s,]+", lines[0].strip()))):  # a header typed without tabs
        lines = ["\t".join(words), *lines[1:]]
    tabs = [line.count("\t") for line in lines if line.strip()]
    even_tabs = delimiter == "\t" and len(set(tabs[next((at for at, count in enumerate(tabs) if count), 0) :])) == 1
    if even_tabs or delimiter not in QUOTING:
        rows = [[cell.strip('"') for cell in line.replace(WHOLE_LINES, " ").split(delimiter)] for line in lines]
        ends = list(range(1, len(rows) + 1))
    else:
        reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
        rows, ends = [], []
        with suppress(csv.Error):
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
    header = find_header(rows, reading, usually_named=delimiter in ";|" or (suffix != ".txt" and delimiter == ","))
    skipped = ends[header.start - 1] if header.start else 0
    first = lines[max(skipped - 1, 0)] if lines else ""
    padded = delimiter == " " or (delimiter in ",;|" and first.count(delimiter + " ") == first.count(delimiter) > 0)
    return Dialect(delimiter, header, [row for row in rows[header.start :] if any(row)], skipped, padded)


def _is_regular(cut: Dialect, suffix: str, reading: Reading) -> bool:
    """Whether a mark parts the cells of a file whose header says nothing. It may also be part of the labels."""
    share, rows = cut.even_share, cut.rows
    if cut.delimiter == "\t" or cut.delimiter not in QUOTING:
        return share > 0.5
    in_brackets = all(len(row) < 2 or re.search(r"[(\[][^)\]]*$", row[0]) for row in rows)  # as in `Cause(e1,e2)`
    firsts, seconds = ({row[at].strip() for row in rows if len(row) > at} for at in (0, 1))
    # `0,9` and `0,45` are one number each, not an id and a label, nor two labels.
    numbers = cut.delimiter == "," and not cut.skipped and all(cells.is_number(",".join(row)) for row in rows)
    decimals = numbers and len(firsts) < len(rows) and not firsts >= seconds
    if cut.delimiter == reading.label_separator or in_brackets or decimals:
        return False
    # In lists of labels, the first and the second place have the same words.
    lists = any(cell and not cells.is_number(cell) for cell in firsts & seconds)
    if cut.delimiter == "|":
        return share == 1 and not lists and any(are_texts(list(column)) for column in zip(*rows, strict=True))
    if suffix == ".csv":
        return share > (0.9 if lists else 0.5)
    return share == 1 and (any(map(cells.are_scores, rows)) or not lists)
