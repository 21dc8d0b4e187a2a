"""Who errs more than the other annotators, and on which classes, beyond chance.

A vote misses if it differs from the document's known class, or else from its majority. Were all annotators alike, any
of a document's votes could be anyone's, so each would miss with the share of that document's votes that do. That
compares people on the same documents only, and holds however hard someone's share of the work was.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, ranges, ratio
from evenpoint.metrics.agreement import Votes

LEVEL = 0.025  # for all annotators together, for each of the two tests
LEAST_GAP = 0.03  # a smaller excess of misses is not worth a word, however sure


@dataclass(frozen=True, eq=False)
class Confusions:
    """Every annotator, true class and other class given that occur together, the commonest first."""

    annotators: Ints
    truths: Ints
    given: Ints
    counts: Ints
    out_of: Ints  # the annotator's documents of the true class
    beyond_chance: Bools


def weak_annotators(votes: Votes, known: Ints) -> Ints:
    """Those who miss more often than the others, and more than the middle annotator does. The worst first."""
    reference, people = _reference(votes, known), int(votes.annotators.max()) + 1
    missed = votes.codes != reference[votes.rows]
    chance = ratio(np.bincount(votes.rows, missed, votes.documents), votes.per_document)[votes.rows]
    counted = ((votes.per_document > 2) | ((known >= 0) & (votes.per_document > 1)))[votes.rows]
    paired, partners_chance, differing = _against_partners(votes, known)
    missed[paired], chance[paired], counted[paired] = differing, partners_chance, True
    who, missed, chance = votes.annotators[counted], missed[counted], chance[counted]
    labels = np.bincount(who, minlength=people)
    excess = ratio(np.bincount(who, missed - chance, people), labels)
    doubtful = (chance > 0) & (chance < 1)
    trials, misses, expected = (
        np.bincount(who[doubtful], w, people) for w in (None, missed[doubtful], chance[doubtful])
    )
    if not trials.any():
        return np.empty(0, dtype=int)
    weak = exceed_chance(misses, trials, expected, int(np.count_nonzero(trials)))
    weak &= excess >= np.nanmedian(excess) + LEAST_GAP
    return np.flatnonzero(weak)[np.argsort(-excess[weak], kind="stable")]


def _against_partners(votes: Votes, known: Ints) -> tuple[Ints, Floats, Bools]:
    """Two votes cannot show who missed. But someone may differ from each partner more than that partner usually does.

    The votes concerned, the partner's usual share of disagreements, and whether they differ. Each annotator's worst
    partner is left out, since those two may just have shared a hard batch.
    """
    own = np.flatnonzero(((votes.per_document == 2) & (known < 0))[votes.rows])
    other = own.reshape(-1, 2)[:, ::-1].ravel()
    who, partner, differing = votes.annotators[own], votes.annotators[other], votes.codes[own] != votes.codes[other]
    usual = ratio(np.bincount(partner, differing), np.bincount(partner))[partner]
    excess = pd.Series(differing - usual).groupby([who, partner]).sum()
    worst = excess.sort_values(kind="stable").groupby(level=0).tail(1).index
    kept = ~np.isin(pair_keys(who, partner), [a << 32 | b for a, b in worst])
    return own[kept], usual[kept], differing[kept]


def find_confusions(votes: Votes, known: Ints) -> Confusions:
    """One is beyond chance if the others make it less often, and it is commoner than this annotator's other misses."""
    reference = _reference(votes, known)
    judged = ((known >= 0) | (votes.per_document > 2) & (votes.majority[0] >= 0))[votes.rows]
    rows, who, said = votes.rows[judged], votes.annotators[judged].astype(np.int64), votes.codes[judged]
    truth, classes = reference[rows], max(votes.classes, int(known.max()) + 1)
    missed, own_class = said != truth, who * classes + truth

    # Each vote, against each wrong class that its document got.
    wrong, times = np.unique(pair_keys(rows[missed], said[missed]), return_counts=True)
    per_document = np.bincount(wrong >> 32, minlength=votes.documents)
    each = ranges((np.cumsum(per_document) - per_document)[rows], per_document[rows])
    vote, label = np.repeat(np.arange(len(rows)), per_document[rows]), wrong[each] & 0xFFFFFFFF
    cells, cell = np.unique(own_class[vote] * classes + label, return_inverse=True)
    trials, counts = np.bincount(cell), np.bincount(cell, said[vote] == label).astype(int)
    expected = np.bincount(cell, times[each] / votes.per_document[rows[vote]])
    # Tarone: a test that has too few documents ever to succeed does not count among the tests.
    tests = max(int((trials * np.log(expected / trials) < math.log(LEVEL)).sum()), 1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    cells, trials, counts, expected = cells[order], trials[order], counts[order], expected[order]
    (annotators, truths), given = np.divmod(cells // classes, classes), cells % classes

    rows_of_class, in_class = np.unique(own_class, return_inverse=True)
    at = np.searchsorted(rows_of_class, cells // classes)
    out_of, misses = np.bincount(in_class)[at], np.bincount(in_class, missed)[at]
    elsewhere, misses_elsewhere = np.bincount(who)[annotators] - out_of, np.bincount(who, missed)[annotators] - misses
    both = counts + misses_elsewhere
    beyond = exceed_chance(counts, trials, expected, tests) & (counts - expected >= LEAST_GAP * out_of)
    beyond[beyond] = exceed_chance(counts[beyond], both[beyond], (both * out_of / (out_of + elsewhere))[beyond], 1)
    return Confusions(annotators, truths, given, counts, out_of, beyond)


def _reference(votes: Votes, known: Ints) -> Ints:
    """The known class, else the majority's, else −1. It must not depend on whose each vote is."""
    return np.where(known >= 0, known, votes.majority[0])


def exceed_chance(hits: Ints | Floats, trials: Ints | Floats, expected: Ints | Floats, tests: int) -> Bools:
    """By the binomial's upper tail, which bounds that of trials with unequal chances (Hoeffding 1956)."""
    found = np.zeros(len(hits), dtype=bool)
    for at in np.flatnonzero(hits >= expected + np.maximum(np.sqrt(expected * (1 - ratio(expected, trials))), 1)):
        found[at] = _upper_tail(int(hits[at]), int(trials[at]), expected[at] / trials[at]) * tests < LEVEL
    return found


def _upper_tail(hits: int, trials: int, chance: float) -> float:
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    more = np.arange(hits, trials)
    terms = 1 + np.cumprod((trials - more) / (more + 1) * chance / (1 - chance)).sum()
    return float(math.exp(ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance)) * terms)
