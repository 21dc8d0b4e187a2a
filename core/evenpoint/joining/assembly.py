"""Files that have been read, put together as one evaluation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evenpoint.base import limits
from evenpoint.base.arrays import Bools, Ints, is_every_row
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Join, Model, take_cells
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Inputs
from evenpoint.data.run_names import with_folders
from evenpoint.data.splits import find_split
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining import checks
from evenpoint.joining.alignment import align, check_missing
from evenpoint.joining.answer_columns import REFERENCE_NAMES, is_answer_name, own_answers, short_labels
from evenpoint.joining.keys import UNKNOWN, are_distinct
from evenpoint.joining.matching import Match, Matcher, with_shared_run_names
from evenpoint.joining.predictions import PredictionReader, Predictions, RawModel, Reference
from evenpoint.joining.runs import find_own_runs, first_run
from evenpoint.joining.score_reading import build_model, positive_class
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import corpus_of, has_labels, short_name
from evenpoint.readers.columns.names import find_column, is_unnamed, plain
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_classes


class Assembly:
    """Keeps what each stage found, so that the window can show how far a refused input got."""

    def __init__(self, corpus_file: RoleTable, files: Mapping[RoleTable, str], inputs: Inputs) -> None:
        """`files` have a name if they are one model's rows of a table. `corpus_file` may be among them."""
        self._names = files
        self.corpus_file, self.files, self.inputs = corpus_file, list(files), inputs
        self.task: Reference | None = None
        self.matches: dict[RoleTable, Match] = {}
        self.predictions: dict[RoleTable, Predictions] = {}
        self.joins: dict[RoleTable, Join] = {}
        self._own = Match("same file", np.arange(len(corpus_file)))  # the corpus file's rows, as documents
        self._distinct_ids = False
        self._findings: list[Finding] = []

    def evaluation(self) -> Evaluation:
        self.task = task = self._task()
        self._findings = [finding for file in self.files for finding in self._read(task, file)]
        raw = [(file, model) for file in self.files for model in self.predictions[file].models]
        files = list(dict.fromkeys(file for file, _model in raw))
        limits.CLASSES.check(len(task.vocabulary.names), [self.corpus_file, *files][-1].path)
        corpus = self._corpus(task, raw)

        matches = with_shared_run_names([self.matches[file] for file in files])
        alignment = align(corpus, matches, [self._has_prediction(file, corpus) for file in files], task.inputs)
        self.joins = dict(zip(files, alignment.joins, strict=True))
        left_out = check_missing(alignment, corpus, files, matches, task.inputs)
        positions = dict(zip(files, alignment.positions, strict=True))

        positive = positive_class(corpus, task.vocabulary, [model for _file, model in raw], task.inputs.positive)
        models = []
        for (file, one), name in zip(raw, _model_names(raw, self._names), strict=True):
            step()
            model = build_model(one, file.path, corpus, task.vocabulary, positive, task.inputs.positive)
            models.append(self._place(replace(model, name=name), one, file, corpus, positions[file]))
        columns, run_column = self._prediction_columns(task, dict(zip(files, matches, strict=True)), positions)
        own_columns = task.file.table.columns if task.file.table.texts is None else ()
        return Evaluation(
            corpus,
            alignment.rows,
            tuple(task.vocabulary.names),
            tuple(models),
            positive,
            columns,
            (*dict.fromkeys(self._findings), *left_out),
            chosen_positive=task.inputs.positive,
            gold_columns=tuple(name for name in own_columns if name in task.gold_columns),
            run_column=run_column,
            missing=task.inputs.missing,
        )

    def _corpus(self, task: Reference, raw: Sequence[tuple[RoleTable, RawModel]]) -> Corpus:
        """With what only reading the predictions has settled."""
        corpus = replace(task.corpus, columns=self._other_columns(task, self.corpus_file, task.file))
        for file, model in raw:
            if not corpus.multi_label and model.predicted and not model.predicted.at_most_one:
                corpus = replace(corpus, multi_label=True)
                text = _("{file} gives some documents several labels, so the task counts as multi-label.")
                self._findings.append(Finding("several-predicted", text.format(file=file.path.name)))
        repeated = () if self._distinct_ids or task.inputs.by else checks.repeated_ids(corpus)
        doubts = checks.doubtful_labels(task.file, corpus, task.gold_columns)
        found = (*corpus.findings, *doubts, *task.vocabulary.merges(), *self._unused_in_corpus(task), *repeated)
        return replace(corpus, findings=found).count_unlabelled()

    def _place(self, model: Model, raw: RawModel, file: RoleTable, corpus: Corpus, positions: Ints) -> Model:
        """Checks a model's predictions, and puts them in the order of the evaluated documents."""
        match, given = self.matches[file], raw.labelled(len(file))
        if raw.answers and self.inputs.missing == "skip":  # an empty answer is a request that failed
            positions = np.where(given[positions], positions, UNKNOWN)
        else:
            self._findings += checks.empty_predictions(corpus, match, given, model.name)
        if raw.label_columns and raw.predicted is not None:
            self._findings[:0] = checks.copy_of_gold(corpus, match, raw.predicted, model.name)
        model = replace(
            model,
            join=self.joins[file],
            source=file.table.source,
            label_columns=raw.label_columns,
            score_columns=raw.score_columns,
            answers=raw.answers,
        )
        return model if is_every_row(positions, len(file)) else model.take(positions)

    def _prediction_columns(
        self, task: Reference, matches: dict[RoleTable, Match], positions: dict[RoleTable, Ints]
    ) -> tuple[dict[str, "pd.Series[str]"], str | None]:
        """The other columns of the prediction files, by evaluated document, and which of them names the runs."""
        columns: dict[str, pd.Series[str]] = {}
        run_column = None
        for file, match in reversed(matches.items()):  # so that the first file's win
            own = {} if file is self.corpus_file and match.runs is None else self._other_columns(task, file, file)
            if match.runs:
                run_column = match.runs.column or ("run" if file.column("run") is None else "run (2)")
                own[run_column] = pd.Series(match.runs.names, dtype="str")
            columns |= {name: take_cells(column, positions[file]) for name, column in own.items()}
        return columns, run_column

    def _has_prediction(self, file: RoleTable, corpus: Corpus) -> Bools:
        models = self.predictions[file].models
        for model in models:
            if not model.labelled(len(file)).any() and (not corpus.multi_label or file.table.source.sheet):
                others = bool(model.label_columns and (len(models) > 1 or model.scores or model.lone is not None))
                raise checks.empty_refusal(file, model.label_columns, others)
        given: Bools = np.logical_or.reduce([model.given(len(file)) for model in models])
        return given if given.any() else ~given

    def _task(self) -> Reference:
        first, everything = self._documents(), [self.corpus_file, *self.files]
        lists = [
            list(names)
            for file in everything
            for names in (file.reading.classes, file.table.class_names.values(), file.header_classes)
        ]
        predicted = [short_labels(file, name) for file in self.files for name in file.roles.predicted]
        vocabulary = Vocabulary(self.inputs.exact_labels, lists)
        known = (name for names in lists + predicted for name in names)
        corpus, written, used = corpus_of(first, vocabulary, known)
        checks.check_corpus(first, corpus, used, self.inputs.exact_labels)
        if self.files and not corpus.classes:
            raise checks.no_labels_refusal(first, predicts=self.corpus_file in self.files)
        inputs = replace(self.inputs, splits=tuple(dict.fromkeys(_split(corpus, name) for name in self.inputs.splits)))
        return Reference(first, corpus, used, written.separators, vocabulary, inputs)

    def _documents(self) -> RoleTable:
        """The corpus's file without what belongs to a model: its further runs, and answers that look like texts."""
        file, inputs = self.corpus_file, self.inputs
        if file in self.files and file.text_column and (answers := own_answers(file, dict(inputs.mapping))):
            file = RoleTable(file.table, replace(file.reading, ignored=(*file.reading.ignored, *answers)))
        if file.roles.predicted and not has_labels(file):
            if not (reference := next((name for name in file.table.columns if plain(name) in REFERENCE_NAMES), None)):
                raise checks.no_labels_refusal(file, predicts=file in self.files)
            file = RoleTable(file.table, replace(file.reading, gold=reference))
        self._distinct_ids = file.ids is not None and are_distinct(file.ids)
        joined_on_id = inputs.join not in ("row", "text") and any(other.ids is not None for other in self.files)
        if not self._distinct_ids and (found := find_own_runs(file, inputs.by, ids_must_differ=joined_on_id)):
            documents, runs = found
            self._own = Match("same file", documents, runs)
            return first_run(file, documents, runs)
        return file

    def _read(self, task: Reference, file: RoleTable) -> tuple[Finding, ...]:
        step(_("Joining {file}").format(file=file.path.name))
        own = file is self.corpus_file
        matcher = Matcher(task.file, file, task.inputs, self._own)
        match = self._own if own else matcher.match()
        self.matches[file] = match
        first = self.predictions.get(self.corpus_file)
        reader = PredictionReader(task, file, match, like_the_first=bool(first and first.models))
        self.predictions[file] = found = reader.read()
        # A corpus may come among the predictions, unless one of its columns could be the predictions.
        if not found.models and (not own or (len(self.files) == 1 and self._could_predict(task))):
            raise reader.ask_for_predictions()
        used = {*found.roles, *(task.gold_columns if own else ())}
        unused = checks.unused_columns(file, used, reader.holds_other_classes)
        if own:
            return (*unused, *checks.repeated_runs(file, match)) if found.models else ()
        differs = checks.check_gold(task.corpus, matcher, match, found.gold, task.vocabulary.names)
        of_table = (replace(finding, documents=None) for finding in file.table.findings)
        return (*differs, *unused, *checks.repeated_runs(file, match), *of_table)

    def _unused_in_corpus(self, task: Reference) -> list[Finding]:
        """One that holds predictions too has been looked at with them."""
        file, gold, runs = self.corpus_file, task.gold_columns, self._own.runs
        if file in self.files and self.predictions[file].models:
            return []
        of_models = PredictionReader(task, file, self._own, like_the_first=False).holds_other_classes
        used = {*gold, *filter(None, [find_column(task.inputs.by, file.table.columns), runs.column if runs else None])}
        of_corpus = partial(checks.could_belong_to_corpus, file, gold)
        unused = checks.unused_columns(file, used, lambda name: of_corpus(name) or of_models(name))
        return [*unused, *checks.repeated_runs(file, self._own)]

    def _could_predict(self, task: Reference) -> bool:
        file = self.corpus_file
        used = {file.roles.id, file.text_column, file.roles.split, *task.gold_columns}
        free = {name: column for name, column in file.table.columns.items() if name not in used}
        samples = [cells.sample(column) for column in free.values()]
        answers = any(map(is_answer_name, file.table.columns.keys() - file.roles.taken))
        if answers or any(is_unnamed(name) and holds_classes(column) for name, column in free.items()):
            return True
        return any(cells.are_scores(given) or task.vocabulary.code(given[0]) is not None for given in samples)

    def _other_columns(self, task: Reference, file: RoleTable, rows_of: RoleTable) -> dict[str, "pd.Series[str]"]:
        text = task.file.text_column if file is self.corpus_file else file.text_column
        used = {*filter(None, (file.roles.id, text, file.roles.split))}
        used |= task.gold_columns if file is self.corpus_file else set()
        used |= self.predictions[file].roles.keys() if file in self.predictions else set()
        return rows_of.other_columns(used, task.inputs.by, all_kinds=file not in self.files)


