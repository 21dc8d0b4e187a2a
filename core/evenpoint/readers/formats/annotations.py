"""Exports of annotation tools, in which several people may have labelled each document."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from evenpoint.base.i18n import _, ngettext
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding, Selection
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import column_names, role_of
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import enumerate_records
from evenpoint.readers.table import RawTable, Role

Choice = frozenset[str]


@dataclass(slots=True)
class AnnotatedDocument:
    """A document as it was imported into the tool, and what each annotator chose."""

    number: Any  # the tool's own
    fields: dict[str, Any]
    choices: dict[str, Choice] = field(default_factory=dict)  # by annotator
    ground_truth: Choice | None = None  # as marked in the tool

    @property
    def consensus(self) -> Choice | None:
        """The ground truth, or else what more than half of the annotators chose."""
        if self.ground_truth is not None or not self.choices:
            return self.ground_truth
        given = list(self.choices.values())
        choice = given[0] if len(given) < 3 else Counter(given).most_common(1)[0][0]
        return choice if given.count(choice) * 2 > len(given) else None


def annotated_table(source: Source, documents: list[AnnotatedDocument], text: str | None, label: str) -> RawTable:
    """`text` names one of the documents' fields, and `label` the question that the annotators answered."""
    sizes = {len(choice) for document in documents for choice in document.choices.values()}
    if 0 in sizes and max(sizes) < 2:  # then choosing nothing is not an answer
        for document in documents:
            document.choices = {who: choice for who, choice in document.choices.items() if choice}
            document.ground_truth = document.ground_truth or None
    agreed = [document.consensus for _number, document in enumerate_records(documents, source.path)]

    keys = list(dict.fromkeys(key for document in documents for key in document.fields))
    label, number, *names = column_names(column_of([label, "task" if "id" in keys else "id", *keys]).to_pylist())
    columns = {number: column_of([document.number for document in documents])}
    columns |= {name: column_of([d.fields.get(key) for d in documents]) for name, key in zip(names, keys, strict=True)}
    if cells.is_blank(columns[number]).all():
        del columns[number]
    roles: dict[str, Role] = {label: "gold"}
    if own := _id_column(columns, number):
        roles[own] = "id"
    if text in keys:
        roles[names[keys.index(text)]] = "text"
    rows = partial(_annotation_rows, RawTable(source, columns, roles), documents, label)
    findings = _disagreement(documents, agreed)
    return RawTable(source, columns | {label: _label_lists(agreed)}, roles, findings=findings, per_annotation=rows)


def _id_column(columns: dict[str, pa.Array], number: str) -> str | None:
    """An id that came with the data is the one that the user's other files know; else the tool's number serves."""
    named = [(found[1], name) for name in columns if name != number and (found := role_of(name)) and found[0] == "id"]
    filled = (name for _rank, name in sorted(named) if not cells.is_blank(columns[name]).any())
    unique = (name for name in filled if len(cells.distinct(columns[name])[0]) == len(columns[name]))
    return next(unique, number if number in columns else None)


def _label_lists(choices: list[Choice | None]) -> pa.Array:
    """Null for no answer, which is not the answer "none of the classes"."""
    codes = {choice: code for code, choice in enumerate(dict.fromkeys(choices))}
    taken = pa.array([None if choice is None else codes[choice] for choice in choices], pa.int32())
    return column_of([sorted(choice or ()) for choice in codes] or [[]]).take(taken)


def _annotation_rows(table: RawTable, documents: list[AnnotatedDocument], label: str) -> RawTable:
    rows = np.repeat(np.arange(len(documents)), [len(document.choices) for document in documents])
    columns = {name: column.take(rows) for name, column in table.columns.items()}
    columns[label] = _label_lists([choice for document in documents for choice in document.choices.values()])
    columns["annotator"] = column_of([who for document in documents for who in document.choices])
    return RawTable(table.source, columns, {**table.roles, "annotator": "annotator"})


def _disagreement(documents: list[AnnotatedDocument], agreed: list[Choice | None]) -> tuple[Finding, ...]:
    rows = np.flatnonzero([len(set(document.choices.values())) > 1 for document in documents])
    if not len(rows):
        return ()
    ruled = sum(documents[row].ground_truth is not None for row in rows.tolist())
    open_ = sum(agreed[row] is None for row in rows.tolist())
    text = ngettext(
        "The annotators disagree on {count:,} document. Settled by the majority: {majority:,}; "
        "by a marked ground truth: {ruled:,}; left without a label: {open:,}.",
        "The annotators disagree on {count:,} documents. Settled by the majority: {majority:,}; "
        "by a marked ground truth: {ruled:,}; left without a label: {open:,}.",
        len(rows),
    ).format(count=len(rows), majority=len(rows) - ruled - open_, ruled=ruled, open=open_)
    return (Finding("annotators-disagree", text, documents=Selection(_("Disputed documents"), lambda: rows)),)
