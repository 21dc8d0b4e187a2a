"""The SHA-256 of a source, by which a report names it and saved work notices that it changed."""

import hashlib
from pathlib import Path

from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.readers.io.storage import Folder, refusing_unreadable

CHUNK = 4 << 20


def sha256(source: Path) -> str:
    """Of a file, its bytes. Of a folder, the lines "hash, two spaces, relative path" of its files, sorted by path."""
    with refusing_unreadable(source):
        if not source.is_dir():
            return _of_file(source)
        digest = hashlib.sha256()
        names = Folder(source).names
        for done, name in enumerate(names):
            digest.update(f"{_of_file(source / name)}  {name}\n".encode(errors="surrogatepass"))
            if done % 500 == 0:
                step(_("Checking {file}").format(file=source.name), done / len(names))
        return digest.hexdigest()


def _of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
            step()
    return digest.hexdigest()
