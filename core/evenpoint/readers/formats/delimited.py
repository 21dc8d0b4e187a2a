"""CSV, tab-separated text, and plain lines.

Arrow parses a few megabytes at a time, on threads. A block that it finds irregular goes through Python's `csv`,
which can pad a short row and name the line of a long one.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from evenpoint.base import limits
from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.progress import stream_in_parallel
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, role_of, subject_of, unnamed
from evenpoint.readers.formats.dialect import QUOTING, WHOLE_LINES, Dialect, dialect_of
from evenpoint.readers.formats.grid import SAMPLE_ROWS, Header, drop_non_documents
from evenpoint.readers.formats.lines import with_fields_apart
from evenpoint.readers.io.encoding import ENCODINGS
from evenpoint.readers.io.storage import File, damaged
from evenpoint.readers.table import RawTable

_HEAD = 1 << 19
_WIDE = 50  # columns; so many are a score for each class
_PLAIN_NUMBER = re.compile(r"[0-9.eE+\- ]+")
_LONGEST_CELL = 64 << 20
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


class _Irregular(Refusal):
    """A row has another number of fields, or a quotation mark opens a cell and does not close it."""


@dataclass(frozen=True)
class _Block:
    """Some megabytes of rows, parsed."""

    columns: list[cells.Column]
    lines: Ints  # from 0 within the block
    length: int  # in lines
    short: tuple[int, ...] = ()  # the lines of rows that lacked their last cells
    long: tuple[int, int] | None = None  # the first line with too many cells, and how many


def read_delimited(file: File, reading: Reading) -> RawTable:
    if len(_CONTROL.findall(file.head)) * 50 > len(file.head):
        cause = _("{file} is not text, nor any other format that Evenpoint reads.").format(file=file.path)
        raise Refusal(cause, question=Question("encoding", file.path, tuple(ENCODINGS)))
    lines = _first_lines(file)
    # Spaces part the words of a long document too, but not those of one that is all numbers.
    marks = "\t,;|" + " " * bool(_PLAIN_NUMBER.fullmatch(file.head[:1000].partition("\n")[0]))
    limits.COLUMNS.check(max(map("".join(lines[:1]).count, marks)) + 1, file.path)
    dialect = dialect_of(lines, file.suffix, reading)
    if dialect.delimiter == WHOLE_LINES:
        table = _Reader(file, dialect, reading, quoted=False).table()
        return with_fields_apart(table, reading) or table

    def around_texts() -> RawTable | None:
        """For what was written without quotes, so that its texts hold the separator."""
        whole = Dialect(WHOLE_LINES, Header([unnamed(0)], 0), [], 0, padded=False)
        table = with_fields_apart(_Reader(file, whole, reading, quoted=False).table(), reading)
        fits = table and (len(table.columns) == len(dialect.header.names) or dialect.even_share < 0.9)
        return table if table and fits and dialect.delimiter not in "".join(table.columns) else None

    if dialect.even_share < 0.9 and not dialect.header.known and (apart := around_texts()):
        return apart
    if dialect.delimiter == "\t":  # lines that all have as many tabs are each a row, whatever their quotes
        with suppress(_Irregular):
            return _Reader(file, dialect, reading, quoted=False, even=True).table()
    try:
        return _Reader(file, dialect, reading, quoted=dialect.delimiter in QUOTING).table()
    except _Irregular:
        if dialect.delimiter == "\t":
            return around_texts() or _Reader(file, dialect, reading, quoted=False).table()
        if apart := around_texts():
            return apart
        raise


def _first_lines(file: File) -> list[str]:
    head = b""
    for block in file.line_blocks():
        if len(head := head + block) > _HEAD:
            break
    return head[: head.find(b"\n", _HEAD) + 1 or None].decode().split("\n", SAMPLE_ROWS)[:-1]


class _Reader:
    """One pass over a file in one dialect."""

    def __init__(self, file: File, dialect: Dialect, reading: Reading, quoted: bool, even: bool = False) -> None:
        """`even` gives up at a row of another length, instead of filling it up."""
        self.file, self.dialect, self.quoted, self.even = file, dialect, quoted, even
        self.names = dialect.header.names
        self.unclosed = b""  # from the row of a quote that is still open
        # Parsers take a delimiter of one byte, so a longer one is replaced.
        self.delimiter = dialect.delimiter if len(dialect.delimiter.encode()) == 1 else WHOLE_LINES
        worded = {find_column(name, self.names) for name in reading.named_columns if name not in reading.score}
        self.types = {
            name: pa.float64() if name not in worded and self._holds_scores(at) else pa.string()
            for at, name in enumerate(self.names)
        }

    def _holds_scores(self, position: int) -> bool:
        """Such a column is parsed straight to numbers. Any other keeps its spelling: 1.10 is not 1.1."""
        name = self.names[position]
        given = [row[position] for row in self.dialect.rows[:40] if position < len(row) and row[position]]
        role = role_of(name)
        if (role and role[0] != "score") or (not self.dialect.header.start and len(self.names) < 3):
            return False
        likely = subject_of(name, "score") or (len(self.names) > _WIDE and set(given) <= {"0"})
        return (bool(likely) or cells.are_scores(given)) and all(map(_PLAIN_NUMBER.fullmatch, given))

    def table(self) -> RawTable:
        kinds = {"\t": _("Tab-separated text"), ",": "CSV", ";": "CSV", "|": "CSV"}
        path, source = self.file.path, self.file.source(kinds.get(self.dialect.delimiter, _("Lines of text")))
        if not self.names:
            return RawTable(source, {})
        expected = int(1.1 * self.file.size * (self.file.start.count(b"\n") + 1) / max(len(self.file.start), 1))
        columns = [_GrowingColumn(expected) for _name in self.names]
        lines, short, line = [np.empty(0, dtype=np.int32)], [], self.dialect.skipped + 1
        rows = scored = 0
        data = self._whole_rows(_skip_lines(self.file.line_blocks(), self.dialect.skipped))
        for block in stream_in_parallel(self._parse, data):
            if block.long:
                cause = _("{file}, line {line}: this row has {found} fields, but the table has {width} columns.")
                cause = cause.format(file=path, line=line + block.long[0], found=block.long[1], width=len(self.names))
                remedy = _("Mend that row, or put quotation marks around a cell that holds the separator.")
                raise _Irregular(cause, remedy)
            for column, piece in zip(columns, block.columns, strict=True):
                column.append(piece)
            lines.append((block.lines + line).astype(np.int32))
            short += [line + at for at in block.short]
            line, rows = line + block.length, rows + len(block.lines)
            limits.DOCUMENTS.check(rows, path)
            scored += sum(len(piece) - piece.null_count for piece in block.columns if cells.is_float(piece))
            limits.SCORES.check(scored, path)
        if self.unclosed:
            cause = _("{file}, line {line}: a quotation mark opens a cell and does not close it.")
            raise _Irregular(cause.format(file=path, line=line))
        whole = {name: column.finish() for name, column in zip(self.names, columns, strict=True)}
        table = drop_non_documents(RawTable(source, whole, lines=np.concatenate(lines)))
        short = np.intersect1d(short, table.lines).astype(int).tolist() if short and table.lines is not None else []
        if short[-1:] == [line - 1] and not deque(self.file.blocks(), 1)[0].rstrip(b"\0").endswith((b"\n", b"\r")):
            cause = _("{file}, line {line}: the file ends in the middle of a row.")
            raise Refusal(cause.format(file=path, line=line - 1))
        text = ngettext(
            "In {file}, line {line} has fewer fields than the table has columns. The rest were read as empty.",
            "In {file}, {count:,} rows from line {line} on have fewer fields than the table has columns. "
            "The rest were read as empty.",
            len(short),
        ).format(file=self.file.name, count=len(short), line=min(short, default=0))
        return replace(table, findings=(*table.findings, Finding("short-rows", text))) if short else table

    def _whole_rows(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Blocks that do not end inside a quoted cell. A quote that never closes properly would swallow rows."""
        closed = _closed_quotes(self.delimiter, self.dialect.padded)
        for data in blocks:
            data, end = self.unclosed + data, len(self.unclosed) + len(data)
            while self.quoted and b'"' in data and (match := closed.match(data, 0, end)) and match.end() < end:
                end = data.rfind(b"\n", 0, match.end()) + 1
            self.unclosed = data[end:]
            if end:
                yield data[:end]
            if len(self.unclosed) > _LONGEST_CELL:
                break

    def _parse(self, data: bytes) -> _Block:
        if self.delimiter == WHOLE_LINES:  # which a text may hold too
            data = data.replace(mark := WHOLE_LINES.encode(), b" ").replace(self.dialect.delimiter.encode(), mark)
        if self.dialect.delimiter == " " or (self.dialect.padded and b' "' in data):
            return self._parse_slowly(data)
        for types in (self.types, dict.fromkeys(self.names, pa.string())):
            try:
                columns = self._arrow(data, types).columns
            except pa.ArrowInvalid:
                continue
            length = len(columns[0])
            lines = np.arange(length)
            if self.dialect.padded:
                columns = [column if cells.is_float(column) else pc.utf8_ltrim(column, " ") for column in columns]
            if b'"' in data and not self.quoted:
                columns = [column if cells.is_float(column) else cells.unquoted(column) for column in columns]
            elif b'"' in data and data.count(b"\n") > length:
                texts = [column for column in columns if column.type == pa.string()]
                breaks = np.sum([np.asarray(pc.count_substring(column, "\n")) for column in texts], axis=0)
                lines, length = lines + np.cumsum(breaks) - breaks, data.count(b"\n")
            return _Block(columns, lines, length)
        return self._parse_slowly(data)

    def _arrow(self, data: bytes, types: dict[str, pa.DataType]) -> pa.Table:
        quoted = self.quoted and b'"' in data  # Arrow is quicker where it need not look for quotes
        marks = {"delimiter": self.delimiter, "quote_char": quoted and '"', "newlines_in_values": quoted}
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(**marks, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
        )

    def _parse_slowly(self, data: bytes) -> _Block:
        width = len(self.names)
        text, quote = io.StringIO(data.decode()), '"' if self.quoted else None
        reader = csv.reader(text, delimiter=self.delimiter, skipinitialspace=self.dialect.padded, quotechar=quote)
        rows, lines, short, line = [], [], [], 0
        try:
            for row in reader:
                if "".join(row[width:]).strip():
                    return _Block([], np.arange(0), 0, long=(line, len(row)))
                if self.even and len(row) != width and "".join(row).strip():
                    raise _Irregular("")
                if len(row) < width and "".join(row).strip():
                    short.append(line)
                rows.append(row[:width] + [""] * (width - len(row)))
                lines.append(line)
                line = reader.line_num
        except csv.Error as error:
            raise damaged(self.file.path) from error
        columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
        columns = columns if self.quoted else list(map(cells.unquoted, columns))
        return _Block(columns, np.array(lines), line, tuple(short))


