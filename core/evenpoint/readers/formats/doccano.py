"""doccano: a ZIP with a file per annotator, as JSON Lines, JSON, CSV or fastText, or one such file unpacked."""

import csv
import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.formats.annotations import AnnotatedDocument, Choice, annotated_table
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.parsing import enumerate_records, irregular_record
from evenpoint.readers.formats.records import parse_records
from evenpoint.readers.io.storage import File, Folder, files_in
from evenpoint.readers.table import RawTable

_MOST_ANNOTATORS = 200
_OWN_FIELDS = ("id", "text", "data", "label", "Comments", "annotations", "annotation_approver", "meta")
_EXPORTS = ({"id", "label", "Comments"}, {"id", "label", "data"}, {"id", "annotation_approver"})  # their keys
# Labels, text and comments, with a space between them even where there are none.
_FASTTEXT_ROW = re.compile(r"(?s)(__label__\S+(?: __label__\S+)*|) (.*?) (?:__comment__.*)?")


def recognises_file(file: File) -> bool:
    """Without quotes, doccano's fastText lines are fastText's own."""
    return (file.suffix != ".txt" or '"__label__' in file.head) and _is_export(file, marked=True)


def recognises_folder(folder: Folder) -> bool:
    if not 1 < len(folder.names) <= _MOST_ANNOTATORS or len({posixpath.dirname(name) for name in folder.names}) > 1:
        return False
    splits = sum(split_of(posixpath.basename(name)) is not None for name in folder.names)  # a member may be "test"
    files = _filled_files(folder) if splits < len(folder.names) else []
    return bool(files) and all(_is_export(file, marked=splits > 1) for file in files)


def _filled_files(content: File | Folder) -> list[File]:
    """Of approved documents only, a member who approved none gets an empty file."""
    return [file for file in files_in(content) if file.start.strip(b'[]" \r\n')]


def _is_export(file: File, marked: bool) -> bool:
    """`marked` asks for doccano's own fields, where an id, a text and a list of labels would not be proof enough."""
    if file.suffix == ".txt":
        rows = list(csv.reader(io.StringIO(file.head)))
        return all(len(row) == 1 and _FASTTEXT_ROW.fullmatch(row[0]) for row in rows[:-1] or rows) and bool(rows)
    if file.suffix == ".csv":
        return bool(re.match(r"id,(text,(.*,)?label,Comments|data,label(,.*)?)\n", file.head))
    keys = set(re.findall(r'"(id|text|Comments|annotation_approver|label(?=": ?\[)|data(?=": ?"))":', file.head))
    enough = _EXPORTS if marked else (*_EXPORTS, {"id", "text", "label"})
    return file.suffix in (".json", ".jsonl") and any(map(keys.issuperset, enough))


def _items(file: File, reading: Reading) -> list[Any]:
    if file.suffix == ".txt":
        return list(_fasttext_items(file))
    if file.suffix != ".csv":
        return parse_records(file).items
    rows: list[dict[str, Any]] = pa.table(dict(read_delimited(file, reading).columns)).to_pylist()
    for row in rows:  # doccano joins labels with # and writes no empty one, so the # of C# or #tag belongs to the label
        between = "(?<=[^#])#(?=.)" if row["label"].startswith("#") else "#(?=[^#])"
        row["label"] = list(filter(None, re.split(re.escape(reading.label_separator or "") or between, row["label"])))
    return rows


def _fasttext_items(file: File) -> Iterator[dict[str, Any] | None]:
    """They went through a CSV writer."""
    for row in filter(None, csv.reader(io.StringIO(file.text()))):
        found = _FASTTEXT_ROW.fullmatch(",".join(row))
        yield {"id": None, "text": found[2], "label": found[1].replace("__label__", "").split()} if found else None


def read(content: File | Folder, reading: Reading) -> RawTable:
    documents: dict[tuple[str, int], AnnotatedDocument] = {}
    for file in (files := _filled_files(content)):
        annotator, copies = file.name.removesuffix(file.suffix), Counter[str]()
        for number, item in enumerate_records(_items(file, reading), file.path):
            try:
                text, choices = item.get("text", item.get("data")), _choices(item, annotator, file)
                fields = {"text": text} | {key: value for key, value in item.items() if key not in _OWN_FIELDS}
                copies[key := f"{item['id']} {text}"] += 1
                document = AnnotatedDocument(item["id"], fields | (item.get("meta") or {}))
            except (AttributeError, KeyError, TypeError) as error:
                raise irregular_record(file.source(_("doccano export")), number) from error
            documents.setdefault((key, copies[key]), document).choices |= choices
    for document in documents.values():
        # Everybody's file lists every document, so no label is an answer only if nobody gave one.
        if any(document.choices.values()):
            document.choices = {who: choice for who, choice in document.choices.items() if choice}
    return annotated_table(files[0].source(_("doccano export")), list(documents.values()), "text", "label")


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
