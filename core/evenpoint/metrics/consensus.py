"""Each document's likeliest class, with annotators weighted by how reliable they turn out to be.

This is Dawid and Skene's model, fitted by expectation-maximisation, with a prior that lets it work on few labels: each
annotator's confusions are drawn towards those of all annotators together, at this annotator's own accuracy.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, ranges, ratio, run_starts
from evenpoint.base.progress import step
from evenpoint.metrics.agreement import Votes
from evenpoint.metrics.uncertainty import wilson

ACCURACY_PRIOR = 5  # labels at everybody's accuracy that each annotator starts with
CONFUSION_PRIOR = 5  # and for each class, labels with everybody's confusions
PLAIN_SHARE = 0.12  # of a vote's weight, the part that rests on the annotator's accuracy alone
SIZE_POWER = 0.9  # a class's size counts a little less than fully, so that the largest does not swallow the doubts
CORRELATION = 0.2  # annotators stumble on the same documents, so n votes are worth n / (1 + 0.2 (n − 1))
LEAST_ODDS = 1.1  # by which the weights must favour a class to break a tie
WORTH = 0.8  # of the labels behind an accuracy's interval, since the confusions are estimated from them too
MOST_ROUNDS = 30
MOST_TERMS = 1_000_000  # votes × the classes that are weighed although nobody gave them
MOST_JOINT = 12  # annotators whose accuracies are uncertain together; among more, the others' errors average out


@dataclass(frozen=True, eq=False)
class Consensus:
    """What the votes say about the documents and about the annotators."""

    codes: Ints  # by document; −1 without a vote, and for a tie that the weights do not break
    confidence: Floats  # by document: the chance that its likeliest class is right
    accuracy: Floats  # by annotator, on the documents that show it; NaN without any
    intervals: Floats  # a (low, high) by annotator
    weighted: bool  # whether the votes can tell one annotator's reliability from another's


class _Model:
    """A candidate is a class that a document may have. A term is one vote under one candidate of its document."""

    def __init__(self, votes: Votes, annotators: Ints, known: Ints) -> None:
        self.classes = max(votes.classes, int(known.max()) + 1, 2)
        self.annotators, self.people = annotators, int(annotators.max()) + 1
        rows, codes, counts = votes.tally
        seen, checked = np.unique(rows), np.flatnonzero((known >= 0) & (votes.per_document > 0))
        common = np.argsort(-np.bincount(votes.codes), kind="stable")[: MOST_TERMS // len(votes.rows)]
        given = pair_keys(rows, codes)
        others = pair_keys(np.repeat(seen, len(common)), np.tile(common, len(seen)))
        keys = np.unique(np.concatenate([given, others, pair_keys(checked, known[checked])]))
        self.rows, self.codes = keys >> 32, keys & 0xFFFFFFFF
        self.votes = np.zeros(len(keys))
        self.votes[np.searchsorted(keys, given)] = counts
        self.first = np.flatnonzero(run_starts(self.rows))
        self.sizes = np.diff(self.first, append=len(keys))
        self.ruled_out = (known[self.rows] >= 0) & (known[self.rows] != self.codes)
        # A lone vote says nothing about its annotator.
        self.telling = ((votes.per_document > 1) | (known >= 0))[self.rows]
        self.candidate_of_vote = np.searchsorted(keys, pair_keys(votes.rows, votes.codes))

        document = np.searchsorted(seen, votes.rows)
        self.candidate = ranges(self.first[document], self.sizes[document])
        who, said = (np.repeat(values, self.sizes[document]) for values in (annotators, votes.codes))
        truth = self.codes[self.candidate]
        # A cell is an annotator, a true class and the class given.
        self.cell, cells = pd.factorize((who * self.classes + truth) * self.classes + said)
        self.who, self.truth = np.divmod(cells // self.classes, self.classes)
        self.right = self.truth == cells % self.classes
        self.own_row, self.confusion = pd.factorize(cells // self.classes)[0], pd.factorize(cells % self.classes**2)[0]

    def normalised(self, scores: Floats) -> Floats:
        """Log-probabilities of the candidates, as probabilities within each document."""
        scores = np.where(self.ruled_out, -np.inf, scores)
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.first), self.sizes))
        return odds / np.repeat(np.add.reduceat(odds, self.first), self.sizes)

    def scores(self, posterior: Floats) -> Floats:
        """One round: from the candidates' probabilities to the annotators' confusions, and back."""
        posterior, right, truth, others = posterior * self.telling, self.right, self.truth, self.classes - 1
        counts = np.asarray(np.bincount(self.cell, posterior[self.candidate]), dtype=float)

        def summed(by: Ints, weights: Floats) -> Floats:
            return np.asarray(np.bincount(by, weights), dtype=float)[by]

        def accuracy(by: Ints, prior: float) -> Floats:
            return (summed(by, counts * right) + prior * overall) / (summed(by, counts) + prior)

        overall = (counts[right].sum() + 1) / (counts.sum() + 2)
        own, on_class = accuracy(self.who, ACCURACY_PRIOR), accuracy(truth, CONFUSION_PRIOR)
        odds = own / (1 - own) * on_class / (1 - on_class) * (1 - overall) / overall
        among_errors = (summed(self.confusion, counts) + 1) / (summed(truth, counts * ~right) + others)
        expected = np.where(right, odds, among_errors) / (1 + odds)
        chance = (counts + CONFUSION_PRIOR * expected) / (summed(self.own_row, counts) + CONFUSION_PRIOR)
        weight = (1 - PLAIN_SHARE) * np.log(chance) + PLAIN_SHARE * np.log(np.where(right, own, (1 - own) / others))
        return np.bincount(self.candidate, weight[self.cell]) + SIZE_POWER * np.log(summed(self.codes, posterior) + 1)


def find_consensus(votes: Votes, known: Ints) -> Consensus:
    """`known` has each document's known class, or −1."""
    # Two who disagree are equally likely to be right, unless a third or a known answer shows otherwise.
    weighted = len(np.unique(votes.annotators[(votes.per_document > 1)[votes.rows]])) > 2 or bool((known >= 0).any())
    model = _Model(votes, votes.annotators.astype(np.int64) * weighted, known)
    posterior = model.normalised(np.log(model.votes + 1e-9))
    for _round in range(MOST_ROUNDS):
        step()
        before, posterior = posterior, model.normalised(scores := model.scores(posterior))
        if np.abs(posterior - before).max() < 1e-3:
            break
    cautious = model.normalised(scores / (1 + CORRELATION * (votes.per_document[model.rows] - 1)))
    # The consensus is a class that somebody gave, however likely the others are.
    order = np.lexsort((-cautious * ((model.votes > 0) | (known[model.rows] >= 0)), model.rows))
    best, next_best = order[model.first], order[np.minimum(model.first + 1, len(order) - 1)]
    rows = model.rows[best]
    codes, confidence = np.full(votes.documents, -1), np.full(votes.documents, np.nan)
    codes[rows], confidence[rows] = model.codes[best], cautious[best]
    majority = votes.majority[0]
    close = (model.sizes > 1) & (cautious[best] < LEAST_ODDS * cautious[next_best]) & (model.votes[next_best] > 0)
    unweighed = rows[close] if weighted else rows
    codes[unweighed] = majority[unweighed]
    chosen = model.codes == codes[model.rows]
    confidence[model.rows[chosen]] = cautious[chosen]
    tied = (codes < 0) & (votes.per_document > 0)
    confidence[tied] = np.minimum(confidence[tied], 0.5)
    return Consensus(codes, confidence, *_accuracies(votes, model, posterior, weighted), weighted)


