"""Files and folders, plain or packed, read in place."""

import codecs
import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.errors import Refusal, cause_of
from evenpoint.base.i18n import _, join_sentences
from evenpoint.base.progress import step
from evenpoint.data.corpus import Source
from evenpoint.readers.io.counting import running_counts
from evenpoint.readers.io.encoding import EXAMINED, Encoding, TextSource, decode, encoding_of

BLOCK = 2 << 20
_HEAD = 1 << 16
_JSON_START = re.compile(r'\s*[\[{]\s*[\[{"\d]')
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800


@contextmanager
def refusing_unreadable(path: Path) -> Iterator[None]:
    """Turns the errors of disks and archives into refusals."""
    try:
        yield
    except (EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError) as error:
        raise damaged(path) from error
    except FileNotFoundError as error:
        raise Refusal(_("{file} does not exist.").format(file=error.filename or path)) from error
    except OSError as error:
        if error.errno is None:  # no error of the system's, but of unpacking
            raise damaged(path) from error
        cause = _("{file} could not be read: {cause}.").format(file=error.filename or path, cause=cause_of(error))
        if isinstance(error, PermissionError):
            cause = join_sentences([cause, _("If it is open in another program, close it there.")])
        raise Refusal(cause) from error


def damaged(path: Path) -> Refusal:
    return Refusal(_("{file} is damaged or cut short.").format(file=path))


def empty(path: Path) -> Refusal:
    return Refusal(_("{file} holds no documents.").format(file=path))


