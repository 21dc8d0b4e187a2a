"""Words, lengths and column values with more failures than their documents' classes explain."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenpoint.analysis.filtering import apply_filter, fields_of
from evenpoint.analysis.memoising import memoised
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.progress import step
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.filters import LENGTH, TEXT, Condition
from evenpoint.data.labels import Labels
from evenpoint.data.texts import TextColumn
from evenpoint.text.near_duplicates import find_near_duplicates

FALSE_DISCOVERIES = 0.05
FEWEST = 5  # documents in a slice
MOST_SLICES = 10
MOST_TRIED = 30  # of each kind
MOST_VALUES = 500  # in a column


@dataclass(frozen=True, eq=False)
class WeakSlice:
    """Some evaluated documents that fail too often."""

    where: str  # a condition for the filter
    places: Ints  # in the evaluation
    failed: Ints  # those of them that fail
    expected: float  # how many would, going by their classes


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Slices of one kind, as pairs of a tested document and a slice."""

    documents: Ints
    slices: Ints
    condition: Callable[[int], Condition]


@memoised
def weak_slices(result: Result) -> list[WeakSlice]:
    """Of a model's errors, the surest first."""
    if result.right is None:
        return []
    return find_slices(result.evaluation, ~result.right, result.evaluation.gold, in_texts=True)


def find_slices(evaluation: Evaluation, failed: Bools, classes: Labels, in_texts: bool) -> list[WeakSlice]:
    """Each kind of slice has its share of the false discoveries, or the many words would drown the few columns."""
    texts = evaluation.corpus.texts
    if not len(evaluation):
        return []
    # Runs over one document, and near-duplicates, fail together: one of them is the evidence.
    alike = evaluation.rows if texts is None else find_near_duplicates(texts).group[evaluation.rows]
    tested = np.sort(np.unique(alike, return_index=True)[1])
    strata = (classes.single + 1) * 4 + np.minimum(classes.per_document, 3)
    chance = (np.bincount(strata, failed) / np.maximum(np.bincount(strata), 1))[strata]
    kinds = [_values(evaluation, tested)]
    if in_texts and texts is not None:
        kinds += [*_of_texts(evaluation, tested)]
        # Each word is searched for again as the filter does it, which should not read a folder every time.
        held = TextColumn(texts.whole())
        evaluation = replace(evaluation, corpus=replace(evaluation.corpus, texts=held))
        held.profile = texts.profile

    def p_value(places: Ints) -> float:
        return float(binomial_tail(*np.array([[failed[places].sum()], [len(places)], [chance[places].sum()]]))[0])

    found = []
    for kind in kinds:
        at = tested[kind.documents]
        failures, sizes, expected = (np.bincount(kind.slices, weights) for weights in (failed[at], None, chance[at]))
        slices = np.flatnonzero(sizes >= FEWEST)
        p = binomial_tail(failures[slices], sizes[slices], expected[slices])
        level = _discovery_level(p, FALSE_DISCOVERIES / len(kinds))
        for place in np.argsort(p)[: min(np.count_nonzero(p <= level), MOST_TRIED)]:
            step()
            where = str(kind.condition(int(slices[place])))
            inside = apply_filter(evaluation, [where])[1]
            if (exact := p_value(tested[inside[tested]])) <= level:
                found.append((exact, where, inside))
    chosen, covered = list[WeakSlice](), np.zeros(len(evaluation), dtype=bool)
    for _p, where, inside in sorted(found, key=lambda each: each[:2]):
        # One that is weak only where it meets a surer one says nothing new.
        if len(chosen) < MOST_SLICES and (not chosen or p_value(tested[(inside & ~covered)[tested]]) <= 0.001):
            places = np.flatnonzero(inside)
            chosen.append(WeakSlice(where, places, places[failed[places]], float(chance[places].sum())))
            covered |= inside
    return chosen


def binomial_tail(hits: Floats | Ints, trials: Floats | Ints, expected: Floats | Ints) -> Floats:
    """A close upper bound on the chance of so many hits or more. It holds where the trials' own chances differ."""
    p, excess = np.ones(len(hits)), (hits >= expected + 1) & (expected > 0)
    k, n = hits[excess].astype(np.int64), trials[excess].astype(np.int64)
    rate, log_factorial = expected[excess] / n, np.append(0, np.cumsum(np.log(np.arange(1, n.max(initial=0) + 1))))
    first = log_factorial[n] - log_factorial[k] - log_factorial[n - k] + k * np.log(rate) + (n - k) * np.log1p(-rate)
    p[excess] = np.minimum(np.exp(first) / (1 - (n - k) * rate / ((k + 1) * (1 - rate))), 1)  # later terms fall faster
    return p


def _discovery_level(p: Floats, share: float) -> float:
    """The p-value up to which Benjamini and Hochberg's procedure rejects, or −1."""
    levels = share * np.arange(1, len(p) + 1) / max(len(p), 1)
    return float(levels[np.sort(p) <= levels].max(initial=-1))


def _values(evaluation: Evaluation, tested: Ints) -> _Candidates:
    corpus, conditions, slices = evaluation.corpus, list[Condition](), [np.empty(0, dtype=np.int64)]
    columns = {name: cells.iloc[tested] for name, cells in evaluation.columns.items()}
    columns |= {name: cells.iloc[evaluation.rows[tested]] for name, cells in corpus.columns.items()}
    for name, cells in columns.items():
        codes, values = pd.factorize(cells.fillna("").str.strip())
        if 1 < len(values) <= MOST_VALUES:
            slices.append(codes + len(conditions))
            conditions += [Condition(name, "=", value) for value in values]
    return _Candidates(np.tile(np.arange(len(tested)), len(slices) - 1), np.concatenate(slices), conditions.__getitem__)


def _of_texts(evaluation: Evaluation, tested: Ints) -> Iterator[_Candidates]:
    from evenpoint.text.features import count_terms  # SciPy is slow to load
    from evenpoint.text.telling import spell

    texts, rows, fields = evaluation.corpus.texts, evaluation.rows[tested], fields_of(evaluation)
    assert texts is not None
    if fields[TEXT].holds == "words":  # unless a column of the user's has the name
        terms = count_terms(texts)
        documents = np.repeat(np.arange(len(rows)), np.diff(terms.counts.indptr)[rows])
        yield _Candidates(documents, terms.of(rows), lambda t: Condition(TEXT, "~", spell(texts, terms.words_of(t))))
    if fields[LENGTH].holds == "numbers":
        lengths = texts.profile.lengths[rows]
        below = _round_quantiles(lengths, (0.05, 0.1, 0.25, 0.5))
        above = _round_quantiles(lengths, (0.5, 0.75, 0.9, 0.95))
        bands = [*(Condition(LENGTH, "<", str(n)) for n in below), *(Condition(LENGTH, ">", str(n)) for n in above)]
        documents, slices = np.nonzero(np.hstack([lengths[:, None] < below, lengths[:, None] > above]))
        yield _Candidates(documents, slices, bands.__getitem__)


def _round_quantiles(lengths: Ints, shares: Sequence[float]) -> Ints:
    return np.unique([int(float(f"{length:.2g}")) for length in np.quantile(lengths, shares)])
