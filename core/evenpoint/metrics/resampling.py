"""Seeded bootstraps and permutation tests of figures made of counts, whatever the order and number of documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evenpoint.base import progress
from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.data.labels import Labels
from evenpoint.metrics.counts import Counts

SEED = 0
_AT_ONCE = 400_000  # resamples × (classes or lots) in memory at a time

Figure = Callable[[Counts], Floats]


@dataclass(frozen=True, eq=False)
class Lots:
    """What is resampled in place of documents.

    Documents with the same gold and the same predictions are interchangeable: a lot is one of them, and has
    `copies`. Where there are too many such cells, the documents are dealt at random into lots of one copy each.
    """

    tables: Floats  # by lot, part and class; the parts are the support, then each model's TP and predicted
    sizes: Ints  # documents in each lot
    copies: Ints

    @classmethod
    def of(cls, gold: Labels, predictions: Sequence[Labels], classes: int, random: np.random.Generator) -> "Lots":
        rows, copies = _cells([gold, *predictions], classes)
        most = int(np.clip(1_000_000 // classes, 100, 1000))
        lot = np.arange(len(rows))
        if len(rows) > most:
            rows, copies = np.repeat(rows, copies), np.ones(most, dtype=np.int64)
            lot = random.integers(most, size=len(rows))
        parts = [gold := gold.take(rows)]
        for predicted in (labels.take(rows) for labels in predictions):
            parts += [predicted.where(predicted.found_in(gold)), predicted]
        tables = np.empty((len(copies), len(parts), classes))
        for place, part in enumerate(parts):
            progress.step()
            cells = lot[part.rows] * classes + part.codes
            tables[:, place] = np.bincount(cells, minlength=len(copies) * classes).reshape(-1, classes)
        return cls(tables, np.bincount(lot, minlength=len(copies)), copies)

    def batches(self, resamples: int) -> Iterator[int]:
        size = max(_AT_ONCE // max(self.tables.shape), 1)
        for done in range(0, resamples, size):
            progress.step()
            yield min(size, resamples - done)


def bootstrap(gold: Labels, predictions: Sequence[Labels], classes: int) -> Iterator[list[Counts]]:
    """Each model's counts on the same resampled documents, a batch of resamples at a time."""
    random = np.random.default_rng(SEED)
    lots = Lots.of(gold, predictions, classes, random)
    draws = lots.copies.sum()
    for size in lots.batches(int(np.clip(400_000 // classes, 100, 1000))):
        drawn = random.multinomial(draws, lots.copies / draws, size)
        # Lots differ in size, so each resample is scaled back to the number of documents.
        weights = drawn * ratio(gold.documents, drawn @ lots.sizes)[:, None]
        support, *parts = np.tensordot(weights, lots.tables, 1).swapaxes(0, 1)
        yield [
            Counts(tp, predicted - tp, support - tp, gold.documents)
            for tp, predicted in zip(parts[::2], parts[1::2], strict=True)
        ]


def permutation_p(gold: Labels, one: Labels, other: Labels, classes: int, figure: Figure, at_least: int = 0) -> float:
    """Two-sided: how often swapping the models' answers on random documents gives so large a difference."""
    first, second = Counts.of(gold, one, classes), Counts.of(gold, other, classes)
    observed = abs(float(figure(first) - figure(second)))
    differing = np.flatnonzero(~one.equals(other))
    if np.isnan(observed) or not len(differing):
        return np.nan if np.isnan(observed) else 1.0
    random = np.random.default_rng(SEED)
    lots = Lots.of(gold.take(differing), [one.take(differing), other.take(differing)], classes, random)
    moves = lots.tables[:, 3:] - lots.tables[:, 1:3]  # what swapping a lot adds to the first model
    resamples = max(int(np.clip(1_000_000 // classes, 250, 10_000)) - 1, at_least)

    def moved(counts: Counts, tp: Ints, predicted: Ints) -> Counts:
        return Counts(counts.tp + tp, counts.fp + predicted - tp, counts.fn - tp, counts.documents)

    as_large = 0
    for size in lots.batches(resamples):
        tp, predicted = np.tensordot(_heads(lots.copies, size, random), moves, 1).swapaxes(0, 1)
        differences = figure(moved(first, tp, predicted)) - figure(moved(second, -tp, -predicted))
        # An undefined difference counts against the claim, as does one that only rounding makes smaller.
        as_large += size - int((np.abs(differences) < observed - 1e-12).sum())
    return (as_large + 1) / (resamples + 1)


def _heads(coins: Ints, tosses: int, random: np.random.Generator) -> Floats:
    """Binomial draws. For up to 63 coins, counting the bits of a random word is ten times faster."""
    few = coins < 64
    masks = (np.uint64(1) << np.where(few, coins, 0).astype(np.uint64)) - np.uint64(1)
    heads = np.bitwise_count(random.bit_generator.random_raw((tosses, len(coins))) & masks).astype(float)
    heads[:, ~few] = random.binomial(coins[~few], 0.5, (tosses, int((~few).sum())))
    return heads


def _cells(labellings: Sequence[Labels], classes: int) -> tuple[Ints, Ints]:
    """One document of each combination of labels, and how many have it, in an order that the rows' does not affect."""
    documents = labellings[0].documents
    fingerprints: NDArray[np.uint64] = np.zeros(documents, dtype=np.uint64)
    for place, labels in enumerate(labellings):
        salts = pd.util.hash_array(np.arange(classes) * len(labellings) + place + 1)
        np.add.at(fingerprints, labels.rows, salts[labels.codes])
    cell, distinct = pd.factorize(fingerprints)
    examples = np.empty(len(distinct), dtype=np.int64)
    examples[cell] = np.arange(documents)
    order = np.argsort(distinct)
    return examples[order], np.bincount(cell)[order]
