"""From annotators' files, in any of their layouts, to votes on documents."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.base.arrays import Ints, pair_keys, run_starts
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.edits import Names
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import EVERY_SHEET, InputFile
from evenpoint.data.labels import NO_LABEL
from evenpoint.data.texts import TextColumn
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining.loading import check_named_columns
from evenpoint.metrics.agreement import Votes
from evenpoint.readers.columns.gold import short_name
from evenpoint.readers.columns.names import find_column, plain
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.registry import read_table
from evenpoint.review.annotation_documents import MatchedDocuments, find_row, match_documents
from evenpoint.review.annotation_labels import GivenLabels, read_labels, scale_steps
from evenpoint.review.annotation_layout import (
    NO_VOTE,
    VoteTable,
    ask_for,
    label_column,
    read_one_annotator,
    read_row_per_document,
)
from evenpoint.review.annotation_rows import annotator_column, read_anonymous_rows, read_row_per_annotation
from evenpoint.review.annotations import Annotations, DocumentLabels

_USUAL = AnnotationOptions()


def read_annotations(files: Sequence[InputFile], options: AnnotationOptions = _USUAL) -> Annotations:
    """One file with everybody's labels, or a file or a sheet for each annotator or batch."""
    tables, left_out = zip(*map(_read_sheets, files), strict=True)
    annotations = annotations_in([table for own in tables for table in own], options)
    return replace(annotations, findings=(*annotations.findings, *filter(None, left_out)))


def annotations_in(tables: list[RoleTable], options: AnnotationOptions) -> Annotations:
    """The same, for tables that are already read."""
    check_named_columns(tables)
    sheets = [_read_votes(table, len(tables) == 1, options.ordered) for table in tables]
    sources = {table.path: table.table.source for table in tables}
    documents = match_documents(sheets, options.join)
    vocabulary = Vocabulary(options.exact_labels)
    columns = [(sheet.file, name) for sheet in sheets for name in sheet.labels]
    given = read_labels(columns, vocabulary, options.exact_labels)
    names, votes, contradictions = _collect_votes(sheets, _name_tables(tables), documents, given)
    if not votes.compared:
        cause = _("No document in {files} was labelled by two annotators, so there is nothing to compare.")
        remedy = _("If another column tells the documents apart, name it with --id.")
        raise ask_for("id", tables[0], cause, remedy, files=join_names(list(map(str, sources))))
    if options.ordered:
        votes = replace(votes, steps=scale_steps(given.label_sets, tables[0]))
    findings = [*contradictions, *vocabulary.merges(), *given.findings]
    findings += {finding.text: finding for sheet in sheets for finding in sheet.findings}.values()
    known = DocumentLabels(given.label_sets, np.full(documents.count, NO_LABEL))
    if options.truth:
        truth = _read_truth(options.truth, sheets[0])
        known, unmatched = _match_truth(truth, documents, given.label_sets, deepcopy(vocabulary), options.exact_labels)
        findings += unmatched
        sources.setdefault(truth.file.path, truth.file.table.source)
    return Annotations(
        short_name(tables[0]) if len({table.path for table in tables}) == 1 else _("annotations"),
        names,
        given.label_sets,
        votes,
        known,
        documents.ids,
        None if documents.texts is None else TextColumn(pa.array(documents.texts)),
        tuple(findings),
        tuple(tables[0].table.columns) if len(tables) == 1 and not tables[0].table.roles else (),
        tuple(sources.values()),
        sheets[0].row_roles,
    )


def _read(file: InputFile) -> RoleTable:
    table = read_table(file.path, file.reading)
    return RoleTable(table.per_annotation() if table.per_annotation else table, file.reading)


