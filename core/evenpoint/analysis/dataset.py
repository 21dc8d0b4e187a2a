"""A corpus's own figures, whatever the models."""

from functools import cached_property

import numpy as np

from evenpoint.analysis.audit import Audit, audit
from evenpoint.base.arrays import Bools
from evenpoint.data.corpus import Corpus
from evenpoint.metrics.balance import Balance


class Dataset:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def balance(self) -> Balance:
        return self._balance_of(self.corpus.labelled)

    @cached_property
    def splits(self) -> dict[str, Balance]:
        corpus = self.corpus
        return {name: self._balance_of(corpus.labelled & corpus.in_split(name)) for name in corpus.split_names}

    @cached_property
    def audit(self) -> Audit | None:
        return audit(self.corpus)

    @property
    def unlabelled(self) -> int:
        return len(self.corpus) - self.balance.documents

    def _balance_of(self, documents: Bools) -> Balance:
        gold = self.corpus.gold
        counts = np.bincount(gold.codes[documents[gold.rows]], minlength=len(self.corpus.classes))
        return Balance(counts, int(documents.sum()))
