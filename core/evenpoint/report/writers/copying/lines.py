"""Text files with a document a line: tables with a delimiter, and fastText. Other lines keep their bytes."""

import codecs
import io
import re
from collections.abc import Sequence
from itertools import compress, pairwise
from typing import Any

import numpy as np

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _
from evenpoint.readers.formats.fasttext import PREFIX
from evenpoint.readers.io.storage import File
from evenpoint.report.writers.copying.part import HEADER_REACH, SourcePart, Unsupported, find_header
from evenpoint.report.writers.csv import kept_as_text

_DELIMITERS = ("\t", ",", ";", "|", "_!_", "\x01", "\x1f", " ")
_QUOTED = r' *"(?:[^"]|"")*+" *'
_LINE_END = re.compile(r"\r\n?|\n")
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF8: "utf-8"}


class DecodedText:
    """A file's characters, and the way back to its bytes. Broken bytes survive both."""

    def __init__(self, file: File) -> None:
        data, self.name = file.data(), file.name
        marked = (encoding for mark, encoding in _MARKS.items() if data.startswith(mark))
        self.encoding = next(marked, file.encoding.name.removesuffix("-sig"))
        self._errors = "surrogatepass" if self.encoding.startswith("utf-16") else "surrogateescape"
        whole = data.decode(self.encoding, self._errors)
        self.text = whole.removeprefix("\ufeff")
        self._mark = whole[: len(whole) - len(self.text)]
        self.line_end = found[0] if (found := _LINE_END.search(self.text)) else "\n"
        self.losses: list[str] = []

    def encode(self, text: str) -> bytes:
        try:
            return (self._mark + text).encode(self.encoding, self._errors)
        except UnicodeEncodeError:
            loss = _("{file} becomes UTF-8, since {encoding} lacks some characters of the new labels.")
            self.losses.append(loss.format(file=self.name, encoding=self.encoding.upper()))
            return text.encode("utf-8-sig", "replace")


class Lines(SourcePart):
    """A text file of records, open for editing.

    Each record runs up to the next one, so it holds the blank lines and notes after it too.
    """

    def __init__(self, text: DecodedText, lines: Ints) -> None:
        self._text, self._ended, self.losses = text, text.text.endswith(("\n", "\r")), text.losses
        every = io.StringIO(text.text + text.line_end * (not self._ended), newline="").readlines()
        starts = [*(lines - 1).tolist(), len(every)]
        self._above = every[: starts[0]]
        self._records = ["".join(every[start:end]) for start, end in pairwise(starts)]

    def __len__(self) -> int:
        return len(self._records)

    def take(self, rows: Ints) -> list[str]:
        return [self._cut(self._records[row])[0] + self._text.line_end for row in rows.tolist()]

    def rearrange(self, keep: Bools, arrivals: Sequence[list[str]]) -> None:
        last, below = self._own_and_after(self._records[-1])
        records = [*self._records[:-1], last]
        for row in compress(range(len(keep)), (~keep).tolist()):
            records[row] = self._own_and_after(records[row])[1]
        self._records = [*records, *(record for arrived in arrivals for record in arrived), below]

    def data(self) -> bytes:
        text = "".join([*self._above, *self._records])
        return self._text.encode(text if self._ended else text.removesuffix(self._text.line_end))

    def _cut(self, record: str) -> tuple[str, str]:
        """The document, and all from its line end on."""
        end = found.start() if (found := _LINE_END.search(record)) else len(record)
        return record[:end], record[end:]

    def _own_and_after(self, record: str) -> tuple[str, str]:
        after = _LINE_END.sub("", self._cut(record)[1], 1)
        return record[: len(record) - len(after)], after


