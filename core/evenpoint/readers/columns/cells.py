"""A table's columns as text or as numbers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.readers.table import RawTable

Column: TypeAlias = pa.Array | pa.ChunkedArray

_NUMBER = r"[+-]?(?:(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?)"
_CELL = re.compile(rf"\s*({_NUMBER})\s*([%％]?)\s*")
_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}$"
_SLICE = 250_000


def is_number(cell: str) -> bool:
    return _CELL.fullmatch(cell) is not None


def is_fraction(cell: str) -> bool:
    """A number that is not whole, as no id or class index is."""
    match = _CELL.fullmatch(cell)
    return bool(match and (match[2] or not float(match[1].replace(",", ".")).is_integer()))


def are_scores(cells: list[str]) -> bool:
    """Whether cells look like scores. A few that are no numbers will be refused by their line."""
    given = [cell for cell in cells if cell.strip()]
    return any(map(is_fraction, given)) and sum(map(is_number, given)) * 2 > len(given)


def is_list(column: Column) -> bool:
    return pa.types.is_list(column.type) or pa.types.is_large_list(column.type)


def is_float(column: Column) -> bool:
    return bool(pa.types.is_floating(column.type) or pa.types.is_run_end_encoded(column.type))


def packed(column: Column) -> pa.Array:
    """Mostly empty scores as runs: one for each score, and one for each gap."""
    values = chunked(column).combine_chunks()
    rows = np.flatnonzero(values.is_valid().to_numpy(zero_copy_only=False))
    ends = np.unique(np.concatenate([rows[rows > 0], rows + 1, [len(values)]])).astype(np.int32)
    return pa.RunEndEncodedArray.from_arrays(ends, values.take(ends - 1))


def unpacked(column: Column) -> Column:
    return pc.run_end_decode(column) if pa.types.is_run_end_encoded(column.type) else column


def filtered(table: RawTable, keep: Bools) -> RawTable:
    """Only some rows of a table that is all columns, from one file or sheet."""
    mask, columns = pa.array(keep), {}
    for name, column in table.columns.items():
        kept = unpacked(column).filter(mask)
        columns[name] = packed(kept) if pa.types.is_run_end_encoded(column.type) and len(kept) else kept
    return replace(table, columns=columns, lines=None if table.lines is None else table.lines[keep])


def chunked(column: Column) -> pa.ChunkedArray:
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def strings(column: Column, between: str = " ") -> pa.ChunkedArray:
    """Any column as plain strings without nulls."""
    if is_list(column):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), between)
    if not pa.types.is_large_string(column.type):
        column = unpacked(column).cast(pa.string())
    return chunked(column.fill_null("") if column.null_count else column)


def trimmed(column: Column) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(strings(column).cast(pa.large_string()))


def unquoted(column: Column) -> Column:
    """Cells that are quoted from end to end lose their quotes."""
    inner = pc.replace_substring(pc.utf8_slice_codeunits(column, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(column, r'^"(?:[^"]|"")*"$'), inner, column)


def sample(column: Column, size: int = 200) -> list[str]:
    """Some cells from all over a column."""
    if len(column) > size:
        runs = (chunked(column.slice(len(column) * n // 8, size // 8)).chunks for n in range(8))
        column = pa.concat_arrays([chunk for run in runs for chunk in run])
    return list(strings(column).to_pylist())


def is_blank(column: Column) -> Bools:
    if is_float(column):
        return np.asarray(pc.is_null(unpacked(column)))
    return np.asarray(pc.or_(pc.utf8_is_space(cells := strings(column)), pc.equal(pc.binary_length(cells), 0)))


def may_hold(chunk: pa.Array, marks: tuple[bytes, ...]) -> bool:
    """Searching all the cells' bytes at once is many times quicker than searching each cell."""
    data = chunk.buffers()[2]
    held = b"" if data is None else data.to_pybytes() if data.size < _SLICE * 100 else None
    return held is None or any(mark[:1] in held and mark in held for mark in marks)


def distinct(column: Column) -> tuple[pa.Array, Ints]:
    """The different cells, and which of them each row has."""
    chunks = pc.dictionary_encode(strings(column)).chunks  # all share the last one's dictionary
    if not chunks:
        return pa.array([], pa.string()), np.empty(0, dtype=np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def numbers(table: RawTable, name: str) -> Floats:
    """A column of scores, NaN where there is none."""
    step()
    column = unpacked(table.columns[name])
    if is_float(column):
        values = np.asarray(column, dtype=np.float64)
        if np.count_nonzero(np.isfinite(values)) == len(values) - column.null_count:
            return values
        wrong = (np.isnan(values) & ~is_blank(column)) | (values == np.inf)
    else:
        cells = strings(column)
        values = np.concatenate([parsed(cells.slice(start, _SLICE)) for start in range(0, len(cells), _SLICE)])
        wrong = values == np.inf
        # Among decimal points, 1,234 may be more than a thousand.
        both = all(pc.any(pc.match_substring(cells, mark)).as_py() for mark in ",.")
        if both and (row := pc.index(pc.match_substring_regex(cells, _THOUSANDS), True).as_py()) >= 0:
            cause = _("{place}: the comma in the score “{value}” could be a decimal comma or mark thousands.")
            raise Refusal(cause.format(place=table.place(row), value=cells[row].as_py()))
    if wrong.any():
        row = int(wrong.argmax())
        cause = _("{place}: the score “{value}” in the column “{column}” is not a number.")
        raise Refusal(cause.format(place=table.place(row), value=shortened(str(column[row].as_py())), column=name))
    return np.where(values == -np.inf, np.nan, values)  # the logarithm of 0 ranks last, like no score


def shortened(cell: str) -> str:
    """A cell to quote in a message."""
    cell = " ".join(cell.split())
    return cell if len(cell) <= 80 else cell[:79] + "…"


def quoted(names: Iterable[str]) -> str:
    """Columns to name in a message."""
    return join_names([f"“{shortened(name)}”" for name in names], 12)


def parsed(cells: pa.ChunkedArray) -> Floats:
    """NaN for an empty cell, and infinity for one that is no number."""
    step()
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), ",", ".")
    try:
        return np.nan_to_num(np.asarray(cells.cast(pa.float64())), nan=np.inf, posinf=np.inf, neginf=-np.inf)
    except pa.ArrowInvalid:
        pass
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    # Moving the exponent, unlike dividing by 100, gives the very number that 0.07 gives.
    cells = pc.replace_substring_regex(cells, r"^([^eE]*[0-9.])\s*%$", r"\1e-2")
    valid = pc.match_substring_regex(cells, rf"^(?:{_NUMBER}|(?i:-inf(?:inity)?))$")
    cells = pc.if_else(pc.equal(cells, ""), "nan", pc.if_else(valid, cells, "inf"))
    return np.asarray(cells.cast(pa.float64()))
