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
SPURIOUS_FIRST = 4  # a model's confident yes is wrong more often than its confident no, by about these odds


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
    """Asks of each class on its own whether it applies, by logistic pooling of the models.

    How often labels are spurious shows where the models are surest that a class does not apply, and how often they are
    missing where they are surest that it does. Fitted with the curve, either rate would be mistaken for its slope.
    """

    def __init__(self, sample: Candidates) -> None:
        self._centre = sample.evidence.mean(axis=0)
        self._scale = np.maximum(sample.evidence.std(axis=0), 1e-9)
        # At first, as many labels are expected to be spurious as to be missing.
        self._missing = EXPECTED_RATE
        self._spurious = min(EXPECTED_RATE * max(sample.given.sum(), 1) / sample.stands_for.sum(), EXPECTED_RATE)
        self._weights = self._fit(sample, self._scaled(sample))
        pooled, count, labels = self._pooled(sample), sample.stands_for, sample.given.sum()
        order = np.argsort(pooled)
        below = np.cumsum(count[order])
        low, high = pooled[order[np.searchsorted(below[:-1], [0.7 * (below[-1] - labels), below[-1] - labels / 4])]]
        self._spurious = _smoothed_rate(sample.given[pooled <= low], count[pooled <= low])
        self._missing = _smoothed_rate(~sample.given[pooled >= high], count[pooled >= high])
        self._slopes = self._fit(sample, _hinged(pooled))

    def judge(self, pairs: Candidates) -> Verdicts:
        p = _sigmoid(_hinged(self._pooled(pairs)) @ self._slopes)
        wrong = np.abs(pairs.given - self._truth(p, pairs.given, SPURIOUS_FIRST)) * pairs.named
        worst = pairs.highest(wrong)
        # A label that someone chose goes only when the models are all but sure.
        flipped = np.where(pairs.given, p < 0.1, p > 0.5)
        flipped[worst] = True
        kept = (pairs.given != flipped) & pairs.named
        return Verdicts(wrong[worst], Labels(len(pairs.starts), pairs.rows[kept], pairs.codes[kept]))

    def _fit(self, sample: Candidates, terms: Floats) -> Floats:
        weights, count = np.zeros(terms.shape[1]), sample.stands_for
        for _round in range(2 * ROUNDS):
            step()
            p = _sigmoid(terms @ weights)
            curvature = (terms.T * (count * p * (1 - p))) @ terms
            weights += _newton(terms.T @ (count * (self._truth(p, sample.given) - p)), curvature, weights)
        return weights

    def _scaled(self, pairs: Candidates) -> Floats:
        return np.column_stack([(pairs.evidence - self._centre) / self._scale, np.ones(len(pairs.rows))])

    def _pooled(self, pairs: Candidates) -> Floats:
        return self._scaled(pairs) @ self._weights

    def _truth(self, believed: Floats, given: Bools, spurious_weight: float = 1) -> Floats:
        """The probability that a class applies, once the gold labels are seen."""
        applies = believed * np.where(given, 1 - self._missing, self._missing)
        other = (1 - believed) * np.where(given, spurious_weight * self._spurious, 1 - self._spurious)
        return applies / (applies + other)


def _hinged(logits: Floats) -> Floats:
    """Terms for a slope on either side of the boundary: models are seldom as sure of a yes as of a no."""
    return np.column_stack([logits, np.maximum(logits, 0), np.ones(len(logits))])


def _smoothed_rate(hits: Bools, count: Floats) -> float:
    return min(float((count[hits].sum() + 1) / (count.sum() + 1 / EXPECTED_RATE)), RATE_BOUNDS[1])


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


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
