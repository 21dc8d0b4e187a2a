"""The corpus on its own: is it balanced, and what is in each class and split?"""

from collections.abc import Iterator

import numpy as np

from evenpoint.analysis import selections
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.findings import reading_findings
from evenpoint.base.arrays import Bools, Ints, ratio
from evenpoint.base.i18n import _, pgettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.finding import Selection
from evenpoint.data.splits import split_title
from evenpoint.metrics.balance import MOST_IMBALANCE, MOST_VARIATION, Balance
from evenpoint.metrics.confusion import co_occurrence
from evenpoint.report.blocks import (
    Bars,
    BarSeries,
    Block,
    Colour,
    Column,
    Findings,
    Paragraph,
    Row,
    Section,
    Table,
    Tile,
    Tiles,
)
from evenpoint.report.sections.audit import audit_block, lengths_chart
from evenpoint.report.sections.checkup import checkup_data, checkup_tables

MOST_PAIRS = 1000
_SPLIT_COLOURS: tuple[Colour, ...] = ("accent", "pale", "muted", "good")


def dataset_section(analysis: Analysis, with_findings: bool = True) -> Section:
    """The balance is that of the documents in the scope, with their splits side by side."""
    dataset, documents = analysis.dataset, analysis.documents
    corpus, balance = dataset.corpus, dataset.balance_of(documents)
    splits = {name: dataset.balance_of(documents & corpus.in_split(name)) for name in corpus.split_names}
    splits = {name: each for name, each in splits.items() if each.documents}
    splits = splits if len(splits) > 1 else {}
    blocks: list[Block] = [Paragraph("verdict", balance_in_words(corpus, balance), "lead")]
    blocks.append(balance_tiles(corpus, balance))
    if with_findings and (found := reading_findings(dataset)):
        blocks.append(Findings("findings", _("Findings"), found))
    blocks.append(audit_block(analysis))
    if corpus.classes:
        bars, table = _bars(corpus, balance, documents, splits), _table(corpus, balance, documents, splits)
        blocks.append(Row([bars, table], (2, 3) if splits else (1, 1)))
    rows = np.flatnonzero(documents)
    if corpus.multi_label:
        blocks.append(Row(list(_several_labels(corpus, rows)), (2, 3)))
    blocks += checkup_tables(analysis)
    if dataset.audit and len(rows):
        blocks.append(lengths_chart(dataset.audit, rows))
    return Section("dataset", _("Dataset"), blocks, lambda: checkup_data(analysis))


def balance_in_words(corpus: Corpus, balance: Balance) -> str:
    if not balance.counts.any():
        return _("No document here has a label.")
    if np.count_nonzero(balance.counts) == 1:
        return _("There is only one class here: {largest}.").format(largest=corpus.classes[balance.largest])
    if balance.imbalance == 1:
        text = _("Balanced: every class has the same number of documents, {most:,}.")
    elif balance.balanced:
        text = _(
            "Balanced: the largest class, {largest} ({most:,}), "
            "is only {times} times the smallest, {smallest} ({least:,})."
        )
    elif balance.imbalance > MOST_IMBALANCE:
        text = _(
            "Unbalanced: the largest class, {largest} ({most:,}), "
            "is {times} times the smallest, {smallest} ({least:,})."
        )
    else:
        text = _("Unbalanced: class sizes vary by {variation:.1%} of their mean, from {least:,} to {most:,} documents.")
    return text.format(
        largest=corpus.classes[balance.largest],
        smallest=corpus.classes[balance.smallest],
        most=balance.counts[balance.largest],
        least=balance.counts[balance.smallest],
        times=f"{balance.imbalance:,.{2 if balance.imbalance < 3 else 1 if balance.imbalance < 100 else 0}f}",
        variation=balance.variation,
    )


