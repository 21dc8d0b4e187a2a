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

FAVOURITES = 8  # of each model, per document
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
    """One model's answers on a common footing, whether they are probabilities, margins or bare labels."""

    def __init__(self, model: Model, evaluation: Evaluation) -> None:
        self._scores, self._multi_label = model.scores, evaluation.multi_label
        self._evaluation = evaluation
        if model.scores is None:
            assert model.predicted is not None
            self.answers = model.predicted
            self._floor, self._totals = 0.0, model.predicted.per_document.astype(np.float64)
            return
        self.answers = model.scores.top() if model.predicted is None else model.predicted
        self._probabilities = model.scores.are_probabilities
        self._low, self._high = _telling_range(model.scores)
        self._floor = float(self._log_scale(np.array([self._low]))[0])
        self._best, self._totals = self._survey(model.scores)

    def favourites(self, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        step()
        answers = self.answers.take(positions)
        yield answers.rows, answers.codes
        rows = np.repeat(np.arange(len(positions)), FAVOURITES)
        best = np.full(len(rows), NO_LABEL) if self._scores is None else self._best[positions].ravel()
        yield rows, best
        if not self._multi_label:
            # Where it ranks too few classes, those that its answer usually stands for fill in.
            usual = self._usual_gold[answers.single].ravel()
            yield rows, np.where(np.repeat(best.reshape(-1, FAVOURITES).min(axis=1) < 0, FAVOURITES), usual, NO_LABEL)

    @cached_property
    def _usual_gold(self) -> Ints:
        """For each answer, and last for none, the gold classes that it goes with most often."""
        classes = len(self._evaluation.classes)
        answers = self.answers.single.astype(np.int64) % (classes + 1)
        keys, counts = np.unique(pair_keys(answers, self._evaluation.gold.single), return_counts=True)
        keys = keys[np.lexsort((-counts, keys >> 32))]
        place = np.arange(len(keys)) - np.searchsorted(keys >> 32, keys >> 32)
        usual = np.full((classes + 1, FAVOURITES), NO_LABEL, dtype=np.int32)
        keys, place = keys[place < FAVOURITES], place[place < FAVOURITES]
        usual[keys >> 32, place] = keys & 0xFFFFFFFF
        return usual

    def evidence(self, positions: Ints, pairs: Labels, classes: int) -> tuple[Floats, Floats]:
        """For each pair; and per document, the mean over its other classes."""
        step()
        if self._scores is None:
            values = pairs.found_in(self.answers.take(positions)).astype(np.float64)
        else:
            values = np.empty(len(pairs.codes))
            order = np.argsort(pairs.codes.astype(np.uint16), kind="stable")  # a radix sort
            for at in np.split(order, np.flatnonzero(run_starts(pairs.codes[order])))[1:]:
                values[at] = self._scores.column(int(pairs.codes[at[0]])).at(positions[pairs.rows[at]])
            values = self._log_scale(values) - self._floor
        left = self._totals[positions] - np.bincount(pairs.rows, values, len(positions))
        return values + self._floor, left / np.maximum(classes - pairs.per_document, 1) + self._floor

    def _log_scale(self, scores: Floats) -> Floats:
        scores = np.clip(scores, self._low, self._high)
        if not self._probabilities:
            return scores
        return np.log(scores / (1 - scores + self._low) if self._multi_label else scores)

    def _survey(self, scores: Scores) -> tuple[Ints, Floats]:
        """Each document's best classes and the sum of its evidence, in one pass over the scores given."""
        codes = np.full((scores.documents, FAVOURITES), NO_LABEL, dtype=np.int32)
        kept = np.zeros((scores.documents, FAVOURITES), dtype=np.float32)
        worst, totals = np.zeros(scores.documents, dtype=np.float32), np.zeros(scores.documents)
        for code, column in sorted(scores.columns.items()):
            step()
            values = self._log_scale(column.values) - self._floor
            scored = slice(None) if column.rows is None else column.rows
            totals[scored] += values
            better = np.flatnonzero(values > worst[scored])
            rows = better if column.rows is None else column.rows[better]
            theirs = kept[rows]
            slot = theirs.argmin(axis=1)
            theirs[np.arange(len(rows)), slot] = kept[rows, slot] = values[better]
            codes[rows, slot], worst[rows] = code, theirs.min(axis=1)
        return codes, totals


def _telling_range(scores: Scores) -> tuple[float, float]:
    """Where scores still differ in meaning. An absent score, or a probability of 0, counts as the low end."""
    if scores.are_probabilities:
        smallest = min((c.values.min(initial=1, where=c.values > 0) for c in scores.columns.values()), default=1)
        return float(np.clip(smallest / 2, TINY, 0.01)), 1.0
    finite = (column.values[np.abs(column.values) < 1e30] for column in scores.columns.values())
    ends = [(values.min(), values.max()) for values in finite if len(values)] or [(0, 1)]
    return float(np.min(ends)), float(np.max(ends))


def candidates(evaluation: Evaluation, models: list[ModelEvidence], positions: Ints) -> Candidates:
    """For these evaluated documents: their gold labels and every model's favourites."""
    documents, classes = len(positions), len(evaluation.classes)
    gold = evaluation.gold.take(positions)
    offered = [pair for model in models for pair in model.favourites(positions)]
    favoured = Labels.from_pairs(documents, *(np.concatenate(part) for part in zip(*offered, strict=True)))
    pairs = Labels.from_pairs(documents, np.append(favoured.rows, gold.rows), np.append(favoured.codes, gold.codes))
    ends = np.cumsum(pairs.per_document)
    return Candidates(
        rows=np.insert(pairs.rows, ends, np.arange(documents)),
        codes=np.insert(pairs.codes, ends, classes),
        evidence=np.column_stack(
            [np.insert(named, ends, rest) for named, rest in (w.evidence(positions, pairs, classes) for w in models)]
        ),
        given=np.insert(pairs.found_in(gold), ends, False),
        favoured=np.insert(pairs.found_in(favoured), ends, False),
        stands_for=np.insert(np.ones(len(pairs.rows)), ends, classes - pairs.per_document),
        classes=classes,
    )
