"""Classes as someone may type them."""

import re
import unicodedata
from collections import Counter

from evenpoint.review.queue import Names

NONE = "-"  # in a multi-label task, the empty set


class ClassNames:
    def __init__(self, classes: Names, several: bool) -> None:
        self._several = several
        self._folded = {name: _fold(name) for name in classes}
        counts = Counter(self._folded.values())
        self._loose = {folded: name for name, folded in self._folded.items() if counts[folded] == 1}

    def one(self, typed: str) -> str | None:
        """The class meant, whatever the case and width."""
        return typed if typed in self._folded else self._loose.get(_fold(typed))

    def named(self, answer: str) -> Names | None:
        """A whole answer, or None if any of it is no class."""
        if name := self.one(answer):
            return (name,)
        if not (answer and self._several):
            return None
        if _fold(answer) == NONE:
            return ()
        for separators in ("[|｜]", "[|｜;；,，、]"):
            names = [self.one(part.strip()) for part in re.split(separators, answer) if part.strip()]
            if names and all(names):
                return tuple(filter(None, names))
        return None

    def matching(self, typed: str) -> list[str]:
        """Those that contain every word typed: the very one first, then those that begin so, then those with a part
        that does."""
        if not typed:
            return list(self._folded)
        wanted, exact = _fold(typed), self.one(typed.strip())
        words, part_begins = wanted.split(), re.compile(rf"[\W_]{re.escape(wanted)}")
        found = [(name, folded) for name, folded in self._folded.items() if all(word in folded for word in words)]
        found.sort(key=lambda item: (item[0] != exact, not item[1].startswith(wanted), not part_begins.search(item[1])))
        return [name for name, _folded in found]


def _fold(name: str) -> str:
    # A Chinese input method turns a full stop into its own.
    return unicodedata.normalize("NFKC", name).replace("。", ".").strip().casefold()
