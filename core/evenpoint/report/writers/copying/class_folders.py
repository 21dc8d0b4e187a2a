"""Edits made to a corpus that has a folder per class: files move, and no file's bytes change."""

import posixpath

import numpy as np

from evenpoint.base.files import safe_name
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import LEVEL_SEPARATOR, folded
from evenpoint.data.splits import UNLABELLED
from evenpoint.report.tables import distinct_name
from evenpoint.report.writers.copying.edits import Changes, spell_split
from evenpoint.report.writers.copying.part import Unsupported

NO_CLASS = "unlabelled"  # the folder of documents without a label
Around = tuple[list[str], list[str]]  # the folders above and below those that name a class


def move_files(files: dict[str, bytes | str], edits: Changes) -> list[str]:
    """Rearranges `files`, which gives each path in the copy its path in the source. Returns what cannot be kept."""
    ids, moved = edits.source.ids_of(np.arange(len(edits.source))), np.union1d(edits.relabelled, edits.resplit).tolist()
    if moved and not edits.source.classes:  # beside class folders, a file would be no document
        moved = np.flatnonzero(~edits.dropped).tolist()
    around = {edits.old_splits[row]: _around(ids[row], edits.old_labels(row)) for row in _examples(edits)}
    content = {}
    for row in (*moved, *np.flatnonzero(edits.dropped).tolist()):
        content[row] = files.pop(ids[row])
        for label in edits.old_labels(row) if edits.source.multi_label else ():  # its copies under other classes
            files.pop(_path(_around(ids[row], edits.old_labels(row)), label, ids[row]), None)
    taken, renamed = {path.casefold() for path in files}, 0
    for row in moved:
        split, labels = edits.new_splits[row], edits.new_labels(row) or (NO_CLASS,)
        if split not in around:
            around[split] = _in_new_split(around.get("train") or next(iter(around.values())), split)
        place = around[split]
        stem, ending = posixpath.splitext(name := posixpath.basename(ids[row]))
        tried = list[str]()
        while any(_path(place, label, name).casefold() in taken for label in labels):
            tried.append(name.removesuffix(ending))
            name = distinct_name(stem, tried, 200, "-") + ending
        renamed += bool(tried)
        for label in labels:
            files[path := _path(place, label, name)] = content[row]
            taken.add(path.casefold())
    new = [name for name in edits.spellings if name not in edits.bare.classes]
    odd = [name for name in new if _levels(name) != name.split(LEVEL_SEPARATOR)]
    losses = {
        _("A document's id is its path, so those that move to another folder get new ids."): moved,
        _("Files that get a number added to their name, since it is taken: {count:,}."): renamed,
        _("These classes' folders get full-width signs in place of forbidden ones: {names}."): odd,
    }
    return [loss.format(count=renamed, names=join_names(odd)) for loss, applies in losses.items() if applies]


def _examples(edits: Changes) -> list[int]:
    """A document of each split, a labelled one if it has any."""
    order = np.argsort(~edits.source.labelled, kind="stable")
    return sorted(order[np.unique(edits.old_splits[order], return_index=True)[1]].tolist())


def _around(path: str, labels: tuple[str, ...]) -> Around:
    folders = path.split("/")[:-1]
    for label in labels:
        depth = label.count(LEVEL_SEPARATOR) + 1
        for start in reversed(range(len(folders) - depth + 1)):
            if folded(LEVEL_SEPARATOR.join(folders[start : start + depth])) == folded(label):
                return folders[:start], folders[start + depth :]
    if labels:
        raise Unsupported
    return [name for name in folders if not UNLABELLED.fullmatch(name)], []


def _in_new_split(other: Around, split: str) -> Around:
    if not split:
        raise Unsupported
    above, below = ([spell_split(safe_name(split), name, otherwise=name) for name in side] for side in other)
    return (above, below) if (above, below) != other else ([*above, safe_name(split)], below)


def _path(around: Around, label: str, file: str) -> str:
    return "/".join([*around[0], *_levels(label), *around[1], posixpath.basename(file)])


def _levels(label: str) -> list[str]:
    return list(map(safe_name, label.split(LEVEL_SEPARATOR)))
