"""`evenpoint suspects`."""

from pathlib import Path

import numpy as np

from evenpoint.analysis.filtering import filter_in_words
from evenpoint.base.i18n import N_, _, join_sentences
from evenpoint.cli.options import FILE_OPTIONS, OUTPUT, OUTPUT_OPTIONS, heading, open_named, write_all
from evenpoint.data.options import COUNT, JOINING, READING, SCOPE, Option
from evenpoint.project.options import Request, options_in
from evenpoint.report.blocks import Block, Findings, Paragraph, Report, Section
from evenpoint.report.sections.review import suspects_json, suspects_table
from evenpoint.report.writers.json_report import as_json
from evenpoint.report.writers.text import as_text
from evenpoint.review.estimate import outlook_in_words, worth_checking

_TOP = Option(OUTPUT, N_("how many to list; by default the likely ones, up to 20"), COUNT)
OPTIONS = FILE_OPTIONS | options_in(READING, JOINING, SCOPE) | {"top": _TOP} | OUTPUT_OPTIONS


def run(files: list[Path], request: Request) -> tuple[str, int]:
    snapshot, sources = open_named(files, request, for_suspects=True)
    analysis = snapshot.analysis
    corpus, queue = analysis.loaded.corpus, snapshot.open_suspects()
    outlook, likely = "", len(queue)
    if queue.chances is not None:
        nothing = np.zeros(len(queue), dtype=bool)
        outlook = outlook_in_words(queue.chances, nothing, nothing)
        likely = worth_checking(queue.chances, nothing, nothing)
    top, scope = request.values.get("top", min(likely, 20)), filter_in_words(analysis.loaded, analysis.settings.where)
    blocks: list[Block] = [Paragraph("about", join_sentences([queue.about, outlook, scope]))]
    blocks += [Findings("findings", _("Findings"), snapshot.findings)] if snapshot.findings else []
    if "out" in request.values or (min(top, len(queue)) and "json" not in request.values):
        blocks.append(suspects_table(queue, corpus, top))
    title, author, conclusion = heading(request)
    title = title or _("Likely wrong labels in {corpus}").format(corpus=corpus.name)
    write_all(Report(title, author, Section("suspects", title, blocks), conclusion=conclusion), request, sources)
    if "json" in request.values:
        return as_json(suspects_json(queue, corpus, top, snapshot.findings)), 0
    return as_text(blocks), 0
