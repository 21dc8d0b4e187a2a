"""Bytes into text: chardet names the encoding, and the user is asked where that is only a guess."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source

# Python's name → the usual one, in the order in which they are offered.
ENCODINGS = {
    "utf-8": "UTF-8",
    "gb18030": "GB18030",
    "big5": "Big5",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
}
DAMAGE = "\ufffd"  # what broken bytes become
EXAMINED = 200_001  # chardet reads 200,000 bytes, and one more tells it that the last character may be cut
WESTERN = "cp1252"

_SUPERSETS = {"ascii": "utf-8", "iso8859-1": WESTERN, "iso8859-15": WESTERN}  # the last but for eight rare signs
_PREVIEWED = re.compile(rb"[ -~]{0,8}[\x80-\xff][^\x00\r\n]{0,35}")


@dataclass(eq=False)
class Encoding:
    """How the bytes of a file, or of a folder's files, become text."""

    name: str
    guessed: bool = False  # a one-byte code page that nobody chose; any bytes at all fit one
    lossy: bool = False  # set once some bytes have been found invalid

    def confirm(self, data: bytes, path: Path) -> None:
        """Asks about a guess. Windows-1252 passes until a label or an id depends on it."""
        if self.guessed and self.name != WESTERN:
            raise self.question(data, path)

    def question(self, data: bytes, path: Path) -> Refusal:
        """Shows the first words that are not ASCII in each likely encoding."""
        words = found[0] if (found := _PREVIEWED.search(data)) else data[:40]
        names = tuple(dict.fromkeys(("utf-8", "gb18030", self.name, WESTERN)))
        shown = {name: codecs.getincrementaldecoder(name)("replace").decode(words).split() for name in names}
        previews = [_("{encoding}: {text}").format(encoding=title_of(n), text=" ".join(shown[n])) for n in names]
        lines = [_("The encoding of {file} is uncertain.").format(file=path), *previews, _("Which one reads properly?")]
        return Refusal("\n".join(lines), _("Name it with --encoding."), Question("encoding", path, names))


@dataclass(frozen=True)
class TextSource(Source):
    """The source of a text format, which knows how sure and how complete its decoding was."""

    decoding: Encoding | None = None


def decode(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def title_of(encoding: str) -> str:
    return ENCODINGS.get(encoding.removesuffix("-sig"), encoding.upper())


def encoding_of(data: bytes, chosen: str | None, path: Path) -> Encoding:
    """From the first `EXAMINED` bytes. One choice serves all of a command's files, so it spares those in Unicode."""
    if chosen:
        try:
            b"a".decode(chosen, "replace")
        except (LookupError, ValueError) as error:
            cause = _("{file}: “{encoding}” is not the name of an encoding.").format(file=path, encoding=chosen)
            raise Refusal(cause, question=Question("encoding", path, tuple(ENCODINGS))) from error
        chosen = codecs.lookup(chosen).name
    if data.isascii() and b"\0" not in data:
        return Encoding(chosen or "utf-8")
    import chardet  # slow to start, and most large files are ASCII

    found = codecs.lookup(chardet.detect(data)["encoding"] or "ascii").name
    if chosen and (chosen.startswith("utf") or not found.startswith("utf")):
        return Encoding(chosen)
    found = _SUPERSETS.get(found, found)
    return Encoding(found, guessed=not "中".encode(found, "ignore"))
