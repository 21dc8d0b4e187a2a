"""A selection's documents as rows to show: searched, sorted, and fetched only when looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import progress
from evenpoint.base.arrays import Bools, Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.answers import NO_ANSWER
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import EvaluatedSelection, Evaluation, Model
from evenpoint.data.finding import Selection
from evenpoint.data.labels import NO_LABEL, Labels

FIELDS = ("id", "gold", "predicted", "score", "answer", "text")
NOT_EVALUATED = -1
_SORTED_BY = 40  # characters of a text


@dataclass(frozen=True, eq=False)
class Listing:
    corpus: Corpus
    evaluation: Evaluation
    rows: Ints  # in the corpus
    places: Ints  # in the evaluation
    model: Model | None
    label: int | None  # whose score is shown; otherwise that of the predicted class

    @classmethod
    def of(cls, evaluation: Evaluation, selection: Selection | None, model: str | None) -> "Listing":
        """Without a selection, every evaluated document."""
        corpus = evaluation.corpus
        places: Ints
        if selection is None:
            rows, places = evaluation.rows, np.arange(len(evaluation))
        elif isinstance(selection, EvaluatedSelection):
            evaluation, places = selection.evaluation, selection.places()
            rows = evaluation.rows[places]
        else:
            rows = selection.find()
            place_of = np.full(len(corpus), NOT_EVALUATED)
            place_of[evaluation.rows] = np.arange(len(evaluation))
            places = place_of[rows]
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

    def id(self, index: int) -> str:
        return self.corpus.ids_of(self.rows[index : index + 1])[0]

    def text(self, index: int) -> str:
        return "" if self.corpus.texts is None else self.corpus.texts.take(self.rows[index : index + 1])[0]

    def gold(self, index: int) -> str:
        return _named(self.corpus.classes, self.corpus.gold.of(int(self.rows[index])))

    def predicted(self, index: int, model: Model | None = None) -> str:
        model, place = model or self.model, int(self.places[index])
        if model is None or model.predicted is None or place == NOT_EVALUATED:
            return ""
        return _named(self.evaluation.classes, model.predicted.of(place))

    def answer(self, index: int, model: Model | None = None) -> str:
        """What a language model wrote."""
        model, place = model or self.model, int(self.places[index])
        return model.answers.text(place) if model and model.answers and place != NOT_EVALUATED else ""

    def is_wrong(self, index: int) -> bool:
        return self.predicted(index) not in ("", self.gold(index))

    def score(self, index: int) -> float:
        """NaN where there is none."""
        return float(self._scores(self.places[index : index + 1])[0])

    def matching(self, query: str) -> "Listing":
        """The documents whose text or id contains this, in any letter case."""
        found = np.zeros(len(self.corpus), dtype=bool)
        if self.corpus.ids is not None:
            found |= _contain(pa.array(self.corpus.ids), query)
        done = 0
        for batch in () if self.corpus.texts is None else self.corpus.texts.batches():
            progress.step(_("Searching"), done / len(found))
            found[done : done + len(batch)] |= _contain(batch, query)
            done += len(batch)
        return self._take(np.flatnonzero(found[self.rows]))

    def sorted_by(self, field: str, descending: bool) -> "Listing":
        """What is absent comes last either way."""
        keys = pa.table({"key": self._keys(field)})
        return self._take(pc.sort_indices(keys, [("key", "descending" if descending else "ascending")]).to_numpy())

    def _take(self, indices: Ints) -> "Listing":
        return replace(self, rows=self.rows[indices], places=self.places[indices])

    def _keys(self, field: str) -> pa.Array:
        corpus = self.corpus
        if field == "score":
            return pa.array(self._scores(self.places), from_pandas=True)
        if field == "answer" and self.model and self.model.answers:
            given = np.where(self.places == NOT_EVALUATED, NO_ANSWER, self.model.answers.given[self.places])
            return self.model.answers.raw.take(pa.array(given, mask=given == NO_ANSWER))
        if field == "text" and corpus.texts is not None:
            starts = [pc.utf8_slice_codeunits(batch, 0, _SORTED_BY) for batch in corpus.texts.batches()]
            return pa.chunked_array(starts).take(self.rows)
        if field == "id" and corpus.ids is not None:
            ids = pa.array(corpus.ids).take(self.rows)
            numbers = pc.all(pc.ascii_is_decimal(ids)).as_py()
            return pc.utf8_lpad(ids, pc.max(pc.utf8_length(ids)).as_py(), "0") if numbers else ids
        if field == "predicted" and self.model and self.model.predicted:
            codes = _one_each(self.model.predicted, self.places)
        else:
            codes = _one_each(corpus.gold, self.rows) if field == "gold" else self.rows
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


def _one_each(labels: Labels, places: Ints) -> Ints:
    return np.where(places == NOT_EVALUATED, NO_LABEL, labels.single[places])


def _named(classes: Sequence[str], codes: Ints) -> str:
    return " | ".join(classes[code] for code in codes) or _("(no label)")


def _contain(texts: pa.Array, query: str) -> Bools:
    return np.asarray(pc.fill_null(pc.match_substring(texts, query, ignore_case=True), False))
