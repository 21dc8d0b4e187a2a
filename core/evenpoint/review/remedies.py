"""The remedy for each fault that the audit finds. A `Selection` of faulty documents names its remedy by key."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenpoint.analysis.audit import Audit, audit
from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.data.corpus import Corpus
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of, set_numbers
from evenpoint.review.repairs import Repair, assign_labels, drop, rename_classes, split_by
from evenpoint.review.suspects import find_outvoted
from evenpoint.text.near_duplicates import find_near_duplicates
from evenpoint.text.typos import find_typos


@dataclass(frozen=True)
class Remedy:
    """One way to mend a corpus."""

    title: str
    rule: str  # which documents it changes, and which it spares
    make: Callable[[Corrections], Repair]

    def prepare(self, corrections: Corrections) -> Repair:
        return self.make(corrections).with_author("", _(self.title))


def _drop_duplicates(corrections: Corrections) -> Repair:
    corpus, found = corrections.corpus, _audit(corrections.corpus)
    rows = np.sort(found.duplicates)
    labelled = pd.Series(corpus.labelled[rows])
    text, split = found.text_group[rows], np.zeros(len(rows)) if corpus.splits is None else corpus.splits.codes[rows]
    labels = np.where(labelled, set_numbers(corpus.gold.take(rows)), -1)
    later = pd.DataFrame({"text": text, "split": split, "labels": labels}).duplicated()
    # The first with a label stays. Copies without one add nothing to it.
    later |= labelled.groupby([text, split]).transform("any") & ~labelled
    return _beside_copies(drop(corrections, rows[later]), found.text_group, corpus.kept)


def _drop_leaks(corrections: Corrections) -> Repair:
    found, (train, test) = _audit(corrections.corpus), _train_and_test(corrections.corpus)
    leaks = train & np.isin(found.text_group, found.text_group[found.leaked])
    return _beside_copies(drop(corrections, np.flatnonzero(leaks)), found.text_group, train | test)


def _drop_near_leaks(corrections: Corrections) -> Repair:
    partners = find_near_duplicates(_audit(corrections.corpus).texts).partners(*_train_and_test(corrections.corpus))
    leaks = np.flatnonzero(partners >= 0)
    pairs = np.column_stack([partners[leaks], leaks])[np.argsort(partners[leaks], kind="stable")]
    return replace(drop(corrections, leaks), rows=pd.unique(pairs.ravel()))


def _settle_conflicts(corrections: Corrections) -> Repair:
    corpus, found = corrections.corpus, _audit(corrections.corpus)
    rows, rivals, _against = find_outvoted(corpus)
    # In a tie, every copy is outvoted.
    won = np.isin(found.text_group[rows], found.text_group[np.setdiff1d(found.conflicting, rows)])
    alike = split_by(np.flatnonzero(won), set_numbers(corpus.gold.take(rivals[won])))
    wanted = {names_of(corpus, int(rivals[places[0]])): rows[places] for places in alike}
    repair = assign_labels(corrections, wanted) + drop(corrections, np.sort(rows[~won]))
    return _beside_copies(repair, found.text_group, corpus.labelled)


def _merge_typos(corrections: Corrections) -> Repair:
    corpus, names = corrections.corpus, corrections.corpus.classes
    meant = dict(find_typos(names, corpus.class_sizes))
    return rename_classes(corrections, [(names[slip], names[meant.get(code, code)]) for slip, code in meant.items()])


def _audit(corpus: Corpus) -> Audit:
    if (found := audit(corpus)) is None:
        raise Refusal(_("{corpus} has no texts to compare.").format(corpus=corpus.name))
    return found


def _train_and_test(corpus: Corpus) -> tuple[Bools, Bools]:
    return corpus.in_split("train") & corpus.kept, corpus.in_split("test") & corpus.kept


def _beside_copies(repair: Repair, group: Ints, among: Bools) -> Repair:
    """A preview shows the copies that stay as well."""
    rows = np.flatnonzero(among & np.isin(group, group[repair.rows]))
    return replace(repair, rows=rows[np.argsort(group[rows], kind="stable")])


# In the order in which they are best applied: a mistyped class makes copies conflict, and duplicates are their votes.
REMEDIES = {
    "typos": Remedy(N_("Merge mistyped classes"), "", _merge_typos),
    "empty": Remedy(N_("Drop empty texts"), "", lambda edited: drop(edited, _audit(edited.corpus).empty)),
    "damaged": Remedy(N_("Drop damaged texts"), "", lambda edited: drop(edited, _audit(edited.corpus).damaged)),
    "conflicts": Remedy(
        N_("Settle by majority"),
        N_("Copies get their commonest label, and are dropped if there is a tie. Choose Review to decide each."),
        _settle_conflicts,
    ),
    "duplicates": Remedy(
        N_("Drop duplicates"), N_("Of equal texts with equal labels in one split, the first stays."), _drop_duplicates
    ),
    "leaks": Remedy(N_("Drop training copies"), N_("The test documents stay."), _drop_leaks),
    "near-leaks": Remedy(N_("Drop training near-duplicates"), N_("The test documents stay."), _drop_near_leaks),
}
