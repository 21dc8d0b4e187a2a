"""What the review changed: the figures before and after, the error rate, and every changed label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import Metric
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Drop, Relabel, Subject
from evenpoint.data.finding import Finding
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.blocks import Block, Column, Paragraph, Section, Table, Tile, Tiles, models_column, text_columns
from evenpoint.report.changes import changes_table
from evenpoint.report.numbers import shown
from evenpoint.report.sections.scorecards import sample_errors_table
from evenpoint.review import spot_check
from evenpoint.review.corrections import Corrections
from evenpoint.review.estimate import outlook_in_words, worth_checking
from evenpoint.review.queue import Queue, join_labels, names_of
from evenpoint.review.spot_check import ErrorRate, error_rate, error_rates_by

ON_PAPER = 200  # changes; the spreadsheets get them all


def estimate_in_words(rate: ErrorRate) -> str:
    low, high = (shown(end, "share") for end in rate.interval)
    return _(
        "{wrong:,} of {checked:,} random labels were wrong: about {share} of the corpus (95%: {low} to {high})."
    ).format(wrong=rate.wrong, checked=rate.checked, share=shown(rate.share, "share"), low=low, high=high)


def review_section(snapshot: Snapshot) -> Section:
    blocks, corrections = review_blocks(snapshot, "corpus"), snapshot.corrections()
    if corrections and len(corrections.relabelled):
        in_use = _("The other sections use the original labels.")
        if snapshot.corrected:
            in_use = _("The other sections use the corrected labels.")
        blocks.insert(1, Paragraph("labels-in-use", in_use))

    def each_document() -> Iterator[Table]:
        if corrections and any(isinstance(edit, Relabel | Drop) for edit in corrections.edits):
            yield replace(changes_table(corrections), key="changed-documents", title=_("Changes, document by document"))

    return Section("review", _("Review"), blocks, each_document)


def review_blocks(snapshot: Snapshot, subject: Subject) -> list[Block]:
    corrections = snapshot.corrections(subject)
    assert corrections
    if subject == "annotations":
        # Their rows are not the open corpus's, so they cannot be listed.
        tables = (replace(table, documents=None) for table in _changes(corrections))
        return [Tiles("figures", _("Review"), _counts(corrections)), *tables]
    rate = error_rate(corrections, snapshot.queue(spot_check.KEY))
    blocks: list[Block] = [Tiles("figures", _("Review"), [*_counts(corrections), _estimate(rate)])]
    if rate and rate.skipped:
        message = ngettext(
            "{count:,} skipped document of the random sample is left out of the estimate.",
            "{count:,} skipped documents of the random sample are left out of the estimate.",
            rate.skipped,
        )
        blocks.append(Paragraph("skipped", message.format(count=rate.skipped), "aside"))
    by_group = error_rates_by(corrections, snapshot.queue(spot_check.KEY), snapshot.setup.settings.by)
    blocks += [sample_errors_table(errors, number) for number, errors in enumerate(by_group, 1)]
    if any(not result.model.built_in for result in snapshot.analysis.results) and len(corrections.relabelled):
        blocks.append(_before_and_after(snapshot.analyse(corrected=False), snapshot.analyse(corrected=True)))
    return [*blocks, *_changes(corrections)]


def suspects_table(queue: Queue, corpus: Corpus, most: int) -> Table:
    rows, lines = queue.rows[:most], []
    for place, (row, name) in enumerate(zip(rows.tolist(), corpus.ids_of(rows), strict=True)):
        step()
        advice = queue.advise(place)
        lines.append((name, join_labels(names_of(corpus, row)), join_labels(advice.suggested or ()), advice.reason))
    columns = text_columns([_("Document"), _("Label"), _("Suggestion"), _("Reason")], lines)
    if queue.chances is not None:
        columns.insert(3, Column(_("Chance of being wrong"), queue.chances[:most], "share"))
    return Table("suspects", _("Likely wrong labels"), columns)


def suspects_json(queue: Queue, corpus: Corpus, most: int, findings: Sequence[Finding] = ()) -> dict[str, Any]:
    """A label is a name, or in a multi-label corpus a list of names."""
    chances, unchecked = queue.chances, np.zeros(len(queue), dtype=bool)

    def entry(place: int, name: str) -> dict[str, Any]:
        step()
        advice, labels = queue.advise(place), names_of(corpus, int(queue.rows[place]))
        label, suggested = (names if corpus.multi_label else names[0] for names in (labels, advice.suggested or ()))
        chance = None if chances is None else float(chances[place])
        return {"id": name, "label": label, "suggested": suggested, "chance": chance, "reason": advice.reason}

    return {
        "suspects": [entry(*pair) for pair in enumerate(corpus.ids_of(queue.rows[:most]))],
        "in_doubt": len(queue) if chances is None else worth_checking(chances, unchecked, unchecked),
        "estimated_wrong": None if chances is None else float(chances.sum()),
        "findings": [finding.as_json() for finding in findings],
    }


def _changes(corrections: Corrections) -> Iterator[Table]:
    table = changes_table(corrections, each_document=False)
    if len(table):
        yield replace(table, paper_rows=ON_PAPER)
    if definitions := corrections.definitions:
        rows = [(name, definitions[name]) for name in corrections.classes if name in definitions]
        columns = text_columns([_("Class"), _("Definition")], rows)
        yield Table("class-definitions", _("Definitions of the classes"), columns)


def _counts(corrections: Corrections) -> list[Tile]:
    checked, source, edited = len(corrections.decided), corrections.original, corrections.corpus
    others = {_("Newly labelled"): edited.labelled & ~source.labelled, _("Dropped"): ~edited.kept}
    return [
        Tile(_("Checked"), checked, "count", caption=_("of {count:,}").format(count=len(source))),
        Tile(_("Relabelled"), len(corrections.relabelled), "count"),
        Tile(_("Kept"), checked - len(corrections.changed), "count"),
        *(Tile(title, int(documents.sum()), "count") for title, documents in others.items() if documents.any()),
    ]


def _estimate(rate: ErrorRate | None) -> Tile:
    tile = Tile(_("Estimated wrong labels"), np.nan, "share", caption=_("needs the random sample"), emphasised=True)
    if rate is None:
        return replace(tile, hint=_("Work through the random sample to estimate this."))
    return replace(tile, value=rate.share, interval=rate.interval, hint=estimate_in_words(rate))


def _before_and_after(before: Analysis, after: Analysis) -> Table:
    usual = Metric("f1", "macro"), Metric("f1", "micro") if before.evaluation.multi_label else Metric("accuracy")
    metrics = list(dict.fromkeys((before.metric, *usual) if before.metric == after.metric else usual))
    # The built-in model learns the corrections, so it has no figure from before them.
    pairs = [pair for pair in zip(before.results, after.results, strict=True) if not pair[0].model.built_in]
    lines = [(metric, *pair) for metric in metrics for pair in pairs]
    old, new = np.array([[result.value(metric) for result in pair] for metric, *pair in lines]).T
    columns = [
        models_column([line[1] for line in lines]),
        Column(_("Figure"), [line[0].title(before.settings.beta) for line in lines], "text"),
        Column(_("Original labels"), old),
        Column(_("Corrected labels"), new),
        Column(_("Change"), new - old, "change"),
    ]
    caveat = _(
        "Checking only the models' errors can only flatter them: wrong labels that they agree with stay unseen. "
        "The random sample has no such bias."
    )
    return Table("before-and-after", _("Before and after"), columns, note=caveat)


def progress_in_words(corrections: Corrections, queue: Queue) -> tuple[str, str]:
    """How far a queue has been checked, and what it is for or has shown so far."""
    if queue.chances is not None and len(queue):
        checked, wrong = corrections.outcomes(queue)
        done = int(checked.sum())
        total = done + worth_checking(queue.chances, checked, wrong)
        progress = _("{done:,} of {count:,} checked") if total > done else _("{done:,} checked")
        return progress.format(done=done, count=total), outlook_in_words(queue.chances, checked, wrong)
    if queue.key != spot_check.KEY:
        done = corrections.count_decided(queue.rows, queue.since)
        return _("{done:,} of {count:,} checked").format(done=done, count=len(queue)), queue.about
    rate = error_rate(corrections, queue)
    about = estimate_in_words(rate) if rate else queue.about
    return _("{done:,} checked").format(done=rate.checked if rate else 0), about
