"""The options that only the commands have: which files to open, what to print and what to write."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evenpoint.base.i18n import N_
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.options import OUTPUT, PAPER, SWITCH, TEXT, Kind, Option
from evenpoint.data.sample import sample_inputs
from evenpoint.project.options import Request
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.writers.registry import check_report_target, write_report

if TYPE_CHECKING:
    from evenpoint.report.blocks import Report

FILES = N_("Files")
PATH = Kind("PATH", Path)
FILE_OPTIONS = {
    "corpus": Option(FILES, N_("the labelled corpus: a file or a folder"), PATH),
    "sample": Option(FILES, N_("use the built-in sample"), SWITCH),
}
OUTPUT_OPTIONS = {
    "json": Option(OUTPUT, N_("print one JSON object"), SWITCH),
    "out": Option(OUTPUT, N_("x.pdf, x.xlsx, or a folder for CSV files"), PATH, repeats=True),
    "title": Option(OUTPUT, N_("the report's title"), TEXT),
    "author": Option(OUTPUT, N_("the report's author"), TEXT),
    "conclusion": Option(OUTPUT, N_("your own conclusion, for the report's first page"), TEXT),
    "paper": PAPER,
}


def open_named(files: Sequence[Path], request: Request, for_suspects: bool = False) -> tuple[Snapshot, list[Path]]:
    """The work that a command line names, and the files that no export may replace."""
    inputs = sample_inputs() if request.values.get("sample") else Inputs()
    corpus = InputFile(path) if (path := request.values.get("corpus")) else inputs.corpus
    check_targets(request, files)
    inputs = Inputs(corpus, inputs.predictions + tuple(map(InputFile, files)))
    snapshot = request.open(inputs, for_suspects=for_suspects)
    return snapshot, [*files, *snapshot.setup.paths]


def check_targets(request: Request, sources: Sequence[Path]) -> None:
    """Before the long work, not after it."""
    for target in request.values.get("out", ()):
        check_report_target(target, [*sources, *request.files])


def write_all(report: "Report", request: Request, sources: Sequence[Path]) -> None:
    for target in request.values.get("out", ()):
        write_report(report, target, [*sources, *request.files], request.values.get("paper", "a4"))


def heading(request: Request) -> tuple[str, str, str]:
    """The report's title, author and conclusion."""
    title, author, conclusion = (request.values.get(name, "") for name in ("title", "author", "conclusion"))
    return title, author, conclusion
