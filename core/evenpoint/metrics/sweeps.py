"""Sweeping down the scores to make each class's curve."""

from collections.abc import Sequence

import numpy as np

from evenpoint.base.arrays import Floats, highest_first, joined, ratio
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.scores import ABSENT, Scores
from evenpoint.metrics.curves import Curves
from evenpoint.metrics.pooling import Pool


def sweep_classes(
    gold: Labels, scores: Scores, codes: Sequence[int], weights: Floats, pool: Pool | None
) -> tuple[Curves, Floats]:
    """These classes' curves; and at each point, the `weights` of the gold classes of the documents that it adds.

    Hand and Till's AUC needs those, and the micro curve's `pool` takes the sorted scores: neither sorts them again.
    """
    columns = [scores.column(code) for code in codes]
    values, classes = [column.ranking for column in columns], []
    for code, column in zip(codes, columns, strict=True):
        classes.append((gold.single if gold.at_most_one else np.where(gold.has(code), code, NO_LABEL))[column.index])
    sizes = np.array(list(map(len, values)))
    order, ranked = highest_first(joined(values))
    if len(codes) > 1:
        by_class = np.argsort(np.arange(len(codes), dtype=np.uint16).repeat(sizes)[order], kind="stable")
        order, ranked = order[by_class], ranked[by_class]
        if pool:
            pool.add(joined([column.values for column in columns]))
    elif pool:
        pool.add_sorted(ranked[::-1] + columns[0].offset)
    narrow = np.min_scalar_type(-len(weights))  # so that more of them stay in the processor's cache
    ranked_gold, bounds = joined(classes).astype(narrow).take(order, mode="clip"), np.concatenate([[0], sizes.cumsum()])
    del order
    positives = np.flatnonzero(ranked_gold == (np.repeat(codes, sizes) if len(codes) > 1 else codes[0]))

    # A point lies before and after each run of equal scores that has a positive, and after each class's last score.
    is_edge = np.ones(len(ranked) + 1, dtype=bool)
    np.not_equal(ranked[1:], ranked[:-1], out=is_edge[1:-1])
    is_edge[bounds] = True
    edges = np.flatnonzero(is_edge)
    after, is_cut = edges.searchsorted(positives, "right"), np.zeros(len(edges), dtype=bool)
    is_cut[after - 1] = is_cut[after] = is_cut[edges.searchsorted(bounds)] = True
    cuts = edges.compress(is_cut)
    starts, found = cuts.searchsorted(bounds), positives.searchsorted(cuts)
    lengths = starts[1:] - starts[:-1]
    tp, reached = (counts[1:] - counts[starts[:-1]].repeat(lengths) for counts in (found, cuts))
    thresholds = ranked[cuts[1:] - 1] + np.array([column.offset for column in columns]).repeat(lengths)
    del ranked, edges
    added = np.add.reduceat(weights[ranked_gold], cuts[:-1])

    if (lacking := sizes < max(gold.documents, 1)).any():  # the documents without a score make a last point
        at, support = starts[1:][lacking], np.array([len(gold.members(code)) for code in codes])
        lasts = (thresholds, ABSENT), (tp, support[lacking]), (reached, gold.documents), (added, 0)
        thresholds, tp, reached, added = (np.insert(points, at, last) for points, last in lasts)
        starts[1:] += lacking.cumsum()
    return Curves(thresholds, tp, reached - tp, starts), added


def auc_against_each_class(curves: Curves, added: Floats, classes: int) -> Floats:
    """For each curve, the mean of its AUCs against each other class. Their mean is Hand and Till's AUC.

    That is its AUC against the rest, once each document weighs one over its class's size, as in `added`.
    """
    recall = ratio(curves.tp, curves.each(curves.positives))
    gained = curves.increments(recall)
    added = added.copy()
    added[curves.lasts] += classes - curves.sum(added)  # the documents without a score
    return ratio(curves.sum((added - gained) * (recall - gained / 2)), classes - 1)
