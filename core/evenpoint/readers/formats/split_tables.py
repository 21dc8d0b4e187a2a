"""A corpus that is spread over several tables: by split, by class, in shards, or as texts beside labels."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import SPLITS, split_of, without_split
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import has_labels, label_columns
from evenpoint.readers.columns.names import SPLIT, column_names, is_unnamed, unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import are_texts
from evenpoint.readers.formats.dialect import WHOLE_LINES
from evenpoint.readers.formats.file_names import TABLES, classes_by_name, data_files, filter_names, stem_of, suffix_of
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import RawTable

Part = tuple[str, RawTable]  # a file's path in the folder, or a sheet's name, and what it holds

_MOST_FILES = 500
_SOME_LINES, _MANY_LINES, _VERY_MANY_LINES = 5, 20, 200
_LARGE = 20_000  # bytes of JSON or XML, which may be on one line
_UNREAD = (".zip", ".rar", ".7z", ".tgz", ".tar", ".tar.gz")
SHARD = re.compile(r"(?i)\d+-of-\d+(-[0-9a-f]+)?|(part|shard|chunk|fold)[-_]?\d+")
_TEXTS = re.compile(r"(?i)(?<![a-z])(texts?|words|sentences?|docs?|data|x|src|in)(?![a-z])|文本")
_TRAIN_AND_DEV = re.compile(r"(?i)train[-_+]?(val|dev)[a-z]*(?![-_+]?[a-z])")
_RESULTS = re.compile(r"(?i)pred|result|submi|output|预测|结果")


def table_files(folder: Folder) -> list[str]:
    """The files that hold many documents each. None, if the folder has a file for each document."""
    if len(names := data_files(folder)) > _MOST_FILES:
        names = filter_names(lambda name: suffix_of(name) in TABLES or _split_in(stem_of(name)), names)
        return names if len(set(map(_split_in, names))) > 1 and len(names) < 10 else []
    names = [name for name in names if not name.lower().endswith(_UNREAD)]
    outer, beside = _outermost(names), Counter(map(posixpath.dirname, names))
    tables = [name for name in names if _holds_rows(folder, name, name in outer, beside[posixpath.dirname(name)])]
    if len(tables) * 2 < len(names) + (len(tables) < 2) and len({_split_in(name) for name in tables} - {None}) < 2:
        return names[: len(names) == 1]
    # Among long lists, a short file of the same kind is a list too. Beside a few, it may be a note.
    kinds, notes = set(map(suffix_of, tables)) - {""}, outer if len(tables) < 6 else ()
    return [name for name in names if name in tables or (name not in notes and suffix_of(name) in kinds)]


def _holds_rows(folder: Folder, name: str, at_top: bool, files_beside: int) -> bool:
    """Long documents have many lines too, so a numbered file or one of many in a class folder needs very many."""
    named, numbered = _split_in(stem_of(name)), re.search(r"\d\W*$|\d{3}", stem_of(name))  # unlike `3-sport`
    if suffix_of(name) in TABLES or (at_top and (named or suffix_of(name) == ".json")):
        return True
    file = folder.file(name)
    if b"\0\0" in file.start:  # a saved model or the like
        return False
    few = files_beside <= 20 if at_top else files_beside <= 3 and not numbered
    least = _SOME_LINES if named or (at_top and not numbered) else _MANY_LINES if few else _VERY_MANY_LINES
    lines = file.start.count(b"\n") * max(file.size / max(len(file.start), 1), 1)
    return lines >= least or (suffix_of(name) in (".json", ".xml") and file.size > _LARGE)


def _counts_its_lines(file: File) -> bool:
    """As `0:sport`, `1:money` and so on do."""
    lines = file.first_lines() if suffix_of(file.name) in ("", ".txt") else []
    return len(lines) > 1 and all(re.match(rf"{number}[:：\t ]", line) for number, line in enumerate(lines))


def _split_in(name: str) -> str | None:
    """By the file's own name, with its ending (`data.train`), or else by its folder's. `train_val` is to train on."""
    parts = PurePosixPath(_TRAIN_AND_DEV.sub("train", name)).parts[-2:]
    return next(filter(None, map(split_of, reversed(parts))), None)


def _families(names: list[str]) -> dict[str, list[str]]:
    """By what the files of one corpus have in common: `usual.txt` for `usual_train.txt` and `usual_test.txt`."""
    families, outer = dict[str, list[str]](), _outermost(names)
    for name in names:
        # An `eval` file stands in for the development split only where there is no other.
        rest = SHARD.sub("", without_split(stem_of(name))) + "eval" * (stem_of(name).lower().startswith("eval"))
        rest += "" if name in outer else without_split(posixpath.dirname(name))
        families.setdefault(re.sub(r"(?i)label(?:s|l?ed)?|gold|[\W_]+", "", rest) + suffix_of(name), []).append(name)
    return families


def read_tables(
    folder: Folder, names: list[str], read: Callable[[File, Reading], RawTable], reading: Reading
) -> RawTable:
    """One corpus from those of a folder's tables that belong together. Its `parts` say which they are."""
    if not reading.only:
        names = [name for name in names if not _RESULTS.search(stem_of(name))] or names
        names = outer if len(outer := _outermost(names)) > 1 else names  # one table may be a note about those below it
        largest, named = max(names, key=lambda name: folder.file(name).size), list(filter(_split_in, names))
        if named and largest not in named and "train" not in map(_split_in, named) and not reading.as_in_version_2:
            raise ask_which_files(folder, names)  # the largest may be to train on, or the whole
        names = named or names
    names = sorted(names, key=lambda name: SPLITS.index(_split_in(name) or "train"))
    by_split = any(map(_split_in, names))
    if len(names) == 1 and not by_split:
        table = read(folder.file(names[0]), reading)
        return replace(table, parts=table.parts or ((0, table.source),))

    @cache
    def opened(name: str, separator: str | None = reading.separator) -> RoleTable:
        return RoleTable(read(folder.file(name), replace(reading, separator=separator)), reading)

    usual = Counter(map(suffix_of, names)).most_common(1)[0][0]
    any_kind = reading.only or not _outermost(names)
    alike = [name for name in names if any_kind or suffix_of(name) == usual]
    counted = [name for name in alike if _counts_its_lines(folder.file(name))]
    if len(counted) == 1 and len(alike) > 2 and not reading.only and not reading.as_in_version_2:
        alike.remove(counted[0])  # it lists the classes, whatever its name
    classes = classes_by_name(alike)
    findings: tuple[Finding, ...] = ()
    tested = {label for name, label in classes.items() if label and _split_in(name) in ("dev", "test")}
    trained = {label for name, label in classes.items() if _split_in(name) == "train"}
    # `out_of_domain_dev` beside `in_domain_train` is no class.
    if classes and (not trained or tested <= trained) and _are_texts_alone(list(map(opened, classes))):
        texts = {name: opened(name, WHOLE_LINES) if has_labels(opened(name)) else opened(name) for name in classes}
        parts = [(name, with_label(file, "label", classes[name])) for name, file in texts.items()]
        lone = [file.table.columns[unnamed(0)] for file in texts.values() if list(file.table.columns) == [unnamed(0)]]
        if len(lone) == len(texts) and len({column[0].as_py() for column in lone}) == 1:  # all begin with a header
            parts = [(name, cells.filtered(table, np.arange(len(table)) > 0)) for name, table in parts]
        text = _("The classes are the names of the files, and each line or row is a document: {files}.")
        findings = (Finding("file-per-class", text.format(files=join_names(list(classes))), "info"),)
    else:
        files = _with_texts_joined(names if reading.only else _outermost(names), opened)
        labelled = {name: file for name, file in files.items() if file is not None and has_labels(file)}
        by_class = len(labelled) == len(files) and not by_split and _have_other_classes([*labelled.values()])
        chosen = list(files) if reading.only or by_class else _one_corpus(list(files), set(labelled), reading)
        if not chosen:
            raise ask_which_files(folder, list(files) or names)
        parts = [(name, (files[name] or opened(name)).table) for name in chosen]
        if reading.only and len({classes.get(name) for name in chosen}) > 1:  # which may be the classes after all
            parts = [(name, with_label(RoleTable(table, reading), "file", classes[name])) for name, table in parts]
    table = stacked(Source(folder.path, parts[0][1].source.format, parts[0][1].source.encoding), parts, reading)
    return replace(table, findings=table.findings + findings)