@dataclass(frozen=True, eq=False)
class File:
    """One file's content, wherever it lies."""

    path: Path  # for messages; inside an archive, the archive's path and then the member's
    name: str  # without `.gz`
    size: int  # in bytes, for progress; of a `.gz`, the packed size
    open: Callable[[], IO[bytes]]
    chosen_encoding: str | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def source(self, format: str) -> TextSource:
        """For a text format."""
        return TextSource(self.path, format, self.encoding.name, decoding=self.encoding)

    @cached_property
    def start(self) -> bytes:
        """The first bytes, by which the format and the encoding are told."""
        with refusing_unreadable(self.path), self.open() as stream:
            return stream.read(EXAMINED)

    def blocks(self) -> Iterator[bytes]:
        done = 0
        with refusing_unreadable(self.path), self.open() as stream:
            while block := stream.read(BLOCK):
                done += len(block)
                limits.BYTES.check(done, self.path)
                step()
                yield block

    def data(self) -> bytes:
        return b"".join(self.blocks())

    @cached_property
    def encoding(self) -> Encoding:
        return encoding_of(self.start, self.chosen_encoding, self.path)

    @cached_property
    def head(self) -> str:
        """The first 64 kB as text. The last line may be cut short."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding.name)("replace"), True)
        return decoder.decode(self.start[:_HEAD], len(self.start) < _HEAD).removeprefix("\ufeff")

    def text(self) -> str:
        return "".join(block.decode() for block in self.line_blocks())

    def first_lines(self, most: int = 20) -> list[str]:
        """The first lines that are not blank, to tell a format by."""
        return [line.strip() for line in self.head.split("\n") if line.strip()][:most]

    def lines(self) -> pa.Array:
        """Every line, trimmed, blank or not. As to the tools that write such files, a lone return ends no line."""
        blocks = self.line_blocks(keep_returns=b"\n" in self.start)
        pieces = (pc.split_pattern(pa.array([block[:-1]], pa.large_string()), "\n").flatten() for block in blocks)
        return pc.ascii_trim_whitespace(pa.chunked_array(list(pieces), pa.large_string())).combine_chunks()

    def line_blocks(self, keep_returns: bool = False) -> Iterator[bytes]:
        """The text as UTF-8, some megabytes of whole lines at a time. Every line ends in a line feed."""
        doing, done = _("Reading {file}").format(file=self.name), 0
        json = bool(_JSON_START.match(self.head))
        self._check_size(json)
        longest, pending = limits.JSON_LINE if json else limits.LINE, list[bytes]()
        for block in self._utf8_blocks(keep_returns):
            done += len(block)
            step(doing, done / self.size if 0 < done <= self.size else None)
            if end := block.rfind(b"\n") + 1:
                yield b"".join([*pending, memoryview(block)[:end]])
                pending = []
            pending.append(block[end:])
            longest.check(sum(map(len, pending)), self.path)
        if last := b"".join(pending):
            yield last + b"\n"

    def _check_size(self, json: bool) -> None:
        """Where the start suggests too many bytes or records, they are counted first, which takes no memory."""
        if len(self.start) == EXAMINED:
            packed = self.name != self.path.name
            times = 2 * self.size / len(zlib.compress(self.start)) if packed else 1.2 * self.size / len(self.start)
            if packed and times * len(self.start) > limits.BYTES.most:
                deque(self.blocks(), 0)
            if times * next(running_counts([self.start], json)) > limits.DOCUMENTS.most:
                for count in running_counts(self._utf8_blocks(), json):
                    limits.DOCUMENTS.check(count - 1, self.path)  # one may be a header

    def _utf8_blocks(self, keep_returns: bool = False) -> Iterator[bytes]:
        self.encoding.confirm(self.start, self.path)
        codec = codecs.getincrementaldecoder(self.encoding.name)()
        decoder, mark = io.IncrementalNewlineDecoder(codec, translate=not keep_returns), "\ufeff"
        for block in chain(self.blocks(), [b""]):
            # Most large files are plain ASCII, which needs no recoding.
            plain = self.encoding.name == "utf-8" and block.isascii() and b"\r" not in block
            if (state := decoder.getstate()) != (b"", 0) or not plain:
                try:
                    text = decoder.decode(block, final=not block)
                except UnicodeDecodeError:
                    self.encoding.lossy, codec.errors = True, "replace"
                    decoder.setstate(state)
                    text = decoder.decode(block, final=not block)
                block = text.removeprefix(mark).encode(errors="replace")
            mark = ""
            yield block


class Folder:
    """The files under a folder or in a ZIP archive, by their paths from it with `/`. Hidden ones are left out."""

    def __init__(self, path: Path, chosen_encoding: str | None = None) -> None:
        self.path = path
        self.chosen_encoding = chosen_encoding
        with refusing_unreadable(path):
            limits.BYTES.check(path.stat().st_size, path)
            self._archive = None if path.is_dir() else open_archive(path.read_bytes(), path)
            self._members = _members(self._archive, path, chosen_encoding) if self._archive else {}
            self.names = sorted(self._members if self._archive else _walk(path))

    def read(self, name: str) -> bytes:
        """A small file, as quickly as can be."""
        try:
            if self._archive:
                return self._archive.read(self._members[name])
            # A Path or a file object costs more than reading a short document.
            descriptor = os.open(f"{self.path}/{name}", _READ_BYTES)
            try:
                data = os.read(descriptor, _HEAD)  # a file that gives less than was asked for is at its end
                return data if len(data) < _HEAD else data + b"".join(iter(partial(os.read, descriptor, BLOCK), b""))
            finally:
                os.close(descriptor)
        except Exception:
            with refusing_unreadable(self.path):
                raise

    def source(self, format: str) -> Source:
        return Source(self.path, format)

    def file(self, name: str) -> File:
        path, member = self.path / name, self._members.get(name)
        if self._archive and member:
            return _file(path, member.file_size, partial(self._archive.open, member), self.chosen_encoding)
        with refusing_unreadable(self.path):
            return _file(path, path.stat().st_size, lambda: path.open("rb"), self.chosen_encoding)


def files_in(content: File | Folder, pattern: str = "") -> list[File]:
    """A file itself, or those of a folder's files whose paths hold the pattern."""
    if isinstance(content, File):
        return [content]
    return list(map(content.file, filter(re.compile(pattern).search, content.names)))


