"""What the edits and the annotations add to a report."""

from evenpoint.project.snapshot import Snapshot
from evenpoint.report.blocks import Section
from evenpoint.report.sections.agreement import agreement_section
from evenpoint.report.sections.review import review_section


def work_sections(snapshot: Snapshot) -> list[Section]:
    corrections, annotations = snapshot.corrections(), snapshot.annotations
    return [
        *([review_section(snapshot)] if corrections and corrections.edits else []),
        *([agreement_section(annotations, snapshot.corrections("annotations"))] if annotations else []),
    ]
