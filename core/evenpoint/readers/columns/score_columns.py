"""Which columns hold scores, of which class and for which model. They are matched by name, never by position."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.spelling import index_in
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import coded_classes
from evenpoint.readers.columns.names import is_known, is_unnamed, plain, role_named, subject_of, without_copy_mark
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_flags, holds_lists, holds_scores
from evenpoint.readers.table import Role

_GAPS = re.compile(r"[\s_.:：\-]+")
_SUMMARIES = {"max", "min", "mean", "avg", "sum", "total", "diff", "gap", "delta", "entropy", "top", "top1", "top2"}
_SUMMARIES |= {"best", "std", "gold", "label", "pred", "predicted", "correct", "threshold", "rank"}

_NEGATIVE = re.compile(r"(?i)neg|negative|no|false|ham|(?:not|non)[_ -].+|负|负面|否")  # never a model's name

Form = tuple[str, str]  # what stands before and after the class in a column's name
_BARE: Form = ("", "")


@dataclass
class ScoreColumns:
    """The columns that hold one model's scores."""

    by_class: dict[str, str] = field(default_factory=dict)  # class, as spelled → column
    flags: dict[str, str] = field(default_factory=dict)  # the same, for predictions written as 0 and 1
    lone: str | None = None  # a score that names no class

    @property
    def columns(self) -> set[str]:
        return {*self.by_class.values(), *self.flags.values(), *([self.lone] if self.lone else [])}


def model_name(column: str) -> str:
    return subject_of(column, "predicted") or subject_of(column, "score") or column


def score_columns(
    file: RoleTable,
    is_class: Callable[[str], bool],
    predicted: Collection[str],
    used: Collection[str],
    two_classes: bool,
) -> dict[str, ScoreColumns]:
    """By the model's name, which is empty where the columns name none. `predicted` are the columns of labels."""
    roles, table = file.roles, file.table
    if is_matrix(file):
        return {"": ScoreColumns(dict(zip(_matrix_classes(file), roles.score, strict=True)))}
    chosen = [name for name in roles.score if any(plain(name) == plain(asked) for asked in file.reading.score)]
    taken = {*roles.taken.difference(roles.score, roles.predicted), *predicted, *used, *file.reading.ignored}
    free = chosen or [name for name in table.columns if name not in taken and not holds_lists(table.columns[name])]
    models = {model_name(name).lower() for name in predicted}
    forms = _group_by_form(file, free, is_class, models)

    found: dict[str, ScoreColumns] = {}
    for form, columns in sorted(forms.items(), key=lambda item: (-len(item[1]), item[0] == _BARE)):
        model = found.setdefault(_model_in(form), ScoreColumns())
        predicts = {"predicted", "score"}.intersection(_words(form).values()) == {"predicted"}
        hard = predicts and all(holds_flags(table.columns[name]) for name in columns.values())
        if hard and not model.flags:
            model.flags = columns
        elif not hard and not model.by_class:
            model.by_class = columns
    rest = [name for name in free if not any(name in columns.values() for columns in forms.values())]
    if chosen:
        found |= {model_name(name) if len(chosen) > 1 else "": ScoreColumns(lone=name) for name in rest}
    else:
        found = _with_lone_scores(file, found, rest, models, two_classes)
    order = {name: at for at, name in enumerate(dict.fromkeys([*roles.score, *table.columns]))}
    return dict(sorted(found.items(), key=lambda item: min(order[name] for name in item[1].columns)))


def is_matrix(file: RoleTable) -> bool:
    """Several columns of scores without a header, unless the user has picked each as a model."""
    columns, reading = file.roles.score, file.reading
    return len(columns) > 1 and all(map(is_unnamed, columns)) and (not reading.score or bool(reading.classes))


