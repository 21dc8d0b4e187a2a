"""The report's first page, which alone must serve a manager."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.filtering import filter_in_words
from evenpoint.analysis.findings import findings
from evenpoint.analysis.verdict import grounds, verdict
from evenpoint.base.arrays import run_starts
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.finding import Finding
from evenpoint.data.sample import is_sample
from evenpoint.data.splits import split_title
from evenpoint.metrics.balance import Balance
from evenpoint.report.blocks import Block, Findings, Heading, Paragraph, Section, Table, models_column
from evenpoint.report.sections.appendix import readings
from evenpoint.report.sections.audit import faults_in_words
from evenpoint.report.sections.compare import figure_column, ranking_plot, spread_columns
from evenpoint.report.sections.dataset import balance_in_words, balance_tiles
from evenpoint.report.sections.metrics import averages_table, headline_metrics, headline_tiles, metric_title
from evenpoint.report.sections.requirements import requirements_blocks, requirements_table, with_telling_digits
from evenpoint.report.sections.weak_spots import nothing_found, weak_spots, worst_confusion

HEADLINE_COLUMNS = 5
MOST_READINGS = 6
ROOM = 7  # on the page for the plot, in systems, findings and requirements


def corpus_name(corpus: Corpus) -> str:
    return _("Sample") if corpus.source and is_sample(corpus.source.path) else corpus.name


def scale_in_words(classes: tuple[str, ...]) -> str:
    return " < ".join(classes if len(classes) <= 7 else (*classes[:3], "…", classes[-1]))


def summary_section(analysis: Analysis) -> Section:
    dataset, blocks = analysis.dataset, list[Block]([Paragraph("subject", _what_was_evaluated(analysis))])
    blocks += [Paragraph(f"reading-{at}", line, "aside") for at, line in enumerate(readings(analysis)[:MOST_READINGS])]
    found = _once_a_system(analysis, findings(analysis))
    if comparison := analysis.comparison:
        blocks += [Paragraph("balance", _balance_of_judged(analysis)), Heading("verdict-title", _("Verdict"))]
        blocks += [*requirements_blocks(analysis), Paragraph("verdict", verdict(comparison, analysis.rules), "lead")]
        if len(analysis.results) > 1 or comparison.has_runs:
            blocks += [Paragraph("grounds", join_sentences(grounds(comparison)), "aside"), _headline_table(comparison)]
        else:
            blocks.append(headline_tiles(analysis.results[0], comparison.metric))
            blocks.append(averages_table(analysis.results[0]))
        if len(comparison.systems) > 1 and len(comparison.systems) + len(found) + len(analysis.outcomes) <= ROOM:
            blocks.append(ranking_plot(comparison))
    else:
        balance = balance_in_words(dataset.corpus, dataset.balance)
        blocks += [Paragraph("balance", balance, "lead"), balance_tiles(dataset.corpus, dataset.balance)]
    blocks.append(Heading("findings-title", _("Findings")))
    weak = ""
    if comparison and comparison.best and (weak := weak_spots(comparison.best, analysis.rules, found)):
        whose = _("A closer look at {model}.").format(model=comparison.best.title) if comparison.pairs else ""
        blocks.append(Paragraph("weak-spots", join_sentences([whose, weak])))
    faults = faults_in_words(analysis) if all(result.model.built_in for result in analysis.results) else ""
    if found:
        blocks.append(Findings("findings", _("Findings"), found))
    else:
        fine = nothing_found(analysis, besides=bool(faults or weak))
        blocks.append(Paragraph("fine", join_sentences([faults, fine])))
    if steps := join_sentences([*_next_steps(analysis, found), faults if found else ""]):
        blocks += [Heading("next-title", _("What to do next")), Paragraph("next", steps)]
    blocks = with_telling_digits(blocks, analysis.rules)
    return Section("summary", _("Summary"), blocks, lambda: requirements_table(analysis))


def _once_a_system(analysis: Analysis, found: list[Finding]) -> list[Finding]:
    """What is found in several runs is said of the first."""
    first: dict[object, Finding] = {}
    for finding in found:
        system = analysis.systems.get(finding.model or "")
        first.setdefault((finding.code, system) if system and system != finding.model else id(finding), finding)
    return list(first.values())


def _next_steps(analysis: Analysis, found: list[Finding]) -> Iterator[str]:
    if any(finding.severity == "serious" for finding in found):
        yield _("Settle the serious findings first: the figures may not mean what they seem to.")
    if (comparison := analysis.comparison) is None:
        return
    if comparison.best and comparison.tied and comparison.test:
        text = _("To tell {models} apart, judge them on more documents; until then, take whichever is easier to use.")
        if comparison.has_runs:
            text = _("To tell {models} apart, add runs or documents; until then, take whichever is easier to use.")
        yield text.format(models=join_names([system.title for system in (comparison.best, *comparison.tied)]))
    if comparison.best and (worst := worst_confusion(comparison.best)):
        text = _(
            "Read the “{gold}” documents taken for “{predicted}”: labels may be wrong, or the classes may overlap."
        )
        yield text.format(gold=comparison.best.classes[worst[0]], predicted=comparison.best.classes[worst[1]])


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
        names = [system.title for system in analysis.comparison.systems]
        text = ngettext(
            "{models} was judged on {documents:,} documents.",
            "{models} were judged on the same {documents:,} documents.",
            len(names),
        )
        sentences.append(text.format(models=join_names(names, 8), documents=run_starts(evaluation.rows).sum()))
        if splits := [split_title(name) for name in evaluation.split_names]:
            text = ngettext("They are from the {splits} split.", "They are from the {splits} splits.", len(splits))
            sentences.append(text.format(splits=join_names(splits)))
        if evaluation.positive is not None:
            sentences.append(_("The positive class is {name}.").format(name=evaluation.classes[evaluation.positive]))
    sentences.append(filter_in_words(analysis.loaded, settings.where))
    if settings.ordered:
        sentences.append(_("The classes are ordered: {scale}.").format(scale=scale_in_words(corpus.classes)))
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
    columns = []
    for metric in metrics[: HEADLINE_COLUMNS - comparison.has_runs]:
        column = figure_column(systems, metric)
        best = metric.best_of(np.asarray(column.values))
        columns.append(replace(column, title=metric_title(first, metric), shaded=best))
    if comparison.has_runs:
        columns[1:1] = spread_columns(comparison, systems)
    return Table(
        "headline", _("Headline figures"), [models_column(systems), *columns], _("In brackets: 95% intervals.")
    )
