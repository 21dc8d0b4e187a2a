"""A report as a folder of CSV files, which takes the place of an earlier export there and touches nothing else."""

import csv
import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from evenpoint.base.errors import Refusal
from evenpoint.base.files import check_target, make_folder, refusing_unwritable, replacing
from evenpoint.base.i18n import _
from evenpoint.report.blocks import Column, Report, Table
from evenpoint.report.tables import tables_of
from evenpoint.report.writers.csv import fill_csv

INDEX = "index.csv"
CHECKSUM = "evenpoint-checksum"  # heads the index's last column in every language


def write_csv_folder(report: Report, folder: Path, sources: Iterable[Path] = ()) -> None:
    """A file per table, and an index. The earlier export stays whole until all of the new one is written."""
    tables = {folder / f"{table.key}.csv": table for table in tables_of(report)}
    sources = list(sources)
    with refusing_unwritable(folder):
        earlier = _earlier_export(folder)
        for path in (*tables, folder / INDEX):
            check_target(path, sources)
            if path.exists() and path not in earlier:
                message = _("{file} is not from an earlier export, or was changed since. Choose another folder.")
                raise Refusal(message.format(file=path))
        with ExitStack() as drafts:
            checksums = []
            for path, table in tables.items():
                make_folder(path.parent)
                fill_csv(table, draft := drafts.enter_context(replacing(path)))
                checksums.append(_checksum(draft))
            fill_csv(_index(list(tables.values()), checksums), drafts.enter_context(replacing(folder / INDEX)))
        for path in earlier - {*tables, folder / INDEX}:
            if not any(source.exists() and path.samefile(source) for source in sources):
                path.unlink()
            with suppress(OSError):  # it still holds something
                path.parent.rmdir()


def _index(tables: list[Table], checksums: list[str]) -> Table:
    columns = [
        Column(_("File"), [f"{table.key}.csv" for table in tables], "text"),
        Column(_("Table"), [table.title for table in tables], "text"),
        Column(_("Rows"), np.array(list(map(len, tables))), "count"),
        Column(_("Note"), [table.note for table in tables], "text"),
        Column(CHECKSUM, checksums, "text"),
    ]
    return Table("index", _("Contents"), columns)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _earlier_export(folder: Path) -> set[Path]:
    """The files that Evenpoint wrote here, as far as nobody has changed them since."""
    index = folder / INDEX
    if not index.is_file():
        return set()
    with index.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        if not file.readline().rstrip().endswith(CHECKSUM):
            return set()
        listed = {folder / row[0]: row[-1] for row in csv.reader(file) if row}
    present = (*folder.glob("*.csv"), *folder.glob("*/*.csv"))
    return {index, *(path for path in present if path in listed and listed[path] == _checksum(path))}
