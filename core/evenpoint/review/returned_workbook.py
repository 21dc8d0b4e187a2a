"""Reading back a queue or a table that someone has filled in. Nothing that was decided here is overwritten."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_sentences
from evenpoint.base.progress import step
from evenpoint.base.serialising import from_json
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Anchor, Decision, Names
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import gold_column, gold_in
from evenpoint.readers.columns.names import plain
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.workbook import is_workbook, sheet_rows
from evenpoint.readers.io.storage import File, open_path
from evenpoint.readers.registry import read_table
from evenpoint.review.class_names import ClassNames
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Advice, Queue, join_labels

# The columns are known by these marks, so that they may be moved and a workbook may come back in another language.
KEY_TITLE, LABEL_MARK, NOTE_MARK = "evenpoint-key", "✔", "✎"
SEPARATOR = " | "
IMPORTED = "imported"  # in place of a queue, for the decisions from a plain table
_NOTES = ("note", "notes", "comment", "remark", "备注", "说明")


@dataclass(frozen=True)
class Key:
    """What a row's hidden cell holds."""

    document: Anchor
    queue: str
    naming: int | None = None  # the checksum of the classes' renamings when it was written


@dataclass(frozen=True)
class FilledRow:
    """One row with an answer or a note."""

    line: int  # in the workbook
    document: str
    row: int | None  # in the corpus
    entry: str
    note: str
    queue: str = IMPORTED
    naming: int | None = None
    cause: str = ""  # why it is not taken over


@dataclass
class ReturnedWorkbook:
    """A file's answers, sorted by what is to become of them."""

    fresh: list[tuple[int, Decision]] = field(default_factory=list)  # with their rows, ready to be recorded
    conflicts: list[tuple[int, Decision]] = field(default_factory=list)  # decided otherwise here
    problems: list[FilledRow] = field(default_factory=list)  # everything that is not taken over, the conflicts too
    repeated: int = 0  # decided the same here

    def conflict_queue(self, since: int) -> Queue:
        def advise(place: int) -> Advice:
            theirs = self.conflicts[place][1]
            reason = _("{author} chose “{label}”.").format(author=theirs.author, label=join_labels(theirs.labels))
            return Advice(theirs.labels, f"{reason} {theirs.note}".strip())

        rows = np.array([row for row, _decision in self.conflicts], dtype=int)
        about = _("The workbook answers these otherwise than was decided here.")
        return Queue("conflicts", rows, about, advise, since, _("Conflicts"))


def read_returned_workbook(path: Path, corrections: Corrections) -> ReturnedWorkbook:
    """A workbook that Evenpoint wrote, or any table of ids and labels."""
    returned, decided, present = ReturnedWorkbook(), dict(corrections.decided), cache(corrections.present_names)
    classes = cache(lambda naming: ClassNames(tuple(present(naming)), corrections.original.multi_label))

    def classes_in(line: FilledRow) -> Names | None:
        """Where no class is known yet, the entries make them."""
        if not corrections.classes:
            return (line.entry,)
        named = classes(line.naming).named(line.entry)
        return named and tuple(present(line.naming)[name] for name in named)

    lines = _keyed_lines(path, corrections)
    if {line.naming for line in lines or ()} - {None, *corrections.naming_checksums}:
        cause = _("{file} was written after classes were renamed, and the open work does not have that renaming.")
        advice = _("Open the work that it was written from, or rename them in the same way.")
        raise Refusal(join_sentences([cause.format(file=path), advice]))
    for line in _plain_lines(path, corrections.original) if lines is None else lines:
        step()
        row, labels, cause = line.row, classes_in(line) if line.entry else None, ""
        if row is None:
            cause = _("The open corpus has no such document, or its text or label has changed.")
        elif line.entry and labels is None:
            cause = _("This is not a class of the corpus.")
        else:
            theirs, ours = corrections.draft(row, labels, path.stem, line.queue, line.note), decided.get(row)
            if ours and labels is not None and set(ours.labels) != set(labels):
                returned.conflicts.append((row, theirs))
                cause = _("Conflict: {author} chose “{label}”.")
                cause = cause.format(author=ours.author, label=join_labels(ours.labels))
            elif (ours or labels is None) and line.note in ("", corrections.note(row)):
                returned.repeated += 1
            else:
                returned.fresh.append((row, theirs))
                decided |= {} if labels is None else {row: theirs}
        if cause:
            returned.problems.append(replace(line, cause=cause))
    return returned


