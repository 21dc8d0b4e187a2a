"""How some files are understood, also when they are refused: what the import view shows and changes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evenpoint.base.arrays import run_starts
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.spelling import in_natural_order, is_integer
from evenpoint.data.corpus import Source
from evenpoint.data.evaluation import Evaluation, Join
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.joining.alignment import judged_by_default
from evenpoint.joining.assembly import Assembly
from evenpoint.joining.keys import UNKNOWN
from evenpoint.joining.loading import ReadFiles, assembly_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import SPLIT, UNNAMED, is_unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.score_columns import is_matrix

FIRST_ROWS, FIRST_COLUMNS = 30, 120
TEXTS, SCORES = "(text)", "(scores)"  # what a format holds beside its columns
MOST_STRAYS = 30  # at a time; the next ones come up as these are mapped
_CELL = 300  # characters


@dataclass(frozen=True)
class FileView:
    """One file as the import view shows it."""

    source: Source | None = None  # None if the file cannot be read
    rows: int = 0
    cells: dict[str, list[str]] = field(default_factory=dict)  # the first rows of the first columns
    roles: dict[str, str] = field(default_factory=dict)  # by column; a column without a role is absent
    fixed: bool = False  # the format says what each column is
    has_lines: bool = False  # so that the first could be a header or not
    has_header: bool = True
    sheets: tuple[str, ...] = ()
    has_files: bool = False  # to choose among, as a folder does
    has_separator: bool = False  # between the cells of a line
    matrix: tuple[str, ...] = ()  # columns of scores that only a class list can name
    join: Join | None = None


@dataclass(frozen=True)
class Inspection:
    """How far reading and joining got, and what there is to choose from."""

    files: dict[Path, FileView]
    refusal: Refusal | None = None
    documents: int = 0  # that are evaluated
    models: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # the corpus's
    two_classes: tuple[str, ...] = ()
    positive: str | None = None
    splits: tuple[str, ...] = ()
    strays: dict[str, int] = field(default_factory=dict)  # predicted labels that are no class, commonest first
    free_columns: tuple[str, ...] = ()  # that have no role, and so could name runs
    has_answers: bool = False  # of a language model

    @property
    def question(self) -> Question | None:
        return self.refusal.question if self.refusal else None

    def choices(self, option: str) -> tuple[str, ...]:
        """Those that the refusal offers, if it asks for this option."""
        return self.question.choices if self.question and self.question.option == option else ()

    def file_asked_about(self, inputs: Inputs) -> InputFile | None:
        """A question may name a file inside a folder or an archive that was opened."""
        path = self.question.path if self.question else None
        return next((file for file in inputs.files if path and path.is_relative_to(file.path)), None)

    @property
    def headline(self) -> str:
        """Without the files' folders, which the view shows elsewhere."""
        if self.refusal is None:
            return _("Ready to open.") if self.files else _("Reading the files…")
        cause = self.refusal.cause
        for path in self.files:
            cause = cause.replace(f"{path.parent}{os.sep}{path.name}", path.name)
        return cause

    @property
    def summary(self) -> str:
        documents, classes, models = self.documents, len(self.classes), len(self.models)
        parts = [
            ngettext("{count:,} document", "{count:,} documents", documents).format(count=documents),
            ngettext("{count:,} class", "{count:,} classes", classes).format(count=classes),
            ngettext("{count:,} model", "{count:,} models", models).format(count=models) if models else "",
        ]
        return " · ".join(filter(None, parts)) if self.files and not self.refusal else ""

    @property
    def sorted_classes(self) -> tuple[str, ...]:
        """As scikit-learn orders its columns of scores."""
        return self.classes if all(map(is_integer, self.classes)) else tuple(sorted(self.classes))


def inspect(inputs: Inputs, read: ReadFiles) -> Inspection:
    opened: dict[Path, RoleTable] = {}
    refusals = []
    for file in inputs.files:
        try:
            opened[file.path] = read.open(file)
        except Refusal as refusal:
            refusals.append(refusal)
    assembly = evaluation = None
    try:
        if not refusals:
            assembly = assembly_of(inputs, lambda file: opened[file.path])
            evaluation = assembly.evaluation()
    except Refusal as refusal:
        refusals.append(refusal)
    views = {file.path: FileView() for file in inputs.files}
    views |= {path: _view(file, inputs, assembly, evaluation) for path, file in opened.items()}
    free = (name for view in views.values() for name in view.cells if name not in view.roles and not is_unnamed(name))
    found = Inspection(views, next(iter(refusals), None), free_columns=tuple(dict.fromkeys(free)))
    found = replace(found, strays=_strays(inputs, assembly, found.choices("mapping")))
    if assembly and assembly.task:
        corpus = assembly.task.corpus
        two = corpus.classes if len(corpus.classes) == 2 and not corpus.multi_label else ()
        found = replace(found, classes=corpus.classes, two_classes=two, splits=corpus.split_names)
    if assembly:
        models = (model for predictions in assembly.predictions.values() for model in predictions.models)
        found = replace(found, has_answers=any(model.answers for model in models))
    if evaluation is not None:
        names = tuple(model.name for model in evaluation.models)
        found = replace(found, documents=_count_judged(evaluation, inputs), models=names)
        if evaluation.positive is not None:
            found = replace(found, two_classes=evaluation.classes[:2], positive=evaluation.classes[evaluation.positive])
    return found


