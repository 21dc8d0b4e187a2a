"""Class names that look like typing slips."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.patterns import LazyPattern
from evenpoint.base.spelling import folded

HANDFUL = 5  # documents; twice as many where the intended class is ten times larger again
FAR_LARGER = 10
SHORTEST_WORD = 4  # letters; one slip from a shorter word is usually another word
SAME_SOUND = 20  # places apart in GB 2312, which lists the common characters by their pinyin

_HAN = LazyPattern(r"[\u3400-\u9fff]")
_LETTERS = re.compile(r"[^\W\d_]+")


def find_typos(names: Sequence[str], counts: Ints) -> list[tuple[int, int]]:
    """The code of each rare class whose name is one slip from a far larger class's, with that class's code."""
    least = counts * FAR_LARGER * np.where(counts > HANDFUL, FAR_LARGER, 1)
    rare = np.flatnonzero((counts > 0) & (counts <= 2 * HANDFUL) & (least <= counts.max(initial=0)))
    if not len(rare):
        return []
    by_variant = defaultdict(list)
    for code in np.flatnonzero(counts >= least[rare].min()).tolist():
        for variant in _less_one_character(folded(names[code])):
            by_variant[variant].append(code)
    typos = []
    for code in rare.tolist() if by_variant else ():
        typed = folded(names[code])
        near = {other for variant in _less_one_character(typed) for other in by_variant.get(variant, ())}
        meant = [other for other in near if counts[other] >= least[code] and _is_slip(typed, folded(names[other]))]
        if meant:
            typos.append((code, max(sorted(meant), key=lambda other: counts[other])))
    return typos


def _less_one_character(name: str) -> set[str]:
    """Names that are one slip apart share one of these. No digit is a slip, which keeps numbered classes apart."""
    return {name, *(name[:at] + name[at + 1 :] for at, character in enumerate(name) if not character.isdigit())}


def _is_slip(typed: str, meant: str) -> bool:
    at = _common_start(typed, meant)
    tail = _common_start(typed[at:][::-1], meant[at:][::-1])
    wrong, right = typed[at : len(typed) - tail], meant[at : len(meant) - tail]
    differing = wrong + right
    if any(character.isdigit() or character in "+#*" for character in differing):
        return False  # C2 is not C3, nor C# C
    chinese = bool(_HAN.search(meant))
    word = max((len(run[0]) for run in _LETTERS.finditer(meant) if run.start() <= at <= run.end()), default=0)
    swapped = len(wrong) == 2 and wrong == right[::-1]
    if not swapped and max(len(wrong), len(right)) > 1:
        return False
    doubled = not right and at > 0 and wrong == typed[at - 1]
    if swapped or doubled or not _LETTERS.search(differing):
        return word >= (2 if chinese else SHORTEST_WORD - 1)
    if _HAN.search(differing):
        # One character more, less or different makes another word, unless the input method offered it for its sound.
        return len(differing) == 2 and len(meant) > 1 and _sound_alike(wrong, right)
    return chinese or word >= SHORTEST_WORD


def _common_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _sound_alike(one: str, other: str) -> bool:
    codes = [character.encode("gb2312", "ignore") for character in (one, other)]
    if not all(b"\xb0\xa1" <= code <= b"\xd7\xf9" for code in codes):
        return False
    first, second = (94 * code[0] + code[1] for code in codes)
    return abs(first - second) <= SAME_SOUND
