"""Where a file keeps its annotations, and the layouts that have a row per document."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.spelling import folded, tidied
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import is_unnamed, plain
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.columns.roles import holds_scores
from evenpoint.readers.table import Role
from evenpoint.review.annotation_labels import is_not_rated

PERSON = r"annotator|rater|coder|labell?er|worker|judge|reviewer|expert|标注|標註|评分者|专家"
DOCUMENT = re.compile(r"(?:assignment)?(?:item|subject|unit|task|case|sample|hit|instance)(?:id)?|inputhash|样本|条目")
# Columns and sheets that hold labels or small numbers too, but are no one's own annotation.
NO_VOTE = re.compile(
    r"majority|maj$|consensus|final|adjudicat|agree|gold|truth|predict|confidence|comment|note|time$|date$|batch|fold"
    r"|round|total|^sum|^mean|average|合计|平均|多数|最终|一致|仲裁|真实|预测|置信|备注|时间|日期|批次|汇总"
)
_MOST_COUNTS = 100  # columns that are tried as counts of votes
_LEAST_ROWS = 10  # in fewer, columns add up or pair off by chance


@dataclass(frozen=True, eq=False)
class VoteTable:
    """The rows of one file or sheet, and the columns in it that hold the annotations."""

    file: RoleTable
    labels: tuple[str, ...]  # where there are several, each is an annotator's
    annotator: str | None = None  # the column that says whose each row is
    anonymous: bool = False  # a row per annotation, and nothing says whose
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.file)

    @cached_property
    def people(self) -> "pd.Series[str] | None":
        """Whose each row is, where a column says so."""
        if not self.annotator:
            return None
        different, codes = cells.distinct(self.file.table.columns[self.annotator])
        spellings = Vocabulary()
        person = spellings.learn([tidied(cell) for cell in different.to_pylist()], np.bincount(codes).tolist())[codes]
        return pd.Series(pa.array([*spellings.names, ""]).take(person % (len(spellings.names) + 1)), dtype="str")

    @cached_property
    def ids(self) -> "pd.Series[str] | None":
        file = self.file
        if file.ids is None or not file.table.ordered:  # in class folders an id holds the label
            return None
        ids = pd.Series(file.ids, dtype="str")
        if len(empty := np.flatnonzero(ids == "")):
            raise self.empty_cell(int(empty[0]), file.roles.id)
        if file.splits is not None and ids.groupby(file.splits.codes).nunique().sum() > ids.nunique():
            return pd.Series(file.splits, dtype="str").fillna("") + "/" + ids  # unique only within a split
        return ids

    @cached_property
    def texts(self) -> "pd.Series[str] | None":
        return pd.Series(self.file.texts.whole(), dtype="str") if self.file.texts else None

    def empty_cell(self, row: int, column: str | None) -> Refusal:
        cause = _("{place}: the column “{column}” is empty.")
        return Refusal(cause.format(place=self.file.table.place(row), column=column))

    @property
    def row_roles(self) -> tuple[str, ...]:
        document = self.file.roles.id or self.file.text_column or ""
        return (self.annotator, document, self.labels[0]) if self.annotator else ()


def free_columns(file: RoleTable) -> list[str]:
    """Those that are not the id, the text or the split."""
    known = {file.roles.id, file.text_column, file.roles.split, *file.reading.ignored}
    return [name for name in file.table.columns if name not in known]


def ignore_columns(file: RoleTable, names: Iterable[str]) -> RoleTable:
    return RoleTable(file.table, replace(file.reading, ignored=(*file.reading.ignored, *names)))


def label_column(file: RoleTable) -> str | None:
    """The column of labels, where one person's are expected."""
    roles = file.roles
    if file.reading.gold or roles.rivals:
        return roles.gold if file.reading.gold else None
    rest = [name for name in free_columns(file) if name != roles.annotator and not DOCUMENT.fullmatch(plain(name))]
    rest = rest if len(rest) == 1 else list(filter(_may_be_votes, rest))
    return roles.label or roles.gold or next(iter(roles.predicted), None) or (rest[0] if len(rest) == 1 else None)


def ask_for(option: str, file: RoleTable, cause: str, remedy: str, **facts: str) -> Refusal:
    """A refusal that one of the file's columns would settle. `cause` may mention the `file` and its `columns`."""
    columns = tuple(file.table.columns)
    cause = cause.format(file=file.path, columns=cells.quoted(columns), **facts)
    return Refusal(cause, remedy, Question(option, file.path, columns))


def ask_for_columns(file: RoleTable) -> Refusal:
    cause = _("{file}: it is not clear which columns hold the annotators' labels. It has {columns}.")
    remedy = _(
        "With a column per annotator, name each with --annotator. With a row per annotation, name the column of "
        "annotators with --annotator, that of documents with --id and that of labels with --gold."
    )
    return ask_for("predicted", file, cause, remedy)


