"""`evenpoint suspects`."""

from pathlib import Path

from evenpoint.analysis.filtering import filter_in_words
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.cli.options import FILE_OPTIONS, OUTPUT, OUTPUT_OPTIONS, heading, open_named, write_all
from evenpoint.data.options import COUNT, JOINING, READING, SCOPE, Option
from evenpoint.project.options import Request, options_in
from evenpoint.report.blocks import Block, Findings, Paragraph, Report, Section
from evenpoint.report.sections.review import suspects_json, suspects_table
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text

_TOP = Option(OUTPUT, N_("how many to list; by default 20"), COUNT)
OPTIONS = FILE_OPTIONS | options_in(READING, JOINING, SCOPE) | {"top": _TOP} | OUTPUT_OPTIONS


def run(files: list[Path], request: Request) -> tuple[str, int]:
    (snapshot, sources), top = open_named(files, request, for_suspects=True), request.values.get("top", 20)
    analysis = snapshot.analysis
    corpus, queue = analysis.loaded.corpus, snapshot.open_suspects()
    blocks: list[Block] = [
        Paragraph("about", join_sentences([queue.about, filter_in_words(analysis.loaded, analysis.settings.where)]))
    ]
    blocks += [Findings("findings", _("Findings"), snapshot.findings)] if snapshot.findings else []
    if "out" in request.values or (len(queue) and "json" not in request.values):
        blocks.append(suspects_table(queue, corpus, top))
    title, author, conclusion = heading(request)
    title = title or _("Likely wrong labels in {corpus}").format(corpus=corpus.name)
    write_all(Report(title, author, Section("suspects", title, blocks), conclusion=conclusion), request, sources)
    return as_json(suspects_json(queue, corpus, top, snapshot.findings)) if "json" in request.values else as_text(
        blocks
    ), 0