def _keyed_lines(path: Path, corrections: Corrections) -> list[FilledRow] | None:
    """The answered rows of a workbook that Evenpoint wrote. None for any other file."""
    file = open_path(path)
    sheets = sheet_rows(file).values() if isinstance(file, File) and is_workbook(file) else ()
    found = [line for rows in sheets for line in _marked_cells(rows, path)]
    if not found:
        return None
    lines = [(_parse_key(key), number, entry, note) for number, key, entry, note in found if entry or note]
    rows = iter(corrections.documents.locate([key.document for key, *_cells in lines if key]))
    return [
        FilledRow(number, key.document.name, next(rows), entry, note, key.queue, key.naming)
        if key
        else FilledRow(number, "", None, entry, note)
        for key, number, entry, note in lines
    ]


def _parse_key(cell: str) -> Key | None:
    with suppress(ValueError):
        return from_json(Key, cell)
    return None


def _marked_cells(rows: list[list[str]], path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Below the headings: each row's number, key, answer and note."""
    positions: list[int] = []
    for number, row in enumerate(rows, 1):
        filled = dict(enumerate(cell.strip() for cell in row))
        if positions:
            key, entry, note = (filled.get(position, "") for position in positions)
            yield number, key, entry, note
        elif KEY_TITLE in filled.values():
            marks = {cell[:1] if cell != KEY_TITLE else cell: position for position, cell in filled.items()}
            if LABEL_MARK not in marks:
                message = _("In {file}, the heading of the answers has lost its {mark}. Put it back.")
                raise Refusal(message.format(file=path, mark=LABEL_MARK))
            positions = [marks[KEY_TITLE], marks[LABEL_MARK], marks.get(NOTE_MARK, -1)]


def _plain_lines(path: Path, corpus: Corpus) -> Iterator[FilledRow]:
    file = RoleTable(read_table(path, Reading()), Reading())
    if file.ids is None or not (column := gold_column(file)):
        raise Refusal(_("{file} needs a column of ids and one of labels, headed id and label.").format(file=path))
    written, ids, rows = gold_in(file, column, corpus.classes), file.ids.to_pylist(), _rows_by_id(file, corpus)
    noted = next((name for name in file.table.columns if plain(name) in _NOTES), None)
    notes = cells.strings(file.table.columns[noted]).to_pylist() if noted else [""] * len(file)
    for at, (name, row, note) in enumerate(zip(ids, rows.tolist(), notes, strict=True)):
        entry = SEPARATOR.join(written.labels.names(at, written.spellings)).strip()
        if entry or note.strip():
            number = at + 1 if file.table.lines is None else int(file.table.lines[at])
            yield FilledRow(number, name, row if row >= 0 and _same_text(file, at, corpus, row) else None, entry, note)


def _rows_by_id(file: RoleTable, corpus: Corpus) -> Ints:
    """−1 where the corpus has no such document, or several. Documents without ids go by their number."""
    ours = pd.Series(np.arange(1, len(corpus) + 1), dtype="str") if corpus.ids is None else corpus.ids
    theirs = pd.Series(file.ids, dtype="str")
    if not ours.is_unique and corpus.splits is not None and file.splits is not None:
        pairs = ((corpus.splits, ours), (file.splits, theirs))
        ours, theirs = (pd.Series(splits, dtype="str").fillna("") + "/" + ids for splits, ids in pairs)
    alone = np.flatnonzero(~ours.duplicated(keep=False))
    return np.append(alone, -1)[pd.Index(ours.iloc[alone]).get_indexer(pd.Index(theirs))]


def _same_text(file: RoleTable, at: int, corpus: Corpus, row: int) -> bool:
    """Where both have one, as far as it goes: an id alone may well be another file's."""
    if file.texts is None or corpus.texts is None:
        return True
    return plain(corpus.texts.at(row)[:300]).startswith(plain(file.texts.at(at)[:300])[:100])
