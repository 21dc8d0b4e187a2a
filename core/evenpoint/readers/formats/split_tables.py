"""A table for each of train, dev and test, as one corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import SPLITS, split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.roles import roles_of
from evenpoint.readers.io.storage import Folder
from evenpoint.readers.table import Role, Table

_TABLES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".arff", ".svm")
_MOST_FILES = 100


def split_files(folder: Folder) -> list[str]:
    """The files that are splits, if the folder holds splits as tables and not as folders of documents."""
    if len(folder.names) > _MOST_FILES:
        return []
    found = [name for name in folder.names if _split_in(name) and _is_table(name)]
    places = {PurePosixPath(name).parent for name in found}
    if len(places) != 1:
        return []
    place = places.pop()
    # Documents in class folders may be called "test.txt" too.
    elsewhere = [name for name in folder.names if PurePosixPath(name).parent not in (place, *place.parents)]
    if elsewhere and len({_split_in(name) for name in found}) < 2:
        return []
    return sorted(found, key=lambda name: SPLITS.index(_split_in(name) or ""))


def _split_in(name: str) -> str | None:
    """By the file's own name, with its ending: `data.train` names a split too."""
    return split_of(PurePosixPath(name).name)


def _is_table(name: str) -> bool:
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    return suffix in _TABLES or not suffix or split_of(suffix) is not None


def stacked(source: Source, parts: Sequence[tuple[str, Table]], reading: Reading) -> Table:
    """Tables end to end, each with the name that gives its split. Columns of one role become one column."""
    parts = [(name, table) for name, table in parts if len(table)] or parts[:1]
    _check_copies(source, [name for name, _table in parts])
    tables = [table for _name, table in parts]
    names: dict[Role, str] = {}
    pieces = []
    for table in tables:
        roles = roles_of(table, reading)
        found: dict[Role, str | None] = {"id": roles.id, "text": roles.text, "label": roles.gold or roles.label}
        renamed = {name: names.setdefault(role, name) for role, name in found.items() if name}
        others = {name: column for name, column in table.columns.items() if name not in renamed and name != roles.split}
        pieces.append(others | {new: table.columns[old] for old, new in renamed.items()})
    lengths = [len(table) for table in tables]
    limits.DOCUMENTS.check(sum(lengths), source.path)
    order = dict.fromkeys([*(name for name in tables[0].columns if name in pieces[0]), *(n for p in pieces for n in p)])
    columns = {name: _end_to_end([piece.get(name) for piece in pieces], lengths) for name in order}
    columns["split"] = pa.array([_split_in(name) for name, _table in parts]).take(
        np.repeat(np.arange(len(parts)), lengths)
    )
    lines = [np.arange(1, len(table) + 1) if table.lines is None else table.lines for table in tables]
    return replace(
        tables[0],
        source=source,
        columns=columns,
        scores=None,
        lines=np.concatenate(lines),
        findings=tuple(finding for table in tables for finding in table.findings),
        parts=tuple(zip(np.cumsum([0, *lengths[:-1]]).tolist(), (table.source for table in tables), strict=True)),
    )


def _check_copies(source: Source, names: list[str]) -> None:
    """`train.csv` and `train.json` are one split twice."""
    stems = [PurePosixPath(name.removesuffix(".gz")) for name in names]
    keys = [stem.stem if stem.suffix.lower() in _TABLES else stem.name for stem in stems]
    if copies := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        cause = _("{folder} holds the same split more than once: {files}. Keep one, or open one by itself.")
        raise Refusal(cause.format(folder=source.path, files=join_names(copies)))


def _end_to_end(columns: list[cells.Column | None], lengths: list[int]) -> pa.ChunkedArray:
    lists = any(column is not None and cells.is_list(column) for column in columns)
    kind = pa.large_list(pa.large_string()) if lists else pa.large_string()
    chunks = []
    for column, length in zip(columns, lengths, strict=True):
        if column is None:
            column = pa.nulls(length, kind)
        elif lists and not cells.is_list(column):
            column = pc.split_pattern(cells.strings(column), "\n")
        chunks += cells.chunked(cells.unpacked(column).cast(kind)).chunks
    return pa.chunked_array(chunks, kind)