def ask_which_files(folder: Folder, names: list[str]) -> Refusal:
    """Offers the files whose names go together, the most complete set first."""
    families = sorted(_families(names).values(), key=len, reverse=True)
    choices = tuple(",".join(name.replace(",", "?") for name in family) for family in families)
    cause = _("{folder} holds tables that are not the splits of one corpus: {files}.")
    remedy = _('Open one of its files, or list those that belong together: --only "{files}". A * stands for any name.')
    cause = cause.format(folder=folder.path, files=join_names(names, 8))
    return Refusal(cause, remedy.format(files=",".join(families[0][:4])), Question("only", folder.path, choices))


def _are_texts_alone(files: list[RoleTable]) -> bool:
    """Lines that are short and repeat look like labels, and are taken for texts only if most files plainly are."""
    plain = [file for file in files if list(file.table.columns) == [unnamed(0)] and "label" not in file.path.name]
    plain = [file for file in plain if are_texts(cells.sample(file.table.columns[unnamed(0)]))]
    doubtful = [file for file in files if file not in plain and has_labels(file)]
    return len(doubtful) * 2 < len(files) and all(is_unnamed(name) for file in doubtful for name in file.table.columns)


def _have_other_classes(files: list[RoleTable]) -> bool:
    """Whether tables of one shape each hold classes that no other does."""
    alike = len({tuple(file.table.columns) for file in files}) == 1 and all(file.text_column for file in files)
    labels = [label for file in files if alike for label in file.labels_as_written if label.strip()]
    return alike and len(set(labels)) == len(labels) >= len(files)


