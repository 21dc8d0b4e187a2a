"""The report's first page, which alone must serve a manager, and its last, which lets anyone check it."""

from datetime import date

import numpy as np

from evenpoint import __version__
from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.findings import findings
from evenpoint.analysis.intervals import interval_of
from evenpoint.analysis.metric import Metric, figure_title
from evenpoint.analysis.verdict import grounds, verdict
from evenpoint.corpus import Corpus, Source
from evenpoint.evaluation import Join
from evenpoint.hashing import sha256
from evenpoint.i18n import N_, _, listed, ngettext
from evenpoint.report.blocks import Block, Column, Findings, Heading, Paragraph, Section, Table
from evenpoint.report.explanations import AVERAGE_MEANINGS, AVERAGE_NAMES, MEANINGS, formula
from evenpoint.report.sections.dataset import balance_in_words, balance_tiles
from evenpoint.report.sections.metrics import headline_metrics, headline_tiles, metric_title
from evenpoint.sample import is_sample

HEADLINE_COLUMNS = 5
_JOINS = {
    "id": N_("joined on id · {joined:,} of {wanted:,}"),
    "text": N_("joined on text · {joined:,} of {wanted:,}"),
    "row": N_("joined by row · {joined:,} of {wanted:,}"),
    "same file": N_("gold labels from the same file · {joined:,} of {wanted:,}"),
}


def join_in_words(join: Join | None) -> str:
    return _(_JOINS[join.on]).format(joined=join.joined, wanted=join.wanted) if join else ""


def corpus_name(corpus: Corpus) -> str:
    return _("Sample") if corpus.source and is_sample(corpus.source.path) else corpus.name


def summary_section(analysis: Analysis) -> Section:
    dataset, blocks = analysis.dataset, list[Block]([Paragraph("subject", _what_was_evaluated(analysis))])
    balance = balance_in_words(dataset.corpus, dataset.balance)
    if comparison := analysis.comparison:
        blocks += [Paragraph("balance", balance), Heading("verdict-title", _("Verdict"))]
        blocks.append(Paragraph("verdict", verdict(comparison), "lead"))
        if len(analysis.results) > 1:
            blocks += [
                Paragraph("grounds", " ".join(grounds(comparison)), "aside"),
                _headline_table(analysis, comparison.metric),
            ]
        else:
            blocks.append(headline_tiles(analysis.results[0], comparison.metric))
            blocks.append(Paragraph("intervals", _("In brackets: 95% intervals."), "aside"))
    else:
        blocks += [Paragraph("balance", balance, "lead"), balance_tiles(dataset.corpus, dataset.balance)]
    blocks.append(Heading("findings-title", _("Findings")))
    found = findings(analysis)
    blocks.append(Findings("findings", _("Findings"), found) if found else Paragraph("fine", nothing_found()))
    return Section("summary", _("Summary"), blocks)


def nothing_found() -> str:
    return _("None of the checks found a problem.")


def definitions_section(analysis: Analysis) -> Section:
    unused = (
        ("kappa", "mcc", "balanced_accuracy") if analysis.evaluation.multi_label else ("hamming_loss", "document_f1")
    )
    terms = [
        ("TP, FP, FN, TN", _("For one class against the rest: found, wrongly given, missed, and rightly not given.")),
        *(
            ("Fβ" if figure == "f_beta" else figure_title(figure), f"{_(text)} {formula(figure)}".strip())
            for figure, text in MEANINGS.items()
            if figure not in unused
        ),
        *((_(AVERAGE_NAMES[how]), _(text)) for how, text in AVERAGE_MEANINGS.items()),
        (
            _("Curves"),
            _("Scores are ranked as given. Equal scores are one threshold, and absent ones tie in last place."),
        ),
        (
            _("95% interval"),
            _(
                "Wilson's for accuracy and a class's precision, recall and F1; DeLong's for its AUC; "
                "otherwise a seeded bootstrap."
            ),
        ),
        (_("Dash"), _("The figure is undefined. It is never shown as zero.")),
    ]
    columns = [
        Column(title, texts, "text")
        for title, texts in zip((_("Term"), _("Definition")), zip(*terms, strict=True), strict=True)
    ]
    return Section("definitions", _("Definitions"), [Table("definitions", "", columns)])


