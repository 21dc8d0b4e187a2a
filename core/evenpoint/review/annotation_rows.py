"""Tables with a row per annotation, as crowd platforms export them.

Among dozens of columns, the document is the one that repeats, but not for one annotator; the label is the one that
differs between the annotators of a document.
"""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.base.progress import step
from evenpoint.data.finding import Finding
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import labels_from_flags
from evenpoint.readers.columns.names import find_column, is_unnamed, plain, role_named
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_flags
from evenpoint.review.annotation_layout import (
    DOCUMENT,
    NO_VOTE,
    VoteTable,
    ask_for_columns,
    ignore_columns,
    label_column,
)

# The likelier first: beside a worker, `user` or `author` wrote the text.
_WHO = (
    re.compile(r"(?:assignment|amt)?(?:annotator|rater|coder|labell?er|worker|performer|contributor)(?:ids?|name)?"),
    re.compile(r"(?:user|judge|reviewer|participant)(?:id|name)?|author|who|completedby|姓名|用户名?|标注人员"),
)
_ANSWER = re.compile(r"(?i)answer\b|output\b|(?:response|rating|judge?ment|choice|vote|answer|答案|评分)$")
# What MTurk, Toloka, Appen and Prodigy say about an assignment.
_BOOKKEEPING = re.compile(
    r"_|ASSIGNMENT:|GOLDEN:|HINT:|Input\.|INPUT:|HIT|Assignment|Requester|Max|Lifetime|Reward$|Approve$|Reject$"
    r"|.*(?:Time|Seconds|ApprovalRate)$"
)
_REJECTED = {"assignmentstatus": "rejected", "tainted": "true"}
_MOSTLY = 0.8  # of the rows: platforms let a worker see a document twice now and then


class _Columns:
    """Which columns of a table repeat, and with which others."""

    def __init__(self, file: RoleTable) -> None:
        self._file = file
        self.count = cache(self._count)
        self._codes = cache(self._read)

    def _read(self, name: str) -> Ints:
        step()
        return cells.distinct(self._file.table.columns[name])[1]

    def _count(self, name: str, other: str | None = None) -> int:
        """How many different cells a column has, or how many different pairs two have."""
        if other is None:
            return int(self._codes(name).max()) + 1
        return len(pd.unique(pair_keys(self._codes(name), self._codes(other))))

    def repeats(self, name: str) -> bool:
        return 1 < self.count(name) < len(self._file)

    def varies(self, name: str, within: str) -> bool:
        return self.count(name, within) > self.count(within)


def annotator_column(file: RoleTable) -> str | None:
    """The column that, by its name, says whose each row is."""
    names = [name for name in file.table.columns if name not in (*file.reading.ignored, *file.reading.named_columns)]
    return file.roles.annotator or next((name for who in _WHO for name in names if who.fullmatch(plain(name))), None)


def read_row_per_annotation(file: RoleTable, who: str, alone: bool) -> VoteTable | None:
    """None if no column tells documents apart that several annotators have seen."""
    file, findings = _without_rejected(RoleTable(file.table, replace(file.reading, predicted=())))
    table, columns = file.table, _Columns(file)
    names = [name for name in table.columns if name != who and name not in file.reading.ignored]
    document = find_column(file.reading.id, names) or _document_column(file, columns, names, who)
    if not document:
        label = None if alone else label_column(ignore_columns(file, [who]))
        return VoteTable(file, (label,), who, findings=findings) if label else None
    names.remove(document)
    asked = find_column(file.reading.gold, names)
    labels = [asked] if asked else _label_columns(file, columns, names, who, document)
    if len(labels) > 1:
        table = replace(table, columns=_with_sets(file, labels))
    if len(labels) > 1 or not (table.roles or len(names) <= 1 + bool(file.text_column)):
        text = _("In {file}, the annotator is in {annotator}, the document in {document} and the label in {labels}.")
        text = text.format(file=file.path.name, annotator=who, document=document, labels=join_names(labels, 3))
        findings += (Finding("columns-read", text, "info"),)
    # The text is the same throughout a document, and not throughout the file, as a task's title is.
    unfit = [name for name in names if role_named(name) == "id" or columns.count(name) == 1 < columns.count(document)]
    unfit += [name for name in names if role_named(name) not in ("text", "split") and columns.varies(name, document)]
    by_text = document == file.text_column and not file.reading.id
    file = RoleTable(table, replace(file.reading, id=None if by_text else document, gold=labels[0]))
    return VoteTable(ignore_columns(file, [*unfit, who]), (labels[0],), who, findings=findings)


