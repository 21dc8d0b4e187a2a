"""The list of changes: every edit in the order made, also those that no longer apply."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.progress import step
from evenpoint.data.edits import AssignSplit, Decision, DefineClass, Drop, Edit, MapClasses, Relabel
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.report.blocks import Column, Table
from evenpoint.review.anchors import excerpt_of
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import join_labels, names_of, set_numbers
from evenpoint.review.repairs import split_by

_NONE = np.empty(0, dtype=int)


@dataclass(frozen=True, eq=False)
class _Line:
    edit: Edit
    rows: Ints
    what: str
    before: str
    after: str
    status: str
    text: str = ""
    split: str = ""


def changes_table(corrections: Corrections, each_document: bool = True) -> Table:
    """Unless `each_document`, documents that were relabelled or dropped together share a line."""
    lines = list(_lines(corrections, each_document))
    times = {time: _local(time) for time in {line.edit.time for line in lines}}
    cells = {
        _("Document"): [line.what for line in lines],
        _("Before"): [line.before for line in lines],
        _("After"): [line.after for line in lines],
        _("Status"): [line.status for line in lines],
        _("Note"): [line.edit.note for line in lines],
        _("Author"): [line.edit.author for line in lines],
        _("Time"): [times[line.edit.time] for line in lines],
    }
    if each_document:
        cells[_("Text")] = [line.text for line in lines]
        if any(line.split for line in lines):  # ids may recur across splits
            cells[_("Split")] = [split_title(line.split) for line in lines]

    def documents(index: int, _column: int) -> Selection | None:
        line = lines[index]
        return Selection(f"{line.what}: {line.status}", line.rows.copy) if len(line.rows) else None

    note = _("“Not applied”: the document has changed or gone since the decision was made.")
    columns = [Column(title, values, "text") for title, values in cells.items()]
    return Table("changes", _("Changes"), columns, note if corrections.replay.unmatched else "", documents)


def _lines(corrections: Corrections, each_document: bool) -> Iterator[_Line]:
    """Of the decisions on a document only the last counts, and only if it changed something or has a note."""
    unmatched, history = set(map(id, corrections.replay.unmatched)), corrections.history
    decisions = [edit for edit in corrections.edits if isinstance(edit, Decision)]
    last = {decision.document: decision for decision in decisions}
    row_of = {decision.document: row for row, decision in history}
    latest = dict(history)
    for edit in corrections.edits:
        step()
        if not isinstance(edit, Decision):
            yield from _bulk_lines(corrections, edit, id(edit) not in unmatched, each_document)
        elif id(edit) in unmatched:
            yield _decision_line(edit, _NONE, _("not applied"))
        elif last[edit.document] is edit and (row := row_of.get(edit.document)) is not None:
            decision = replace(corrections.decided.get(row, latest[row]), note=latest[row].note)
            if decision.action == "relabel" or decision.note:
                outcomes = {"relabel": _("changed"), "keep": _("kept"), "skip": _("skipped")}
                yield _decision_line(decision, np.array([row]), outcomes[decision.action])


def _decision_line(decision: Decision, rows: Ints, status: str) -> _Line:
    document = decision.document
    before, after = join_labels(document.labels), join_labels(decision.labels)
    return _Line(decision, rows, document.name, before, after, status, document.excerpt, document.split or "")


def _bulk_lines(corrections: Corrections, edit: Edit, applied: bool, each_document: bool) -> Iterator[_Line]:
    if isinstance(edit, MapClasses):
        for before, after in edit.mapping:
            yield _Line(edit, _NONE, _("Class"), before, after, _("renamed") if applied else _("not applied"))
        return
    if isinstance(edit, DefineClass):
        status = _("defined") if applied else _("not applied")
        yield _Line(edit, _NONE, _("Class"), "", edit.name, status, edit.definition)
        return
    assert isinstance(edit, Relabel | Drop | AssignSplit)
    source, found = corrections.original, corrections.documents.rows_of(edit.keys)
    rows = found[found >= 0]
    if isinstance(edit, Relabel):
        after, status = join_labels(edit.labels), _("changed")
        rows = rows if corrections.documents.follow(edit.labels, edit.examples) is not None else _NONE
    elif isinstance(edit, Drop):
        after, status = "", _("restored") if edit.restores else _("dropped")
    else:
        after, status = split_title(edit.split), _("moved to a split")
    if isinstance(edit, AssignSplit):
        yield from [_Line(edit, rows, _count(len(rows)), "", after, status)] if len(rows) else ()
    elif each_document or len(rows) == 1:
        yield from _document_lines(corrections, _Line(edit, rows, "", "", after, status))
    elif len(rows):
        alike = split_by(rows, set_numbers(source.gold.take(rows)))
        before = join_labels(names_of(source, int(rows[0]))) if len(alike) == 1 else _("various")
        yield _Line(edit, rows, _count(len(rows)), before, after, status)
    if len(rows) < len(found):
        yield _Line(edit, _NONE, _count(len(found) - len(rows)), "", after or status, _("not applied"))


def _document_lines(corrections: Corrections, together: _Line) -> Iterator[_Line]:
    source, rows = corrections.original, together.rows
    splits = ("", *source.split_names)
    for index, (row, name) in enumerate(zip(rows.tolist(), source.ids_of(rows), strict=True)):
        step()
        yield replace(
            together,
            rows=rows[index : index + 1],
            what=name,
            before=join_labels(names_of(source, row)),
            text=excerpt_of(corrections.documents.text(row)),
            split="" if source.splits is None else splits[source.splits.codes[row] + 1],
        )


def _count(documents: int) -> str:
    return ngettext("{count:,} document", "{count:,} documents", documents).format(count=documents)


def _local(time: str) -> str:
    """The log keeps UTC."""
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S}"
