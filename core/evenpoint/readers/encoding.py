"""Bytes into text."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

import chardet

from evenpoint.errors import Question, Refusal
from evenpoint.i18n import _

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
DAMAGE = "\ufffd"  # what broken bytes become

# No character of these encodings, UTF-16 apart, has a byte below 0x30, so words can be cut there.
_NON_ASCII_WORD = re.compile(rb"[\x80-\xff][\x30-\xff]*")
_SAMPLE = 16_000  # bytes; chardet's statistics look no further


def encoding_of(pieces: Iterable[bytes], chosen: str | None, path: Path) -> str:
    """The encoding of a file's blocks, or of a folder's files together, unless the user has chosen one."""
    if chosen:
        try:
            b"a".decode(chosen, "replace")
        except (LookupError, ValueError) as error:
            cause = _("{file}: “{encoding}” is not the name of an encoding.").format(file=path, encoding=chosen)
            raise Refusal(cause, question=Question("encoding", path, ENCODINGS)) from error
        return codecs.lookup(chosen).name
    found = chardet.detect(_sample(pieces), include_encodings=ENCODINGS, no_match_encoding="utf-8")["encoding"]
    return codecs.lookup(found or "utf-8").name


def _sample(pieces: Iterable[bytes]) -> bytes:
    """The first words that are not ASCII, however late they come. The rest says nothing about the encoding."""
    sample = bytearray()
    for piece in pieces:
        for word in () if piece.isascii() else _NON_ASCII_WORD.finditer(piece):
            sample += word[0] + b" "
            if len(sample) > _SAMPLE:
                return bytes(sample)
    return bytes(sample)


def decode(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").removeprefix("\ufeff")