def balance_tiles(corpus: Corpus, balance: Balance) -> Tiles:
    rule = _("A corpus is balanced when largest ÷ smallest is at most {times} and the variation at most {variation}.")
    rule = rule.format(times=MOST_IMBALANCE, variation=MOST_VARIATION)
    labelling = _("multi-label") if corpus.multi_label else _("one label each")
    imbalance, variation = (_("balanced up to {limit}").format(limit=most) for most in (MOST_IMBALANCE, MOST_VARIATION))
    of_variation = _("The standard deviation of the class sizes, divided by their mean.") + "\n" + rule
    of_entropy = _("The entropy of the class shares, divided by that of equal shares.") + "\n−Σ p × ln p / ln k"
    tiles = [
        Tile(_("Documents"), balance.documents, "count", caption=labelling),
        Tile(pgettext("count", "Classes"), int(np.count_nonzero(balance.counts)), "count"),
        Tile(_("Largest ÷ smallest"), balance.imbalance, "number", caption=imbalance, hint=rule),
        Tile(_("Variation"), balance.variation, caption=variation, hint=of_variation),
        Tile(_("Normalised entropy"), balance.entropy, caption=_("1 is perfectly even"), hint=of_entropy),
    ]
    if corpus.multi_label:
        labels = float(ratio(balance.counts.sum(), balance.documents))
        tiles.append(Tile(_("Labels per document"), labels, "number", caption=_("on average")))
    else:
        hint = _("The accuracy of always answering the largest class. A useful model must beat it.")
        tiles.append(Tile(_("Majority baseline"), balance.majority_accuracy, caption=_("accuracy to beat"), hint=hint))
    return Tiles("balance", _("Balance"), tiles)


def _bars(corpus: Corpus, balance: Balance, documents: Bools, splits: dict[str, Balance]) -> Bars:
    names: list[str | None] = [*splits, None]
    series = [
        BarSeries(split_title(name), each.counts, _SPLIT_COLOURS[index % len(_SPLIT_COLOURS)])
        for index, (name, each) in enumerate(splits.items())
    ]
    return Bars(
        "class-sizes",
        _("Documents per class"),
        corpus.classes,
        series or [BarSeries(_("Documents"), balance.counts)],
        documents=lambda code, which: selections.in_class(corpus, code, names[which], documents),
    )


def _table(corpus: Corpus, balance: Balance, documents: Bools, splits: dict[str, Balance]) -> Table:
    columns = [
        Column(_("Class"), corpus.classes, "text"),
        Column(_("Documents"), balance.counts, "count"),
        Column(_("Share"), balance.shares, "share"),
    ]
    split_of_column: list[str | None] = [None] * 3
    for name, each in splits.items():
        title = split_title(name)
        hint = _("The class's share of the documents in {split}.").format(split=title)
        columns += [Column(title, each.counts, "count"), Column(f"{title} %", each.shares, "share", hint=hint)]
        split_of_column += [name] * 2
    return Table(
        "classes",
        _("Class counts and shares"),
        columns,
        documents=lambda code, column: selections.in_class(corpus, code, split_of_column[column], documents),
    )


def _several_labels(corpus: Corpus, rows: Ints) -> Iterator[Block]:
    gold = corpus.gold.take(rows)
    sizes, counts = np.unique(gold.per_document, return_counts=True)

    def with_so_many(index: int, _series: int) -> Selection:
        title = _("Labels per document: {count}").format(count=sizes[index])
        return Selection(title, lambda: rows[gold.per_document == sizes[index]])

    series = [BarSeries(_("Documents"), counts)]
    yield Bars("label-counts", _("Labels per document"), list(map(str, sizes)), series, documents=with_so_many)

    together, support = co_occurrence(gold, len(corpus.classes)), gold.per_class(len(corpus.classes))
    cells = together.worst_first()
    cells = cells[together.gold[cells] < together.predicted[cells]]
    note = _("The commonest {shown:,} of {pairs:,} pairs.").format(shown=MOST_PAIRS, pairs=len(cells))
    note, cells = note if len(cells) > MOST_PAIRS else "", cells[:MOST_PAIRS]
    first, second, both = together.gold[cells], together.predicted[cells], together.counts[cells]

    def with_both(row: int, _column: int) -> Selection:
        one, other = first[row], second[row]
        title = _("Gold both {first} and {second}").format(first=corpus.classes[one], second=corpus.classes[other])
        return Selection(title, lambda: rows[np.intersect1d(gold.members(one), gold.members(other))])

    columns = [
        Column(_("Class"), [corpus.classes[code] for code in first], "text"),
        Column(_("With class"), [corpus.classes[code] for code in second], "text"),
        Column(_("Documents"), both, "count"),
        Column(_("Of the first"), ratio(both, support[first]), "share"),
        Column(_("Of the second"), ratio(both, support[second]), "share"),
    ]
    yield Table("co-occurrence", _("Labels that occur together"), columns, note, with_both, paper_rows=20)
