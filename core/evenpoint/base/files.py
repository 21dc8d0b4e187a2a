"""Writing a file so that a failure loses nothing, and noticing that one has changed."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evenpoint.base.errors import Refusal, cause_of
from evenpoint.base.i18n import _, join_sentences

Stamp = tuple[int, int]


def stamp(path: Path) -> Stamp | None:
    """A quick sign of whether a file has changed. None if it is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def check_target(target: Path, sources: Iterable[Path]) -> None:
    """Refuse to replace an input file, or to write among the documents of a folder corpus."""
    try:
        for source in sources:
            if target.exists() and source.exists() and target.samefile(source):
                raise Refusal(_("{file} is one of the input files. Choose another name.").format(file=target))
            if target.resolve().is_relative_to(source.resolve()):
                message = _("{file} would become part of the corpus {folder}. Choose another folder.")
                raise Refusal(message.format(file=target, folder=source))
    except OSError as error:
        raise _unwritable(target, error) from error


@contextmanager
def replacing(target: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path beside `target` to write to, and rename it into place once it is whole."""
    draft = target.parent / f".{secrets.token_hex(6)}{target.suffix}"
    try:
        check_target(target, sources)
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(target, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from error


def _unwritable(target: Path, error: OSError) -> Refusal:
    message = _("{file} could not be written: {cause}.").format(file=target, cause=cause_of(error))
    if isinstance(error, PermissionError):
        message = join_sentences([message, _("If it is open in another program, close it there.")])
    return Refusal(message)