def _matrix_classes(file: RoleTable) -> tuple[str, ...]:
    classes, width = tuple(coded_classes(file.reading.classes).values()), len(file.roles.score)
    if len(classes) == width == len(set(classes)) and all(classes):
        return classes
    cause = _("{file} has {width:,} columns of scores, and nothing says which class each belongs to.")
    if classes and all(classes):
        cause = _("{file} has {width:,} columns of scores, but the class list names {count:,} classes.")
    cause = cause.format(file=file.path, width=width, count=len(set(classes)))
    raise Refusal(cause, _("Name them in order with --classes."), Question("classes", file.path, file.roles.score))


def _class_candidates(name: str) -> Iterator[tuple[str, Form]]:
    """The parts of a name that could be a class, the likeliest first."""
    yield name, _BARE
    if subject := subject_of(name, "score") or subject_of(name, "predicted"):
        start = 0 if name.startswith(subject) and not name.endswith(subject) else name.rindex(subject)
        yield subject, (name[:start].lower(), name[start + len(subject) :].lower())
    gaps = list(_GAPS.finditer(name))[:12]
    for gap in gaps:
        yield name[gap.end() :], (name[: gap.end()].lower(), "")
    for gap in reversed(gaps):
        yield name[: gap.start()], ("", name[gap.start() :].lower())


def _with_signs(label: str, form: Form, names: Collection[str]) -> Iterator[tuple[str, Form]]:
    """First with the signs that the gap can spare: `A-` in `A-_score`, and `-1` in `p-1` where there is a `p1` too."""
    before, after = form
    lead, trail = (re.match(r"(?:[_.-](?=[\s_.:-]))*", side).end() for side in (before[::-1], after))  # type: ignore[union-attr]
    start = len(before) - (lead or (before.endswith("-") and (before[:-1] + label + after).lower() in names))
    yield before[start:] + label + after[:trail], (before[:start], after[trail:])
    yield label, form


def _words(form: Form) -> dict[str, Role | None]:
    """Each with the role that it names."""
    return {word: role_named(word) for word in re.split(r"[\W_]+", " ".join(form)) if word}


def _model_in(form: Form) -> str:
    return "_".join(word for word, role in _words(form).items() if not role and word not in ("pr", "of", "is"))


def _group_by_form(
    file: RoleTable, free: list[str], is_class: Callable[[str], bool], models: set[str]
) -> dict[Form, dict[str, str]]:
    """The columns that name a class, grouped by the way in which they do."""
    forms: dict[Form, dict[str, str]] = {}
    names = {name.lower() for name in free}
    for name in free:
        candidates = () if is_unnamed(name) else _class_candidates(without_copy_mark(name))
        readings = (reading for label, form in candidates for reading in _with_signs(label, form, names))
        if match := next(((label, form) for label, form in readings if label and is_class(label)), None):
            if match[0] in forms.setdefault(match[1], {}) and _holds_numbers(file, name):
                cause = _("{file} has two columns of scores for “{label}”.")
                raise Refusal(cause.format(file=file.path, label=match[0]))
            forms[match[1]].setdefault(match[0], name)
    plainly = any(not _model_in(form) for form in forms)

    def counts(form: Form, columns: dict[str, str]) -> bool:
        worded = "score" in (roles := _words(form).values()) or "predicted" in roles
        if "gold" in roles or not (worded or any(_holds_numbers(file, name) for name in columns.values())):
            return False
        if not _model_in(form) or _model_in(form) in models:
            return worded or form == _BARE or len(columns) > 1
        scored = any(holds_scores(file.table.columns[name]) for name in columns.values())
        return (worded and not plainly) or (len(columns) > 1 and (worded or (scored and not plainly)))

    forms = {form: columns for form, columns in forms.items() if counts(form, columns)}
    rest = [name for name in free if not any(name in columns.values() for columns in forms.values())]
    for form, columns in sorted(forms.items(), key=lambda item: -len("".join(item[0]))):
        others = _other_classes(file, form, columns, rest, bool(models))
        columns.update(others)
        rest = [name for name in rest if name not in others.values()]
    return forms


