"""Playing a log of edits over the source, in order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.spelling import in_natural_order
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import AssignSplit, Decision, DefineClass, Drop, Edit, MapClasses, Names, Relabel
from evenpoint.data.labels import Labels
from evenpoint.data.splits import in_split_order
from evenpoint.review.anchors import Anchors

AS_IN_THE_SOURCE = -1


class Replay:
    """What the edits make of each document and each class."""

    def __init__(self, anchors: Anchors, edits: Sequence[Edit]) -> None:
        self._anchors, self._source = anchors, anchors.corpus
        self.history: list[tuple[int, Decision]] = []  # with each one's row, oldest first
        self.unmatched: list[Edit] = []  # made on documents or classes that the source no longer has
        self.mapping = {name: name for name in self._source.classes}  # from the source's classes
        self.aliases: dict[str, str] = {}  # from the names that were renamed or merged away
        self.definitions: dict[str, str] = {}
        self.label_sets: list[Names] = []
        self.assigned = np.full(len(self._source), AS_IN_THE_SOURCE, dtype=np.int32)  # a place in `label_sets`
        self.dropped = np.zeros(len(self._source), dtype=bool)
        self._splits: list[tuple[Ints, str]] = []
        documents = [edit.document for edit in edits if isinstance(edit, Decision)]
        rows = iter(anchors.locate([*documents, *(example for edit in edits for example in edit.examples)]))
        for edit in edits:
            if not (self._decide(edit, next(rows)) if isinstance(edit, Decision) else self._apply(edit)):
                self.unmatched.append(edit)

    def resolve(self, names: Iterable[str]) -> Names:
        """Never a class that was merged away."""
        resolved = {self.aliases.get(name, name) for name in names}
        return tuple(in_natural_order(resolved) if len(resolved) > 1 else resolved)

    def _decide(self, decision: Decision, row: int | None) -> bool:
        labels = self._anchors.follow(decision.labels, (*decision.examples, decision.document))
        if row is None or labels is None:
            return decision.action == "skip"
        labels = self.resolve(labels)
        self.history.append((row, decision if labels == decision.labels else replace(decision, labels=labels)))
        if decision.action != "skip":
            self._assign(row, labels)
        return True

    def _apply(self, edit: Edit) -> bool:
        """False unless all of it applies."""
        if isinstance(edit, MapClasses):
            before, after = zip(*edit.mapping, strict=True)
            if targets := self._anchors.follow(after, edit.examples):
                self._map(dict(zip(before, targets, strict=True)))
            return bool(targets)
        if isinstance(edit, DefineClass):
            for name in (names := self._anchors.follow((edit.name,), edit.examples)) or ():
                self.definitions[name] = edit.definition
                self.aliases.pop(name, None)  # a name that was given up is in use again
            return bool(names)
        assert isinstance(edit, Relabel | Drop | AssignSplit)
        found = self._anchors.rows_of(edit.keys)
        rows = found[found >= 0]
        if isinstance(edit, Drop):
            self.dropped[rows] = not edit.restores
        elif isinstance(edit, AssignSplit):
            self._splits.append((rows, edit.split))
        elif (labels := self._anchors.follow(edit.labels, edit.examples)) is None:
            return False
        else:
            self._assign(rows, self.resolve(labels))
        return len(rows) == len(found)

    def _assign(self, rows: Ints | int, labels: Names) -> None:
        self.assigned[rows] = len(self.label_sets)
        self.label_sets.append(labels)

    def _map(self, mapping: dict[str, str]) -> None:
        def mapped(names: Names) -> Names:
            return tuple(in_natural_order({mapping.get(name, name) for name in names}))

        self.mapping = {old: mapping.get(name, name) for old, name in self.mapping.items()}
        aliases = {old: mapping.get(name, name) for old, name in self.aliases.items()} | mapping
        self.aliases = {old: name for old, name in aliases.items() if old not in mapping.values()}
        # Where classes merge, the one that keeps its name keeps its definition too.
        defined = sorted(self.definitions.items(), key=lambda item: (bool(item[1]), item[0] not in mapping))
        self.definitions = {mapping.get(name, name): definition for name, definition in defined}
        self.label_sets = list(map(mapped, self.label_sets))
        self.history = [(row, replace(each, labels=mapped(each.labels))) for row, each in self.history]

    def classes(self) -> Names:
        """The source's under their present names, and those that the edits brought in."""
        known = tuple(dict.fromkeys(self.mapping.values()))
        new = {name for names in (*self.label_sets, self.definitions) for name in names}.difference(known)
        if len(known) == 2 and not self._source.multi_label:  # the positive class and the other keep their codes
            return (*known, *in_natural_order(new))
        return tuple(in_natural_order((*known, *new))) if new or known != self._source.classes else known

    def corpus(self, relabelled: Bools) -> Corpus:
        """The edited corpus, in which these documents take their new labels. A class that lost them all is gone."""
        source, names = self._source, self.classes()
        code = {name: index for index, name in enumerate(names)}
        before = source.gold.recoded([code[self.mapping[name]] for name in source.classes])
        rows = np.flatnonzero(relabelled & ~self.dropped)
        new = Labels.from_names(self.label_sets, names).take(self.assigned[rows])
        gold = before.where(~(relabelled | self.dropped)[before.rows]) | Labels(len(source), rows[new.rows], new.codes)
        unused = np.isin(names, list(self.mapping.values())) & (before.per_class(len(names)) == 0)
        stays = (gold.per_class(len(names)) > 0) | unused
        return replace(
            source,
            classes=tuple(name for name, stay in zip(names, stays, strict=True) if stay),
            gold=gold.recoded(np.cumsum(stays) - 1),
            splits=self._new_splits() if self._splits else source.splits,
            withheld=None if source.withheld is None else source.withheld & ~relabelled,
            dropped=self.dropped if self.dropped.any() else None,
        ).count_unlabelled()

    def _new_splits(self) -> "pd.Categorical[Any]":
        names = in_split_order([*self._source.split_names, *(name for _rows, name in self._splits)])
        unsplit = pd.Categorical.from_codes(np.full(len(self._source), -1), pd.Index(names))
        splits = unsplit if self._source.splits is None else self._source.splits.set_categories(names).copy()
        for rows, name in self._splits:
            splits[rows] = name
        return splits.remove_unused_categories()
