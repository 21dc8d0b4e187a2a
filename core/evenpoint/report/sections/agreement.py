"""How far the annotators agree."""

from typing import Any

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.finding import Selection
from evenpoint.metrics.agreement import Coefficient
from evenpoint.report.blocks import Block, Column, Findings, HeatMap, Paragraph, Row, Section, Table, Tile, Tiles
from evenpoint.report.numbers import shown
from evenpoint.review.annotations import Annotations
from evenpoint.review.queue import join_labels

# Krippendorff's own advice on when to rely on the data, and when to draw only tentative conclusions.
RELIABLE, TENTATIVE = 0.8, 0.667
MOST_DISPUTES = 15


def agreement_section(annotations: Annotations) -> Section:
    blocks: list[Block] = [Paragraph("verdict", _verdict(annotations), "lead")]
    if annotations.findings:
        blocks.append(Findings("findings", _("Findings"), annotations.findings))
    blocks += [
        _headline(annotations),
        Row([_heat_map(annotations), _disputes(annotations)]),
        _classes(annotations),
        _pairs(annotations),
    ]
    if annotations.multi_label:
        note = _("Documents have several labels here. Two annotators agree only if they give the very same set.")
        blocks.insert(1, Paragraph("sets", note, "aside"))
    return Section("agreement", _("Agreement"), blocks, sources=annotations.sources)


def agreement_title(annotations: Annotations) -> str:
    return _("Agreement between annotators: {name}").format(name=annotations.name)


def agreement_json(annotations: Annotations) -> dict[str, Any]:
    votes, names = annotations.votes, annotations.annotators
    pairs, answers = votes.pairs, [join_labels(answer) for answer in annotations.answers]
    coefficients = {"fleiss_kappa": votes.fleiss_kappa, "krippendorff_alpha": votes.krippendorff_alpha}
    return {
        "documents": int((votes.per_document > 0).sum()),
        "compared": votes.compared,
        "disputed": int(annotations.disputed.sum()),
        "annotators": names,
        "observed_agreement": votes.observed,
        **{key: coefficient.value for key, coefficient in coefficients.items()},
        "intervals": {key: _interval(coefficient) for key, coefficient in coefficients.items()},
        "pairs": [
            {"a": names[a], "b": names[b], "documents": shared, "agreement": agreement, "cohen_kappa": kappa}
            for a, b, shared, agreement, kappa in zip(*vars(pairs).values(), strict=True)
        ],
        "classes": {
            name: {"votes": given, "agreement": agreement, "krippendorff_alpha": alpha}
            for name, given, agreement, alpha in zip(answers, *votes.per_class, strict=True)
        },
        "disputes": [
            {"a": answers[a], "b": answers[b], "documents": count} for a, b, count in zip(*votes.disputes, strict=True)
        ],
        "findings": [{"code": finding.code, "text": finding.text} for finding in annotations.findings],
    }


def _interval(coefficient: Coefficient) -> tuple[float, float] | None:
    return None if np.isnan(coefficient.interval[0]) else coefficient.interval


def _verdict(annotations: Annotations) -> str:
    alpha = annotations.votes.krippendorff_alpha.value
    if np.isnan(alpha):
        return _("Only one class was ever given, so agreement cannot be told from chance.")
    if alpha >= RELIABLE:
        verdict = _("The annotators agree well enough to rely on their labels: alpha is {alpha}.")
    elif alpha >= TENTATIVE:
        verdict = _("The annotators agree fairly well: alpha is {alpha}, and reliable labels need 0.8.")
    else:
        verdict = _("The annotators agree too little: alpha is {alpha}, and reliable labels need 0.8.")
    return verdict.format(alpha=shown(alpha))


def _headline(annotations: Annotations) -> Tiles:
    votes = annotations.votes
    alpha, kappa, people = votes.krippendorff_alpha, votes.fleiss_kappa, len(annotations.annotators)
    unequal = len(np.unique(votes.per_document[votes.per_document > 0])) > 1
    tiles = [
        Tile(
            _("Krippendorff's alpha"),
            alpha.value,
            interval=_interval(alpha),
            hint=_("Agreement beyond chance: 1 is perfect, 0 is chance. Not everyone need see every document."),
            emphasised=True,
        ),
        Tile(
            _("Fleiss's kappa"),
            kappa.value,
            interval=_interval(kappa),
            caption=_("unequal numbers of labels") if unequal else "",
            hint=_("Agreement beyond chance, defined only where every document has the same number of labels."),
        ),
        Tile(
            _("Observed agreement"),
            votes.observed,
            "share",
            hint=_("How often two labels for one document are the same. Chance is not allowed for."),
        ),
        Tile(
            _("Documents compared"),
            votes.compared,
            "count",
            caption=ngettext("{count:,} annotator", "{count:,} annotators", people).format(count=people),
            hint=_("The documents that two annotators or more labelled."),
        ),
        Tile(_("Disputed"), int(annotations.disputed.sum()), "count", hint=_("Documents with differing labels.")),
    ]
    return Tiles("figures", _("Agreement"), tiles)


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
        _("Cohen's kappa for each pair"),
        "",
        "",
        names,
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
    columns = [
        Column(_("Annotator"), names[pairs.a], "text"),
        Column(_("Other annotator"), names[pairs.b], "text"),
        Column(_("Documents"), pairs.shared, "count", hint=_("The documents that both labelled.")),
        Column(_("Observed agreement"), pairs.agreement, "share"),
        Column(_("Cohen's kappa"), pairs.kappa),
    ]
    return Table(
        "pairs",
        _("Pairs of annotators"),
        columns,
        documents=lambda row, _column: _between(annotations, int(pairs.a[row]), int(pairs.b[row])),
    )


def _classes(annotations: Annotations) -> Table:
    given, agreement, alpha = annotations.votes.per_class
    names = [join_labels(answer) for answer in annotations.answers]
    columns = [
        Column(_("Class"), names, "text"),
        Column(_("Times given"), given, "count"),
        Column(
            _("Observed agreement"),
            agreement,
            "share",
            hint=_("When one annotator gives this class, how often another gives it too."),
        ),
        Column(_("Krippendorff's alpha"), alpha, hint=_("Of this class against all the others.")),
    ]
    return Table(
        "classes",
        _("Agreement per class"),
        columns,
        documents=lambda row, _column: Selection(names[row], lambda: annotations.given(row)),
    )


def _disputes(annotations: Annotations) -> Block:
    first, second, counts = (values[:MOST_DISPUTES].tolist() for values in annotations.votes.disputes)
    if not counts:
        return Paragraph("disputes", _("The annotators agree on every document."))
    a, b = ([join_labels(annotations.answers[code]) for code in codes] for codes in (first, second))

    def documents(row: int, _column: int) -> Selection:
        title = _("{a} or {b}").format(a=a[row], b=b[row])
        return Selection(title, lambda: annotations.given(first[row], second[row]))

    columns = [
        Column(_("Class"), a, "text"),
        Column(_("Other class"), b, "text"),
        Column(_("Documents"), np.array(counts), "count", bar=True),
    ]
    return Table("disputes", _("Classes most often disputed"), columns, documents=documents)
