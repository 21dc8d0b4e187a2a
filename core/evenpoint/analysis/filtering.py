"""Which documents meet a filter's conditions."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.analysis.selections import in_any_class
from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import LEVEL_SEPARATOR, folded, in_natural_order
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.filters import GOLD, ID, LENGTH, OPERATORS, PREDICTED, SCORE, SPLIT, TEXT, Condition
from evenpoint.data.labels import Labels
from evenpoint.data.options import NUMBER
from evenpoint.data.splits import find_split
from evenpoint.data.texts import Texts
from evenpoint.metrics.calibration import best_scores
from evenpoint.readers.columns.names import find_column

Holds = Literal["words", "classes", "numbers", "cells"]
MOST_OFFERED = 500  # values of a column
_ALLOWED: dict[Holds, tuple[str, ...]] = {
    "words": ("~", "!~", "=", "!="),
    "classes": ("=", "!=", "~", "!~"),
    "numbers": (">", "<", ">=", "<=", "=", "!="),
    "cells": ("=", "!=", "~", "!~", ">", "<", ">=", "<="),
}
_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Field:
    """Something that a condition can be about."""

    title: str
    holds: Holds
    of_predictions: bool = False  # it has a value per evaluated document, not per row of the corpus
    model: Model | None = None

    @property
    def operators(self) -> tuple[str, ...]:
        return _ALLOWED[self.holds]


def fields_of(evaluation: Evaluation) -> dict[str, Field]:
    """By name. A column of the user's wins over a built-in name. `predicted:svm` is that model's; else the first's."""
    corpus, fields, several = evaluation.corpus, {}, len(evaluation.models) > 1
    if corpus.texts is not None:
        fields[TEXT] = Field(_("Text"), "words")
    fields[GOLD] = Field(_("Gold"), "classes")
    for name, title, holds, models in (
        (PREDICTED, _("Predicted"), "classes", [model for model in evaluation.models if model.predicted]),
        (SCORE, _("Score"), "numbers", [model for model in evaluation.models if model.scores]),
    ):
        for model in models:
            whose = _("{field} ({model})").format(field=title, model=model.name) if several else title
            fields.setdefault(name, field := Field(whose, holds, True, model))  # type: ignore[arg-type]
            fields |= {f"{name}:{model.name}": field} if several else {}
    if corpus.texts is not None:
        fields[LENGTH] = Field(_("Length"), "numbers")
    if corpus.splits is not None:
        fields[SPLIT] = Field(_("Split"), "cells")
    if corpus.ids is not None:
        fields[ID] = Field(_("Id"), "cells")
    fields |= {name: Field(name, "cells") for name in corpus.columns}
    return fields | {name: Field(name, "cells", True) for name in evaluation.columns if name not in corpus.columns}


def offered_fields(evaluation: Evaluation) -> dict[str, Field]:
    """Each only once, under its fullest name."""
    fields = fields_of(evaluation)
    return {name: fields[name] for name in {field: name for name, field in fields.items()}.values()}


def offered_values(evaluation: Evaluation, name: str) -> list[str]:
    """To choose from, where a column has few."""
    holds = fields_of(evaluation)[name].holds
    if holds != "cells":
        return list(evaluation.classes) if holds == "classes" else []
    values = _cells(evaluation, name).dropna().unique()
    return in_natural_order(filter(None, map(str, values))) if len(values) <= MOST_OFFERED else []


def conditions_in_words(evaluation: Evaluation, where: Sequence[str]) -> list[str]:
    fields = fields_of(evaluation)

    def in_words(condition: Condition) -> str:
        field = fields.get(find_column(condition.column, fields) or "")
        value = condition.value if field and field.holds == "numbers" else f"“{condition.value}”"
        title, relation = field.title if field else condition.column, _(OPERATORS[condition.operator])
        return _("{field} {operator} {value}").format(field=title, operator=relation, value=value)

    return [in_words(Condition.parse(text, fields)) for text in where]


def filter_in_words(evaluation: Evaluation, where: Sequence[str]) -> str:
    """A sentence for every export; empty without a filter."""
    conditions = join_names(conditions_in_words(evaluation, where), len(where))
    return _("Only documents where {conditions} count.").format(conditions=conditions) if where else ""


