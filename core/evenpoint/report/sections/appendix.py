"""The report's last pages, which let anyone check it: the definitions used, and the input files."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from evenpoint import __version__
from evenpoint.analysis.analysis import Analysis
from evenpoint.base.files import stamp
from evenpoint.base.i18n import N_, _, join_names
from evenpoint.data.corpus import Source
from evenpoint.data.evaluation import Evaluation, Join, Model
from evenpoint.readers.columns.names import UNNAMED, is_unnamed
from evenpoint.readers.io.encoding import title_of
from evenpoint.readers.io.hashing import sha256
from evenpoint.report.blocks import Block, Paragraph, Section, Table, text_columns
from evenpoint.report.explanations import definitions

_JOINS = {
    "id": N_("joined on id · {joined:,} of {wanted:,}"),
    "text": N_("joined on text · {joined:,} of {wanted:,}"),
    "row": N_("joined by row · {joined:,} of {wanted:,}"),
    "same file": N_("same file · {joined:,} of {wanted:,}"),
}


def join_in_words(join: Join | None) -> str:
    return _(_JOINS[join.on]).format(joined=join.joined, wanted=join.wanted) if join else ""


def reading_in_words(evaluation: Evaluation, model: Model | None = None) -> str:
    """In one line: which column is the gold label, which the prediction, and how they were joined."""
    gold, source = _gold_in_words(evaluation), evaluation.corpus.source
    if model is None:
        return gold
    if source and evaluation.gold_columns and model.join and model.join.on != "same file":
        gold = _("gold labels in {columns} of {file}").format(
            columns=_columns(evaluation.gold_columns), file=source.path.name
        )
    return " · ".join(filter(None, [gold, *_model_in_words(model)]))


def readings(analysis: Analysis) -> list[str]:
    """A line for each file, or for several that were read alike."""
    evaluation, files = analysis.evaluation, dict[str, dict[str, None]]()
    by_file: dict[object, list[Model]] = {}
    for result in analysis.results:
        by_file.setdefault(result.model.source or result.name, []).append(result.model)
    for first, *others in by_file.values():
        labels = dict.fromkeys(name for model in (first, *others) for name in model.label_columns)
        scores = dict.fromkeys(name for model in (first, *others) for name in model.score_columns)
        reading = reading_in_words(evaluation, replace(first, label_columns=tuple(labels), score_columns=tuple(scores)))
        files.setdefault(reading, {})[first.source.path.name if first.source else first.title] = None
    if not files and evaluation.corpus.source:
        files[reading_in_words(evaluation)] = {evaluation.corpus.source.path.name: None}
    return [f"{join_names(list(names), 3)} · {reading}" for reading, names in files.items()]


def _gold_in_words(evaluation: Evaluation) -> str:
    if evaluation.gold_columns:
        return _("gold labels in {columns}").format(columns=_columns(evaluation.gold_columns))
    if not (source := evaluation.corpus.source):
        return ""
    return _("gold labels: {format}").format(format=source.format) if evaluation.corpus.classes else _("no gold labels")


def _model_in_words(model: Model) -> list[str]:
    if model.built_in:
        return [_("Evenpoint's own text model, trained on this corpus as a baseline")]
    labels = _("answers in {columns}") if model.answers else _("predictions in {columns}")
    parts = [(labels, model.label_columns), (_("scores in {columns}"), model.score_columns)]
    named = [text.format(columns=_columns(columns)) for text, columns in parts if columns]
    if not named and model.source:
        named = [_("scores: {format}").format(format=model.source.format)]
    return [*named, join_in_words(model.join)]


def _columns(names: Sequence[str]) -> str:
    def title(name: str) -> str:
        return _("column {number}").format(number=name.removeprefix(UNNAMED)) if is_unnamed(name) else f"“{name}”"

    return join_names(list(map(title, names)), 2)


def definitions_section(analysis: Analysis) -> Section:
    columns = text_columns([_("Term"), _("Definition")], definitions(analysis))
    return Section("definitions", _("Definitions"), [Table("definitions", "", columns)])


def inputs_section(analysis: Analysis | None, others: Sequence[Section] = ()) -> Section:
    """Also of the files behind the `others`."""
    files = [(section.title, source, "") for section in others for source in section.sources]
    if analysis:
        models = [(each.title, each.model.source, " · ".join(_model_in_words(each.model))) for each in analysis.results]
        used = [(_("Corpus"), analysis.dataset.corpus.source, _gold_in_words(analysis.evaluation)), *models]
        files = [*((role, source, join) for role, source, join in used if source), *files]
    read = [(role, source.path.name, _read_as(source), join) for role, source, join in files]
    distinct = {source.path: source for _role, source, _join in files}
    hashes = [(path.name, _hash(source)) for path, source in distinct.items()]
    made = _("Made with Evenpoint {version} on {day}.").format(version=__version__, day=date.today().isoformat())
    blocks: list[Block] = [
        Paragraph("made", made),
        Table("files", _("Files"), text_columns([_("Used as"), _("File"), _("Read as"), _("Columns and join")], read)),
        Table("hashes", _("Hashes"), text_columns([_("File"), "SHA-256"], hashes)),
    ]
    return Section("inputs", _("Input files"), blocks)


def _read_as(source: Source) -> str:
    return ", ".join(filter(None, (source.format, source.sheet, source.encoding and title_of(source.encoding))))


def _hash(source: Source) -> str:
    """Never that of other bytes than were evaluated."""
    if source.stamp is None:  # a data frame
        return ""
    return sha256(source.path) if stamp(source.path) == source.stamp else _("Changed on disk since it was read")
