"""Bytes into text."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import chardet

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
DAMAGE = "\ufffd"  # what broken bytes become

# No character of these encodings, UTF-16 apart, has a byte below 0x30, so words can be cut there.
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x30-\xff]*")
_SAMPLE = 30  # different words; more add no certainty, and one broken byte among them rules the right encoding out
_SEEN = 20_000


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
    """What chardet is shown: the commonest words that are not ASCII, however late they come.

    Shown everything, it takes a whole corpus for Windows-1252 because of one broken byte, as Fudan has many.
    """
    pieces = iter(pieces)
    first = next(pieces, b"")
    if first.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return first[:1000]
    found = (_NON_ASCII_WORD.finditer(piece) for piece in chain([first], pieces) if not piece.isascii())
    words = Counter(word[0] for word in islice(chain.from_iterable(found), _SEEN))
    return b" ".join(word for word, _count in words.most_common(_SAMPLE))


def decode(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").removeprefix("\ufeff")
