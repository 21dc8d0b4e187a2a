"""What Python libraries return, saved as JSON: Hugging Face pipelines and spaCy's `cats`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import enumerate_records, irregular_record
from evenpoint.readers.formats.records import Records, record_table
from evenpoint.readers.table import RawTable

Record = dict[str, Any]
Output = tuple[list[tuple[Any, Any]], Record]  # (label, score) pairs, and the record's other fields


def recognises_hugging_face(records: Records) -> bool:
    first = _pipeline_output(records.items[0])
    return bool(first and first[0])


def read_hugging_face(records: Records, reading: Reading) -> RawTable:
    source = records.file.source(_("Hugging Face pipeline output"))
    outputs = _parse(records, _pipeline_output, source)
    if any(len(scores) > 1 for scores, _fields in outputs):
        return record_table(source, [{"scores": scores} | _without(fields, "scores") for scores, fields in outputs])
    # The best alone is a prediction with its confidence, which in a two-class task gives the other's score too.
    best = [(next(iter(scores.items()), (None, None)), fields) for scores, fields in outputs]
    rows = [fields | {"prediction": label, "score": score} for (label, score), fields in best]
    return replace(record_table(source, rows), roles={"prediction": "predicted", "score": "score"})


def recognises_spacy(records: Records) -> bool:
    return _spacy_output(records.items[0]) is not None


def read_spacy(records: Records, reading: Reading) -> RawTable:
    source = records.file.source(_("spaCy cats"))
    outputs = _parse(records, _spacy_output, source)
    if any(score not in (0, 1, None) for scores, _fields in outputs for score in scores.values()):
        return record_table(source, [{"scores": scores} | _without(fields, "scores") for scores, fields in outputs])
    # Only 0 and 1: labels to train on, not scores. A lone category's 0 is a class too.
    lone = len({name for scores, _fields in outputs for name in scores}) == 1
    forms = {1: "{}", 0: "not {}"} if lone else {1: "{}"}
    cats = ([forms[hot].format(name) for name, hot in scores.items() if hot in forms] for scores, _fields in outputs)
    rows = [fields | {"cats": labels} for labels, (_scores, fields) in zip(cats, outputs, strict=True)]
    return replace(record_table(source, rows), roles={"cats": "label"})


def _pipeline_output(item: Any) -> Output | None:
    if (pairs := _pairs(item)) is not None or not isinstance(item, dict):
        return None if pairs is None else (pairs, {})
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


def _spacy_output(item: Any) -> Output | None:
    if isinstance(item, list) and len(item) == 2 and isinstance(item[1], dict):  # (text, annotations)
        item = {"text": item[0], **item[1]}
    if not isinstance(item, dict) or not isinstance(item.get("cats"), dict):
        return None
    return list(item["cats"].items()), _without(item, "cats", "tokens", "ents", "sents", "spans")


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def _parse(records: Records, output_in: Callable[[Any], Output | None], source: Source) -> list[tuple[Record, Record]]:
    """Each record's scores by label, and its other fields."""
    outputs = []
    for number, item in enumerate_records(records.items, source.path):
        output = output_in(item)
        if output is None or len(scores := {str(label): score for label, score in output[0]}) < len(output[0]):
            raise irregular_record(source, number)
        outputs.append((scores, output[1]))
    return outputs