def _read_sheets(file: InputFile) -> tuple[list[RoleTable], Finding | None]:
    """A file's table, or those of a workbook with a sheet per annotator."""
    try:
        return [_read(file)], None
    except Refusal as refusal:
        if not (refusal.question and refusal.question.option == "sheet") or file.reading.sheet:
            raise
        found = {}
        sheets = [name for name in refusal.question.choices if name != EVERY_SHEET]
        for name in sheets:
            with suppress(Refusal):  # it is then named as left out
                table = _read(InputFile(file.path, replace(file.reading, sheet=name)))
                if label_column(table) and not NO_VOTE.search(plain(name)):
                    found[name] = table
        # Instructions and lists of classes lack what the annotators' sheets have in common.
        shapes = {
            name: (bool(table.roles.id), bool(table.texts), len(table.table.columns) > 1)
            for name, table in found.items()
        }
        usual = Counter(shapes.values()).most_common(1)
        if len(kept := [name for name in found if shapes[name] == usual[0][0]]) < 2:
            raise
        text = _("In {file}, the annotators are {annotators}. These sheets are not counted: {others}.")
        others = [name for name in sheets if name not in kept]
        text = text.format(file=file.path.name, annotators=join_names(kept), others=join_names(others))
        return [found[name] for name in kept], Finding("sheets-left-out", text, "info") if others else None


def _read_votes(file: RoleTable, alone: bool, ordered: bool) -> VoteTable:
    """The reading's `predicted` names the annotators' columns, or the one that says whose each row is."""
    found = (find_column(name, file.table.columns) for name in file.reading.predicted)
    asked = tuple(dict.fromkeys(filter(None, found)))
    who = annotator_column(file)
    if len(asked) == 1 and (alone or file.reading.gold):
        who = asked[0]
    elif asked:
        return VoteTable(file, asked)
    if who and (layout := read_row_per_annotation(file, who, alone)):
        return layout
    if not alone and (layout := read_one_annotator(file)):
        return layout
    return (None if who else read_anonymous_rows(file)) or read_row_per_document(file, ordered)


def _name_tables(files: list[RoleTable]) -> list[str]:
    """Files of one name go by their folders, and the sheets of one file by their own names."""
    own = [short_name(file) for file in files]
    sheets = [file.table.source.sheet or name for file, name in zip(files, own, strict=True)]
    for names in (own, [file.path.absolute().parent.name for file in files], [file.path.name for file in files]):
        if len(set(names)) == len(names):
            return names
    if all(file.reading.sheet for file in files):
        return sheets
    return [f"{name} ({number})" for number, name in enumerate(own, 1)]


def _number_annotators(sheets: list[VoteTable], sheet_names: list[str]) -> tuple[Ints, list[str]]:
    """Whose each cell is, through all the columns of labels."""
    signed = [sheet.people for sheet in sheets if sheet.people is not None]
    # Everyone who works alone in an annotation tool is its user 1.
    by_column = len(signed) < 2 or pd.concat(signed).nunique() > 1
    codes, names = [], dict[str, int]()
    for sheet, sheet_name in zip(sheets, sheet_names, strict=True):
        for column in sheet.labels:
            if sheet.people is not None and by_column:
                own, different = pd.factorize(sheet.people)
                codes.append(np.array([names.setdefault(name, len(names)) for name in different])[own])
            else:
                name = column if len(sheet.labels) > 1 else sheet_name
                codes.append(np.full(len(sheet), names.setdefault(name, len(names))))
    return np.concatenate(codes), list(names)


