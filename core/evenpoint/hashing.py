"""The SHA-256 of a source, by which a report names it and saved work notices that it changed."""

import hashlib
import os
from pathlib import Path

from evenpoint.errors import Refusal
from evenpoint.i18n import _
from evenpoint.progress import step

CHUNK = 4 << 20
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}  # left by just looking at a folder


def sha256(source: Path) -> str:
    """Of a file, its bytes. Of a folder, the lines "hash, two spaces, relative path" of its files, sorted by path."""
    try:
        if not source.is_dir():
            return _of_file(source)
        digest = hashlib.sha256()
        names = _files_under(source)
        for done, name in enumerate(names):
            digest.update(f"{_of_file(source / name)}  {name}\n".encode(errors="surrogatepass"))
            if done % 500 == 0:
                step(_("Checking {file}").format(file=source.name), done / len(names))
        return digest.hexdigest()
    except OSError as error:
        raise Refusal(
            _("{file} could not be read: {cause}.").format(file=error.filename or source, cause=error.strerror)
        ) from error


def _of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
            step()
    return digest.hexdigest()


def _files_under(folder: Path) -> list[str]:
    def counts(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in _LITTER

    names: list[str] = []
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        step()
        real = Path(parent).resolve()
        if real in seen:  # a link that leads back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(filter(counts, folders))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        names += [prefix + name for name in files if counts(name) and Path(parent, name).is_file()]
    return sorted(names)
