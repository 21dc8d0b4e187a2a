"""How likely a gold label is to be wrong, given all the models.

The true class is unknown. The models' pooled evidence gives its probability, and the gold label is a noisy copy of it.
Both halves are fitted together by expectation-maximisation, from the gold labels alone.
"""

from dataclasses import dataclass

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys
from evenpoint.base.progress import step
from evenpoint.data.labels import Labels
from evenpoint.review.candidates import Candidates

ROUNDS = 20
EXPECTED_RATE = 0.05  # of wrong labels, before anything is fitted
RATE_BOUNDS = (0.005, 0.25)
UNSEEN_SLIPS = 20  # per class, spread evenly, so that a few slips do not make a habit
LEADERS = 3  # the pooled favourites whose usual confusions are allowed for


@dataclass(frozen=True, eq=False)
class Verdicts:
    doubt: Floats  # per document, from 0 to 1
    suggested: Labels


class _PairTable:
    """A number for each pair of classes that the fit has seen, and 0 for the others."""

    def __init__(self, keys: Ints) -> None:
        self._keys = np.unique(keys)
        self.values = np.zeros(len(self._keys) + 1)

    def find(self, keys: Ints) -> Ints:
        at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[at] == keys, at, len(self._keys))


class OneLabel:
    """Pools the models with a weight each, a bias per class and a term for the classes that the models confuse.

    That last term keeps the models' own habits from being taken for the annotators'.
    """

    def __init__(self, sample: Candidates) -> None:
        models = sample.evidence.shape[1]
        self._scale = np.maximum(_from_top(sample).std(axis=0), 1e-9)
        self._weights = np.full(models, 1 / models)
        self._bias = np.zeros(sample.classes + 1)
        self._rate = EXPECTED_RATE
        self._slips_from = np.zeros(sample.classes + 1)
        evidence, lead, confusion_keys, slip_keys = self._prepared(sample)
        step()
        self._confusions, self._slips = _PairTable(confusion_keys), _PairTable(slip_keys)
        step()
        confusion, slip = self._confusions.find(confusion_keys), self._slips.find(slip_keys)
        gold = sample.codes[sample.given][sample.rows]

        def believed() -> Floats:
            return self._believed(sample, evidence, lead, confusion)

        for _round in range(ROUNDS):
            step()
            p = believed()
            truth = self._truth(sample, p, slip)
            means = np.add.reduceat(evidence * p[:, None], sample.starts)
            curvature = (evidence.T * p) @ evidence - means.T @ means
            self._weights += _newton(evidence.T @ (truth - p), curvature, self._weights)
            p = believed()
            self._bias += _ridge_step(sample.codes, sample.favoured, truth - p, p * (1 - p), self._bias)
            p = believed()
            table = self._confusions.values
            table += _ridge_step(confusion, lead, truth - p, p * (1 - p), table)
            wrong = truth * ~sample.given
            self._rate = float(np.clip(wrong.sum() / len(sample.starts), *RATE_BOUNDS))
            wrong *= sample.named
            self._slips.values = np.bincount(slip, wrong, len(self._slips.values)).astype(float)
            self._slips_from = np.sum([np.bincount(c, wrong, len(self._bias)) for c in (sample.codes, gold)], axis=0)

    def judge(self, pairs: Candidates) -> Verdicts:
        evidence, lead, confusion_keys, slip_keys = self._prepared(pairs)
        p = self._believed(pairs, evidence, lead, self._confusions.find(confusion_keys))
        wrong = self._truth(pairs, p, self._slips.find(slip_keys)) * ~pairs.given
        best = pairs.highest(np.where(pairs.named & ~pairs.given, wrong, -1))
        return Verdicts(pairs.total(wrong), Labels.from_codes(pairs.codes[best]))

    def _prepared(self, pairs: Candidates) -> tuple[Floats, Floats, Ints, Ints]:
        """The scaled evidence; each leader's share and its pair with the candidate; the candidate's with the gold."""
        evidence = _from_top(pairs) / self._scale
        shares = pairs.softmax(2 * evidence.mean(axis=1)) * pairs.favoured
        codes = pairs.codes.astype(np.int64)
        lead, confusions = [], []
        for _place in range(LEADERS):
            leader = pairs.highest(shares)
            lead.append(shares[leader][pairs.rows] * pairs.favoured)
            confusions.append(pair_keys(codes[leader][pairs.rows], codes))
            shares[leader] = 0
        gold = codes[pairs.given][pairs.rows]
        # Whoever takes one class for another tends to do the reverse too, so both directions are counted as one.
        slips = pair_keys(np.minimum(codes, gold), np.maximum(codes, gold))
        return evidence, np.array(lead), np.array(confusions), slips

    def _believed(self, pairs: Candidates, evidence: Floats, lead: Floats, confusion: Ints) -> Floats:
        """The probability of each class, from the models alone."""
        habits = (lead * self._confusions.values[confusion]).sum(axis=0)
        return pairs.softmax(evidence @ self._weights + self._bias[pairs.codes] * pairs.favoured + habits)

    def _truth(self, pairs: Candidates, believed: Floats, slip: Ints) -> Floats:
        """The same, once the gold label is seen."""
        seen = self._slips.values[slip] + UNSEEN_SLIPS / max(pairs.classes - 1, 1)
        slipped = self._rate * seen / (self._slips_from[pairs.codes] + UNSEEN_SLIPS)
        joint = believed * np.where(pairs.given, 1 - self._rate, slipped)
        return joint / pairs.total(joint)[pairs.rows]


