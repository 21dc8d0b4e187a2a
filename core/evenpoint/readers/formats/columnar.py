"""Parquet files and data frames, whose columns have types."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import column_names, role_of
from evenpoint.readers.columns.values import tabulate
from evenpoint.readers.io.storage import File, damaged
from evenpoint.readers.table import Table


def is_parquet(file: File) -> bool:
    return file.suffix in (".parquet", ".pq") or (file.start.startswith(b"PAR1") and b"\0" in file.start)


def read_parquet(file: File, reading: Reading) -> Table:
    from pyarrow import parquet  # slow to import, and seldom needed

    try:
        stored = parquet.ParquetFile(pa.BufferReader(file.data()))
        about = stored.metadata
        limits.DOCUMENTS.check(about.num_rows, file.path)
        limits.BYTES.check(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), file.path)
        limits.SCORES.check(about.num_rows * sum(pa.types.is_floating(t) for t in stored.schema_arrow.types), file.path)
        columns = {}
        for name in stored.schema_arrow.names:
            step()
            column = stored.read([name]).column(0)
            column.validate(full=True)
            columns[name] = column
        if len(set(map(len, columns.values()))) > 1:
            raise damaged(file.path)
        return _table(Source(file.path, "Parquet"), columns)
    except (pa.ArrowException, OSError, ValueError, IndexError, OverflowError) as error:
        raise damaged(file.path) from error


def frame_table(frame: pd.DataFrame, name: str) -> Table:
    """A named index is a column; an unnamed one is no id."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    columns = {}
    for at, column_name in enumerate(column_names(map(str, frame.columns))):
        series = frame.iloc[:, at]
        try:
            columns[column_name] = pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # values of mixed types
            words = series.map(lambda value: json.dumps(value) if isinstance(value, list) else str(value), "ignore")
            columns[column_name] = pa.array(words, pa.string(), from_pandas=True)
    return _table(Source(Path(name), "DataFrame"), columns)


def _table(source: Source, typed: dict[str, cells.Column]) -> Table:
    columns: list[tuple[str, cells.Column]] = []
    scores = None
    for name, column in typed.items():
        kind = column.type
        if pa.types.is_floating(kind):
            columns.append((name, column.cast(pa.float64())))
        elif not pa.types.is_nested(kind):
            columns.append(
                (name, cells.strings(column)) if _is_printable(column) else (name, pa.nulls(len(column), pa.string()))
            )
        elif role_of(name) or pa.types.is_struct(kind):  # other lists are tokens or embeddings
            spread, named = tabulate({name: column.to_pylist(maps_as_pydicts="lossy")})
            columns += spread.items()
            scores = scores or named
    names = column_names(name for name, _column in columns)
    return Table(source, dict(zip(names, (column for _name, column in columns), strict=True)), scores=scores)


def _is_printable(column: cells.Column) -> bool:
    try:
        column.cast(pa.large_string())
    except pa.ArrowException:  # pictures and the like
        return False
    return True
