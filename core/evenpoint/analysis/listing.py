"""A selection's documents as rows to show: searched, sorted, and fetched only when looked at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.analysis.filtering import contain, search_texts
from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints, highest_first, is_every_row
from evenpoint.base.i18n import _
from evenpoint.data.answers import NO_ANSWER
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import EvaluatedSelection, Evaluation, Model
from evenpoint.data.finding import Selection
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.splits import split_title

FIELDS = ("id", "gold", "predicted", "score", "answer", "text")
AFTER, COLUMN = "after", "column:"  # the field of a preview, and what the field of a user's column begins with
NOT_EVALUATED = -1
_SORTED_BY = 40  # characters of a text
_EXCERPT, _LEAD_IN = 300, 12  # characters in a cell, and before the first match
_MOST_MARKED = 500


@dataclass(frozen=True, eq=False)
class Listing:
    """Some documents in some order, with one model's predictions."""

    corpus: Corpus
    evaluation: Evaluation
    rows: Ints  # in the corpus
    places: Ints  # in the evaluation
    model: Model | None
    label: int | None  # whose score is shown; otherwise that of the predicted class
    after: Corpus | None = None  # in a preview, what the corpus would become

    @classmethod
    def of(
        cls, evaluation: Evaluation, selection: Selection | None, model: str | None, scope: Bools | None = None
    ) -> "Listing":
        """Without a selection, every evaluated document; or for a corpus alone, all in the `scope`, labelled or not."""
        corpus = evaluation.corpus
        places: Ints
        if selection is None and (scope is None or has_own_models(evaluation)):
            rows, places = evaluation.rows, np.arange(len(evaluation))
        elif isinstance(selection, EvaluatedSelection):
            evaluation, places = selection.evaluation, selection.places()
            rows = evaluation.rows[places]
        else:
            rows = selection.find() if selection else np.flatnonzero(scope)  # type: ignore[arg-type]
            places = _places_of(evaluation, rows)
        name, label = (selection.model or model, selection.label) if selection else (model, None)
        chosen = next((each for each in evaluation.models if each.name == name), next(iter(evaluation.models), None))
        code = evaluation.classes.index(label) if label in evaluation.classes else None
        return cls(corpus, evaluation, rows, places, chosen, code)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def fields(self) -> list[str]:
        """Those that this data has."""
        model = self.model
        has = {
            "predicted": model and model.predicted,
            "score": model and model.scores,
            "answer": model and model.answers,
            "text": self.corpus.texts is not None,
        }
        return [field for field in FIELDS if has.get(field, True)]

    @property
    def columns(self) -> list[str]:
        """The names of the user's other columns, in the corpus and beside the predictions."""
        return list({**self.corpus.columns, **self.evaluation.columns})

    @property
    def all_fields(self) -> list[str]:
        fields = self.fields
        fields[2:2] = [AFTER] if self.after else []
        return fields + ["split"] * (len(self.corpus.split_names) > 1) + [COLUMN + name for name in self.columns]

    def cell(self, index: int, field: str) -> str | float:
        row = int(self.rows[index])
        if field.startswith(COLUMN):
            return self.column(index, field.removeprefix(COLUMN))
        if field == "split" and self.corpus.splits is not None:
            return split_title(("", *self.corpus.split_names)[self.corpus.splits.codes[row] + 1])
        if field == AFTER and self.after:
            labels = _labels_of(self.after, row)
            return "" if labels == self.gold(index) else labels if self.after.kept[row] else _("to be dropped")
        value: str | float = getattr(self, field)(index)
        return value

    def column(self, index: int, name: str) -> str:
        column, at = self._column(name)
        return "" if at[index] == NOT_EVALUATED or pd.isna(value := column.iat[at[index]]) else str(value)

    def id(self, index: int) -> str:
        return self.corpus.ids_of(self.rows[index : index + 1])[0]

    def text(self, index: int) -> str:
        return "" if self.corpus.texts is None else self.corpus.texts.at(self.rows[index])

    def gold(self, index: int) -> str:
        return _labels_of(self.corpus, int(self.rows[index]))

    def predicted(self, index: int, model: Model | None = None) -> str:
        names = self.predicted_classes(index, model)
        return "" if names is None else _join(names)

    def predicted_classes(self, index: int, model: Model | None = None) -> tuple[str, ...] | None:
        model, place = model or self.model, int(self.places[index])
        if model is None or model.predicted is None or place == NOT_EVALUATED:
            return None
        return model.predicted.names(place, self.evaluation.classes)

    def answer(self, index: int) -> str:
        """What a language model wrote."""
        answers, place = self.model and self.model.answers, int(self.places[index])
        return answers.text(place) if answers and place != NOT_EVALUATED else ""

    def are_dropped(self, rows: Ints) -> bool:
        """Whether all these rows of the corpus are."""
        return bool(len(rows)) and not self.corpus.kept[rows].any()

    def is_wrong(self, index: int) -> bool:
        return bool(self.corpus.labelled[self.rows[index]]) and self.predicted(index) not in ("", self.gold(index))

    def score(self, index: int) -> float:
        """NaN where there is none."""
        return float(self._scores(self.places[index : index + 1])[0])

    def previewing(self, rows: Ints, after: Corpus) -> "Listing":
        """With the documents that a repair concerns first, and what it makes of each."""
        rows = pd.unique(np.append(rows, self.rows))
        return replace(self, rows=rows, places=_places_of(self.evaluation, rows), after=after)

    def matching(self, query: str) -> "Listing":
        """The documents whose text, id or other columns contain this, in any letter case."""
        found = np.zeros(len(self), dtype=bool)
        if self.corpus.ids is not None:
            found |= contain(pa.array(self.corpus.ids), query)[self.rows]
        if self.corpus.texts is not None:
            found |= search_texts(self.corpus.texts, query)[self.rows]
        for column, at in map(self._column, self.columns):
            progress.step()
            found |= np.append(contain(pa.array(column), query), False)[at]
        return self._take(np.flatnonzero(found))

    def sorted_by(self, field: str, descending: bool) -> "Listing":
        """What is absent comes last either way."""
        if field == "score":
            scores = self._scores(self.places) * (1 if descending else -1)
            return self._take(highest_first(np.nan_to_num(scores, copy=False, nan=np.finfo(float).min))[0])
        keys = pa.table({"key": self._keys(field)})
        order = pc.sort_indices(keys, [("key", "descending" if descending else "ascending")])
        return self._take(order.to_numpy().view(np.int64))  # numpy would convert unsigned indices for each array

    def _take(self, indices: Ints) -> "Listing":
        rows, places = (indices if is_every_row(at, len(at)) else at.take(indices) for at in (self.rows, self.places))
        return replace(self, rows=rows, places=places)

    def _listed(self, cells: pa.Array) -> pa.Array:
        return cells if is_every_row(self.rows, len(cells)) else cells.take(self.rows)

    def _column(self, name: str) -> tuple["pd.Series[str]", Ints]:
        """With each listed document's place in it."""
        if name in self.corpus.columns:
            return self.corpus.columns[name], self.rows
        return self.evaluation.columns[name], self.places

    def _keys(self, field: str) -> pa.Array:
        corpus = self.corpus
        if field.startswith(COLUMN):
            column, at = self._column(field.removeprefix(COLUMN))
            return _as_sort_keys(pa.array(column).take(pa.array(at, mask=at == NOT_EVALUATED)))
        if field == "answer" and self.model and self.model.answers:
            given = np.where(self.places == NOT_EVALUATED, NO_ANSWER, self.model.answers.given[self.places])
            return self.model.answers.raw.take(pa.array(given, mask=given == NO_ANSWER))
        if field == "text" and corpus.texts is not None:
            starts = [pc.utf8_slice_codeunits(batch, 0, _SORTED_BY) for batch in corpus.texts.batches()]
            return self._listed(pa.chunked_array(starts))
        if field == "id" and corpus.ids is not None:
            ids = self._listed(pa.array(corpus.ids))
            numbers = pc.all(pc.ascii_is_decimal(ids)).as_py()
            return pc.utf8_lpad(ids, pc.max(pc.utf8_length(ids)).as_py(), "0") if numbers else ids
        if field == "predicted" and self.model and self.model.predicted:
            codes = _one_each(self.model.predicted, self.places)
        elif field == "split" and corpus.splits is not None:
            codes = corpus.splits.codes[self.rows]
        elif field in ("gold", AFTER):
            codes = _one_each((self.after or corpus if field == AFTER else corpus).gold, self.rows)
        else:
            codes = self.rows
        return pa.array(codes, mask=codes == NO_LABEL)

    def _scores(self, places: Ints) -> Floats:
        values = np.full(len(places), np.nan)
        if self.model is None or (scores := self.model.scores) is None:
            return values
        code = self.evaluation.positive if self.label is None else self.label
        if code is not None:
            codes = np.where(places == NOT_EVALUATED, NO_LABEL, code)
        elif self.model.predicted:
            codes = _one_each(self.model.predicted, places)
        else:
            return values
        by_class = Labels.from_codes(codes)
        for each in np.flatnonzero(by_class.per_class(0)).tolist():
            indices = by_class.members(each)
            values[indices] = scores.column(each).at(places[indices])
        return np.where(np.isfinite(values), values, np.nan)


