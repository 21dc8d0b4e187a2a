"""Which of some dropped files is the corpus, and which are predictions."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.splits import split_of
from evenpoint.joining.answer_columns import own_answers
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import indicator_columns
from evenpoint.readers.columns.names import role_named, subject_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_scores
from evenpoint.readers.formats.class_list import is_class_list, names_in

# How much a file looks like a corpus. Labels alone, or with ids, could be either.
_PREDICTIONS, _LABELS, _CORPUS = 0, 1, 4
_MOST_BESIDE = 30
_CORPUS_WORDS = {"gold", "corpus", "truth", "key", "train", "语料"}


def place_files(inputs: Inputs, paths: Iterable[Path], open_file: Callable[[InputFile], RoleTable]) -> Inputs:
    paths = list(dict.fromkeys(paths))
    paths = [path for path in paths if not _names_classes(path)] or paths
    new = [InputFile(path) for path in paths if all(path != file.path for file in inputs.files)]
    if not new:
        return inputs

    def opened(file: InputFile) -> RoleTable | None:
        try:
            return open_file(file)
        except Refusal:
            return None

    merits = {file: _corpus_merit(file.path, opened(file)) for file in new}
    if min(merits.values()) >= _CORPUS and (whole := _as_splits(new)):
        new, merits = [whole], {whole: max(merits.values())}
    best = max(new, key=merits.__getitem__)
    rest = tuple(file for file in new if file is not best)
    if not inputs.files:
        return Inputs(best, rest) if merits[best] > _PREDICTIONS else Inputs(None, tuple(new))
    if merits[best] < _CORPUS:
        return replace(inputs, predictions=inputs.predictions + tuple(new))
    first = None if inputs.corpus else opened(inputs.files[0])
    if first and not (first.roles.gold or first.roles.label):  # predictions that were waiting for their corpus
        return replace(inputs, corpus=best, predictions=inputs.predictions + rest)
    return Inputs(best, rest)


def _as_splits(files: list[InputFile]) -> InputFile | None:
    """`train.csv` and `test.csv` are one corpus. Its folder is listed and hashed whole, so it must be a small one."""
    folder, names = files[0].path.parent, [file.path.name for file in files if file.path.parent == files[0].path.parent]
    splits = set(map(split_of, names)) - {None}
    small = len(beside := list(folder.glob("*"))) < _MOST_BESIDE and not any(map(Path.is_dir, beside))
    return InputFile(folder, Reading(only=",".join(names))) if len(splits) == len(files) > 1 and small else None


def _names_classes(path: Path) -> bool:
    """Such a file is found beside its corpus anyway."""
    return is_class_list(path.name) and names_in(path.parent) != names_in(path.parent, but=path)


def _corpus_merit(path: Path, file: RoleTable | None) -> int:
    words = set(re.split(r"[\W_]+", path.stem.lower()))
    roles = set(map(role_named, words))
    called_gold = bool(words & _CORPUS_WORDS) or "gold" in roles
    if file is None:
        return _CORPUS if path.is_dir() else _LABELS + called_gold
    if file.table.texts:
        return _CORPUS + 3
    if _holds_predictions(file) or "predicted" in roles or "submission" in words or "预测" in path.stem:
        return _PREDICTIONS
    labelled = bool(file.roles.gold or file.roles.label or indicator_columns(file))
    if file.texts or file.roles.gold or (labelled and called_gold):
        return _CORPUS + called_gold + (file.splits is not None)
    return _LABELS + (file.splits is not None) + (file.roles.id is not None) if labelled else _PREDICTIONS


def _holds_predictions(file: RoleTable) -> bool:
    roles, columns = file.roles, file.table.columns
    if roles.predicted or file.table.scores or own_answers(file):
        return True
    labels = roles.gold or roles.label
    classes = set(cells.sample(columns[labels])) if labels else set()
    named = (name for name in columns if name in roles.score or subject_of(name, "score") or name in classes)
    return any(holds_scores(columns[name]) for name in named)
