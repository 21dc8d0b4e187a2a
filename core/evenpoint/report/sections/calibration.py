"""Do the probabilities mean what they say?"""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.probabilities import calibration, in_bin
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_result
from evenpoint.base.i18n import _, join_sentences
from evenpoint.data.finding import Selection
from evenpoint.metrics.calibration import BINS, Calibration
from evenpoint.report.blocks import Block, Column, Line, Markers, Paragraph, Plot, Row, Section, Table, models_column

Calibrated = dict[Result, Calibration]
WELL_CALIBRATED = 0.03


def calibration_section(analysis: Analysis) -> Section | None:
    if not (models := _calibrated(analysis)):
        return None
    sentences = join_sentences(_sentence(result, figures) for result, figures in models.items())
    blocks: list[Block] = [Paragraph("calibration-sentence", sentences), Row([_diagram(models), _scores(models)])]
    tables = [_bins(result, figures, f"bins-{result.colour + 1}") for result, figures in models.items()]
    return Section("calibration", _("Calibration"), blocks, lambda: tables)


def calibration_blocks(analysis: Analysis, result: Result) -> list[Block]:
    """Every model that has probabilities, and this one in detail."""
    if not (models := _calibrated(analysis)):
        text = _("Calibration needs probabilities: scores from 0 to 1. No model here has them.")
        return [Paragraph("needs", text, "empty")]
    shown = result if result in models else next(iter(models))
    text = _("{model} gives no probabilities, so only the other models are shown.").format(model=result.title)
    return [
        Paragraph("calibration-sentence", _sentence(shown, models[shown]), "lead"),
        *[Paragraph("others", text, "aside")] * (shown is not result),
        Row([_diagram(models), Row([_scores(models), _bins(shown, models[shown], "bins")], stacked=True)]),
    ]


def _calibrated(analysis: Analysis) -> Calibrated:
    return {result: figures for result in analysis.results if (figures := calibration(result))}


def _sentence(result: Result, figures: Calibration) -> str:
    error, evaluation = figures.expected_error, result.evaluation
    of_top_class = evaluation.positive is None and not evaluation.multi_label
    if error <= WELL_CALIBRATED:
        text = _("The probabilities of {model} are close to the truth: {error:.3f} off on average.")
    elif abs(figures.overconfidence) < error / 2:
        text = _("The probabilities of {model} are {error:.3f} off on average, some too high and some too low.")
    elif of_top_class and figures.overconfidence > 0:
        text = _("{model} is too sure of itself: its probabilities are {error:.3f} off on average.")
    elif of_top_class:
        text = _("{model} is right more often than it claims: its probabilities are {error:.3f} off on average.")
    elif figures.overconfidence > 0:
        text = _("The probabilities of {model} are too high: {error:.3f} off on average.")
    else:
        text = _("The probabilities of {model} are too low: {error:.3f} off on average.")
    return text.format(model=result.title, error=error)


def _diagram(models: Calibrated) -> Plot:
    ends = np.array([0.0, 1.0])
    lines = [_line(result, figures) for result, figures in models.items()]
    markers = [Markers(line.x, line.y, line.colour) for line in lines]
    evaluation = next(iter(models)).evaluation
    if evaluation.positive is not None:
        title = _("Reliability: the probability of “{name}”").format(name=evaluation.classes[evaluation.positive])
    elif evaluation.multi_label:
        title = _("Reliability: the probability of each label")
    else:
        title = _("Reliability: the probability of the top class")
    lines.insert(0, Line(_("Perfect"), ends, ends, "muted", "dashed"))
    return Plot("reliability", title, _("Probability given"), _("Share that came true"), lines, markers)


def _line(result: Result, figures: Calibration) -> Line:
    filled = figures.counts > 0
    x, y, counts = figures.mean_probability[filled], figures.share_true[filled], figures.counts[filled]

    def describe(point: int) -> str:
        text = _("{model}: of {count:,} probabilities near {given:.2f}, {true:.1%} came true.")
        return text.format(model=result.title, count=counts[point], given=x[point], true=y[point])

    return Line(result.title, x, y, result.colour, describe=describe)


def _scores(models: Calibrated) -> Table:
    def column(title: str, values: list[float], hint: str) -> Column:
        lacking = _("Undefined: it needs every class's probability for every document.")
        return Column(title, values, hint=hint, explain=lambda row: lacking if np.isnan(values[row]) else hint)

    each = list(models.values())
    columns = [
        models_column(list(models)),
        column("ECE", [figures.expected_error for figures in each], _("Expected calibration error")),
        column(_("Brier score"), [figures.brier for figures in each], _("The mean squared error of the probabilities")),
        column(_("Log loss"), [figures.log_loss for figures in each], _("The mean of −ln(probability of the truth)")),
    ]
    note = _(
        "Lower is better. ECE, the expected calibration error, is the mean distance from the diagonal over ten bins. "
        "The Brier score and the log loss also reward being right."
    )
    return Table("calibration", _("Scores of the probabilities"), columns, note)


def _bins(result: Result, figures: Calibration, key: str) -> Table:
    names = [f"{place / BINS:.1f}–{(place + 1) / BINS:.1f}" for place in range(BINS)]
    columns = [
        Column(_("Probability"), names, "text"),
        Column(_("Count"), figures.counts, "count", bar=True),
        Column(_("Mean probability"), figures.mean_probability),
        Column(_("Share that came true"), figures.share_true),
    ]

    def documents(row: int, column: int) -> Selection:
        return of_result(result, _("Probability {range}").format(range=names[row]), lambda: in_bin(result, row))

    return Table(key, _("Bins of {model}").format(model=result.title), columns, documents=documents)
