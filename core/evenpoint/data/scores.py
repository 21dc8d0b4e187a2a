"""A model's scores, class by class, in memory proportional to the scores given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Floats, Ints, pair_keys
from evenpoint.data.labels import NO_LABEL, Labels

ABSENT = -np.inf  # documents without a score tie in last place
PROBABILITY_SLACK = 0.001  # fastText writes 1.00001


@dataclass(frozen=True, eq=False)
class ScoreColumn:
    """One class's scores. Never NaN: an absent score is left out."""

    ranking: Floats
    rows: Ints | None = None  # the documents that have a score, ascending; None if all do
    offset: float = 0.0  # score = ranking + offset, so that 1 − p keeps 1e-20 and 1e-30 apart

    @classmethod
    def from_dense(cls, values: Floats) -> "ScoreColumn":
        """One value per document, NaN where absent."""
        absent = np.isnan(values)
        return cls(values[~absent], np.flatnonzero(~absent)) if absent.any() else cls(values)

    @property
    def values(self) -> Floats:
        return self.ranking + self.offset if self.offset else self.ranking

    @property
    def index(self) -> Ints | slice:
        """Picks the scored documents out of an array with a value for each document."""
        return slice(None) if self.rows is None else self.rows

    def ranking_at(self, rows: Ints) -> Floats:
        """What these documents are ranked by, `ABSENT` where they have no score."""
        if self.rows is None:
            return self.ranking.take(rows)
        if not len(self.rows):
            return np.full(len(rows), ABSENT)
        at = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return np.where(self.rows[at] == rows, self.ranking[at], ABSENT)

    def at(self, rows: Ints) -> Floats:
        return self.ranking_at(rows) + self.offset if self.offset else self.ranking_at(rows)

    def dense(self, documents: int) -> Floats:
        if self.rows is None:
            return self.values
        values = np.full(documents, ABSENT)
        values[self.rows] = self.values
        return values

    def reaching(self, threshold: float) -> Ints:
        """The documents whose score is at least this."""
        hits = np.flatnonzero(self.values >= threshold)
        return hits if self.rows is None else self.rows[hits]

    def reversed(self, probability: bool) -> "ScoreColumn":
        """The other class's scores in a two-class task."""
        return ScoreColumn(-self.ranking, self.rows, float(probability) - self.offset)


NO_SCORES = ScoreColumn(np.empty(0), np.empty(0, dtype=np.int64))


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's scores, as a column for each class that it scored."""

    documents: int
    columns: Mapping[int, ScoreColumn]  # by class code

    @classmethod
    def from_triples(cls, documents: int, rows: Ints, codes: Ints, values: Floats) -> "Scores":
        """Top-k output: distinct (document, class) pairs with their scores, in any order."""
        order = np.argsort(pair_keys(codes, rows))
        order = order[~np.isnan(values[order])]
        rows, codes, values = rows[order], codes[order], values[order]
        scored, starts, counts = np.unique(codes, return_index=True, return_counts=True)
        columns = {
            int(code): ScoreColumn(values[start:end], None if end - start == documents else rows[start:end])
            for code, start, end in zip(scored, starts, starts + counts, strict=True)
        }
        return cls(documents, columns)

    def column(self, code: int) -> ScoreColumn:
        return self.columns.get(code, NO_SCORES)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        given = [column for column in self.columns.values() if len(column.ranking)]
        return (
            min((float(column.ranking.min()) + column.offset for column in given), default=0.0),
            max((float(column.ranking.max()) + column.offset for column in given), default=0.0),
        )

    @property
    def are_probabilities(self) -> bool:
        low, high = self.bounds
        return low >= -PROBABILITY_SLACK and high <= 1 + PROBABILITY_SLACK

    @property
    def natural_threshold(self) -> float | None:
        """0.5 for probabilities, 0 for scores of both signs. Other scores have none."""
        low, high = self.bounds
        return 0.5 if self.are_probabilities else 0.0 if low < 0 < high else None

    def top(self) -> Labels:
        """Each document's best-scored class. A tie goes to the first class."""
        best = np.full(self.documents, ABSENT)
        winner = np.full(self.documents, NO_LABEL, dtype=np.int32)
        for code, column in sorted(self.columns.items()):
            values = column.values
            better = np.flatnonzero(values > best[column.index])
            rows = better if column.rows is None else column.rows[better]
            best[rows], winner[rows] = values[better], code
        return Labels.from_codes(winner)

    def reaching(self, thresholds: Mapping[int, float]) -> Labels:
        """Every class whose score reaches that class's threshold."""
        hits = [self.column(code).reaching(threshold) for code, threshold in thresholds.items()]
        codes = np.repeat(np.array(list(thresholds), dtype=np.int32), [len(rows) for rows in hits])
        return Labels.from_pairs(self.documents, np.concatenate(hits) if hits else [], codes)

    def take(self, rows: Ints) -> "Scores":
        """The scores of these documents, in this order. `NO_LABEL` stands for a document without any."""
        wanted = np.flatnonzero(rows != NO_LABEL)
        complete, sources = len(wanted) == len(rows), rows[wanted]
        has_gaps = any(column.rows is not None for column in self.columns.values())
        # Where each document goes, so that a sparse column costs only its own length.
        destinations = Labels.from_pairs(self.documents, sources, wanted) if has_gaps else None

        def taken(column: ScoreColumn) -> ScoreColumn:
            if column.rows is None or destinations is None:
                return ScoreColumn(column.ranking[sources], None if complete else wanted, column.offset)
            moved = destinations.take(column.rows)
            order = np.argsort(moved.codes)
            kept = None if len(order) == len(rows) else moved.codes[order]
            return ScoreColumn(column.ranking[moved.rows[order]], kept, column.offset)

        return Scores(len(rows), {code: taken(column) for code, column in self.columns.items()})
