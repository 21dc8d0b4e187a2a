"""Label Studio: the JSON export, with a record per task, and CSV, TSV and JSON-MIN, with a row per annotation."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import LEVEL_SEPARATOR
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.names import find_column, plain, role_named, role_of
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.annotations import AnnotatedDocument, Choice, annotated_table
from evenpoint.readers.formats.delimited import read_delimited
from evenpoint.readers.formats.format import Records
from evenpoint.readers.formats.ragged import counted, first_lines, misfit
from evenpoint.readers.formats.records import is_json
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import Role, Table

Record = dict[str, Any]

_MARKS = ("annotation_id", "annotator", "lead_time")
_BOOKKEEPING = {*_MARKS, "id", "created_at", "updated_at", "agreement", "was_cancelled"}


def recognises_tasks(records: Records) -> bool:
    first = records.items[0]
    return isinstance(first, dict) and isinstance(first.get("data"), dict) and _annotations(first) is not None


def read_tasks(records: Records, reading: Reading) -> Table:
    source = records.file.source(_("Label Studio export"))
    tasks = []
    for number, task in counted(records.items, source.path):
        try:
            done = [annotation for annotation in _annotations(task) or () if not _cancelled(annotation)]
            tasks.append(
                (task.get("id"), {**task["data"]}, [(annotation, _answers(annotation)) for annotation in done])
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise misfit(source, number) from error
    questions = list(
        dict.fromkeys(name for _id, _data, done in tasks for _annotation, answers in done for name in answers)
    )
    question = _question(questions, reading, source)
    document_from = _document_maker([data for _id, data, _done in tasks], reading)
    documents = []
    for task_id, data, done in tasks:
        documents.append(document := document_from(task_id, data))
        for position, (annotation, answers) in enumerate(done, 1):
            choice = answers.get(question, Choice())
            _add(document, _annotator(annotation.get("completed_by")) or str(position), choice)
            if annotation.get("ground_truth") is True:
                document.ruling = choice
    return annotated_table(source, documents, question)


def recognises_rows(records: Records) -> bool:
    return any(isinstance(item, dict) and item.keys() >= set(_MARKS) for item in records.items[:1000])


def read_rows(records: Records, reading: Reading) -> Table:
    return _from_rows(records.items, records.file.source(_("Label Studio export")), reading)


def recognises_csv(file: File) -> bool:
    return any(all(plain(mark) in plain(line) for mark in _MARKS) for line in first_lines(file, 5)) and not is_json(
        file
    )


def read_csv(file: File, reading: Reading) -> Table:
    table = read_delimited(file, reading)
    usual = {plain(name): name for name in _BOOKKEEPING}
    names = [usual.get(plain(name), name) for name in table.columns]
    if not set(names) >= set(_MARKS):
        return table
    cells = zip(*(column.to_pylist() for column in table.columns.values()), strict=True)
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    return _from_rows(rows, file.source(_("Label Studio export")), reading)


def _from_rows(rows: list[Any], source: Source, reading: Reading) -> Table:
    """The task's own fields and the annotators' answers are columns alike here."""
    if stray := [number for number, row in enumerate(rows) if not isinstance(row, dict)]:
        raise misfit(source, stray[0])
    data = [{name: value for name, value in row.items() if name not in _BOOKKEEPING} for row in rows]
    text = _text_field(data, reading)
    names = [name for name in dict.fromkeys(name for fields in data for name in fields) if name != text]
    open_ = [name for name in names if role_named(name) not in ("id", "split", "text")]
    likely = [
        name for name in open_ if role_named(name) in ("gold", "label") or name in ("choice", "choices", "taxonomy")
    ]
    question = _question(names if reading.gold else likely or open_, reading, source)
    document_from = _document_maker(data, reading)
    documents: dict[str, AnnotatedDocument] = {}
    for number, row in counted(rows, source.path):
        answer = data[number].pop(question, None)
        document = document_from(row.get("id"), data[number])
        document = documents.setdefault(str((row.get("id"), document.id, document.text)), document)
        # A skipped or untouched task has a row without an answer.
        if answer not in (None, "") and str(row.get("was_cancelled")).lower() != "true":
            try:
                _add(document, _annotator(row.get("annotator")), _cell_choice(answer))
            except (AttributeError, TypeError) as error:
                raise misfit(source, number) from error
    return annotated_table(source, list(documents.values()), question)


def _add(document: AnnotatedDocument, annotator: str, choice: Choice) -> None:
    """One account's second annotation is a second opinion: teams often share an account."""
    name, copy = annotator, 1
    while name in document.choices:
        copy += 1
        name = f"{annotator} ({copy})"
    document.choices[name] = choice


