"""Which columns hold classes or a language model's answers, and reading such answers as predictions."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.spelling import folded
from evenpoint.data.answer_text import (
    ClassFinder,
    as_label,
    bare,
    fields_in,
    final_part,
    reads_as_sentence,
    without_reasoning,
    word_count,
)
from evenpoint.data.answers import NO_ANSWER, SEVERAL, AnswerRule, Answers
from evenpoint.data.labels import NO_LABEL, Labels
from evenpoint.data.vocabulary import tally
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import SEPARATORS
from evenpoint.readers.columns.role_table import RoleTable

Contents = Literal["classes", "answers"]

_ANSWERS = re.compile(
    r"(?:^|.*[\W_])(?:responses?|answers?|completions?|outputs?|predict|generated.?text|generations?|reply)(?:[\W_]\d+)?"
    r"|(?:model|llm|gpt|raw)(?:response|answer|output)|.*(?:回答|回复|回覆|输出|輸出)",
    re.IGNORECASE,
)
# These speak of the classes too.
_NO_ANSWERS = re.compile(
    r"prompt(?!.*(?:response|answer|output))|instruction|reason|rationale|explanation|thought|note|remark"
    r"|提示|指令|理由|原因|解释|备注",
    re.IGNORECASE,
)
REFERENCE_NAMES = ("answer", "答案")  # which may also be the right answers
_PARTS = re.compile(f"[{SEPARATORS}]")
_LIST = re.compile(r"""\s*(?:\[\s*['"\d\]n-]|[({]\s*['"][^:]*$)""")
_GOLD_MARKER = re.compile(r"[^\W\d_][\w ]{0,20}[:：]")
_SAMPLE, _MOST_TRIED = 64, 2000


def is_answer_name(column: str) -> bool:
    return bool(_ANSWERS.fullmatch(column)) and not _NO_ANSWERS.search(column)


class AnswerReader:
    """Reads the columns of one file against the names of the classes."""

    def __init__(self, file: RoleTable, finder: ClassFinder) -> None:
        self._file, self._finder = file, finder

    def contents(self, name: str) -> Contents | None:
        """What a column without a role holds, going by some of its cells."""
        column = self._file.table.columns[name]
        if cells.is_float(column) or _NO_ANSWERS.search(name):
            return None
        given = [cell for cell in cells.sample(column, _SAMPLE) if cell.strip()]
        numbers = all(map(cells.is_number, given))
        share = sum(count for cell, count in Counter(given).items() if self._is_labels(cell)) / max(len(given), 1)
        if numbers:  # counts and flags look like numbered classes
            return "classes" if share > 0.9 and len(set(given)) > 1 else None
        if share > 0.5:
            return "classes"
        named = [len(set(self._named(gist, in_sentences=True))) for gist in self._gists(given, name, ask=False)]
        if is_answer_name(name):
            return "answers" if np.count_nonzero(named) * 4 > len(named) else None
        return "answers" if named.count(1) * 2 > len(named) else None

    def needs_reading(self, name: str) -> bool:
        """Whether a column of predictions holds more than labels: sentences, JSON, or marks around a class."""
        column = self._file.table.columns[name]
        if cells.is_list(column) or cells.is_float(column):
            return False
        given = [cell for cell in cells.sample(column, _SAMPLE) if cell.strip()]
        if self._are_sentences(given) and self.contents(name) == "answers":
            return True
        if is_answer_name(name) and not all(cells.is_number(cell) or _LIST.match(cell) for cell in given):
            return True
        if any(map(self._is_dressed, set(given))):
            return True
        return any(map(self._is_dressed, self._file.written(name).spellings[:_MOST_TRIED]))

    def read(
        self, name: str, codes_of: Callable[[list[str], list[int]], Ints], rule: AnswerRule | None
    ) -> tuple[Labels, Answers]:
        """`codes_of` gives the class of each label, given how often it occurs. Without a rule, all named count."""
        column = self._file.table.columns[name]
        raw, given = cells.distinct(column)
        answers, counts = raw.to_pylist(), np.bincount(given).tolist()
        in_sentences = self._are_sentences(cells.sample(column))
        gists = self._gists(answers, name, ask=True)
        labels: Counter[str] = Counter()
        pairs: list[tuple[int, str]] = []
        strays: list[int] = []
        for at, (answer, gist) in enumerate(zip(answers, gists, strict=True)):
            _report_progress(at, len(answers))
            whole = self._finder.exactly(answer) if len(answer) != len(gist) else None
            named = [whole] if whole else self._named(gist, in_sentences)
            if not named and bare(gist) and not in_sentences and not reads_as_sentence(gist):
                strays.append(at)
                named = [as_label(gist)]
            named = [label.strip() for label in named]
            pairs += [(at, label) for label in named]
            labels.update(dict.fromkeys(named, counts[at]))
        gist_column = pa.array(map(_to_show, gists), pa.large_string())
        if not labels:  # which is refused as having none of the classes
            commonest = dict(tally(map(_to_show, gists), counts).most_common(30))
            codes_of(list(commonest), list(commonest.values()))
        code_of = dict(zip(labels, codes_of(list(labels), list(labels.values())).tolist(), strict=True))
        owners, codes = np.array([(at, code_of[label]) for at, label in pairs], dtype=np.int32).reshape(-1, 2).T
        owners, codes = owners[codes != NO_LABEL], codes[codes != NO_LABEL]

        first, last = np.full((2, len(answers)), NO_LABEL, dtype=np.int32)
        first[owners[::-1]], last[owners] = codes[::-1], codes
        every = Labels.from_pairs(len(answers), owners, codes)
        named_classes = np.minimum(every.per_document, SEVERAL)
        named_classes[strays] = 0
        answered = np.where(cells.is_blank(raw)[given], NO_ANSWER, given)
        found = Answers(raw, gist_column, named_classes, first, last, answered, rule or "one")
        return found.predicted(rule) if rule else every.take(given), found

    def _named(self, gist: str, in_sentences: bool) -> list[str]:
        if label := self._finder.exactly(gist):
            return [label]
        if in_sentences or word_count(gist[:200]) > 2.5 or self._is_labels(gist):
            return self._finder.mentioned(gist)
        return []

    def _gists(self, answers: list[str], name: str, ask: bool) -> list[str]:
        """The part of each answer that counts."""
        gists, objects = [], {}
        for at, answer in enumerate(answers):
            if ask:
                _report_progress(at, len(answers))
            answer = without_reasoning(answer)
            if fields := fields_in(answer):
                objects[at] = fields
            gists.append(final_part(answer))
        keys = self._class_fields(list(objects.values())[:_MOST_TRIED], name, ask)
        for at, fields in objects.items():
            gists[at] = next((final_part(fields[key]) for key in keys if key in fields), gists[at])
        return gists

    def _class_fields(self, objects: list[dict[str, str]], name: str, ask: bool) -> list[str]:
        """The JSON fields whose values are classes. A model may call its one field now this and now that."""
        present = Counter(key for fields in objects for key in fields)
        if (chosen := self._file.reading.answer_field) and chosen in present:
            return [chosen]
        classes = [{key: value for key, value in fields.items() if self._is_labels(value)} for fields in objects]
        held = Counter(key for fields in classes for key in fields)
        keys = [key for key, count in held.most_common() if count * 2 >= present[key]]
        torn = sum(len({folded(fields[key]) for key in keys if key in fields}) > 1 for fields in classes)
        if ask and torn * 10 > len(objects):
            cause = _("{file}: the answers in “{column}” have several fields that hold classes: {fields}.")
            raise Refusal(
                cause.format(file=self._file.path, column=name, fields=cells.quoted(keys)),
                _("Name the one that counts with --answer-field."),
                Question("answer_field", self._file.path, tuple(keys)),
            )
        return keys or [key for key in present if is_answer_name(key)]

    def _is_labels(self, cell: str) -> bool:
        """One class, or several with separators."""
        parts = [part for part in _PARTS.split(cell, maxsplit=200) if bare(part)]
        exactly = self._finder.exactly
        return bool(exactly(cell) or (len(parts) > 1 and all(map(exactly, parts))))

    def _is_dressed(self, cell: str) -> bool:
        """Whether a cell is no label as it stands, but an answer that gives one."""
        label = self._finder.exactly(cell)
        if label == cell or not cell.strip() or _LIST.match(cell) or (not label and self._is_labels(cell)):
            return False
        gist = self._gists([cell], "", ask=False)[0]
        generated = reads_as_sentence(cell) or without_reasoning(cell) != cell
        return bool(label or self._finder.exactly(gist) or (generated and self._finder.mentioned(gist)))

    def _are_sentences(self, given: list[str]) -> bool:
        gists = [gist for gist in self._gists(given, "", ask=False) if gist.strip()]
        return sum(word_count(gist[:200]) > 2 and not self._is_labels(gist) for gist in gists) * 2 > len(gists)


def _report_progress(done: int, total: int) -> None:
    if done % 500 == 499:
        step(_("Reading the answers"), done / total)


def _to_show(gist: str) -> str:
    """A word is the same with or without its full stop. A sentence keeps its own."""
    return gist.strip() if len(gist) > 25 else as_label(gist)


def own_answers(file: RoleTable, more_names: Iterable[str] = ()) -> list[str]:
    """The columns of a model's answers in a file with gold labels, before any corpus has been made of it."""
    roles, labels = file.roles, file.roles.gold or file.roles.label
    free = [name for name in file.table.columns if name not in roles.taken and name not in file.reading.ignored]
    free = [name for name in free if is_answer_name(name) or not (roles.predicted or roles.score or file.table.scores)]
    if not labels or not free:
        return []
    names = {*cells.sample(file.table.columns[labels], 2000), *file.reading.classes, *more_names}
    reader = AnswerReader(file, ClassFinder(names, names.__contains__))
    contents = {name: reader.contents(name) for name in free}
    return [name for name, held in contents.items() if held == "answers" or (held and is_answer_name(name))]


def without_gold_marker(file: RoleTable) -> RoleTable:
    """Gold labels may be written as a model should answer: all as `Charge: theft.`, where its answers are not."""
    name = file.roles.gold or file.roles.label
    if not name or not file.roles.predicted or cells.is_list(column := file.table.columns[name]):
        return file
    if not (found := _GOLD_MARKER.match(cells.sample(column, 8)[0])):
        return file
    labels, marker = cells.strings(column), found[0]
    answers = (cell for other in file.roles.predicted for cell in cells.sample(file.table.columns[other]))
    if not pc.all(pc.starts_with(labels, marker)).as_py() or any(cell.startswith(marker) for cell in answers):
        return file
    labels = pc.utf8_trim(pc.utf8_slice_codeunits(labels, len(marker)), " \n.。")
    return RoleTable(replace(file.table, columns={**file.table.columns, name: labels}), file.reading)


def short_labels(file: RoleTable, name: str) -> list[str]:
    """The labels in a column of predictions, unless it holds whole answers."""
    given = cells.sample(file.table.columns[name], _SAMPLE)
    whole_answers = any(len(cell) > 200 or "\n" in cell or reads_as_sentence(cell) for cell in given)
    return [] if whole_answers else file.written(name).spellings
