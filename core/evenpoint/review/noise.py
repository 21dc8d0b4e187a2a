"""How likely a gold label is to be wrong, given all the models.

The true class is unknown. The models' pooled evidence gives its probability, and the gold label is a noisy copy of it.
Both halves are fitted together by expectation-maximisation, from the gold labels alone.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys
from evenpoint.base.progress import step
from evenpoint.data.labels import Labels
from evenpoint.review.candidates import Candidates
from evenpoint.text.logistic import newton_step, sigmoid

ROUNDS = 20
EXPECTED_RATE = 0.05  # of wrong labels, before anything is fitted
MOST_RATE = 0.25
LEAST_RATE = 0.02  # the term for the models' confusions could explain every wrong label away
LEAST_CALIBRATED_RATE = 0.002  # without that term
PSEUDO_DOCUMENTS = 20  # per class, so that a few errors in a small class do not make a pattern
FREE_ROUNDS = 14  # after these, patterns that explain few of the wrong labels are discounted
MOST_LEAVING = 0.4  # of a class's documents, by patterns
# People err where models do, and the fit blames the models. So a label that they are sure against has this much doubt.
MODEL_BLIND_DOUBT = 0.24
LEADERS = 3  # the pooled favourites whose usual confusions are allowed for
SPURIOUS_FIRST = 4  # a model's confident yes is wrong more often than its confident no, by about these odds


@dataclass(frozen=True, eq=False)
class LabelDoubt:
    """Each document's chance of a wrong label, and the labels that it would have instead."""

    doubt: Floats  # per document, from 0 to 1
    suggested: Labels
    for_counting: Floats  # the same with the errors that the fit cannot see: better for counting, worse for ranking


class _PairTable:
    """A number for each pair of classes that the fit has seen, and 0 for the others."""

    def __init__(self, keys: Ints) -> None:
        self._keys = pd.Index(np.unique(keys))
        self.values = np.zeros(len(self._keys) + 1)
        self.firsts = np.append(self._keys.to_numpy() >> 32, 0)  # each value's first class

    def find(self, keys: Ints) -> Ints:
        at = self._keys.get_indexer(pd.Index(keys.ravel())).reshape(keys.shape)
        return np.where(at < 0, len(self._keys), at)


class _TransitionRates:
    """How labels go wrong: at one rate to any class, and beyond that from some classes to certain others."""

    def __init__(self, sample: Candidates, keys: Ints, least_rate: float) -> None:
        self.table = _PairTable(keys)  # of the pattern's rate, by true and given class
        self._rate, self._least_rate = EXPECTED_RATE, least_rate
        self._leaving = np.zeros(sample.classes + 1)  # the patterns' rates together, by true class
        # No more than half of a class's labels are taken for uniform noise, or a tiny class would consist of it.
        sizes = np.bincount(sample.codes[sample.given], minlength=sample.classes)
        self._most_uniform = np.maximum(sizes, 1) / (2 * len(sample.starts))
        self._patterned = 1.0  # the share of wrong labels that the patterns explain

    def likelihood(self, pairs: Candidates, transition: Ints) -> Floats:
        """Of the gold label, if each candidate were the true class."""
        uniform = np.minimum(self._rate / max(pairs.classes - 1, 1), self._most_uniform[pairs.gold])
        patterned = self.table.values[transition]
        return np.where(pairs.given, 1 - self._rate - self._leaving[pairs.codes], uniform + patterned)

    def update(self, sample: Candidates, posterior: Floats, transition: Ints, discount: bool) -> None:
        wrong, uniform = posterior * ~sample.given, self._rate / max(sample.classes - 1, 1)
        source = self.table.firsts
        sizes = np.bincount(sample.codes, posterior, sample.classes + 1)[source]
        seen = np.bincount(transition, wrong * sample.named, len(source))
        rates = np.maximum(seen - sizes * uniform - (1 + np.sqrt(seen)) / 2, 0) / (sizes + PSEUDO_DOCUMENTS)
        rates *= MOST_LEAVING / np.maximum(np.bincount(source, rates), MOST_LEAVING)[source]
        if discount:  # amid uniform noise, a weak pattern is more often the models' own confusion
            rates *= min(self._patterned / 0.8, 1) ** 2
        else:
            self._patterned = float(rates @ sizes / max(wrong.sum(), 1e-9))
        self.table.values, self._leaving = rates, np.bincount(source, rates, len(self._leaving)).astype(float)
        uniform_errors = wrong @ (uniform / (uniform + rates[transition]))
        self._rate = float(np.clip(uniform_errors / len(sample.starts), self._least_rate, MOST_RATE))


