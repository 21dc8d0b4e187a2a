"""Several annotators' labels for the same documents, and the gold corpus that they make."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from natsort import natsorted

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.corpus import Corpus, Source
from evenpoint.data.finding import Finding
from evenpoint.data.labels import Labels
from evenpoint.data.texts import TextColumn, Texts
from evenpoint.metrics.agreement import Votes
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Advice, Names, Queue, join_labels

KEY = "disagreements"


@dataclass(frozen=True, eq=False)
class Annotations:
    name: str
    annotators: tuple[str, ...]
    answers: tuple[Names, ...]  # by the votes' codes. With several labels a document, each set is one answer
    votes: Votes
    ids: "pd.Series[str] | None" = None
    texts: Texts | None = None
    findings: tuple[Finding, ...] = ()
    columns: tuple[str, ...] = ()  # to choose from, where one file has a column per annotator
    sources: tuple[Source, ...] = ()

    @property
    def multi_label(self) -> bool:
        return any(len(answer) > 1 for answer in self.answers)

    @cached_property
    def disputed(self) -> Bools:
        return self.votes.majority[2] > 0

    @cached_property
    def corpus(self) -> Corpus:
        """Each document with its commonest answer. A tie leaves it without a label."""
        classes = tuple(natsorted({name for answer in self.answers for name in answer}))
        code = {name: index for index, name in enumerate(classes)}
        pairs = np.array([(at, code[name]) for at, names in enumerate(self.answers) for name in names], dtype=int)
        of_answer = Labels.from_pairs(len(self.answers) + 1, *pairs.reshape(-1, 2).T)  # the last, for a tie, is empty
        gold = of_answer.take(self.votes.majority[0] % of_answer.documents)
        return Corpus(self.name, classes, gold, self.multi_label, self.ids, self.texts)

    def gold(self, corrections: Corrections) -> Corpus:
        """To export: with the decisions made, and a column that says what each label rests on."""
        winner, most, _next_most = self.votes.majority
        decided = np.isin(np.arange(self.votes.documents), list(corrections.decided))
        basis = np.select(
            [decided, most == 0, winner < 0, self.disputed, most == 1],
            ["reviewed", "no vote", "tie", "majority", "one vote"],
            "unanimous",
        )
        corpus = corrections.corpus
        # With several labels a document, having none is an answer, so what has no answer must stay out.
        rows = np.flatnonzero(decided | (winner >= 0) | (not self.multi_label))
        if len(rows) < len(corpus):
            ids, texts = pd.Series(corpus.ids_of(rows), dtype="str"), corpus.texts
            texts = texts and TextColumn(pa.array(texts.take(rows), pa.large_string()))
            corpus = replace(corpus, gold=corpus.gold.take(rows), ids=ids, texts=texts)
        return replace(corpus, columns={"basis": pd.Series(basis[rows], dtype="str")})

    def open_ties(self, corrections: Corrections) -> int:
        ties = np.flatnonzero(self.disputed & (self.votes.majority[0] < 0))
        return len(ties) - corrections.count_decided(ties)

    def given(self, *codes: int) -> Ints:
        """The documents that got every one of these answers."""
        rows, tallied, _counts = self.votes.tally
        return np.flatnonzero(np.bincount(rows[np.isin(tallied, codes)]) == len(set(codes)))

    def disagreements(self, among: Ints | None = None) -> Queue:
        """The closest votes first."""
        _winner, most, next_most = self.votes.majority
        rows = np.flatnonzero(self.disputed) if among is None else among[self.disputed[among]]
        rows = rows[np.argsort((most - next_most)[rows] / self.votes.per_document[rows], kind="stable")]
        about = _("The annotators disagree on these. The closest votes come first.")
        if not len(rows):
            about = _("The annotators agree on all these documents.")
        return Queue(KEY, rows, about, lambda place: self._advice(int(rows[place])))

    def _advice(self, row: int) -> Advice:
        votes, at = self.votes, self.votes.on(row)
        voters: dict[int, list[str]] = {}
        for annotator, code in zip(votes.annotators[at].tolist(), votes.codes[at].tolist(), strict=True):
            voters.setdefault(code, []).append(self.annotators[annotator])
        ranked = sorted(voters, key=lambda code: -len(voters[code]))
        sentences = [
            ngettext("{names} says “{label}”.", "{names} say “{label}”.", len(voters[code])).format(
                names=join_names(voters[code]), label=join_labels(self.answers[code])
            )
            for code in ranked
        ]
        winner = votes.majority[0][row]
        voted = tuple(dict.fromkeys(name for code in ranked for name in self.answers[code]))
        return Advice(self.answers[winner] if winner >= 0 else None, join_sentences(sentences), voted)