def inputs_section(analysis: Analysis) -> Section:
    corpus = analysis.dataset.corpus
    files = [
        (_("Corpus"), corpus.source, None),
        *((each.name, each.model.source, each.model.join) for each in analysis.results),
    ]
    sources = [(role, source, join) for role, source, join in files if source]
    hashes = {source.path: "" for _role, source, _join in sources}
    hashes = {path: sha256(path) if path.exists() else "" for path in hashes}
    read = [
        Column(_("Used as"), [role for role, _source, _join in sources], "text"),
        Column(_("File"), [source.path.name for _role, source, _join in sources], "text"),
        Column(_("Read as"), [_read_as(source) for _role, source, _join in sources], "text"),
        Column(_("Join"), [join_in_words(join) for _role, _source, join in sources], "text"),
    ]
    hashed = [
        Column(_("File"), [path.name for path in hashes], "text"),
        Column("SHA-256", list(hashes.values()), "text"),
    ]
    made = _("Made with Evenpoint {version} on {day}.").format(version=__version__, day=date.today().isoformat())
    blocks: list[Block] = [
        Table("files", _("Files"), read),
        Table("hashes", _("Hashes"), hashed),
        Paragraph("made", made, "aside"),
    ]
    return Section("inputs", _("Input files"), blocks)


def _read_as(source: Source) -> str:
    return ", ".join(filter(None, (source.format, source.sheet, source.encoding)))


def _what_was_evaluated(analysis: Analysis) -> str:
    evaluation, corpus, settings = analysis.evaluation, analysis.dataset.corpus, analysis.settings
    sentences = [
        _("The corpus “{corpus}” has {documents:,} labelled documents in {classes:,} classes.").format(
            corpus=corpus_name(corpus),
            documents=analysis.dataset.balance.documents,
            classes=np.count_nonzero(analysis.dataset.balance.counts),
        )
    ]
    if names := [result.name for result in analysis.results]:
        text = ngettext(
            "{models} was judged on {documents:,} documents.",
            "{models} were judged on the same {documents:,} documents.",
            len(names),
        )
        sentences.append(text.format(models=listed(names, 8), documents=len(evaluation)))
        if evaluation.split_names:
            sentences.append(_("They come from: {splits}.").format(splits=listed(evaluation.split_names)))
        if evaluation.positive is not None:
            sentences.append(_("The positive class is {name}.").format(name=evaluation.classes[evaluation.positive]))
    if settings.level:
        sentences.append(_("Classes are rolled up to level {level}.").format(level=settings.level))
    if settings.exclude:
        sentences.append(_("Left out of the averages: {names}.").format(names=listed(settings.exclude)))
    if corpus.source and is_sample(corpus.source.path):
        sentences.append(_("This is the built-in sample, which is model-written and model-labelled."))
    return " ".join(sentences)


def _headline_table(analysis: Analysis, headline: Metric) -> Table:
    results = analysis.results
    metrics = [
        each for each in headline_metrics(results[0], headline) if any(np.isfinite(one.value(each)) for one in results)
    ]
    columns = [
        Column(
            metric_title(results[0], metric),
            np.array([result.value(metric) for result in results]),
            intervals=np.array([interval_of(result, metric) for result in results]),
        )
        for metric in metrics[:HEADLINE_COLUMNS]
    ]
    names = Column(_("Model"), [each.name for each in results], "text", colours=[each.colour for each in results])
    return Table("headline", _("Headline figures"), [names, *columns], _("In brackets: 95% intervals."))
