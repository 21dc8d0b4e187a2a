"""Readies a zipped workbook for calamine, which holds a sheet as one rectangle and knows no number formats."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.readers.io.storage import BLOCK, File, open_archive, refusing_unreadable

_WIDEST_GAP = 26  # empty columns; one stray cell in XFD would add 16,000 to every row
_PAST_Z = re.compile(rb' r="[A-Z][A-Z]')
_FILLED = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"(?=[^>]*+(?<!/)>)')
_NUMBER = re.compile(rb'<c (r="\w+") s="(\d+)"(?: t="n")?><v>(\d+)</v>')
_RESULT = re.compile(rb"</f><v>(?!0<)")
_ODS_GAP = re.compile(rb'(<table:table-cell [^>]*?number-columns-repeated=")(\d{4,7})("[^>]*/>)')
_ODS_MERGED_DOWN = re.compile(rb'number-rows-spanned="(?!1")')


@dataclass(frozen=True)
class Package:
    """A workbook's bytes, ready to be parsed."""

    data: bytes
    format: str
    merged: bool = False  # whether to look for merged cells, which takes as long as reading the sheet


def prepare_package(file: File) -> Package:
    data = file.data()
    with refusing_unreadable(file.path), open_archive(data, file.path) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            return Package(_repack(archive, {"content.xml": _edit_ods(archive.read("content.xml"), file)}), "ODS")
        if "xl/workbook.bin" in names:
            return Package(data, "XLSB", merged=True)
        digits = _padded_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in names else {}
        unopened = "xl/workbook.xml" in names and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        changed, merged = {}, False
        for name in filter(re.compile(r"(?i)xl/worksheets/[^/]+\.xml").fullmatch, names):
            wide = formulas = results = False
            for block in _blocks(archive, name):
                merged, wide = merged or b"mergeCell " in block, wide or bool(_PAST_Z.search(block))
                if unopened and b"</f><v>" in block:
                    formulas, results = True, results or bool(_RESULT.search(block))
            moves = _close_gaps(archive, name, file) if wide else {}
            if (uncalculated := formulas and not results) or moves or digits:
                changed[name] = b"".join(_edit(block, moves, digits, uncalculated) for block in _blocks(archive, name))
        return Package(_repack(archive, changed) if changed else data, "XLSX", merged)


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Whole rows, few enough at a time to leave the window responsive."""
    with archive.open(name) as stream:
        rest = b""
        while block := stream.read(BLOCK):
            step()
            rows, end, cut = block.rpartition(b"row>")
            yield rest + rows + end
            rest = cut
        yield rest


def _padded_styles(styles: bytes) -> dict[bytes, int]:
    """Style → digits, for formats such as 000, which shows 7 as the id 007."""
    zeros = dict(re.findall(rb'numFmtId="(\d+)" formatCode="(00+)"', styles))
    used = re.findall(rb'<xf [^>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2]) if zeros else []
    return {b"%d" % style: len(zeros[format]) for style, format in enumerate(used) if format in zeros}


def _close_gaps(archive: zipfile.ZipFile, name: str, file: File) -> dict[bytes, bytes]:
    """New letters for the columns that lie beyond a wide gap."""
    from openpyxl.utils import column_index_from_string, get_column_letter  # slow to import

    filled, height = set[bytes](), 0
    for block in _blocks(archive, name):
        cells = _FILLED.findall(block)
        filled.update(letters for letters, _row in cells)
        height = int(cells[-1][1]) if cells else height
    moves, before, place = {}, 0, 0
    for column, letters in sorted((column_index_from_string(letters.decode()), letters) for letters in filled):
        place, before = place + (column - before if column - before <= _WIDEST_GAP else 2), column
        if place != column:
            moves[letters] = get_column_letter(place).encode()
    limits.CELLS.check(place * height, file.path)
    return moves


def _edit(block: bytes, moves: dict[bytes, bytes], digits: dict[bytes, int], uncalculated: bool) -> bytes:
    def pad(cell: re.Match[bytes]) -> bytes:
        return b'<c %s t="str"><v>%s</v>' % (cell[1], cell[3].zfill(digits[cell[2]])) if cell[2] in digits else cell[0]

    if moves:
        block = re.sub(rb' r="(%s)(?=\d)' % b"|".join(moves), lambda cell: b' r="' + moves[cell[1]], block)
    if uncalculated:  # XlsxWriter stores 0 as the result of every formula
        block = block.replace(b"</f><v>0</v>", b"</f>")
    return _NUMBER.sub(pad, block) if digits else block


def _edit_ods(content: bytes, file: File) -> bytes:
    if _ODS_MERGED_DOWN.search(content):  # calamine would leave all but the first empty
        cause = _("{file} has cells that are merged over several rows. Save it as an .xlsx file.")
        raise Refusal(cause.format(file=file.path))
    widest = max(row.count(b"<table:table-cell") for row in content.split(b"</table:table-row>")) + _WIDEST_GAP
    return _ODS_GAP.sub(lambda gap: b"%s%d%s" % (gap[1], min(int(gap[2]), widest), gap[3]), content)


def _repack(archive: zipfile.ZipFile, changed: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or archive.read(name))
    return packed.getvalue()
