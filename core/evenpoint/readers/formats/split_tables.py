"""A corpus that is spread over several tables: by split, by class, in shards, or as texts beside labels."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import SPLITS, split_of, without_split
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import has_labels
from evenpoint.readers.columns.names import SPLIT, column_names, is_unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.file_names import TABLES, classes_by_name, data_files, stem_of, suffix_of
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import Table

Part = tuple[str, Table]  # a file's path in the folder, or a sheet's name, and what it holds

_MOST_FILES = 500
_MANY_LINES, _VERY_MANY_LINES = 5, 200
_SHARD = re.compile(r"(?i)\d+-of-\d+(-[0-9a-f]+)?|(part|shard|chunk)[-_]?\d+")
_HALF = re.compile(r"(?i)(?<![a-z])(texts?|sentences?|docs?|data|x|src|in|labels?|tags?|gold|y|tgt)(?![a-z])|文本|标签")
_RESULTS = re.compile(r"(?i)pred|result|submi|output|预测|结果")


def table_files(folder: Folder) -> list[str]:
    """The files that hold many documents each. None, if the folder has a file for each document."""
    names = data_files(folder)
    if len(names) > _MOST_FILES:
        names = [name for name in names if suffix_of(name) in TABLES or _split_in(stem_of(name))]
        return names if len(set(map(_split_in, names))) > 1 and len(names) < 10 else []
    top = posixpath.commonpath([_place(name) for name in names]) if names else ""
    tables = [name for name in names if _holds_rows(folder, name, _place(name) == top)]
    splits = {_split_in(name) for name in tables} - {None}
    return tables if len(tables) * 2 > len(names) or len(splits) > 1 else names[: len(names) == 1]


def _holds_rows(folder: Folder, name: str, at_top: bool) -> bool:
    """Long documents have many lines too, so in what may be a class folder it takes very many."""
    named = _split_in(stem_of(name)) is not None
    if suffix_of(name) in TABLES or (at_top and (named or suffix_of(name) == ".json")):
        return True
    file = folder.file(name)
    lines = file.start.count(b"\n") * max(file.size / max(len(file.start), 1), 1)
    return lines >= (_MANY_LINES if named or (at_top and not stem_of(name).isdigit()) else _VERY_MANY_LINES)


def _split_in(name: str) -> str | None:
    """By the file's own name, with its ending (`data.train`), or else by its folder's."""
    return next(filter(None, map(split_of, reversed(PurePosixPath(name).parts[-2:]))), None)


def _place(name: str) -> str:
    """The folder that a file is in, or the one above if that is a split."""
    folder = posixpath.dirname(name)
    return posixpath.dirname(folder) if split_of(posixpath.basename(folder)) else folder


def _family(name: str) -> str:
    """What the files of one corpus have in common: `usual.txt` for `usual_train.txt` and `usual_test_labels.txt`."""
    return re.sub(r"[\W_]+", "", _HALF.sub("", _SHARD.sub("", without_split(stem_of(name))))) + suffix_of(name)


def read_tables(folder: Folder, names: list[str], read: Callable[[File], Table], reading: Reading) -> Table:
    """One corpus from those of a folder's tables that belong together. Its `parts` say which they are."""
    names = [name for name in names if not _RESULTS.search(stem_of(name))] or names
    by_split = [name for name in names if _split_in(name)]
    names = sorted(by_split, key=lambda name: SPLITS.index(_split_in(name) or "")) or names
    first = read(folder.file(names[0]))
    if len(names) == 1 and not by_split:
        return replace(first, parts=((0, first.source),))
    classes = classes_by_name(names)
    by_class = bool(classes) and not has_labels(RoleTable(first, reading))
    chosen = names if by_class else _one_corpus(folder, names)
    parts = [(name, first if name == names[0] else read(folder.file(name))) for name in chosen]
    parts = _with_labels_joined([part for part in parts if len(part[1])] or parts[:1], reading)
    source = Source(folder.path, parts[0][1].source.format, parts[0][1].source.encoding)
    if by_class and not any(has_labels(RoleTable(table, reading)) for _name, table in parts):
        text = _("The classes are the names of the files, and each line or row is a document: {files}.")
        finding = Finding("file-per-class", text.format(files=join_names(names)), "info")
        table = stacked(source, [(name, _labelled(table, classes[name], reading)) for name, table in parts], reading)
        return replace(table, findings=(*table.findings, finding))
    whole = [(_split_in(name), _SHARD.search(name) and name) for name, _table in parts]
    if len(set(whole)) < len(whole):
        raise _ask_which(folder, [name for name, _table in parts])
    return stacked(source, parts, reading)


def _one_corpus(folder: Folder, names: list[str]) -> list[str]:
    """Of `train`, `train_small` and `test`, the two with one name. Other files only stand in for a missing split."""
    places = sorted({_place(name) for name in names})
    top = [name for name in names if _place(name) == posixpath.commonpath(places)]
    if not top:
        cause = _("{folder} has tables in several folders: {folders}. Open one of these.")
        raise Refusal(cause.format(folder=folder.path, folders=join_names(places)))
    families: dict[str, list[str]] = {}
    for name in top:
        families.setdefault(_family(name), []).append(name)
    merits = {key: (len(set(map(_split_in, files))), key[:1] in ("", ".")) for key, files in families.items()}
    best = [families[key] for key, merit in merits.items() if merit == max(merits.values())]
    splits = list(map(_split_in, top))
    if len(set(splits)) == len(top) or (len(top) == 2 and not any(splits)):
        return top
    stems = [sorted(map(stem_of, files)) for files in best]
    if len(stems[0]) > 1 and len(best) > 1 and all(some == stems[0] for some in stems):
        return best[0]  # the whole corpus in several formats
    keys = [(posixpath.dirname(name), stem_of(name)) for name in top]
    if copies := [name for name, key in zip(top, keys, strict=True) if keys.count(key) > 1 and any(splits)]:
        cause = _("{folder} holds the same split more than once: {files}. Keep one, or open one by itself.")
        raise Refusal(cause.format(folder=folder.path, files=join_names(copies)))
    if len(best) > 1 or (not any(splits) and len(best[0]) == 1):
        raise _ask_which(folder, top)
    return [name for name, split in zip(top, splits, strict=True) if name in best[0] or splits.count(split) == 1]


