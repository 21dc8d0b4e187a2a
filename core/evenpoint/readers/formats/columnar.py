"""Parquet files and data frames, whose columns have types."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import column_names, role_of
from evenpoint.readers.columns.roles import roles_of
from evenpoint.readers.columns.values import column_of, tabulate
from evenpoint.readers.formats.parsing import ranked_table, widen
from evenpoint.readers.io.storage import File, damaged
from evenpoint.readers.table import RawTable


def is_parquet(file: File) -> bool:
    return file.suffix in (".parquet", ".pq") or (file.start.startswith(b"PAR1") and b"\0" in file.start)


def read_parquet(file: File, reading: Reading) -> RawTable:
    from pyarrow import parquet  # slow to import, and seldom needed

    try:
        stored = parquet.ParquetFile(pa.BufferReader(file.data()))
        about = stored.metadata
        limits.DOCUMENTS.check(about.num_rows, file.path)
        limits.COLUMNS.check(about.num_columns, file.path)
        limits.BYTES.check(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), file.path)
        limits.SCORES.check(about.num_rows * sum(pa.types.is_floating(t) for t in stored.schema_arrow.types), file.path)
        columns = _range_index(stored.schema_arrow, about.num_rows)
        for name in stored.schema_arrow.names:
            step()
            columns[name] = stored.read([name]).column(0)
            columns[name].validate(full=True)
        if len(set(map(len, columns.values()))) > 1:
            raise damaged(file.path)
        classes = _class_labels(stored.schema_arrow)
        for name, names in classes.items():  # the user's own list names the indices instead
            shown = list(map(str, range(len(names)))) if reading.classes else names
            columns[name] = _name_indices(columns[name], shown)
        table = _table(Source(file.path, "Parquet"), columns)
    except (pa.ArrowException, OSError, ValueError, IndexError, OverflowError) as error:
        raise damaged(file.path) from error
    roles = roles_of(table, reading)
    names = classes.get(roles.gold or roles.label or "", [])  # they name the predictions' indices too
    return replace(table, class_names={str(index): name for index, name in enumerate(names)})


def _range_index(schema: pa.Schema, rows: int) -> dict[str, cells.Column]:
    """pandas keeps a named index of consecutive numbers only in the metadata."""
    with suppress(KeyError, TypeError, ValueError):
        [index] = schema.pandas_metadata["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        if index["name"] is not None and len(numbers) == rows:
            return {str(index["name"]): pa.array(np.arange(numbers.start, numbers.stop, numbers.step))}
    return {}


def _class_labels(schema: pa.Schema) -> dict[str, list[str]]:
    """Column → class names, where Hugging Face's datasets declares a ClassLabel or a list of them."""
    found = {}
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        for name, feature in json.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and name in schema.names:
                found[name] = list(map(str, feature["names"]))
    return found


def _name_indices(column: cells.Column, names: list[str]) -> cells.Column:
    """-1 is no label."""
    column = cells.chunked(column).combine_chunks()
    if cells.is_list(column):
        return type(column).from_arrays(column.offsets, _name_indices(column.values, names), mask=column.is_null())
    indices = pa.types.is_integer(column.type)
    return column_of(names).take(pc.if_else(pc.less(column, 0), None, column)) if indices else column


def frame_table(frame: pd.DataFrame, name: str) -> RawTable:
    """A named index is a column; an unnamed one is no id."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    columns = {}
    for column_name, (_name, series) in zip(column_names(map(str, frame.columns)), frame.items(), strict=True):
        try:
            columns[column_name] = pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # values of mixed types
            words = series.map(lambda value: json.dumps(value) if isinstance(value, list) else str(value), "ignore")
            columns[column_name] = pa.array(words, pa.string(), from_pandas=True)
    return _table(Source(Path(name), "DataFrame"), columns)


def _table(source: Source, typed: dict[str, cells.Column]) -> RawTable:
    columns: list[tuple[str, cells.Column]] = []
    scores = None
    for name, column in typed.items():
        if pa.types.is_floating(kind := column.type):
            nulls = np.asarray(column.is_null()) if column.null_count else None
            columns.append((name, pa.array(widen(np.asarray(column)), mask=nulls)))
        elif scores is None and (ranked := _pipeline_outputs(source, column)) is not None:
            keys = ranked.roles if len(typed) > 1 else ranked.columns  # a table needs a column to have a length
            columns += [(name if key == "prediction" else key, ranked.columns[key]) for key in keys]
            scores = ranked.scores
        elif not pa.types.is_nested(kind):
            try:
                columns.append((name, cells.strings(column)))
            except pa.ArrowException:  # pictures and the like
                columns.append((name, pa.nulls(len(column), pa.string())))
        elif role_of(name) or pa.types.is_struct(kind):  # other lists are tokens or embeddings
            spread, named = tabulate({name: column.to_pylist(maps_as_pydicts="lossy")})
            columns += spread.items()
            scores = scores or named
    names = column_names(name for name, _column in columns)
    return RawTable(source, dict(zip(names, (column for _name, column in columns), strict=True)), scores=scores)


def _pipeline_outputs(source: Source, column: cells.Column) -> RawTable | None:
    """A column that holds each document's list of labels and scores."""
    item = column.type.value_type if cells.is_list(column) else pa.null()
    if not pa.types.is_struct(item) or sorted(item.names) != ["label", "score"]:
        return None
    column = cells.chunked(column).combine_chunks()
    labels, scores = (pc.struct_field(column.flatten(), name) for name in ("label", "score"))
    if labels.null_count or not pa.types.is_floating(scores.type):
        return None
    rows = np.asarray(pc.list_parent_indices(column))
    return ranked_table(source, len(column), rows, labels.cast(pa.string()), widen(np.asarray(scores)))