class ManyLabels:
    """Asks of each class on its own whether it applies, by logistic pooling with a bias per class."""

    def __init__(self, sample: Candidates) -> None:
        self._centre = sample.evidence.mean(axis=0)
        self._scale = np.maximum(sample.evidence.std(axis=0), 1e-9)
        # As many labels are expected to be spurious as to be missing.
        self._spurious = min(EXPECTED_RATE * max(sample.given.sum(), 1) / sample.stands_for.sum(), EXPECTED_RATE)
        evidence, count = self._scaled(sample), sample.stands_for
        models = sample.evidence.shape[1]
        self._weights = np.append(np.full(models, 1 / models), 0)
        self._bias = np.zeros(sample.classes + 1)
        for _round in range(2 * ROUNDS):
            step()
            p = self._believed(sample, evidence)
            truth = self._truth(p, sample.given)
            curvature = (evidence.T * (count * p * (1 - p))) @ evidence
            self._weights += _newton(evidence.T @ (count * (truth - p)), curvature, self._weights)
            p = self._believed(sample, evidence)
            self._bias += _ridge_step(sample.codes, sample.favoured, truth - p, p * (1 - p), self._bias)

    def judge(self, pairs: Candidates) -> Verdicts:
        p = self._believed(pairs, self._scaled(pairs))
        # Ranked by the models' disbelief alone. Which kind of error is the commoner is too little known to weigh in.
        wrong = np.abs(pairs.given - p) * pairs.named
        worst = pairs.highest(wrong)
        # A label that someone chose goes only when the models are all but sure.
        flipped = np.where(pairs.given, p < 0.1, p > 0.5)
        flipped[worst] = True
        kept = (pairs.given != flipped) & pairs.named
        return Verdicts(wrong[worst], Labels(len(pairs.starts), pairs.rows[kept], pairs.codes[kept]))

    def _scaled(self, pairs: Candidates) -> Floats:
        return np.column_stack([(pairs.evidence - self._centre) / self._scale, np.ones(len(pairs.rows))])

    def _believed(self, pairs: Candidates, evidence: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.clip(evidence @ self._weights + self._bias[pairs.codes] * pairs.favoured, -30, 30)))

    def _truth(self, believed: Floats, given: Bools) -> Floats:
        applies = believed * np.where(given, 1 - EXPECTED_RATE, EXPECTED_RATE)
        return applies / (applies + (1 - believed) * np.where(given, self._spurious, 1 - self._spurious))


def _from_top(pairs: Candidates) -> Floats:
    """Only differences within a document count. The last pair is empty where every class is named."""
    evidence = np.where(pairs.stands_for[:, None] > 0, pairs.evidence, -np.inf)
    behind = evidence - np.maximum.reduceat(evidence, pairs.starts)[pairs.rows]
    return np.where(np.isfinite(behind), behind, 0)


def _newton(gradient: Floats, curvature: Floats, weights: Floats) -> Floats:
    """A step under a unit ridge, shortened so that it cannot overshoot far."""
    change = np.linalg.solve(curvature + np.eye(len(weights)), gradient - weights)
    return change / max(1, np.abs(change).max())


def _ridge_step(at: Ints, share: Floats | Bools, gradient: Floats, curvature: Floats, values: Floats) -> Floats:
    """Half a Newton step for each value on its own: the halves make up for all moving at once."""
    slope, bend = (np.bincount(at.ravel(), (share * term).ravel(), len(values)) for term in (gradient, curvature))
    return np.clip((slope - values) / (bend + 1) / 2, -1, 1)