def open_path(path: Path, chosen_encoding: str | None = None) -> File | Folder:
    """A ZIP archive is a folder. Workbooks, which are ZIP archives too, are files."""
    with refusing_unreadable(path):
        size = path.stat().st_size
        if path.is_dir() or path.suffix.lower() == ".zip":
            return Folder(path, chosen_encoding)
        if not path.is_file():
            raise Refusal(_("{file} is not an ordinary file.").format(file=path))
    return _file(path, size, lambda: path.open("rb"), chosen_encoding)


def _file(path: Path, size: int, opener: Callable[[], IO[bytes]], chosen_encoding: str | None) -> File:
    limits.BYTES.check(size, path)
    if path.suffix.lower() == ".gz":
        return File(path, path.stem, size, lambda: pa.CompressedInputStream(opener(), "gzip"), chosen_encoding)
    return File(path, path.name, size, opener, chosen_encoding)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _walk(root: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> list[str]:
    """`above` is where the folders around this one really are."""
    step(_("Listing {file}").format(file=root.name))
    real, names = (root / prefix).resolve(), []
    if any(folder.is_relative_to(real) for folder in above):
        raise Refusal(_("{file} is a link to a folder that contains it.").format(file=root / prefix))
    for entry in [entry for entry in os.scandir(root / prefix) if not _is_clutter(entry.name)]:
        if entry.is_file():
            names.append(prefix + entry.name)
        elif stat.S_ISDIR(entry.stat().st_mode):  # to `stat`, a broken link is an error, not a document to drop
            names += _walk(root, f"{prefix}{entry.name}/", (*above, real))
    limits.DOCUMENTS.check(len(names), root)
    return names


def open_archive(data: bytes, path: Path) -> zipfile.ZipFile:
    """A ZIP archive or a workbook. It is held in memory, because Windows cannot replace a file that stays open."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except ValueError as error:
        raise damaged(path) from error
    members = archive.infolist()
    limits.BYTES.check(sum(member.file_size for member in members), path)
    if any(member.flag_bits & _ZIP_ENCRYPTED for member in members):
        raise Refusal(_("{file} is protected by a password. Unpack it first.").format(file=path))
    if any(member.header_offset < 0 for member in members):
        raise damaged(path)
    return archive


def _members(archive: zipfile.ZipFile, path: Path, chosen_encoding: str | None) -> dict[str, zipfile.ZipInfo]:
    members = [member for member in archive.infolist() if not member.orig_filename.endswith("/")]
    # Windows packs names in the local encoding without saying which. WinRAR adds them in Unicode.
    names = {member: _unicode_name(member) for member in members}
    raw = {member: member.orig_filename.encode("cp437") for member, name in names.items() if name is None}
    names |= zip(raw, decode_names(list(raw.values()), chosen_encoding, path) if raw else [], strict=True)
    # A backslash may be the second byte of a Chinese character, so it parts folders only once that is decoded.
    named = {str(name).replace("\\", "/"): member for member, name in names.items()}
    return {name: named[name] for name in named if not (name.endswith("/") or any(map(_is_clutter, name.split("/"))))}


def _unicode_name(member: zipfile.ZipInfo) -> str | None:
    """Where the archive gives it: by a flag, or in the Unicode Path field, which Python reads only from 3.12 on."""
    if member.flag_bits & _ZIP_UTF8_NAME:
        return member.orig_filename
    extra, checksum = member.extra, zlib.crc32(member.orig_filename.encode("cp437")).to_bytes(4, "little")
    while extra:
        end = 4 + int.from_bytes(extra[2:4], "little")
        if extra[:2] == b"up" and extra[5:9] == checksum and end > 9:
            return extra[9:end].decode(errors="replace")
        extra = extra[end:]
    return None


def decode_names(names: list[bytes], chosen_encoding: str | None, path: Path) -> list[str]:
    """File names in a local encoding. They become classes and ids, so a guess is asked about, but for a lone file."""
    listed = b"\n".join(names)
    # Unicode is chosen for what the files hold; their names would have said so themselves.
    encoding = encoding_of(listed, None if str(chosen_encoding).lower().startswith("utf") else chosen_encoding, path)
    if encoding.guessed and len(names) > 1 and not chosen_encoding:
        raise encoding.question(listed, path)
    return [decode(name, encoding.name) for name in names]
