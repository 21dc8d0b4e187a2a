"""`evenpoint clean`."""

import sys
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.files import check_target, extension_of
from evenpoint.base.i18n import N_, _
from evenpoint.cli.options import FILE_OPTIONS, OUTPUT_OPTIONS, PATH, open_named
from evenpoint.data.options import OUTPUT, READING, Option, options_of
from evenpoint.project.options import Request, options_in
from evenpoint.report.changes import changes_table
from evenpoint.report.sections.cleaning import cleaning_in_words, cleaning_json
from evenpoint.report.writers.corpus_copy import prepare_copy, write_table
from evenpoint.report.writers.json_report import as_json
from evenpoint.review.cleaning import Cleaning

_TARGETS = {
    "copy": Option(OUTPUT, N_("the copy to write, in the corpus's own format"), PATH, flag="--out"),
    "changes": Option(OUTPUT, N_("the list of changes to write: x.xlsx or x.csv"), PATH),
}
OPTIONS = FILE_OPTIONS | options_of(Cleaning) | options_in(READING) | _TARGETS | {"json": OUTPUT_OPTIONS["json"]}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    """Without `--out` it only says what it would do."""
    target, changes = request.values.get("copy"), request.values.get("changes")
    are_one = target and changes and changes.resolve() == target.resolve()
    if are_one or (changes and extension_of(changes) not in (".xlsx", ".csv")):
        raise Refusal(_("--changes needs a name of its own that ends in .xlsx or .csv."))
    snapshot, sources = open_named(files, request)
    cleaning = request.set_on(Cleaning())
    sources += cleaning.labels
    for path in filter(None, (target, changes)):
        check_target(path, sources)
    corrections, summaries, warnings = cleaning.apply(snapshot.edited)
    warnings += [finding.text for finding in snapshot.findings]
    copy = target and prepare_copy(corrections.original, corrections.corpus, snapshot.reading, extension_of(target))
    warnings += copy.losses if copy else ()
    for warning in warnings:
        print(f"evenpoint: {warning}", file=sys.stderr)
    if copy and target:
        copy.save(target, sources)
    if changes:
        write_table(changes_table(corrections), changes, sources)
    if "json" in request.values:
        return as_json(cleaning_json(corrections, warnings)), 0
    end = _("{file} was written.").format(file=target) if target else _("No copy was written. Name one with --out.")
    return "\n".join([*summaries, cleaning_in_words(corrections), end]), 0
