"""One prediction file against the corpus: on id, on text or by row."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Ints, positions_by_code
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.base.spelling import in_natural_order
from evenpoint.data.inputs import JOINS, Inputs
from evenpoint.data.texts import TextColumn
from evenpoint.joining.cross_checks import check_rows, check_texts
from evenpoint.joining.keys import UNKNOWN, Keys, are_distinct, as_paths_in, text_keys, without_prefix
from evenpoint.joining.runs import Repeats, Runs, find_own_runs, run_columns
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column, is_unnamed, plain
from evenpoint.readers.columns.role_table import RoleTable


@dataclass(frozen=True, eq=False)
class Match:
    """Which document each row of a prediction file answers."""

    on: Literal["id", "text", "row", "same file"]
    rows: Ints  # each file row's document, `UNKNOWN` where it is left out
    runs: Runs | None = None  # where documents come once in each


def in_splits(splits: pd.Categorical | None, names: tuple[str, ...], documents: int) -> Bools:
    """The documents of these splits, or all if none is named."""
    return np.asarray(splits.isin(names)) if names and splits is not None else np.ones(documents, dtype=bool)


def with_shared_run_names(matches: list[Match]) -> list[Match]:
    """Files with as many runs have the same runs, though one calls them 0 and 1 and another 42 and 43."""
    names = {match: in_natural_order(pc.unique(match.runs.names).to_pylist()) for match in matches if match.runs}
    first = next(iter(names.values()), [])

    def renamed(match: Match) -> Match:
        if not match.runs or len(own := names[match]) != len(first) or own == first:
            return match
        shared = pa.chunked_array([first]).take(pc.index_in(match.runs.names, pa.array(own)))
        return replace(match, runs=Runs(shared, match.runs.column))

    return list(map(renamed, matches))


def _split_names(file: RoleTable) -> pa.ChunkedArray | None:
    return None if file.splits is None else cells.strings(pa.array(file.splits))


def _groups(file: RoleTable, by: str | None) -> pa.ChunkedArray | None:
    column = file.column(by)
    return None if column is None else cells.trimmed(column)


class Matcher:
    """Finds the documents of one prediction file in the corpus, or refuses with a question."""

    def __init__(self, corpus: RoleTable, file: RoleTable, inputs: Inputs, own: Match) -> None:
        """`own` is how the rows of the corpus's file fall to its documents, which may come in several runs."""
        self.corpus, self.file, self.inputs, self.own = corpus, file, inputs, own
        self.everywhere = np.ones(len(corpus), dtype=bool)

    def match(self) -> Match:
        match = self._match()
        if self.inputs.join is None and match.on != "text":
            check = check_rows if match.on == "row" else check_texts
            if elsewhere := check(self.corpus, self.file, match.rows):
                raise self._ask_about_order(match.on, *elsewhere)
        return match

    def _match(self) -> Match:
        wanted = self.inputs.join
        if wanted in (None, "id") and (ids := self._ids()):
            self._check_id_column(*ids)
            return self._on_keys("id", *ids)
        if wanted in (None, "text") and (texts := self._texts()):
            return self._on_keys("text", *texts)
        if wanted in (None, "row"):
            return self._by_row()
        cause = _("{file} cannot be joined on id: it and the corpus do not both have a column of ids.")
        if wanted == "text":
            cause = _("{file} cannot be joined on text: it and the corpus do not both have a column of texts.")
        raise self.ask_for_join(cause.format(file=self.file.path), self.other_joins(wanted))

    def _check_id_column(self, ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> None:
        """Beside the user's `doc_id`, an annotation tool numbers its rows in `id`. A file's `id` may mean either."""
        own, namesake = self.corpus.roles.id, find_column(self.file.roles.id, self.corpus.table.columns)
        if self.corpus.reading.id or not own or not namesake or namesake == own:
            return
        other = cells.trimmed(self.corpus.table.columns[namesake])
        if not other.equals(ours) and _overlap(other, theirs):
            cause = _("The ids in {file} could be those of the corpus's column “{one}” or “{other}”.")
            raise Refusal(
                cause.format(file=self.file.path, one=own, other=namesake),
                _("Choose one with --id."),
                Question("id", self.corpus.path, (own, namesake)),
            )

    def other_joins(self, tried: str | None) -> tuple[str, ...]:
        """Those that this file allows."""
        ids, texts = self._ids(), self._texts()
        possible = {"id": ids and _overlap(*ids), "text": texts and _overlap(*texts), "row": self._fits_by_row()}
        return tuple(join for join in JOINS if possible[join] and join != tried)

    def _fits_by_row(self) -> bool:
        sizes = [len(self.corpus), *(pool.sum() for pool in self._pools().values())]
        return self.corpus.table.ordered and self.file.table.ordered and len(self.file) in sizes

    def ask_for_join(self, cause: str, joins: tuple[str, ...], otherwise: str = "") -> Refusal:
        ways = {
            "id": _("To join on id, use --join id."),
            "text": _("To join on text, use --join text."),
            "row": _("If the rows are in the corpus's order, use --join row."),
        }
        columns = _("If other columns hold the ids or texts, name them with --id or --text.")
        remedy = join_sentences([*(ways[join] for join in joins), columns, otherwise])
        return Refusal(cause, remedy, Question("join", self.file.path, joins))

    def _ask_about_order(self, on: str, column: str, row: int) -> Refusal:
        value = cells.shortened(cells.strings(self.file.table.columns[column].slice(row, 1))[0].as_py())
        cause = _(
            "{place}: “{value}” in the column “{column}” stands on another row of the corpus, "
            "so the rows are in another order."
        ).format(place=self.file.table.place(row), value=value, column=column)
        if on == "id":
            return self.ask_for_join(cause, ("text", "id"))
        option = "text" if " " in value or not value.isascii() else "id"
        remedy = _("Join on that column with --{option} {column}.").format(option=option, column=column)
        return Refusal(cause, remedy, Question(option, self.file.path, (column,)))

    def _ids(self) -> tuple[pa.ChunkedArray, pa.ChunkedArray] | None:
        ours, theirs = self.corpus.ids, self.file.ids
        if ours is None or theirs is None:
            # Without a header, a column of ids can pass for texts and the other way round.
            ours, theirs = _key_column(self.corpus), _key_column(self.file)
            guessed = any(is_unnamed(side.roles.id or side.roles.text or "") for side in (self.corpus, self.file))
            one_has_ids = self.corpus.ids is not None or self.file.ids is not None
            if not guessed or not one_has_ids or ours is None or theirs is None or not _overlap(ours, theirs):
                return None
        if not self.corpus.table.ordered or "/" in ours[0].as_py():
            theirs = as_paths_in(ours, theirs)
        if self.file.roles.id == "custom_id" and not _overlap(ours, theirs) and _overlap(ours, without_prefix(theirs)):
            theirs = without_prefix(theirs)
        numbered = [plain(side.roles.id or "") in ("index", "idx") for side in (self.corpus, self.file)]
        only_counts = numbered[0] != numbered[1] and not self.inputs.join and not _overlap(ours, theirs)
        return None if only_counts else (ours, theirs)

    def _texts(self) -> tuple[pa.ChunkedArray, pa.ChunkedArray] | None:
        alike = self.corpus.text_column if not is_unnamed(self.corpus.text_column or "") else None
        column = self.file.column(self.file.roles.text or alike)
        texts = self.file.table.texts or (None if column is None else TextColumn(cells.strings(column)))
        alone = len(self.file.table.columns) == 1 and not self.file.table.scores  # then they are answers
        if self.corpus.texts is None or texts is None or (alone and column is not None):
            return None
        ours, theirs = self.corpus.whole_texts, self.file.whole_texts
        if ours and theirs and len(self.corpus.text_columns) == len(self.file.text_columns) > 1:
            return text_keys(ours), text_keys(theirs)
        return text_keys(self.corpus.texts), text_keys(texts)

    def _on_keys(self, on: Literal["id", "text"], ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> Match:
        if on == "id" and ours.equals(theirs) and are_distinct(ours) and not cells.is_blank(ours).any():
            return Match(on, np.arange(len(ours)))
        keys = Keys.of(ours, theirs)
        if on == "id":
            keys = Keys(keys.corpus, np.where(cells.is_blank(theirs), UNKNOWN, keys.file))
        for mine, other in (
            (_split_names(self.corpus), _split_names(self.file)),
            (_groups(self.corpus, self.inputs.by), _groups(self.file, self.inputs.by)),
        ):
            if mine is not None and other is not None and keys.are_ambiguous(self.everywhere):
                keys = keys.within(Keys.of(mine, other))
        rows, runs = self._paired(on, keys), None
        if (again := (rows == UNKNOWN) & (keys.file != UNKNOWN)).any():
            documents = np.bincount(keys.file[rows != UNKNOWN], minlength=len(ours))
            repeats = Repeats(self.file, keys.file, documents[keys.file])
            if runs := repeats.as_runs(self.inputs.by):
                rows = rows.copy()
                for run in positions_by_code(runs.codes):
                    rows[run] = self._paired(on, Keys(keys.corpus, keys.file[run]))
            elif on == "id":
                raise repeats.refusal(again, self._fits_by_row())
        self._check_known(on, rows, theirs)
        return Match(on, rows, runs)

    def _paired(self, on: str, keys: Keys) -> Ints:
        """Where a key recurs across splits, the predictions are for the splits that they fit."""
        anywhere = keys.paired(self.everywhere)
        if not keys.are_ambiguous(self.everywhere) or np.array_equal(keys.corpus, keys.file):
            return anywhere
        pool = self._fitting_pool(keys, on, anywhere)
        if on == "id" and keys.are_ambiguous(pool):
            find_own_runs(self.corpus, None, ids_must_differ=True)  # refuses ids that recur within a split
            raise self._ask_for_split(tuple(filter(None, self._pools())))
        rows = keys.paired(pool)
        # Rows for splits that were not chosen are no strangers; they are left out later.
        elsewhere = keys.paired(~pool)
        return np.where(np.isin(keys.file, keys.corpus[pool]) if on == "id" else rows != UNKNOWN, rows, elsewhere)

    def _fitting_pool(self, keys: Keys, on: str, anywhere: Ints) -> Bools:
        if self.inputs.splits:
            return in_splits(self.corpus.splits, self.inputs.splits, len(self.corpus))
        found = len(np.unique(keys.file[keys.file != UNKNOWN])) if on == "id" else np.sum(anywhere != UNKNOWN)
        fitting = {name: pool for name, pool in self._pools().items() if np.sum(keys.paired(pool) != UNKNOWN) >= found}
        filled = {name: pool for name, pool in fitting.items() if pool.sum() == found}
        best = {name: pool for name, pool in (filled or fitting).items() if name is not None} or fitting
        if len(best) > 1:
            raise self._ask_for_split(tuple(filter(None, best)))
        return next(iter(best.values()), self.everywhere)

    def _pools(self) -> dict[str | None, Bools]:
        """Each split, and under None several together: those chosen, or else all but the training documents."""
        splits = self.corpus.splits
        if splits is None:
            return {}
        names = self.inputs.splits or tuple(splits.categories)
        pools: dict[str | None, Bools] = {name: np.asarray(splits == name) for name in names[:50]}
        together = self.inputs.splits or tuple(name for name in names if name != "train")
        return pools | ({None: in_splits(splits, together, len(splits))} if len(together) > 1 else {})

    def _ask_for_split(self, names: tuple[str, ...]) -> Refusal:
        return Refusal(
            _("{file} could be for any of the splits {splits}.").format(file=self.file.path, splits=join_names(names)),
            _("Choose one with --split."),
            Question("splits", self.file.path, names),
        )

    def _check_known(self, on: str, rows: Ints, keys: pa.ChunkedArray) -> None:
        unknown = np.flatnonzero(rows == UNKNOWN)
        counted = on == "id" and len(unknown) > 0 and self.inputs.join is None and self._counts_rows(keys)
        if not len(unknown) or (not counted and self.inputs.missing == "skip" and len(unknown) < len(rows)):
            return
        row = int(unknown[0])
        place, key = self.file.table.place(row), cells.shortened(keys[row].as_py())
        if on == "id":
            cause = ngettext(
                "{place}: the id “{key}” is not in the corpus.",
                "{place}: the id “{key}” is not in the corpus. In all, {count:,} are not.",
                len(unknown),
            )
        else:
            cause = ngettext(
                "{place}: the text “{key}” is not in the corpus.",
                "{place}: the text “{key}” is not in the corpus. In all, {count:,} are not.",
                len(unknown),
            )
        cause = cause.format(place=place, key=key, count=len(unknown))
        if len(unknown) == len(rows):
            raise self.ask_for_join(cause, self.other_joins(on))
        if counted:
            why = _("Both files have as many rows, and the ids of one only count them.")
            raise self.ask_for_join(join_sentences([cause, why]), ("row", "id"))
        remedy = _("Leave such rows out with --missing skip.")
        if on == "text" and (joins := self.other_joins(on)):  # its texts may be cut short, cleaned, or another column's
            raise self.ask_for_join(cause, joins, remedy)
        raise Refusal(cause, remedy, Question("missing", self.file.path, ("skip",)))

    def _counts_rows(self, theirs: pa.ChunkedArray) -> bool:
        """Whether one side's ids are just 0, 1, 2, … or 1, 2, 3, …, and match the other's only by chance."""
        sides = (ids for ids in (theirs, self.corpus.ids) if ids is not None)
        return self._fits_by_row() and any(_are_row_numbers(ids) for ids in sides)

    def _by_row(self) -> Match:
        if not self.file.table.ordered and not self.inputs.join:
            cause = _("The rows of {file} come in no order, so the corpus needs a column with the same ids.")
            raise Refusal(cause.format(file=self.file.path), _("If it has one, name it with --id."))
        if self.own.runs and len(self.file) == len(self.own.rows):
            return replace(self.own, on="row")
        rows, column = np.full(len(self.file), UNKNOWN), next(iter(run_columns(self.file, self.inputs.by)), None)
        runs = Runs.in_column(self.file, column) if column and not self._fits_by_row() else None
        for run in positions_by_code(runs.codes) if runs else [np.arange(len(self.file))]:
            given, documents = self._row_for_row(run)
            rows[given] = documents
        return Match("row", rows, runs)

    def _row_for_row(self, given: Ints) -> tuple[Ints, Ints]:
        ours, theirs = _split_names(self.corpus), _split_names(self.file)
        if ours is not None and theirs is not None:
            keys = Keys.of(ours, theirs.take(given))
            rows = keys.paired(self.everywhere)
            if (rows != UNKNOWN).all() and len(rows) == np.isin(keys.corpus, keys.file).sum():
                return given, rows
        table = self.corpus.table
        if not table.parts and len(given) == table.line_count:
            return given[np.asarray(table.lines) - 1], np.arange(len(table))
        pools = {name: pool for name, pool in self._pools().items() if name is not None or self.inputs.splits}
        options = self._without_blank_lines(given)
        for option in options:
            if len(option) == len(self.corpus):
                return option, np.arange(len(option))
            fitting = {name: pool for name, pool in pools.items() if pool.sum() == len(option)}
            if len(fitting) > 1:
                raise self._ask_for_split(tuple(filter(None, fitting)))
            if fitting:
                return option, np.flatnonzero(next(iter(fitting.values())))
        sizes = [f"{name}: {pool.sum():,}" for name, pool in pools.items() if name]
        cause = _("{file} has {rows:,} rows, but a join by row needs as many as the corpus has: {documents:,}.")
        if sizes:
            cause = _(
                "{file} has {rows:,} rows, but a join by row needs as many as the corpus has: {documents:,} ({splits})."
            )
        count = len(options[-1])
        cause = cause.format(file=self.file.path, rows=count, documents=len(self.corpus), splits=join_names(sizes))
        one_more = count - 1 in (len(self.corpus), *(pool.sum() for pool in pools.values()))
        header = _("If its first line is a header, use --header yes, or remove that line.") if one_more else ""
        raise self.ask_for_join(cause, self.other_joins("row"), header)

    def _without_blank_lines(self, given: Ints) -> list[Ints]:
        """Of one label a line, a blank line is a document without a prediction if the count needs it."""
        if len(self.file.table.columns) > 1 or self.file.table.scores:
            return [given]
        filled = np.flatnonzero(~cells.is_blank(next(iter(self.file.table.columns.values()))))
        last = int(filled[-1]) + 1 if len(filled) else 0
        return [given, *(given[:end] for end in range(min(len(given) - 1, last + 20), last - 1, -1)), given[filled]]


def _key_column(file: RoleTable) -> pa.ChunkedArray | None:
    if file.ids is not None or not file.roles.text:
        return file.ids
    return cells.trimmed(file.table.columns[file.roles.text])


def _are_row_numbers(ids: pa.ChunkedArray) -> bool:
    first = ids[0].as_py()
    return first in ("0", "1") and ids.equals(pa.chunked_array([np.arange(len(ids)) + int(first)]).cast(ids.type))


def _overlap(ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.is_in(ours, theirs.slice(0, 1000).combine_chunks())).as_py())
