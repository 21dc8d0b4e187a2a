"""The models in one prediction file, in the file's own order of rows."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from evenpoint import limits
from evenpoint.arrays import Bools, Floats, Ints
from evenpoint.corpus import Corpus
from evenpoint.errors import Question, Refusal
from evenpoint.i18n import _, listed
from evenpoint.inputs import Inputs
from evenpoint.joining.alignment import differing
from evenpoint.joining.matching import Match
from evenpoint.labels import NO_LABEL, Labels
from evenpoint.readers import cells
from evenpoint.readers.gold import flagged, gold_column, gold_in
from evenpoint.readers.opened import Opened
from evenpoint.readers.roles import flag, holds_flags
from evenpoint.readers.score_columns import ScoreColumns, model_name, score_columns
from evenpoint.readers.spelling import Vocabulary, folded, index_in, is_integer
from evenpoint.readers.written import Written, listed_name, with_class_names
from evenpoint.scores import ScoreColumn, Scores


@dataclass(eq=False)
class Answers:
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
    models: list[Answers]
    gold: Labels | None  # the file's own, if it is not the corpus itself
    roles: dict[str, str] = field(default_factory=dict)  # what its label and score columns turned out to be


@dataclass(frozen=True, eq=False)
class Task:
    """What a prediction file is read against."""

    file: Opened
    corpus: Corpus
    gold_columns: set[str]
    separators: tuple[str, ...]  # that part the corpus's labels
    vocabulary: Vocabulary
    inputs: Inputs


class PredictionReader:
    def __init__(self, task: Task, file: Opened, match: Match) -> None:
        self.task, self.file, self.match = task, file, match
        self.corpus, self.vocabulary = task.corpus, task.vocabulary
        self.is_corpus = file is task.file
        self.mapping = {self.vocabulary.key(old): new for old, new in task.inputs.mapping}
        self.lists = [names for names in (task.file.table.class_names, file.table.class_names) if names]
        self.listed = set(map(folded, file.reading.classes))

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
        neutral = self.file.roles.label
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
        if self.is_corpus:
            return None, predicted or ([roles.label] if roles.gold and roles.label == "label" else [])
        like_the_first = self.task.inputs.corpus is None and roles.label in self.task.gold_columns
        if roles.predicted or table.roles.get(roles.gold or "") or (like_the_first and not roles.gold and roles.score):
            return None if roles.rivals else gold_column(self.file), predicted
        if roles.rivals and not roles.gold:
            raise self.ask_for_predictions(roles.rivals)
        return roles.gold, [roles.label] if roles.label else []

    def _is_a_score(self, name: str) -> bool:
        """A column called `prediction` or `target` may hold a probability."""
        given = [cell for cell in cells.sample(self.file.table.columns[name]) if cell.strip()]
        fractions = {cell for cell in given if cells.is_fraction(cell)}
        numeric = sum(map(cells.is_number, given)) >= 0.75 * len(given)
        return numeric and bool(fractions) and not any(map(self._is_class, fractions))

    def _is_gold(self, name: str) -> bool:
        """Beside scores, a neutral label column is the gold if it equals the corpus's on every row."""
        if name in self.file.roles.predicted or self.file.table.roles.get(name) == "predicted":
            return False
        if self.task.inputs.corpus is None and name in self.task.gold_columns:
            return True  # as it is in the first file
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

    def _gold(self, name: str) -> Written:
        return gold_in(self.file, name, self.corpus.classes, self.task.separators, self.task.file.table.class_names)

    def _is_class(self, spelling: str) -> bool:
        index = index_in(spelling)
        if folded(spelling) in self.listed or (index is not None and index < len(self.listed)):
            return True
        options = (self._mapped(spelling), *(listed_name(spelling, names) for names in self.lists))
        return any(name and self._code(name) is not None for name in options)

    def _code(self, spelling: str) -> int | None:
        code = self.vocabulary.code(spelling)
        return code if code is not None and code < len(self.corpus.classes) else None

    def _mapped(self, spelling: str) -> str:
        return self.mapping.get(self.vocabulary.key(spelling), spelling) if self.mapping else spelling

    def _labels(self, name: str) -> Written:
        written = self.file.written(name)
        known = [*self.corpus.classes, *self.file.header_classes, *self.file.reading.classes]
        # A whole answer that the user has mapped is not split.
        whole = [self._mapped(cell) if self._splits(cell) else cell for cell in written.spellings]
        written = written.spelled(whole).split(self.file.reading.label_separator, known, self.task.separators)
        limits.CLASSES.check(len(written.spellings), self.file.path)
        return written.spelled(self._renamed(written.spellings, written.counts.tolist()))

    def _splits(self, cell: str) -> bool:
        return bool(self.mapping) and any(mark in cell for mark in "|;,，、#；")

    def _renamed(self, spellings: list[str], counts: list[int]) -> list[str]:
        """By the class lists and the user's mapping. Refuses labels that cannot be meant as the corpus's."""
        names = with_class_names(spellings, self.file.reading.classes, self.file.table, gold=False)
        for listed_names in self.lists:
            named = [
                name if self._code(name) is not None else listed_name(name, listed_names) or name for name in names
            ]
            names = (
                named
                if any(new != old and self._code(new) is not None for old, new in zip(names, named, strict=True))
                else names
            )
        names = [
            self._mapped(old) if self.vocabulary.key(old) in self.mapping else self._mapped(new)
            for old, new in zip(spellings, names, strict=True)
        ]
        if not self.task.inputs.exact_labels:
            self._check_shared(names, counts, decided=names != spellings or bool(self.file.reading.classes))
        return names

    def _check_shared(self, names: list[str], counts: list[int], decided: bool) -> None:
        used: Counter[str] = Counter()
        for name, count in zip(names, counts, strict=True):
            used[folded(name) if is_integer(folded(name)) else name.strip()] += count
        labels = [name for name, count in used.most_common() if name and count]
        strays = [name for name in labels if self._code(name) is None]
        classes = self.corpus.classes
        if strays and strays == labels and not (decided and self.listed.issuperset(map(folded, strays))):
            cause = _("{file} has none of the corpus's classes. It has {labels}; the corpus has {classes}.")
        elif strays and not decided and len(labels) == len(classes) and all(map(is_integer, [*labels, *classes])):
            cause = _("{file} numbers its classes {labels}, but the corpus numbers them {classes}.")
            labels.sort(key=int)
        else:
            return
        raise Refusal(
            cause.format(
                file=self.file.path, labels=listed(list(map(cells.shortened, labels))), classes=listed(classes)
            ),
            _("Name indices from 0 with --classes, rename labels with --map, or keep them with --exact-labels."),
            Question("mapping", self.file.path, tuple(labels)),
        )

    def _score_columns(self, labels: dict[str, Written], gold_name: str | None) -> dict[str, ScoreColumns]:
        answered = {folded(name) for written in labels.values() for name in written.spellings}
        used = self.task.gold_columns if self.is_corpus else {gold_name or ""}
        two_classes = len(self.corpus.classes) <= 2 and not self.corpus.multi_label
        return score_columns(
            self.file, lambda name: self._is_class(name) or folded(name) in answered, labels, used, two_classes
        )

    def _models(self, labels: dict[str, Written], scored: dict[str, ScoreColumns]) -> list[Answers]:
        if (
            len(self.file.reading.score) > 1
            and len(scored) > 1
            and not self.file.reading.predicted
            and len(labels) == 1
        ):
            labels = {}
        models = {
            model_name(name).lower(): Answers(model_name(name), written.coded(self.vocabulary))
            for name, written in labels.items()
        }
        if len(models) < len(labels):  # `pred_a` and `a_pred`
            models = {name: Answers(name, written.coded(self.vocabulary)) for name, written in labels.items()}
        for owner, columns in scored.items():
            # Scores that name no model belong to the only one, or to the one whose column names none either.
            plain = [model for name, model in zip(labels, models.values(), strict=False) if model_name(name) == name]
            sole = list(models.values()) if len(labels) == 1 == len(scored) else plain if not owner else []
            if not sole and not owner and len(labels) > 1:
                continue
            self._add_scores(sole[0] if sole else models.setdefault(owner.lower(), Answers(owner)), columns)
        if self.file.table.scores and not self.file.reading.score:
            model = next(iter(models.values()), None) or models.setdefault("", Answers(""))
            model.scores = self._named_scores()
        return list(models.values())

    def _add_scores(self, model: Answers, columns: ScoreColumns) -> None:
        table = self.file.table
        flags, by_class = columns.flags, columns.by_class
        hard = by_class and all(holds_flags(table.columns[name]) for name in by_class.values())
        if hard and not flags and self.corpus.multi_label and all(map(self._all_flags, by_class.values())):
            flags, by_class = by_class, {}
        if flags and model.predicted is None:
            model.predicted = flagged(self.file, flags.values()).recoded(self._class_codes(list(flags)))
        if by_class:
            limits.SCORES.check(len(by_class) * len(table), self.file.path)
            values: dict[int, Floats] = {}
            for code, name in zip(self._class_codes(list(by_class)).tolist(), by_class.values(), strict=True):
                column = cells.numbers(table, name)
                values[code] = np.fmax(values[code], column) if code in values else column
            dense = {code: ScoreColumn.from_dense(column) for code, column in values.items() if code != NO_LABEL}
            model.scores = Scores(len(table), {code: column for code, column in dense.items() if len(column.ranking)})
            model.scores = model.scores if model.scores.columns else None
        elif columns.lone:
            lone = cells.numbers(table, columns.lone)
            model.lone = None if np.isnan(lone).all() else lone

    def _all_flags(self, name: str) -> bool:
        different = cells.distinct(self.file.table.columns[name])[0]
        return len(different) < 8 and all(flag(cell) is not None or not cell.strip() for cell in different.to_pylist())

    def _class_codes(self, names: list[str]) -> Ints:
        limits.CLASSES.check(len(names), self.file.path)
        return self.vocabulary.learn(self._renamed(names, [1] * len(names)))

    def _named_scores(self) -> Scores | None:
        given = self.file.table.scores
        assert given
        limits.SCORES.check(len(given.values), self.file.path)
        new_codes = self._class_codes(list(given.names))
        rows, codes, values = given.rows, new_codes[given.codes], given.values
        keep = np.flatnonzero(codes != NO_LABEL)
        if len(set(new_codes.tolist())) < len(new_codes):  # a class under several names has the best of their scores
            keep = keep[np.argsort(-values[keep], kind="stable")]
            keep = keep[np.unique(rows[keep].astype(np.int64) << 32 | codes[keep], return_index=True)[1]]
        scores = Scores.from_triples(len(self.file), rows[keep], codes[keep], values[keep])
        return scores if scores.columns else None

    def ask_for_predictions(self, columns: tuple[str, ...]) -> Refusal:
        return Refusal(
            _("{file} has no column that is recognised as predictions or scores. It has {columns}.").format(
                file=self.file.path, columns=listed([f"“{cells.shortened(name)}”" for name in columns], 12)
            ),
            _("Name it with --predicted or --score, or open the file with --corpus."),
            Question("predicted", self.file.path, columns),
        )
