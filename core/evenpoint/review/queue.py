"""Documents lined up to be checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Names
from evenpoint.data.evaluation import Model
from evenpoint.data.labels import Labels


@dataclass(frozen=True)
class Advice:
    """What the review card suggests for a document, and why."""

    suggested: Names | None = None  # in a multi-label task, the empty set is a suggestion too
    reason: str = ""
    likely: Names = ()  # classes to list first
    copy: int | None = None  # the row of a document with the same text, on whose labels this advice rests


@dataclass(frozen=True, eq=False)
class Queue:
    """Documents in the order in which to check them."""

    key: str  # stored with each decision
    rows: Ints  # of the corpus, the most pressing first
    about: str  # what the queue is for, or why it is empty
    advise: Callable[[int], Advice] = lambda place: Advice()  # by place in the queue
    since: int = 0  # this many earlier decisions do not close its documents
    title: str = ""  # for a queue that is made on request
    chances: Floats | None = None  # by place, that its label is wrong

    def __len__(self) -> int:
        return len(self.rows)

    def within(self, documents: Bools) -> "Queue":
        """Only these documents of the corpus."""
        places = np.flatnonzero(documents[self.rows])
        chances = None if self.chances is None else self.chances[places]
        return replace(self, rows=self.rows[places], advise=lambda at: self.advise(int(places[at])), chances=chances)


def names_of(corpus: Corpus, row: int) -> Names:
    return corpus.gold.names(row, corpus.classes)


def columns_of(corpus: Corpus, row: int) -> list[tuple[str, str]]:
    """What the user's other columns hold for a document, by their names."""
    cells = ((name, column.iat[row]) for name, column in corpus.columns.items())
    return [(name, value) for name, value in cells if isinstance(value, str) and value.strip()]


def name_with_chance(model: Model, position: int, codes: list[int]) -> str:
    """A model as advice names it: with its probability, where it predicts one class and gives that."""
    name = _("Evenpoint's own model") if model.built_in else model.name
    if len(codes) != 1 or model.scores is None or not model.scores.are_probabilities:
        return name
    chance = min(model.scores.column(codes[0]).at(np.array([position]))[0], 0.99 if model.built_in else 1)
    return _("{model} ({chance:.0%})").format(model=name, chance=chance) if chance > 0 else name


def set_numbers(labels: Labels) -> Ints:
    """A number per document, equal where the documents have the very same classes."""
    signature = np.zeros(labels.documents, dtype=np.uint64)
    np.add.at(signature, labels.rows, pd.util.hash_array(labels.codes + 1))
    return pd.factorize(signature)[0]


def join_labels(names: Names) -> str:
    """Classes as they are shown in a sentence or a cell."""
    return _(", ").join(names) if names else _("(no label)")
