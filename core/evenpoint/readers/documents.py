"""Documents that are a file each. Their texts stay on disk."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from evenpoint import limits
from evenpoint.arrays import Ints
from evenpoint.finding import Finding, Selection
from evenpoint.i18n import _, listed, ngettext
from evenpoint.progress import step
from evenpoint.readers.encoding import decode, encoding_of
from evenpoint.readers.opening import Folder
from evenpoint.texts import Texts

_FILES_A_STEP = 500


class FileTexts(Texts):
    """A file that has since gone, or become unreadable, raises a `Refusal`."""

    def __init__(self, folder: Folder, names: Sequence[str], encoding: str) -> None:
        self._folder, self._names, self._encoding = folder, names, encoding

    def __len__(self) -> int:
        return len(self._names)

    def take(self, rows: Ints) -> list[str]:
        return [self._text(self._names[row]) for row in rows.tolist()]

    def batches(self) -> Iterator[pa.Array]:
        for start in range(0, len(self), _FILES_A_STEP):
            yield pa.array(map(self._text, self._names[start : start + _FILES_A_STEP]), pa.large_string())

    def _text(self, name: str) -> str:
        return decode(self._folder.read(name), self._encoding).replace("\r\n", "\n")


class Survey:
    """What reading every file once shows. An unreadable file is refused here, not when it is first looked at."""

    def __init__(self, folder: Folder, names: Sequence[str], chosen_encoding: str | None) -> None:
        self.hashes: list[int] = []  # of each file's bytes; 0 for an empty file
        files = self._not_ascii(folder, names)
        first = list(islice(files, _FILES_A_STEP))
        self.encoding = encoding_of((data for _row, data in first), chosen_encoding, folder.path)
        self.broken = np.zeros(len(names), dtype=bool)
        for row, data in chain(first, files):
            try:
                data.decode(self.encoding)
            except UnicodeError:
                self.broken[row] = True

    def _not_ascii(self, folder: Folder, names: Sequence[str]) -> Iterator[tuple[int, bytes]]:
        doing, size = _("Reading {file}").format(file=folder.path.name), 0
        for row, name in enumerate(names):
            if row % _FILES_A_STEP == 0:
                step(doing, row / len(names))
                limits.BYTES.check(size, folder.path)
            data = folder.read(name)
            size += len(data)
            self.hashes.append(hash(data))
            if not data.isascii():
                yield row, data


def undecodable(rows: Ints, encoding: str) -> tuple[Finding, ...]:
    if not len(rows):
        return ()
    text = ngettext(
        "{count:,} document has bytes that are not valid {encoding}. They show as “�”.",
        "{count:,} documents have bytes that are not valid {encoding}. They show as “�”.",
        len(rows),
    ).format(count=len(rows), encoding=encoding.upper())
    return (Finding("undecodable-bytes", text, documents=Selection(_("Documents with broken bytes"), lambda: rows)),)


def left_out(names: list[str]) -> tuple[Finding, ...]:
    if not names:
        return ()
    text = _("These files have no class, so they were not read as documents: {files}.").format(files=listed(names))
    return (Finding("files-left-out", text, "info"),)
