"""The table of formats, and the one way from a path to a `Table`."""

import gc
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _, join_names
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.gold import has_labels
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats import columnar, folders, known, label_studio, records, workbook
from evenpoint.readers.formats.class_list import class_names, is_class_list, with_class_list
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.file_names import TABLES, data_files
from evenpoint.readers.formats.format import Content, Format, Records
from evenpoint.readers.formats.split_tables import read_tables, table_files
from evenpoint.readers.io.storage import File, Folder, empty, open_path
from evenpoint.readers.table import Table

# Files that people bring and Evenpoint does not read, by their first bytes.
_UNPACK = N_("{file} is an archive of a kind that Evenpoint does not read. Unpack it, and open what it holds.")
_OTHER_KINDS = {
    b"PK\x03\x04": N_("{file} is not a table that Evenpoint reads. Save it as an .xlsx or CSV file."),
    b"%PDF-": N_("{file} is a PDF document, not a table."),
    b"\x80\x04\x95": N_("{file} is a Python pickle, which is never opened. Save it as a CSV file."),
    b"\x80\x05\x95": N_("{file} is a Python pickle, which is never opened. Save it as a CSV file."),
    **dict.fromkeys((b"Rar!\x1a", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh91AY", b"\x1f\x8b\x08"), _UNPACK),
}


def read_table(path: Path, reading: Reading) -> Table:
    """Any file, archive or folder."""
    try:
        content = open_path(path, reading.encoding)
        if isinstance(content, File):
            table = with_class_list(_read_file(content, reading), reading.encoding)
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


def _first_that_reads(formats: tuple[Format[Content], ...], content: Content, reading: Reading) -> Table | None:
    return next((format.read(content, reading) for format in formats if format.recognises(content)), None)


def _read_file(file: File, reading: Reading) -> Table:
    table = _first_that_reads(_FILE_FORMATS, file, reading)
    return records.with_scores_spread(read_delimited(file, reading)) if table is None else table


def _other_kind(file: File) -> str | None:
    if file.suffix in (".rda", ".rdata", ".rds", ".sav", ".dta", ".mat", ".xml"):  # R's are packed, but no archives
        return _OTHER_KINDS[b"PK\x03\x04"]
    if file.start[257:262] == b"ustar" and b"\0" in file.start:
        return _UNPACK
    return next((message for start, message in _OTHER_KINDS.items() if file.start.startswith(start)), None)


def _refuse_kind(file: File, reading: Reading) -> Table:
    raise Refusal(_(_other_kind(file) or _UNPACK).format(file=file.path))


def _read_json(file: File, reading: Reading) -> Table:
    # JSON has no cycles, and searching its millions of objects for them takes as long as reading it.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _read_records(label_studio.parse_tasks(file) or records.parse_records(file), reading)
    finally:
        if collecting:
            gc.enable()


def _read_records(parsed: Records, reading: Reading) -> Table:
    table = _first_that_reads(known.JSON_FORMATS, parsed, reading)
    return records.read_records(parsed, reading) if table is None else table


def _indexes(folder: Folder) -> list[str]:
    """The few tables that lie among many documents, and so may hold their labels."""
    tables = [name for name in folder.names if name.lower().endswith(TABLES)]
    return tables if len(tables) <= 3 and len(folder.names) > 4 * len(tables) + 4 else []


def _read_folder(folder: Folder, reading: Reading) -> Table:
    for name in _indexes(folder):
        try:
            index = _read_file(folder.file(name), reading)
        except Refusal:
            continue  # it is named among the files that were left out
        if has_labels(RoleTable(index, reading)) and (listed := folders.with_listed_documents(folder, index)):
            return listed
    if (table := _first_that_reads(known.FOLDER_FORMATS, folder, reading)) is not None:
        return table
    names = table_files(folder)
    if not names and not data_files(folder):
        if len(folder.names) != 1:
            raise empty(folder.path)
        return _read_file(folder.file(folder.names[0]), reading)
    if not names:
        return folders.read_flat(folder, reading)
    table = read_tables(folder, names, _read_file, reading)
    read = {*table.companions, *(part.path for _row, part in table.parts)}
    unread = [name for name in data_files(folder) if folder.path / name not in read]
    text = _("These files were not read as part of the corpus: {files}.").format(files=join_names(unread))
    lists = (class_names(folder.file(name)) for name in folder.names if is_class_list(name.rpartition("/")[2]))
    return replace(
        table,
        class_names=table.class_names or next(filter(None, lists), {}),
        findings=table.findings + ((Finding("left-out", text),) if unread else ()),
    )


_FILE_FORMATS: tuple[Format[File], ...] = (
    Format(workbook.is_workbook, workbook.read_workbook),
    Format(columnar.is_parquet, columnar.read_parquet),
    Format(lambda file: _other_kind(file) is not None, _refuse_kind),
    *known.FILE_FORMATS,
    Format(records.is_json, _read_json),
)
