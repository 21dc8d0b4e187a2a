"""Edits on many documents at once, made ready for the log. The window, `evenpoint clean` and Python all use these.

The first of them reads every text, so the window calls them on its worker.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.edits import DefineClass, Drop, Edit, MapClasses, Names, Relabel
from evenpoint.review.class_names import ClassNames
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of, set_numbers


@dataclass(frozen=True, eq=False)
class Repair:
    """The edits of one step, and what to show of them beforehand. It has none if there is nothing to do."""

    edits: tuple[Edit, ...]
    summary: str  # what they do, in the imperative
    rows: Ints = field(default_factory=lambda: np.empty(0, dtype=int))  # the documents concerned, copies side by side

    def with_author(self, author: str, note: str = "") -> "Repair":
        return replace(self, edits=tuple(replace(edit, author=author, note=note or edit.note) for edit in self.edits))

    def corrects_labels(self, corrections: Corrections) -> bool:
        """Whether it relabels any document that has a label in the source."""
        relabelled = (corrections.documents.rows_of(edit.keys) for edit in self.edits if isinstance(edit, Relabel))
        return any(corrections.original.labelled[rows].any() for rows in relabelled)

    def __add__(self, other: "Repair") -> "Repair":
        parts = [part for part in (self, other) if part.edits] or [self]
        rows = np.append(self.rows, other.rows)
        return Repair(self.edits + other.edits, join_sentences(part.summary for part in parts), rows)


def drop(corrections: Corrections, rows: Ints) -> Repair:
    rows = _kept(corrections, rows)
    summary = ngettext("Drop {count:,} document.", "Drop {count:,} documents.", len(rows)).format(count=len(rows))
    return Repair((Drop(corrections.documents.keys_of(rows)),) if len(rows) else (), summary, rows)


def restore(corrections: Corrections, rows: Ints) -> Repair:
    rows = np.intersect1d(rows, np.flatnonzero(corrections.replay.dropped))
    summary = ngettext("Restore {count:,} document.", "Restore {count:,} documents.", len(rows)).format(count=len(rows))
    return Repair((Drop(corrections.documents.keys_of(rows), restores=True),) if len(rows) else (), summary, rows)


def relabel(corrections: Corrections, rows: Ints, labels: Names) -> Repair:
    """Give all these documents the same labels."""
    return relabel_each(corrections, rows, lambda _present: labels)


def add_label(corrections: Corrections, rows: Ints, name: str) -> Repair:
    return relabel_each(corrections, rows, lambda present: (*present, name))


def remove_label(corrections: Corrections, rows: Ints, name: str) -> Repair:
    rows = _kept(corrections, rows)
    rows = rows[corrections.corpus.labelled[rows]]
    return relabel_each(corrections, rows, lambda present: (each for each in present if each != name))


def relabel_each(corrections: Corrections, rows: Ints, new_labels: Callable[[Names], Iterable[str]]) -> Repair:
    """`new_labels` is given a document's present ones."""
    corpus, rows = corrections.corpus, _kept(corrections, rows)
    wanted: dict[Names, list[Ints]] = {}
    for alike in split_by(rows, 2 * set_numbers(corpus.gold.take(rows)) + corpus.labelled[rows]):
        present = names_of(corpus, int(alike[0]))
        labels = corrections.replay.resolve(new_labels(present))
        if set(labels) != set(present) or not corpus.labelled[alike[0]]:
            wanted.setdefault(labels, []).append(alike)
    return assign_labels(corrections, {labels: np.concatenate(parts) for labels, parts in wanted.items()})


def assign_labels(corrections: Corrections, wanted: Mapping[Names, Ints]) -> Repair:
    """Give each of these sets of labels to its documents."""
    anchors, rows = corrections.documents, np.concatenate([np.empty(0, dtype=int), *wanted.values()])
    edits = tuple(
        Relabel(anchors.keys_of(np.sort(its)), labels, examples=anchors.examples_of(labels))
        for labels, its in wanted.items()
    )
    summary = ngettext("Relabel {count:,} document.", "Relabel {count:,} documents.", len(rows))
    return Repair(edits, summary.format(count=len(rows)), rows)


def rename_classes(corrections: Corrections, renamings: Iterable[tuple[str, str]]) -> Repair:
    """All at once, so that two classes can swap their names. Classes that get one name merge."""
    known, mapping = corrections.classes, dict[str, str]()
    spellings = ClassNames(known, several=False)
    for before, typed in renamings:
        # Names that differ only in case or width would be one class again when the copy is read.
        after = meant if (meant := spellings.one(typed)) and meant != before else typed.strip()
        if before not in known:
            message = _("{corpus} has no class “{name}” to rename. Its classes are {classes}.")
            raise Refusal(message.format(corpus=corrections.original.name, name=before, classes=join_names(known, 8)))
        if not after or mapping.setdefault(before, after) != after:
            raise Refusal(_("Give “{name}” one new name.").format(name=before))
    mapping = {before: after for before, after in mapping.items() if before != after}
    names, sentences = {name for name in known if name not in mapping}, []
    for before, after in mapping.items():
        sentence = _("Merge “{before}” into “{after}”.") if after in names else _("Rename “{before}” to “{after}”.")
        sentences.append(sentence.format(before=before, after=after))
        names.add(after)
    corpus, examples = corrections.corpus, corrections.documents.examples_of(mapping.values())
    rows = np.unique(corpus.gold.rows[np.isin(corpus.classes, list(mapping))[corpus.gold.codes]])
    edits = (MapClasses(tuple(mapping.items()), examples=examples),) if mapping else ()
    return Repair(edits, join_sentences(sentences), rows)


def define_classes(corrections: Corrections, definitions: Mapping[str, str]) -> Repair:
    """A name that is no class yet becomes one, to label with."""
    given = {name.strip(): definition.strip() for name, definition in definitions.items() if name.strip()}
    edits = tuple(
        DefineClass(name, definition, examples=corrections.documents.examples_of([name]))
        for name, definition in given.items()
        if name not in corrections.classes or definition != corrections.definitions.get(name, "")
    )
    summary = ngettext("Define {count:,} class.", "Define {count:,} classes.", len(edits))
    return Repair(edits, summary.format(count=len(edits)))


def split_by(rows: Ints, keys: Ints) -> list[Ints]:
    """The rows of each key, in their order."""
    return [rows[places] for places in pd.Series(keys).groupby(keys).indices.values()]


def _kept(corrections: Corrections, rows: Ints) -> Ints:
    rows = pd.unique(np.asarray(rows, dtype=int))
    return rows[~corrections.replay.dropped[rows]]
