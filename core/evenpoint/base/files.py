"""Writing a file so that a failure loses nothing, and noticing that one has changed."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evenpoint.base.errors import Refusal, cause_of
from evenpoint.base.i18n import _, join_sentences

Stamp = tuple[int, int]
# What Windows forbids in a name, or what would hide a file.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]|^[.~]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE)


def stamp(path: Path) -> Stamp | None:
    """A quick sign of whether a file has changed. None if it is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def safe_name(name: str) -> str:
    """A user's words as the name of one file or folder. Full-width signs are allowed everywhere, and read the same."""
    name = re.sub(r"[\x00-\x1f]", " ", name).strip() or "_"
    return _FORBIDDEN.sub(lambda found: chr(ord(found[0]) + 0xFEE0), name)


def extension_of(target: Path) -> str:
    """In lower case. Empty for a folder, also one called `run-0.5` that is yet to be made."""
    return "" if target.suffix[1:].isdecimal() or os.path.isdir(target) else target.suffix.lower()  # noqa: PTH112


def check_target(target: Path, sources: Iterable[Path]) -> None:
    """Refuse to replace an input file, or to write among the documents of a folder corpus."""
    with refusing_unwritable(target):
        for source in sources:
            if target.exists() and source.exists() and target.samefile(source):
                raise Refusal(_("{file} is one of the input files. Choose another name.").format(file=target))
            if target.resolve().is_relative_to(source.resolve()):
                message = _("{file} would become part of the corpus {folder}. Choose another folder.")
                raise Refusal(message.format(file=target, folder=source))


@contextmanager
def replacing(target: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path beside `target` to write to, and rename it into place once it is whole.

    A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    check_target(target, sources)
    with refusing_unwritable(target):
        real = target.resolve()
        draft = real.with_name(f".{secrets.token_hex(6)}{target.suffix}")
        try:
            draft.touch(0o600 if real.exists() else 0o666, exist_ok=False)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def new_folder(target: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a folder beside `target` to fill, and rename it into place once it is whole. It replaces no files."""
    check_target(target, sources)
    with refusing_unwritable(target):
        if target.exists() and any(target.iterdir()):
            raise Refusal(_("{folder} is not empty. Choose a new folder for the copy.").format(folder=target))
        draft = target.resolve().with_name(f".{secrets.token_hex(6)}")
        try:
            draft.mkdir()
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
                target.resolve().rmdir()
            draft.rename(target.resolve())
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def make_folder(folder: Path) -> None:
    with refusing_unwritable(folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def refusing_unwritable(target: Path) -> Iterator[None]:
    """Turns the errors of disks into refusals."""
    try:
        yield
    except OSError as error:
        message = _("{file} could not be written: {cause}.").format(file=target, cause=cause_of(error))
        if isinstance(error, PermissionError):
            message = join_sentences([message, _("If it is open in another program, close it there.")])
        raise Refusal(message) from error
