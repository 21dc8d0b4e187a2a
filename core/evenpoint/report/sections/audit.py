"""What is wrong with a corpus, each line leading to its documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.audit import Audit
from evenpoint.analysis.checkup import check_up
from evenpoint.analysis.dataset import Dataset
from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.metrics.balance import length_bins
from evenpoint.report.blocks import Bars, BarSeries, Block, Colour, Column, Paragraph, Table
from evenpoint.report.sections.weak_slices import not_searched
from evenpoint.review.estimate import WORTH_CHECKING
from evenpoint.review.remedies import REMEDIES
from evenpoint.review.suspects import wrong_labels
from evenpoint.text.builtin import cannot_learn

SHIFTED_SHARE = 0.05  # a class whose share differs this much between splits is worth a look


@dataclass(frozen=True, eq=False)
class _Check:
    name: str
    sought: str  # in a sentence, where none is found
    rows: Ints
    detail: str = ""
    remedy: str = ""
    faulty: bool = True  # if it has documents


def audit_block(analysis: Analysis) -> Block:
    """A line for each check that found something. The others, and those not run, are named below."""
    checks = _checks(analysis)
    passed, checks = ([check for check in checks if bool(len(check.rows)) == found] for found in (False, True))
    sought = _(", ").join(dict.fromkeys(check.sought for check in passed))
    note = join_sentences([sought and _("Not found: {faults}.").format(faults=sought), _not_run(analysis)])
    if not checks:
        return Paragraph("audit", note)
    colours: list[Colour] = ["bad" if check.faulty else "muted" for check in checks]
    columns = [
        Column(_("Check"), [check.name for check in checks], "text", colours=colours),
        Column(_("Documents"), np.array([len(check.rows) for check in checks]), "count"),
        Column(_("Details"), [check.detail for check in checks], "text"),
    ]
    if any(check.remedy for check in checks):
        columns.append(Column(_("Remedy"), [each.remedy and _(REMEDIES[each.remedy].title) for each in checks], "text"))

    def documents(row: int, _column: int) -> Selection:
        return Selection(checks[row].name, lambda: checks[row].rows, remedy=checks[row].remedy)

    return Table("audit", _("Audit of the whole corpus"), columns, note, documents)


def faults_in_words(analysis: Analysis) -> str:
    """What the audit found to be wrong, for the first page."""
    part = _("{fault} ({count:,})")
    faults = [check for check in _checks(analysis) if check.faulty and len(check.rows)]
    named = _(", ").join(part.format(fault=check.sought or check.name, count=len(check.rows)) for check in faults)
    return named and _("Look at the documents that the audit lists: {faults}.").format(faults=named)


def _checks(analysis: Analysis) -> list[_Check]:
    dataset = analysis.dataset
    return [*_by_built_in_model(analysis), *_of_texts(dataset), *_near_copies(analysis), *_of_labels(dataset)]


def _not_run(analysis: Analysis) -> str:
    corpus, checkup = analysis.dataset.corpus, check_up(analysis)
    if corpus.texts is None:
        return _("This corpus has no texts, so only its labels are checked.")
    if checkup is None:
        return not_searched()
    sentences = []
    if checkup.near_duplicates is None:
        sentences.append(_("Too many texts follow one pattern, so the search for near-duplicates was given up."))
    if checkup.evaluation is None:
        waiting = _("Classes that overlap are looked for once the built-in model has run.")
        sentences.append(cannot_learn(corpus) or waiting)
    return join_sentences(sentences)


def _by_built_in_model(analysis: Analysis) -> Iterator[_Check]:
    queue, checkup = wrong_labels(analysis), check_up(analysis)
    if queue is None or queue.chances is None or checkup is None:
        return
    rows = queue.rows[queue.chances >= WORTH_CHECKING]
    detail = _("worth checking on the Review tab; estimated wrong: {count:,.0f}").format(count=queue.chances.sum())
    yield _Check(_("Likely wrong labels"), _("likely wrong labels"), rows, detail)
    pairs = [" / ".join(checkup.corpus.classes[code] for code in each.codes) for each in checkup.overlaps]
    mixed = np.concatenate([rows[:0], *(each.mixed for each in checkup.overlaps)])
    yield _Check(
        _("Classes that overlap"), _("overlapping classes"), pd.unique(mixed), join_names(pairs, 1), faulty=False
    )
    for pile in checkup.piles:
        name = _("Doubted labels where {condition}").format(condition=checkup.in_words(pile))
        detail = _("{share:.1%} of {count:,} documents, against {usual:.1%} in the same classes").format(
            share=len(pile.failed) / len(pile.places), count=len(pile.places), usual=pile.expected / len(pile.places)
        )
        yield _Check(name, "", pile.failed, detail)


def _of_texts(dataset: Dataset) -> Iterator[_Check]:
    if (audit := dataset.audit) is None:
        return
    for name, sought, rows, remedy in (
        (_("Duplicates"), _("duplicates"), audit.duplicates, "duplicates"),
        (_("One text, different labels"), _("conflicting copies"), audit.conflicting, "conflicts"),
    ):
        count = audit.distinct(rows)
        detail = ngettext("copies of {count:,} text", "copies of {count:,} texts", count).format(count=count)
        yield _Check(name, sought, rows, detail, remedy)
    yield _Check(_("Empty"), _("empty texts"), audit.empty, _("nothing but white space"), "empty")
    yield _Check(_("Damaged"), _("damaged texts"), audit.damaged, _("broken bytes or NUL characters"), "damaged")
    if {"train", "test"} <= set(dataset.splits):
        detail = _share_of_test(dataset, audit.leaked)
        yield _Check(_("Leaked from training"), _("leaks from training"), audit.leaked, detail, "leaks")


def _near_copies(analysis: Analysis) -> Iterator[_Check]:
    """Where all of them are exact copies, those have their own lines."""
    dataset, checkup = analysis.dataset, check_up(analysis)
    if checkup is None or dataset.audit is None or not (checkup.near_leaks and checkup.near_duplicates):
        return
    leaks, copies = checkup.near_leaks.rows, checkup.near_duplicates.rows
    if {"train", "test"} <= set(dataset.splits) and not 0 < len(leaks) <= len(dataset.audit.leaked):
        names = _("Near-duplicates of training texts"), _("near-duplicates of training texts")
        yield _Check(*names, leaks, _share_of_test(dataset, leaks), "near-leaks")
    if not len(copies) or not np.isin(copies, dataset.audit.duplicates).all():
        detail = _("within one split, exact copies included") if dataset.splits else _("exact copies included")
        yield _Check(_("Near-duplicates"), _("near-duplicates"), copies, detail, faulty=False)


def _share_of_test(dataset: Dataset, rows: Ints) -> str:
    test = int((dataset.corpus.in_split("test") & dataset.corpus.kept).sum())
    return _("{share:.1%} of the test split").format(share=len(rows) / max(test, 1))


def _of_labels(dataset: Dataset) -> Iterator[_Check]:
    corpus = dataset.corpus
    slips = join_names([f"{corpus.classes[typo]} → {corpus.classes[meant]}" for typo, meant in dataset.typos], 3)
    yield _Check(_("Mistyped classes"), _("mistyped classes"), dataset.mistyped, slips, "typos")
    if corpus.multi_label:
        rows = np.flatnonzero((corpus.gold.per_document == 0) & corpus.labelled)
        yield _Check(_("No label"), _("unlabelled documents"), rows, _("counted as the empty set"), faulty=False)
    else:
        rows = np.flatnonzero(~corpus.labelled & corpus.kept)
        yield _Check(_("Unlabelled"), _("unlabelled documents"), rows, _("left out of every figure"))
    splits = {name: balance for name, balance in dataset.splits.items() if balance.documents and name != "unused"}
    if len(splits) < 2 or not corpus.classes:
        return
    for name, balance in splits.items():
        absent = (balance.counts == 0) & (dataset.balance.counts > 0)
        rows = np.flatnonzero(selections.in_any_class(corpus.gold, absent))
        names = join_names([corpus.classes[code] for code in np.flatnonzero(absent)], 3)
        titles = _("In classes absent from {split}"), _("classes absent from {split}")
        yield _Check(titles[0].format(split=split_title(name)), titles[1].format(split=split_title(name)), rows, names)
    shares, names_of_splits = np.array([balance.shares for balance in splits.values()]), list(map(split_title, splits))
    code = int(np.ptp(shares, axis=0).argmax())
    low, high = shares[:, code].argmin(), shares[:, code].argmax()
    detail = _("{name}: {low:.1%} of {low_split}, {high:.1%} of {high_split}").format(
        name=corpus.classes[code],
        low=shares[low, code],
        low_split=names_of_splits[low],
        high=shares[high, code],
        high_split=names_of_splits[high],
    )
    shifted = corpus.gold.members(code)[: None if np.ptp(shares[:, code]) >= SHIFTED_SHARE else 0]
    yield _Check(_("A class's share shifts between splits"), _("shifts between splits"), shifted, detail)


def lengths_chart(audit: Audit, rows: Ints) -> Bars:
    lengths = audit.lengths[rows]
    edges, bins = length_bins(lengths)
    names = [f"{low:,}" if high == low + 1 else f"{low:,} – {high - 1:,}" for low, high in pairwise(edges)]

    def of_length(index: int, _series: int) -> Selection:
        return Selection(_("Of {range} characters").format(range=names[index]), lambda: rows[bins == index])

    note = _("Shortest {shortest:,}, median {median:,.0f}, longest {longest:,}.").format(
        shortest=lengths.min(), median=np.median(lengths), longest=lengths.max()
    )
    series = [BarSeries(_("Documents"), np.bincount(bins))]
    return Bars("lengths", _("Document length in characters"), names, series, note=note, documents=of_length)
