"""Several annotators' labels for the same documents, and the final corpus that they make."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from natsort import natsorted

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import N_, _, join_names, join_sentences, ngettext
from evenpoint.data.corpus import Corpus, Source
from evenpoint.data.edits import Names
from evenpoint.data.finding import Finding
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.texts import TextColumn, Texts
from evenpoint.metrics.agreement import ClassAgreement, Votes
from evenpoint.metrics.consensus import Consensus, find_consensus
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Advice, Queue, join_labels

KEY = "disagreements"
MOST_VOTE_COLUMNS = 20  # with more annotators, the final corpus has all their votes in one column


@dataclass(frozen=True, eq=False)
class DocumentLabels:
    """An answer for some of the documents."""

    label_sets: tuple[Names, ...]  # those of the votes, and then any that nobody gave
    codes: Ints  # by document; `NO_LABEL` where it has none

    @cached_property
    def classes(self) -> Names:
        return tuple(natsorted({name for label_set in self.label_sets for name in label_set}))

    @cached_property
    def members(self) -> Labels:
        """The classes of each answer, and at the end none, for `NO_LABEL`."""
        return Labels.from_names([*self.label_sets, ()], self.classes)

    @property
    def labels(self) -> Labels:
        return self.members.take(self.codes % self.members.documents)


@dataclass(frozen=True, eq=False)
class Annotations:
    """Who gave which label to which document."""

    name: str
    annotators: tuple[str, ...]  # none, where the files do not say whose the votes are
    label_sets: tuple[Names, ...]  # by the votes' codes. With several labels a document, each set is one answer
    votes: Votes
    known: DocumentLabels  # the answers to check questions
    ids: "pd.Series[str] | None" = None
    texts: Texts | None = None
    findings: tuple[Finding, ...] = ()  # what reading showed
    columns: tuple[str, ...] = ()  # to choose from, where all is in one table
    sources: tuple[Source, ...] = ()
    row_roles: tuple[str, ...] = ()  # with a row per annotation, the columns of annotators, documents and labels

    @cached_property
    def multi_label(self) -> bool:
        return any(len(label_set) > 1 for label_set in self.label_sets)

    @cached_property
    def disputed(self) -> Bools:
        return self.votes.majority[2] > 0

    @cached_property
    def majority(self) -> DocumentLabels:
        return DocumentLabels(self.label_sets, self.votes.majority[0])

    @cached_property
    def per_class(self) -> ClassAgreement:
        return self.votes.per_class(self.majority.members, len(self.majority.classes))

    @cached_property
    def consensus(self) -> Consensus:
        return find_consensus(self.votes, self.known.codes)

    @cached_property
    def corpus(self) -> Corpus:
        """Each document with its commonest answer, or none. Decisions are anchored here, where no weight moves them."""
        return Corpus(self.name, self.majority.classes, self.majority.labels, self.multi_label, self.ids, self.texts)

    def reviewed_labels(self, corrections: Corrections | None) -> DocumentLabels:
        """The labels decided in review. Keeping no label settles nothing, unless that is an answer here."""
        decided = corrections.decided.items() if corrections else ()
        labels = {row: decision.labels for row, decision in decided if decision.labels or self.multi_label}
        label_sets = {frozenset(label_set): label_set for label_set in (*self.known.label_sets, *labels.values())}
        code = {key: index for index, key in enumerate(label_sets)}
        codes = np.full(self.votes.documents, NO_LABEL)
        codes[list(labels)] = [code[frozenset(label_set)] for label_set in labels.values()]
        return DocumentLabels(tuple(label_sets.values()), codes)

    def final(self, corrections: Corrections | None) -> DocumentLabels:
        """The settled label, else the known one, else the consensus."""
        settled, known = self.reviewed_labels(corrections), self.known.codes
        codes = np.select([settled.codes >= 0, known >= 0], [settled.codes, known], self.consensus.codes)
        return DocumentLabels(settled.label_sets, codes)

    def basis(self, corrections: Corrections | None) -> "pd.Series[str]":
        """What each final label rests on, in words for programs."""
        (winner, most, _next_most), agreed = self.votes.majority, self.consensus.codes
        cases = {
            N_("reviewed"): self.reviewed_labels(corrections).codes >= 0,
            N_("known"): self.known.codes >= 0,
            N_("no vote"): most == 0,
            N_("tie"): agreed < 0,
            N_("weighted"): agreed != winner,
            N_("majority"): self.disputed,
            N_("one vote"): most == 1,
            N_("unanimous"): most > 1,
        }
        return pd.Series(pa.array(list(cases)).take(np.argmax(list(cases.values()), axis=0)), dtype="str")

    def gold(self, corrections: Corrections | None = None, with_votes: bool = True) -> Corpus:
        """To export: the final labels, how sure each is and what it rests on, and each annotator's vote."""
        final, basis = self.final(corrections), self.basis(corrections)
        confidence = np.where(basis.isin(["reviewed", "known"]), 1, self.consensus.confidence).round(3)
        shown = pa.array(confidence, mask=final.codes < 0).cast(pa.string()).fill_null("")
        if with_votes:  # this copy is for people to read
            basis = basis.astype("category").cat.rename_categories(_).astype("str")
        columns = {"confidence": pd.Series(shown, dtype="str"), "basis": basis}
        for name, column in self._vote_columns().items() if with_votes else ():
            taken = name.lower() in ("id", "text", "label", *columns)
            columns[_("{column} (source)").format(column=name) if taken else name] = column
        # With several labels a document, having none is an answer, so what has no answer must stay out.
        rows = np.flatnonzero((final.codes >= 0) | (not self.multi_label))
        ids = pd.Series(np.arange(1, len(final.codes) + 1), dtype="str") if self.ids is None else self.ids
        texts = self.texts if with_votes or self.ids is None else None
        if texts and len(rows) < len(ids):
            texts = TextColumn(texts.whole().take(rows))
        ids = ids.iloc[rows].reset_index(drop=True)
        columns = {name: column.iloc[rows].reset_index(drop=True) for name, column in columns.items()}
        return Corpus(self.name, final.classes, final.labels.take(rows), self.multi_label, ids, texts, columns=columns)

    def _vote_columns(self) -> dict[str, "pd.Series[str]"]:
        votes, labels = self.votes, pa.array(["|".join(label_set) or "[]" for label_set in self.label_sets] + [""])
        if 0 < len(self.annotators) <= MOST_VOTE_COLUMNS:
            grid = np.full((len(self.annotators), votes.documents), len(self.label_sets))
            grid[votes.annotators, votes.rows] = votes.codes
            return {name: pd.Series(labels.take(grid[at]), dtype="str") for at, name in enumerate(self.annotators)}
        cells = labels.take(votes.codes)
        if self.annotators:
            cells = pc.binary_join_element_wise(pa.array(self.annotators).take(votes.annotators), cells, ": ")
        lists = pa.ListArray.from_arrays(np.append(0, np.cumsum(votes.per_document)).astype(np.int32), cells)
        return {"votes": pd.Series(pc.binary_join(lists, "; "), dtype="str")}

    def open_ties(self, corrections: Corrections | None) -> int:
        """How many documents have votes and yet no final label."""
        return int((self.disputed & (self.final(corrections).codes < 0)).sum())

    def given(self, *codes: int) -> Ints:
        """The documents that got every one of these answers."""
        rows, tallied, _counts = self.votes.tally
        return np.flatnonzero(np.bincount(rows[np.isin(tallied, codes)]) == len(set(codes)))

    def disagreements(self, among: Ints | None = None) -> Queue:
        """The disputed documents whose answer is not known, or these documents. The least sure come first."""
        rows = np.flatnonzero(self.disputed & (self.known.codes < 0)) if among is None else among
        rows = rows[np.lexsort((self.consensus.confidence[rows], self.consensus.codes[rows] >= 0))]
        about = _("The annotators disagree on these. The least sure come first.")
        if among is not None:
            about = _("The least sure come first.")
        if not len(rows):
            about = _("The annotators agree on all these documents.")
        return Queue(KEY, rows, about, lambda place: self._advice(int(rows[place])))

    def votes_on(self, row: int) -> list[tuple[Names, tuple[str, ...]]]:
        """Each answer that a document got and who gave it, the consensus first. A nameless voter is called ""."""
        votes, at, names = self.votes, self.votes.on(row), self.annotators or ("",)
        voters: dict[int, list[str]] = {}
        for annotator, code in zip(votes.annotators[at].tolist(), votes.codes[at].tolist(), strict=True):
            voters.setdefault(code, []).append(names[annotator])
        ranked = sorted(voters, key=lambda code: (code != self.consensus.codes[row], -len(voters[code])))
        return [(self.label_sets[code], tuple(voters[code])) for code in ranked]

    def _advice(self, row: int) -> Advice:
        votes, sentences = self.votes_on(row), []
        for label_set, voters in votes:
            named = ngettext("{names} says “{label}”.", "{names} say “{label}”.", len(voters))
            counted = ngettext("{count:,} vote for “{label}”.", "{count:,} votes for “{label}”.", len(voters))
            text = named if self.annotators else counted
            sentences.append(text.format(names=join_names(voters), count=len(voters), label=join_labels(label_set)))
        suggested = self.known.label_sets[code] if (code := self.consensus.codes[row]) >= 0 else None
        voted = tuple(dict.fromkeys(name for label_set, _voters in votes for name in label_set))
        return Advice(suggested, join_sentences([*sentences, self.consensus_in_words(row)]), voted)

    def consensus_in_words(self, row: int) -> str:
        """Nothing for a tie."""
        if (code := self.consensus.codes[row]) < 0:
            return ""
        text = _("The consensus is “{label}”, with a confidence of {confidence:.0%}.")
        text = _("The known answer is “{label}”.") if self.known.codes[row] >= 0 else text
        confidence = min(self.consensus.confidence[row], 0.99)
        return text.format(label=join_labels(self.known.label_sets[code]), confidence=confidence)
