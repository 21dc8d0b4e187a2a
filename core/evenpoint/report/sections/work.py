"""What the work at the annotator's desk adds to a report."""

from evenpoint.analysis.analysis import Analysis
from evenpoint.data.evaluation import Evaluation
from evenpoint.report.blocks import Section
from evenpoint.report.sections.agreement import agreement_section
from evenpoint.report.sections.review import review_section
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections


def work_sections(
    corrections: Corrections, original: Evaluation, analysis: Analysis, annotations: Annotations | None
) -> list[Section]:
    reviewed = corrections.decided or corrections.unmatched
    return [
        *([review_section(corrections, original, analysis)] if reviewed else []),
        *([agreement_section(annotations)] if annotations else []),
    ]
