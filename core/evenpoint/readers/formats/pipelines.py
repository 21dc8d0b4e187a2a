"""What Python libraries return, saved as JSON: Hugging Face pipelines and spaCy's `cats`."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.cells import shortened
from evenpoint.readers.columns.names import role_of, unnamed
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import enumerate_records, irregular_record, label_lists, ranked_table
from evenpoint.readers.formats.records import Records
from evenpoint.readers.table import NamedScores, Table

Record = dict[str, Any]
Answer = tuple[list[tuple[Any, Any]], Record]  # (label, score) pairs, and the record's other fields


def recognises_hugging_face(records: Records) -> bool:
    first = _pipeline_answer(records.items[0])
    return bool(first and first[0])


def read_hugging_face(records: Records, reading: Reading) -> Table:
    source = records.file.source(_("Hugging Face pipeline output"))
    fields, rows, labels, values = _parse(records, _pipeline_answer, source)
    return _with_fields(ranked_table(source, len(fields), rows, labels, values), fields)


def recognises_spacy(records: Records) -> bool:
    return _spacy_answer(records.items[0]) is not None


def read_spacy(records: Records, reading: Reading) -> Table:
    source = records.file.source(_("spaCy cats"))
    fields, rows, labels, values = _parse(records, _spacy_answer, source)
    coded = labels.dictionary_encode()
    names = tuple(coded.dictionary.to_pylist())
    if not np.isin(values[~np.isnan(values)], (0, 1)).all():
        if len(names) > 1:
            return _with_fields(ranked_table(source, len(fields), rows, labels, values), fields)
        # A lone category's score is no confidence in a prediction.
        scores = NamedScores(names, rows, np.asarray(coded.indices), values)
        return _with_fields(Table(source, {unnamed(0): column_of([""] * len(fields))}, scores=scores), fields)
    # Only 0 and 1: labels to train on, not scores. A lone category's 0 is a class too.
    if len(names) == 1:
        labels, chosen = pa.array([f"not {names[0]}", names[0]]).take((values == 1).astype(int)), ~np.isnan(values)
    else:
        chosen = values == 1
    cats = label_lists(rows[chosen], labels.filter(chosen), len(fields))
    return _with_fields(Table(source, {"cats": cats}, {"cats": "label"}), fields)


def _pipeline_answer(item: Any) -> Answer | None:
    if (pairs := _pairs(item)) is not None:
        return pairs, {}
    if not isinstance(item, dict):
        return None
    labels, scores = item.get("labels"), item.get("scores")
    if "sequence" in item and isinstance(labels, list) and isinstance(scores, list):  # zero-shot
        fields = {"text": item["sequence"]} | _without(item, "sequence", "labels", "scores")
        return (list(zip(labels, scores, strict=True)), fields) if len(labels) == len(scores) else None
    # The answer, kept in a record beside the document's id or text.
    return next(((pairs, _without(item, key)) for key, value in item.items() if (pairs := _pairs(value))), None)


def _pairs(value: Any) -> list[tuple[Any, Any]] | None:
    """One `{"label": ..., "score": ...}` or a list of them, wrapped once more if the text went in alone."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    entries = value if isinstance(value, list) else [value]
    if all(isinstance(e, dict) and e.keys() == {"label", "score"} and isinstance(e["label"], str) for e in entries):
        return [(entry["label"], entry["score"]) for entry in entries]
    return None


def _spacy_answer(item: Any) -> Answer | None:
    if isinstance(item, list) and len(item) == 2 and isinstance(item[1], dict):  # (text, annotations)
        item = {"text": item[0], **item[1]}
    if not isinstance(item, dict) or not isinstance(item.get("cats"), dict):
        return None
    return list(item["cats"].items()), _without(item, "cats", "tokens", "ents", "sents", "spans")


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def _parse(
    records: Records, answer_in: Callable[[Any], Answer | None], source: Source
) -> tuple[list[Record], Ints, pa.Array, Floats]:
    """Each record's other fields, and each scored label's row, label and score."""
    fields, rows, labels, values = [], [], [], []
    for number, item in enumerate_records(records.items, source.path):
        if (answer := answer_in(item)) is None:
            raise irregular_record(source, number)
        fields.append(answer[1])
        for label, score in answer[0]:
            if not isinstance(label, str | int):
                raise irregular_record(source, number)
            rows.append(number)
            labels.append(label)
            values.append(_score(score, number, source))
    return fields, np.array(rows, dtype=np.int64), column_of(labels), np.array(values, dtype=np.float64)


def _score(value: Any, record: int, source: Source) -> float:
    """NaN where there is none."""
    if value is None:
        return np.nan
    try:
        if math.isfinite(score := float(value)):
            return score
    except (TypeError, ValueError, OverflowError):
        pass
    cause = _("{file}, record {record:,}: the score “{value}” is not a number.")
    raise Refusal(cause.format(file=source.path, record=record + 1, value=shortened(repr(value).strip("'"))))


def _with_fields(table: Table, fields: list[Record]) -> Table:
    """The fields that say which document it is, or what its label is."""
    keys = dict.fromkeys(key for record in fields for key in record)
    wanted = [key for key in keys if key not in table.columns and (role_of(key) or len(keys) < 20)]
    columns = (column_of([record.get(key) for record in fields]) for key in wanted)
    others = dict(zip(column_of(wanted).to_pylist(), columns, strict=True))
    return replace(table, columns=others | dict(table.columns))
