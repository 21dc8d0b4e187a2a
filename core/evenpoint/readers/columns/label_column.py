"""A column of labels as they are written: one a cell, a list, or several with a separator."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base import limits
from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.base.spelling import folded, index_in, tidied
from evenpoint.data.labels import Labels
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.io.decoded import check_decoded
from evenpoint.readers.table import RawTable

SEPARATORS = "|;,，、#；"

_LONGEST = 4000  # characters in a cell of labels
_MOST_SETS = 5000  # different cells that are looked at for a separator
_YES, _NO = ("1", "1.0", "true", "yes", "y", "是"), ("0", "0.0", "false", "no", "n", "否")
_PAIR = re.compile(r"([\w.+-]+)=(.+)")
_BARE_LIST = re.compile(r"\s*\[([^][]*)\]\s*")
_ITEM = r"""(?:np\.\w+\()?(?:u?'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?[0-9]++(?:\.[0-9]*+)?)"""
_FLAG_ROW = re.compile(r"[01](?:(?:, ?| )[01]){2,}")
_ITEMS = re.compile(_ITEM)
_LIST = re.compile(rf"\s*(?:\[(?:\s*+{_ITEM}\)?\s*+,?)*+\s*\]|[({{](?:\s*+{_ITEM}\s*+,?)*+\s*[)}}]|set\(\))\s*")
_WRAPPER = re.compile(r"^(?:np\.\w+\()?u?")


@dataclass(frozen=True, eq=False)
class LabelColumn:
    """Each document's labels, still in the file's spellings."""

    spellings: list[str]
    labels: Labels  # codes into `spellings`
    separators: tuple[str, ...] = ()  # at which the cells were split
    whole: bool = False  # the format fixes what a label is, so no separator splits it
    sequences: bool = False  # its lists repeat their items, as tags of words or votes do

    @property
    def counts(self) -> Ints:
        return self.labels.per_class(len(self.spellings))

    def coded(self, vocabulary: Vocabulary) -> Labels:
        return self.labels.recoded(vocabulary.learn(self.spellings, self.counts.tolist()))

    def split(self, separator: str | None, known: Iterable[str] = (), usual: tuple[str, ...] = ()) -> "LabelColumn":
        """At the separator chosen, else at each that parts some cell into labels known on their own."""
        if self.whole and not separator:
            return self
        separators = (separator,) if separator else tuple({*usual, *self._separators(known)})
        if not separators:
            return self
        step()
        parts = pc.split_pattern_regex(column_of(self.spellings), "|".join(map(re.escape, separators)))
        filled = ~cells.is_blank(parts.flatten())
        different, codes = cells.distinct(cells.trimmed(parts.flatten().filter(filled)))
        owners = np.asarray(pc.list_parent_indices(parts))[filled]
        inner = Labels.from_pairs(len(parts), owners, codes).take(self.labels.codes)
        labels = Labels.from_pairs(self.labels.documents, self.labels.rows[inner.rows], inner.codes)
        return LabelColumn(different.to_pylist(), labels, separators, self.whole)

    def _separators(self, known: Iterable[str]) -> list[str]:
        present = [mark for mark in f"{SEPARATORS}\t" if any(mark in cell for cell in self.spellings)]
        names = {*self.spellings, *known} if present else set()

        def parts_a_cell(mark: str) -> bool:
            step()
            alone = {folded(name) for name in names if mark not in name}
            splits = (_parts(cell, mark) for cell in self.spellings if mark in cell)
            return any(len(parts) > 1 and all(folded(part) in alone for part in parts) for parts in splits)

        combined = (mark for mark in (*present, " ", "+", "/") if self._combines_labels(mark))
        long = re.findall(r"\|[a-zA-Z]{1,5}\|", " ".join(self.spellings[:_MOST_SETS]))[:1]  # such as `|sep|`
        return list(filter(parts_a_cell, present)) or list(filter(parts_a_cell, long)) or list(islice(combined, 1))

    def _combines_labels(self, mark: str) -> bool:
        """Where no label stands alone: some cells are two others joined, or a few parts make up many cells."""
        step()
        sets = {frozenset(_parts(cell, mark)) for cell in self.spellings[:_MOST_SETS]} - {frozenset()}
        alike = len(sizes := set(map(len, sets))) < 2 and (sizes <= {1, 2} or mark not in SEPARATORS)  # `Arts, Culture`
        if alike or (mark not in SEPARATORS and len(self.spellings) * 2 > self.labels.documents):
            return False
        uses = Counter(part for parts in sets for part in parts)
        mostly_differ = mark in SEPARATORS and len(self.spellings) * 2 > self.labels.documents >= 50
        if len(sets) >= 2 * len(uses) or (mostly_differ and uses.total() >= 1.5 * len(uses)):
            return True
        cells = set(self.spellings[:_MOST_SETS])
        cuts = ((cell[: at.start()], cell[at.end() :]) for cell in cells for at in re.finditer(re.escape(mark), cell))
        joined = sum(first.strip() in cells and second.strip() in cells for first, second in cuts)
        return joined >= (1 if mark in SEPARATORS else 3 + len(cells) // 10)


def _parts(cell: str, mark: str) -> list[str]:
    return [part.strip() for part in cell.split(mark) if part.strip()]


def with_gold_united(table: RawTable, listed: str | None) -> RawTable:
    """With the labels of the columns that `--gold a,b,c` lists in one. A column of yes and no is a class."""
    names = [find_column(name.strip(), table.columns) or "" for name in (listed or "").split(",")]
    if not listed or not all(names) or find_column(listed, table.columns):
        return table
    given = {name: cells.trimmed(table.columns[name]) for name in names}
    for name, column in given.items():
        if set(map(folded, pc.unique(column).to_pylist())) <= {"", *_YES, *_NO}:
            given[name] = pc.if_else(pc.is_in(pc.utf8_lower(column), pa.array(_YES)), name, "")
    united = pc.binary_join_element_wise(*(column.cast(pa.string()) for column in given.values()), "\n")
    others = {name: column for name, column in table.columns.items() if name not in given}
    return replace(table, columns=others | {listed: pc.split_pattern(united, "\n")})


def read_label_column(table: RawTable, name: str) -> LabelColumn:
    """A column's labels, with lists taken apart but not yet split at separators."""
    step()
    check_decoded(table, name)
    column = cells.unpacked(table.columns[name])
    if cells.is_list(column):
        written = _from_lists(cells.chunked(column).combine_chunks())
    else:
        if cells.is_float(column):  # a data frame's empty cell
            column = pc.if_else(pc.is_nan(column), None, column)
        different, codes = cells.distinct(column)
        if len(different) > limits.CLASSES.most:  # unless they are sets of labels
            sets = pc.sum(pc.match_substring_regex(different, rf"[{SEPARATORS}\[]")).as_py()
            limits.CLASSES.check(len(different) - sets, table.source.path)
        written = LabelColumn(different.to_pylist(), Labels.from_codes(codes), whole=name in table.roles)
    for code, spelling in enumerate(written.spellings):
        if len(spelling) > _LONGEST:
            cause = _("{place}: the column “{column}” holds “{value}”, which is too long for a label.")
            place = table.place(int(written.labels.members(code)[0]))
            raise Refusal(cause.format(place=place, column=name, value=cells.shortened(spelling)))
    lists = None if cells.is_list(column) else _parse_lists(written.spellings)
    return written if lists is None else _from_lists(column_of(lists).take(written.labels.codes))


def _from_lists(lists: pa.Array) -> LabelColumn:
    """Lists of 0 and 1 that have one length mark classes: as sets, `[0, 1]` and `[1, 0]` would say the same."""
    different, codes = cells.distinct(pc.list_flatten(lists))
    lengths, items = pc.list_value_length(lists).fill_null(0).to_numpy(), different.to_pylist()
    rows = np.repeat(np.arange(len(lists)), lengths)
    flags = [tidied(item.rstrip(".")) for item in items] if len(items) <= 4 else []
    if flags and set(flags) <= {"0", "1"} and lengths[lengths > 0].min() == (width := lengths.max()) > 1:
        hot = (np.array(flags) == "1")[codes]
        items, codes, rows = list(map(str, range(width))), np.flatnonzero(hot) % width, rows[hot]
    labels = Labels.from_pairs(len(lists), rows, codes)
    return LabelColumn(items, labels, whole=True, sequences=len(rows) > 1.5 * len(labels.rows))


def _parse_lists(given: list[str]) -> list[list[str]] | None:
    """Cells such as `["a", "b"]`, `['a' 'b']` and `[0, 1, 0]`. A label such as `[other]` or `(1)` is no list."""
    given = [f"[{cell}]" for cell in given] if all(map(_FLAG_ROW.fullmatch, given)) else given
    bracketed = [cell for cell in given if cell.lstrip().startswith(("[", "('", '("', "{'", '{"'))]
    lists = {cell: list(map(_unquoted, _ITEMS.findall(cell))) for cell in given if bracketed and _LIST.fullmatch(cell)}
    bare = {cell: _BARE_LIST.fullmatch(cell) for cell in given if bracketed and cell.strip()}
    if all(bare.values()) and any("," in cell and cell not in lists for cell in bare):  # as Java prints a list
        lists = {cell: lists.get(cell) or _parts(match[1], ",") for cell, match in bare.items() if match}
    return [lists.get(cell, [cell] * bool(cell.strip())) for cell in given] if lists.keys() & bracketed else None


def _unquoted(item: str) -> str:
    literal = _WRAPPER.sub("", item)
    if "\\" in literal:
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return str(json.loads(literal) if literal[0] == '"' else ast.literal_eval(literal))
    return literal[1:-1] if literal[0] in "'\"" else literal


def counts_from_one(spellings: Iterable[str], classes: int) -> bool:
    """Whether indices into a list of so many classes reach its length and never are 0."""
    indices = set(map(index_in, spellings))
    return classes in indices and 0 not in indices


def coded_classes(classes: tuple[str, ...], first: int = 0) -> dict[str, str]:
    """Code → name, from the user's class list: of `CODE=NAME` throughout, or else of names, counted from `first`."""
    pairs = [pair for item in classes if (pair := _PAIR.fullmatch(item))]
    if len(pairs) == len(classes):
        return {pair[1]: pair[2] for pair in pairs}
    return {str(index): name for index, name in enumerate(classes, first)}


def with_class_names(
    spellings: list[str], classes: tuple[str, ...], table: RawTable, gold: bool, beside: Sequence[str] = ()
) -> list[str]:
    """Codes named by the user's class list. `beside` are the corpus's labels, which may show where indices start."""
    if not classes:
        return spellings
    names = coded_classes(classes, first=counts_from_one([*spellings, *beside], len(classes)))
    codes = [spelling for spelling in spellings if index_in(spelling) is not None or tidied(spelling) in names]
    beyond = [spelling for spelling in codes if listed_name(spelling, names) is None]
    listed = {"", *map(folded, names.values())}
    all_listed = set(map(folded, spellings)) <= listed
    # Classes such as 1 to 5 stars, which the corpus writes the same way, are no indices.
    as_in_corpus = "0" not in listed and bool(corpus := set(map(folded, beside))) and corpus <= listed
    others = {tidied(spelling) for spelling in set(spellings).difference(codes)} - {""}
    if not codes or (all_listed and (gold or beyond or as_in_corpus or others)) or (gold and others - {"-1"}):
        return spellings
    if beyond:
        cause = _("{file} has the label {label}, but the class list names only {codes}.")
        cause = cause.format(file=table.source.path, label=beyond[0], codes=join_names(list(names)))
        remedy = _("Give every class with --classes, in order or as CODE=NAME.")
        raise Refusal(cause, remedy, Question("classes", table.source.path, tuple(codes)))
    return [listed_name(spelling, names) or spelling for spelling in spellings]


def listed_name(spelling: str, names: Mapping[str, str]) -> str | None:
    """What a class list beside the file calls a code or an index."""
    return names.get(tidied(spelling)) or names.get(str(index_in(spelling)))