def _outermost(names: list[str]) -> list[str]:
    """Those in the folder that holds them all, or in its folders for splits."""
    folders = map(posixpath.dirname, names)
    places = [posixpath.dirname(folder) if split_of(posixpath.basename(folder)) else folder for folder in folders]
    top = posixpath.commonpath(places or [""])
    return [name for name, place in zip(names, places, strict=True) if place == top]


def _one_corpus(names: list[str], labelled: set[str], reading: Reading) -> list[str]:
    """For each split, the file with labels whose family has most splits and the plainest name. None if two tie."""
    merits: dict[str, tuple[bool, int, bool]] = {}
    for key, files in _families(names).items():
        merits |= {name: (name in labelled, len(set(map(_split_in, files))), key[:1] in ("", ".")) for name in files}
    chosen, tied = [], False
    for split in dict.fromkeys(map(_split_in, names)):
        files = [name for name in names if _split_in(name) == split]
        best = [name for name in files if merits[name] == max(map(merits.__getitem__, files))]
        if len({SHARD.sub("", stem_of(name)) for name in best}) > 1:
            best, tied = [], True
        chosen += [name for name in best if suffix_of(name) == suffix_of(best[0])]  # and not again in another format
    return [] if tied and (labelled.isdisjoint(chosen) or not reading.as_in_version_2) else chosen


def _with_texts_joined(names: list[str], opened: Callable[[str], RoleTable]) -> dict[str, RoleTable | None]:
    """A file of labels takes in its split's file of texts. What cannot be read is None, and may never be needed."""
    files: dict[str, RoleTable | None] = dict.fromkeys(names)
    for name in names:
        with suppress(Refusal):
            files[name] = opened(name)
    texts = {name: file for name, file in files.items() if file and file.text_column and not has_labels(file)}
    for name, labels in list(files.items()):
        partners = [other for other in texts if _split_in(other) == _split_in(name)]
        if partners and labels and not labels.text_column and has_labels(labels):
            best = min(partners, key=lambda other: (abs(len(texts[other]) - len(labels)), not _TEXTS.search(other)))
            files[name] = RoleTable(_side_by_side(texts[best], labels), labels.reading)
            files.pop(best, None)
    return files


