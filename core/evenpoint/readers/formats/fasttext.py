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
from evenpoint.readers.table import RawTable, Role

PREFIX = "__label__"
_LABEL = rf"{PREFIX}[^ \t]+"
_LABELS = rf"{_LABEL}(?:[ \t]+{_LABEL})*"
_SCORED = rf"{_LABEL}[ \t]+{NUMBER}(?:[ \t]+{_LABEL}[ \t]+{NUMBER})*"


def recognises(file: File) -> bool:
    # A table or JSON file can hold such labels too, but not as a word of its first line.
    first = "".join(file.first_lines(1))
    return bool(re.search(rf"(?:^|[ \t]){PREFIX}[^\s,]+,?(?!\S)", first)) and not first.startswith(('{"', '["', "[{"))


def read(file: File, reading: Reading) -> RawTable:
    lines = file.lines()
    if cells.may_hold(lines, (b"\r", b"\v", b"\f", b"\0")):  # to fastText, these are spaces too
        lines = map_in_pieces(lambda piece: pc.replace_substring_regex(piece, r"[\r\v\f\x00]", " "), lines)
    blank = np.asarray(pc.binary_length(lines)) == 0
    numbers = np.arange(1, len(lines) + 1)
    source = file.source(_("fastText predictions"))
    scored, first = matching(lines, _SCORED), int(blank.argmin())
    if scored.sum() * 2 > np.count_nonzero(~blank) or (scored[first] and lines[first].as_py().count(PREFIX) > 1):
        check_lines(scored | blank, lines, numbers, source)
        words = map_in_pieces(pc.ascii_split_whitespace, lines.filter(scored))
        rows, words = np.flatnonzero(scored)[np.asarray(pc.list_parent_indices(words))[::2]], words.flatten()
        scores = np.asarray(map_in_pieces(lambda piece: piece.cast(pa.float64()), words[1::2]))
        table = ranked_table(source, len(lines), rows, pc.utf8_slice_codeunits(words[::2], len(PREFIX)), scores)
        return replace(table, lines=numbers)
    if (matching(lines, _LABELS) | blank).all():
        # A blank line is a document for which no label reached the threshold.
        return RawTable(source, {"label": map_in_pieces(_labels, lines)}, {"label": "label"}, lines=numbers)
    lines = lines.filter(~blank)
    texts = map_in_pieces(lambda piece: pc.replace_substring_regex(piece, rf"(?:^|[ \t]+){_LABEL}(?: ,\B)?", ""), lines)
    columns = {"label": map_in_pieces(_labels, lines), "text": pc.ascii_trim_whitespace(texts)}
    source, roles = file.source(_("fastText corpus")), dict[str, Role](label="label", text="text")
    return RawTable(source, columns, roles, lines=numbers[~blank], line_count=len(blank))


def _labels(lines: pa.Array) -> pa.Array:
    split = pc.ascii_split_whitespace(lines)
    rows, words = np.asarray(pc.list_parent_indices(split)), split.flatten()
    is_label = np.asarray(pc.starts_with(words, PREFIX))
    return label_lists(rows[is_label], pc.utf8_slice_codeunits(words.filter(is_label), len(PREFIX)), len(lines))