class SingleLabelNoise:
    """Pools the models with a weight each, a bias per class and a term for the classes that the models confuse.

    That last term keeps the models' own habits from being taken for the annotators'. A model that was `calibrated` on
    these very labels does without it: it has learnt the annotators' patterns, and the term would hide them.
    """

    def __init__(self, sample: Candidates, calibrated: bool) -> None:
        models = sample.evidence.shape[1]
        self._scale = np.maximum(_subtract_best(sample).std(axis=0), 1e-9)
        self._weights = (self._scale if calibrated else np.ones(models)) / models
        self._bias = np.zeros(sample.classes + 1)
        evidence, lead, confusion_keys, transition_keys = self._prepare(sample)
        step()
        self._confusions = _PairTable(confusion_keys)
        least_rate = LEAST_CALIBRATED_RATE if calibrated else LEAST_RATE
        self._transitions = _TransitionRates(sample, transition_keys, least_rate)
        step()
        confusion, transition = self._confusions.find(confusion_keys), self._transitions.table.find(transition_keys)

        def prior() -> Floats:
            return self._prior(sample, evidence, lead, confusion)

        for done in range(ROUNDS):
            step()
            p = prior()
            posterior = self._posterior(sample, p, transition)
            means = np.add.reduceat(evidence * p[:, None], sample.starts)
            curvature = (evidence.T * p) @ evidence - means.T @ means
            self._weights += newton_step(evidence.T @ (posterior - p), curvature, self._weights)
            p = prior()
            self._bias += _ridge_step(sample.codes, sample.favoured, posterior - p, p * (1 - p), self._bias)
            if not calibrated:
                p, table = prior(), self._confusions.values
                table += _ridge_step(confusion, lead, posterior - p, p * (1 - p), table)
            self._transitions.update(sample, posterior, transition, discount=done >= FREE_ROUNDS)

    def judge(self, pairs: Candidates) -> LabelDoubt:
        evidence, leaders, confusion_keys, transition_keys = self._prepare(pairs)
        p = self._prior(pairs, evidence, leaders, self._confusions.find(confusion_keys))
        wrong = self._posterior(pairs, p, self._transitions.table.find(transition_keys)) * ~pairs.given
        best = pairs.highest(np.where(pairs.named & ~pairs.given, wrong + MODEL_BLIND_DOUBT * p, -1))
        lead = p[pairs.highest(p)] - p[pairs.given]
        doubt = pairs.total(wrong)
        for_counting = np.maximum(doubt, MODEL_BLIND_DOUBT * lead + 1e-6 * doubt)
        return LabelDoubt(doubt, Labels.from_codes(pairs.codes[best]), for_counting)

    def _prepare(self, pairs: Candidates) -> tuple[Floats, Floats, Ints, Ints]:
        """The scaled evidence; each leader's share and its pair with the candidate; the candidate's with the gold."""
        evidence = _subtract_best(pairs) / self._scale
        shares = pairs.softmax(2 * evidence.mean(axis=1)) * pairs.favoured
        codes = pairs.codes.astype(np.int64)
        lead, confusions = [], []
        for _place in range(LEADERS):
            leader = pairs.highest(shares)
            lead.append(shares[leader][pairs.rows] * pairs.favoured)
            confusions.append(pair_keys(codes[leader][pairs.rows], codes))
            shares[leader] = 0
        return evidence, np.array(lead), np.array(confusions), pair_keys(codes, pairs.gold)

    def _prior(self, pairs: Candidates, evidence: Floats, lead: Floats, confusion: Ints) -> Floats:
        """The probability of each class, from the models alone."""
        habits = (lead * self._confusions.values[confusion]).sum(axis=0)
        weighed = np.einsum("ij,j", evidence, self._weights)  # `@` would start BLAS's threads beside our own
        return pairs.softmax(weighed + self._bias[pairs.codes] * pairs.favoured + habits)

    def _posterior(self, pairs: Candidates, prior: Floats, transition: Ints) -> Floats:
        """The same, once the gold label is seen."""
        joint = prior * self._transitions.likelihood(pairs, transition)
        return joint / pairs.total(joint)[pairs.rows]


