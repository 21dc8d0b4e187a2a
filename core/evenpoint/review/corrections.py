"""A corpus with the decisions made on it. A value: every change gives a new one, so a worker may hold the old."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from natsort import natsorted

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.labels import Labels
from evenpoint.data.scores import Scores
from evenpoint.review.decision import Action, Anchors, Decision, now
from evenpoint.review.queue import Advice, Names, Queue, join_labels, names_of


@dataclass(frozen=True, eq=False)
class Corrections:
    documents: Anchors
    history: tuple[tuple[int, Decision], ...] = ()  # with each one's row, oldest first
    unmatched: tuple[Decision, ...] = ()  # made on documents that this corpus does not have

    @classmethod
    def of(cls, corpus: Corpus, decisions: Sequence[Decision] = ()) -> "Corrections":
        documents = Anchors(corpus)
        placed = list(zip(documents.locate([decision.document for decision in decisions]), decisions, strict=True))
        return cls(
            documents,
            tuple((row, decision) for row, decision in placed if row is not None),
            tuple(decision for row, decision in placed if row is None and decision.action != "skip"),
        )

    @property
    def original(self) -> Corpus:
        return self.documents.corpus

    @cached_property
    def decided(self) -> dict[int, Decision]:
        """By row, the last word on it. A skip settles nothing and takes nothing back."""
        return {row: decision for row, decision in self.history if decision.action != "skip"}

    @cached_property
    def changed(self) -> dict[int, Decision]:
        return {row: decision for row, decision in sorted(self.decided.items()) if decision.action == "relabel"}

    @cached_property
    def skipped(self) -> list[int]:
        """Rows put off and still open, the longest ago first."""
        last = {row: index for index, (row, _decision) in enumerate(self.history) if row not in self.decided}
        return sorted(last, key=last.__getitem__)

    def labels(self, row: int) -> Names:
        return self.decided[row].labels if row in self.decided else names_of(self.original, row)

    def note(self, row: int) -> str:
        return next((decision.note for at, decision in reversed(self.history) if at == row), "")

    @cached_property
    def classes(self) -> Names:
        """The corpus's, and those that decisions brought in."""
        new = {name for decision in self.changed.values() for name in decision.labels} - set(self.original.classes)
        return tuple(natsorted((*self.original.classes, *new))) if new else self.original.classes

    def draft(self, row: int, labels: Iterable[str] | None, author: str, queue: str, note: str = "") -> Decision:
        """A decision for the project to record. No labels at all means a skip."""
        document = self.documents.describe(row)
        names = self.labels(row) if labels is None else tuple(natsorted(set(labels)))
        action: Action = "skip" if labels is None else "keep" if set(names) == set(document.labels) else "relabel"
        return Decision(document, action, names, note.strip(), author, now(), queue)

    def plus(self, rows: Iterable[int], decisions: Iterable[Decision]) -> "Corrections":
        return replace(self, history=(*self.history, *zip(rows, decisions, strict=True)))

    def without_last(self) -> "Corrections":
        return replace(self, history=self.history[:-1])

    def since(self, decisions: int) -> "Corrections":
        return replace(self, history=self.history[decisions:]) if decisions else self

    def next_place(self, rows: Ints) -> int | None:
        """The first open document of a queue. Skipped ones come round again once no other is left."""
        fresh = ~np.isin(rows, [row for row, _decision in self.history])
        if fresh.any():
            return int(fresh.argmax())
        waiting = np.isin(self.skipped, rows)
        return int(np.argmax(rows == self.skipped[waiting.argmax()])) if waiting.any() else None

    def advice(self, queue: Queue, place: int) -> Advice:
        """Once one of two conflicting copies is settled, the other is advised to follow it, not to swap with it."""
        advice = queue.advise(place)
        if advice.copy is None or advice.copy not in self.decided:
            return advice
        settled = self.decided[advice.copy]
        reason = _("Document {id} has the same text and was settled as “{label}”.")
        return Advice(settled.labels, reason.format(id=settled.document.name, label=join_labels(settled.labels)))

    def count_decided(self, rows: Ints) -> int:
        return int(np.isin(rows, list(self.decided)).sum())

    @cached_property
    def corpus(self) -> Corpus:
        """With the corrected labels. A class that lost all its documents is gone, as it would be from an export."""
        original, names = self.original, self.classes
        if not self.changed:
            return original
        code = {name: index for index, name in enumerate(names)}
        before = original.gold.recoded([code[name] for name in original.classes])
        kept = before.where(~np.isin(before.rows, list(self.changed)))
        new = np.array([(row, code[name]) for row, d in self.changed.items() for name in d.labels], int).reshape(-1, 2)
        gold = Labels.from_pairs(len(original), np.append(kept.rows, new[:, 0]), np.append(kept.codes, new[:, 1]))
        stays = (gold.per_class(len(names)) > 0) | (before.per_class(len(names)) == 0)
        classes = tuple(name for name, stay in zip(names, stays, strict=True) if stay)
        return replace(original, classes=classes, gold=gold.recoded(np.cumsum(stays) - 1))

    def caveat(self) -> str:
        """To stand beside any corrected figure."""
        return ngettext(
            "These figures use {count:,} corrected label. Checking only the models' errors can only flatter them.",
            "These figures use {count:,} corrected labels. Checking only the models' errors can only flatter them.",
            len(self.changed),
        ).format(count=len(self.changed))

    def applied_to(self, evaluation: Evaluation) -> Evaluation:
        """The same predictions, judged by the corrected labels."""
        if not self.changed or evaluation.corpus is not self.original:
            return evaluation
        corpus = self.corpus
        known = set(corpus.classes)
        others = [name for name in evaluation.classes if name not in known] if evaluation.models else []
        classes = (*corpus.classes, *others)
        rows = evaluation.rows if evaluation.models else np.flatnonzero(corpus.labelled)
        changed = np.array(list(self.changed))
        documents = Selection(_("Relabelled documents"), lambda: changed)
        findings = (Finding("corrected-labels", self.caveat(), documents=documents), *evaluation.findings)
        corrected = replace(evaluation, corpus=corpus, rows=rows, classes=classes, findings=findings)
        if classes != evaluation.classes:
            code = {name: index for index, name in enumerate(classes)}
            codes = [code.get(name, -1) for name in evaluation.classes]
            same_two = evaluation.positive is not None and set(corpus.classes) == set(evaluation.corpus.classes)
            corrected = replace(
                corrected,
                models=tuple(_recoded(model, codes) for model in evaluation.models),
                positive=evaluation.positive if same_two else None,
            )
        return corrected.where(corpus.labelled[rows])


def _recoded(model: Model, codes: list[int]) -> Model:
    scores = model.scores
    return replace(
        model,
        predicted=model.predicted and model.predicted.recoded(codes),
        scores=scores and Scores(scores.documents, {codes[code]: column for code, column in scores.columns.items()}),
        thresholds={codes[code]: threshold for code, threshold in model.thresholds.items()},
    )
