"""The SHA-256 of a source, by which a report names it and saved work notices that it changed."""

import hashlib
from pathlib import Path

from evenpoint.base.progress import step
from evenpoint.readers.io.storage import BLOCK, Folder, refusing_unreadable


def sha256(source: Path) -> str:
    """Of a file, its bytes. Of a folder, the lines "hash, two spaces, relative path" of its files, sorted by path."""
    with refusing_unreadable(source):
        if not source.is_dir():
            return _of_file(source)
        lines = "".join(f"{_of_file(source / name)}  {name}\n" for name in Folder(source).names)
        return hashlib.sha256(lines.encode(errors="surrogatepass")).hexdigest()


def _of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(BLOCK):
            digest.update(chunk)
            step()
    return digest.hexdigest()
