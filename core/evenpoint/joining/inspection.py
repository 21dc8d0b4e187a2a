"""How some files are understood, also when they are refused: what the import view shows and changes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evenpoint.base.errors import Refusal
from evenpoint.base.spelling import is_integer
from evenpoint.data.corpus import Source
from evenpoint.data.evaluation import Evaluation, Join
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.joining.assembly import Assembly
from evenpoint.joining.keys import UNKNOWN
from evenpoint.joining.loading import ReadFiles, assembly_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import is_unnamed
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.score_columns import is_matrix

FIRST_ROWS, FIRST_COLUMNS = 30, 120
TEXTS, SCORES = "(text)", "(scores)"  # what a format holds beside its columns
MOST_STRAYS = 30  # at a time; the next ones come up as these are mapped
_CELL = 300  # characters


@dataclass(frozen=True)
class FileView:
    source: Source | None = None  # None if the file cannot be read
    rows: int = 0
    cells: dict[str, list[str]] = field(default_factory=dict)  # the first rows of the first columns
    roles: dict[str, str] = field(default_factory=dict)  # by column; a column without a role is absent
    fixed: bool = False  # the format says what each column is
    has_lines: bool = False  # so that the first could be a header or not
    has_header: bool = True
    sheets: tuple[str, ...] = ()
    matrix: tuple[str, ...] = ()  # columns of scores that only a class list can name
    join: Join | None = None


@dataclass(frozen=True)
class Inspection:
    files: dict[Path, FileView]
    refusal: Refusal | None = None
    documents: int = 0  # that are evaluated
    models: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # the corpus's
    two_classes: tuple[str, ...] = ()
    positive: str | None = None
    splits: tuple[str, ...] = ()
    strays: dict[str, int] = field(default_factory=dict)  # predicted labels that are no class, commonest first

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
    found = Inspection(views, next(iter(refusals), None))
    if assembly and assembly.task:
        corpus = assembly.task.corpus
        two = corpus.classes if len(corpus.classes) == 2 and not corpus.multi_label else ()
        found = replace(
            found, classes=corpus.classes, two_classes=two, splits=corpus.split_names, strays=_strays(assembly)
        )
    if evaluation is not None:
        found = replace(
            found,
            documents=int(evaluation.corpus.labelled[evaluation.rows].sum()),
            models=tuple(model.name for model in evaluation.models),
        )
        if evaluation.positive is not None:
            found = replace(found, two_classes=evaluation.classes[:2], positive=evaluation.classes[evaluation.positive])
    return found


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
        has_header=not all(map(is_unnamed, table.columns)),
        sheets=table.sheets,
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
    if assembly and file in assembly.predictions:
        roles = dict(assembly.predictions[file].roles)
    if assembly and assembly.task and file.path == assembly.corpus_file.path:
        roles = (roles if file in assembly.files else {}) | dict.fromkeys(assembly.task.gold_columns, "gold")
    text = named.text if beside_corpus else file.text_column
    return roles | {name: role for name, role in ((named.id, "id"), (text, "text"), (named.split, "split")) if name}


def _scores_in(file: RoleTable, row: int) -> str:
    scores = file.table.scores
    assert scores
    here = np.flatnonzero(scores.rows[:100_000] == row)
    best = here[np.argsort(-scores.values[here])][:5]
    return "   ".join(f"{scores.names[scores.codes[at]]} {scores.values[at]:.3g}" for at in best)


def _join(file: RoleTable, assembly: Assembly | None, evaluation: Evaluation | None) -> Join | None:
    for model in evaluation.models if evaluation is not None else ():
        if model.source is file.table.source:
            return model.join
    if evaluation is None and assembly and (match := assembly.matches.get(file)):
        found = int(np.count_nonzero(match.rows != UNKNOWN))
        return assembly.joins.get(file) or Join(match.on, found, found)
    return None


def _strays(assembly: Assembly) -> dict[str, int]:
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
                per_class = model.predicted.per_class(len(names))
                counts.update(
                    {names[code]: int(per_class[code]) for code in np.flatnonzero(per_class) if code >= known}
                )
    return dict(counts.most_common())


def with_reading(inputs: Inputs, path: Path, reading: Reading) -> Inputs:
    def changed(file: InputFile) -> InputFile:
        return replace(file, reading=reading) if file.path == path else file

    return replace(
        inputs, corpus=inputs.corpus and changed(inputs.corpus), predictions=tuple(map(changed, inputs.predictions))
    )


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
    kept = {
        name: getattr(reading, name)
        for name in ("encoding", "sheet", "header", "separator", "label_separator", "classes")
    }
    return Reading(**kept | changes)