def read_one_annotator(file: RoleTable) -> VoteTable | None:
    """One of several files. A column of labels that was handed out with it must not pass for the annotator's own."""
    if not (label := label_column(file)):
        return None
    certain = file.reading.gold or label in file.table.roles
    others = [name for name in free_columns(file) if name != label and _may_be_votes(name) and not certain]
    if rivals := [name for name in others if _overlap(_count_labels(file, name), _count_labels(file, label))]:
        cause = _("{file}: any of the columns {columns} could hold this annotator's labels.")
        raise Refusal(
            cause.format(file=file.path, columns=cells.quoted([label, *rivals])),
            _("Name it with --gold, or name each annotator's column with --annotator."),
            Question("predicted", file.path, (label, *rivals)),
        )
    return VoteTable(file, (label,))


def read_row_per_document(file: RoleTable, ordered: bool) -> VoteTable:
    """Columns of annotators, else of votes that nobody signed."""
    if counts := _find_vote_counts(file):
        with suppress(Refusal):  # the counts may only sum up the annotators' columns
            return _read_annotator_columns(ignore_columns(file, _whole_numbers(file)), ordered)
        return _read_vote_counts(file, counts)
    return _read_vote_lists(file) or _read_name_label_pairs(file) or _read_annotator_columns(file, ordered)


def _read_annotator_columns(file: RoleTable, ordered: bool) -> VoteTable:
    """A column per annotator. They are known by holding the same labels."""
    columns = file.table.columns
    # Without a header, a column of labels may have been taken for the ids.
    guessed = all(map(is_unnamed, columns)) and not file.reading.named_columns and not file.table.roles
    free = [name for name in columns if name not in file.reading.ignored] if guessed else free_columns(file)
    names = [name for name in free if ordered or not holds_scores(columns[name])]
    if not all(map(is_unnamed, columns)):
        names = [name for name in names if not is_unnamed(name)]
    for likelier in (_may_be_votes, lambda name: re.search(PERSON, plain(name))):
        if len(found := list(filter(likelier, names))) > 1:
            names = found
    counted = {name: _count_labels(file, name) for name in names}

    def alike(one: str, other: str) -> bool:
        stems = {re.sub("[0-9]+", "", name) for name in (one, other)}
        return _overlap(counted[one], counted[other]) or (len(stems) == 1 and bool(re.search(PERSON, plain(one))))

    groups: list[list[str]] = []
    for name in names:
        joined = [group for group in groups if any(alike(name, other) for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(other for group in joined for other in group), name])
    groups = [group for group in groups if len(group) > 1]
    # A column that says who annotated makes the rows the annotators', and then the columns are not.
    if len(groups) != 1 or file.roles.annotator not in (None, *groups[0]) or _is_keyed_by_two(file):
        raise ask_for_columns(file)
    chosen = tuple(name for name in names if name in groups[0])
    if guessed:
        roles: dict[str | None, Role] = {file.roles.id: "id", file.text_column: "text"}
        fixed = {name: role for name, role in roles.items() if name and name not in chosen}
        file = RoleTable(replace(file.table, roles=fixed | {chosen[0]: "label"}), file.reading)
    if not (left_out := [name for name in free if name not in chosen and not is_unnamed(name)]):
        return VoteTable(file, chosen)
    text = _("In {file}, the annotators are {annotators}. These columns are not counted: {others}.")
    text = text.format(file=file.path.name, annotators=join_names(chosen), others=join_names(left_out))
    return VoteTable(file, chosen, findings=(Finding("columns-left-out", text, "info"),))


def _may_be_votes(name: str) -> bool:
    return not NO_VOTE.search(plain(name)) and not DOCUMENT.fullmatch(plain(name))


def _count_labels(file: RoleTable, name: str) -> dict[str, int]:
    """How often each of a column's commonest labels occurs; under "", all the other labels."""
    different, codes = cells.distinct(file.table.columns[name])
    counts, found, blank = np.bincount(codes, minlength=len(different)), dict[str, int](), 0
    for code in np.argsort(-counts)[:5000].tolist():
        if not (key := folded(different[code].as_py())) or is_not_rated(key):
            blank += int(counts[code])
        else:
            found[key] = found.get(key, 0) + int(counts[code])
    return found | {"": len(codes) - blank - sum(found.values())}


def _overlap(one: dict[str, int], other: dict[str, int]) -> bool:
    shared = (one.keys() & other.keys()) - {""}
    (few, few_shared), (many, many_shared) = sorted(
        (sum(counts.values()), sum(counts[key] for key in shared)) for counts in (one, other)
    )
    # Someone who labelled only a few documents may have used only the rare classes.
    return few_shared * 3 > few and (many_shared * 3 > many or few * 2 < many)


def _is_keyed_by_two(file: RoleTable) -> bool:
    """Whether, without a header, two columns repeat but never together, as numbered annotators and documents do."""
    if len(file) < 3 * _LEAST_ROWS or len(file.table.columns) > 4 or not all(map(is_unnamed, file.table.columns)):
        return False
    coded = [cells.distinct(column) for column in file.table.columns.values()]
    repeating = [codes for different, codes in coded if len(different) < 0.6 * len(file)]
    return any(len(np.unique(pair_keys(*two))) > 0.95 * len(file) for two in combinations(repeating, 2))