def _collect_votes(
    sheets: list[VoteTable], sheet_names: list[str], documents: MatchedDocuments, given: GivenLabels
) -> tuple[tuple[str, ...], Votes, list[Finding]]:
    """The annotators and their votes. Where someone gave one document two labels, neither counts."""
    by_column, classes = [sheet for sheet in sheets for _column in sheet.labels], len(given.label_sets)
    rows = np.concatenate([own for sheet, own in zip(sheets, documents.of_rows, strict=True) for _ in sheet.labels])
    cast = np.flatnonzero((codes := np.concatenate(given.codes)) != NO_LABEL)
    rows, codes = rows[cast], codes[cast]
    if any(sheet.anonymous for sheet in sheets):
        order = np.argsort(rows, kind="stable")
        return (), Votes(documents.count, classes, rows[order], np.zeros_like(order), codes[order]), []
    people, names = _number_annotators(sheets, sheet_names)
    people = people[cast]
    if "" in names and len(nobody := cast[people == names.index("")]):
        sheet, row = find_row(by_column, nobody[0])
        raise sheet.empty_cell(row, sheet.annotator)
    order = np.argsort(keys := pair_keys(rows, people), kind="stable")
    first = run_starts(keys[order])
    findings = []
    if len(clashes := order[~first & run_starts(codes[order])]):
        contradicted = np.isin(keys[order], keys[clashes]) & first
        count, example = int(contradicted.sum()), int(clashes.min())
        sheet, row = find_row(by_column, cast[example])
        cause = _("{place}: {annotator} has already given this document another label.")
        cause = cause.format(place=sheet.file.table.place(row), annotator=names[people[example]])
        if count * 10 > first.sum():  # no slips, but rows that are misread
            remedy = _("Keep one of the rows, or name the column of ids with --id and that of labels with --gold.")
            raise ask_for("id", sheets[0].file, "{clash}", remedy, clash=cause)
        text = _("{cause} Labels that contradict each other are not counted ({count:,} in all).")
        findings.append(Finding("contradicting-labels", text.format(cause=cause, count=count)))
        first &= ~contradicted
    order = order[first]
    present, annotators = np.unique(people[order], return_inverse=True)
    votes = Votes(documents.count, classes, rows[order], annotators, codes[order])
    return tuple(names[code] for code in present.tolist()), votes, findings


def _read_truth(truth: InputFile, annotated: VoteTable) -> VoteTable:
    """Its documents are named as in the annotations, if it has that column."""
    file = _read(truth)
    if (shared := find_column(annotated.file.roles.id, file.table.columns)) and not shared.startswith("#"):
        file = RoleTable(file.table, replace(file.reading, id=file.reading.id or shared))
    if not (label := file.roles.gold or label_column(file) or find_column(annotated.labels[0], file.table.columns)):
        cause = _("{file} has no column that is recognised as the labels. It has {columns}.")
        raise ask_for("gold", file, cause, _("Call the column of known answers “label”."))
    return VoteTable(file, (label,))


def _match_truth(
    truth: VoteTable, documents: MatchedDocuments, label_sets: tuple[Names, ...], vocabulary: Vocabulary, exact: bool
) -> tuple[DocumentLabels, list[Finding]]:
    given = read_labels([(truth.file, truth.labels[0])], vocabulary, exact)
    codes = {label_set: code for code, label_set in enumerate(label_sets)}
    new_codes = [codes.setdefault(label_set, len(codes)) for label_set in given.label_sets]
    recoded = np.array([*new_codes, NO_LABEL])[given.codes[0]]
    rows, labelled = documents.find(truth), recoded != NO_LABEL
    found = np.flatnonzero(labelled & (rows >= 0))
    known = np.full(documents.count, NO_LABEL)
    known[rows[found][::-1]] = recoded[found][::-1]
    file = truth.file.path
    if not len(found):
        raise Refusal(_("None of the documents in {file} is among those that were annotated.").format(file=file))
    if len(clashes := found[known[rows[found]] != recoded[found]]):
        cause = _("{place}: this document already has another known answer.")
        raise Refusal(cause.format(place=truth.file.table.place(int(clashes[0]))))
    used = {name for label_set in label_sets for name in label_set}
    strange = [code for code, label_set in enumerate(codes) if label_set and used.isdisjoint(label_set)]
    if np.isin(recoded[found], strange).mean() > 0.5:
        cause = _("Most known answers in {file} are labels that no annotator gave, such as “{label}”.")
        raise Refusal(cause.format(file=file, label=list(codes)[strange[0]][0]))
    text = ngettext(
        "{count:,} known answer in {file} is for a document that nobody annotated.",
        "{count:,} known answers in {file} are for documents that nobody annotated.",
        count := int(labelled.sum()) - len(found),
    )
    findings = [Finding("known-answers-unmatched", text.format(count=count, file=file.name), "info")] if count else []
    return DocumentLabels(tuple(codes), known), findings