def read_anonymous_rows(file: RoleTable) -> VoteTable | None:
    """A row per annotation where nothing says whose it is: most ids recur."""
    label = label_column(file)
    if not (label and file.roles.id) or is_unnamed(file.roles.id) or file.splits is not None:
        return None
    return VoteTable(file, (label,), anonymous=True) if _Columns(file).count(file.roles.id) < 0.6 * len(file) else None


def _document_column(file: RoleTable, columns: _Columns, names: list[str], who: str) -> str | None:
    ids = [name for name in names if role_named(name) == "id" or DOCUMENT.fullmatch(plain(name))]
    ids.sort(key=lambda name: name != file.roles.id)
    if file.table.roles.get(file.roles.id or "") == "id":
        return file.roles.id
    if columns.count(who) == 1:
        return None
    others = [name for name in names if name not in file.roles.taken and not _BOOKKEEPING.match(name)]
    numbered = [name for name in others if re.search("(?:id|no|number|编号|号)$", plain(name))]
    numbered = [name for name in numbered if not (file.text_column and columns.varies(file.text_column, name))]
    for name in (*ids, *numbered, *filter(None, [file.text_column]), *(others if len(names) < 3 else ())):
        if columns.repeats(name) and columns.count(name, who) >= _MOSTLY * len(file):
            return name
    return next((name for name in ids if columns.count(name) < len(file)), None)


def _label_columns(file: RoleTable, columns: _Columns, names: list[str], who: str, document: str) -> list[str]:
    """One, or a column of 0 and 1 for each class."""
    if file.table.roles.get(file.roles.gold or "") == "gold":
        return [file.roles.gold or ""]
    names = [name for name in names if name not in (file.text_column, file.roles.split)]
    names = [name for name in names if not _BOOKKEEPING.match(name) and role_named(name) != "id"]
    varying = [name for name in names if columns.varies(name, document)]
    named = [name for name in names if _ANSWER.match(name) or role_named(name) in ("label", "gold", "predicted")]
    named.sort(key=lambda name: name != file.roles.label)
    if len(varying) > 2 and all(holds_flags(file.table.columns[name]) for name in varying):
        named = [name for name in named if _ANSWER.match(name) or plain(name) == "label"]  # a class may be "topic"
    if file.roles.label in named and file.roles.label in varying:
        return [file.roles.label]
    # Unlike a label, an annotator's age is the same on every document, and the time taken differs on nearly all.
    likely = [name for name in varying if name in named or columns.varies(name, who)]
    likely = [name for name in likely if not NO_VOTE.search(plain(name)) or role_named(name) == "gold"]
    likely = [name for name in likely if len(file) < 50 or columns.count(name) * 2 < len(file)]
    likely = [name for name in likely if name in named or cells.is_blank(file.table.columns[name]).mean() < 0.5]
    likely = [name for name in likely if name in named] or likely or named[:1] or names
    if len(likely) == 1:
        return likely
    flags = [name for name in names if name in likely or name not in varying]
    flags = [name for name in flags if holds_flags(file.table.columns[name])]
    if not likely or not set(likely) <= set(flags):
        raise ask_for_columns(file)
    return [name for name in flags if not NO_VOTE.search(plain(name)) and (name in named) == (likely[0] in named)]


def _with_sets(file: RoleTable, flags: list[str]) -> dict[str, cells.Column]:
    """The first of the columns of 0 and 1 gives way to lists of the classes marked, and the others go."""
    classes = [re.sub(r"^(?:Answer\.|OUTPUT:)", "", name) for name in flags]
    kept = {name: column for name, column in file.table.columns.items() if name not in flags}
    return kept | {flags[0]: labels_from_flags(file, flags).as_column(classes, as_lists=True)}


def _without_rejected(file: RoleTable) -> tuple[RoleTable, tuple[Finding, ...]]:
    rejected = np.zeros(len(file), dtype=bool)
    for name, column in file.table.columns.items():
        if mark := _REJECTED.get(plain(name)):
            different, codes = cells.distinct(column)
            rejected |= np.array([cell.lower() == mark for cell in different.to_pylist()])[codes]
    if not 0 < (count := int(rejected.sum())) < len(file):
        return file, ()
    text = ngettext(
        "In {file}, {count:,} rejected annotation is not counted.",
        "In {file}, {count:,} rejected annotations are not counted.",
        count,
    )
    finding = Finding("rejected-annotations", text.format(file=file.path.name, count=count), "info")
    return RoleTable(cells.filtered(file.table, ~rejected), file.reading), (finding,)
