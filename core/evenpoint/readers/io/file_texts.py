"""Documents that are a file each. Their texts stay on disk."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding
from evenpoint.data.texts import Texts
from evenpoint.readers.io.decoded import undecodable
from evenpoint.readers.io.encoding import DAMAGE, EXAMINED, decode, encoding_of
from evenpoint.readers.io.storage import Folder

_FILES_A_STEP = 500


class FileTexts(Texts):
    """Texts that are read when needed. Each file is read once at the start, so that an unreadable one is refused."""

    def __init__(self, folder: Folder, names: Sequence[str]) -> None:
        self._folder, self.names, self._broken = folder, names, set[int]()
        self.hashes: list[int] = []  # of each file's bytes; 0 for an empty file
        doing, size, start = _("Reading {file}").format(file=folder.path.name), 0, bytearray()
        for row, name in enumerate(names):
            if row % _FILES_A_STEP == 0:
                step(doing, row / len(names))
                limits.BYTES.check(size, folder.path)
            data = folder.read(name)
            size += len(data)
            self.hashes.append(hash(data))
            if len(start) < EXAMINED and (not data.isascii() or b"\0" in data):  # ASCII says nothing about the others
                start += data[: EXAMINED - len(start)]
        encoding = encoding_of(bytes(start), folder.chosen_encoding, folder.path)
        encoding.confirm(bytes(start), folder.path)
        self._encoding = encoding.name

    def source(self, format: str) -> Source:
        return Source(self._folder.path, format, self._encoding)

    def __len__(self) -> int:
        return len(self.names)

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
        data = self._folder.read(self.names[row])
        text = decode(data, self._encoding)
        if DAMAGE in text and len(text) > len(data.decode(self._encoding, "ignore").removeprefix("\ufeff")):
            self._broken.add(row)  # the mark was not just written in the file
        return text.replace("\r\n", "\n")


def left_out(names: list[str]) -> tuple[Finding, ...]:
    """The finding about a folder's files that were not read."""
    text = _("These files were not read as part of the corpus: {files}.").format(files=join_names(names))
    return (Finding("left-out", text),) if names else ()