def _ask_which(folder: Folder, names: list[str]) -> Refusal:
    cause = _("{folder} holds tables that are not the splits of one corpus: {files}. Open one of its files.")
    return Refusal(cause.format(folder=folder.path, files=join_names(names, 8)))


def _with_labels_joined(parts: list[Part], reading: Reading) -> list[Part]:
    """A file of texts and a file of labels for the same split become one table, row by row."""
    tables = dict(parts)
    for one, other in combinations(list(tables), 2) if len(tables) < 20 else ():
        if one not in tables or other not in tables or _split_in(one) != _split_in(other):
            continue
        for name, labels_name in ((one, other), (other, one)):
            texts, labels = RoleTable(tables[name], reading), RoleTable(tables[labels_name], reading)
            if has_labels(labels) and not labels.text_column and texts.text_column and not has_labels(texts):
                tables[name] = _side_by_side(texts, labels)
                del tables[labels_name]
                break
    return list(tables.items())


def _side_by_side(texts: RoleTable, labels: RoleTable) -> Table:
    if len(texts) != len(labels):
        texts, labels = texts.without_last_blank_lines(), labels.without_last_blank_lines()
    if len(texts) != len(labels) or (texts.ids and labels.ids and not texts.ids.equals(labels.ids)):
        cause = _("{texts} ({count:,} rows) and {labels} ({other:,} rows) do not list the same documents in order.")
        raise Refusal(cause.format(texts=texts.path, count=len(texts), labels=labels.path, other=len(labels)))
    left, right = _with_role_names(texts), _with_role_names(labels)
    right.pop(labels.roles.id if texts.ids and labels.roles.id in left else "", None)
    columns = dict(zip(column_names([*left, *right]), [*left.values(), *right.values()], strict=True))
    return replace(labels.table, columns=columns, companions=(texts.path,))


def _labelled(table: Table, label: str, reading: Reading) -> Table:
    file = RoleTable(table, reading)
    columns = _with_role_names(file) if len(table.columns) > 1 else {"text": next(iter(table.columns.values()))}
    table = replace(table, columns=columns | {"label": pa.repeat(label, len(table))})
    return cells.filtered(table, ~cells.is_blank(columns["text"])) if len(columns) == 1 else table


def _role_columns(file: RoleTable) -> dict[str, str]:
    """Role → column, for the roles that every part of a corpus may have under another name."""
    found = {"id": file.roles.id, "text": file.text_column, "label": file.roles.gold or file.roles.label}
    return {role: name for role, name in found.items() if name}


def _with_role_names(file: RoleTable) -> dict[str, cells.Column]:
    renamed = {name: role for role, name in _role_columns(file).items() if is_unnamed(name)}
    return {renamed.get(name, name): column for name, column in file.table.columns.items()}


def stacked(source: Source, parts: Sequence[Part], reading: Reading) -> Table:
    """Tables end to end, each with the name that gives its split. Columns of one role become one column."""
    parts = [(name, table) for name, table in parts if len(table)] or parts[:1]
    tables, splits = [table for _name, table in parts], [_split_in(name) for name, _table in parts]
    first = RoleTable(tables[0], reading)
    names = _role_columns(first)
    pieces = []
    for table in tables:
        # A table of the first one's shape is read like it: a few rows say less about a column than many do.
        file = first if table.columns.keys() == first.table.columns.keys() else RoleTable(table, reading)
        renamed = {name: names.setdefault(role, name) for role, name in _role_columns(file).items()}
        dropped = file.roles.split if any(splits) else None
        others = {name: column for name, column in table.columns.items() if name not in renamed and name != dropped}
        others = {name: column for name, column in others.items() if name not in names.values()}
        pieces.append(others | {new: table.columns[old] for old, new in renamed.items()})
    lengths = [len(table) for table in tables]
    limits.DOCUMENTS.check(sum(lengths), source.path)
    order = dict.fromkeys([*(name for name in tables[0].columns if name in pieces[0]), *(n for p in pieces for n in p)])
    columns = {name: _end_to_end([piece.get(name) for piece in pieces], lengths) for name in order}
    if any(splits):
        columns[SPLIT] = pa.array(splits).take(np.repeat(np.arange(len(parts)), lengths))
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


def _end_to_end(columns: list[cells.Column | None], lengths: list[int]) -> pa.ChunkedArray:
    lists = any(column is not None and cells.is_list(column) for column in columns)
    kind = pa.large_list(pa.large_string()) if lists else pa.large_string()
    chunks = []
    for column, length in zip(columns, lengths, strict=True):
        if column is None:
            column = pa.nulls(length, kind)
        elif lists and not cells.is_list(column):
            column = pc.split_pattern(cells.strings(column), "\n")
        chunks += cells.chunked(cells.unpacked(column).cast(kind)).chunks
    return pa.chunked_array(chunks, kind)
