"""How well each annotator did, and who stands out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.finding import Finding, Selection
from evenpoint.metrics.annotator_errors import Confusions, find_confusions, weak_annotators
from evenpoint.metrics.uncertainty import wilson
from evenpoint.review.annotations import Annotations, DocumentLabels
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import join_labels
from evenpoint.text.typos import find_typos

MOST_NAMED = 3  # in the summary; the table has everyone
LEAST_TIMES, LEAST_SHARE = 3, 0.05  # of a class's documents, for a confusion to be typical


@dataclass(frozen=True, eq=False)
class Marks:
    """Each annotator's labels against an answer key."""

    checked: Ints
    right: Ints

    @property
    def accuracy(self) -> Floats:
        return ratio(self.right, self.checked)

    @property
    def intervals(self) -> Floats:
        return wilson(self.right, self.checked)


@dataclass(frozen=True, eq=False)
class Scorecards:
    """The annotators' work, as far as it has been reviewed. Arrays are by annotator."""

    annotations: Annotations
    corrections: Corrections | None = None

    @cached_property
    def labels(self) -> Ints:
        return np.bincount(self.annotations.votes.annotators)

    @cached_property
    def on_checks(self) -> Marks:
        return self._marks(self.annotations.known)

    @cached_property
    def on_settled(self) -> Marks:
        return self._marks(self.annotations.reviewed_labels(self.corrections))

    @cached_property
    def final(self) -> DocumentLabels:
        return self.annotations.final(self.corrections)

    def _marks(self, key: DocumentLabels) -> Marks:
        votes, people = self.annotations.votes, len(self.labels)
        label_sets = key.codes[votes.rows]
        checked = np.bincount(votes.annotators[label_sets >= 0], minlength=people)
        return Marks(checked, np.bincount(votes.annotators[label_sets == votes.codes], minlength=people))

    @cached_property
    def _evidence(self) -> Ints:
        """The known and settled labels, except where the weights suggested them: they must not prove themselves."""
        annotations = self.annotations
        settled, agreed = annotations.reviewed_labels(self.corrections).codes, annotations.consensus.codes
        suggested = (settled == agreed) & (agreed != annotations.majority.codes)
        return np.where((settled < 0) | suggested, annotations.known.codes, settled)

    @cached_property
    def weak(self) -> Ints:
        """Those who are wrong more often than the others, beyond chance. The worst first."""
        if not self.annotations.annotators:
            return np.empty(0, dtype=int)
        return weak_annotators(self.annotations.votes, self._evidence)

    @cached_property
    def confusions(self) -> Confusions:
        return find_confusions(self.annotations.votes, self._evidence)

    @cached_property
    def habits(self) -> list[int]:
        """Places in `confusions` of those beyond chance."""
        return np.flatnonzero(self.confusions.beyond_chance).tolist() if self.annotations.annotators else []

    def typical(self, annotator: int) -> list[int]:
        """Places in `confusions` of one annotator's: those beyond chance, and then the commonest that recur."""
        confusions = self.confusions
        own = np.flatnonzero(confusions.annotators == annotator)
        often = confusions.counts[own] >= np.maximum(LEAST_TIMES, LEAST_SHARE * confusions.out_of[own])
        beyond = confusions.beyond_chance[own]
        return [*own[beyond].tolist(), *own[often & ~beyond].tolist()]

    def confused(self, place: int) -> tuple[str, str]:
        """The true class and the one given."""
        label_sets, confusions = self.final.label_sets, self.confusions
        return join_labels(label_sets[confusions.truths[place]]), join_labels(label_sets[confusions.given[place]])

    def differing(self, annotator: int) -> Ints:
        """The places among the votes of this annotator's that differ from the final label."""
        votes = self.annotations.votes
        own = np.flatnonzero(votes.annotators == annotator)
        final = self.final.codes[votes.rows[own]]
        return own[(final >= 0) & (final != votes.codes[own])]

    def documents(self, annotator: int) -> Selection:
        title = _("{name} differs from the final label").format(name=self._name(annotator))
        return Selection(title, lambda: self.annotations.votes.rows[self.differing(annotator)])

    def summary(self) -> str:
        """One sentence on who stands out, or nothing if nobody does."""
        weak, confusers = self.weak.tolist(), list(dict.fromkeys(self.confusions.annotators[self.habits].tolist()))
        # Whoever has a habit is better told that than that they are often wrong.
        named = [self._name(at) for at in weak if at == weak[0] or at not in confusers]
        clauses = []
        if len(named) > MOST_NAMED:
            text = _("{count:,} of the {people:,} annotators are wrong more often than the others")
            clauses.append(text.format(count=len(weak), people=len(self.labels)))
        elif named:
            text = ngettext("{names} is right least often", "{names} are right least often", len(named))
            clauses.append(text.format(names=join_names(named)))
        if len(confusers) < MOST_NAMED:
            clauses += [self._habit(self.typical(annotator)[0]) for annotator in confusers]
        else:
            clauses.append(_("{count:,} annotators keep taking one class for another").format(count=len(confusers)))
        return _("{clauses}.").format(clauses=_("; ").join(clauses)) if clauses else ""

    def _name(self, annotator: int) -> str:
        """A bare number would read as a count."""
        name = self.annotations.annotators[annotator]
        return f"#{name}" if name.isdecimal() else name

    def _habit(self, place: int) -> str:
        name, (truth, given) = self._name(self.confusions.annotators[place]), self.confused(place)
        return _("{name} takes “{truth}” for “{given}”").format(name=name, truth=truth, given=given)

    def findings(self) -> list[Finding]:
        """All that `summary` draws on."""
        weak = _("{name} is wrong more often than the others are on the same documents.")
        habit = _("{habit} more often than the others do: on {count:,} of {documents:,} documents.")
        counts, out_of = self.confusions.counts, self.confusions.out_of
        habits = [habit.format(habit=self._habit(at), count=counts[at], documents=out_of[at]) for at in self.habits]
        found = [Finding("weak-annotator", weak.format(name=self._name(at))) for at in self.weak]
        return found + [Finding("annotator-confuses", text) for text in habits]


def mistyped_labels(annotations: Annotations) -> list[Finding]:
    """Labels that were hardly ever given, and are one slip from a class."""
    votes, key = annotations.votes, annotations.majority
    given = key.members.take(votes.codes)

    def finding(slip: int, meant: int) -> Finding:
        own = given.members(slip)
        text = ngettext(
            "“{label}”, with {count:,} vote, may be a slip for “{meant}”.",
            "“{label}”, with {count:,} votes, may be a slip for “{meant}”.",
            len(own),
        ).format(label=key.classes[slip], count=len(own), meant=key.classes[meant])
        documents = Selection(key.classes[slip], lambda: np.unique(votes.rows[own]))
        return Finding("class-name-typo", text, documents=documents)

    return [finding(*pair) for pair in find_typos(key.classes, given.per_class(len(key.classes)))]