def _annotations(task: Record) -> list[Any] | None:
    found = task.get("annotations", task.get("completions"))
    return found if isinstance(found, list) else None


def _cancelled(annotation: Record) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _annotator(user: Any) -> str:
    user = user.get("email") or user.get("id") if isinstance(user, dict) else user
    return "" if user is None else str(user).removesuffix(".0")


def _answers(annotation: Record) -> dict[str, Choice]:
    """By the name of the question. A choice made about a span of the text is not about the document."""
    answers: dict[str, Choice] = {}
    for result in annotation["result"] or ():
        value, question = result.get("value") or {}, str(result.get("from_name", "label"))
        if ("choices" in value or "taxonomy" in value) and "start" not in value:
            answers[question] = answers.get(question, Choice()) | _choice(value)
    return answers


def _choice(value: Record) -> Choice:
    """Nested choices and taxonomies give each label as its path."""
    chosen = value.get("choices") or value.get("taxonomy") or []
    paths = [path if isinstance(path, list) else [path] for path in (chosen if isinstance(chosen, list) else [chosen])]
    return Choice(LEVEL_SEPARATOR.join(map(str, path)) for path in paths)


def _cell_choice(cell: Any) -> Choice:
    """A lone choice is written as it is, and anything else as JSON."""
    if isinstance(cell, str) and cell.startswith(('{"', '[{"', '["')):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    parts = cell if isinstance(cell, list) else [cell]
    return Choice().union(*(_choice(part) if isinstance(part, dict) else [str(part)] for part in parts))


def _question(names: Collection[str], reading: Reading, source: Source) -> str:
    """Which of the annotators' answers is the label."""
    if not names:
        cause = _("{file} has no annotation that gives a whole document a class.")
        raise Refusal(cause.format(file=source.path))
    if chosen := find_column(reading.gold, names) or (len(names) == 1 and next(iter(names))):
        return chosen
    shown = column_of(list(names)).to_pylist()
    cause = _("{file}: the label could be {columns}.").format(file=source.path, columns=join_names(shown))
    raise Refusal(cause, _("Choose one with --gold."), Question("gold", source.path, tuple(shown)))


def _named(data: list[Record], role: Role, chosen: str | None) -> str | None:
    names = dict.fromkeys(name for fields in data[:1000] for name in fields)
    known = [(found[1], name) for name in names if (found := role_of(name)) and found[0] == role]
    return find_column(chosen, names) or (min(known)[1] if known else None)


def _text_field(data: list[Record], reading: Reading) -> str | None:
    lengths = Counter[str]()
    for fields in data[:1000]:
        lengths.update(
            {
                name: len(value)
                for name, value in fields.items()
                if isinstance(value, str) and value[:2] not in ('{"', "[{")
            }
        )
    return _named(data, "text", reading.text) or max(lengths, key=lengths.__getitem__, default=None)


def _document_maker(data: list[Record], reading: Reading) -> Callable[[Any, Record], AnnotatedDocument]:
    """An id that came with the data is the one that the user's other files know; else the task's number serves."""
    text, own_id = _text_field(data, reading), _named(data, "id", reading.id)

    def document(task_id: Any, fields: Record) -> AnnotatedDocument:
        others = {name: value for name, value in fields.items() if name not in (text, "id")}
        if own_id:
            return AnnotatedDocument(fields.get(own_id), fields.get(text or ""), others | {"task": task_id})
        return AnnotatedDocument(task_id, fields.get(text or ""), others)

    return document