def has_own_models(evaluation: Evaluation) -> bool:
    """The built-in model comes by itself, and must not narrow what is listed."""
    return any(not model.built_in for model in evaluation.models)


def find_words(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Where a search finds these in a text."""
    pattern = "|".join(re.escape(word) for word in words if word)
    matches = re.finditer(pattern, text, re.IGNORECASE) if pattern else iter(())
    return [found.span() for found in islice(matches, _MOST_MARKED)]


def excerpt_around(text: str, words: Sequence[str]) -> str:
    """One line, from the start or from just before the first of these words."""
    found = next((start for start, _end in find_words(text, words)), 0)
    start = found - _LEAD_IN if found > 2 * _LEAD_IN else 0
    return "…" * bool(start) + " ".join(text[start : start + _EXCERPT].split())


def _places_of(evaluation: Evaluation, rows: Ints) -> Ints:
    place_of = np.full(len(evaluation.corpus), NOT_EVALUATED)
    place_of[evaluation.rows] = np.arange(len(evaluation))
    return place_of[rows]


def _as_sort_keys(cells: pa.Array) -> pa.Array:
    """Numbers where they all are. An empty cell is absent."""
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return cells


def _labels_of(corpus: Corpus, row: int) -> str:
    return _join(corpus.gold.names(row, corpus.classes)) if corpus.kept[row] else _("(dropped)")


def _one_each(labels: Labels, places: Ints) -> Ints:
    return np.where(places == NOT_EVALUATED, NO_LABEL, labels.single[places])


def _join(names: Sequence[str]) -> str:
    return " | ".join(names) or _("(no label)")
