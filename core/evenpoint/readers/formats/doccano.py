"""doccano: a ZIP with a file per annotator, as JSON Lines, JSON or CSV, or one such file unpacked."""

import posixpath
from collections.abc import Iterable
from typing import Any

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.annotations import AnnotatedDocument, Choice, annotated_table
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.format import Records
from evenpoint.readers.formats.ragged import counted, first_lines, misfit
from evenpoint.readers.formats.records import parse_records
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import Table

_MOST_ANNOTATORS = 200
_CSV_SEPARATOR = "#"
_OWN_FIELDS = ("id", "text", "data", "label", "Comments", "annotations", "annotation_approver", "meta")


def recognises(records: Records) -> bool:
    first = records.items[0]
    if not isinstance(first, dict) or "id" not in first:
        return False
    labelled = isinstance(first.get("label"), list) and ("Comments" in first or isinstance(first.get("data"), str))
    return labelled or (isinstance(first.get("annotations"), list) and "annotation_approver" in first)


def read(records: Records, reading: Reading) -> Table:
    return _table([(records.file, records.items)], records.file.source(_("doccano export")))


def recognises_folder(folder: Folder) -> bool:
    if not 0 < len(folder.names) <= _MOST_ANNOTATORS or len({posixpath.dirname(name) for name in folder.names}) > 1:
        return False
    return all(_is_export(folder.file(name), alone=len(folder.names) == 1) for name in folder.names)


def read_folder(folder: Folder, reading: Reading) -> Table:
    files = [file for name in folder.names if first_lines(file := folder.file(name), 1)]
    return _table([(file, _items(file, reading)) for file in files], Source(folder.path, _("doccano export")))


def _is_export(file: File, alone: bool) -> bool:
    """A lone file needs doccano's own marks, or it is just a table in an archive."""
    start = "".join(first_lines(file, 1 if file.suffix == ".csv" else 200))
    if file.suffix == ".csv":
        fields = set(start.split(","))
        return {"id", "label"} <= fields and bool(fields & {"Comments", "data"})
    has_keys = '"id"' in start and '"label":[' in start.replace(" ", "") and ('"text"' in start or '"data"' in start)
    return file.suffix in (".json", ".jsonl") and not alone and (has_keys or not start)


def _items(file: File, reading: Reading) -> list[Any]:
    if file.suffix != ".csv":
        return parse_records(file).items
    columns = {name: column.to_pylist() for name, column in read_delimited(file, reading).columns.items()}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [row | {"label": list(filter(None, str(row.get("label") or "").split(_CSV_SEPARATOR)))} for row in rows]


def _table(files: Iterable[tuple[File, list[Any]]], source: Source) -> Table:
    documents: dict[str, AnnotatedDocument] = {}
    for file, items in files:
        annotator = file.name.removesuffix(file.suffix)
        for number, item in counted(items, file.path):
            try:
                text, choices = item.get("text", item.get("data")), _choices(item, annotator, file)
                fields = {key: value for key, value in item.items() if key not in _OWN_FIELDS} | (
                    item.get("meta") or {}
                )
                document = documents.setdefault(
                    str((str(item["id"]), text)), AnnotatedDocument(item["id"], text, fields)
                )
            except (AttributeError, KeyError, TypeError) as error:
                raise misfit(file.source(source.format), number) from error
            if choices.keys() & document.choices.keys():
                raise misfit(file.source(source.format), number)
            document.choices |= choices
    for document in documents.values():
        # Everybody's file lists every document, so no label is an answer only if nobody gave one.
        if any(document.choices.values()):
            document.choices = {who: choice for who, choice in document.choices.items() if choice}
    return annotated_table(source, list(documents.values()))


def _choices(item: dict[str, Any], annotator: str, file: File) -> dict[str, Choice]:
    if "label" in item:
        labels = item["label"] if isinstance(item["label"], list) else [item["label"]]
        given = [(annotator, label) for label in labels]
        choices = {annotator: Choice()}
    else:  # early versions write everybody's annotations into one file
        given = [(str(one["user"]), [] if "start_offset" in one else one["label"]) for one in item["annotations"]]
        choices = {}
    for who, label in given:
        if isinstance(label, list | dict):
            raise Refusal(_("{file} labels parts of texts, not whole documents.").format(file=file.path))
        if label is not None:
            choices[who] = choices.get(who, Choice()) | {str(label)}
    return choices
