"""A corpus's own figures, whatever the models."""

from functools import cached_property

import numpy as np

from evenpoint.analysis.audit import Audit, audit
from evenpoint.base.arrays import Bools, Ints
from evenpoint.data.corpus import Corpus
from evenpoint.metrics.balance import Balance
from evenpoint.text.typos import find_typos


class Dataset:
    """A corpus's balance and audit, each computed when first asked for."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.size = corpus, int(corpus.kept.sum())  # without the dropped documents

    @cached_property
    def balance(self) -> Balance:
        return self.balance_of(self.corpus.kept)

    @cached_property
    def splits(self) -> dict[str, Balance]:
        return {name: self.balance_of(self.corpus.in_split(name)) for name in self.corpus.split_names}

    @cached_property
    def audit(self) -> Audit | None:
        return audit(self.corpus)

    @cached_property
    def typos(self) -> list[tuple[int, int]]:
        """The code of each mistyped class, with that of the class that was meant."""
        return find_typos(self.corpus.classes, self.balance.counts)

    @property
    def mistyped(self) -> Ints:
        """The documents of those classes."""
        gold = self.corpus.gold
        return np.unique(gold.rows[np.isin(gold.codes, [typo for typo, _meant in self.typos])])

    @property
    def unlabelled(self) -> int:
        return self.size - self.balance.documents

    def balance_of(self, documents: Bools) -> Balance:
        gold, documents = self.corpus.gold, documents & self.corpus.labelled
        counts = np.bincount(gold.codes[documents[gold.rows]], minlength=len(self.corpus.classes))
        return Balance(counts, int(documents.sum()))