def _other_classes(
    file: RoleTable, form: Form, columns: dict[str, str], rest: list[str], labelled: bool
) -> dict[str, str]:
    """Columns of the same form for classes that have no documents."""
    before, after = form
    alike = {
        label: name
        for name in rest
        if name.lower().startswith(before) and name.lower().endswith(after) and not is_unnamed(name)
        if (label := name[len(before) : len(name) - len(after)].strip()) and _holds_numbers(file, name)
        if form != _BARE or index_in(label) is not None or holds_scores(file.table.columns[name])
    }
    has_a_role = is_known if form == _BARE else role_named
    others = {label: name for label, name in alike.items() if label.lower() not in _SUMMARIES and not has_a_role(name)}
    # The probabilities of all the classes sum to 1.
    for more in (others, alike, {}, *({label: name} for label, name in others.items() if form == _BARE)):
        if _sum_to_one(file, [*columns.values(), *more.values()]):
            return more
    if form != _BARE or all(index_in(label) is not None for label in others):
        return others
    if labelled or len(columns) < 2 or file.reading.classes or file.reading.score:
        return {}
    # The top score is about to become the prediction, so a column too many or too few would change it.
    cause = _("{file}: {columns} could be the scores of classes that have no documents, or something else.")
    cause = cause.format(file=file.path, columns=cells.quoted(others.values()))
    raise Refusal(cause, _("Name all the classes with --classes."), Question("score", file.path, (*others.values(),)))


def _with_lone_scores(
    file: RoleTable, found: dict[str, ScoreColumns], rest: list[str], models: set[str], two_classes: bool
) -> dict[str, ScoreColumns]:
    named = {
        subject: name
        for name in rest
        if (subject := subject_of(name, "score") or subject_of(name, "predicted") or name)
        if subject != name or index_in(name) is not None
        if subject.lower() not in _SUMMARIES and holds_scores(file.table.columns[name])
    }
    for subject in list(named):  # `score_bert` or `pred_bert_score`, beside `pred_bert`
        rest_of_name = re.split(r"[\W_]+(?=[^\W_]+$)", named[subject])[0] if is_known(named[subject]) else ""
        if model := next((one for one in (subject.lower(), model_name(rest_of_name).lower()) if one in models), None):
            found.setdefault(model, ScoreColumns(lone=named.pop(subject)))
    if found or file.table.scores:
        return found
    indexed = all(index_in(subject) is not None or _NEGATIVE.fullmatch(subject) for subject in named)
    if named and not (models and file.reading.predicted) and (indexed or _sum_to_one(file, named.values())):
        return {"": ScoreColumns(named)}  # classes by other names, which the user will be asked about
    shares = [name for name in rest if not is_known(name) and holds_scores(file.table.columns[name])]
    if not models and _sum_to_one(file, shares):  # such as `net_class0` and `net_class1`
        indices = {re.sub(r".*\D", "", name): name for name in shares}
        numbered = len(indices) == len(shares) and all(indices)
        return {"": ScoreColumns(indices if numbered else {name: name for name in shares})}
    lone = [name for name in file.roles.score if name in rest and (not models or _holds_numbers(file, name))]
    if lone:
        return {"": ScoreColumns(lone=min(lone, key=lambda name: "prob" not in name.lower()))}
    if models or not named:
        return {}
    each = {subject: ScoreColumns(lone=name) for subject, name in named.items()}
    return each if two_classes else {"": ScoreColumns(named)}


def _holds_numbers(file: RoleTable, name: str) -> bool:
    column = file.table.columns[name]
    given = [cell for cell in cells.sample(column, 40) if cell.strip()]
    return cells.is_float(column) or sum(map(cells.is_number, given)) * 2 >= len(given) or holds_flags(column)


def _sum_to_one(file: RoleTable, names: Collection[str]) -> bool:
    """Whether the first rows sum to 1, as the probabilities of all the classes do."""
    head = [cells.parsed(cells.strings(file.table.columns[name].slice(0, 50))) for name in names]
    sums = np.nan_to_num(head, posinf=9, neginf=9).clip(-9, 9).sum(axis=0)
    return len(names) > 1 and bool(np.all(np.abs(sums - 1) < 0.021))
