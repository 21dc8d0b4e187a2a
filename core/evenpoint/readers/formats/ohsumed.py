"""OHSUMED's MEDLINE records. A line such as `.T` opens a field, and `.I 1` a record."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import check_lines, filled_lines, first_lines, label_lists, matching
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import Role, Table

_RECORD = r"\.I +[0-9]+"
_FIELD = r"\.[A-Z]"
_YEAR = re.compile(r"(?:^|/)ohsumed\.\d[^/]*$")
_ROLES: dict[str, Role] = {"id": "id", "headings": "gold", "text": "text"}


def recognises(file: File) -> bool:
    lines = first_lines(file, 2)
    return len(lines) == 2 and bool(re.fullmatch(_RECORD, lines[0]) and re.fullmatch(_FIELD, lines[1]))


def read(file: File, reading: Reading) -> Table:
    return Table(file.source(_("OHSUMED records")), _records(file), _ROLES)


def recognises_folder(folder: Folder) -> bool:
    return bool(_years(folder))


def read_folder(folder: Folder, reading: Reading) -> Table:
    years = [_records(file) for file in _years(folder)]
    columns = {name: pa.chunked_array([year[name] for year in years]) for name in _ROLES}
    return Table(Source(folder.path, _("OHSUMED records")), columns, _ROLES)


def _years(folder: Folder) -> list[File]:
    files = [folder.file(name) for name in folder.names if "ohsumed." in name and _YEAR.search(name)]
    return files if files and recognises(files[0]) else []


def _records(file: File) -> dict[str, pa.Array]:
    lines, numbers = filled_lines(file)
    opens_record = matching(lines, _RECORD)
    opens_field = opens_record | matching(lines, _FIELD)
    record, count = np.cumsum(opens_record) - 1, int(opens_record.sum())
    opener = np.maximum.accumulate(np.where(opens_field, np.arange(len(lines)), 0))
    # A second identifier within a record means that the line that opens the next record is lost.
    is_id = np.asarray(pc.equal(lines, ".U"))
    second_id = np.zeros(len(lines), dtype=bool)
    second_id[np.flatnonzero(is_id)[1:]] = np.diff(record[is_id]) == 0
    check_lines((record >= 0) & ~second_id, lines, numbers, file.source(_("OHSUMED records")))

    def field(tag: str) -> pa.Array:
        inside = np.asarray(pc.equal(lines, tag))[opener] & ~opens_field
        return pc.binary_join(label_lists(record[inside], lines.filter(inside), count), " ")

    identifier, number = field(".U"), pc.utf8_ltrim(lines.filter(opens_record), ".I ").cast(pa.string())
    # "Emergencies; Ventricular Fibrillation/*TH." gives two headings.
    split = pc.split_pattern(pc.replace_substring_regex(field(".M"), r"\.$", ""), ";")
    headings = pc.utf8_trim(pc.replace_substring_regex(split.flatten(), "/.*", ""), " *")
    filled = np.asarray(pc.not_equal(headings, ""))
    return {
        "id": pc.if_else(pc.equal(identifier, ""), number, identifier),
        "headings": label_lists(np.asarray(pc.list_parent_indices(split))[filled], headings.filter(filled), count),
        "text": pc.utf8_trim_whitespace(pc.binary_join_element_wise(field(".T"), field(".W"), "\n")),
    }
