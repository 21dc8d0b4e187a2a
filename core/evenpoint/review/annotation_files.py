"""From annotators' files, in any of their layouts, to votes on documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.base.arrays import Ints, pair_keys, run_starts
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.base.spelling import tidied
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import InputFile
from evenpoint.data.labels import Labels
from evenpoint.data.texts import TextColumn
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining.loading import check_named
from evenpoint.metrics.agreement import Votes
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import gold_in, short_name
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.annotations import per_annotation
from evenpoint.readers.registry import read_table
from evenpoint.review.annotation_layout import Layout, document_columns, layout_of
from evenpoint.review.annotations import Annotations
from evenpoint.review.queue import Names, set_numbers


@dataclass(frozen=True, eq=False)
class _Sheet:
    """One file's rows."""

    file: RoleTable
    layout: Layout
    name: str
    people: "pd.Series[str] | None"  # whose each row is, where a column says so
    ids: "pd.Series[str] | None"
    texts: "pd.Series[str] | None"


def read_annotations(files: Sequence[InputFile], exact_labels: bool = False) -> Annotations:
    opened = [RoleTable(per_annotation(read_table(file.path, file.reading)), file.reading) for file in files]
    check_named(opened)
    sheets = [_sheet(file, name, len(opened) == 1) for file, name in zip(opened, _names(opened), strict=True)]
    documents, ids, texts = _documents(sheets)
    columns = [
        (sheet, rows, name) for sheet, rows in zip(sheets, documents, strict=True) for name in sheet.layout.labels
    ]
    vocabulary = Vocabulary(exact_labels)
    answers, answered = _answers([(sheet.file, name) for sheet, _rows, name in columns], vocabulary)

    people = [_people(sheet, name, sheets) for sheet, _rows, name in columns]
    voted = np.concatenate(answered) >= 0
    annotators, names = pd.factorize(pd.concat(people)[voted])
    rows, codes = np.concatenate([rows for _sheet, rows, _name in columns])[voted], np.concatenate(answered)[voted]
    keys = pair_keys(rows, annotators)
    order = np.argsort(keys, kind="stable")
    first = run_starts(keys[order])
    if len(clashes := np.flatnonzero(~first & run_starts(codes[order]))):
        at = order[clashes[0]]
        starts = np.cumsum([0, *map(len, answered)])
        column = np.searchsorted(starts, place := np.flatnonzero(voted)[at], side="right") - 1
        raise _second_label(columns[column][0].file, int(place - starts[column]), names[annotators[at]])
    order = order[first]
    votes = Votes(int(np.concatenate(documents).max()) + 1, len(answers), rows[order], annotators[order], codes[order])
    if not votes.compared:
        cause = _("No document in {files} was labelled by two annotators, so there is nothing to compare.")
        raise Refusal(
            cause.format(files=join_names([str(file.path) for file in files])),
            _("If another column tells the documents apart, name it with --id."),
        )
    name = sheets[0].name if len(sheets) == 1 else _("annotations")
    findings = (*vocabulary.merges(), *(finding for sheet in sheets for finding in _left_out(sheet)))
    choices = tuple(opened[0].table.columns) if len(sheets) == 1 and len(columns) > 1 else ()
    sources = tuple(file.table.source for file in opened)
    return Annotations(name, tuple(names), answers, votes, ids, texts, findings, choices, sources)


def _names(files: list[RoleTable]) -> list[str]:
    """Files of one name go by their folders."""
    own = [short_name(file) for file in files]
    for names in (own, [file.path.absolute().parent.name for file in files], [file.path.name for file in files]):
        if len(set(names)) == len(names):
            return names
    return [f"{name} ({number})" for number, name in enumerate(own, 1)]


def _strings(column: cells.Column) -> "pd.Series[str]":
    return pd.Series(cells.strings(column), dtype="str")


def _sheet(file: RoleTable, name: str, alone: bool) -> _Sheet:
    layout = layout_of(file, alone)
    # In class folders an id holds the label, and so tells nothing about the document.
    ids = _strings(file.ids) if file.ids is not None and file.table.ordered else None
    texts = _strings(pa.chunked_array(list(file.texts.batches()))) if file.texts else None
    people = None
    if layout.annotator:
        different, codes = cells.distinct(file.table.columns[layout.annotator])
        spellings = Vocabulary()
        person = spellings.learn([tidied(cell) for cell in different.to_pylist()], np.bincount(codes).tolist())[codes]
        people = pd.Series(pa.array([*spellings.names, ""]).take(person % (len(spellings.names) + 1)), dtype="str")
        _check_filled(file, people, layout.annotator)
        if not file.reading.id and people.nunique() > 1 and (ids is None or ids.is_unique):  # ids of annotations
            others = (_strings(file.table.columns[column]).str.strip() for column in document_columns(file, layout))
            ids = next((other for other in others if not other.is_unique), None if alone and file.texts else ids)
    if ids is not None:
        _check_filled(file, ids, file.roles.id or "id")
        if file.splits is not None and ids.groupby(file.splits.codes).nunique().sum() > ids.nunique():
            ids = pd.Series(file.splits, dtype="str").fillna("") + "/" + ids  # unique only within a split
    return _Sheet(file, layout, name, people, ids, texts)


def _check_filled(file: RoleTable, values: "pd.Series[str]", column: str) -> None:
    if len(empty := np.flatnonzero(values == "")):
        cause = _("{place}: the column “{column}” is empty.")
        raise Refusal(cause.format(place=file.table.place(int(empty[0])), column=column))


