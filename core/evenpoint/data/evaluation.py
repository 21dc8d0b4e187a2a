"""A corpus and its models, joined and checked. Keeps the way back to each document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _, join_names
from evenpoint.data.answers import Answers
from evenpoint.data.corpus import Corpus, Source
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.labels import Labels
from evenpoint.data.scores import Scores

BUILT_IN = N_("built-in")


def model_title(name: str) -> str:
    """What to call a model before the user. Saved work, JSON and options keep its name."""
    return _(name) if name == BUILT_IN else name


@dataclass(frozen=True)
class Join:
    """How a model's predictions were matched with the documents, and how many were."""

    on: Literal["id", "text", "row", "same file"]
    joined: int
    wanted: int  # the documents of the splits touched


@dataclass(frozen=True, eq=False)
class Model:
    """One classifier's answers, in the order of the evaluation's documents and with its class codes."""

    name: str  # unique among the models
    predicted: Labels | None  # None while scores that have no natural threshold are all there is
    scores: Scores | None = None  # in a two-class task, of both classes
    thresholds: Mapping[int, float] = field(default_factory=dict)  # where `predicted` was made by thresholds
    join: Join | None = None
    source: Source | None = None
    label_columns: tuple[str, ...] = ()  # of its file, that hold its predictions
    score_columns: tuple[str, ...] = ()
    answers: Answers | None = None  # where the predictions were read from a language model's answers
    absent: Bools | None = None  # the documents that its file has no row for; None if there are none
    built_in: bool = False  # Evenpoint's own, not one of the user's

    @property
    def title(self) -> str:
        return model_title(self.name)

    def take(self, rows: Ints) -> "Model":
        """Its predictions for these documents. −1 stands for one that it is absent for."""
        absent = rows < 0 if self.absent is None else np.append(self.absent, True)[rows]
        predicted = self.predicted
        if predicted and len(rows) and rows.min() < 0:  # which takes the empty document that is put at the end
            predicted = replace(predicted, documents=predicted.documents + 1)
        return replace(
            self,
            predicted=predicted and predicted.take(rows),
            scores=self.scores and self.scores.take(rows),
            answers=self.answers and self.answers.take(rows),
            absent=absent if absent.any() else None,
        )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A corpus joined with its models' predictions.

    All models answer the same documents. With no model, those are all the labelled documents.
    """

    corpus: Corpus
    rows: Ints  # each evaluated document's row in the corpus, ascending; repeats only across runs
    classes: tuple[str, ...]  # the corpus's, then those that are only predicted or scored
    models: tuple[Model, ...] = ()
    positive: int | None = None  # set just in a single-label task of two classes
    columns: Mapping[str, "pd.Series[str]"] = field(default_factory=dict)  # the prediction files' other columns
    findings: tuple[Finding, ...] = ()  # what reading and joining the predictions showed
    chosen_positive: str | None = None  # as the user typed it; it may name a parent, for when classes are rolled up
    gold_columns: tuple[str, ...] = ()  # of the corpus's file
    run_column: str | None = None  # among `columns`, where a file answers its documents in several runs
    missing: Literal["wrong", "skip"] | None = None  # what becomes of a document that a model is `absent` for
    cross_validated: Model | None = None  # the built-in model, cross-validated, for every row of the corpus

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def gold(self) -> Labels:
        return self.corpus.gold.take(self.rows)

    @property
    def multi_label(self) -> bool:
        return self.corpus.multi_label

    @property
    def negative(self) -> int | None:
        return None if self.positive is None else 1 - self.positive

    @cached_property
    def split_names(self) -> tuple[str, ...]:
        """The splits that have evaluated documents."""
        return tuple(name for name in self.corpus.split_names if self.corpus.in_split(name)[self.rows].any())

    def code_of(self, name: str) -> int:
        if name not in self.classes:
            message = _("“{name}” is not a class. The classes are {classes}.")
            raise Refusal(message.format(name=name, classes=join_names(self.classes, 8)))
        return self.classes.index(name)

    def where(self, keep: Bools) -> "Evaluation":
        """Only some of the evaluated documents."""
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def completed(self) -> "Evaluation":
        """With the documents that edits have labelled, or moved into its splits. Every model is absent for them."""
        corpus, lacking = self.corpus, self.corpus.labelled.copy()
        lacking[self.rows] = False
        if corpus.splits is not None and lacking.any():
            lacking &= np.isin(corpus.splits.codes, np.unique(corpus.splits.codes[self.rows]))
        if not len(added := np.flatnonzero(lacking)):
            return self
        at = self.rows.searchsorted(added)
        positions = np.insert(np.arange(len(self)), at, -1)
        models = tuple(model.take(positions) for model in self.models)
        columns = {name: take_cells(column, positions) for name, column in self.columns.items()}
        return replace(self, rows=np.insert(self.rows, at, added), models=models, columns=columns)

    def take(self, positions: Ints) -> "Evaluation":
        return replace(
            self,
            rows=self.rows[positions],
            models=tuple(model.take(positions) for model in self.models),
            columns={name: column.iloc[positions] for name, column in self.columns.items()},
        )


def take_cells(column: "pd.Series[str]", positions: Ints) -> "pd.Series[str]":
    """−1 gives an empty cell."""
    return pd.Series(column.array.take(positions, allow_fill=True, fill_value=""))


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluatedSelection(Selection):
    """Documents given as places in an evaluation. Across runs, a row alone does not say which prediction is meant."""

    evaluation: Evaluation
    places: Callable[[], Ints]
