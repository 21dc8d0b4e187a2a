"""Which column is the id, the text, the label and so on: as the user says, as the format fixes, or as it is named."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, is_unnamed, role_of, subject_of
from evenpoint.readers.table import Role, Table

_NO_MODELS = {"id", "ids", "idx", "index", "time", "date", "correct", "ok", "raw", "text", "name", "reason", "rank"}
_FLAGS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
_BELOW_ONE = re.compile(r"\s*(?:-|0?[.,])")
_ID = re.compile(r"(?=.*\d)[\w./\\#:+-]+|\S+/\S+", re.ASCII)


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


def roles_of(table: Table, reading: Reading) -> Roles:
    asked = _asked(table, reading)
    free = [name for name in table.columns if name not in asked.taken and name not in reading.ignored]
    if table.roles or not all(map(is_unnamed, table.columns)):
        found = _by_name(table, free)
    else:
        found = _by_content(table, free, reading, asked)
    if asked.gold:
        found = replace(found, rivals=(), label=found.label or found.gold if found.gold in table.roles else found.label)
    return replace(found, **{role: name for role, name in vars(asked).items() if name})


def flag(cell: str) -> bool | None:
    """0 or 1, however it is written."""
    return _FLAGS.get(cell.strip().lower())


def holds_flags(column: cells.Column) -> bool:
    given = [cell for cell in cells.sample(column) if cell.strip()]
    return bool(given) and not cells.is_list(column) and all(flag(cell) is not None for cell in given)


def holds_scores(column: cells.Column) -> bool:
    return not cells.is_list(column) and cells.are_scores(cells.sample(column))


def likely_text(table: Table, roles: Roles, reading: Reading) -> str | None:
    """The column with the longest cells, if they read as documents."""
    sizes = {}
    for name, column in table.columns.items():
        if name in roles.taken or name in reading.ignored or cells.is_list(column) or cells.is_float(column):
            continue
        given = cells.sample(column, 40)
        prose = [cell for cell in set(given) if len(cell.encode()) > 20 and (" " in cell or not cell.isascii())]
        if len(prose) * 2 > len(given):
            sizes[name] = sum(map(len, prose))
    return max(sizes, key=sizes.__getitem__, default=None)


def _asked(table: Table, reading: Reading) -> Roles:
    """The command line names columns for all files at once, so some may not be in this one."""

    def one(name: str | None) -> str | None:
        return find_column(name, table.columns)

    def each(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(one, names))))

    return Roles(
        one(reading.id),
        one(reading.text),
        one(reading.split),
        gold=one(reading.gold),
        predicted=each(reading.predicted),
        score=each(reading.score),
    )


def _by_name(table: Table, free: list[str]) -> Roles:
    ranked: dict[Role, list[tuple[int, str]]] = {}
    for name in free:
        named = (table.roles[name], -1) if name in table.roles else role_of(name)
        if named and (name in table.roles or _fits(table.columns[name], *named)):
            ranked.setdefault(named[0], []).append((named[1], name))

    # A class may be called "True" or "topic", and so may the column of its scores.
    worded = {name for role in ("gold", "label") for _rank, name in ranked.get(role, [])}
    scored = {name for name in worded if name not in table.roles and holds_scores(table.columns[name])}

    def best(role: Role) -> list[str]:
        found = [(rank, name) for rank, name in ranked.get(role, []) if name not in scored or scored == worded]
        return [name for rank, name in found if rank == min(found)[0]]

    def first(role: Role) -> str | None:
        return next(iter(best(role)), None)

    gold, labels = best("gold"), best("label")
    models = [name for name in free if name not in table.roles and _names_a_model(name, table.columns[name])]
    vague = {name for role in ("gold", "predicted") for rank, name in ranked.get(role, []) if rank > 0}
    predicted = [name for name in best("predicted") if name not in vague or not models]
    rivals = (
        gold + labels if gold and gold[0] in vague and labels and role_of(labels[0]) == ("label", 0) else gold or labels
    )
    return Roles(
        first("id"),
        None if table.texts else first("text"),
        first("split"),
        first("annotator"),
        first("gold"),
        first("label"),
        tuple(name for name in free if name in predicted or name in models),
        tuple(best("score")),
        tuple(rivals) if len(rivals) > 1 else (),
    )


def _fits(column: cells.Column, role: Role, rank: int) -> bool:
    """Vague names count only if the cells agree."""
    if role in ("gold", "label", "score") or (role == "predicted" and rank == 0):
        return True
    given = cells.sample(column)
    if role == "id":
        if cells.is_list(column) or _are_class_scores(given):
            return False
        return rank < 3 or len(set(given)) * 2 > len(given)
    if role == "split" and rank > 0:
        return all(split_of(cell) for cell in set(given) if cell.strip()) and any(given)
    if role == "text" and rank > 0 and holds_flags(column):
        return False
    return not cells.are_scores(given)


def _are_class_scores(given: list[str]) -> bool:
    """A class may be called `id`, as Indonesian is. Ids such as 1.1 and 1.2 do not go below 1."""
    return cells.are_scores(given) and any(_BELOW_ONE.match(cell) and cells.is_fraction(cell) for cell in given)


def _names_a_model(name: str, column: cells.Column) -> bool:
    model = subject_of(name, "predicted")
    return bool(
        model and model.lower() not in _NO_MODELS and not subject_of(name, "score") and not holds_scores(column)
    )


def _by_content(table: Table, free: list[str], reading: Reading, asked: Roles) -> Roles:
    """Without a header: `label⇥text`, `text⇥label`, `id⇥label`, a label alone, or scores."""
    given = {name: [cell.strip() for cell in cells.sample(table.columns[name]) if cell.strip()] for name in free}
    numeric = [name for name in free if all(map(cells.is_number, given[name]))]
    scores = [name for name in free if holds_scores(table.columns[name])]
    if len(free) == 1 and not asked.taken:
        return Roles(label=free[0])  # or scores, if the corpus has no such classes
    one_each = len(free) == len(reading.classes) and all(holds_flags(table.columns[name]) for name in free)
    typed = all(cells.is_float(table.columns[name]) for name in free)
    score_then_label = len(free) == 2 and len(scores) == 1
    if numeric == free and (one_each or typed or (scores and scores[0] == free[0] and not score_then_label)):
        return Roles(score=tuple(free))
    if len(scores) > 1:  # a column of a matrix may be all zeros
        scores = [name for name in numeric if name in scores or free.index(name) > free.index(scores[0])] or scores
        scores = free if len(free) == len(reading.classes) and numeric == free else scores
    elif scores and len(free) == 2 and any(name not in numeric and _are_texts(given[name]) for name in free):
        scores = []  # codes such as 1.1
    rest = [name for name in free if name not in scores]

    def variety(name: str) -> float:
        return len(set(given[name])) / max(len(given[name]), 1)

    lone_id = bool(scores) and len(rest) == 1 and variety(rest[0]) == 1 and _are_ids(given[rest[0]])
    label = None if lone_id or asked.gold or asked.predicted else _likely_label(rest, given, variety)
    rest = [name for name in rest if name != label]
    id_column = next((name for name in rest if _are_ids(given[name]) and variety(name) > 0.9), None)
    rest = [name for name in rest if name != id_column]
    # Beside the label, a second column of few and short values could be the label just as well.
    rivals = [name for name in rest if variety(name) < 0.7 and not _are_texts(given[name])]
    texts = [name for name in rest if name not in rivals]
    text = max(texts, key=lambda name: sum(map(len, given[name])), default=None)
    return Roles(id_column, text, label=label, score=tuple(scores), rivals=(label, *rivals) if label and rivals else ())


def _likely_label(names: list[str], given: dict[str, list[str]], variety: Callable[[str], float]) -> str | None:
    """The column that repeats most. A few rows show too little of that, and then it is the shortest."""
    if len(names) > 1 and variety(names[0]) == 1 and _are_ids(given[names[0]]):
        others = [name for name in names[1:] if variety(name) < 1 or not _are_texts(given[name])]
        names = others or names
    if all(len(given[name]) < 10 for name in names):
        names = [name for name in names if not _are_texts(given[name])] or names
    return min(names, key=lambda name: (variety(name), len("".join(given[name]).encode())), default=None)


def _are_ids(given: list[str]) -> bool:
    return bool(given) and all(map(_ID.fullmatch, given))


def _are_texts(given: list[str]) -> bool:
    long = sum(" " in cell if cell.isascii() else len(cell) > 5 for cell in given)
    return long * 2 > len(given)
