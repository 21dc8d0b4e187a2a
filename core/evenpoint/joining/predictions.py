"""The models in one prediction file, in the file's own order of rows."""

from dataclasses import dataclass, replace
from functools import cache, reduce

import numpy as np

from evenpoint.base import limits
from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, ngettext
from evenpoint.base.progress import in_parallel
from evenpoint.base.spelling import folded
from evenpoint.data.answers import NO_ANSWER, Answers
from evenpoint.data.corpus import Corpus
from evenpoint.data.inputs import Inputs
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.scores import ScoreColumn, Scores
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.joining.answer_columns import REFERENCE_NAMES, AnswerReader, is_answer_name
from evenpoint.joining.cross_checks import differing
from evenpoint.joining.matching import Match
from evenpoint.joining.renaming import Renaming
from evenpoint.joining.runs import is_run_name
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.gold import ask_for_gold, gold_column, gold_in, labels_from_flags
from evenpoint.readers.columns.label_column import SEPARATORS, LabelColumn
from evenpoint.readers.columns.names import is_unnamed, plain, role_named, role_of, subject_of
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import flag, holds_flags
from evenpoint.readers.columns.score_columns import ScoreColumns, model_name, score_columns

ReadLabels = LabelColumn | tuple[Labels, Answers]  # as they are written, or as read from answers


@dataclass(eq=False)
class RawModel:
    """What one model said."""

    name: str  # of its column; empty for the only model in a file
    predicted: Labels | None = None
    scores: Scores | None = None
    lone: Floats | None = None  # a score that names no class, NaN where absent
    answers: Answers | None = None
    label_columns: tuple[str, ...] = ()
    score_columns: tuple[str, ...] = ()

    def labelled(self, documents: int) -> Bools:
        """The rows with a predicted label or an answer, or with scores if the model has nothing else."""
        return (replace(self, scores=None, lone=None) if self.label_columns else self).given(documents)

    def given(self, documents: int) -> Bools:
        """The rows in which it said anything at all."""
        given = np.zeros(documents, dtype=bool) if self.predicted is None else self.predicted.per_document > 0
        if self.answers:
            given = self.answers.given != NO_ANSWER
        for column in self.scores.columns.values() if self.scores else ():
            given[column.index] = True
        return given if self.lone is None else given | ~np.isnan(self.lone)


@dataclass(frozen=True, eq=False)
class Predictions:
    """What one prediction file holds."""

    models: list[RawModel]
    gold: tuple[str, Labels] | None  # the column and labels of the file's own, if it is not the corpus itself
    roles: dict[str, str]  # what its label and score columns turned out to be


@dataclass(frozen=True, eq=False)
class Reference:
    """What a prediction file is read against."""

    file: RoleTable
    corpus: Corpus
    gold_columns: set[str]
    separators: tuple[str, ...]  # that part the corpus's labels
    vocabulary: Vocabulary
    inputs: Inputs


