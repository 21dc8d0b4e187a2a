"""`evenpoint agreement`."""

from pathlib import Path

from evenpoint.base.i18n import N_
from evenpoint.cli.options import OUTPUT, OUTPUT_OPTIONS, check_targets, heading, write_all
from evenpoint.data.options import Kind, Option
from evenpoint.project.options import AGREEMENT_OPTIONS, Request
from evenpoint.report.blocks import Paragraph
from evenpoint.report.compose import Draft
from evenpoint.report.sections.agreement import agreement_json, agreement_section
from evenpoint.report.sections.scorecards import unsettled_in_words
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text
from evenpoint.review.scorecards import Scorecards

_FILE, _FOLDER = Kind("FILE", str), Kind("FOLDER", str)  # not paths, which a request takes for input files
_EXPORTS = {
    "consensus": Option(OUTPUT, N_("each document's label, confidence and basis: x.csv, x.xlsx or x.jsonl"), _FILE),
    "final": Option(OUTPUT, N_("the same, with the texts and each annotator's vote"), _FILE),
    "feedback": Option(OUTPUT, N_("a workbook for each annotator"), _FOLDER),
}
OPTIONS = AGREEMENT_OPTIONS | _EXPORTS | OUTPUT_OPTIONS


def run(files: list[Path], request: Request) -> tuple[str, int]:
    check_targets(request, files)
    cards = request.open_annotations(files)
    annotations, corrections = cards.annotations, cards.corrections
    sources = [*files, *request.files, *(source.path for source in annotations.sources)]
    unsettled = _export(cards, request, sources)
    if "out" in request.values:
        write_all(Draft.of_annotations(annotations, corrections).report(*heading(request)), request, sources)
    if "json" in request.values:
        return as_json(agreement_json(annotations, corrections)), 0
    return as_text([*agreement_section(annotations, corrections).blocks, Paragraph("unsettled", unsettled)]), 0


def _export(cards: Scorecards, request: Request, sources: list[Path]) -> str:
    """Write the files that were asked for. Returns what is to be said about their labels."""
    if not (targets := {name: Path(request.values[name]) for name in _EXPORTS if name in request.values}):
        return ""
    from evenpoint.report.writers.corpus_copy import write_corpus  # slow to import
    from evenpoint.report.writers.feedback import write_feedback

    for name, target in targets.items():
        if name == "feedback":
            write_feedback(cards, target, sources)
        else:
            write_corpus(cards.annotations.gold(cards.corrections, with_votes=name == "final"), target, sources)
    return unsettled_in_words(cards)
