"""What is wrong with a corpus, each line leading to its documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.audit import Audit
from evenpoint.analysis.dataset import Dataset
from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.finding import Selection
from evenpoint.metrics.balance import length_bins
from evenpoint.report.blocks import Bars, BarSeries, Block, Colour, Column, Row, Table

SHIFTED_SHARE = 0.05  # a class whose share differs this much between splits is worth a look


@dataclass(frozen=True, eq=False)
class _Check:
    name: str
    rows: Ints
    detail: str = ""
    faulty: bool = True  # if it has documents


def audit_blocks(dataset: Dataset) -> list[Block]:
    checks = [*_of_texts(dataset), *_of_labels(dataset)]
    colours: list[Colour] = ["bad" if len(check.rows) and check.faulty else "good" for check in checks]
    columns = [
        Column(_("Check"), [check.name for check in checks], "text", colours=colours),
        Column(_("Documents"), np.array([len(check.rows) for check in checks]), "count"),
        Column(_("Details"), [check.detail if len(check.rows) else "" for check in checks], "text"),
    ]
    note = _("Duplicates have the same text once white space is collapsed.")
    table = Table(
        "audit",
        _("Audit of the whole corpus"),
        columns,
        note if dataset.audit else _("This corpus has no texts, so only its labels are checked."),
        lambda row, _column: selections.of_corpus(checks[row].name, checks[row].rows),
    )
    return [Row([table, _lengths(dataset.audit)], (3, 2))] if dataset.audit and len(dataset.corpus) else [table]


def _of_texts(dataset: Dataset) -> Iterator[_Check]:
    if (audit := dataset.audit) is None:
        return
    for name, rows in ((_("Duplicates"), audit.duplicates), (_("One text, different labels"), audit.conflicting)):
        texts = audit.distinct(rows)
        yield _Check(
            name, rows, ngettext("copies of {count:,} text", "copies of {count:,} texts", texts).format(count=texts)
        )
    if {"train", "test"} <= set(dataset.splits):
        share = len(audit.leaked) / max(dataset.corpus.in_split("test").sum(), 1)
        yield _Check(_("Leaked from training"), audit.leaked, _("{share:.1%} of the test split").format(share=share))
    yield _Check(_("Empty"), audit.empty, _("nothing but white space"))
    yield _Check(_("Damaged"), audit.damaged, _("broken bytes or NUL characters"))


def _of_labels(dataset: Dataset) -> Iterator[_Check]:
    corpus = dataset.corpus
    if corpus.multi_label:
        rows = np.flatnonzero(corpus.gold.per_document == 0)
        yield _Check(_("No label"), rows, _("counted as the empty set"), faulty=False)
    else:
        yield _Check(_("Unlabelled"), np.flatnonzero(~corpus.labelled), _("left out of every figure"))
    splits = {name: balance for name, balance in dataset.splits.items() if balance.documents and name != "unused"}
    if len(splits) < 2 or not corpus.classes:
        return
    for name, balance in splits.items():
        absent = (balance.counts == 0) & (dataset.balance.counts > 0)
        rows = np.flatnonzero(selections.in_any_class(corpus.gold, absent))
        names = join_names([corpus.classes[code] for code in np.flatnonzero(absent)], 3)
        yield _Check(_("In classes absent from {split}").format(split=name), rows, names)
    shares, names_of_splits = np.array([balance.shares for balance in splits.values()]), list(splits)
    code = int(np.ptp(shares, axis=0).argmax())
    low, high = shares[:, code].argmin(), shares[:, code].argmax()
    detail = _("{name}: {low:.1%} of {low_split}, {high:.1%} of {high_split}").format(
        name=corpus.classes[code],
        low=shares[low, code],
        low_split=names_of_splits[low],
        high=shares[high, code],
        high_split=names_of_splits[high],
    )
    shifted = bool(np.ptp(shares[:, code]) >= SHIFTED_SHARE)
    if low != high:
        yield _Check(_("Largest shift in a class's share"), corpus.gold.members(code), detail, faulty=shifted)


def _lengths(audit: Audit) -> Bars:
    edges, bins = length_bins(audit.lengths)
    names = [f"{low:,}" if high == low + 1 else f"{low:,} – {high - 1:,}" for low, high in pairwise(edges)]

    def of_length(index: int, _series: int) -> Selection:
        return Selection(_("Of {range} characters").format(range=names[index]), lambda: np.flatnonzero(bins == index))

    note = _("Shortest {shortest:,}, median {median:,.0f}, longest {longest:,}.").format(
        shortest=audit.lengths.min(), median=np.median(audit.lengths), longest=audit.lengths.max()
    )
    series = [BarSeries(_("Documents"), np.bincount(bins))]
    return Bars("lengths", _("Document length in characters"), names, series, note=note, documents=of_length)