def _count_judged(evaluation: Evaluation, inputs: Inputs) -> int:
    judged = judged_by_default(evaluation.corpus, evaluation.rows, inputs)
    for model in evaluation.models:
        if model.absent is not None and inputs.missing == "skip":
            judged = judged & ~model.absent
    rows = evaluation.rows[judged if evaluation.models else evaluation.corpus.labelled[evaluation.rows]]
    return int(np.count_nonzero(run_starts(rows)))


def _view(file: RoleTable, inputs: Inputs, assembly: Assembly | None, evaluation: Evaluation | None) -> FileView:
    table = file.table
    shown = {
        name: [cell[:_CELL] for cell in cells.strings(column.slice(0, FIRST_ROWS), " | ").to_pylist()]
        for name, column in list(table.columns.items())[:FIRST_COLUMNS]
    }
    roles = _roles(file, file.path != inputs.files[0].path, assembly)
    first = np.arange(min(len(file), FIRST_ROWS))
    if table.texts:
        shown[TEXTS], roles[TEXTS] = [text[:_CELL] for text in table.texts.take(first)], "text"
    if table.scores:
        shown = {name: column for name, column in shown.items() if any(column) or not is_unnamed(name)}
        shown[SCORES], roles[SCORES] = [_scores_in(file, row) for row in first.tolist()], "score"
    fixed = bool(table.roles) or table.texts is not None or list(shown) == [SCORES]
    return FileView(
        table.source,
        len(file),
        shown,
        roles,
        fixed=fixed,
        has_lines=table.lines is not None and not fixed,
        has_header=not all(map(is_unnamed, table.columns.keys() - {SPLIT})),
        has_separator=table.lines is not None and not fixed and not table.source.sheet,
        sheets=table.sheets,
        has_files=file.path.is_dir() or file.path.suffix.lower() == ".zip",
        matrix=file.roles.score if is_matrix(file) else (),
        join=_join(file, assembly, evaluation),
    )


def _roles(file: RoleTable, beside_corpus: bool, assembly: Assembly | None) -> dict[str, str]:
    """As far as joining got, it knows better than the names do."""
    named = file.roles
    own_gold = named.gold or (named.label if named.predicted or not beside_corpus else None)
    roles = dict.fromkeys(named.score, "score") | dict.fromkeys(named.predicted, "predicted")
    if named.label and not own_gold:
        roles[named.label] = "predicted"
    if own_gold and not named.rivals:
        roles[own_gold] = "gold"
    read = [found for part, found in assembly.predictions.items() if part.path == file.path] if assembly else []
    if read:
        roles = dict(read[0].roles)
    if assembly and assembly.task and file.path == assembly.corpus_file.path:
        roles = roles if assembly.corpus_file in assembly.files else {}
        roles |= dict.fromkeys(assembly.task.gold_columns, "gold")
    text = named.text if beside_corpus else file.text_column
    return roles | {name: role for name, role in ((named.id, "id"), (text, "text"), (named.split, "split")) if name}


def _scores_in(file: RoleTable, row: int) -> str:
    scores = file.table.scores
    assert scores
    here = np.flatnonzero(scores.rows[:100_000] == row)
    best = here[np.argsort(-scores.values[here])][:5]
    return "   ".join(f"{scores.names[scores.codes[at]]} {scores.values[at]:.3g}" for at in best)


def _join(file: RoleTable, assembly: Assembly | None, evaluation: Evaluation | None) -> Join | None:
    if evaluation is not None:
        return next((model.join for model in evaluation.models if model.source is file.table.source), None)
    if assembly and (match := assembly.matches.get(file)):
        found = int(np.count_nonzero(match.rows != UNKNOWN))
        return assembly.joins.get(file) or Join(match.on, found, found)
    return None


def _strays(inputs: Inputs, assembly: Assembly | None, asked: tuple[str, ...]) -> dict[str, int]:
    """With those that are mapped already. Where numbers are one off, all need mapping, not just the first."""
    mapped = dict(inputs.mapping)
    counts = _count_strays(assembly) if assembly and assembly.task else {}
    numbers = _numbers_predicted(assembly) if assembly and any(map(is_integer, mapped)) else []
    waiting = [name for name in dict.fromkeys([*asked, *counts, *numbers]) if name not in mapped]
    return {name: counts.get(name, 0) for name in [*mapped, *waiting[:MOST_STRAYS]]}


def _numbers_predicted(assembly: Assembly) -> list[str]:
    labels = []
    for file, predictions in assembly.predictions.items():
        for model in predictions.models:
            labels += [label for name in model.label_columns for label in cells.sample(file.table.columns[name], 2000)]
            labels += file.header_classes
    return in_natural_order(filter(is_integer, set(labels)))


