"""A report as a folder of CSV files, which takes the place of an earlier export there and touches nothing else."""

import csv
import hashlib
import re
from codecs import BOM_UTF8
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

# Version 1.0 left no index. It wrote these names, and the hashes last.
_OLD_NAMES = re.compile(
    r"""(?: summary-(?:headline|averages|findings) | dataset-(?:balance|classes|audit|co-occurrence)
    | metrics-(?:.+-)?(?:headline|averages|classes|two-by-two|counts)
    | confusion-(?:.+-)?(?:pairs|matrix|errors-by-parent) | (?:class-)?curves-figures
    | curves-(?:classes|micro|macro-pr|macro-roc)(?:-.+)?
    | compare-(?:models|differences|enclosure|guide|agreement|uncorrected|pair-curves|pair-classes)
    | (?:compare-models-\d+|groups-model|thresholds-model|thresholds-study)-\d+-[a-z-]+
    | thresholds | calibration(?:-bins)? | review-(?:figures|before-and-after|changes)
    | agreement-(?:findings|headline|figures|disputes|classes|pairs) | definitions | inputs-(?:files|hashes)
    )(?:-\d+)?""",
    re.VERBOSE,
)
_OLD_SUSPECTS = ("Document,Label,Suggestion,Reason\r\n", "文档,标签,建议,理由\r\n")
_COPYING_SECONDS = 2  # by which a copied folder's files may be out of order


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
    if not _first_line(index).rstrip().endswith(CHECKSUM):
        return _export_without_index(folder)
    with index.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        listed = {folder / row[0]: row[-1] for row in csv.reader(file) if row}
    present = (*folder.glob("*.csv"), *folder.glob("*/*.csv"))
    return {index, *(path for path in present if path in listed and listed[path] == _checksum(path))}


def _export_without_index(folder: Path) -> set[Path]:
    suspects, last = folder / "suspects.csv", folder / "inputs-hashes.csv"
    found = {suspects} if _first_line(suspects) in _OLD_SUSPECTS else set()
    if _first_line(last).endswith(",SHA-256\r\n"):
        written = last.stat().st_mtime + _COPYING_SECONDS
        named = (path for path in folder.glob("*.csv") if _OLD_NAMES.fullmatch(path.stem))
        found |= {path for path in named if _first_line(path).endswith("\r\n") and path.stat().st_mtime <= written}
    return found


def _first_line(path: Path) -> str:
    """Empty unless the file begins with a byte-order mark, as Evenpoint's do."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.readline().decode(errors="replace") if file.read(len(BOM_UTF8)) == BOM_UTF8 else ""