def _accuracies(votes: Votes, model: _Model, posterior: Floats, weighted: bool) -> tuple[Floats, Floats]:
    """Wilson's interval, on as many labels as would tell as much if their true classes were known (Louis 1982)."""
    people = int(votes.annotators.max()) + 1
    telling: Bools = model.telling[model.candidate_of_vote]
    who, candidate = votes.annotators[telling], model.candidate_of_vote[telling]
    right = posterior[candidate]
    labels, hits = np.bincount(who, minlength=people), np.bincount(who, right, people)
    accuracy = ratio(hits, labels)
    if not weighted:  # either may have made all the mistakes
        agreeing = np.bincount(who, model.votes[candidate] > 1, people)
        low = np.minimum(wilson(agreeing, labels)[:, 0], accuracy)
        return accuracy, np.stack([low, np.where(labels > 0, 1, np.nan)], axis=-1)
    share = (hits + 2) / (labels + 4)
    spread = np.sqrt(share * (1 - share))
    if people > MOST_JOINT:
        worth = labels - np.bincount(who, right * (1 - right), people) / spread**2
    else:
        by_candidate, by_document = np.zeros((len(posterior), people)), np.zeros((votes.documents, people))
        by_candidate[candidate, who], by_document[votes.rows[telling], who] = np.sqrt(right), right
        unknown = (by_candidate.T @ by_candidate - by_document.T @ by_document) / np.outer(spread, spread)
        values, vectors = np.linalg.eigh(np.diag(labels) - unknown)
        worth = 1 / (vectors**2 / np.maximum(values, 1)).sum(axis=1)
    worth = np.clip(worth * WORTH, 1, None)
    return accuracy, wilson(accuracy * worth, worth)