def _people(sheet: _Sheet, column: str, sheets: list[_Sheet]) -> "pd.Series[str]":
    """Whose each cell of a column is."""
    if sheet.people is not None:
        # Everyone who works alone in an annotation tool is its user 1.
        everyone = pd.concat([other.people for other in sheets if other.people is not None])
        if len(sheets) == 1 or everyone.nunique() > 1 or len(everyone) == len(sheet.people):
            return sheet.people
    return pd.Series(column if len(sheet.layout.labels) > 1 else sheet.name, index=range(len(sheet.file)), dtype="str")


def _documents(sheets: list[_Sheet]) -> "tuple[list[Ints], pd.Series[str] | None, TextColumn | None]":
    """Each row's document, by id, else by text, else by place; and the documents' ids and texts."""
    step()
    sizes = [len(sheet.file) for sheet in sheets]
    blank = [pd.Series("", index=range(size), dtype="str") for size in sizes]
    given = [none if sheet.texts is None else sheet.texts for sheet, none in zip(sheets, blank, strict=True)]
    texts, ids = pd.concat(given, ignore_index=True), None
    text_codes = pd.factorize(texts.str.replace(r"\s+", " ", regex=True).str.strip())[0]
    if all(sheet.ids is not None for sheet in sheets):
        documents, named = pd.factorize(pd.concat([sheet.ids for sheet in sheets if sheet.ids is not None]))
        ids = pd.Series(named, dtype="str")
    elif all(sheet.texts is not None for sheet in sheets):
        # Equal texts pair off in the order in which each annotator has them.
        owners = pd.concat([none if s.people is None else s.people for s, none in zip(sheets, blank, strict=True)])
        groups = [np.repeat(np.arange(len(sheets)), sizes), pd.factorize(owners)[0], text_codes]
        occurrence = pd.Series(text_codes).groupby(groups).cumcount().to_numpy()
        documents = pd.factorize(pair_keys(occurrence, text_codes))[0]
    else:
        _check_rows_line_up(sheets)
        documents = np.tile(np.arange(sizes[0]), len(sheets))
    written = np.flatnonzero(texts != "")
    shown = np.unique(documents, return_index=True)[1]
    shown[documents[written][::-1]] = written[::-1]
    if len(other := written[text_codes[written] != text_codes[shown[documents[written]]]]) * 10 > len(written):
        which = int(np.searchsorted(np.cumsum(sizes), other[0], side="right"))
        cause = _(
            "{place}: this document has another text elsewhere, as have {count:,} rows in all. The ids do not fit."
        )
        place = sheets[which].file.table.place(int(other[0]) - sum(sizes[:which]))
        raise Refusal(cause.format(place=place, count=len(other)), _("Name the column of ids with --id."))
    column = TextColumn(pa.array(texts.iloc[shown])) if len(written) else None
    return np.split(documents, np.cumsum(sizes)[:-1]), ids, column


def _check_rows_line_up(sheets: list[_Sheet]) -> None:
    for sheet in sheets:
        if len(sheet.file) != len(sheets[0].file) or (sheet.people is not None and sheet.people.nunique() > 1):
            cause = _(
                "{file} has neither ids nor texts in common with the other annotations, and its rows do not line up."
            )
            question = Question("id", sheet.file.path, tuple(sheet.file.table.columns))
            raise Refusal(cause.format(file=sheet.file.path), _("Name the column of ids with --id."), question)


def _answers(columns: list[tuple[RoleTable, str]], vocabulary: Vocabulary) -> tuple[tuple[Names, ...], list[Ints]]:
    """The different answers, and for each cell of each column its answer's code, or −1 if it gives none."""
    known = {spelling for file, name in columns for spelling in file.written(name).spellings}
    usual = {mark for file, name in columns for mark in gold_in(file, name, known).separators}
    written = [gold_in(file, name, known, tuple(usual)) for file, name in columns]
    counts = np.concatenate([each.counts for each in written]).tolist()
    vocabulary.learn([spelling for each in written for spelling in each.spellings], counts)
    given = [each.coded(vocabulary) for each in written]
    if all(labels.at_most_one for labels in given):
        return tuple((name,) for name in vocabulary.names), [labels.single for labels in given]
    starts = np.cumsum([0, *(labels.documents for labels in given)])
    rows = np.concatenate([labels.rows + start for labels, start in zip(given, starts, strict=False)])
    stacked = Labels(int(starts[-1]), rows, np.concatenate([labels.codes for labels in given]))
    # An empty list is an answer. An empty cell is someone who did not see the document.
    listed_cells = [
        np.asarray(cells.chunked(column).is_valid()) & cells.is_list(column)
        for column in (file.table.columns[name] for file, name in columns)
    ]
    cast = np.flatnonzero((stacked.per_document > 0) | np.concatenate(listed_cells))
    first, sets = np.unique(set_numbers(stacked)[cast], return_index=True, return_inverse=True)[1:]
    found = [tuple(stacked.of(int(row)).tolist()) for row in cast[first]]
    order = sorted(range(len(found)), key=found.__getitem__)
    codes = np.full(stacked.documents, -1)
    codes[cast] = np.argsort(order)[sets]
    return tuple(tuple(vocabulary.names[code] for code in found[at]) for at in order), np.split(codes, starts[1:-1])


def _second_label(file: RoleTable, row: int, annotator: str) -> Refusal:
    cause = _(
        "{place}: {annotator} has already given this document another label. "
        "Keep one of the rows, or put several labels in one cell."
    )
    return Refusal(cause.format(place=file.table.place(row), annotator=annotator))


def _left_out(sheet: _Sheet) -> list[Finding]:
    if not sheet.layout.left_out:
        return []
    text = _("In {file}, the annotators are {annotators}. These columns are not counted: {others}.").format(
        file=sheet.file.path.name, annotators=join_names(sheet.layout.labels), others=join_names(sheet.layout.left_out)
    )
    return [Finding("columns-left-out", text, "info")]
