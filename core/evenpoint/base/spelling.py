"""How labels are spelled, compared and ordered."""

import re
import unicodedata
from collections.abc import Iterable

from natsort import natsort_keygen, ns

LEVEL_SEPARATOR = ">"

_WHOLE = re.compile(r"\+?(-?[0-9]+)(?:\.0+)?")
_NUMPY_FLOAT = re.compile(r"-?[0-9]\.[0-9]{18}e\+0[0-9]")  # what numpy.savetxt makes of a label
_GUARDED = re.compile(r"'(?=[=+\-@])")  # the apostrophe that keeps a spreadsheet from calculating
_INDEX = re.compile(r"(?:label_)?(0|[1-9][0-9]{0,8})", re.IGNORECASE)
_AROUND_LEVELS = re.compile(rf"\s*{LEVEL_SEPARATOR}\s*")
_SURROUNDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\u200b\ufeff"
_HALF_WIDTH = {0x3000: " ", 0xA0: " ", 0x2212: "-"} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_natural = natsort_keygen(alg=ns.IGNORECASE)


def tidied(spelling: str, exact: bool = False) -> str:
    """A label as it is shown: without surrounding space, and a whole number without its `.0` or `+`."""
    bare = spelling.strip(_SURROUNDING)
    if bare[:1].isalpha():
        return spelling if exact else bare
    if _NUMPY_FLOAT.fullmatch(bare) and float(bare).is_integer():
        return str(int(float(bare)))
    if whole := _WHOLE.fullmatch(bare):
        return whole[1]
    if exact and bare:
        return spelling
    return bare[1:] if _GUARDED.match(bare) else bare


def folded(spelling: str) -> str:
    """What is left of a label without case, surrounding space and full-width forms."""
    bare = tidied(spelling if spelling.isascii() else unicodedata.normalize("NFC", spelling).translate(_HALF_WIDTH))
    return (_AROUND_LEVELS.sub(LEVEL_SEPARATOR, bare) if LEVEL_SEPARATOR in bare else bare).lower()


def index_in(spelling: str) -> int | None:
    """3 for `3` and for `LABEL_3`."""
    match = _INDEX.fullmatch(tidied(spelling))
    return int(match[1]) if match else None


def is_integer(label: str) -> bool:
    return _WHOLE.fullmatch(label) is not None


def in_natural_order(names: Iterable[str]) -> list[str]:
    """C2 before C10, and the children of a parent together."""
    names = list(names)
    if all(is_integer(name) for name in names):
        return sorted(names, key=lambda name: (int(name), name))
    return sorted(names, key=lambda name: ([_natural(level) for level in name.split(LEVEL_SEPARATOR)], name))