def _split(corpus: Corpus, asked: str) -> str:
    names = corpus.split_names
    if found := find_split(asked, names):
        return found
    cause = _("{corpus} has no split “{split}”. It has {splits}.")
    if not names:
        cause = _("{corpus} has no splits, so no “{split}”.")
    raise Refusal(
        cause.format(corpus=corpus.name, split=asked, splits=join_names(names)),
        question=Question("splits", choices=names),
    )


def _model_names(models: Sequence[tuple[RoleTable, RawModel]], named: Mapping[RoleTable, str]) -> list[str]:
    """After the file, or the column where a file holds several; with the folder or file where that is not enough."""
    per_file = Counter(file for file, _model in models)
    names, folders = [], []
    for file, model in models:
        several = " ".join(filter(None, [named[file], model.name if per_file[file] > 1 else ""]))
        names.append(several or short_name(file))
        folders.append([*file.path.absolute().parent.parts[1:], *[short_name(file)] * bool(several)])
    names, files = with_folders(names, folders), [file.path.name for file, _model in models]
    names = [
        other if names.count(name) > 1 and files.count(other) == 1 else name
        for name, other in zip(names, files, strict=True)
    ]
    return [
        name if name not in names[:at] else f"{name} ({names[:at].count(name) + 1})" for at, name in enumerate(names)
    ]
