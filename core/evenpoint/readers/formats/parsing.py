"""What the readers of tools' formats share: checking lines and records, and making tables of labels and scores."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, run_starts
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import in_parallel, step
from evenpoint.data.corpus import Source
from evenpoint.readers.columns.cells import shortened
from evenpoint.readers.columns.names import unnamed
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import NamedScores, RawTable

T = TypeVar("T")

NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_RECORDS_A_STEP = 10_000
_LINES_A_STEP = 50_000


def filled_lines(file: File) -> tuple[pa.Array, Ints]:
    """The lines that are not blank, trimmed, and their numbers."""
    lines = file.lines()
    filled = np.flatnonzero(np.asarray(pc.binary_length(lines)))
    return lines.take(filled), filled + 1


def matching(strings: pa.Array, pattern: str) -> Bools:
    return np.asarray(map_in_pieces(lambda piece: pc.match_substring_regex(piece, f"^(?:{pattern})$"), strings))


def map_in_pieces(work: Callable[[pa.Array], pa.Array], array: pa.Array) -> pa.Array:
    """Work on each item, on threads and in pieces between which it can be cancelled."""
    pieces = (array.slice(start, _LINES_A_STEP) for start in range(0, len(array) or 1, _LINES_A_STEP))
    return pa.concat_arrays(in_parallel(work, pieces))


def check_lines(good: Bools, lines: pa.Array, numbers: Ints, source: Source) -> None:
    if not good.all():
        bad = int(np.argmin(good))
        cause = _("{file}, line {line}: “{value}” does not fit the rest of the file ({format}).")
        value = shortened(lines[bad].as_py())
        raise Refusal(cause.format(file=source.path, line=numbers[bad], value=value, format=source.format))


def ask_for_label(path: Path, names: list[str]) -> Refusal:
    cause = _("{file}: the label could be {columns}.").format(file=path, columns=join_names(names))
    return Refusal(cause, _("Choose one with --gold."), Question("gold", path, tuple(names)))


def irregular_record(source: Source, record: int) -> Refusal:
    cause = _("{file}: record {record:,} does not fit the rest of the file ({format}).")
    return Refusal(cause.format(file=source.path, record=record + 1, format=source.format))


def enumerate_records(records: Sequence[T], path: Path) -> Iterator[tuple[int, T]]:
    """`enumerate`, with progress."""
    limits.DOCUMENTS.check(len(records), path)
    for number, record in enumerate(records):
        if number % _RECORDS_A_STEP == 0:
            step(_("Reading {file}").format(file=path.name), number / len(records))
        yield number, record


def label_lists(rows: Ints, labels: pa.Array, documents: int) -> pa.Array:
    """A list for each document, from labels in the order of their rows."""
    offsets = np.searchsorted(rows, np.arange(documents + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, labels.cast(pa.string()))


def ranked_table(source: Source, documents: int, rows: Ints, labels: pa.Array, values: Floats) -> RawTable:
    """Scored labels in the order of their rows: all classes, the best few or just the best."""
    limits.SCORES.check(len(values), source.path)
    if run_starts(rows).all():
        # The best alone is a prediction with its confidence, which in a two-class task gives the other's score too.
        at = np.full(documents, -1)
        at[rows] = np.arange(len(rows))
        best = pa.array(at, mask=at < 0)
        columns = {"prediction": labels.take(best), "score": pa.array(values, from_pandas=True).take(best)}
        return RawTable(source, columns, {"prediction": "predicted", "score": "score"})
    coded = labels.dictionary_encode()
    codes = np.asarray(coded.indices)
    pairs = np.sort(pair_keys(rows, codes))
    if len(twice := pairs[~run_starts(pairs)]):
        raise irregular_record(source, int(twice[0] >> 32))
    scores = NamedScores(tuple(coded.dictionary.to_pylist()), rows, codes, values)
    return RawTable(source, {unnamed(0): pa.repeat("", documents)}, scores=scores)


def widen(scores: np.ndarray) -> Floats:
    """As float64. The float32 nearest to 0.7 lies below it, and would miss the threshold 0.7."""
    wide = scores.astype(np.float64, copy=False)
    if scores.dtype.kind != "f" or scores.itemsize >= wide.itemsize:
        return wide
    with np.errstate(all="ignore"):
        short = wide.round(np.finfo(scores.dtype).precision)
        np.copyto(wide, short, where=short.astype(scores.dtype) == scores)
    return wide


def matrix_table(source: Source, matrix: Floats) -> RawTable:
    """Bare scores, in one dimension or two. The class list names the columns later."""
    limits.SCORES.check(matrix.size, source.path)
    columns = matrix.T if matrix.ndim == 2 else matrix[None]
    limits.CLASSES.check(len(columns), source.path)
    return RawTable(source, {unnamed(at): pa.array(np.array(column, np.float64)) for at, column in enumerate(columns)})


def matrix_scores(names: Sequence[str], matrix: Floats) -> NamedScores:
    """A score for every document and class."""
    rows, codes = np.indices(matrix.shape, dtype=np.int32)
    return NamedScores(tuple(names), rows.ravel(), codes.ravel(), matrix.ravel())
