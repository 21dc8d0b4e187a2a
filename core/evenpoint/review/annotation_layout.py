"""Where a file keeps its annotations: a column per annotator, a row per annotation, or one annotator's labels."""

import re
from dataclasses import dataclass

import numpy as np

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.base.spelling import folded
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, is_unnamed, plain, role_named
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_scores

_PERSON = re.compile(r"annotator|rater|coder|labell?er|worker|judge|reviewer|expert|标注|標註|评分者|专家")
_WHO = re.compile(r"user(?:id|name)?|judge|reviewer|author|who|completedby|姓名|用户")
_DOCUMENT = re.compile(r"(?:item|subject|unit|task|case|sample)(?:id)?|样本|条目")
# Columns that hold labels or small numbers too, but are no one's own annotation.
_NO_VOTE = re.compile(
    r"majority|consensus|final|adjudicat|agree|gold|truth|predict|confidence|comment|note|time$|date$|batch|fold|round"
    r"|多数|最终|一致|仲裁|真实|预测|置信|备注|时间|日期|批次"
)


@dataclass(frozen=True)
class Layout:
    labels: tuple[str, ...]  # columns; where there are several, each is an annotator's
    annotator: str | None = None  # the column that says whose each row is
    left_out: tuple[str, ...] = ()


def layout_of(file: RoleTable, alone: bool) -> Layout:
    """The columns in the reading's `predicted` are taken as annotators, whatever their names."""
    roles, columns = file.roles, file.table.columns
    if asked := [name for wanted in file.reading.predicted if (name := find_column(wanted, columns))]:
        return Layout(tuple(dict.fromkeys(asked)))
    known = {roles.id, file.text_column, roles.split, roles.annotator, *file.reading.ignored}
    free = [name for name in columns if name not in known]
    label = roles.gold if file.reading.gold else roles.label or roles.gold or next(iter(roles.predicted), None)
    who = roles.annotator or next((name for name in free if _WHO.fullmatch(plain(name))), None)
    if len(rest := [name for name in free if name != who and not _DOCUMENT.fullmatch(plain(name))]) == 1:
        label = label or rest[0]
    if label and who:
        return Layout((label,), who)
    if label and not alone and not (roles.rivals and not file.reading.gold):
        return Layout((label,))
    return _side_by_side(file, [*filter(None, [roles.annotator]), *free])


def _side_by_side(file: RoleTable, free: list[str]) -> Layout:
    """Annotators' columns are known by holding the same labels."""
    names = [name for name in file.table.columns if name in free and not holds_scores(file.table.columns[name])]
    if not all(map(is_unnamed, file.table.columns)):
        names = [name for name in names if not is_unnamed(name)]
    for likelier in (_may_be_votes, lambda name: _PERSON.search(plain(name))):
        if len(found := list(filter(likelier, names))) > 1:
            names = found
    counted = {name: _counted(file, name) for name in names}
    groups: list[list[str]] = []
    for name in names:
        joined = [group for group in groups if any(_overlap(counted[name], counted[other]) for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(other for group in joined for other in group), name])
    groups = [group for group in groups if len(group) > 1]
    # A column that says who annotated makes the rows the annotators', and then the columns are not.
    if len(groups) != 1 or file.roles.annotator not in (None, *groups[0]):
        cause = _("{file}: it is not clear which columns hold the annotators' labels. It has {columns}.")
        shown = cells.quoted(file.table.columns)
        raise Refusal(
            cause.format(file=file.path, columns=shown),
            _("Name each annotator's column with --annotator, or give a file per annotator."),
            Question("predicted", file.path, tuple(file.table.columns)),
        )
    chosen = tuple(name for name in names if name in groups[0])
    left_out = tuple(name for name in free if name not in chosen and not is_unnamed(name))
    return Layout(chosen, left_out=left_out)


def _may_be_votes(name: str) -> bool:
    return not _NO_VOTE.search(plain(name)) and not _DOCUMENT.fullmatch(plain(name))


def _counted(file: RoleTable, name: str) -> dict[str, int]:
    """How often each of a column's commonest cells occurs; under "", all the other filled cells."""
    different, codes = cells.distinct(file.table.columns[name])
    counts, found = np.bincount(codes, minlength=len(different)), dict[str, int]()
    for code in np.argsort(-counts)[:5000].tolist():
        key = folded(different[code].as_py())
        found[key] = found.get(key, 0) + int(counts[code])
    found[""] = len(codes) - sum(found.values())
    return found


def _overlap(one: dict[str, int], other: dict[str, int]) -> bool:
    shared = (one.keys() & other.keys()) - {""}
    (few, few_shared), (many, many_shared) = sorted(
        (sum(counts.values()), sum(counts[key] for key in shared)) for counts in (one, other)
    )
    # Someone who labelled only a few documents may have used only the rare classes.
    return few_shared * 3 > few and (many_shared * 3 > many or few * 2 < many)


def document_columns(file: RoleTable, layout: Layout) -> list[str]:
    """With a row per annotation, the columns besides the id and the text that could tell the documents apart."""
    rest = [name for name in file.table.columns if name not in (*file.roles.taken, *layout.labels, layout.annotator)]
    named = [name for name in rest if role_named(name) == "id" or _DOCUMENT.fullmatch(plain(name))]
    return named or (rest if len(rest) == 1 and not file.roles.id and not file.texts else [])
