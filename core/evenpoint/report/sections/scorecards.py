"""How each annotator did: a scorecard from their votes, and their errors in the random sample."""

from typing import Any

import numpy as np

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.i18n import _, join_sentences, ngettext
from evenpoint.data.finding import Selection
from evenpoint.metrics.uncertainty import wilson
from evenpoint.report.blocks import Colour, Column, Table
from evenpoint.review.scorecards import Marks, Scorecards
from evenpoint.review.spot_check import GroupErrors

MOST_CONFUSIONS = 3  # for one annotator, besides those beyond chance
LARGEST_TEAM = 12  # in a longer list, those to look at come first
ON_PAPER = 25


def scorecards_table(cards: Scorecards, order: Ints | None = None) -> Table:
    annotations, consensus = cards.annotations, cards.annotations.consensus
    people = np.arange(len(annotations.annotators))
    marked = np.isin(people, [*cards.weak, *cards.confusions.annotators[cards.habits]])
    is_ranked = order is None and len(people) > LARGEST_TEAM
    if order is None:
        order = np.lexsort((consensus.intervals[:, 1], ~marked)) if is_ranked else people
    estimated = _(
        "How often this annotator's labels are right, judged by the others' on the documents that they share."
    )
    columns = [
        Column(_("Annotator"), [annotations.annotators[at] for at in order], "text", colours=_dots(marked[order])),
        Column(_("Labels"), cards.labels[order], "count"),
    ]
    if consensus.weighted:
        accuracy, intervals = consensus.accuracy[order], consensus.intervals[order]
        columns.append(Column(_("Estimated accuracy"), accuracy, "share", intervals, estimated))

    def marks(title: str, hint: str, own: Marks) -> list[Column]:
        def explain(row: int) -> str:
            return _("{right:,} right of {count:,}").format(right=own.right[order[row]], count=own.checked[order[row]])

        column = Column(title, own.accuracy[order], "share", own.intervals[order], hint, explain)
        return [column] if own.checked.any() else []

    known = _("The share right of the documents with a known answer.")
    settled = _("The share right of the documents settled in review, which are usually the hardest.")
    columns += marks(_("On check questions"), known, cards.on_checks)
    columns += marks(_("On settled labels"), settled, cards.on_settled)
    typical = [cards.typical(at) for at in order]
    if any(typical):
        cells = [_confusion(cards, places[0]) if places else "" for places in typical]
        hint = _("The right class, and the one given in its place.")

        def listed(row: int) -> str:
            return "\n".join(_confusion(cards, place) for place in typical[row][:MOST_CONFUSIONS])

        columns.append(Column(_("Typical confusion"), cells, "text", hint=hint, explain=listed))
    return Table(
        "scorecards",
        _("Scorecards"),
        columns,
        note=join_sentences([_key(marked), _("Those most surely inaccurate come first.") * is_ranked]),
        documents=lambda row, _column: cards.documents(int(order[row])),
        paper_rows=ON_PAPER,
    )


def _confusion(cards: Scorecards, place: int) -> str:
    (truth, given), confusions = cards.confused(place), cards.confusions
    text = _("{truth} → {given} ({count:,} of {documents:,})")
    return text.format(truth=truth, given=given, count=confusions.counts[place], documents=confusions.out_of[place])


def scorecards_json(cards: Scorecards) -> list[dict[str, Any]]:
    consensus, confusions = cards.annotations.consensus, cards.confusions
    figures = {
        "name": cards.annotations.annotators,
        "labels": cards.labels,
        "estimated_accuracy": consensus.accuracy,
        "interval": consensus.intervals.tolist(),
        "checked": cards.on_checks.checked,
        "accuracy": cards.on_checks.accuracy,
        "settled": cards.on_settled.checked,
        "settled_accuracy": cards.on_settled.accuracy,
        "weak": np.isin(np.arange(len(cards.labels)), cards.weak).tolist(),
    }

    def typical(annotator: int) -> list[dict[str, Any]]:
        return [
            dict(zip(("truth", "given"), cards.confused(place), strict=True))
            | {"documents": confusions.counts[place], "beyond_chance": bool(confusions.beyond_chance[place])}
            for rank, place in enumerate(cards.typical(annotator))
            if rank < MOST_CONFUSIONS or confusions.beyond_chance[place]
        ]

    return [
        {key: values[at] for key, values in figures.items()} | {"confusions": typical(at)}
        for at in range(len(cards.labels))
    ]


def unsettled_in_words(cards: Scorecards) -> str:
    """What someone who takes the final labels should know about them."""
    basis = cards.annotations.basis(cards.corrections)
    tied, weighted = int((basis == "tie").sum()), int((basis == "weighted").sum())
    ties = ngettext(
        "{count:,} document got no final label, since its votes are tied.",
        "{count:,} documents got no final label, since their votes are tied.",
        tied,
    )
    weights = ngettext(
        "{count:,} label rests on the annotators' reliability, and not on a majority.",
        "{count:,} labels rest on the annotators' reliability, and not on a majority.",
        weighted,
    )
    return join_sentences(text.format(count=count) for text, count in ((ties, tied), (weights, weighted)) if count)


def sample_errors_table(errors: GroupErrors, number: int) -> Table:
    """The random sample's error rate for each annotator or batch."""
    names, wrong = [name or _("(empty)") for name in errors.groups], np.array(list(map(len, errors.wrong)))
    columns = [
        Column(errors.column, names, "text", colours=_dots(errors.worse)),
        Column(_("Checked"), errors.checked, "count"),
        Column(_("Wrong"), wrong, "count"),
        Column(_("Estimated wrong labels"), wrong / errors.checked, "share", wilson(wrong, errors.checked)),
    ]
    return Table(
        f"sample-errors-{number}",
        _("The random sample by {column}").format(column=errors.column),
        columns,
        note=_key(errors.worse) or _("None does worse than the others, beyond chance."),
        documents=lambda row, _column: Selection(names[row], errors.wrong[row].copy),
    )


def _dots(worse: Bools) -> list[Colour] | None:
    return ["bad" if each else "pale" for each in worse] if worse.any() else None


def _key(worse: Bools) -> str:
    return _("Orange marks those who do worse than the others, beyond chance.") if worse.any() else ""
