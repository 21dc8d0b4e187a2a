"""The few classes that are in question for each document, and what every model says for each of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, run_starts
from evenpoint.base.progress import step
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.scores import Scores

RANGE_FROM = 50_000  # scores of each class
MOST_AS_MATRIX = 200  # classes
TINY = 1e-12  # probabilities below this say nothing more


@dataclass(frozen=True, eq=False)
class Candidates:
    """(document, class) pairs, sorted. Each document's last pair stands for all its other classes together."""

    rows: Ints
    codes: Ints
    evidence: Floats  # pairs × models, on a log scale
    given: Bools  # is a gold label
    # Is among a model's favourites. Only these may get terms of their own in a fit: any other pair is listed just
    # because it is gold, and a term for it would learn that.
    favoured: Bools
    stands_for: Floats  # how many classes: 1, except in a document's last pair
    classes: int  # also the code of that last pair

    @cached_property
    def starts(self) -> Ints:
        return np.flatnonzero(run_starts(self.rows))

    @cached_property
    def gold(self) -> Ints:
        """For each pair, its document's one gold class."""
        return self.codes[self.given][self.rows]

    @property
    def named(self) -> Bools:
        return self.codes < self.classes

    def total(self, values: Floats) -> Floats:
        """Per document."""
        return np.add.reduceat(values, self.starts)

    def highest(self, values: Floats) -> Ints:
        """Per document, the first pair with the highest value."""
        hits = np.flatnonzero(values == np.maximum.reduceat(values, self.starts)[self.rows])
        return hits[run_starts(self.rows[hits])]

    def softmax(self, logits: Floats) -> Floats:
        weights = np.exp(np.maximum(logits - np.maximum.reduceat(logits, self.starts)[self.rows], -200))
        weights *= self.stands_for
        return weights / self.total(weights)[self.rows]


class ModelEvidence:
    """One model's predictions on a common footing, whether they are probabilities, margins or bare labels."""

    def __init__(self, model: Model, evaluation: Evaluation, favourites: int) -> None:
        self._most = favourites  # classes per document
        self._evaluation, self._scores, self._multi_label = evaluation, model.scores, evaluation.multi_label
        if model.scores is None:
            assert model.predicted is not None
            self.predicted, self._floor = model.predicted, 0.0
            return
        self.predicted = model.predicted or model.scores.top()
        self._probabilities = model.scores.are_probabilities
        self._low, self._high = _informative_range(model.scores)
        self._floor = float(self._log_scale(np.array([self._low]))[0])
        columns = model.scores.columns.values()
        self._dense = 0 < len(columns) <= MOST_AS_MATRIX and all(column.rows is None for column in columns)

    def rank_classes(self, positions: Ints) -> tuple[Ints, Floats]:
        """Each of these documents' best classes, and the sum of its evidence."""
        step()
        best = np.full((len(positions), self._most), NO_LABEL)
        if self._scores is None:
            return best, self.predicted.per_document[positions].astype(float)
        if not self._dense:
            return self._sparse_ranking[0][positions], self._sparse_ranking[1][positions]
        codes, columns = np.array(list(self._scores.columns)), self._scores.columns.values()
        values = self._log_scale(np.array([column.at(positions) for column in columns])).T - self._floor
        places = np.argpartition(values, max(len(codes) - self._most, 0))[:, -self._most :]
        best[:, : places.shape[1]] = np.where(np.take_along_axis(values, places, 1) > 0, codes[places], NO_LABEL)
        return best, values.sum(axis=1)

    def favourites(self, positions: Ints, best: Ints) -> Iterator[tuple[Ints, Ints]]:
        step()
        predicted = self.predicted.take(positions)
        yield predicted.rows, predicted.codes
        rows = np.repeat(np.arange(len(positions)), self._most)
        yield rows, best.ravel()
        if not self._multi_label and (short := best.min(axis=1) < 0).any():
            # Where it ranks too few classes, those that its prediction usually stands for fill in.
            usual = self._usual_gold[predicted.single].ravel()
            yield rows, np.where(np.repeat(short, self._most), usual, NO_LABEL)

    @cached_property
    def _usual_gold(self) -> Ints:
        """For each predicted class, and last for none, the gold classes that it goes with most often."""
        classes = len(self._evaluation.classes)
        predicted = self.predicted.single.astype(np.int64) % (classes + 1)
        keys, counts = np.unique(pair_keys(predicted, self._evaluation.gold.single), return_counts=True)
        keys = keys[np.lexsort((-counts, keys >> 32))]
        place = np.arange(len(keys)) - np.searchsorted(keys >> 32, keys >> 32)
        usual = np.full((classes + 1, self._most), NO_LABEL, dtype=np.int32)
        keys, place = keys[place < self._most], place[place < self._most]
        usual[keys >> 32, place] = keys & 0xFFFFFFFF
        return usual

    def evidence(self, positions: Ints, pairs: Labels, totals: Floats) -> tuple[Floats, Floats]:
        """For each pair; and per document, the mean over its other classes."""
        step()
        if self._scores is None:
            values = pairs.found_in(self.predicted.take(positions)).astype(np.float64)
        else:
            values = np.empty(len(pairs.codes))
            order = np.argsort(pairs.codes.astype(np.uint16), kind="stable")  # a radix sort
            for at in np.split(order, np.flatnonzero(run_starts(pairs.codes[order])))[1:]:
                values[at] = self._scores.column(int(pairs.codes[at[0]])).at(positions[pairs.rows[at]])
            values = self._log_scale(values) - self._floor
        left = totals - np.bincount(pairs.rows, values, len(positions))
        others = np.maximum(len(self._evaluation.classes) - pairs.per_document, 1)
        return values + self._floor, left / others + self._floor

    def _log_scale(self, scores: Floats) -> Floats:
        scores = np.clip(scores, self._low, self._high)
        if not self._probabilities:
            return scores
        return np.log(scores / (1 - scores + self._low) if self._multi_label else scores)

    @cached_property
    def _sparse_ranking(self) -> tuple[Ints, Floats]:
        """Of all documents, in one pass over the scores given."""
        scores = self._scores
        assert scores is not None
        codes = np.full((scores.documents, self._most), NO_LABEL, dtype=np.int32)
        kept = np.zeros((scores.documents, self._most), dtype=np.float32)
        worst, totals = np.zeros(scores.documents, dtype=np.float32), np.zeros(scores.documents)
        for code, column in sorted(scores.columns.items()):
            step()
            values = self._log_scale(column.values) - self._floor
            scored = column.index
            totals[scored] += values
            better = np.flatnonzero(values > worst[scored])
            rows = better if column.rows is None else column.rows[better]
            theirs = kept[rows]
            slot = theirs.argmin(axis=1)
            theirs[np.arange(len(rows)), slot] = kept[rows, slot] = values[better]
            codes[rows, slot], worst[rows] = code, theirs.min(axis=1)
        return codes, totals