class Delimited(Lines):
    """CSV and its kin. `first_rows` are the first documents as they were read, by column."""

    def __init__(self, text: DecodedText, lines: Ints, first_rows: list[dict[str, str]]) -> None:
        super().__init__(text, lines)
        self._width, self._short = 0, np.zeros(0, dtype=bool)  # the records that still lack a new last column
        usual = "," if ".csv" in text.name.lower() else "\t"  # a lone column fits them all
        self._use(max((usual, *_DELIMITERS), key=lambda delimiter: self._matches(delimiter, first_rows)))
        self.takes_columns = self._delimiter != " "
        self._width = max(len(self._cells(record)) for record in self._records[: len(first_rows)])
        above = [list(map(_unquoted, self._cells(line))) for line in self._above[-HEADER_REACH:]]
        at, self._names = find_header(above, first_rows[0], self._width)
        self._header = None if at is None else at - len(above)

    def fields(self, row: int) -> dict[str, Any]:
        cells = [*map(_unquoted, self._cells(self._records[row])), *[""] * len(self._names)]
        return dict(zip(self._names, cells, strict=False))

    def set(self, row: int, field: str, value: Any) -> None:
        cell = "" if value is None else str(value)
        self._records[row] = self._with_cell(self._records[row], self._names.index(field), cell)
        self._short[row : row + 1] &= field != self._names[-1]

    def finish_edits(self) -> None:
        for row in np.flatnonzero(self._short).tolist():
            self.set(row, self._names[-1], None)

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        if instead_of is None:
            self._names.append(name)
            self._short = np.ones(len(self), dtype=bool)
        else:
            self._names[self._names.index(instead_of)] = name
        if self._header is not None:
            self._above[self._header] = self._with_cell(self._above[self._header], self._names.index(name), name)

    def _use(self, delimiter: str) -> None:
        self._delimiter, mark = delimiter, re.escape(delimiter)
        bare = rf"[^{mark}\r\n]*" if len(delimiter) == 1 else rf"(?:(?!{mark})[^\r\n])*"
        self._cell = re.compile(rf"{_QUOTED}(?={mark}|[\r\n])|{bare}" if delimiter != " " else bare)

    def _matches(self, delimiter: str, first_rows: list[dict[str, str]]) -> int:
        """How many of the cells that were read this delimiter gives."""
        self._use(delimiter)
        return sum(
            len({_unquoted(cell).strip() for cell in self._cells(record)} & {cell.strip() for cell in row.values()})
            for record, row in zip(self._records, first_rows, strict=False)
        )

    def _cells(self, record: str) -> list[str]:
        """As they are written, with their quotes."""
        line = super()._cut(record)[0]
        # Between tabs, a quote is an ordinary letter as long as the line has the right number of them.
        if '"' not in line or (self._delimiter == "\t" and line.count("\t") + 1 == self._width):
            return line.split(self._delimiter)
        cells, at = [], 0
        while cell := self._cell.match(record, at):
            cells.append(cell[0])
            if not record.startswith(self._delimiter, cell.end()):
                break
            at = cell.end() + len(self._delimiter)
        return cells

    def _cut(self, record: str) -> tuple[str, str]:
        own = self._delimiter.join(self._cells(record))
        return own, record[len(own) :]

    def _with_cell(self, record: str, position: int, value: str) -> str:
        """Quoted and padded like the cell that was there, or else like the one before it."""
        cells = self._cells(record)
        after = record[len(self._delimiter.join(cells)) :]
        cells += [""] * (position + 1 - len(cells))
        old, value = cells[position], kept_as_text(value)
        always = all(cell.lstrip().startswith('"') for cell in cells if cell) and len(self._names) > 2
        needless = old != _unquoted(old) and not self._needs_quotes(_unquoted(old))
        if value and (needless or (always and not old) or self._needs_quotes(value)):
            value = '"' + value.replace('"', '""') + '"'
        cells[position] = old[: len(old) - len(old.lstrip(" "))] + value
        return self._delimiter.join(cells) + after

    def _needs_quotes(self, value: str) -> bool:
        marks = (self._delimiter, "\r", "\n", *('"' if self._delimiter in ",;|" else ()))
        return self._width > 1 and any(mark in value for mark in marks)


class FastText(Lines):
    """A fastText file open for editing. Labels are words of the line, marked by a prefix."""

    takes_columns = False
    _LABEL = re.compile(rf"(?<![^ \t]){PREFIX}([^ \t]+)")

    def fields(self, row: int) -> dict[str, Any]:
        return {"label": self._LABEL.findall(self._cut(self._records[row])[0])}

    def set(self, row: int, field: str, value: Any) -> None:
        line, after = self._cut(self._records[row])
        labels = " ".join(PREFIX + name for name in value)
        first, *others = self._LABEL.split(line)[::2] if self._LABEL.search(line) else ("", " " + line)
        rest = "".join(origin for origin in others if origin.strip())
        self._records[row] = (first + labels + rest).strip(" ") + after

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        raise Unsupported


def _unquoted(cell: str) -> str:
    return cell.strip(" ")[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, cell) else cell