class PredictionReader:
    """Decides which columns of a file are predictions, scores and gold labels, and reads them."""

    def __init__(self, task: Reference, file: RoleTable, match: Match, like_the_first: bool) -> None:
        """`like_the_first` if the corpus came from a file of predictions, whose gold column this one may share."""
        self.task, self.file, self.match = task, file, match
        self.corpus, self.vocabulary = task.corpus, task.vocabulary
        self.is_corpus = match.on == "same file"
        self.shares_gold = like_the_first and file.roles.label in task.gold_columns
        self.renaming = Renaming(file, task.file, task.corpus.classes, task.vocabulary, task.inputs)
        self._is_class = self.renaming.is_class
        self._answers = AnswerReader(file, self.renaming.finder)
        self._contents = cache(self._answers.contents)

    def read(self) -> Predictions:
        gold_name, columns = self._with_unnamed(*self._label_columns())
        lone = [name for name in columns if self._is_a_score(name)]
        labels = {name: self._labels(name) for name in columns if name not in lone}
        scored = self._score_columns(labels, gold_name)
        for name in [name for name in lone if all(name not in one.columns for one in scored.values())]:
            scored.setdefault(model_name(name) if len(columns) > 1 else "", ScoreColumns(lone=name))
        has_scores = bool(scored or self.file.table.scores)
        if not labels and not has_scores:
            labels = {name: self._labels(name) for name in self._only(self._last_resort(gold_name))}
        if not labels and has_scores and self.is_corpus:
            self._check_gold_is_no_prediction()

        if has_scores and len(labels) == 1 and _is_empty(*labels.values()) and role_named(*labels) != "predicted":
            labels = {}  # an empty column of labels leaves it to the scores
        neutral = self.file.roles.label or self.file.roles.gold
        if neutral in labels and has_scores and self._is_gold(neutral):
            gold_name = neutral
            del labels[neutral]
        models = self._models(labels, scored)
        roles = dict.fromkeys(labels, "predicted") | {name: "score" for one in scored.values() for name in one.columns}
        own_gold = (gold_name, self._gold(gold_name).coded(self.vocabulary)) if gold_name else None
        return Predictions(models, own_gold, roles | ({gold_name: "gold"} if gold_name else {}))

    def holds_other_classes(self, name: str) -> bool:
        """Whether a column holds classes, or answers that name them, and is no copy of the gold labels."""
        if subject_of(name, "score") or is_run_name(name) or name == self.task.inputs.by or self._is_class(name):
            return False
        if self._contents(name) != "classes" or (is_answer_name(name) and plain(name) not in REFERENCE_NAMES):
            return self._contents(name) is not None
        return not self._equals_gold(name)

    def _spare(self, *used: str | None) -> list[str]:
        """The columns without a role that could be predictions."""
        file, roles, corpus_text = self.file, self.file.roles, self.task.file.text_column
        skipped = {*roles.taken, *file.reading.ignored, *used, *(self.task.gold_columns if self.is_corpus else ())}
        skipped |= {corpus_text} if self.is_corpus or not is_unnamed(corpus_text or "") else set()
        return [
            name
            for name in file.table.columns
            if name not in skipped
            if self.holds_other_classes(name) or (is_answer_name(name) and not self._contents(name))
        ]

    def _with_unnamed(self, gold: str | None, columns: list[str]) -> tuple[str | None, list[str]]:
        """The gold and the predicted columns, once those without a usual name have had their turn."""
        file = self.file
        if any(map(file.column, file.reading.predicted)) or len(columns) > 1 or file.table.roles.keys() & columns:
            return gold, columns
        spare = self._spare(gold, *columns)
        answers = [name for name in spare if is_answer_name(name) and self._contents(name)]
        spare = [name for name in spare if self._contents(name)] or spare
        worded = list(filter(self._is_worded, spare))
        if not columns:
            return gold, answers or [name for name in spare if self._contents(name) == "answers" and len(spare) == 1]
        (column,), neutral = columns, columns[0] not in file.roles.predicted
        others = answers or (spare if neutral else [name for name in worded if self._contents(name)])
        if others and not self._is_a_score(column) and self._equals_gold(column):
            return gold or (None if self.is_corpus else column), answers or self._only(others)
        rivals = [name for name in answers or worded if self._contents(name) and not self._are_alike(name, column)]
        if neutral and rivals:
            self._only([column, *rivals])
        return gold, columns

    def _last_resort(self, gold: str | None) -> list[str]:
        """For a file without any usual column of predictions. One with gold labels may be just a corpus."""
        spare = self._spare(gold)
        if self.is_corpus and not any(map(is_answer_name, spare)):
            worded = tuple(filter(self._is_worded, spare))
            if worded and len(self.task.inputs.files) == 1:  # they could be another annotator's
                raise self._ask_whether_predicted(worded)
            return []
        return [name for name in spare if self._contents(name)] or spare

    def _is_worded(self, name: str) -> bool:
        """Counts and folds look like numbered classes."""
        return not any(map(cells.is_number, cells.sample(self.file.table.columns[name], 8)))

    def _only(self, columns: list[str]) -> list[str]:
        if len(columns) > 1:
            raise self._ask_whether_predicted(tuple(columns))
        return columns

    def _ask_whether_predicted(self, columns: tuple[str, ...]) -> Refusal:
        cause = ngettext(
            "{file}: the column {columns} could hold predictions.",
            "{file}: any of the columns {columns} could hold predictions.",
            len(columns),
        )
        remedy = _("Name it with --predicted, which may repeat.")
        if self.is_corpus:
            remedy = _("Name it with --predicted or --score, or open the file with --corpus.")
        cause = cause.format(file=self.file.path, columns=cells.quoted(columns))
        return Refusal(cause, remedy, Question("predicted", self.file.path, columns))

    def _are_alike(self, one: str, other: str) -> bool:
        return bool(cells.strings(self.file.table.columns[one]).equals(cells.strings(self.file.table.columns[other])))

    def _check_gold_is_no_prediction(self) -> None:
        """Beside scores, `Label` may be the model's and `target` the truth."""
        roles = self.file.roles
        rivals = [name for name in self._spare() if role_named(name) == "label"]
        if rivals and roles.label and not roles.gold:
            raise ask_for_gold(self.file, columns=(*rivals, roles.label))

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
        if len(predicted) > 1 and not self.file.reading.predicted:  # one may be an index or a raw form of another
            predicted = list(filter(self._could_be_judged, predicted)) or predicted
        if self.is_corpus:
            beside_gold = [roles.label] if roles.gold and roles.label and role_of(roles.label) == ("label", 0) else []
            return None, predicted or beside_gold
        if roles.predicted or roles.gold in table.roles:
            return None if roles.rivals else gold_column(self.file), predicted
        if roles.rivals and not roles.gold:
            others = [name for name in roles.rivals if not self._equals_gold(name)]
            return None, self._only(others or list(roles.rivals))
        meant_for_corpus = self.file.reading.gold and self.file.reading.gold == self.task.file.reading.gold
        if meant_for_corpus and roles.gold and not roles.label and role_named(roles.gold) != "gold":
            return None, [roles.gold]
        alone = roles.text if len(table.columns) == 1 and not table.scores else None  # one answer a line
        return roles.gold, list(filter(None, [roles.label or alone]))

    def _could_be_judged(self, name: str) -> bool:
        given = set(cells.sample(self.file.table.columns[name])) - {""}
        return not given or any(map(self._is_class, given)) or bool(self._contents(name)) or self._is_a_score(name)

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
        return self.shares_gold or self._equals_gold(name)

    def _equals_gold(self, name: str) -> bool:
        if self._contents(name) == "answers":
            return False
        written = self._gold(name)
        codes = [self.vocabulary.code(spelling) if spelling.strip() else NO_LABEL for spelling in written.spellings]
        if None in codes:
            return False
        wrong, compared = differing(self.corpus, self.match.rows, written.labels.recoded(np.array(codes)))
        return compared > 0 and not len(wrong)

    def _gold(self, name: str) -> LabelColumn:
        return gold_in(self.file, name, self.corpus.classes, self.task.separators, self.task.file.class_names)

    def _labels(self, name: str) -> ReadLabels:
        inputs = self.task.inputs
        as_written = inputs.exact_labels or self.file.reading.label_separator
        if (is_answer_name(name) or not as_written) and self._answers.needs_reading(name):
            return self._answers.read(name, self._codes, None if self.corpus.multi_label else inputs.answers)
        return self._written(name)

    def _codes(self, labels: list[str], counts: list[int]) -> Ints:
        return self.vocabulary.learn(self.renaming.renamed(labels, counts), counts)

    def _written(self, name: str) -> LabelColumn:
        written, reading = self.file.written(name), self.file.reading
        if self.task.inputs.mapping:  # a whole answer that the user has mapped is not split
            whole = [self.renaming.mapped(cell) if set(cell) & set(SEPARATORS) else cell for cell in written.spellings]
            written = replace(written, spellings=whole)
        known = [*self.corpus.classes, *self.file.header_classes, *reading.classes]
        written = written.split(reading.label_separator, known, self.task.separators)
        return replace(written, spellings=self.renaming.renamed(written.spellings, written.counts.tolist()))

    def _score_columns(self, labels: dict[str, ReadLabels], gold_name: str | None) -> dict[str, ScoreColumns]:
        written = [read for read in labels.values() if isinstance(read, LabelColumn)]
        answered = {folded(name) for read in written for name in read.spellings}
        used = self.task.gold_columns if self.is_corpus else {gold_name or ""}
        two_classes = len(self.corpus.classes) <= 2 and not self.corpus.multi_label

        def names_a_class(name: str) -> bool:
            return self._is_class(self.renaming.class_in_header(name)) or folded(name) in answered

        return score_columns(self.file, names_a_class, labels, used, two_classes)

    def _models(self, labels: dict[str, ReadLabels], scored: dict[str, ScoreColumns]) -> list[RawModel]:
        reading = self.file.reading
        if len(reading.score) > 1 and len(scored) > 1 and len(labels) == 1 and not reading.predicted:
            labels = {}  # the user has named the models, and these labels are none's in particular
        models = {model_name(name).lower(): self._model(model_name(name), name, read) for name, read in labels.items()}
        if len(models) < len(labels):  # `pred_a` and `a_pred`
            models = {name: self._model(name, name, read) for name, read in labels.items()}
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

    def _model(self, name: str, column: str, read: ReadLabels) -> RawModel:
        predicted, answers = (read.coded(self.vocabulary), None) if isinstance(read, LabelColumn) else read
        return RawModel(name, predicted, answers=answers, label_columns=(column,))

    def _add_scores(self, model: RawModel, columns: ScoreColumns) -> None:
        table = self.file.table
        flags, by_class = columns.flags, columns.by_class
        hard = by_class and all(holds_flags(table.columns[name]) for name in by_class.values())
        if hard and not flags and self.corpus.multi_label and all(map(self._all_flags, by_class.values())):
            flags, by_class = by_class, {}
        if flags and model.predicted is None:
            model.predicted = labels_from_flags(self.file, flags.values()).recoded(self.renaming.codes(list(flags)))
            model.label_columns = tuple(flags.values())
        model.score_columns = tuple(filter(None, by_class.values() or [columns.lone]))
        if by_class:
            model.scores = self._scores_by_class(by_class)
        elif columns.lone:
            lone = cells.numbers(table, columns.lone)
            model.lone = None if np.isnan(lone).all() else lone

    def _scores_by_class(self, by_class: dict[str, str]) -> Scores | None:
        names: dict[int, list[str]] = {}
        for code, name in zip(self.renaming.codes(list(by_class)).tolist(), by_class.values(), strict=True):
            names.setdefault(code, []).append(name)

        def column_of(code: int) -> ScoreColumn:  # a class under several names has the best of their scores
            return ScoreColumn.from_dense(reduce(np.fmax, (cells.numbers(self.file.table, n) for n in names[code])))

        codes = sorted(names.keys() - {NO_LABEL})
        made = zip(codes, in_parallel(column_of, codes), strict=True)
        columns = {code: column for code, column in made if len(column.ranking)}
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

    def ask_for_predictions(self) -> Refusal:
        columns = tuple(self.file.table.columns)
        cause = _("{file} has no column that is recognised as predictions or scores. It has {columns}.")
        return Refusal(
            cause.format(file=self.file.path, columns=cells.quoted(columns)),
            _("Name it with --predicted or --score, or open the file with --corpus."),
            Question("predicted", self.file.path, columns),
        )


def _is_empty(read: ReadLabels) -> bool:
    return isinstance(read, LabelColumn) and not "".join(read.spellings).strip()
