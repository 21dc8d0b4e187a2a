"""What the review changed: the figures before and after, the error rate, and every changed label."""

from dataclasses import replace

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.metric import Metric
from evenpoint.finding import Selection
from evenpoint.i18n import _, ngettext
from evenpoint.report.blocks import Block, Column, Paragraph, Section, Table, Tile, Tiles
from evenpoint.report.handover import changes
from evenpoint.report.numbers import shown
from evenpoint.review.corrections import Corrections
from evenpoint.review.spot_check import ErrorRate, error_rate

ON_PAPER = 200  # changes; the spreadsheets get them all


def caveat() -> str:
    return _(
        "Checking only the models' errors can only flatter them: wrong labels that they agree with stay unseen. "
        "The random sample has no such bias."
    )


def estimate_in_words(rate: ErrorRate) -> str:
    low, high = (shown(end, "share") for end in rate.interval)
    return _(
        "{wrong:,} of {checked:,} random labels were wrong: about {share} of the corpus (95%: {low} to {high})."
    ).format(wrong=rate.wrong, checked=rate.checked, share=shown(rate.share, "share"), low=low, high=high)


def review_section(corrections: Corrections, shown_now: Analysis, before: Analysis, after: Analysis) -> Section:
    """`shown_now` is the one of the two that the rest of the report describes."""
    rate, listed = error_rate(corrections), changes(corrections)
    blocks: list[Block] = [_headline(corrections, rate)]
    if rate and rate.skipped:
        message = ngettext(
            "{count:,} skipped document of the random sample is left out of the estimate.",
            "{count:,} skipped documents of the random sample are left out of the estimate.",
            rate.skipped,
        )
        blocks.append(Paragraph("skipped", message.format(count=rate.skipped), "aside"))
    if corrections.changed:
        in_use = (
            _("The other sections use the corrected labels.")
            if shown_now is after
            else _("The other sections use the original labels.")
        )
        blocks.append(Paragraph("labels-in-use", in_use))
    if before.results:
        blocks.append(_before_and_after(before, after))
    if len(listed):
        rows = np.array(list(corrections.changed), dtype=int)
        first = replace(
            listed,
            key="changed",
            columns=[replace(column, values=column.values[:ON_PAPER]) for column in listed.columns[:6]],
            note=_("The first {count:,} are shown.").format(count=ON_PAPER) if len(listed) > ON_PAPER else "",
            documents=lambda _row, _column: Selection(_("Relabelled documents"), lambda: rows),
        )
        blocks.append(first)
    return Section("review", _("Review"), blocks, lambda: [listed])


def _headline(corrections: Corrections, rate: ErrorRate | None) -> Tiles:
    checked, changed = len(corrections.decided), len(corrections.changed)
    tiles = [
        Tile(_("Checked"), checked, "count", caption=_("of {count:,}").format(count=len(corrections.original))),
        Tile(_("Relabelled"), changed, "count"),
        Tile(_("Kept"), checked - changed, "count"),
        Tile(
            _("Estimated wrong labels"),
            rate.share if rate else np.nan,
            "share",
            interval=rate.interval if rate else None,
            caption=_("needs the random sample"),
            hint=estimate_in_words(rate) if rate else _("Work through the random sample to estimate this."),
            emphasised=True,
        ),
    ]
    return Tiles("figures", _("Review"), tiles)


def _before_and_after(before: Analysis, after: Analysis) -> Table:
    # A third class may have come in, and then there is no positive one.
    usual = Metric("f1", "macro"), Metric("f1", "micro") if before.evaluation.multi_label else Metric("accuracy")
    metrics = list(dict.fromkeys((before.metric, *usual) if before.metric == after.metric else usual))
    lines = [(metric, *pair) for metric in metrics for pair in zip(before.results, after.results, strict=True)]
    old, new = np.array([[result.value(metric) for result in pair] for metric, *pair in lines]).T
    columns = [
        Column(_("Model"), [line[1].name for line in lines], "text", colours=[line[1].colour for line in lines]),
        Column(_("Figure"), [line[0].title(before.settings.beta) for line in lines], "text"),
        Column(_("Original labels"), old),
        Column(_("Corrected labels"), new),
        Column(_("Change"), new - old, "change"),
    ]
    return Table("before-and-after", _("Before and after"), columns, note=caveat())