class _GrowingColumn:
    """Scores grow in one buffer, which the evaluation then uses as it is. One cell that is no number makes it text."""

    def __init__(self, expected_rows: int) -> None:
        self._expected = min(expected_rows, limits.DOCUMENTS.most)
        self._numbers, self._filled, self._gaps = np.empty(0), 0, 0
        self._runs: list[pa.Array] = []  # in place of the buffer where most cells are empty, as in top-5 output
        self._words: list[pa.Array] = []

    def append(self, piece: cells.Column) -> None:
        if not self._words and cells.is_float(piece):
            if self._runs or (not self._filled and piece.null_count > 0.8 * len(piece)):
                self._runs.append(cells.packed(piece))
                return
            values = np.asarray(piece)
            if np.count_nonzero(np.isnan(values)) == piece.null_count:  # a written "nan" is no empty cell
                self._extend(values)
                self._gaps += piece.null_count
                return
        if self._filled or self._runs:
            self._words = cells.strings(self.finish()).chunks
            self._numbers, self._filled, self._runs = np.empty(0), 0, []
        self._words += cells.strings(piece).chunks

    def finish(self) -> cells.Column:
        if not self._filled:
            return pa.chunked_array(self._runs) if self._runs else pa.chunked_array(self._words, pa.string())
        return pa.array(self._numbers[: self._filled], from_pandas=self._gaps > 0)

    def _extend(self, values: Floats) -> None:
        """Room is taken at once, and costs no memory until it is written. Growing bit by bit was twice as slow."""
        end = self._filled + len(values)
        if end > len(self._numbers):
            before, self._numbers = self._numbers, np.empty(max(self._expected, end * 3 // 2))
            self._numbers[: self._filled] = before[: self._filled]
        self._numbers[self._filled : end], self._filled = values, end


def _skip_lines(blocks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        *skipped, rest = block.split(b"\n", lines)
        lines -= len(skipped)
        if rest:
            yield rest


def _closed_quotes(delimiter: str, padded: bool) -> re.Pattern[bytes]:
    """Matches up to the first quote that opens a cell and does not end it. Other quotes are ordinary letters."""
    edge = re.escape(delimiter) + r"\n"
    opening = rf"(?:(?<![^{edge}])|(?<=[{edge}] ))" if padded else rf"(?<![^{edge}])"
    quoted = rf'"[^"]*+(?:""[^"]*+)*+"(?= *[{edge}])|"[^"{edge}]*+"(?!")'
    return re.compile(rf'(?:[^"]++|{opening}(?:{quoted})|(?!{opening})")*+'.encode())
