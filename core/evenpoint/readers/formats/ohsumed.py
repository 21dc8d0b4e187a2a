"""OHSUMED's MEDLINE records. A line such as `.T` opens a field, and `.I 1` a record."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import check_lines, filled_lines, label_lists, matching
from evenpoint.readers.io.storage import File, Folder, files_in
from evenpoint.readers.table import RawTable, Role

_RECORD = r"\.I +[0-9]+"
_FIELD = r"\.[A-Z]"
_YEAR = r"ohsumed\.(?<![^/]ohsumed\.)\d[^/]*$"  # a literal start is found quickly among many names
_ROLES: dict[str, Role] = {"id": "id", "headings": "gold", "text": "text"}


def recognises(content: File | Folder) -> bool:
    lines = [line for file in files_in(content, _YEAR)[:1] for line in file.first_lines(2)]
    return bool(re.fullmatch(f"{_RECORD}\n{_FIELD}", "\n".join(lines)))


def read(content: File | Folder, reading: Reading) -> RawTable:
    years = list(map(_records, files_in(content, _YEAR)))
    columns = {name: pa.chunked_array([year[name] for year in years]) for name in _ROLES}
    return RawTable(content.source(_("OHSUMED records")), columns, _ROLES)


def _records(file: File) -> dict[str, pa.Array]:
    lines, numbers = filled_lines(file)
    opens_record = matching(lines, _RECORD)
    opens_field = opens_record | matching(lines, _FIELD)
    record, count = np.cumsum(opens_record) - 1, int(opens_record.sum())
    opener = np.maximum.accumulate(np.where(opens_field, np.arange(len(lines)), 0))
    # A second identifier within a record means that the line that opens the next record is lost.
    ids, second_id = np.flatnonzero(pc.equal(lines, ".U")), np.zeros(len(lines), dtype=bool)
    second_id[ids[1:]] = np.diff(record[ids]) == 0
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
