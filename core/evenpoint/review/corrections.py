"""A corpus with the edits made on it. A value: every change gives a new one, so a worker may hold the old."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from zlib import crc32

import numpy as np

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.class_mapping import map_classes
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Action, Decision, DefineClass, Edit, MapClasses, Names, Relabel
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.finding import Finding, Selection
from evenpoint.review.anchors import Anchors
from evenpoint.review.queue import Advice, Queue, join_labels, names_of
from evenpoint.review.replay import AS_IN_THE_SOURCE, Replay


@dataclass(frozen=True, eq=False)
class Corrections:
    """The source plus a log of edits, and how far the review has got."""

    documents: Anchors
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, corpus: Corpus, edits: Sequence[Edit] = ()) -> "Corrections":
        return cls(Anchors(corpus), tuple(edits))

    def then(self, edits: Iterable[Edit]) -> "Corrections":
        """With these edits after the others."""
        return replace(self, edits=(*self.edits, *edits))

    @property
    def original(self) -> Corpus:
        return self.documents.corpus

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.documents, self.edits)

    @property
    def history(self) -> list[tuple[int, Decision]]:
        """The decisions with their rows, oldest first, in the classes' present names."""
        return self.replay.history

    @cached_property
    def decided(self) -> dict[int, Decision]:
        """By row, the last word on it. A skip settles nothing and takes nothing back."""
        last = {row: decision for row, decision in self.history if decision.action != "skip"}
        return {row: decision for row, decision in last.items() if decision.labels == self.labels(row)}

    @cached_property
    def changed(self) -> dict[int, Decision]:
        return {row: decision for row, decision in sorted(self.decided.items()) if decision.action == "relabel"}

    @cached_property
    def classes(self) -> Names:
        return self.replay.classes()

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Of the classes that have one."""
        return {name: definition for name, definition in self.replay.definitions.items() if definition}

    @cached_property
    def renamings(self) -> list[dict[str, str]]:
        return [dict(edit.mapping) for edit in self.edits if isinstance(edit, MapClasses)]

    @cached_property
    def naming_checksums(self) -> list[int]:
        """Of the renamings so far: before the first, and after each."""
        return list(accumulate(self.renamings, lambda so_far, names: crc32(ascii(names).encode(), so_far), initial=0))

    def present_names(self, checksum: int | None) -> dict[str, str]:
        """The class that each name stands for, to someone who knew the classes at that checksum, or at any time."""
        names = self.replay.aliases | {name: name for name in self.classes}
        later: dict[str, str] = {}
        for mapping in reversed([] if checksum is None else self.renamings[self.naming_checksums.index(checksum) :]):
            later |= {old: later.get(new, new) for old, new in mapping.items()}
        return names | later

    def labels(self, row: int) -> Names:
        place = self.replay.assigned[row]
        return self.source_labels(row) if place == AS_IN_THE_SOURCE else self.replay.label_sets[place]

    def source_labels(self, row: int) -> Names:
        """In the classes' present names."""
        return tuple(dict.fromkeys(self.replay.mapping[name] for name in names_of(self.original, row)))

    def note(self, row: int) -> str:
        return next((decision.note for at, decision in reversed(self.history) if at == row), "")

    def draft(self, row: int, labels: Iterable[str] | None, author: str, queue: str, note: str = "") -> Decision:
        """A decision for the project to record. None for a skip; so is no label, where a document needs one."""
        names = self.labels(row) if labels is None else self.replay.resolve(labels)
        action: Action = "keep" if set(names) == set(self.source_labels(row)) else "relabel"
        if labels is None or not (names or self.original.multi_label):
            action, names = "skip", self.labels(row)
        examples = self.documents.examples_of(names) if action == "relabel" else ()
        document = self.documents.describe(row)
        return Decision(document, action, names, queue, note=note.strip(), author=author, examples=examples)

    def next_place(self, queue: Queue) -> int | None:
        """The queue's first open document. Skipped ones come round again once no other is left, oldest first."""
        history = self.history[queue.since :]
        fresh = ~np.isin(queue.rows, [row for row, _decision in history]) & ~self.replay.dropped[queue.rows]
        if fresh.any():
            return int(fresh.argmax())
        last = {row: index for index, (row, _decision) in enumerate(history)}
        seen = np.array(sorted(last, key=last.__getitem__), dtype=int)
        skipped = seen[np.isin(seen, queue.rows) & ~self.are_decided(seen, queue.since) & ~self.replay.dropped[seen]]
        return int(np.argmax(queue.rows == skipped[0])) if len(skipped) else None

    def advice(self, queue: Queue, place: int) -> Advice:
        """Once one of two conflicting copies is settled, the other is advised to follow it, not to swap with it."""
        advice = queue.advise(place)
        if advice.copy is None or advice.copy not in self.decided:
            return advice
        settled = self.decided[advice.copy]
        reason = _("Document {id} has the same text and was settled as “{label}”.")
        return Advice(settled.labels, reason.format(id=settled.document.name, label=join_labels(settled.labels)))

    def outcomes(self, queue: Queue) -> tuple[Bools, Bools]:
        """By place, whether its label has been checked, and whether it was wrong."""
        return np.isin(queue.rows, list(self.decided)), np.isin(queue.rows, list(self.changed))

    def are_decided(self, rows: Ints, since: int) -> Bools:
        """Leaving aside the first `since` decisions."""
        return np.isin(rows, [row for row, each in self.history[since:] if each.action != "skip"])

    def count_decided(self, rows: Ints, since: int = 0) -> int:
        return int(self.are_decided(rows, since).sum())

    @cached_property
    def corpus(self) -> Corpus:
        """With every edit."""
        return self.replay.corpus(self._assigned) if self.edits else self.original

    @property
    def _assigned(self) -> Bools:
        return self.replay.assigned != AS_IN_THE_SOURCE

    @cached_property
    def relabelled(self) -> Ints:
        """The documents that had a label, and now have another."""
        replay, rows = self.replay, np.flatnonzero(self._assigned & self.original.labelled & ~self.replay.dropped)
        if not any(isinstance(edit, Relabel) for edit in self.edits):
            return rows[np.isin(rows, list(self.changed))]
        before, after = self.original.gold.take(rows), self.corpus.gold.take(rows)
        code = {name: index for index, name in enumerate(self.corpus.classes)}
        return rows[~before.recoded([code.get(name, len(code)) for name in replay.mapping.values()]).equals(after)]

    def caveat(self) -> str:
        """To stand beside any corrected figure."""
        return ngettext(
            "These figures use {count:,} corrected label. Checking only the models' errors can only flatter them.",
            "These figures use {count:,} corrected labels. Checking only the models' errors can only flatter them.",
            len(self.relabelled),
        ).format(count=len(self.relabelled))

    def effective_edits(self, corrected: bool) -> tuple[Edit, ...]:
        """The edits without those decisions that change no figure, so that making one computes nothing anew."""
        in_bulk = any(isinstance(edit, Relabel) for edit in self.edits)
        moved = {
            each.document
            for row, each in self.history
            if each.action == "relabel" or in_bulk or not self.original.labelled[row]
        }
        moved = {document for document in moved if corrected or not document.labels}
        return tuple(
            edit
            for edit in self.edits
            if not isinstance(edit, Decision | DefineClass)
            or (isinstance(edit, Decision) and edit.action != "skip" and edit.document in moved)
        )

    def apply_to(self, evaluation: Evaluation, corrected: bool = True) -> Evaluation:
        """The same predictions on the edited corpus. Unless `corrected`, documents keep the labels that they had."""
        if not self.edits:
            return evaluation
        corpus = self.corpus if corrected else self.replay.corpus(self._assigned & ~self.original.labelled)
        edited = map_classes(evaluation, corpus, self.replay.aliases | self.replay.mapping).completed()
        return replace(edited, findings=(*self._findings(corrected and bool(evaluation.models)), *edited.findings))

    def _findings(self, corrected: bool) -> Iterator[Finding]:
        if corrected and len(self.relabelled):
            documents = Selection(_("Relabelled documents"), self.relabelled.copy)
            yield Finding("corrected-labels", self.caveat(), documents=documents)
        if count := len(dropped := np.flatnonzero(self.replay.dropped)):
            text = ngettext(
                "{count:,} dropped document is left out.", "{count:,} dropped documents are left out.", count
            )
            documents = Selection(_("Dropped documents"), dropped.copy)
            yield Finding("documents-dropped", text.format(count=count), "info", documents)