def apply_filter(evaluation: Evaluation, where: Sequence[str]) -> tuple[Bools, Bools]:
    """Where all conditions hold: by row of the corpus, and by place in the evaluation."""
    fields = fields_of(evaluation)
    rows, places = np.ones(len(evaluation.corpus), dtype=bool), np.ones(len(evaluation), dtype=bool)
    about_predictions = False
    for condition in (Condition.parse(text, fields) for text in where):
        if not (name := find_column(condition.column, fields)):
            message = _("There is no column “{name}” to filter by. There is {columns}.")
            raise Refusal(message.format(name=condition.column, columns=join_names(list(fields), 12)))
        field = fields[name]
        if condition.operator not in field.operators:
            message = _("“{name}” cannot be compared with {operator}. Use one of {operators}.")
            raise Refusal(message.format(name=name, operator=condition.operator, operators=" ".join(field.operators)))
        negated = condition.operator.startswith("!")
        met = _meets(evaluation, name, field, condition.operator.lstrip("!"), condition.value) != negated
        np.logical_and(met, (mask := places if field.of_predictions else rows), out=mask)
        about_predictions |= field.of_predictions
    places &= rows[evaluation.rows]
    return np.bincount(evaluation.rows[places], minlength=len(rows)) > 0 if about_predictions else rows, places


def _meets(evaluation: Evaluation, name: str, field: Field, relation: str, value: str) -> Bools:
    corpus, model = evaluation.corpus, field.model
    if field.holds == "classes":
        return _in_classes(evaluation, model.predicted if model and model.predicted else corpus.gold, relation, value)
    if field.holds == "cells":
        codes, cells = pd.factorize(_cells(evaluation, name), use_na_sentinel=False)
        value = (name == SPLIT and find_split(value, corpus.split_names)) or value
        return _compare_cells(pd.Series(cells, dtype="str").fillna(""), relation, value)[codes]
    if field.holds == "numbers":
        if (number := _number(value)) is None:
            raise Refusal(_("“{name}” is a number, and “{value}” is not.").format(name=name, value=value))
        values = _scores(evaluation, model) if model else corpus.texts.profile.lengths  # type: ignore[union-attr]
        return np.asarray(_COMPARISONS[relation](values, number))
    assert corpus.texts is not None
    return search_texts(corpus.texts, value, whole=relation == "=")


def search_texts(texts: Texts, words: str, whole: bool = False) -> Bools:
    """Which texts contain these words, or are nothing but them."""

    def search(batch: pa.Array) -> Bools:
        return np.asarray(pc.equal(pc.utf8_trim_whitespace(batch), words)) if whole else contain(batch, words)

    return np.concatenate(progress.in_parallel(search, texts.batches(), _("Searching")))


def contain(cells: pa.Array, words: str) -> Bools:
    """In any letter case. That takes a regular expression, which Chinese words can do without."""
    return np.asarray(pc.match_substring(cells, words, ignore_case=words.lower() != words.upper()).fill_null(False))


def _cells(evaluation: Evaluation, name: str) -> "pd.Series[str]":
    corpus = evaluation.corpus
    columns = {SPLIT: corpus.splits, ID: corpus.ids, **evaluation.columns, **corpus.columns}
    return pd.Series(columns[name])


def _compare_cells(cells: "pd.Series[str]", relation: str, value: str) -> Bools:
    """As numbers where the value is one, and else as text, which also orders dates such as 2026-03-01."""
    if relation == "~":
        return contain(pa.array(cells), value)
    if (number := _number(value)) is not None and (relation != "=" or not value.isdecimal()):
        return np.asarray(_COMPARISONS[relation](pd.to_numeric(cells, errors="coerce").astype(float), number))
    if relation == "=":
        alike = pd.Series(cells.map(folded) if len(cells) <= 100_000 else cells.str.strip().str.lower())
        return np.asarray(alike == folded(value))
    return np.asarray(_COMPARISONS[relation](cells, value) & (cells != ""))


def _in_classes(evaluation: Evaluation, labels: Labels, relation: str, value: str) -> Bools:
    """A parent stands for its children, and an empty value for no label."""
    classes, wanted = evaluation.classes, folded(value)
    if relation == "~":
        named = contain(pa.array(classes, pa.string()), value)
    elif not wanted:
        return labels.per_document == 0
    else:
        named = np.array([(folded(name) + LEVEL_SEPARATOR).startswith(wanted + LEVEL_SEPARATOR) for name in classes])
        if value in classes or not named.any():
            named = np.arange(len(classes)) == evaluation.code_of(value)
    return in_any_class(labels, named)


def _scores(evaluation: Evaluation, model: Model) -> Floats:
    """The positive class's, or else each document's best. NaN where there is none."""
    assert model.scores
    positive = evaluation.positive
    values = best_scores(model.scores) if positive is None else model.scores.column(positive).dense(len(evaluation))
    return np.where(np.isfinite(values), values, np.nan)


def _number(value: str) -> float | None:
    with suppress(ValueError):
        return float(NUMBER.convert(value))
    return None