def _count_strays(assembly: Assembly) -> dict[str, int]:
    assert assembly.task
    names, known = assembly.task.vocabulary.names, len(assembly.task.corpus.classes)
    counts: Counter[str] = Counter()
    for predictions in assembly.predictions.values():
        for model in predictions.models:
            counts.update({names[code]: 0 for code in (model.scores.columns if model.scores else ()) if code >= known})
            if model.answers:
                unread = model.answers.unread(MOST_STRAYS, assembly.task.corpus.multi_label)
                counts.update({answer: len(rows) for answer, rows in unread if answer})
            elif model.predicted is not None:
                per_class = enumerate(model.predicted.per_class(len(names)).tolist())
                counts.update({names[code]: count for code, count in per_class if count and code >= known})
    return dict(counts.most_common())


def column_title(name: str) -> str:
    if is_unnamed(name):
        return _("Column {number}").format(number=name.removeprefix(UNNAMED))
    return {TEXTS: _("Text"), SCORES: _("Scores")}.get(name, name)


def with_reading(inputs: Inputs, path: Path, reading: Reading, found: Inspection) -> Inputs:
    """While a file is refused, what settles it carries to the other prediction files of the same shape.

    A corpus that is given a column of predictions becomes a file of predictions.
    """

    def shape(file: InputFile) -> object:
        return file.reading, list(found.files.get(file.path, FileView()).cells) or file.path.suffix

    chosen = next(file for file in inputs.files if file.path == path)
    carries = chosen == found.file_asked_about(inputs) and chosen in inputs.predictions

    def changed(file: InputFile) -> InputFile:
        alike = carries and file in inputs.predictions and shape(file) == shape(chosen)
        return replace(file, reading=reading) if file is chosen or alike else file

    predicts = chosen is inputs.corpus and (reading.predicted or reading.score)
    corpus, predictions = inputs.corpus and changed(inputs.corpus), tuple(map(changed, inputs.predictions))
    inputs = replace(inputs, corpus=corpus, predictions=predictions)
    return with_corpus(inputs, None) if predicts else inputs


def with_added(inputs: Inputs, paths: Sequence[Path], found: Inspection) -> Inputs:
    """As predictions, unless gold labels are what is lacking."""
    added = tuple(InputFile(path) for path in paths if path not in found.files)
    lacks_corpus = added and not inputs.corpus and found.question and found.question.option == "gold"
    inputs = replace(inputs, predictions=inputs.predictions + added)
    return with_corpus(inputs, added[0].path) if lacks_corpus else inputs


def with_mapping(inputs: Inputs, label: str, name: str | None) -> Inputs:
    """`name` is the label's class, empty for no prediction, or None to leave it as it is."""
    mapping = {**dict(inputs.mapping), label: name}
    return replace(inputs, mapping=tuple((old, new) for old, new in mapping.items() if new is not None))


def with_corpus(inputs: Inputs, path: Path | None) -> Inputs:
    """All other files become predictions. What was chosen among the old corpus's classes and splits lapses."""
    corpus = next((file for file in inputs.files if file.path == path), None)
    others = tuple(file for file in inputs.files if file.path != path)
    return replace(inputs, corpus=corpus, predictions=others, positive=None, splits=(), mapping=())


def without_file(inputs: Inputs, path: Path) -> Inputs:
    inputs = with_corpus(inputs, None) if inputs.corpus and inputs.corpus.path == path else inputs
    return replace(inputs, predictions=tuple(file for file in inputs.predictions if file.path != path))


def with_role(reading: Reading, view: FileView, column: str, role: str | None) -> Reading:
    """One column changes its role, and the others keep what they show. Only one can be the id, text, split or gold."""
    single = ("id", "text", "split", "gold")
    displaced = [name for name, held in view.roles.items() if held == role and role in single and name != column]
    roles = {name: held for name, held in view.roles.items() if name not in (*displaced, column, TEXTS, SCORES)}
    roles |= {column: role} if role else {}

    def holding(wanted: str) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys([*view.cells, *roles]) if roles.get(name) == wanted)

    changes: dict[str, Any] = {one: holding(one)[0] if len(holding(one)) == 1 else None for one in single}
    # Several columns of gold labels are a column per class, and scores by class are found again by their names.
    scores = holding("score") if role == "score" or reading.score else ()
    ignored = [name for name in (*reading.ignored, *displaced, column) if name not in roles]
    return replace(
        reading, **changes, predicted=holding("predicted"), score=scores, ignored=tuple(dict.fromkeys(ignored))
    )


def with_column_class(reading: Reading, view: FileView, column: str, name: str) -> Reading:
    """Names one column of a bare matrix. A column that had this class swaps with it."""
    classes = [*reading.classes, *[""] * len(view.matrix)][: len(view.matrix)]
    at = view.matrix.index(column)
    if name and name in classes:
        classes[classes.index(name)] = classes[at]
    classes[at] = name
    return replace(reading, classes=tuple(classes))


def with_layout(reading: Reading, **changes: Any) -> Reading:
    """Another encoding, sheet or header gives other columns, so the roles that were set by hand lapse."""
    names = ("encoding", "sheet", "only", "header", "separator", "label_separator", "classes")
    kept = {name: getattr(reading, name) for name in names}
    return Reading(**kept | changes)
