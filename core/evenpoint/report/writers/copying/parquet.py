"""Parquet files, whose columns keep their types."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _
from evenpoint.readers.io.storage import File
from evenpoint.report.writers.copying.part import SourcePart

_DATASETS = b"huggingface"  # the metadata in which that library names the classes of a column of numbers
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # where the writer has another name than the file


class Parquet(SourcePart):
    """A Parquet file open for editing. Edits are gathered, and each column is then built once."""

    def __init__(self, file: File) -> None:
        stored = parquet.ParquetFile(pa.BufferReader(file.data()))
        self._table, self._codec = stored.read(), stored.metadata.row_group(0).column(0).compression
        self._edits: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self.losses = []
        self._about = json.loads((self._table.schema.metadata or {}).get(_DATASETS, "{}"))
        self._class_names: dict[str, list[str]] = {}  # by column of class numbers
        for column, feature in self._about.get("info", {}).get("features", {}).items():
            feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
                self._class_names[column] = feature["names"]

    def __len__(self) -> int:
        return len(self._table)

    def fields(self, row: int) -> dict[str, Any]:
        return dict(self._table.slice(row, 1).to_pylist()[0])

    def set(self, row: int, field: str, value: Any) -> None:
        names = self._class_names.get(field)
        self._edits[field][row] = value if names is None else _numbered(value, names)

    def name_field(self, name: str, instead_of: str | None = None) -> None:
        if instead_of is None:
            self._table = self._table.append_column(name, pa.nulls(len(self)))
        else:
            metadata = self._table.schema.metadata
            self.finish_edits()
            self._table = self._table.rename_columns({instead_of: name}).replace_schema_metadata(metadata)

    def take(self, rows: Ints) -> pa.Table:
        return self._table.take(rows)

    def rearrange(self, keep: Bools, arrivals: Sequence[pa.Table]) -> None:
        self._table = pa.concat_tables([self._table.filter(keep), *arrivals], promote_options="permissive")

    def name_classes(self, classes: Sequence[str], renamed: dict[str, str]) -> None:
        new = {old: new for new, old in renamed.items()}
        for names in self._class_names.values():
            names[:] = [new.get(name, name) for name in names]
            names += [name for name in classes if name not in names]

    def data(self) -> bytes:
        table, sink = self._table, pa.BufferOutputStream()
        if self._class_names:
            table = table.replace_schema_metadata(table.schema.metadata | {_DATASETS: json.dumps(self._about)})
        parquet.write_table(table, sink, compression=_CODECS.get(self._codec, self._codec))
        return bytes(sink.getvalue())

    def finish_edits(self) -> None:
        while self._edits:
            name, edits = self._edits.popitem()
            old = self._table[name]
            values = [edits.get(row, value) for row, value in enumerate(old.to_pylist())]
            try:
                new = pa.array(values, None if pa.types.is_null(old.type) else old.type)
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                new = pa.array(map(_as_text, values))
                self.losses.append(_("The column “{column}” becomes text, to hold the new names.").format(column=name))
            self._table = self._table.set_column(self._table.column_names.index(name), name, new)


def _numbered(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_numbered(item, names) for item in value]
    return names.index(value) if isinstance(value, str) else -1 if value is None else value


def _as_text(value: Any) -> Any:
    return list(map(str, value)) if isinstance(value, list) else None if value is None else str(value)
