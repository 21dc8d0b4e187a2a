"""Stratified train, dev and test splits that keep duplicates and near-duplicates together.

It is iterative stratification (Sechidis et al. 2011) over groups of alike texts: the rarest class is dealt first, and
the largest groups first, so that single documents make up what is missing.
"""

from collections.abc import Sequence

import numpy as np

from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, join_sentences
from evenpoint.base.progress import step
from evenpoint.data.edits import AssignSplit
from evenpoint.data.labels import Labels
from evenpoint.data.splits import SPLITS, split_title
from evenpoint.review.corrections import Corrections
from evenpoint.review.repairs import Repair
from evenpoint.text.near_duplicates import find_near_duplicates

UNASSIGNED = -1


def make_splits(corrections: Corrections, shares: Sequence[float], seed: int = 0) -> Repair:
    """`shares` are of train, dev and test, or of train and test. They replace any splits that there are."""
    corpus, names = corrections.corpus, SPLITS if len(shares) == len(SPLITS) else ("train", "test")
    wanted = {name: share for name, share in zip(names, shares, strict=True) if share > 0}
    if len(wanted) < 2:
        raise Refusal(_("Give at least two splits a share above 0."))
    rows = np.flatnonzero(corpus.kept)
    found = None if corpus.texts is None else find_near_duplicates(corpus.texts)
    group = np.unique(found.group[rows] if found else rows, return_inverse=True)[1]
    split = stratify(corpus.gold.take(rows), group, np.array([*wanted.values()], float), seed)
    members = {name: rows[split == index] for index, name in enumerate(wanted)}
    if empty := [split_title(name) for name, its in members.items() if not len(its)]:
        message = _("{corpus} has too few different texts for these shares: {splits} would be empty.")
        raise Refusal(message.format(corpus=corpus.name, splits=join_names(empty)))
    note = _("Stratified, {shares}, seed {seed}").format(shares=":".join(f"{each:g}" for each in shares), seed=seed)
    edits = tuple(AssignSplit(corrections.documents.keys_of(its), name, note=note) for name, its in members.items())
    sizes = join_names([f"{split_title(name)} {len(its):,}" for name, its in members.items()])
    sentences = [_("Split into {sizes}.").format(sizes=sizes)]
    if found and not found.complete:
        sentences.append(_("So many texts are alike that some near-duplicates may be in different splits."))
    return Repair(edits, join_sentences(sentences), rows)


def stratify(labels: Labels, group: Ints, shares: Floats, seed: int) -> Ints:
    """Each document's place in `shares`. Groups are numbered from 0, and stay whole."""
    bare = np.flatnonzero(labels.per_document == 0)  # these are dealt like one more class
    rows = np.append(labels.rows, bare)
    codes = np.append(labels.codes, np.full(len(bare), labels.codes.max(initial=0) + 1))
    counts, groups = np.bincount(codes), int(group.max(initial=-1)) + 1
    group = np.random.default_rng(seed).permutation(groups)[group]
    # A group is dealt with the rarest class that it has.
    rarity, turn = np.argsort(np.argsort(counts, kind="stable")), np.full(groups, len(counts))
    np.minimum.at(turn, group[rows], rarity[codes])
    order = np.lexsort((group[rows], turn[group[rows]]))
    owners, codes = group[rows][order], codes[order]
    bounds = np.searchsorted(turn[owners], np.arange(len(counts) + 1))

    shares, split = shares / shares.sum(), np.full(groups, UNASSIGNED)
    given, shortfall = np.zeros((len(counts), len(shares))), np.zeros(len(shares))
    for code, start, end in zip(np.argsort(rarity), bounds[:-1], bounds[1:], strict=True):
        step()
        if start == end:
            continue
        its_groups, its_codes = owners[start:end], codes[start:end]
        members, sizes = np.unique(its_groups[its_codes == code], return_counts=True)
        quota = _round_quota(counts[code] * shares, shortfall)
        split[members] = _allocate(sizes, quota - given[code])
        np.add.at(given, (its_codes, split[its_groups]), 1)
        shortfall += counts[code] * shares - given[code]
    return split[group]


def _round_quota(exact: Floats, shortfall: Floats) -> Floats:
    """Up for the splits that earlier classes left short. The first split, to learn from, gets at least one."""
    quota = np.floor(exact + 1e-9)
    quota[0] = max(quota[0], 1)
    claim = np.where(exact > quota + 1e-9, exact - quota + shortfall, -np.inf)
    quota[np.argsort(-claim, kind="stable")[: round(exact.sum() - quota.sum())]] += 1
    return quota


def _allocate(sizes: Ints, room: Floats) -> Ints:
    """Groups of about one size at a time, in proportion to the room left in the splits that could hold them."""
    split, band = np.empty(len(sizes), dtype=int), np.log2(sizes).astype(int)
    for places in (np.flatnonzero(band == each) for each in np.unique(band)[::-1]):
        its = sizes[places]
        weights = np.where(room >= min(its.max(), room.max()), np.maximum(room, 1e-9), 0)
        cuts = np.cumsum(weights) / weights.sum() * its.sum()
        split[places] = np.searchsorted(cuts, np.cumsum(its) - its / 2)
        room = room - np.bincount(split[places], its, len(room))
    return split
