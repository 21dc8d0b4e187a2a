"""Label Studio: the JSON export, with a record per task, and CSV, TSV and JSON-MIN, with a row per annotation."""

import json
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.base.spelling import LEVEL_SEPARATOR
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.names import column_names, find_column, plain, role_named, role_of
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.annotations import AnnotatedDocument, Choice, annotated_table
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.parsing import ask_for_label, enumerate_records, irregular_record
from evenpoint.readers.formats.records import Records, is_json
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import RawTable

Record = dict[str, Any]

_MARKS = ("annotation_id", "annotator", "lead_time")
_BOOKKEEPING = {*_MARKS, "id", "created_at", "updated_at", "agreement", "history", "was_cancelled"}
_DONE = ("annotations", "completions")  # as early versions call them
_NOTHING = Choice()


class _Result(TypedDict, total=False):
    from_name: Any
    value: Any


class _Annotation(TypedDict, total=False):
    result: list[_Result]
    completed_by: Any
    was_cancelled: Any
    skipped: Any
    ground_truth: Any


class _Task(TypedDict, total=False):
    id: Any
    data: Record
    annotations: list[_Annotation]


def parse_tasks(file: File) -> Records | None:
    """A regular JSON export without its bookkeeping, which is most of it. None leaves a file to the general parser."""
    if not all(f'"{key}"' in file.head for key in ("annotations", "data", "from_name")):
        return None
    import msgspec  # most commands need none

    with suppress(msgspec.DecodeError, RecursionError):
        tasks = msgspec.json.decode(b"".join(file.line_blocks()), type=list[msgspec.Raw])
        decoder = msgspec.json.Decoder(_Task)
        records = Records(file, [decoder.decode(task) for _number, task in enumerate_records(tasks, file.path)])
        return records if tasks and recognises_tasks(records) else None
    return None


def recognises_tasks(records: Records) -> bool:
    first = records.items[0] if isinstance(records.items[0], dict) else {}
    return any(isinstance(first.get(key), list) for key in _DONE) and isinstance(first.get("data"), dict)


def read_tasks(records: Records, reading: Reading) -> RawTable:
    source = records.file.source(_("Label Studio export"))
    documents: list[AnnotatedDocument] = []
    done: list[tuple[AnnotatedDocument, Record]] = []
    answers: dict[str, dict[int, Choice]] = {}  # question → place in `done` → choice
    for number, task in enumerate_records(records.items, source.path):
        try:
            documents.append(document := AnnotatedDocument(task.get("id"), {**task["data"]}))
            for annotation in task.get(_DONE[0]) or task.get(_DONE[1]) or ():
                if annotation.get("was_cancelled") or annotation.get("skipped"):
                    continue
                for result in annotation["result"] or ():
                    value = result.get("value") or {}
                    # A choice made about a span of the text is not about the document.
                    if ("choices" in value or "taxonomy" in value) and "start" not in value:
                        given = answers.setdefault(str(result.get("from_name", "label")), {})
                        given[len(done)] = _choice(value) | given.get(len(done), _NOTHING)
                done.append((document, annotation))
        except (AttributeError, KeyError, TypeError) as error:
            raise irregular_record(source, number) from error
    question = _question(answers, reading, source)
    for place, (document, annotation) in enumerate_records(done, source.path):
        choice = answers[question].get(place, _NOTHING)
        _add(document, annotation.get("completed_by"), choice)
        if annotation.get("ground_truth") is True:
            document.ground_truth = choice
    text = _text_field([document.fields for document in documents[:1000]], reading)
    return annotated_table(source, documents, text, question)


def recognises_rows(records: Records) -> bool:
    return any(isinstance(item, dict) and item.keys() >= set(_MARKS) for item in records.items[:1000])


def read_rows(records: Records, reading: Reading) -> RawTable:
    table = _from_rows(records.items, records.file.source(_("Label Studio export")), reading)
    text = _(
        "The ids in {file} are Label Studio's task numbers, which JSON-MIN writes over an imported field “id”. "
        "If your other files use that field, export as JSON."
    )
    numbered = (Finding("task-numbers", text.format(file=records.file.name), "info"),) if "id" in table.roles else ()
    return replace(table, findings=table.findings + numbered)


def recognises_csv(file: File) -> bool:
    marked = any(all(plain(mark) in plain(line) for mark in _MARKS) for line in file.first_lines(5))
    return marked and not is_json(file)


