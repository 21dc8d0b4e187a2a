"""Seeded bootstraps and permutation tests of figures made of counts, whatever the order and number of documents."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints, ranges, ratio, run_starts
from evenpoint.data.labels import Labels
from evenpoint.metrics.counts import Counts

SEED = 0
_AT_ONCE = 400_000  # resamples × (classes or units) in memory at a time
_TAIL_BOUND = 3.2  # times the normal tail bounds that of a sum of random signs (Bentkus and Dzindzalieta)


@dataclass(frozen=True, eq=False)
class Tally(Counts):
    """Counts, and along the last axis of `totals` the sum of each of a sample's `per_document`."""

    totals: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """Gold labels and systems' predictions, row by row. The rows of one document are only ever resampled together."""

    gold: Labels
    systems: Sequence[Sequence[Labels]]  # each one's runs, whose counts are averaged
    classes: int
    documents: Ints  # each row's, ascending
    per_document: Sequence[Callable[[Labels, Labels], ArrayLike]] = ()  # given gold and predicted

    def take(self, rows: Ints) -> "Sample":
        systems = [[run.take(rows) for run in runs] for runs in self.systems]
        return replace(self, gold=self.gold.take(rows), systems=systems, documents=self.documents[rows])

    def tabulate(self, unit: Ints, units: int) -> tuple[Floats, Floats]:
        """Summed over each `unit`'s rows: the support, and for each system its TP, predicted and totals end to end."""

        def by_class(labels: Labels, counted: Bools | None = None) -> NDArray[Any]:
            cells = (unit if labels.one_each else unit[labels.rows]) * self.classes
            cells += labels.codes
            return np.bincount(cells, counted, units * self.classes).reshape(units, -1)

        tables = np.zeros((units, len(self.systems), 2 * self.classes + len(self.per_document)))
        for runs, table in zip(self.systems, tables.swapaxes(0, 1), strict=True):
            tp, predicted, totals = np.split(table, [self.classes, 2 * self.classes], axis=1)
            for run in runs:
                progress.step()
                tp += by_class(run, run.found_in(self.gold))
                predicted += by_class(run)
                for total, each in zip(totals.T, self.per_document, strict=True):
                    total += np.bincount(unit, each(self.gold, run), units)
            table /= len(runs)
        return by_class(self.gold).astype(float), tables

    def tally(self, support: Floats, table: Floats) -> Tally:
        tp, predicted = table[..., : self.classes].copy(), table[..., self.classes : 2 * self.classes]
        totals = table[..., 2 * self.classes :]
        return Tally(tp, predicted - tp, support - tp, self.gold.documents, totals)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Units:
    """What is resampled in place of documents.

    Documents with the same gold and the same predictions are interchangeable: a unit is one of them, and has
    `copies`. Where there are too many kinds, the documents are dealt at random into units of one copy each.
    """

    support: Floats
    tables: Floats  # as `Sample.tabulate` gives them
    sizes: Ints  # rows in each unit
    copies: Ints

    @classmethod
    def of(cls, sample: Sample, random: np.random.Generator) -> "Units":
        starts = np.flatnonzero(run_starts(sample.documents))
        documents, copies = _kinds(sample, starts)
        most = min(max(2_000_000 // (sample.classes * max(len(sample.systems), 2)), 100), 1000)
        unit = np.arange(len(documents))
        if len(documents) > most:
            documents, copies = np.repeat(documents, copies), np.ones(most, dtype=np.int64)
            unit = random.integers(most, size=len(documents))
        rows = documents
        if len(starts) < len(sample.documents):
            lengths = np.diff(starts, append=len(sample.documents))[documents]
            rows, unit = ranges(starts[documents], lengths), np.repeat(unit, lengths)
        support, tables = sample.take(rows).tabulate(unit, len(copies))
        return cls(support, tables, np.bincount(unit, minlength=len(copies)), copies)

    def batches(self, resamples: int) -> Iterator[int]:
        size = max(_AT_ONCE // max(self.support.shape), 1)
        for done in range(0, resamples, size):
            progress.step()
            yield min(size, resamples - done)


def bootstrap(sample: Sample) -> Iterator[list[Tally]]:
    """Each system's counts on the same resampled documents, a batch of resamples at a time."""
    random = np.random.default_rng(SEED)
    units = Units.of(sample, random)
    draws = int(units.copies.sum())
    # With few documents, their own noise dwarfs that of few resamples.
    for size in units.batches(min(max(400_000 // sample.classes, 100), max(5 * draws, 200), 1000)):
        drawn = random.multinomial(draws, units.copies / draws, size)
        # Units differ in size, so each resample is scaled back to the number of rows.
        weights = drawn * ratio(sample.gold.documents, drawn @ units.sizes)[:, None]
        support = weights @ units.support
        yield [sample.tally(support, weights @ table) for table in units.tables.swapaxes(0, 1)]


def permutation_p(sample: Sample, figure: Callable[[Tally], Floats]) -> Floats:
    """For each pair of systems, two-sided: how often swapping them on random documents gives so large a difference.

    All pairs share the swaps, so that little of the work grows with the number of pairs.
    """
    pairs = list(combinations(range(len(sample.systems)), 2))
    (support,), (tables,) = sample.tabulate(np.zeros(len(sample.documents), dtype=np.int64), 1)
    values = figure(sample.tally(support, tables))
    observed = np.array([abs(values[one] - values[other]) for one, other in pairs])
    first, *others = (run for runs in sample.systems for run in runs)
    disputed = sample.documents[~np.all([first.equals(other) for other in others], axis=0)]
    if not len(disputed):
        return np.where(np.isnan(observed), np.nan, 1.0)

    random = np.random.default_rng(SEED)
    units = Units.of(sample.take(np.flatnonzero(np.isin(sample.documents, disputed))), random)
    resamples = int(np.clip(min(1_000_000 // sample.classes, max(100_000 // len(pairs), 1000)), 250, 10_000)) - 1
    as_large, squares = np.zeros((2, len(pairs)))
    for size in units.batches(resamples):
        swaps = _heads(units.copies, size, random)
        swapped = [swaps @ table for table in units.tables.swapaxes(0, 1)]
        for place, (one, other) in enumerate(pairs):
            progress.step()
            moved = swapped[other] - swapped[one]
            ours, theirs = sample.tally(support, tables[one] + moved), sample.tally(support, tables[other] - moved)
            differences = np.abs(figure(ours) - figure(theirs))
            # An undefined difference counts against the claim, as does one that only rounding makes smaller.
            as_large[place] += size - (differences < observed[place] - 1e-12).sum()
            squares[place] += differences @ differences
    p = (as_large + 1) / (resamples + 1)
    # Holm's correction over many pairs needs a smaller p than any number of swaps can show.
    far_tail = _TAIL_BOUND * np.vectorize(math.erfc)(ratio(observed, np.sqrt(2 * squares / resamples)))
    return np.where(np.isnan(observed), np.nan, np.where(as_large < 5, np.fmin(p, far_tail), p))


def _heads(coins: Ints, tosses: int, random: np.random.Generator) -> Floats:
    """Binomial draws. For up to 63 coins, counting the bits of a random word is ten times faster."""
    few = coins < 64
    masks = (np.uint64(1) << np.where(few, coins, 0).astype(np.uint64)) - np.uint64(1)
    heads = np.bitwise_count(random.bit_generator.random_raw((tosses, len(coins))) & masks).astype(float)
    heads[:, ~few] = random.binomial(coins[~few], 0.5, (tosses, int((~few).sum())))
    return heads


def _kinds(sample: Sample, starts: Ints) -> tuple[Ints, Ints]:
    """One document of each combination of labels, and how many have it.

    They are ordered by the first runs' labels, so that neither the rows' order nor copies of a run change a draw.
    """

    def fingerprints(labellings: Sequence[Labels]) -> NDArray[np.uint64]:
        prints = np.zeros(sample.gold.documents, dtype=np.uint64)
        for place, labels in enumerate(labellings):
            salts = _salts(sample.classes, len(labellings))[:, place].take(labels.codes)
            if labels.one_each:
                prints += salts
            else:
                np.add.at(prints, labels.rows, salts)
        return prints

    leading = every = fingerprints([sample.gold, *(runs[0] for runs in sample.systems)])
    if later := [run for runs in sample.systems for run in runs[1:]]:
        every = pd.util.hash_array(leading) + fingerprints(later)
    if len(starts) < len(every):
        every = np.add.reduceat(pd.util.hash_array(every), starts)
    encoded = pc.dictionary_encode(every)  # twice as fast as `pd.factorize` where the kinds are many
    kind, distinct = encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
    examples = np.empty(len(distinct), dtype=np.int64)
    examples[kind] = np.arange(len(starts))
    order = distinct.argsort() if every is leading else np.lexsort([distinct, leading[starts[examples]]])
    return examples[order], np.bincount(kind)[order]


@lru_cache(maxsize=4)
def _salts(classes: int, labellings: int) -> NDArray[np.uint64]:
    return pd.util.hash_array(np.arange(classes * labellings) + 1).reshape(classes, labellings)
