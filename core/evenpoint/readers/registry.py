"""The table of formats, and the one way from a path to a `Table`."""

import gc
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.gold import has_labels
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats import (
    arff,
    columnar,
    doccano,
    fasttext,
    folders,
    label_studio,
    language_models,
    libsvm,
    npy,
    ohsumed,
    pipelines,
    records,
    reuters,
    weka,
    workbook,
    xml_records,
)
from evenpoint.readers.formats.class_list import names_among, names_in
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.file_names import TABLES, chosen_files, data_files
from evenpoint.readers.formats.split_tables import read_tables, table_files
from evenpoint.readers.io.file_texts import left_out
from evenpoint.readers.io.storage import File, Folder, empty, open_path
from evenpoint.readers.table import RawTable

Content = TypeVar("Content")
Formats = tuple[tuple[Callable[[Content], object], Callable[[Content, Reading], RawTable]], ...]  # recognise, and read

# Files that people bring and Evenpoint does not read, by their first bytes.
_NO_TABLE = N_("{file} is not a table that Evenpoint reads. Save it as an .xlsx or CSV file.")
_UNPACK = N_("{file} is an archive of a kind that Evenpoint does not read. Unpack it, and open what it holds.")
_OTHER_KINDS = {
    rb"PK\x03\x04|<\?xml.{,2000}microsoft-com:office:spreadsheet": _NO_TABLE,
    rb"Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh91AY|\x1f\x8b\x08|.{257}ustar *\x00": _UNPACK,
    rb"%PDF-": N_("{file} is a PDF document, not a table."),
    rb"\x80[\x04\x05]\x95": N_("{file} is a Python pickle, which is never opened. Save it as a CSV file."),
}


def read_table(path: Path, reading: Reading) -> RawTable:
    """Any file, archive or folder."""
    try:
        content = open_path(path, reading.encoding)
        if isinstance(content, File):
            table = _read_file(content, reading)
            table = replace(table, class_names=table.class_names or names_in(path.parent, path, reading.encoding))
        else:
            table = _read_folder(content, reading)
    except (MemoryError, pa.ArrowCapacityError) as error:
        raise Refusal(_("There is not enough memory to read {file}.").format(file=path)) from error
    except UnicodeError as error:  # UTF-16 was chosen for a file without its byte-order mark
        raise Refusal(_("{file} cannot be read in this encoding.").format(file=path)) from error
    if not len(table):
        raise empty(path)
    limits.DOCUMENTS.check(len(table), path)
    return replace(table, source=replace(table.source, path=path))


def _first_that_reads(formats: Formats[Content], content: Content, reading: Reading) -> RawTable | None:
    return next((read(content, reading) for recognises, read in formats if recognises(content)), None)


def _read_file(file: File, reading: Reading) -> RawTable:
    if file.suffix in (".rda", ".rdata", ".rds", ".sav", ".dta", ".mat"):  # R's are packed, but no archives
        raise Refusal(_(_NO_TABLE).format(file=file.path))
    for start, message in _OTHER_KINDS.items():
        if re.match(start, file.start, re.DOTALL) and not workbook.is_workbook(file):
            raise Refusal(_(message).format(file=file.path))
    table = _first_that_reads(_FILE_FORMATS, file, reading)
    return records.with_scores_spread(read_delimited(file, reading)) if table is None else table


def _read_json(file: File, reading: Reading) -> RawTable:
    # JSON has no cycles, and searching its millions of objects for them takes as long as reading it.
    collecting = gc.isenabled()
    gc.disable()
    try:
        parsed = label_studio.parse_tasks(file) or records.parse_records(file)
        table = _first_that_reads(_JSON_FORMATS, parsed, reading)
        return records.read_records(parsed) if table is None else table
    finally:
        if collecting:
            gc.enable()


def _read_folder(folder: Folder, reading: Reading) -> RawTable:
    if reading.only and len(folder.names) > 1:
        folder.names = chosen_files(folder, reading.only)
    # A few tables among many documents may hold their labels.
    tables = [name for name in folder.names if name.lower().endswith(TABLES)]
    for name in tables if len(tables) <= 3 and len(folder.names) > 4 * len(tables) + 4 else ():
        try:
            index = _read_file(folder.file(name), reading)
        except Refusal:
            continue  # it is named among the files that were left out
        if has_labels(RoleTable(index, reading)) and (listed := folders.with_listed_documents(folder, index)):
            return listed
    if (table := _first_that_reads(_FOLDER_FORMATS, folder, reading)) is not None:
        return table
    data = data_files(folder)
    if not (names := table_files(folder) if data else folder.names[: len(folder.names) == 1]):
        return folders.read_flat(folder)
    table = read_tables(folder, names, _read_file, reading)
    read = {*table.companions, *(part.path for _row, part in table.parts)}
    unread = left_out([name for name in data if folder.path / name not in read])
    classes = table.class_names or (names_among(folder, folder.names) if data else {})
    return replace(table, class_names=classes, findings=table.findings + unread)


# In the order in which they are tried.
_FOLDER_FORMATS: Formats[Folder] = (
    (reuters.recognises_sgml, reuters.read_sgml),
    (reuters.cats_in, reuters.read_cats),
    (ohsumed.recognises, ohsumed.read),
    (doccano.recognises_folder, doccano.read),
    (folders.recognises, folders.read),
)
_FILE_FORMATS: Formats[File] = (
    (workbook.is_workbook, workbook.read_workbook),
    (columnar.is_parquet, columnar.read_parquet),
    (npy.recognises, npy.read),
    (reuters.recognises_sgml, reuters.read_sgml),
    (reuters.recognises_cats, reuters.read_cats),
    (ohsumed.recognises, ohsumed.read),
    (xml_records.recognises, xml_records.read),
    (arff.recognises, arff.read),
    (weka.recognises, weka.read),
    (label_studio.recognises_csv, label_studio.read_csv),
    (doccano.recognises_file, doccano.read),
    (fasttext.recognises, fasttext.read),
    (libsvm.recognises_probabilities, libsvm.read_probabilities),
    (libsvm.recognises_data, libsvm.read_data),
    (records.is_json, _read_json),
)
_JSON_FORMATS: Formats[records.Records] = (
    (language_models.recognises_batch, language_models.read_batch),
    (language_models.recognises_llama_factory, language_models.read_llama_factory),
    (language_models.recognises_harness, language_models.read_harness),
    (label_studio.recognises_tasks, label_studio.read_tasks),
    (label_studio.recognises_rows, label_studio.read_rows),
    (pipelines.recognises_spacy, pipelines.read_spacy),
    (pipelines.recognises_hugging_face, pipelines.read_hugging_face),
)
