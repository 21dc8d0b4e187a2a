"""A folder per class and a file per document, perhaps under a folder per split."""

import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.spelling import LEVEL_SEPARATOR
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import UNLABELLED, split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import role_named
from evenpoint.readers.formats.class_list import names_among, names_in
from evenpoint.readers.formats.file_names import data_files, is_no_data, is_note, stem_of
from evenpoint.readers.formats.parsing import label_lists
from evenpoint.readers.formats.records import record_table
from evenpoint.readers.formats.split_tables import SHARD, ask_which_files, table_files
from evenpoint.readers.io.encoding import DAMAGE
from evenpoint.readers.io.file_texts import FileTexts, left_out
from evenpoint.readers.io.storage import Folder, decode_names
from evenpoint.readers.table import RawTable, Role

Parts = tuple[str, ...]  # a folder's path from the opened one
Place = tuple[str, Parts]  # the split and the levels of the class of the files right in a folder

_ROLES: dict[str, Role] = {"id": "id", "label": "gold", "split": "split"}
_TEXTS_AND_LABELS = ({"text", "label"}, {"text", "gold"})
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")  # how Python spells a byte of a name that is not UTF-8


def recognises(folder: Folder) -> bool:
    """Whether documents, and not tables of them, lie in several folders."""
    return len({name.rpartition("/")[0] for name in folder.names if "/" in name}) > 1 and not table_files(folder)


def read(folder: Folder, reading: Reading) -> RawTable:
    files: dict[Parts, list[str]] = {}
    for path, group in groupby(folder.names, lambda name: name.rpartition("/")[0]):
        files.setdefault(tuple(path.split("/")) if path else (), []).extend(group)
    found = _places([path for path, names in files.items() if not all(map(is_no_data, names))] or files).items()
    places = {path: (split, tuple(filterfalse(SHARD.fullmatch, levels))) for path, (split, levels) in found}
    # Many folders whose few files have the same names are documents, not classes.
    kinds = sorted({posixpath.basename(name) for path in places for name in files[path]}) if len(places) > 50 else []
    if 0 < len(kinds) < 10 and not any(map(str.isdigit, "".join(kinds))):
        if len(kinds) > 1:
            raise ask_which_files(folder, [f"*/{name}" for name in kinds])
        places = {path: (split, levels[:-1]) for path, (split, levels) in places.items()}
    if not any(levels for _split, levels in places.values()):
        return read_flat(folder)
    if len(places) == 2 and {role_named(path[-1].removesuffix("s")) for path in places} in _TEXTS_AND_LABELS:
        cause = _("{file} has each document's label in a file of its own. Put a table of file names and labels in it.")
        raise Refusal(cause.format(file=folder.path))
    parents = {path[:depth] for path in files for depth in range(len(path))}
    beside = [name for path in files if path not in places for name in files[path]]
    documents = {
        path: [name for name in files[path] if not is_note(name)] if path in parents else files[path] for path in places
    }

    names = [name for group in documents.values() for name in group]
    place_of = np.repeat(np.arange(len(places)), [len(group) for group in documents.values()])
    ids = readable_names(names, folder)
    splits = pa.array([split for split, _levels in places.values()]).dictionary_encode().take(place_of)
    levels = [LEVEL_SEPARATOR.join(levels) for _split, levels in places.values()]
    labels = readable_names(["" if UNLABELLED.fullmatch(name) else name for name in levels], folder)
    texts = FileTexts(folder, names)
    kept, document_of = np.unique(_first_copies(names, splits, texts.hashes), return_inverse=True)

    gold, order = labels.take(place_of), np.argsort(document_of, kind="stable")
    gold = gold if len(kept) == len(names) else label_lists(document_of[order], gold.take(order), len(kept))
    columns = {"id": ids.take(kept), "label": gold}
    if any(splits.dictionary.to_pylist()):
        columns["split"] = splits.take(kept)
    strays = readable_names([name for name in beside if not is_note(name)], folder).to_pylist()
    texts.names = [names[row] for row in kept.tolist()]
    # A list among the class folders or beside the opened folder counts if it is about these folders.
    listed = names_among(folder, beside) or names_in(folder.path.absolute().parent, None, folder.chosen_encoding)
    listed = listed if {*listed, *listed.values(), ""}.issuperset(labels.to_pylist()) else {}
    source, findings = texts.source(_("Class folders")), left_out(strays) + _copies_finding(document_of)
    roles = {name: _ROLES[name] for name in columns}
    table = RawTable(source, columns, roles, texts=texts, class_names=listed, ordered=False, findings=findings)
    if all(name.endswith(".json") for name in names):  # then a document is a record, and its text one of the fields
        fields = record_table(source, [_fields_in(text.as_py()) for some in texts.batches() for text in some]).columns
        return replace(table, columns={**fields, **columns}, texts=None)
    return table


def _fields_in(text: str) -> dict[str, Any]:
    with suppress(ValueError, AttributeError, RecursionError):
        return {key: value for key, value in json.loads(text).items() if not isinstance(value, list | dict)}
    return {"text": text}


def with_listed_documents(folder: Folder, table: RawTable) -> RawTable | None:
    """A table with the texts of the files that one of its columns names, if it has such a column."""
    # Of two files with one name, the one in a folder such as `texts` comes last, and wins.
    ranked = sorted(folder.names, key=lambda name: "text" in posixpath.dirname(name).lower())
    paths = {key: name for name in ranked for key in (stem_of(name), posixpath.basename(name), name)}
    for column, values in table.columns.items():
        some = set(cells.sample(values))
        if len(some) * 2 > min(len(table), 200) and paths.keys() >= some:
            names = [paths.get(cell, "") for cell in cells.strings(values).to_pylist()]
            if "" in names:
                cause, row = _("{place}: there is no file “{name}” in {folder}."), names.index("")
                raise Refusal(cause.format(place=table.place(row), name=values[row], folder=folder.path))
            return replace(table, texts=FileTexts(folder, names), roles={column: "id"}, parts=((0, table.source),))
    return None


