"""The remedy for each fault that the audit finds. A `Selection` of faulty documents names its remedy by key."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.data.corpus import Corpus
from evenpoint.data.texts import NO_TEXT, Texts
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of, set_numbers
from evenpoint.review.repairs import Repair, assign_labels, drop, rename_classes, split_by
from evenpoint.text.typos import find_typos


@dataclass(frozen=True)
class Remedy:
    """One way to mend a corpus."""

    title: str
    rule: str  # which documents it changes, and which it spares
    make: Callable[[Corrections], Repair]

    def prepare(self, corrections: Corrections, author: str = "") -> Repair:
        return self.make(corrections).signed(author, _(self.title))


def _drop_duplicates(corrections: Corrections) -> Repair:
    corpus = corrections.corpus
    copies = _copies(corpus, corpus.kept)
    copies["split"] = 0 if corpus.splits is None else corpus.splits.codes[copies.index]
    # The first with a label stays. Copies without one add nothing to it.
    labelled = copies.assign(labelled=corpus.labelled[copies.index]).groupby(["text", "split"])["labelled"]
    later = copies.duplicated() | (labelled.transform("any") & ~corpus.labelled[copies.index])
    return _beside_copies(drop(corrections, copies.index[later].to_numpy()), _texts(corpus).profile.group, corpus.kept)


def _drop_leaks(corrections: Corrections) -> Repair:
    corpus = corrections.corpus
    group, train, test = _texts(corpus).profile.group, _in_split(corpus, "train"), _in_split(corpus, "test")
    leaks = train & (group != NO_TEXT) & np.isin(group, group[test])
    return _beside_copies(drop(corrections, np.flatnonzero(leaks)), group, train | test)


def _drop_near_leaks(corrections: Corrections) -> Repair:
    from evenpoint.text.near_duplicates import find_near_duplicates

    corpus = corrections.corpus
    partners = find_near_duplicates(_texts(corpus)).partners(_in_split(corpus, "train"), _in_split(corpus, "test"))
    leaks = np.flatnonzero(partners >= 0)
    pairs = np.column_stack([partners[leaks], leaks])[np.argsort(partners[leaks], kind="stable")]
    return replace(drop(corrections, leaks), rows=pd.unique(pairs.ravel()))


def _settle_conflicts(corrections: Corrections) -> Repair:
    corpus = corrections.corpus
    copies = _copies(corpus, corpus.labelled)
    votes = copies.groupby(["text", "labels"])["text"].transform("size")
    leading = copies[votes == votes.groupby(copies["text"]).transform("max")].drop_duplicates()
    tied = copies["text"].isin(leading["text"][leading["text"].duplicated()])
    outvoted = copies[~tied].reset_index().merge(leading.reset_index(), on="text", suffixes=("", " won"))
    outvoted = outvoted[outvoted["labels"] != outvoted["labels won"]]
    wanted = {
        names_of(corpus, int(outvoted["index won"].iat[places[0]])): outvoted["index"].to_numpy()[places]
        for places in split_by(np.arange(len(outvoted)), outvoted["labels won"].to_numpy())
    }
    repair = assign_labels(corrections, wanted) + drop(corrections, copies.index[tied].to_numpy())
    return _beside_copies(repair, _texts(corpus).profile.group, corpus.labelled)


def _merge_typos(corrections: Corrections) -> Repair:
    corpus, names = corrections.corpus, corrections.corpus.classes
    meant = dict(find_typos(names, corpus.gold.per_class(len(names))))
    return rename_classes(corrections, [(names[slip], names[meant.get(code, code)]) for slip, code in meant.items()])


def _drop_empty(corrections: Corrections) -> Repair:
    return drop(corrections, np.flatnonzero(_texts(corrections.corpus).profile.group == NO_TEXT))


def _drop_damaged(corrections: Corrections) -> Repair:
    return drop(corrections, np.flatnonzero(_texts(corrections.corpus).profile.damaged))


def _texts(corpus: Corpus) -> Texts:
    if corpus.texts is None:
        raise Refusal(_("{corpus} has no texts to compare.").format(corpus=corpus.name))
    return corpus.texts


def _in_split(corpus: Corpus, name: str) -> Bools:
    return corpus.in_split(name) & corpus.kept


def _copies(corpus: Corpus, among: Bools) -> pd.DataFrame:
    """By row, a number for the text and one for the labels, of the documents whose text another has too."""
    group = _texts(corpus).profile.group
    rows = np.flatnonzero(among & (group != NO_TEXT))
    rows = rows[np.bincount(group[rows])[group[rows]] > 1]
    labels = np.where(corpus.labelled[rows], set_numbers(corpus.gold.take(rows)), -1)
    return pd.DataFrame({"text": group[rows], "labels": labels}, index=rows)


def _beside_copies(repair: Repair, group: Ints, among: Bools) -> Repair:
    """A preview shows the copies that stay as well."""
    rows = np.flatnonzero(among & np.isin(group, group[repair.rows]))
    return replace(repair, rows=rows[np.argsort(group[rows], kind="stable")])


# In the order in which they are best applied: a mistyped class makes copies conflict, and duplicates are their votes.
REMEDIES = {
    "typos": Remedy(N_("Merge mistyped classes"), "", _merge_typos),
    "empty": Remedy(N_("Drop empty texts"), "", _drop_empty),
    "damaged": Remedy(N_("Drop damaged texts"), "", _drop_damaged),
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
