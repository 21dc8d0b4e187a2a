"""How far the annotators agree: overall, on each class, and in pairs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import N_, _, join_names, join_sentences, ngettext
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Block, Column, Findings, HeatMap, Paragraph, Row, Section, Table, Tile, Tiles
from evenpoint.report.numbers import shown
from evenpoint.report.sections.scorecards import scorecards_json, scorecards_table
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import join_labels
from evenpoint.review.scorecards import Scorecards, mistyped_labels

# Krippendorff's own advice on when to rely on the data, and when to draw only tentative conclusions.
RELIABLE, TENTATIVE = 0.8, 0.667
MOST_DISPUTES = 15
IN_A_MATRIX = range(5, 21)  # annotators. Fewer make a short list, and in a crowd most pairs share next to nothing
PAIRS_ON_PAPER = 21


def _overview(cards: Scorecards) -> list[Block]:
    annotations = cards.annotations
    lead, *rest = filter(None, [cards.summary(), _verdict(annotations), _no_blame(cards)])
    findings = [*mistyped_labels(annotations), *annotations.findings]
    warnings, notes = ([each for each in findings if (each.severity == "info") == info] for info in (False, True))
    read_from = _("Read from {files}.").format(files=join_names([source.path.name for source in annotations.sources]))
    return [
        Paragraph("verdict", lead, "lead"),
        *([Paragraph("besides", join_sentences(rest))] if rest else []),
        *([Findings("findings", _("Findings"), warnings)] if warnings else []),
        Paragraph("reading", join_sentences([read_from, *(note.text for note in notes)]), "aside"),
        _headline(annotations),
        *([scorecards_table(cards)] if annotations.annotators else []),
    ]


def _by_class(cards: Scorecards) -> list[Block]:
    return [Row([_classes(cards.annotations), _disputes(cards.annotations)], (4, 3))]


def _by_pair(cards: Scorecards) -> list[Block]:
    if not (people := len(cards.annotations.annotators)):
        return []
    return [_heat_map(cards.annotations) if people in IN_A_MATRIX else _pairs(cards.annotations)]


# The window shows one at a time, and a report all.
VIEWS: dict[str, tuple[str, Callable[[Scorecards], list[Block]]]] = {
    "annotators": (N_("Annotators"), _overview),
    "classes": (N_("Classes"), _by_class),
    "pairs": (N_("Pairs"), _by_pair),
}


def agreement_section(annotations: Annotations, corrections: Corrections | None = None) -> Section:
    cards = Scorecards(annotations, corrections)
    blocks = [block for _title, blocks_of in VIEWS.values() for block in blocks_of(cards)]
    blocks += [_pairs(annotations)] if len(annotations.annotators) in IN_A_MATRIX else []
    return Section("agreement", _("Agreement"), blocks, sources=annotations.sources)


def agreement_title(annotations: Annotations) -> str:
    return _("Agreement between annotators: {name}").format(name=annotations.name)


def agreement_json(annotations: Annotations, corrections: Corrections | None = None) -> dict[str, Any]:
    votes, names, cards = annotations.votes, annotations.annotators, Scorecards(annotations, corrections)
    label_sets = [join_labels(label_set) for label_set in annotations.label_sets]
    pairs = zip(*(values.tolist() for values in vars(votes.pairs).values()), strict=True) if names else ()
    classes = annotations.per_class
    coefficients = {"fleiss_kappa": votes.fleiss_kappa, "krippendorff_alpha": votes.krippendorff_alpha}
    findings = (*cards.findings(), *mistyped_labels(annotations), *annotations.findings)
    return {
        "documents": int((votes.per_document > 0).sum()),
        "compared": votes.compared,
        "disputed": int(annotations.disputed.sum()),
        "annotators": names,
        "ordered": votes.steps is not None,
        "observed_agreement": votes.observed,
        **{key: coefficient.value for key, coefficient in coefficients.items()},
        **({"alpha_by_class": classes.pooled_alpha} if annotations.multi_label else {}),
        "intervals": {key: None if np.isnan(each.interval[0]) else each.interval for key, each in coefficients.items()},
        "scorecards": scorecards_json(cards) if names else [],
        "consensus": {basis: int(count) for basis, count in annotations.basis(corrections).value_counts().items()},
        "pairs": [
            {"a": names[a], "b": names[b], "documents": shared, "agreement": agreement, "cohen_kappa": kappa}
            for a, b, shared, agreement, kappa in pairs
        ],
        "classes": {
            name: {"votes": given, "agreement": agreement, "krippendorff_alpha": alpha}
            for name, given, agreement, alpha in zip(
                annotations.majority.classes, classes.votes, classes.agreement, classes.alpha, strict=True
            )
        },
        "disputes": [
            {"a": label_sets[a], "b": label_sets[b], "documents": count}
            for a, b, count in zip(*votes.disputes, strict=True)
        ],
        "findings": [finding.as_json() for finding in findings],
    }


def _verdict(annotations: Annotations) -> str:
    alpha = annotations.votes.krippendorff_alpha.value
    if np.isnan(alpha):
        return _("Only one class was ever given, so agreement cannot be told from chance.")
    if alpha >= RELIABLE:
        return _("The annotators agree well enough to rely on their labels.")
    if alpha >= TENTATIVE:
        return _("The annotators agree fairly well, but reliable labels need an alpha of 0.8.")
    return _("The annotators agree too little: reliable labels need an alpha of 0.8.")


def _no_blame(cards: Scorecards) -> str:
    annotations = cards.annotations
    if cards.summary() or not annotations.annotators or not annotations.disputed.any():
        return ""
    if annotations.consensus.weighted or cards.on_settled.checked.any():
        return _("Nobody is wrong more often than the others, beyond chance.")
    return _("To tell which of two annotators is right more often, settle their disputes or add check questions.")


def _headline(annotations: Annotations) -> Tiles:
    votes, people = annotations.votes, len(annotations.annotators)
    alpha, kappa, ties = votes.krippendorff_alpha, votes.fleiss_kappa, annotations.open_ties(None)
    hints = [_("Agreement beyond chance: 1 is perfect, 0 is chance. Not everyone need see every document.")]
    title = _("Krippendorff's alpha")
    if votes.steps is not None:
        title, hints = _("Ordinal alpha"), [*hints, _("A near miss on the scale counts less than a far one.")]
    elif annotations.multi_label:
        title, hints = _("Alpha of whole sets"), [*hints, _("Two annotators agree if they give the very same set.")]
    tiles = [Tile(title, alpha.value, interval=alpha.interval, hint=join_sentences(hints), emphasised=True)]
    if annotations.multi_label:
        hint = _("Krippendorff's alpha on whether a document has a class, for all classes together.")
        tiles.append(Tile(_("Alpha, class by class"), annotations.per_class.pooled_alpha, hint=hint))
    elif votes.steps is None and not np.isnan(kappa.value):
        hint = _("Agreement beyond chance, defined only where every document has the same number of labels.")
        tiles.append(Tile(_("Fleiss's kappa"), kappa.value, interval=kappa.interval, hint=hint))
    hint = _("How often two labels for one document are the same. Chance is not allowed for.")
    tiles.append(Tile(_("Observed agreement"), votes.observed, "share", hint=hint))
    hint = _("The documents that two annotators or more labelled.")
    caption = ngettext("{count:,} annotator", "{count:,} annotators", people).format(count=people) if people else ""
    tiles.append(Tile(_("Documents compared"), votes.compared, "count", caption=caption, hint=hint))
    hint = _("Documents with differing labels.")
    caption = _("{count:,} without a consensus").format(count=ties) if ties else ""
    tiles.append(Tile(_("Disputed"), int(annotations.disputed.sum()), "count", caption=caption, hint=hint))
    return Tiles("figures", _("Agreement"), tiles)


def _kappa_title(annotations: Annotations) -> str:
    return _("Cohen's kappa") if annotations.votes.steps is None else _("Weighted kappa")


def _between(annotations: Annotations, a: int, b: int) -> Selection:
    votes, names = annotations.votes, annotations.annotators

    def find() -> Ints:
        first, second = votes.annotators == a, votes.annotators == b
        rows, in_first, in_second = np.intersect1d(votes.rows[first], votes.rows[second], return_indices=True)
        return rows[votes.codes[first][in_first] != votes.codes[second][in_second]]

    return Selection(_("{a} and {b} disagree").format(a=names[a], b=names[b]), find)


def _heat_map(annotations: Annotations) -> HeatMap:
    pairs, names = annotations.votes.pairs, annotations.annotators
    defined = ~np.isnan(pairs.kappa)
    a, b, kappa = pairs.a[defined], pairs.b[defined], pairs.kappa[defined]

    def describe(row: int, column: int) -> str:
        at = np.flatnonzero((pairs.a == min(row, column)) & (pairs.b == max(row, column)))
        if not len(at):
            return ""
        return _("{a} and {b}: kappa {kappa} on {count:,} documents").format(
            a=names[row], b=names[column], kappa=shown(pairs.kappa[at[0]]), count=pairs.shared[at[0]]
        )

    return HeatMap(
        "kappa",
        _kappa_title(annotations),
        "",
        "",
        names,
        np.append(a, b),
        np.append(b, a),
        np.append(kappa, kappa),
        "rate",
        diverging=bool((kappa < 0).any()),
        describe=describe,
        documents=lambda row, column: None if row == column else _between(annotations, row, column),
    )


def _pairs(annotations: Annotations) -> Table:
    pairs, names = annotations.votes.pairs, np.array(annotations.annotators, dtype=object)
    order = np.argsort(-pairs.shared * (len(names) >= IN_A_MATRIX.stop), kind="stable")
    a, b = pairs.a[order], pairs.b[order]
    columns = [
        Column(_("Annotator"), names[a], "text"),
        Column(_("Other annotator"), names[b], "text"),
        Column(_("Documents"), pairs.shared[order], "count", hint=_("The documents that both labelled.")),
        Column(_("Agreement"), pairs.agreement[order], "share"),
        Column(_kappa_title(annotations), pairs.kappa[order]),
    ]
    return Table(
        "pairs",
        _("Pairs of annotators"),
        columns,
        documents=lambda row, _column: _between(annotations, int(a[row]), int(b[row])),
        paper_rows=PAIRS_ON_PAPER,
    )


def _classes(annotations: Annotations) -> Table:
    figures, key, votes = annotations.per_class, annotations.majority, annotations.votes
    hint = _("When one annotator gives this class, how often another gives it too.")
    columns = [
        Column(_("Class"), key.classes, "text"),
        Column(_("Times given"), figures.votes, "count"),
        Column(_("Agreement"), figures.agreement, "share", hint=hint),
        Column(_("Krippendorff's alpha"), figures.alpha, hint=_("Of this class against all the others.")),
    ]

    def disputed(code: int) -> Ints:
        having = np.bincount(votes.rows, key.members.has(code)[votes.codes], votes.documents)
        return np.flatnonzero((having > 0) & (having < votes.per_document))

    def documents(row: int, _column: int) -> Selection:
        return Selection(key.classes[row], lambda: disputed(row))

    return Table("classes", _("Agreement per class"), columns, documents=documents)


def _disputes(annotations: Annotations) -> Block:
    first, second, counts = (values[:MOST_DISPUTES].tolist() for values in annotations.votes.disputes)
    if not counts:
        return Paragraph("disputes", _("The annotators agree on every document."))
    a, b = ([join_labels(annotations.label_sets[code]) for code in codes] for codes in (first, second))

    def documents(row: int, _column: int) -> Selection:
        title = _("{a} or {b}").format(a=a[row], b=b[row])
        return Selection(title, lambda: annotations.given(first[row], second[row]))

    columns = [
        Column(_("Class"), a, "text"),
        Column(_("Other class"), b, "text"),
        Column(_("Documents"), np.array(counts), "count", bar=True),
    ]
    return Table("disputes", _("Classes most often disputed"), columns, documents=documents)