class MultiLabelNoise:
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
        self._slopes = self._fit(sample, _hinge_terms(pooled))

    def judge(self, pairs: Candidates) -> LabelDoubt:
        p = sigmoid(_hinge_terms(self._pooled(pairs)) @ self._slopes)
        wrong = np.abs(pairs.given - self._posterior(p, pairs.given, SPURIOUS_FIRST)) * pairs.named
        worst = pairs.highest(wrong)
        # A label that someone chose goes only when the models are all but sure.
        flipped = np.where(pairs.given, p < 0.1, p > 0.5)
        flipped[worst] = True
        kept = (pairs.given != flipped) & pairs.named
        return LabelDoubt(wrong[worst], Labels(len(pairs.starts), pairs.rows[kept], pairs.codes[kept]), wrong[worst])

    def _fit(self, sample: Candidates, terms: Floats) -> Floats:
        weights, count = np.zeros(terms.shape[1]), sample.stands_for
        for _round in range(2 * ROUNDS):
            step()
            p = sigmoid(terms @ weights)
            curvature = (terms.T * (count * p * (1 - p))) @ terms
            weights += newton_step(terms.T @ (count * (self._posterior(p, sample.given) - p)), curvature, weights)
        return weights

    def _scaled(self, pairs: Candidates) -> Floats:
        return np.column_stack([(pairs.evidence - self._centre) / self._scale, np.ones(len(pairs.rows))])

    def _pooled(self, pairs: Candidates) -> Floats:
        return self._scaled(pairs) @ self._weights

    def _posterior(self, prior: Floats, given: Bools, spurious_weight: float = 1) -> Floats:
        """The probability that a class applies, once the gold labels are seen."""
        applies = prior * np.where(given, 1 - self._missing, self._missing)
        other = (1 - prior) * np.where(given, spurious_weight * self._spurious, 1 - self._spurious)
        return applies / (applies + other)


def _hinge_terms(logits: Floats) -> Floats:
    """Terms for a slope on either side of the boundary: models are seldom as sure of a yes as of a no."""
    return np.column_stack([logits, np.maximum(logits, 0), np.ones(len(logits))])


def _smoothed_rate(hits: Bools, count: Floats) -> float:
    return min(float((count[hits].sum() + 1) / (count.sum() + 1 / EXPECTED_RATE)), MOST_RATE)


def _subtract_best(pairs: Candidates) -> Floats:
    """Only differences within a document count. The last pair is empty where every class is named."""
    evidence = np.where(pairs.stands_for[:, None] > 0, pairs.evidence, -np.inf)
    behind = evidence - np.maximum.reduceat(evidence, pairs.starts)[pairs.rows]
    return np.where(np.isfinite(behind), behind, 0)


def _ridge_step(at: Ints, share: Floats | Bools, gradient: Floats, curvature: Floats, values: Floats) -> Floats:
    """Half a Newton step for each value on its own: the halves make up for all moving at once."""
    slope, bend = (np.bincount(at.ravel(), (share * term).ravel(), len(values)) for term in (gradient, curvature))
    return np.clip((slope - values) / (bend + 1) / 2, -1, 1)
