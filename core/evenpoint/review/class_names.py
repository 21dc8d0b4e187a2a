"""Classes as someone may type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from evenpoint.data.edits import Names

NONE = "-"  # in a multi-label task, the empty set
DIGITS = "123456789"
Pinyin = Mapping[str, Sequence[str]]  # by class, a syllable for each Chinese character and each run of other letters

_HAN = re.compile(r"[\u3400-\u9fff]")


class ClassNames:
    """Finds the class that was meant."""

    def __init__(self, classes: Names, several: bool) -> None:
        self._several = several
        self._folded = {name: _fold(name) for name in classes}
        counts = Counter(self._folded.values())
        self._loose = {folded: name for name, folded in self._folded.items() if counts[folded] == 1}

    def one(self, typed: str) -> str | None:
        """The class meant, whatever the case and width."""
        return typed if typed in self._folded else self._loose.get(_fold(typed))

    def named(self, entry: str) -> Names | None:
        """A whole answer, or None if any of it is no class."""
        if name := self.one(entry):
            return (name,)
        if not (entry and self._several):
            return None
        if _fold(entry) == NONE:
            return ()
        for separators in ("[|｜]", "[|｜;；,，、]"):
            names = [self.one(part.strip()) for part in re.split(separators, entry) if part.strip()]
            if names and all(names):
                return tuple(filter(None, names))
        return None

    def digit_keys(self, likeliest_first: Sequence[str]) -> dict[str, str]:
        """The class that each digit picks at once. A digit that begins a name is for typing that name.

        Where classes are named by numbers, a digit picks only the class of that name.
        """
        begun = Counter(folded[:1] for folded in self._folded.values())
        if any(folded.lstrip("+-").isdecimal() for folded in self._folded.values()):
            return {digit: name for digit in f"0{DIGITS}" if begun[digit] == 1 and (name := self.one(digit))}
        return dict(zip((digit for digit in DIGITS if not begun[digit]), likeliest_first, strict=False))

    def matching(self, typed: str, pinyin: Pinyin | None = None) -> list[str]:
        """Those that contain every word typed: the very one first, then those that begin so, then those with a part
        that does. Then those whose pinyin was typed, whole or by its initials."""
        if not typed:
            return list(self._folded)
        wanted, exact = _fold(typed), self.one(typed.strip())
        words, part_begins = wanted.split(), re.compile(rf"[\W_]{re.escape(wanted)}")
        found = [(name, folded) for name, folded in self._folded.items() if all(word in folded for word in words)]
        found.sort(key=lambda item: (item[0] != exact, not item[1].startswith(wanted), not part_begins.search(item[1])))
        letters = re.sub(r"[\s']", "", wanted)
        spelt = [
            (start, len(syllables), name)
            for name, syllables in (pinyin or {}).items()
            for start in range(len(syllables))
            if letters and _spells(letters, syllables, start)
        ]
        spelt.sort(key=lambda item: item[:2])
        return list(dict.fromkeys([*(name for name, _folded in found), *(name for *_order, name in spelt)]))


def pinyin_of(classes: Names) -> Pinyin:
    """Of those with Chinese characters. Loading the dictionary takes a fifth of a second."""
    if not (chinese := list(filter(_HAN.search, classes))):
        return {}
    from pypinyin import lazy_pinyin

    return {name: re.findall(r"[^\W_]+", " ".join(lazy_pinyin(_fold(name)))) for name in chinese}


def _spells(letters: str, syllables: Sequence[str], start: int) -> bool:
    """Whether the letters are the beginnings of successive syllables, as `jjx` and `jingjix` are of 经济学."""
    if not letters or start == len(syllables):
        return not letters
    lengths = range(min(len(letters), len(syllables[start])), 0, -1)
    return any(
        syllables[start].startswith(letters[:length]) and _spells(letters[length:], syllables, start + 1)
        for length in lengths
    )


def _fold(name: str) -> str:
    # A Chinese input method turns a full stop into its own.
    return unicodedata.normalize("NFKC", name).replace("。", ".").strip().casefold()