def read_csv(file: File, reading: Reading) -> RawTable:
    table = read_delimited(file, reading)
    usual = {plain(name): name for name in _BOOKKEEPING - table.columns.keys()}  # “ID” beside “id” is the user's
    names = [usual.get(plain(name), name) for name in table.columns]
    if not set(names) >= set(_MARKS):
        return table
    cells = zip(*(column.to_pylist() for column in table.columns.values()), strict=True)
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    return _from_rows(rows, file.source(_("Label Studio export")), reading)


def _from_rows(rows: list[Any], source: Source, reading: Reading) -> RawTable:
    """The task's own fields and the annotators' answers are columns alike here."""
    if stray := [number for number, row in enumerate(rows) if not isinstance(row, dict)]:
        raise irregular_record(source, stray[0])
    data = [{name: value for name, value in row.items() if name not in _BOOKKEEPING} for row in rows]
    text = _text_field(data[:1000], reading)
    names = [name for name in dict.fromkeys(name for fields in data for name in fields) if name != text]
    asked = find_column(reading.gold, names)
    question = asked or _question([name for name in names if _may_be_answer(name, rows)], reading, source)
    documents: dict[str, AnnotatedDocument] = {}
    for number, row in enumerate_records(rows, source.path):
        answer, fields = data[number].pop(question, None), data[number]
        document = documents.setdefault(f"{row.get('id')} {fields.get(text)}", AnnotatedDocument(row.get("id"), fields))
        if row.get("annotation_id") not in (None, "") and str(row.get("was_cancelled")).lower() != "true":
            try:
                _add(document, row.get("annotator"), _cell_choice(answer))
            except (AttributeError, TypeError) as error:
                raise irregular_record(source, number) from error
    return annotated_table(source, list(documents.values()), text, question)


def _may_be_answer(name: str, rows: list[Record]) -> bool:
    """Not what a task has before anybody touches it, nor spans, nor what hardly ever repeats, as a remark or a date."""
    filled = [row for row in rows if row.get(name) not in (None, "")]
    if not filled or any(row.get("annotation_id") in (None, "") for row in filled) or name.startswith("_data_"):
        return False
    cells = [str(row[name]).replace("'", '"') for row in filled[:2000]]
    repeats = len(cells) < 20 or len(set(cells)) < 0.9 * len(cells) or any('"choices"' in cell for cell in cells)
    chosen = any('"taxonomy"' in cell for cell in cells) or (repeats and not any('"start":' in cell for cell in cells))
    return chosen and role_named(name) not in ("id", "split", "text")


def _add(document: AnnotatedDocument, user: Any, choice: Choice) -> None:
    """One account's second annotation is a second opinion: teams often share an account."""
    user = user.get("email") or user.get("id") if isinstance(user, dict) else user
    name = str(len(document.choices) + 1 if user is None else user).removesuffix(".0")
    document.choices[column_names([*document.choices, name])[-1] if name in document.choices else name] = choice


def _choice(value: Record) -> Choice:
    """Nested choices and taxonomies give each label as its path."""
    chosen = value.get("choices") or value.get("taxonomy") or []
    paths = chosen if isinstance(chosen, list) else [chosen]
    return Choice([LEVEL_SEPARATOR.join(map(str, path)) if isinstance(path, list) else str(path) for path in paths])


def _cell_choice(cell: Any) -> Choice:
    """A lone choice is written as it is, so a list of names is one nested choice. Anything else is written as JSON."""
    if isinstance(cell, str) and cell.startswith(('{"', '[{"', '["')):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if cell in (None, "", []):
        return _NOTHING
    parts = cell if isinstance(cell, list) and any(isinstance(part, dict) for part in cell) else [cell]
    return Choice().union(*(_choice(part if isinstance(part, dict) else {"choices": [part]}) for part in parts))


def _question(names: Collection[str], reading: Reading, source: Source) -> str:
    """Which of the annotators' answers is the label."""
    if not names:
        cause = _("{file} has no annotation that gives a whole document a class.")
        raise Refusal(cause.format(file=source.path))
    if chosen := find_column(reading.gold, names) or (len(names) == 1 and next(iter(names))):
        return chosen
    raise ask_for_label(source.path, column_of(list(names)).to_pylist())


def _text_field(data: list[Record], reading: Reading) -> str | None:
    """The one that is asked for, or named like a text, or the longest."""
    lengths = Counter[str]()
    for fields in data:
        for name, value in fields.items():
            lengths[name] += len(value) if isinstance(value, str) and value[:2] not in ('{"', "[{") else 0
    ranks = {name: found[1] for name in lengths if (found := role_of(name)) and found[0] == "text"}
    best = min(+lengths, key=lambda name: (ranks.get(name, 9), -lengths[name]), default=None)
    return find_column(reading.text, lengths) or best