def _side_by_side(texts: RoleTable, labels: RoleTable) -> RawTable:
    if len(texts) != len(labels):
        texts, labels = texts.without_last_blank_lines(), labels.without_last_blank_lines()
    order = pc.index_in(labels.ids, texts.ids.combine_chunks()) if texts.ids and labels.ids else None
    differ = _("{texts} ({count:,} rows) and {labels} ({other:,} rows) do not list the same documents.")
    differ = differ.format(texts=texts.path, count=len(texts), labels=labels.path, other=len(labels))
    if order.null_count * 2 > len(order) if order else len(texts) != len(labels):
        raise Refusal(differ, _("List the files to read with --only."), Question("only", labels.path))
    if order and (order.null_count or len(texts) > len(labels)):
        found = Finding("left-out", join_sentences([differ, _("Those that have labels were read.")]))
        labels = replace(labels, table=replace(labels.table, findings=(*labels.table.findings, found)))
    left, right = _with_role_names(texts), _with_role_names(labels)
    left = {name: column.take(order) for name, column in left.items()} if order else left
    right.pop(labels.roles.id if texts.ids and labels.roles.id in left else "", None)
    columns = dict(zip(column_names([*left, *right]), [*left.values(), *right.values()], strict=True))
    return replace(labels.table, columns=columns, companions=(texts.path,))


def with_label(file: RoleTable, name: str, label: str) -> RawTable:
    """With a column of that name, which gives every row one label."""
    table = file.table
    columns = _with_role_names(file) if len(table.columns) != 1 else {"text": next(iter(table.columns.values()))}
    table = replace(table, columns=columns | {name: pa.repeat(label, len(table))})
    return cells.filtered(table, ~cells.is_blank(columns["text"])) if len(columns) == 1 else table


def _role_columns(file: RoleTable) -> dict[str, str]:
    """Role → column, for the roles that every part of a corpus may have under another name."""
    labels = label_columns(file)
    found = {"id": file.roles.id, "text": file.text_column, "label": labels[0] if len(labels) == 1 else None}
    return {role: name for role, name in found.items() if name}


def _with_role_names(file: RoleTable) -> dict[str, cells.Column]:
    renamed = {name: role for role, name in _role_columns(file).items() if is_unnamed(name)}
    return {renamed.get(name, name): column for name, column in file.table.columns.items()}


def stacked(source: Source, parts: Sequence[Part], reading: Reading) -> RawTable:
    """Tables end to end, each with the name that gives its split. Columns of one role become one column."""
    parts = [(name, table) for name, table in parts if len(table)] or parts[:1]
    tables, splits = [table for _name, table in parts], [_split_in(name) for name, _table in parts]
    first = RoleTable(tables[0], reading)
    names = _role_columns(first)
    pieces = []
    for (name, table), split in zip(parts, splits, strict=True):
        # A table of the first one's shape is read like it: a few rows say less about a column than many do.
        file = RoleTable(table, reading)
        if table.columns.keys() == first.table.columns.keys():
            file = file if len(table) >= 20 and names.get("label", "") in (file.text_column, file.roles.id) else first
        renamed = {column: names.setdefault(role, column) for role, column in _role_columns(file).items()}
        dropped = {*names.values(), file.roles.split if any(splits) else None} - renamed.keys()
        piece = {renamed.get(key, key): column for key, column in table.columns.items() if key not in dropped}
        split = split or (stem_of(name) if "train" in splits else "train")
        pieces.append(piece | ({SPLIT: pa.repeat(split, len(table))} if any(splits) else {}))
    lengths = [len(table) for table in tables]
    limits.DOCUMENTS.check(sum(lengths), source.path)
    order = sorted(dict.fromkeys(key for piece in pieces for key in piece), key=SPLIT.__eq__)
    filled = [dict.fromkeys(order, pa.nulls(length)) | piece for piece, length in zip(pieces, lengths, strict=True)]
    columns = {key: _end_to_end([cells.unpacked(piece[key]) for piece in filled]) for key in order}
    lines = [np.arange(1, len(table) + 1) if table.lines is None else table.lines for table in tables]
    return replace(
        tables[0],
        source=source,
        columns=columns,
        scores=None,
        lines=np.concatenate(lines),
        findings=tuple(finding for table in tables for finding in table.findings),
        parts=tuple(zip(np.cumsum([0, *lengths[:-1]]).tolist(), (table.source for table in tables), strict=True)),
        companions=tuple(path for table in tables for path in table.companions),
    )


def _end_to_end(columns: list[cells.Column]) -> pa.ChunkedArray:
    if any(map(cells.is_list, columns)):
        columns = [some if cells.is_list(some) else pc.split_pattern(some.cast(pa.string()), "\n") for some in columns]
    kind = pa.large_list(pa.large_string()) if cells.is_list(columns[0]) else pa.large_string()
    return pa.chunked_array([chunk for some in columns for chunk in cells.chunked(some.cast(kind)).chunks], kind)
