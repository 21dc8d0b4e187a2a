"""P-R and ROC curves side by side, with the models overlaid."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from evenpoint.analysis.metric import figure_title
from evenpoint.analysis.result import Result
from evenpoint.base.arrays import Floats, Ints, ratio
from evenpoint.base.i18n import _, join_names
from evenpoint.metrics.curves import (
    CURVE_FIGURES,
    RECALL_LEVELS,
    Curve,
    Path,
    eleven_points,
    mean_path,
    pr_path,
    roc_path,
)
from evenpoint.report.blocks import Block, Colour, Column, Line, Markers, Paragraph, Plot, Row, Table
from evenpoint.report.explanations import AVERAGE_NAMES, meaning
from evenpoint.report.geometry import FreeRoom
from evenpoint.report.numbers import shown

CurveChoice = int | str  # a class's code, "micro" or "macro"
_UNIT = np.array([0.0, 1.0])


@dataclass(eq=False)
class _Drawing:
    lines: list[Line] = field(default_factory=list)
    markers: list[Markers] = field(default_factory=list)


def curves_blocks(
    results: Sequence[Result], scope: CurveChoice, leading: Result, with_eleven: bool = False
) -> list[Block]:
    """The `leading` model's area is shaded and its figures are written into the plots."""
    blocks: list[Block] = [curves_row(results, scope, leading, with_eleven)]
    if any(result.ranking for result in results):
        blocks.append(_figures_table(results, scope))
    if bare := [result.name for result in results if result.ranking is None]:
        text = _("A curve needs scores. {models}: labels only, marked as one point.").format(models=join_names(bare))
        blocks.insert(0, Paragraph("labels-only", text, "aside"))
    if isinstance(scope, int) and not leading.support[scope]:
        blocks.insert(0, Paragraph("undefined", _("No evaluated document belongs to this class, so it has no curve.")))
    return blocks


def curves_row(results: Sequence[Result], scope: CurveChoice, leading: Result, with_eleven: bool = False) -> Row:
    pr, roc = _Drawing(), _Drawing()
    leading = leading if leading.ranking else next((result for result in results if result.ranking), leading)
    for result in results:
        if result.ranking:
            _draw_curves(pr, roc, result, scope, result is leading, with_eleven)
        else:
            _draw_point(pr, roc, result, scope)
    _annotate(pr, roc, leading, scope)
    name = scope_name(leading, scope)
    plots = [
        ("pr", _("P-R curve: {name}"), _("Recall"), _("Precision"), pr, roc),
        ("roc", _("ROC curve: {name}"), _("False positive rate"), _("True positive rate"), roc, pr),
    ]
    return Row(
        [
            Plot(key, title.format(name=name), x, y, drawn.lines, drawn.markers, tall=True, twin=other.lines)
            for key, title, x, y, drawn, other in plots
        ]
    )


def scope_name(result: Result, scope: CurveChoice) -> str:
    return _(AVERAGE_NAMES[scope]) if isinstance(scope, str) else result.classes[scope]


def curves_data(result: Result) -> Iterator[Table]:
    """Every point of every curve."""
    if result.ranking is None:
        return
    by_class = {result.classes[code]: result.ranking.curves[code] for code in np.flatnonzero(result.support)}
    yield _points_table("classes", _("Curves of each class"), by_class)
    yield _points_table(
        "micro", _("Micro-averaged curves"), {_("Micro average"): result.ranking.micro(result.included)[0]}
    )
    for key, title, axes, path_of in (
        ("macro-pr", _("Macro-averaged P-R curve"), (_("Recall"), _("Precision")), pr_path),
        ("macro-roc", _("Macro-averaged ROC curve"), ("FPR", "TPR"), roc_path),
    ):
        if curves := _curves(result, "macro", path_of):
            path = mean_path(curves, path_of)
            yield Table(key, title, [Column(axes[0], path.x), Column(axes[1], path.y)])


def _curves(result: Result, scope: CurveChoice, path_of: Callable[[Curve], Path]) -> list[Curve]:
    """Those that can be drawn: one, or for macro each class's."""
    assert result.ranking
    if scope == "micro":
        curves = [result.ranking.micro(result.included)[0]]
    else:
        codes = [scope] if isinstance(scope, int) else np.flatnonzero(result.included).tolist()
        curves = [result.ranking.curves[code] for code in codes if result.ranking.ranked[code]]
    return [curve for curve in curves if curve.positives and (curve.negatives or path_of is pr_path)]


def _line(result: Result, scope: CurveChoice, path_of: Callable[[Curve], Path], area: str, shaded: bool) -> Line | None:
    if not (curves := _curves(result, scope, path_of)):
        return None
    path = mean_path(curves, path_of) if scope == "macro" else path_of(curves[0])

    def describe(vertex: int) -> str:
        if path.points is not None:
            return f"{result.name}\n{describe_point(curves[0], path.points[vertex])}"
        text = (
            _("Mean precision {y:.3f} at recall {x:.3f}")
            if path_of is pr_path
            else _("Mean TPR {y:.3f} at FPR {x:.3f}")
        )
        where = text.format(x=path.x[vertex], y=path.y[vertex])
        return "\n".join([result.name, where, _("Each class has its own threshold here.")])

    name = f"{result.name} · {figure_title(area)} {shown(result.figure(area, scope))}"
    return Line(name, path.x, path.y, result.colour, shaded=shaded, describe=describe)


