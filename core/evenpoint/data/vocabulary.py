"""The classes met while reading, and which spellings are one class."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.base.progress import step
from evenpoint.base.spelling import folded, in_natural_order, tidied
from evenpoint.data.finding import Finding
from evenpoint.data.labels import NO_LABEL


def tally(labels: Iterable[str], counts: Iterable[int]) -> Counter[str]:
    """The counts of equal labels, added up."""
    totals: Counter[str] = Counter()
    for label, count in zip(labels, counts, strict=True):
        totals[label] += count
    return totals


class Vocabulary:
    """The classes met so far, each under its commonest spelling when first met. A class's code is its position."""

    def __init__(self, exact: bool = False, listed_names: Iterable[Iterable[str]] = ()) -> None:
        """Spellings that one of `listed_names` tells apart stay apart."""
        self.names: list[str] = []
        self._exact = exact
        self._codes: dict[str, int] = {}
        self._spellings: defaultdict[int, set[str]] = defaultdict(set)
        self._apart: set[str] = set()
        for names in listed_names:
            counts = Counter(map(folded, set(map(tidied, names))))
            self._apart.update(key for key, count in counts.items() if count > 1)

    def key(self, spelling: str) -> str:
        """Equal for the spellings of one class, and empty for no label."""
        key = folded(spelling)
        return tidied(spelling, self._exact) if self._exact or key in self._apart else key

    def code(self, spelling: str) -> int | None:
        return self._codes.get(self.key(spelling))

    def learn(self, spellings: Sequence[str], counts: Iterable[int] | None = None) -> Ints:
        """The code of each spelling, `NO_LABEL` for an empty or unused one. New classes follow in natural order."""
        keys: list[str] = []
        used: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for spelling, count in zip(spellings, [1] * len(spellings) if counts is None else counts, strict=True):
            if len(keys) % 2000 == 0:
                step()
            keys.append(key := self.key(spelling) if count else "")
            if key:
                used[key][tidied(spelling, exact=True)] += count
        new = {self._commonest(found): key for key, found in used.items() if key not in self._codes}
        for name in in_natural_order(new):
            self._codes[new[name]] = len(self.names)
            self.names.append(name)
        for key, found in used.items():
            self._spellings[self._codes[key]].update(found)
        return np.array([self._codes.get(key, NO_LABEL) for key in keys], dtype=np.int32)

    def _commonest(self, found: Counter[str]) -> str:
        shown = tally((tidied(spelling, self._exact) for spelling in found), found.values())
        # A tie must not depend on the order of the rows.
        return max(shown, key=lambda name: (shown[name], name.isascii(), name))

    def merges(self) -> tuple[Finding, ...]:
        merged = {self.names[code]: found for code, found in sorted(self._spellings.items()) if len(found) > 1}
        examples = [
            _("“{spelling}” as “{name}”").format(spelling=spelling, name=name)
            for name, found in merged.items()
            for spelling in sorted(found - {name})
        ]
        text = ngettext(
            "{count:,} spelling that differs only in case, spaces or width was read as its class: {examples}.",
            "{count:,} spellings that differ only in case, spaces or width were read as their class: {examples}.",
            len(examples),
        ).format(count=len(examples), examples=join_names(examples, 3))
        return (Finding("labels-merged", text, "info"),) if merged else ()
