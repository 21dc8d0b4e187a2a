"""Where two nearly equal texts differ."""

import re
from difflib import SequenceMatcher

from evenpoint.text.words import LONGEST, UNSPACED

BEFORE, SHOWN = 12, 40  # pieces before the first difference, and in all

_PIECE = re.compile(rf"(?:(?!{UNSPACED.pattern})\w)+|.")


def mark_differences(one: str, other: str) -> tuple[str, str]:
    """An excerpt of each, from just before their first difference, with what the other lacks in brackets."""
    pieces = [_PIECE.findall(" ".join(text[:LONGEST].split())) for text in (one, other)]
    same = next((at for at, (a, b) in enumerate(zip(*pieces, strict=False)) if a != b), min(map(len, pieces)))
    start = 0 if pieces[0] == pieces[1] or max(map(len, pieces)) <= SHOWN else max(same - BEFORE, 0)
    # Matched beyond the excerpt's end, which would otherwise pass for a difference.
    first, second = (each[start : start + 3 * SHOWN] for each in pieces)
    changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()

    def excerpt(side: int) -> str:
        shown, parts = pieces[side][start : start + SHOWN], []
        for kind, *bounds in changes:
            text = "".join(shown[slice(*bounds[2 * side : 2 * side + 2])])
            words = text.strip()
            parts.append(text.replace(words, f"[{words}]") if words and kind != "equal" else text)
        return "…" * (start > 0) + "".join(parts).replace("] [", " ") + "…" * (len(pieces[side]) > start + SHOWN)

    return excerpt(0), excerpt(1)
