"""What is wrong with a corpus's texts: copies, contradictions, leaks and damage."""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Bools, Ints, run_starts
from evenpoint.data.corpus import Corpus
from evenpoint.data.texts import NO_TEXT


@dataclass(frozen=True, eq=False)
class Audit:
    """The copies, contradictions and leaks among a corpus's texts.

    Each is given as rows of the corpus, ascending unless they are grouped by text.
    """

    duplicates: Ints  # every document whose text another has too; copies are adjacent
    conflicting: Ints  # the labelled copies of each text whose copies differ in their labels; copies are adjacent
    leaked: Ints  # test documents that duplicate a training document
    empty: Ints  # nothing but white space
    damaged: Ints  # with U+FFFD or NUL
    lengths: Ints  # per document, in characters
    text_group: Ints  # per document, equal for duplicates; `NO_TEXT` for an empty text

    def distinct(self, rows: Ints) -> int:
        """How many different texts these documents have."""
        return len(np.unique(self.text_group[rows]))


def audit(corpus: Corpus) -> Audit | None:
    """None for a corpus without texts."""
    if corpus.texts is None:
        return None
    profile = corpus.texts.profile
    group = profile.group
    duplicates = _duplicates(group, corpus.kept)
    train, test = (duplicates[corpus.in_split(name)[duplicates]] for name in ("train", "test"))
    return Audit(
        duplicates=duplicates,
        conflicting=_conflicting(corpus, duplicates[corpus.labelled[duplicates]], group),
        leaked=np.sort(test[np.isin(group[test], group[train])]),
        empty=np.flatnonzero((group == NO_TEXT) & corpus.kept),
        damaged=np.flatnonzero(profile.damaged & corpus.kept),
        lengths=profile.lengths,
        text_group=group,
    )


def _duplicates(group: Ints, kept: Bools) -> Ints:
    rows = np.flatnonzero((group != NO_TEXT) & kept)
    rows = rows[np.bincount(group[rows])[group[rows]] > 1]
    return rows[np.argsort(group[rows], kind="stable")]


def _conflicting(corpus: Corpus, copies: Ints, group: Ints) -> Ints:
    starts = run_starts(group[copies])
    text = np.cumsum(starts) - 1
    like_the_first = corpus.gold.take(copies).equals(corpus.gold.take(copies[starts][text]))
    return copies[np.isin(text, text[~like_the_first])]
