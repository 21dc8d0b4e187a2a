"""P-R and ROC curves side by side, with the models overlaid."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evenpoint.analysis.metric import Metric, figure_title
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
from evenpoint.report.blocks import Block, Column, Line, Markers, Paragraph, Plot, Row, Table, models_column
from evenpoint.report.explanations import AVERAGE_NAMES, meaning
from evenpoint.report.numbers import shown

CurveChoice = int | str  # a class's code, "micro" or "macro"
_UNIT = np.array([0.0, 1.0])


def curves_blocks(
    results: Sequence[Result], scope: CurveChoice, leading: Result, with_eleven: bool = False
) -> list[Block]:
    """The `leading` model's area is shaded."""
    blocks: list[Block] = [curves_row(results, scope, leading, with_eleven)]
    if any(result.ranking for result in results):
        blocks.append(_figures_table(results, scope))
    if bare := [result.title for result in results if result.ranking is None]:
        text = _("A curve needs scores. {models}: labels only, marked as one point.").format(models=join_names(bare))
        blocks.insert(0, Paragraph("labels-only", text, "aside"))
    if isinstance(scope, int) and not leading.support[scope]:
        blocks.insert(0, Paragraph("undefined", _("No evaluated document belongs to this class, so it has no curve.")))
    return blocks


def curves_row(results: Sequence[Result], scope: CurveChoice, leading: Result, with_eleven: bool = False) -> Row:
    leading = leading if leading.ranking else next((result for result in results if result.ranking), leading)
    pr, roc, on_pr, on_roc = list[Line](), list[Line](), list[Markers](), list[Markers]()
    for result in results:
        if result.ranking is None:
            on_pr += _point(result, scope, "recall", "precision")
            on_roc += _point(result, scope, "fpr", "recall")
            continue
        if line := _line(result, scope, roc_path, "roc_auc", result is leading):
            roc.append(line)
        if line := _line(result, scope, pr_path, "average_precision", result is leading):
            pr.append(line)
            if with_eleven:
                heights = np.mean([eleven_points(curve) for curve in _curves(result, scope, pr_path)], axis=0)
                on_pr.append(Markers(RECALL_LEVELS, heights, result.colour, "square"))
            bep = result.figure("bep", scope)
            on_pr.insert(len(on_pr) if line.shaded else 0, Markers([bep], [bep], result.colour))  # the last is on top
    pr.append(Line(_("P = R, with each BEP as a dot"), _UNIT, _UNIT, "muted", "dashed"))
    if (chance := _chance(leading, scope)) > 0:
        pr.append(Line(_("chance {value}").format(value=shown(chance)), _UNIT, np.full(2, chance), "muted", "dotted"))
    roc.append(Line(_("chance"), _UNIT, _UNIT, "muted", "dashed"))
    name = scope_name(leading, scope)
    pr_titles = _("P-R curve: {name}").format(name=name), _("Recall"), _("Precision")
    roc_titles = _("ROC curve: {name}").format(name=name), _("False positive rate"), _("True positive rate")
    return Row([Plot("pr", *pr_titles, pr, on_pr, twin=roc), Plot("roc", *roc_titles, roc, on_roc, twin=pr)])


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
        curves = [result.ranking.micro(result.included, alone=True)[0]]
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
            return f"{result.title}\n{describe_point(curves[0], path.points[vertex])}"
        of_pr, of_roc = _("Mean precision {y:.3f} at recall {x:.3f}"), _("Mean TPR {y:.3f} at FPR {x:.3f}")
        where = (of_pr if path_of is pr_path else of_roc).format(x=path.x[vertex], y=path.y[vertex])
        return "\n".join([result.title, where, _("Each class has its own threshold here.")])

    name = f"{result.title} · {figure_title(area)} {shown(result.figure(area, scope))}"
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


def _point(result: Result, scope: CurveChoice, across: str, up: str) -> list[Markers]:
    """Of a model that has only labels, if both figures are defined."""
    x, y = result.figure(across, scope), result.figure(up, scope)
    return [Markers([x], [y], result.colour, "diamond", name=result.title)] if np.isfinite([x, y]).all() else []


def _chance(result: Result, scope: CurveChoice) -> float:
    if scope == "micro" and result.ranking:
        return result.ranking.micro(result.included)[0].chance
    codes = [scope] if isinstance(scope, int) else np.flatnonzero(result.included & (result.support > 0)).tolist()
    return float(ratio(result.support[codes].sum(), len(codes) * len(result.evaluation)))


def _figures_table(results: Sequence[Result], scope: CurveChoice) -> Table:
    names = models_column(results)
    figures = {figure: np.array([each.figure(figure, scope) for each in results]) for figure in CURVE_FIGURES}
    columns = [
        Column(figure_title(figure), values, hint=meaning(figure), shaded=Metric(figure).best_of(values))
        for figure, values in figures.items()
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
