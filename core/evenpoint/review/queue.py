"""Documents lined up to be checked."""

from collections.abc import Callable
from dataclasses import dataclass

from evenpoint.arrays import Ints
from evenpoint.corpus import Corpus
from evenpoint.i18n import _

Names = tuple[str, ...]  # a document's classes


@dataclass(frozen=True)
class Advice:
    suggested: Names | None = None  # in a multi-label task, the empty set is a suggestion too
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Queue:
    key: str  # stored with each decision
    rows: Ints  # of the corpus, the most pressing first
    about: str  # what the queue is for, or why it is empty
    advise: Callable[[int], Advice] = lambda place: Advice()  # by place in the queue

    def __len__(self) -> int:
        return len(self.rows)


def names_of(corpus: Corpus, row: int) -> Names:
    return tuple(corpus.classes[code] for code in corpus.gold.of(row).tolist())


def spelled(names: Names) -> str:
    """Classes as they are shown in a sentence or a cell."""
    return _(", ").join(names) if names else _("(no label)")
