"""The whole report, from the sections that the user ticked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.result import Result
from evenpoint.base import progress
from evenpoint.base.i18n import N_, _
from evenpoint.data.options import EVERYTHING, PartKey
from evenpoint.report.blocks import Block, Heading, Paragraph, Report, Section, Table
from evenpoint.report.sections.abstaining import abstaining_blocks
from evenpoint.report.sections.agreement import agreement_section, agreement_title
from evenpoint.report.sections.answers import unread_answers_tables
from evenpoint.report.sections.appendix import definitions_section, inputs_section
from evenpoint.report.sections.calibration import calibration_section
from evenpoint.report.sections.compare import compare_section, run_tables
from evenpoint.report.sections.confusion import Scale, confusion_blocks, confusion_data, pairs_table
from evenpoint.report.sections.curves import CurveChoice, curves_blocks, curves_data, curves_row
from evenpoint.report.sections.dataset import dataset_section
from evenpoint.report.sections.groups import groups_in_brief, groups_section
from evenpoint.report.sections.metrics import averages_table, classes_table, metrics_blocks
from evenpoint.report.sections.overview import overview_section
from evenpoint.report.sections.paper_table import paper_table
from evenpoint.report.sections.requirements import with_telling_digits
from evenpoint.report.sections.summary import corpus_name, summary_section
from evenpoint.report.sections.thresholds import thresholds_section
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections

MOST_CLASS_CURVES = 24
MOST_PAGES = 10  # of a PDF whose parts nobody chose


@dataclass(frozen=True)
class Focus:
    """What the window is showing, so that the report shows the same."""

    label: str | None = None
    scale: Scale = "counts"
    gold_in_rows: bool = True
    eleven_points: bool = False


def _dataset(analysis: Analysis) -> Section:
    """Without models, the first page has the balance already."""
    section = dataset_section(analysis, with_findings=False)
    return section if analysis.results else replace(section, blocks=section.blocks[2:])


def _metrics(analysis: Analysis, focus: Focus) -> Iterator[Section]:
    for result in analysis.results:
        blocks = metrics_blocks(result, analysis.metric, analysis.class_code(focus.label))
        yield Section("metrics", _("Metrics"), blocks, subject=_subject(analysis, result))


def _confusion(analysis: Analysis, focus: Focus) -> Iterator[Section]:
    for result in analysis.results:
        if result.confusion:
            blocks = confusion_blocks(result, focus.scale, focus.gold_in_rows)
            data = partial(confusion_data, result, result.confusion)
            yield Section("confusion", _("Confusion"), blocks, data, subject=_subject(analysis, result))


def _curves(analysis: Analysis, focus: Focus) -> Iterator[Section]:
    if (comparison := analysis.comparison) is None:
        return
    results, positive = analysis.results, analysis.evaluation.positive
    scopes: list[CurveChoice] = ["micro", "macro"] if positive is None else [positive]
    best = comparison.typical(comparison.ranked[0])
    blocks = [block for scope in scopes for block in curves_blocks(results, scope, best, focus.eleven_points)]

    def data() -> Iterator[Table]:
        for result in results:
            yield from (replace(table, subject=result.title) for table in curves_data(result))

    yield Section("curves", _("Curves"), blocks, data)


def _class_curves(analysis: Analysis, focus: Focus) -> Iterator[Section]:
    results = analysis.results
    if not any(result.ranking for result in results):
        return
    support = results[0].support
    largest = np.argsort(-support, kind="stable")[: min(MOST_CLASS_CURVES, np.count_nonzero(support))]
    in_focus = [] if focus.label is None else [analysis.class_code(focus.label)]
    codes = sorted({*largest.tolist(), *in_focus} - {analysis.evaluation.positive})
    blocks: list[Block] = []
    if np.count_nonzero(support) > MOST_CLASS_CURVES:
        text = _("The {count} largest classes are drawn. The CSV export has every class's curve.")
        blocks.append(Paragraph("largest", text.format(count=MOST_CLASS_CURVES), "aside"))
    for code in codes:
        progress.step()
        blocks.append(curves_row(results, code, results[0], focus.eleven_points))
    yield Section("class-curves", _("Curves of each class"), blocks)


def _subject(analysis: Analysis, result: Result) -> str:
    return result.title if len(analysis.evaluation.models) > 1 else ""


def _single(section_of: Callable[[Analysis], Section | None]) -> Callable[[Analysis, Focus], Iterable[Section]]:
    return lambda analysis, focus: filter(None, [section_of(analysis)])


@dataclass(frozen=True)
class Part:
    """What can be ticked. A part with nothing to say has no sections."""

    title: str
    sections: Callable[[Analysis, Focus], Iterable[Section]]
    detail: bool = False  # in a PDF only on request
    of_systems: bool = False  # the other parts show single runs only on request


# In the report's order.
PARTS: dict[PartKey, Part] = {
    "overview": Part(N_("Classes and errors"), _single(overview_section), of_systems=True),
    "thresholds": Part(N_("Thresholds"), _single(thresholds_section)),
    "groups": Part(N_("Groups"), _single(groups_section), of_systems=True),
    "curves": Part(N_("Curves"), _curves),
    "dataset": Part(N_("Dataset"), _single(_dataset)),
    "compare": Part(N_("Compare"), _single(compare_section), detail=True, of_systems=True),
    "metrics": Part(N_("Metrics"), _metrics, detail=True),
    "confusion": Part(N_("Confusion"), _confusion, detail=True),
    "calibration": Part(N_("Calibration"), _single(calibration_section), detail=True),
    "class-curves": Part(N_("Curves of each class"), _class_curves, detail=True),
    "definitions": Part(N_("Definitions"), _single(definitions_section), detail=True, of_systems=True),
}


@dataclass(frozen=True, eq=False)
class Draft:
    """Everything that a report could hold. Ticking a part then costs nothing."""

    title: str
    summary: Section
    parts: dict[str, tuple[str, Sequence[Section]]]  # by key: the part's title and its sections
    inputs: Section
    paper_table: Callable[[], Table] | None = None
    details: Collection[str] | None = None  # the parts that a PDF leaves out; None if they were chosen by name

    @classmethod
    def of(
        cls, analysis: Analysis, focus: Focus, extra: Sequence[Section] = (), keys: Collection[str] | None = None
    ) -> "Draft":
        parts: dict[str, tuple[str, Sequence[Section]]] = {}
        for done, (key, part) in enumerate(PARTS.items()):
            progress.step(_("Preparing the report"), done / len(PARTS))
            if key == "curves":  # the user's own work comes before what every report has
                parts |= {section.key: (section.title, [section]) for section in extra}
            if keys is None or key in keys or EVERYTHING in keys:
                found = part.sections(analysis if part.of_systems else analysis.in_detail, focus)
                if sections := [replace(s, blocks=with_telling_digits(s.blocks, analysis.rules)) for s in found]:
                    parts[key] = _(part.title), sections
        title = _("Evaluation on “{corpus}”").format(corpus=corpus_name(analysis.dataset.corpus))
        table = partial(paper_table, analysis) if analysis.results else None
        asked = {"compare"} if analysis.settings.pair else {"metrics", "confusion"} if analysis.settings.detail else ()
        details = {key for key, part in PARTS.items() if part.detail and key not in asked} if keys is None else None
        return cls(title, summary_section(analysis), parts, inputs_section(analysis, extra), table, details)

    @classmethod
    def of_annotations(cls, annotations: Annotations, corrections: Corrections | None = None) -> "Draft":
        section = agreement_section(annotations, corrections)
        return cls(agreement_title(annotations), section, {}, inputs_section(None, [section]))

    def report(
        self, title: str = "", author: str = "", conclusion: str = "", *, ticked: Collection[str] | None = None
    ) -> Report:
        """Unless the parts are chosen, the spreadsheets get them all, and the PDF is a short one."""
        short = ticked is None and self.details is not None
        sections = [
            replace(section, on_paper=not (short and key in (self.details or ())))
            for key, (_title, sections) in self.parts.items()
            for section in sections
            if ticked is None or key in ticked
        ]
        most_pages = MOST_PAGES if short else None
        return Report(
            title or self.title,
            author,
            self.summary,
            [*sections, self.inputs],
            paper_table=self.paper_table,
            conclusion=conclusion,
            most_pages=most_pages,
        )


def in_brief(analysis: Analysis) -> Iterator[Block]:
    """What the command line prints."""
    yield from summary_section(analysis).blocks
    if analysis.settings.explain or not analysis.results:
        yield from dataset_section(analysis, with_findings=False).blocks[2:]
    yield from with_telling_digits(_models_in_brief(analysis), analysis.rules)


def _models_in_brief(analysis: Analysis) -> Iterator[Block]:
    if analysis.comparison and analysis.in_detail is not analysis:
        yield from run_tables(analysis.comparison)
    for result in analysis.in_detail.results:
        yield Heading("model", result.title)
        if len(analysis.results) > 1:  # a lone model's are in the summary
            yield averages_table(result)
        yield from (classes_table(result), *unread_answers_tables(result))
        if analysis.settings.explain and result.confusion:
            yield pairs_table(result, result.confusion, 10)
    yield from groups_in_brief(analysis)
    yield from abstaining_blocks(analysis)