def _read_vote_counts(file: RoleTable, counts: dict[str, Ints]) -> VoteTable:
    per_cell = np.column_stack(list(counts.values())).ravel()
    limits.DOCUMENTS.check(int(per_cell.sum()), file.path)
    rows, codes = np.divmod(np.repeat(np.arange(len(per_cell)), per_cell), len(counts))
    text = _("In {file}, these columns count the votes for a class each: {columns}.")
    finding = Finding("vote-counts", text.format(file=file.path.name, columns=join_names(list(counts))), "info")
    return replace(_row_per_vote(file, rows, pa.array(list(counts)).take(codes)), findings=(finding,))


def _read_vote_lists(file: RoleTable) -> VoteTable | None:
    """One column lists each document's votes."""
    lists = [name for name, column in file.table.columns.items() if cells.is_list(column)]
    if len(lists) != 1 or not re.search(f"{PERSON}|votes|annotations", plain(lists[0])):
        return None
    votes = cells.chunked(file.table.columns[lists[0]]).combine_chunks()
    return _row_per_vote(file, pc.list_parent_indices(votes).to_numpy(), pc.list_flatten(votes))


def _read_name_label_pairs(file: RoleTable) -> VoteTable | None:
    """Such as `annotator_1, label_1, annotator_2, label_2`. Unlike labels, two names in one row are never the same."""
    by_stem: dict[str, dict[str, str]] = {}
    for name in filter(_may_be_votes, free_columns(file)):
        if number := re.search("[0-9]+", name):
            by_stem.setdefault(name.replace(number[0], "", 1), {})[number[0]] = name

    def signs(names: dict[str, str]) -> bool:
        one, other = (cells.trimmed(file.table.columns[name]) for name in list(names.values())[:2])
        return not pc.any(pc.and_(pc.equal(one, other), pc.not_equal(one, ""))).as_py()

    series = {stem: names for stem, names in by_stem.items() if len(names) > 1}
    people = next((names for stem, names in series.items() if re.search(PERSON, plain(stem)) and signs(names)), None)
    given = [names for names in series.values() if people and names is not people and names.keys() == people.keys()]
    if not (people and given):
        return None
    if len(given) > 1:
        raise ask_for_columns(file)

    def stacked(names: dict[str, str]) -> pa.ChunkedArray:
        return pa.chunked_array([part for n in people for part in cells.trimmed(file.table.columns[names[n]]).chunks])

    return _row_per_vote(file, np.tile(np.arange(len(file)), len(people)), stacked(given[0]), stacked(people))


def _find_vote_counts(file: RoleTable) -> dict[str, Ints]:
    """Neighbouring columns of whole numbers that add up to another column, or always to the same."""
    if len(file) < _LEAST_ROWS:
        return {}
    whole = _whole_numbers(file)
    names = [name for name in whole if whole[name].min() == 0 and not re.search(PERSON, plain(name))]
    for start, end in sorted(combinations(range(len(names) + 1), 2), key=lambda span: span[0] - span[1]):
        counts = {name: whole[name] for name in names[start:end]}
        if sum(column.any() for column in counts.values()) < 2:
            continue
        totals = [column for name, column in whole.items() if name not in counts]
        for sample in (slice(200), slice(None)):  # most spans fail within the first rows
            sums = np.sum([column[sample] for column in counts.values()], axis=0)
            if np.ptp(sums) and not any(np.array_equal(sums, total[sample]) for total in totals):
                break
        else:
            # Ratings beside their total rise and fall together. Counts take from each other.
            competing = sums.var() < sum(column.var() for column in counts.values())
            return counts if competing and sums.max() > 1 and sums.min() > 0 else {}
    return {}


def _whole_numbers(file: RoleTable) -> dict[str, Ints]:
    """The columns that hold a small whole number in every row."""
    found: dict[str, Ints] = {}
    for name in free_columns(file)[:_MOST_COUNTS]:
        different, codes = cells.distinct(file.table.columns[name])
        values = [folded(cell) for cell in different[:1000].to_pylist()]
        if len(values) == len(different) and all(re.fullmatch("[0-9]{1,6}", value) for value in values):
            found[name] = np.array(values, dtype=np.int64)[codes]
    return found


def _row_per_vote(file: RoleTable, rows: Ints, labels: cells.Column, people: cells.Column | None = None) -> VoteTable:
    """Each vote is on one of the file's `rows`, and still knows its line."""
    columns = {"id": (pa.array(np.arange(1, len(file) + 1)).cast(pa.string()) if file.ids is None else file.ids)}
    if file.text_column:
        columns["text"] = cells.strings(file.table.columns[file.text_column])
    columns = {name: column.take(rows) for name, column in columns.items()} | {"label": labels}
    columns |= {} if people is None else {"annotator": people}
    lines = None if file.table.lines is None else file.table.lines[rows]
    table = replace(file.table, columns=columns, lines=lines, roles={"id": "id", "text": "text", "label": "gold"})
    votes = RoleTable(table, Reading(classes=file.reading.classes))
    return VoteTable(votes, ("label",), None if people is None else "annotator", anonymous=people is None)