def describe_point(curve: Curve, point: int) -> str:
    if point < 0:
        return _("Above the highest score, nothing is predicted.")
    tp, fp, threshold = int(curve.tp[point]), int(curve.fp[point]), curve.thresholds[point]
    rates = {"precision": ratio(tp, tp + fp), "recall": ratio(tp, curve.positives), "fpr": ratio(fp, curve.negatives)}
    return "\n".join(
        [
            _("Score ≥ {threshold:.6g}").format(threshold=threshold) if np.isfinite(threshold) else _("All documents"),
            " · ".join(f"{figure_title(rate)} {shown(value)}" for rate, value in rates.items()),
            f"TP {tp:,} · FP {fp:,} · FN {curve.positives - tp:,} · TN {curve.negatives - fp:,}",
        ]
    )


def _draw_curves(
    pr: _Drawing, roc: _Drawing, result: Result, scope: CurveChoice, shaded: bool, with_eleven: bool
) -> None:
    if line := _line(result, scope, roc_path, "roc_auc", shaded):
        roc.lines.append(line)
    if line := _line(result, scope, pr_path, "average_precision", shaded):
        pr.lines.append(line)
        if with_eleven:
            heights = np.mean([eleven_points(curve) for curve in _curves(result, scope, pr_path)], axis=0)
            pr.markers.append(Markers(RECALL_LEVELS, heights, result.colour, "square"))
        if not shaded:
            bep = result.figure("bep", scope)
            pr.markers.append(Markers([bep], [bep], result.colour))


def _annotate(pr: _Drawing, roc: _Drawing, leading: Result, scope: CurveChoice) -> None:
    """The guide lines, and the leading model's figures wherever no line runs."""
    chance, diagonal = _chance(leading, scope), Line("", _UNIT, _UNIT, "muted", "dashed")
    pr.lines += [diagonal, *([Line("", _UNIT, np.full(2, chance), "muted", "dotted")] if chance > 0 else [])]
    roc.lines.append(diagonal)
    rooms = {drawing: FreeRoom(drawing.lines) for drawing in (pr, roc)}

    def label(drawing: _Drawing, text: str, x: float, y: float, colour: Colour = "accent") -> None:
        x, y = rooms[drawing].near(x, y)
        drawing.markers.append(Markers([x], [y], colour, "none", text))

    if chance > 0:
        label(pr, _("chance {value}").format(value=shown(chance)), 0.2 if chance > 0.5 else 0.7, chance + 0.01, "muted")
    auc, area, bep = (leading.figure(figure, scope) for figure in ("roc_auc", "average_precision", "bep"))
    # Among several curves, a figure in the plot would not say whose it is. The legend and the table do.
    alone = sum(bool(line.name) for line in pr.lines) == 1
    if np.isfinite(bep) and not alone:
        pr.markers.append(Markers([bep], [bep], leading.colour))
    elif np.isfinite(bep):
        text = (_("Mean BEP {value}") if scope == "macro" else _("BEP {value}")).format(value=shown(bep))
        pr.markers.append(Markers([bep], [bep], leading.colour, label=text, label_at=rooms[pr].near(bep - 0.1, bep)))
        label(pr, f"AP {shown(area)}", 0.16, 0.7 * area)
    if np.isfinite(auc) and alone:
        label(roc, f"AUC {shown(auc)}", 0.8, 0.15)
    x, y = rooms[pr].beside_the_diagonal()
    pr.markers.append(Markers([x], [y], "muted", "none", "P = R"))
    roc.markers.append(Markers([0.42], [0.31], "muted", "none", _("chance")))


def _draw_point(pr: _Drawing, roc: _Drawing, result: Result, scope: CurveChoice) -> None:
    precision, recall, fpr = (result.figure(rate, scope) for rate in ("precision", "recall", "fpr"))
    for drawing, x, y in ((pr, recall, precision), (roc, fpr, recall)):
        if np.isfinite([x, y]).all():
            drawing.markers.append(Markers([x], [y], result.colour, "diamond", name=result.name))


def _chance(result: Result, scope: CurveChoice) -> float:
    if scope == "micro" and result.ranking:
        return result.ranking.micro(result.included)[0].chance
    support = (
        result.support[[scope]] if isinstance(scope, int) else result.support[result.included & (result.support > 0)]
    )
    return float(ratio(support.sum(), len(support) * len(result.evaluation)))


def _figures_table(results: Sequence[Result], scope: CurveChoice) -> Table:
    names = Column(_("Model"), [each.name for each in results], "text", colours=[each.colour for each in results])
    columns = [
        Column(figure_title(figure), np.array([each.figure(figure, scope) for each in results]), hint=meaning(figure))
        for figure in CURVE_FIGURES
    ]
    note = _("These are means of the classes' figures, so the mean BEP need not lie on the mean curve.")
    title = _("Curve figures: {name}").format(name=scope_name(results[0], scope))
    return Table("figures", title, [names, *columns], note if scope == "macro" else "")


def _points_table(key: str, title: str, curves: dict[str, Curve]) -> Table:
    def joined(values: Callable[[Curve], Floats | Ints]) -> Floats:
        return np.concatenate([values(curve) for curve in curves.values()]) if curves else np.empty(0)

    names = np.repeat(np.array(list(curves), dtype=object), [len(curve.tp) for curve in curves.values()])
    columns = [
        Column(_("Class"), names, "text"),
        Column(_("Threshold"), joined(lambda curve: curve.thresholds), "number"),
        Column("TP", joined(lambda curve: curve.tp), "count"),
        Column("FP", joined(lambda curve: curve.fp), "count"),
        Column("FN", joined(lambda curve: curve.positives - curve.tp), "count"),
        Column("TN", joined(lambda curve: curve.negatives - curve.fp), "count"),
        Column(_("Precision"), joined(lambda curve: curve.precision)),
        Column(_("Recall"), joined(lambda curve: curve.recall)),
        Column("FPR", joined(lambda curve: curve.fpr)),
    ]
    return Table(key, title, columns)
