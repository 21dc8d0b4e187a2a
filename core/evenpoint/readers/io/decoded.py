"""Whether a table's cells survived decoding. Labels and ids must have; a text may show its broken bytes."""

import numpy as np
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.finding import Finding, Selection
from evenpoint.readers.columns import cells
from evenpoint.readers.io.encoding import DAMAGE, ENCODINGS, Encoding, TextSource, title_of
from evenpoint.readers.table import RawTable


def check_decoded(table: RawTable, name: str) -> None:
    """Refuses a column of labels or ids that has broken bytes, or whose letters depend on a guess."""
    for source, encoding, start, column in _doubtful_parts(table, name):
        if encoding.guessed:
            unsure = column.filter(pc.invert(pc.string_is_ascii(column))).slice(0, 1).to_pylist()
            named = [*table.columns, *(table.scores.names if table.scores else ())]  # these can be classes too
            for cell in (cell for cell in unsure + named if not cell.isascii()):
                raise encoding.question(cell.encode(encoding.name, "replace"), source.path)
        for row in _damaged_rows(column)[:1].tolist():
            cause = _("{place}: “{value}” has bytes that are not valid {encoding}.")
            place, value = table.place(start + row), cells.shortened(column[row].as_py())
            cause = cause.format(place=place, value=value, encoding=title_of(encoding.name))
            remedy = _("If the file has another encoding, name it with --encoding.")
            raise Refusal(cause, remedy, Question("encoding", source.path, tuple(ENCODINGS)))


def broken_texts(table: RawTable, name: str) -> tuple[Finding, ...]:
    """The finding about a column of texts. A U+FFFD that a valid file holds is a character like any other."""
    parts = [part for part in _doubtful_parts(table, name) if part[1].lossy]
    rows = [_damaged_rows(column) + start for _source, _encoding, start, column in parts]
    return undecodable(np.concatenate(rows), parts[0][1].name) if parts else ()


def undecodable(rows: Ints, encoding: str) -> tuple[Finding, ...]:
    if not len(rows):
        return ()
    text = ngettext(
        "{count:,} document has bytes that are not valid {encoding}. They show as “�”.",
        "{count:,} documents have bytes that are not valid {encoding}. They show as “�”.",
        len(rows),
    ).format(count=len(rows), encoding=title_of(encoding))
    return (Finding("undecodable-bytes", text, documents=Selection(_("Documents with broken bytes"), lambda: rows)),)


def _damaged_rows(column: cells.Column) -> Ints:
    return np.flatnonzero(pc.match_substring_regex(column, DAMAGE))  # far quicker than `match_substring`


def _doubtful_parts(table: RawTable, name: str) -> list[tuple[TextSource, Encoding, int, cells.Column]]:
    """For each file whose decoding was a guess or lost bytes: its first row and its part of the column."""
    parts = table.parts or ((0, table.source),)
    ends = [*(start for start, _source in parts[1:]), len(table)]
    return [
        (source, encoding, start, cells.strings(table.columns[name].slice(start, end - start)))
        for (start, source), end in zip(parts, ends, strict=True)
        if isinstance(source, TextSource) and (encoding := source.decoding) and (encoding.guessed or encoding.lossy)
    ]
