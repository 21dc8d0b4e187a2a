"""What the texts show about a corpus: overlapping classes, telling words and near-duplicates."""

from collections.abc import Iterator

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.checkup import Checkup, NearPairs, check_up, without_leaks
from evenpoint.base.arrays import Bools
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.report.blocks import Column, Table, models_column, text_columns
from evenpoint.review.queue import join_labels, names_of
from evenpoint.text.differences import mark_differences

MOST_PAIRS = 200


def checkup_tables(analysis: Analysis) -> Iterator[Table]:
    if (checkup := check_up(analysis)) is None:
        return
    tables = (_overlaps(checkup), _class_words(checkup), _without_leaks(analysis), _side_by_side(checkup))
    yield from (table for table in tables if len(table))


def checkup_data(analysis: Analysis) -> Iterator[Table]:
    """For the spreadsheets: every pair of near-duplicates, by id."""
    if (checkup := check_up(analysis)) is None:
        return
    corpus, (pairs, leaked) = checkup.corpus, _all_pairs(checkup)
    if len(leaked):
        ids = corpus.ids_of(pairs.rows), corpus.ids_of(pairs.partners)
        columns = [Column(_("Document"), ids[0], "text"), Column(_("Its near-duplicate"), ids[1], "text")]
        yield Table("near-duplicate-ids", _("Near-duplicates"), [*columns, *_split_and_likeness(corpus, pairs, leaked)])


def join_words(words: list[str]) -> str:
    return _(", ").join(words)


def _overlaps(checkup: Checkup) -> Table:
    overlaps, classes = checkup.overlaps, checkup.corpus.classes
    first, second = ([classes[each.codes[side]] for each in overlaps] for side in (0, 1))
    hint = _("Of the two classes' documents, those that the built-in model takes for the other class.")
    columns = [
        Column(_("Class"), first, "text"),
        Column(_("Its words"), [join_words(each.telling[0]) for each in overlaps], "text"),
        Column(_("Other class"), second, "text"),
        Column(_("The other's words"), [join_words(each.telling[1]) for each in overlaps], "text"),
        Column(_("Words of both"), [join_words(each.shared) for each in overlaps], "text"),
        Column(_("Mixed up"), np.array([each.share for each in overlaps]), "share", hint=hint),
    ]

    def documents(row: int, _column: int) -> Selection:
        title = _("Mixed up between {first} and {second}").format(first=first[row], second=second[row])
        return selections.of_corpus(title, overlaps[row].mixed)

    note = _("Where few words tell two classes apart, sharpen their definitions or merge them.")
    return Table("overlaps", _("Classes that overlap"), columns, note, documents)


def _class_words(checkup: Checkup) -> Table:
    corpus, codes = checkup.corpus, list(checkup.class_words)
    rows = [(corpus.classes[code], join_words(words)) for code, words in checkup.class_words.items()]
    return Table(
        "class-words",
        _("Each class's telling words"),
        text_columns([_("Class"), _("Words")], rows),
        _("A word that has nothing to do with its class is a shortcut that models will learn."),
        lambda row, _column: selections.in_class(corpus, codes[row]),
        paper_rows=100,
    )


def _without_leaks(analysis: Analysis) -> Table:
    metric = analysis.comparison.metric if analysis.comparison else analysis.metric
    pairs = [(result, rest) for result in analysis.results if (rest := without_leaks(analysis, result))]
    whole, without = (np.array([pair[side].value(metric) for pair in pairs]) for side in (0, 1))
    columns = [
        models_column([pair[0] for pair in pairs]),
        Column(_("With them"), whole),
        Column(_("Without them"), without),
        Column(_("Change"), without - whole, "change"),
    ]
    title = _("{metric} without the leaked test documents").format(metric=metric.title(analysis.settings.beta))
    return Table("without-leaks", title, columns)


def _all_pairs(checkup: Checkup) -> tuple[NearPairs, Bools]:
    """And which are leaks. Those come first, then pairs whose labels differ, then the least alike."""
    gold, none = checkup.corpus.gold, NearPairs(np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0))
    leaks, copies = checkup.near_leaks or none, checkup.near_duplicates or none
    # Two that name each other are one pair.
    once = np.unique(np.sort([copies.rows, copies.partners], axis=0), axis=1, return_index=True)[1]
    rows, partners, jaccard = (
        np.append(getattr(leaks, part), getattr(copies, part)[once]) for part in ("rows", "partners", "jaccard")
    )
    leaked = np.arange(len(rows)) < len(leaks.rows)
    order = np.lexsort((jaccard, gold.take(rows).equals(gold.take(partners)), ~leaked))
    return NearPairs(rows[order], partners[order], jaccard[order]), leaked[order]


def _split_and_likeness(corpus: Corpus, pairs: NearPairs, leaked: Bools, most: int | None = None) -> Iterator[Column]:
    if corpus.splits is not None:
        splits = np.array([*map(split_title, corpus.split_names), ""])[corpus.splits.codes[pairs.rows]]
        yield Column(_("Split"), np.where(leaked, _("leaked"), splits)[:most].tolist(), "text")
    yield Column(_("Alike"), pairs.jaccard[:most], "share", hint=_("The Jaccard index of their five-character runs."))


def _side_by_side(checkup: Checkup) -> Table:
    corpus, (pairs, leaked) = checkup.corpus, _all_pairs(checkup)
    rows, partners = pairs.rows[:MOST_PAIRS], pairs.partners[:MOST_PAIRS]
    assert corpus.texts is not None
    marked = list(map(mark_differences, corpus.texts.take(rows), corpus.texts.take(partners)))

    def labels(row: int, partner: int) -> str:
        return " ≠ ".join(dict.fromkeys(join_labels(names_of(corpus, each)) for each in (row, partner)))

    columns = [
        *text_columns([_("Document"), _("Its near-duplicate")], marked),
        Column(_("Label"), list(map(labels, rows.tolist(), partners.tolist())), "text"),
        *_split_and_likeness(corpus, pairs, leaked, MOST_PAIRS),
    ]
    return Table(
        "near-duplicates",
        _("Near-duplicates side by side"),
        columns,
        _("[Brackets] mark the difference. Pairs in the whole corpus: {pairs:,}.").format(pairs=len(leaked)),
        lambda row, _column: selections.of_corpus(_("Near-duplicates"), np.array([rows[row], partners[row]])),
        paper_rows=15,
    )
