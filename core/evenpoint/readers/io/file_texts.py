"""Documents that are a file each. Their texts stay on disk."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.finding import Finding
from evenpoint.data.texts import Texts
from evenpoint.readers.io.decoded import undecodable
from evenpoint.readers.io.encoding import DAMAGE, EXAMINED, decode, encoding_of
from evenpoint.readers.io.storage import Folder

_FILES_A_STEP = 500


class FileTexts(Texts):
    """Texts that are read when needed. A file that has since gone, or become unreadable, raises a `Refusal`."""

    def __init__(self, folder: Folder, names: Sequence[str], encoding: str) -> None:
        self._folder, self._names, self._encoding = folder, names, encoding
        self._broken: set[int] = set()

    def __len__(self) -> int:
        return len(self._names)

    def take(self, rows: Ints) -> list[str]:
        return [self._text(row) for row in rows.tolist()]

    def batches(self) -> Iterator[pa.Array]:
        for start in range(0, len(self), _FILES_A_STEP):
            yield pa.array(map(self._text, range(len(self))[start : start + _FILES_A_STEP]), pa.large_string())

    def findings(self) -> tuple[Finding, ...]:
        """Decoding costs more than reading, so broken bytes are noticed in the one pass that the audit needs anyway."""
        damaged = np.flatnonzero(self.profile.damaged)
        return undecodable(damaged[np.isin(damaged, list(self._broken))], self._encoding)

    def _text(self, row: int) -> str:
        data = self._folder.read(self._names[row])
        text = decode(data, self._encoding)
        if DAMAGE in text and len(text) > len(data.decode(self._encoding, "ignore").removeprefix("\ufeff")):
            self._broken.add(row)  # the mark was not just written in the file
        return text.replace("\r\n", "\n")


class Survey:
    """What reading every file once shows. An unreadable file is refused here, not when it is first looked at."""

    def __init__(self, folder: Folder, names: Sequence[str], chosen_encoding: str | None) -> None:
        self.hashes: list[int] = []  # of each file's bytes; 0 for an empty file
        doing, size, start = _("Reading {file}").format(file=folder.path.name), 0, bytearray()
        for row, name in enumerate(names):
            if row % _FILES_A_STEP == 0:
                step(doing, row / len(names))
                limits.BYTES.check(size, folder.path)
            data = folder.read(name)
            size += len(data)
            self.hashes.append(hash(data))
            start += data[: EXAMINED - len(start)]
        encoding = encoding_of(bytes(start), chosen_encoding, folder.path)
        encoding.confirm(bytes(start), folder.path)
        self.encoding = encoding.name


def left_out(names: list[str]) -> tuple[Finding, ...]:
    if not names:
        return ()
    text = _("These files have no class, so they were not read as documents: {files}.").format(files=join_names(names))
    return (Finding("files-left-out", text, "info"),)
