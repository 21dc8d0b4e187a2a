"""Reading back a queue that someone has filled in. Nothing that was decided here is overwritten."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.serialising import from_json
from evenpoint.readers.io.storage import refusing_unreadable
from evenpoint.review.class_names import ClassNames
from evenpoint.review.corrections import Corrections
from evenpoint.review.decision import Anchor, Decision
from evenpoint.review.queue import Advice, Queue, join_labels

# The columns are known by these marks, so that they may be moved and a workbook may come back in another language.
KEY_TITLE, ANSWER_MARK, NOTE_MARK = "evenpoint-key", "✔", "✎"
SEPARATOR = " | "


@dataclass(frozen=True)
class Key:
    """What a row's hidden cell holds."""

    document: Anchor
    queue: str


@dataclass(frozen=True)
class Problem:
    line: int  # in the workbook
    document: str
    answer: str
    cause: str


@dataclass
class ReturnedWorkbook:
    fresh: list[tuple[int, Decision]] = field(default_factory=list)  # with their rows, ready to be recorded
    conflicts: list[tuple[int, Decision]] = field(default_factory=list)  # decided otherwise here
    problems: list[Problem] = field(default_factory=list)  # everything that is not taken over, the conflicts too
    repeated: int = 0  # decided the same here

    def conflict_queue(self, since: int) -> Queue:
        def advise(place: int) -> Advice:
            theirs = self.conflicts[place][1]
            reason = _("{author} chose “{label}”.").format(author=theirs.author, label=join_labels(theirs.labels))
            return Advice(theirs.labels, f"{reason} {theirs.note}".strip())

        rows = np.array([row for row, _decision in self.conflicts], dtype=int)
        about = _("The workbook answers these otherwise than was decided here.")
        return Queue("conflicts", rows, about, advise, since, _("Conflicts"))


@dataclass(frozen=True)
class _Line:
    number: int
    key: Key | None
    answer: str
    note: str


def read_returned_workbook(path: Path, corrections: Corrections) -> ReturnedWorkbook:
    lines = [line for line in _lines(path) if line.answer or line.note]
    known = [line.key.document for line in lines if line.key]
    rows = dict(zip(known, corrections.documents.locate(known), strict=True))
    answers, classes = ReturnedWorkbook(), ClassNames(corrections.classes, corrections.original.multi_label)
    decided = dict(corrections.decided)
    for line in lines:
        step()
        row, labels = rows.get(line.key.document) if line.key else None, classes.named(line.answer)
        cause = ""
        if line.key is None or row is None:
            cause = _("The open corpus has no such document, or its text or label has changed.")
        elif line.answer and labels is None:
            cause = _("This is not a class of the corpus.")
        else:
            theirs, ours = corrections.draft(row, labels, path.stem, line.key.queue, line.note), decided.get(row)
            if ours and labels is not None and set(ours.labels) != set(labels):
                answers.conflicts.append((row, theirs))
                cause = _("Conflict: {author} chose “{label}”.").format(
                    author=ours.author, label=join_labels(ours.labels)
                )
            elif (ours or labels is None) and line.note in ("", corrections.note(row)):
                answers.repeated += 1
            else:
                answers.fresh.append((row, theirs))
                decided |= {} if labels is None else {row: theirs}
        if cause:
            answers.problems.append(
                Problem(line.number, line.key.document.name if line.key else "", line.answer, cause)
            )
    return answers


def _lines(path: Path) -> list[_Line]:
    import openpyxl  # slow to import, and seldom needed

    not_a_queue = Refusal(
        _("{file} is not a queue exported by Evenpoint, or its headings were changed.").format(file=path)
    )
    with refusing_unreadable(path), path.open("rb") as file:
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            found = [lines for sheet in sheets if (lines := list(_lines_of(sheet.iter_rows(values_only=True))))]
        except Exception as error:  # the library has no error of its own for a damaged workbook
            raise not_a_queue from error
    if not found:
        raise not_a_queue
    return [line for lines in found for line in lines]


def _lines_of(rows: Iterator[tuple[object, ...]]) -> Iterator[_Line]:
    positions: list[int] = []
    for number, row in enumerate(rows, 1):
        step()
        cells = {position: str(cell).strip() for position, cell in enumerate(row) if cell is not None}
        if positions:
            key, answer, note = (cells.get(position, "") for position in positions)
            try:
                yield _Line(number, from_json(Key, key), answer, note)
            except ValueError:
                yield _Line(number, None, answer, note)
        elif KEY_TITLE in cells.values():
            marks = {cell[:1] if cell != KEY_TITLE else cell: position for position, cell in cells.items()}
            positions = [marks[KEY_TITLE], marks[ANSWER_MARK], marks.get(NOTE_MARK, -1)]
