"""What is wrong with a corpus's texts: copies, contradictions, leaks and damage."""

import numpy as np

from evenpoint.base.arrays import Ints, run_starts
from evenpoint.data.corpus import Corpus
from evenpoint.data.texts import NO_TEXT, Texts


class Audit:
    """The copies, contradictions and leaks among a corpus's texts.

    Each is given as rows of the corpus, ascending unless they are grouped by text.
    """

    def __init__(self, corpus: Corpus, texts: Texts) -> None:
        self.texts = texts
        self.lengths = texts.profile.lengths  # per document, in characters
        self.text_group = group = texts.profile.group  # per document, equal for duplicates; `NO_TEXT` for an empty text
        rows = np.flatnonzero((group != NO_TEXT) & corpus.kept)
        rows = rows[np.bincount(group[rows])[group[rows]] > 1]
        # Every document whose text another has too; copies are adjacent.
        self.duplicates = copies = rows[np.argsort(group[rows], kind="stable")]
        # The labelled copies of each text whose copies differ in their labels; copies are adjacent.
        self.conflicting = _conflicting(corpus, copies[corpus.labelled[copies]], group)
        train, test = (rows[corpus.in_split(name)[rows]] for name in ("train", "test"))
        self.leaked = test[np.isin(group[test], group[train])]  # test documents that duplicate a training document
        self.empty = np.flatnonzero((group == NO_TEXT) & corpus.kept)  # nothing but white space
        self.damaged = np.flatnonzero(texts.profile.damaged & corpus.kept)  # with U+FFFD or NUL

    def distinct(self, rows: Ints) -> int:
        """How many different texts these documents have."""
        return len(np.unique(self.text_group[rows]))


def audit(corpus: Corpus) -> Audit | None:
    """None for a corpus without texts."""
    return None if corpus.texts is None else Audit(corpus, corpus.texts)


def _conflicting(corpus: Corpus, copies: Ints, group: Ints) -> Ints:
    starts = run_starts(group[copies])
    text = np.cumsum(starts) - 1
    like_the_first = corpus.gold.take(copies).equals(corpus.gold.take(copies[starts][text]))
    return copies[np.isin(text, text[~like_the_first])]
