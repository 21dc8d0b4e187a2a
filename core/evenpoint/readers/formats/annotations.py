"""Exports of annotation tools, in which several people may have labelled each document."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding, Selection
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.ragged import counted
from evenpoint.readers.table import Role, Table

Choice = frozenset[str]


@dataclass
class AnnotatedDocument:
    id: Any
    text: Any
    fields: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Choice] = field(default_factory=dict)  # by annotator
    ruling: Choice | None = None  # marked as the ground truth in the tool

    @property
    def disputed(self) -> bool:
        return len(set(self.choices.values())) > 1

    @property
    def settled(self) -> Choice | None:
        """The ruling, or else what more than half of the annotators chose."""
        if self.ruling is not None or not self.choices:
            return self.ruling
        choice, votes = Counter(self.choices.values()).most_common(1)[0]
        return choice if votes * 2 > len(self.choices) else None


@dataclass(frozen=True, eq=False)
class AnnotatedTable(Table):
    """A row per document, which remembers the annotations behind it."""

    annotations: Table | None = None


def per_annotation(table: Table) -> Table:
    """An annotation tool's export with a row per annotation. Any other table as it is."""
    return table.annotations if isinstance(table, AnnotatedTable) and table.annotations is not None else table


def annotated_table(source: Source, documents: list[AnnotatedDocument], label: str = "label") -> AnnotatedTable:
    several = any(len(choice) > 1 for document in documents for choice in document.choices.values())
    if not several:  # then choosing nothing is not an answer
        for document in documents:
            document.choices = {who: choice for who, choice in document.choices.items() if choice}
            document.ruling = document.ruling or None
    settled = [(document, document.settled) for _number, document in counted(documents, source.path)]
    findings = []
    if any(choice and len(choice) > 1 for _document, choice in settled):
        # Here an empty label would read as "none of the classes".
        findings += _left_out([document for document, choice in settled if choice is None])
        settled = [(document, choice) for document, choice in settled if choice is not None]
    findings += _disagreement(documents, [document for document, _choice in settled])

    given = [(document, who, choice) for document in documents for who, choice in document.choices.items()]
    columns, roles = _columns([(document, choice) for document, _who, choice in given], label)
    columns["annotator"], roles["annotator"] = column_of([who for _document, who, _choice in given]), "annotator"
    annotations = Table(source, columns, roles)
    return AnnotatedTable(source, *_columns(settled, label), findings=tuple(findings), annotations=annotations)


def _columns(rows: list[Any], label: str) -> tuple[dict[str, Any], dict[str, Role]]:
    label = "label" if label in ("id", "text", "annotator") else label
    values = {
        "id": [document.id for document, _choice in rows],
        "text": [document.text for document, _choice in rows],
        label: [sorted(choice or ()) for _document, choice in rows],
    }
    roles: dict[str, Role] = {"id": "id", "text": "text", label: "gold"}
    for name in ("id", "text"):
        if rows and all(value is None for value in values[name]):
            del values[name], roles[name]
    for name in dict.fromkeys(name for document, _choice in rows for name in document.fields):
        values.setdefault(name, [document.fields.get(name) for document, _choice in rows])
    names = column_of(list(values)).to_pylist()
    return dict(zip(names, map(column_of, values.values()), strict=True)), roles


def _disagreement(documents: list[AnnotatedDocument], kept: list[AnnotatedDocument]) -> list[Finding]:
    disputed = [document for document in documents if document.disputed]
    if not disputed:
        return []
    ruled = sum(document.ruling is not None for document in disputed)
    open_ = sum(document.settled is None for document in disputed)
    text = ngettext(
        "The annotators disagree on {count:,} document. Settled by the majority: {majority:,}; "
        "by a marked ground truth: {ruled:,}; left without a label: {open:,}.",
        "The annotators disagree on {count:,} documents. Settled by the majority: {majority:,}; "
        "by a marked ground truth: {ruled:,}; left without a label: {open:,}.",
        len(disputed),
    ).format(count=len(disputed), majority=len(disputed) - ruled - open_, ruled=ruled, open=open_)
    rows = np.flatnonzero([document.disputed for document in kept])
    return [Finding("annotators-disagree", text, documents=Selection(_("Disputed documents"), lambda: rows))]


def _left_out(documents: list[AnnotatedDocument]) -> list[Finding]:
    if not documents:
        return []
    text = _("These documents have no agreed annotation and are left out: {ids}.")
    return [Finding("unlabelled", text.format(ids=join_names(column_of([d.id for d in documents]).to_pylist())))]
