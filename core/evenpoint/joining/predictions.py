"""The models in one prediction file, in the file's own order of rows."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from evenpoint.base import limits
from evenpoint.base.arrays import Bools, Floats, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.spelling import folded
from evenpoint.data.corpus import Corpus
from evenpoint.data.inputs import Inputs
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.scores import ScoreColumn, Scores
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining.alignment import differing
from evenpoint.joining.matching import Match
from evenpoint.joining.renaming import Renaming
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import flagged, gold_column, gold_in
from evenpoint.readers.columns.label_column import SEPARATORS, LabelColumn
from evenpoint.readers.columns.names import role_named, role_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import flag, holds_flags
from evenpoint.readers.columns.score_columns import ScoreColumns, model_name, score_columns


@dataclass(eq=False)
class RawModel:
    """What one model said."""

    name: str  # of its column; empty for the only model in a file
    predicted: Labels | None = None
    scores: Scores | None = None
    lone: Floats | None = None  # a score that names no class, NaN where absent

    def given(self, documents: int) -> Bools:
        given = np.zeros(documents, dtype=bool) if self.predicted is None else self.predicted.per_document > 0
        for column in self.scores.columns.values() if self.scores else ():
            given[slice(None) if column.rows is None else column.rows] = True
        return given if self.lone is None else given | ~np.isnan(self.lone)


@dataclass(frozen=True, eq=False)
class Predictions:
    models: list[RawModel]
    gold: Labels | None  # the file's own, if it is not the corpus itself
    roles: dict[str, str] = field(default_factory=dict)  # what its label and score columns turned out to be


@dataclass(frozen=True, eq=False)
class Task:
    """What a prediction file is read against."""

    file: RoleTable
    corpus: Corpus
    gold_columns: set[str]
    separators: tuple[str, ...]  # that part the corpus's labels
    vocabulary: Vocabulary
    inputs: Inputs


class PredictionReader:
    def __init__(self, task: Task, file: RoleTable, match: Match, like_the_first: bool) -> None:
        """`like_the_first` if the corpus came from a file of predictions, whose gold column this one may share."""
        self.task, self.file, self.match = task, file, match
        self.corpus, self.vocabulary = task.corpus, task.vocabulary
        self.is_corpus = file is task.file
        self.shares_gold = like_the_first and file.roles.label in task.gold_columns
        self.renaming = Renaming(file, task.file, task.corpus.classes, task.vocabulary, task.inputs)
        self._is_class = self.renaming.is_class

    def read(self) -> Predictions:
        gold_name, columns = self._label_columns()
        lone = [name for name in columns if self._is_a_score(name)]
        labels = {name: self._labels(name) for name in columns if name not in lone}
        scored = self._score_columns(labels, gold_name)
        for name in [name for name in lone if all(name not in one.columns for one in scored.values())]:
            scored.setdefault(model_name(name) if len(columns) > 1 else "", ScoreColumns(lone=name))
        if not labels and not scored and not self.file.table.scores and (only := self._column_of_classes()):
            labels = {only: self._labels(only)}

        if (scored or self.file.table.scores) and len(labels) == 1:  # an empty column leaves it to the scores
            labels = {name: written for name, written in labels.items() if "".join(written.spellings).strip()}
        neutral = self.file.roles.label or self.file.roles.gold
        if neutral in labels and (scored or self.file.table.scores) and self._is_gold(neutral):
            gold_name = neutral
            del labels[neutral]
        models = self._models(labels, scored)
        roles = dict.fromkeys(labels, "predicted") | {name: "score" for one in scored.values() for name in one.columns}
        if not gold_name:
            return Predictions(models, None, roles)
        return Predictions(models, self._gold(gold_name).coded(self.vocabulary), roles | {gold_name: "gold"})

    def _label_columns(self) -> tuple[str | None, list[str]]:
        """The file's own gold column, and those that hold predictions."""
        roles, table = self.file.roles, self.file.table
        numbered = all(flag(name) is not None for name in self.corpus.classes)
        # `pred_urgent` with 0 and 1 is about a class, not a model.
        predicted = [
            name
            for name in roles.predicted
            if numbered or not (self._is_class(model_name(name)) and holds_flags(table.columns[name]))
        ]
        if sum(bool(role_of(name)) for name in predicted) > 1 and not self.file.reading.predicted:
            # One model's answer both as an index and as a name.
            predicted = [
                name for name in predicted if any(map(self._is_class, cells.sample(table.columns[name])))
            ] or predicted
        if self.is_corpus:
            return None, predicted or ([roles.label] if roles.gold and roles.label == "label" else [])
        if roles.predicted or roles.gold in table.roles:
            return None if roles.rivals else gold_column(self.file), predicted
        if roles.rivals and not roles.gold:
            raise self.ask_for_predictions(roles.rivals)
        meant_for_corpus = self.file.reading.gold and self.file.reading.gold == self.task.file.reading.gold
        if meant_for_corpus and roles.gold and not roles.label and role_named(roles.gold) != "gold":
            return None, [roles.gold]
        return roles.gold, [roles.label] if roles.label else []

    def _is_a_score(self, name: str) -> bool:
        """A column called `prediction` or `target` may hold a probability."""
        given = [cell for cell in cells.sample(self.file.table.columns[name]) if cell.strip()]
        fractions = {cell for cell in given if cells.is_fraction(cell)}
        numeric = sum(map(cells.is_number, given)) >= 0.75 * len(given)
        sets = all(all(map(self._is_class, cell.split(","))) for cell in fractions)  # 2,5 may be two labels
        return numeric and not sets and not any(map(self._is_class, fractions))

    def _is_gold(self, name: str) -> bool:
        """Beside scores, a neutral label column is the gold if it equals the corpus's on every row."""
        if name in self.file.roles.predicted or self.file.table.roles.get(name) == "predicted":
            return False
        if self.shares_gold:
            return True
        written = self._gold(name)
        codes = [self.vocabulary.code(spelling) if spelling.strip() else NO_LABEL for spelling in written.spellings]
        if None in codes:
            return False
        wrong, compared = differing(self.corpus, self.match, written.labels.recoded(np.array(codes)))
        return compared > 0 and not len(wrong)

    def _column_of_classes(self) -> str | None:
        """Beside a corpus, the one column whose cells are its classes needs no usual name."""
        skipped = self.file.roles.taken.union(self.file.reading.ignored)
        found = [
            name
            for name, column in self.file.table.columns.items()
            if name not in skipped and np.mean([self._is_class(cell) for cell in cells.sample(column)]) > 0.5
        ]
        return found[0] if len(found) == 1 and not self.is_corpus else None

    def _gold(self, name: str) -> LabelColumn:
        return gold_in(self.file, name, self.corpus.classes, self.task.separators, self.task.file.table.class_names)

    def _labels(self, name: str) -> LabelColumn:
        written, reading = self.file.written(name), self.file.reading
        if self.task.inputs.mapping:  # a whole answer that the user has mapped is not split
            whole = [self.renaming.mapped(cell) if set(cell) & set(SEPARATORS) else cell for cell in written.spellings]
            written = written.spelled(whole)
        known = [*self.corpus.classes, *self.file.header_classes, *reading.classes]
        written = written.split(reading.label_separator, known, self.task.separators)
        return written.spelled(self.renaming.renamed(written.spellings, written.counts.tolist()))

    def _score_columns(self, labels: dict[str, LabelColumn], gold_name: str | None) -> dict[str, ScoreColumns]:
        answered = {folded(name) for written in labels.values() for name in written.spellings}
        used = self.task.gold_columns if self.is_corpus else {gold_name or ""}
        two_classes = len(self.corpus.classes) <= 2 and not self.corpus.multi_label

        def names_a_class(name: str) -> bool:
            return self._is_class(self.renaming.class_in_header(name)) or folded(name) in answered

        return score_columns(self.file, names_a_class, labels, used, two_classes)

    def _models(self, labels: dict[str, LabelColumn], scored: dict[str, ScoreColumns]) -> list[RawModel]:
        reading = self.file.reading
        if len(reading.score) > 1 and len(scored) > 1 and len(labels) == 1 and not reading.predicted:
            labels = {}  # the user has named the models, and these labels are none's in particular
        models = {
            model_name(name).lower(): RawModel(model_name(name), written.coded(self.vocabulary))
            for name, written in labels.items()
        }
        if len(models) < len(labels):  # `pred_a` and `a_pred`
            models = {name: RawModel(name, written.coded(self.vocabulary)) for name, written in labels.items()}
        for owner, columns in scored.items():
            # Scores that name no model belong to the only one, or to the one whose column names none either.
            plain = [model for name, model in zip(labels, models.values(), strict=False) if model_name(name) == name]
            sole = list(models.values()) if len(labels) == 1 == len(scored) else plain if not owner else []
            if not sole and not owner and len(labels) > 1:
                continue
            self._add_scores(sole[0] if sole else models.setdefault(owner.lower(), RawModel(owner)), columns)
        if self.file.table.scores and not self.file.reading.score:
            model = next(iter(models.values()), None) or models.setdefault("", RawModel(""))
            model.scores = self._named_scores()
        return list(models.values())

    def _add_scores(self, model: RawModel, columns: ScoreColumns) -> None:
        table = self.file.table
        flags, by_class = columns.flags, columns.by_class
        hard = by_class and all(holds_flags(table.columns[name]) for name in by_class.values())
        if hard and not flags and self.corpus.multi_label and all(map(self._all_flags, by_class.values())):
            flags, by_class = by_class, {}
        if flags and model.predicted is None:
            model.predicted = flagged(self.file, flags.values()).recoded(self.renaming.codes(list(flags)))
        if by_class:
            model.scores = self._scores_by_class(by_class)
        elif columns.lone:
            lone = cells.numbers(table, columns.lone)
            model.lone = None if np.isnan(lone).all() else lone

    def _scores_by_class(self, by_class: dict[str, str]) -> Scores | None:
        names: dict[int, list[str]] = {}
        for code, name in zip(self.renaming.codes(list(by_class)).tolist(), by_class.values(), strict=True):
            names.setdefault(code, []).append(name)
        columns = {}
        for code in sorted(names.keys() - {NO_LABEL}):
            # A class under several names has the best of their scores.
            values = reduce(np.fmax, (cells.numbers(self.file.table, name) for name in names[code]))
            if len((column := ScoreColumn.from_dense(values)).ranking):
                columns[code] = column
        limits.SCORES.check(sum(len(column.ranking) for column in columns.values()), self.file.path)
        return Scores(len(self.file), columns) if columns else None

    def _all_flags(self, name: str) -> bool:
        different = cells.distinct(self.file.table.columns[name])[0]
        return len(different) < 8 and all(flag(cell) is not None or not cell.strip() for cell in different.to_pylist())

    def _named_scores(self) -> Scores | None:
        given = self.file.table.scores
        assert given
        limits.SCORES.check(len(given.values), self.file.path)
        new_codes = self.renaming.codes(list(given.names))
        rows, codes, values = given.rows, new_codes[given.codes], given.values
        keep = np.flatnonzero(codes != NO_LABEL)
        if len(set(new_codes.tolist())) < len(new_codes):  # a class under several names has the best of their scores
            keep = keep[np.argsort(-values[keep], kind="stable")]
            keep = keep[np.unique(pair_keys(rows[keep], codes[keep]), return_index=True)[1]]
        scores = Scores.from_triples(len(self.file), rows[keep], codes[keep], values[keep])
        return scores if scores.columns else None

    def ask_for_predictions(self, columns: tuple[str, ...]) -> Refusal:
        return Refusal(
            _("{file} has no column that is recognised as predictions or scores. It has {columns}.").format(
                file=self.file.path, columns=cells.quoted(columns)
            ),
            _("Name it with --predicted or --score, or open the file with --corpus."),
            Question("predicted", self.file.path, columns),
        )
