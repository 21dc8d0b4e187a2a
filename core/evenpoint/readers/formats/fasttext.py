"""fastText: its training and test files, and what `predict` and `predict-prob` print."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.formats.parsing import NUMBER, check_lines, label_lists, map_in_pieces, matching, ranked_table
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import Role, Table

PREFIX = "__label__"
_LABEL = rf"{PREFIX}[^ \t]+"
_LABELS = rf"{_LABEL}(?:[ \t]+{_LABEL})*"
_SCORED = rf"{_LABEL}[ \t]+{NUMBER}(?:[ \t]+{_LABEL}[ \t]+{NUMBER})*"


def recognises(file: File) -> bool:
    # A table or JSON file can hold such labels too, but not as a word of its first line.
    lines = file.first_lines(1)
    return bool(lines and re.search(rf"(?:^|[ \t]){_LABEL}", lines[0]) and not lines[0].startswith(('{"', '["', "[{")))


def read(file: File, reading: Reading) -> Table:
    lines = file.lines()
    if cells.may_hold(lines, (b"\r", b"\v", b"\f", b"\0")):  # to fastText, these are spaces too
        lines = map_in_pieces(lambda piece: pc.replace_substring_regex(piece, r"[\r\v\f\x00]", " "), lines)
    blank = np.asarray(pc.binary_length(lines)) == 0
    numbers = np.arange(1, len(lines) + 1)
    source = file.source(_("fastText predictions"))
    filled = np.count_nonzero(~blank)
    if np.count_nonzero(scored := matching(lines, _SCORED)) > filled / 2 or _starts_ranked(file):
        check_lines(scored | blank, lines, numbers, source)
        words = map_in_pieces(pc.ascii_split_whitespace, lines.filter(scored))
        rows, words = np.flatnonzero(scored)[np.asarray(pc.list_parent_indices(words))[::2]], words.flatten()
        scores = np.asarray(map_in_pieces(lambda piece: piece.cast(pa.float64()), words[1::2]))
        table = ranked_table(source, len(lines), rows, map_in_pieces(_bare, words[::2]), scores)
        return replace(table, lines=numbers)
    if (matching(lines, _LABELS) | blank).all():
        # A blank line is a document for which no label reached the threshold.
        return Table(source, {"label": map_in_pieces(_labels, lines)}, {"label": "label"}, lines=numbers)
    lines = lines.filter(~blank)
    columns = {"label": map_in_pieces(_labels, lines), "text": map_in_pieces(_texts, lines)}
    source, roles = file.source(_("fastText corpus")), dict[str, Role](label="label", text="text")
    return Table(source, columns, roles, lines=numbers[~blank], line_count=len(blank))


def _starts_ranked(file: File) -> bool:
    first = file.first_lines(1)[0]
    return first.count(PREFIX) > 1 and bool(re.fullmatch(_SCORED, first))


def _labels(lines: pa.Array) -> pa.Array:
    split = pc.ascii_split_whitespace(lines)
    rows, words = np.asarray(pc.list_parent_indices(split)), split.flatten()
    is_label = np.asarray(pc.starts_with(words, PREFIX))
    return label_lists(rows[is_label], _bare(words.filter(is_label)), len(lines))


def _texts(lines: pa.Array) -> pa.Array:
    return pc.ascii_trim_whitespace(pc.replace_substring_regex(lines, rf"(?:^|[ \t]+){_LABEL}", ""))


def _bare(labels: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(labels, len(PREFIX))