def _informative_range(scores: Scores) -> tuple[float, float]:
    """Where scores still differ in meaning. An absent score, or a probability of 0, counts as the low end."""
    samples = [c.ranking[:: len(c.ranking) // RANGE_FROM + 1] + c.offset for c in scores.columns.values()]
    if scores.are_probabilities:
        smallest = min((values.min(initial=1, where=values > 0) for values in samples), default=1)
        return float(np.clip(smallest / 2, TINY, 0.01)), 1.0
    finite = (values[np.abs(values) < 1e30] for values in samples)
    ends = [(values.min(), values.max()) for values in finite if len(values)] or [(0, 1)]
    return float(np.min(ends)), float(np.max(ends))


def candidates(evaluation: Evaluation, models: list[ModelEvidence], positions: Ints) -> Candidates:
    """For these evaluated documents: their gold labels and every model's favourites."""
    documents, classes = len(positions), len(evaluation.classes)
    gold = evaluation.gold.take(positions)
    rankings = [(model, *model.rank_classes(positions)) for model in models]
    offered = [pair for model, best, _totals in rankings for pair in model.favourites(positions, best)]
    favoured = Labels.from_pairs(documents, *(np.concatenate(part) for part in zip(*offered, strict=True)))
    pairs = favoured | gold
    ends = np.cumsum(pairs.per_document)
    evidence = (model.evidence(positions, pairs, totals) for model, _best, totals in rankings)
    return Candidates(
        rows=np.insert(pairs.rows, ends, np.arange(documents)),
        codes=np.insert(pairs.codes, ends, classes),
        evidence=np.column_stack([np.insert(named, ends, rest) for named, rest in evidence]),
        given=np.insert(pairs.found_in(gold), ends, False),
        favoured=np.insert(pairs.found_in(favoured), ends, False),
        stands_for=np.insert(np.ones(len(pairs.rows)), ends, classes - pairs.per_document),
        classes=classes,
    )
