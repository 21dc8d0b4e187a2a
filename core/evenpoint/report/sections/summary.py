"""The report's first page, which alone must serve a manager."""

from dataclasses import replace

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.findings import findings
from evenpoint.analysis.result import Result
from evenpoint.analysis.verdict import grounds, verdict
from evenpoint.base.arrays import run_starts
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.sample import is_sample
from evenpoint.metrics.balance import Balance
from evenpoint.report.blocks import Block, Column, Findings, Heading, Paragraph, Section, Table
from evenpoint.report.sections.appendix import readings
from evenpoint.report.sections.compare import figure_column, ranking_plot, run_columns
from evenpoint.report.sections.dataset import balance_in_words, balance_tiles
from evenpoint.report.sections.metrics import averages_table, headline_metrics, headline_tiles, metric_title

HEADLINE_COLUMNS = 5
MOST_PLOTTED = 6


def corpus_name(corpus: Corpus) -> str:
    return _("Sample") if corpus.source and is_sample(corpus.source.path) else corpus.name


def summary_section(analysis: Analysis) -> Section:
    dataset, blocks = analysis.dataset, list[Block]([Paragraph("subject", _what_was_evaluated(analysis))])
    blocks += [Paragraph(f"reading-{at}", line, "aside") for at, line in enumerate(readings(analysis)[:MOST_PLOTTED])]
    if comparison := analysis.comparison:
        blocks += [Paragraph("balance", _balance_of_judged(analysis)), Heading("verdict-title", _("Verdict"))]
        blocks.append(Paragraph("verdict", verdict(comparison), "lead"))
        if len(analysis.results) > 1 or comparison.has_runs:
            blocks += [
                Paragraph("grounds", join_sentences(grounds(comparison)), "aside"),
                _headline_table(comparison),
            ]
        else:
            blocks.append(headline_tiles(analysis.results[0], comparison.metric))
            blocks.append(averages_table(analysis.results[0]))
    else:
        balance = balance_in_words(dataset.corpus, dataset.balance)
        blocks += [Paragraph("balance", balance, "lead"), balance_tiles(dataset.corpus, dataset.balance)]
    blocks.append(Heading("findings-title", _("Findings")))
    found = findings(analysis)
    blocks.append(Findings("findings", _("Findings"), found) if found else Paragraph("fine", nothing_found(analysis)))
    if comparison and 1 < len(comparison.systems) <= MOST_PLOTTED and len(found) <= MOST_PLOTTED:  # if there is room
        blocks.insert(-2, ranking_plot(comparison))
    return Section("summary", _("Summary"), blocks)


def nothing_found(analysis: Analysis, only: Result | None = None) -> str:
    """Names the checks that could be made, so that no other is taken to have passed."""
    corpus, results = analysis.dataset.corpus, [only] if only else analysis.results
    has_labels, has_texts = any(result.counts for result in results), corpus.texts is not None
    checks = {
        _("how the files were read"): True,
        _("one text with different labels"): has_texts,
        _("test texts copied from training"): has_texts and {"train", "test"} <= set(corpus.split_names),
        _("the lead over always answering the largest class"): has_labels and not corpus.multi_label,
        _("the gap between large and small classes"): has_labels,
        _("classes that are unknown or never predicted"): has_labels,
        _("scores that are absent or run the wrong way"): any(result.ranking for result in results),
    }
    made = [check for check, applies in checks.items() if applies]
    return _("No problem found. Checked: {checks}.").format(checks=join_names(made, len(made)))


def _balance_of_judged(analysis: Analysis) -> str:
    corpus, rows = analysis.evaluation.corpus, analysis.evaluation.rows
    gold = corpus.gold.take(rows[run_starts(rows)])  # a document counts once, however many runs answer it
    return balance_in_words(corpus, Balance(gold.per_class(len(corpus.classes)), gold.documents))


def _what_was_evaluated(analysis: Analysis) -> str:
    evaluation, corpus, settings = analysis.evaluation, analysis.dataset.corpus, analysis.settings
    documents, classes = analysis.dataset.balance.documents, int(np.count_nonzero(analysis.dataset.balance.counts))
    text = ngettext(
        "The corpus “{corpus}” has {documents:,} labelled documents in {classes:,} class.",
        "The corpus “{corpus}” has {documents:,} labelled documents in {classes:,} classes.",
        classes,
    )
    sentences = [text.format(corpus=corpus_name(corpus), documents=documents, classes=classes)]
    if analysis.comparison:
        names = [system.name for system in analysis.comparison.systems]
        text = ngettext(
            "{models} was judged on {documents:,} documents.",
            "{models} were judged on the same {documents:,} documents.",
            len(names),
        )
        sentences.append(text.format(models=join_names(names, 8), documents=run_starts(evaluation.rows).sum()))
        if evaluation.split_names:
            sentences.append(_("They come from: {splits}.").format(splits=join_names(evaluation.split_names)))
        if evaluation.positive is not None:
            sentences.append(_("The positive class is {name}.").format(name=evaluation.classes[evaluation.positive]))
    if settings.level:
        sentences.append(_("Classes are rolled up to level {level}.").format(level=settings.level))
    if settings.exclude:
        sentences.append(_("Left out of the averages: {names}.").format(names=join_names(settings.exclude)))
    if corpus.source and is_sample(corpus.source.path):
        sentences.append(_("This is the built-in sample, which is model-written and model-labelled."))
    return join_sentences(sentences)


def _headline_table(comparison: Comparison) -> Table:
    systems, first = comparison.systems, comparison.results[0]
    metrics = headline_metrics(first, comparison.metric)
    metrics = [metric for metric in metrics if any(np.isfinite(system.value(metric)) for system in systems)]
    columns = [
        replace(figure_column(systems, metric), title=metric_title(first, metric))
        for metric in metrics[: HEADLINE_COLUMNS - comparison.has_runs]
    ]
    if comparison.has_runs:
        columns[1:1] = run_columns(comparison, systems)
    names = Column(_("Model"), [each.name for each in systems], "text", colours=[each.colour for each in systems])
    return Table("headline", _("Headline figures"), [names, *columns], _("In brackets: 95% intervals."))
