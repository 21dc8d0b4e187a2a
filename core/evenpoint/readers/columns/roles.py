"""Which column is the id, the text, the label and so on: as the user says, as the format fixes, or as it is named."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evenpoint.base.spelling import folded
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import ENDS_IN_ID, SPLIT, find_column, is_known, is_unnamed, role_of, subject_of
from evenpoint.readers.table import RawTable, Role

_NO_MODELS = {"id", "ids", "idx", "index", "time", "date", "correct", "ok", "raw", "text", "name", "reason", "rank"}
_FLAGS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
_EXPONENT = re.compile(r"[01](\.0*)?e[+-]?0+")
_INDEX_SET = re.compile(r"[0-9]+(, ?[0-9]+)*")
_BELOW_ONE = re.compile(r"\s*(?:-|0?[.,])")
_LIST = re.compile(r"""\[\s*[-\d\["']""")
MARKUP = re.compile(r"</?\w+>|\W")  # by which a copy of a text is longer
_WIDE = 50  # columns; so many are scores or features
_ID = re.compile(r"(?=.*\d)[\w./\\#:+-]+|\S+/\S+", re.ASCII)
_CODE = re.compile(rf"(?a:{_ID.pattern})|https?://\S+|[\W\deE]*|\[?\{{.*|.{{,20}}\d\d?:\d\d?:\d.{{,15}}")


@dataclass(frozen=True)
class Roles:
    """Column names. Scores named after classes are found later, when the classes are known."""

    id: str | None = None
    text: str | None = None
    split: str | None = None
    annotator: str | None = None
    gold: str | None = None
    label: str | None = None  # gold in a corpus, and perhaps the prediction beside one
    predicted: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # columns that are as likely as each other to hold the gold labels

    @property
    def taken(self) -> set[str]:
        single = (self.id, self.text, self.split, self.annotator, self.gold, self.label)
        return {name for name in single if name} | {*self.predicted, *self.score}


def roles_of(table: RawTable, reading: Reading) -> Roles:
    """The user's choices first; then names, or the cells where there is no header."""
    asked = _chosen_roles(table, reading)
    free = [name for name in table.columns if name not in asked.taken and name not in reading.ignored]
    splits = (name for name in free if len(free) < _WIDE and _holds_splits(table.columns[name]))
    if table.roles or not all(is_unnamed(name) or name == SPLIT for name in table.columns):
        found = _roles_by_name(table, free)
        split = found.split or next((name for name in splits if name not in found.taken), None)
        keyed = (name for name in filter(ENDS_IN_ID.search, free) if name not in found.taken)  # such as `PhraseId`
        ids = (name for name in keyed if _could_be_ids(name, table.columns[name]))
        found = replace(found, id=found.id or next(ids, None), split=split)
    else:
        split = SPLIT if SPLIT in free else next(splits, None) if len(free) > 2 else None
        found = replace(_roles_by_content(table, [name for name in free if name != split], reading, asked), split=split)
    if found.text and found.text not in table.roles and holds_lists(table.columns[found.text]):  # the text's words
        found = replace(found, text=likely_text(table, replace(found, text=None), reading) or found.text)
    if asked.gold:
        found = replace(found, rivals=(), label=found.label or found.gold if found.gold in table.roles else found.label)
    return replace(found, **{role: name for role, name in vars(asked).items() if name})


def flag(cell: str) -> bool | None:
    """0 or 1, however it is written."""
    plain = folded(cell) if len(cell) < 30 else ""
    return _FLAGS.get(str(float(plain)) if _EXPONENT.fullmatch(plain) else plain)


def holds_flags(column: cells.Column) -> bool:
    given = _filled_sample(column)
    return bool(given) and not cells.is_list(column) and all(flag(cell) is not None for cell in set(given))


def holds_scores(column: cells.Column) -> bool:
    return not cells.is_list(column) and cells.are_scores(cells.sample(column))


def holds_lists(column: cells.Column) -> bool:
    """Also as Python prints them."""
    return cells.is_list(column) or (not cells.is_float(column) and bool(_LIST.match(cells.sample(column, 8)[0])))


def holds_classes(column: cells.Column) -> bool:
    """A few values that come again and again."""
    given = _filled_sample(column)
    few = 1 < len(set(given)) <= 0.7 * len(given)
    short = sum(len(cell.encode()) for cell in given) < 50 * len(given) or len(set(given)) * 10 < len(given)
    return few and short and not cells.are_scores(given)


def _filled_sample(column: cells.Column) -> list[str]:
    return [cell.strip() for cell in cells.sample(column) if cell.strip()]


def _holds_splits(column: cells.Column) -> bool:
    """`train` and `test`, whatever the column is called."""
    values = set() if cells.is_float(column) else set(_filled_sample(column))
    splits = {split_of(value) if len(value) < 25 else None for value in values} if len(values) < 6 else set()
    return len(splits) > 1 and None not in splits


def likely_text(table: RawTable, roles: Roles, reading: Reading) -> str | None:
    """The column with the longest cells, if they read as documents. Terms do if no other column has any."""
    free, strict = table.columns.keys() - roles.taken - set(reading.ignored), reading.as_in_version_2
    columns = {name: column for name, column in table.columns.items() if name in free and not cells.is_float(column)}
    given = {name: some for name in columns if not are_codes(some := cells.sample(columns[name], 40), 0.5)}
    prose = [name for name in given if are_prose(given[name]) and not (strict and cells.is_list(columns[name]))]
    found = prose or [name for name in given if len(set(given[name])) > 35 and not (strict and len(free) > 1)]
    # A question comes before its answer, and a text before a list of those around it.
    merits = {name: (name in ("Q", "q"), not holds_lists(columns[name]), len("".join(given[name]))) for name in found}
    return max(merits, key=merits.__getitem__) if prose or len(found) == 1 else None


def _chosen_roles(table: RawTable, reading: Reading) -> Roles:
    """The command line names columns for all files at once, so some may not be in this one."""
    find = partial(find_column, names=table.columns)
    roles = Roles(find(reading.id), find(reading.text), find(reading.split), gold=find(reading.gold))
    predicted, score = (dict.fromkeys(filter(None, map(find, some))) for some in (reading.predicted, reading.score))
    return replace(roles, predicted=tuple(predicted), score=tuple(score))


def _roles_by_name(table: RawTable, free: list[str]) -> Roles:
    ranked: dict[Role, list[tuple[int, str]]] = {}
    for name in free:
        named = (table.roles[name], -1) if name in table.roles else role_of(name)
        if named and (name in table.roles or _cells_fit(table.columns[name], *named)):
            ranked.setdefault(named[0], []).append((named[1], name))

    # A class may be called "True" or "topic", and so may the column of its scores.
    worded = {name for role in ("gold", "label") for _rank, name in ranked.get(role, [])}
    scored = {name for name in worded if name not in table.roles and holds_scores(table.columns[name])}
    others = (name for name in free if not is_known(name) and holds_scores(table.columns[name]))
    if scored and scored == worded and not any(others):
        scored = set()  # codes such as 1.1, or the only model's score

    def best(role: Role) -> list[str]:
        found = [(rank, name) for rank, name in ranked.get(role, []) if name not in scored]
        return [name for rank, name in found if rank == min(found)[0]]

    gold, labels = best("gold"), best("label")
    models = [name for name in free if name not in table.roles and _names_a_model(name, table.columns[name])]
    tasks = {subject_of(name, "predicted") for name in models} - {None}  # `true_topic` goes with `predicted_topic`
    gold = [name for name in free if subject_of(name, "gold") in tasks and not holds_flags(table.columns[name])] or gold
    vague = {name for role in ("gold", "predicted") for rank, name in ranked.get(role, []) if rank > 0}
    predicted = [name for name in best("predicted") if name not in vague or not models]
    doubted = gold and gold[0] in vague and labels and role_of(labels[0]) == ("label", 0)
    rivals = gold + labels if doubted else gold or labels
    found: dict[str, Any] = {role: next(iter(best(role)), None) for role in ranked if role != "text" or not table.texts}
    found["gold"] = next(iter(gold), None)
    found.update(predicted=tuple(name for name in free if name in predicted + models), score=tuple(best("score")))
    return Roles(**found, rivals=tuple(rivals) if len(rivals) > 1 else ())


def _cells_fit(column: cells.Column, role: Role, rank: int) -> bool:
    """Vague names count only if the cells agree."""
    if role in ("gold", "label", "score") or (role == "predicted" and rank == 0):
        return True
    given = cells.sample(column)
    if role == "id":
        # A class may be called `id`, as Indonesian is. Ids such as 1.1 and 1.2 do not go below 1.
        scores = cells.are_scores(given) and any(_BELOW_ONE.match(cell) and cells.is_fraction(cell) for cell in given)
        return not cells.is_list(column) and not scores and (rank < 3 or _variety(given) > (0.5 if rank > 3 else 0.95))
    if role == "split" and rank > 0:
        return all(split_of(cell) for cell in set(given) if cell.strip()) and any(given)
    if role == "text" and rank > 0:  # a `comment` that is mostly empty is a remark
        return not (holds_flags(column) or cells.are_scores(given) or (len(given) >= 20 and are_codes(given, 0.6)))
    return not cells.are_scores(given)


def _could_be_ids(name: str, column: cells.Column) -> bool:
    """Unlike `score_id`, the score of Indonesian."""
    fits = _cells_fit(column, "id", 0) and not (subject_of(name, "score") and holds_scores(column))
    return fits and 10 <= len(column) == len(cells.distinct(column)[0])


def _names_a_model(name: str, column: cells.Column) -> bool:
    model = subject_of(name, "predicted") if not subject_of(name, "score") else None
    return bool(model and model.lower() not in _NO_MODELS) and not holds_scores(column)


def _roles_by_content(table: RawTable, free: list[str], reading: Reading, asked: Roles) -> Roles:
    """Without a header: a text, a label, an id and scores in any order, or some of them."""
    given = {name: _filled_sample(table.columns[name]) for name in free}
    numeric = [name for name in free if all(map(cells.is_number, given[name]))]
    # Beside `2`, `1,2` is two labels and no fraction.
    sets = [name for name in free if sum(map(str.isdecimal, given[name])) * 3 > len(given[name]) > 3]
    sets = [name for name in sets if all(map(_INDEX_SET.fullmatch, given[name])) and max(given[name]) >= "2"]
    scores = [name for name in free if holds_scores(table.columns[name]) and name not in sets]
    if len(free) == 1 and not asked.taken:
        lines = [] if cells.is_list(table.columns[free[0]]) or len(table) < 10 else given[free[0]]
        worded = are_prose(lines) or (len(lines) >= 100 and _variety(lines) > 0.9 and not are_codes(lines, 0.5))
        return Roles(text=free[0]) if worded else Roles(label=free[0])  # or scores, if the corpus has no such classes
    one_each = len(free) == len(reading.classes) and all(holds_flags(table.columns[name]) for name in free)
    typed = all(cells.is_float(table.columns[name]) for name in free)
    score_then_label = len(free) == 2 and len(scores) == 1
    if numeric == free and (one_each or typed or (scores and scores[0] == free[0] and not score_then_label)):
        return Roles(score=tuple(free))
    if len(scores) > 1:  # a column of a matrix may be all zeros
        scores = [name for name in numeric if name in scores or free.index(name) > free.index(scores[0])] or scores
        scores = free if len(free) == len(reading.classes) and numeric == free else scores
    elif scores and all(are_texts(given[name]) or _are_keys(given[name]) for name in free if name not in scores):
        worded = any(name not in numeric and are_texts(given[name]) for name in free)
        scores = [] if worded else scores  # codes such as 1.1, or the labels 0,1
    rest = [name for name in free if name not in scores]
    lone_id = len(rest) == 1 and bool(scores) and _are_keys(given[rest[0]])
    labels = [] if lone_id or asked.gold or asked.predicted else _likely_labels({name: given[name] for name in rest})
    if len(labels) > 1 and are_aliases(table, labels):  # of a code and its name, the name
        labels = [min(labels, key=lambda name: name in numeric)]
    rest = [name for name in rest if name not in labels[:1]]
    id_column = next((name for name in rest if _are_keys(given[name], 0.9)), None)
    texts = [name for name in rest if name != id_column and (_variety(given[name]) >= 0.7 or are_texts(given[name]))]
    text = max(texts, key=lambda name: len(MARKUP.sub("", "".join(given[name]))), default=None)
    rivals = tuple(labels) if len(labels) > 1 else ()
    return Roles(id_column, text, label=next(iter(labels), None), score=tuple(scores), rivals=rivals)


def _likely_labels(given: dict[str, list[str]]) -> list[str]:
    """The column that repeats most, and others of few and short values. Among a few rows it is the shortest."""
    names, most = list(given), max(map(len, given.values()), default=0)
    # A remark is mostly empty, and a column with one value tells no classes apart.
    usable = [name for name in names if len(set(given[name])) > 1 and len(given[name]) > most / 2]
    if most >= 20:
        names = [name for name in names if _variety(given[name]) < 0.9 or not are_prose(given[name])]
        names = [name for name in names if not _are_keys(given[name])]
        names = [name for name in names if name in usable and _variety(given[name]) < 0.5] or names
    elif len(names) > 1 and _are_keys(given[names[0]]):
        names = [name for name in names[1:] if _variety(given[name]) < 1 or not are_texts(given[name])] or names
    if most < 10:
        names = [name for name in names if not are_texts(given[name])] or names
    best = sorted(names, key=lambda name: (_variety(given[name]), len("".join(given[name]).encode())))[:1]
    others = [name for name in usable if _variety(given[name]) < (0.1 if are_texts(given[name]) else 0.7)]
    return list(dict.fromkeys(best and best + others))


def are_aliases(table: RawTable, names: list[str]) -> bool:
    """Whether columns say the same in other words, as a code and its name do."""
    first, *others = (cells.distinct(table.columns[name])[1] for name in names)
    return all(np.array_equal(first, codes) for codes in others)  # each numbers its values as they first occur


def _variety(given: list[str]) -> float:
    return len(set(given)) / max(len(given), 1)


def are_codes(given: list[str], share: float = 0.97) -> bool:
    """Ids, numbers, times, addresses, vectors or nothing: no words."""
    return sum(bool(_CODE.fullmatch(cell)) for cell in given) >= share * len(given)


def _are_keys(given: list[str], variety: float = 1) -> bool:
    return _variety(given) >= variety and all(map(_ID.fullmatch, given))


def are_prose(given: list[str]) -> bool:
    """Too long and too different to be labels."""
    prose = [cell for cell in set(given) if len(cell.encode()) > 20 and (" " in cell or not cell.isascii())]
    return len(prose) * 2 > len(given)


def are_texts(given: list[str]) -> bool:
    """Whether most cells have several words."""
    long = sum(" " in cell if cell.isascii() else len(cell) > 5 for cell in given)
    return long * 2 > len(given)