def read_flat(folder: Folder) -> RawTable:
    """Documents in one folder. Names such as `pos.12.txt` and `neg.7.txt` give classes; otherwise they have none."""
    names = data_files(folder)
    words = [re.sub(r"[\W\d_]+", " ", stem_of(name)).strip() for name in names]
    counts = Counter(words)
    labelled = len(counts) > 1 and min(counts.values()) > 1 and all(counts) and not any(map(split_of, counts))
    words = words if labelled else [""] * len(names)
    columns = {"id": readable_names(names, folder), "label": readable_names(words, folder)}
    if all(splits := [split_of(posixpath.dirname(name)) for name in names]):
        columns["split"] = pa.array(splits)
    source = (texts := FileTexts(folder, names)).source(_("A file for each document"))
    return RawTable(source, columns, {name: _ROLES[name] for name in columns}, texts=texts, ordered=False)


def _places(folders: Collection[Parts]) -> dict[Parts, Place]:
    """The split and class of each folder that holds documents."""
    top = 0
    while _is_wrapper(folders, top):
        (lone,), inner = _names_at(folders, top), _names_at(folders, top + 1)
        if split_of(lone) and not all(split_of(name, inner) for name in inner):  # a split, unless they are inside it
            break
        top += 1
    inside = [path for path in folders if len(path) > top]
    names = _names_at(inside, top)
    split = {name: found for name in names if (found := split_of(name, names))}
    with_classes = {path[top] for path in inside if len(path) > top + 1}
    # One class may well be called "train" or "test".
    if len(split) == len(names) or (len(set(split.values())) > 1 and split.keys() & with_classes):
        return _under_splits(inside, top, split)
    # Beside class folders, a lone "test" without any holds documents to classify.
    if list(split.values()) == ["test"] and len(names) > 2 and not with_classes:
        return {path: ("test", ()) if path[top] in split else ("train", path[top:]) for path in inside}
    lasts = {path[-1] for path in inside}
    if all(len(path) > top + 1 and split_of(path[-1], lasts) for path in inside):
        return {path: (split_of(path[-1], lasts) or "", path[top:-1]) for path in inside}
    return {path: ("", path[top:]) for path in inside}


def _under_splits(folders: list[Parts], top: int, split: dict[str, str]) -> dict[Parts, Place]:
    groups = {name: [path for path in folders if path[top] == name] for name in sorted(_names_at(folders, top))}
    all_wrapped = all(_is_wrapper(group, top + 1) for group in groups.values())
    places = {}
    for name, group in groups.items():
        # Unpacking train.zip on Windows gives train/train.
        wrapped = _is_wrapper(group, top + 1) and (all_wrapped or _names_at(group, top + 1) == {name})
        start = top + 1 + wrapped
        with_classes = [path for path in group if len(path) > start]
        # A split without class folders is unlabelled; any other such folder holds notes.
        for path in with_classes or (group if name in split else []):
            places[path] = (split.get(name, name), path[start:])
    return places


def _names_at(folders: Collection[Parts], depth: int) -> set[str]:
    return {path[depth] for path in folders if len(path) > depth}


def _is_wrapper(folders: Collection[Parts], depth: int) -> bool:
    """Whether there is a lone folder at this depth, with folders in it."""
    return len(_names_at(folders, depth)) == 1 and bool(_names_at(folders, depth + 1))


def _first_copies(names: list[str], splits: pa.DictionaryArray, hashes: list[int]) -> Ints:
    """For each file, the first one of its split with the same name and the same non-empty bytes."""
    first, content = np.arange(len(names)), np.array(hashes, dtype=np.int64)
    _hashes, same, counts = np.unique(content, return_inverse=True, return_counts=True)
    split, seen = splits.indices.to_numpy(), dict[tuple[int, str, int], int]()
    for row in np.flatnonzero((counts[same] > 1) & (content != 0)).tolist():
        first[row] = seen.setdefault((split[row], posixpath.basename(names[row]), hashes[row]), row)
    return first


def _copies_finding(document_of: Ints) -> tuple[Finding, ...]:
    rows = np.flatnonzero(np.bincount(document_of) > 1)
    text = ngettext(
        "{count:,} file has copies under other classes, so it is one document with several labels.",
        "{count:,} files have copies under other classes, so each is one document with several labels.",
        len(rows),
    ).format(count=len(rows))
    documents = Selection(_("Documents under several classes"), lambda: rows)
    return (Finding("copies-merged", text, "info", documents),) if len(rows) else ()


def readable_names(names: list[str], folder: Folder) -> pa.Array:
    """On Linux, names that were unpacked from a Windows archive are still in its encoding."""
    if _ESCAPED_BYTE.search("".join(names)):
        parts = {part for name in folder.names for part in name.split("/")}
        raw = {part: os.fsencode(part) for part in sorted(filter(_ESCAPED_BYTE.search, parts))}
        decoded = dict(zip(raw, decode_names(list(raw.values()), folder.chosen_encoding, folder.path), strict=True))
        names = [re.sub("[^/>]+", lambda part: decoded.get(part[0], part[0]), name) for name in names]
    readable = pa.array(names, pa.string())
    if broken := readable.filter(pc.match_substring(readable, DAMAGE)).to_pylist():
        cause = _("{file}: the name “{name}” has broken bytes. Rename it.")
        raise Refusal(cause.format(file=folder.path, name=broken[0]))
    return readable
