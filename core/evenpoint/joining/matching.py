"""One prediction file against the corpus: on id, on text or by row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Ints
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.inputs import JOINS, Inputs
from evenpoint.data.texts import TextColumn
from evenpoint.joining.cross_checks import check_rows, check_texts
from evenpoint.joining.keys import UNKNOWN, Keys, are_distinct, as_paths_in, occurrences, text_keys
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import is_unnamed, plain
from evenpoint.readers.columns.role_table import RoleTable


@dataclass(frozen=True, eq=False)
class Match:
    on: Literal["id", "text", "row", "same file"]
    rows: Ints  # each file row's document, `UNKNOWN` where it is left out
    runs: pa.ChunkedArray | None = None  # each file row's run, where documents come once in each


def in_splits(splits: pd.Categorical | None, names: tuple[str, ...], documents: int) -> Bools:
    """The documents of these splits, or all if none is named."""
    return np.asarray(splits.isin(names)) if names and splits is not None else np.ones(documents, dtype=bool)


def check_ids(file: RoleTable, by: str | None) -> None:
    """An id need be unique only within its split and its group."""
    if file.ids is None or are_distinct(file.ids):
        return
    keys = Keys.of(file.ids, file.ids)
    for groups in (_split_names(file), _groups(file, by)):
        keys = keys if groups is None else keys.within(Keys.of(groups, groups))
    _refuse_repeats(file, (occurrences(keys.file) > 0) & ~cells.is_blank(file.ids))


def _refuse_repeats(file: RoleTable, again: Bools) -> None:
    if again.any() and file.ids is not None:
        row = int(again.argmax())
        raise Refusal(
            _("{place}: the id “{id}” is repeated.").format(
                place=file.table.place(row), id=cells.shortened(file.ids[row].as_py())
            ),
            _("If the rows are several runs, name their column with --by. To do without ids, use --join row."),
            Question("by", file.path, tuple(name for name in file.table.columns if name not in file.roles.taken)),
        )


def _split_names(file: RoleTable) -> pa.ChunkedArray | None:
    return None if file.splits is None else cells.strings(pa.array(file.splits))


def _groups(file: RoleTable, by: str | None) -> pa.ChunkedArray | None:
    column = file.column(by)
    return None if column is None else pc.utf8_trim_whitespace(cells.strings(column))


class Matcher:
    def __init__(self, corpus: RoleTable, file: RoleTable, inputs: Inputs) -> None:
        self.corpus, self.file, self.inputs = corpus, file, inputs
        self.everywhere = np.ones(len(corpus), dtype=bool)
        self.runs = _groups(file, inputs.by)

    def match(self) -> Match:
        match = self._match()
        if self.inputs.join is None and match.on != "text":
            (check_rows if match.on == "row" else check_texts)(self.corpus, self.file, match.rows)
        return match

    def _match(self) -> Match:
        wanted = self.inputs.join
        if wanted in (None, "id") and (ids := self._ids()):
            return self._on_keys("id", *ids)
        if wanted in (None, "text") and (texts := self._texts()):
            return self._on_keys("text", *texts)
        if wanted in (None, "row"):
            return self._by_row()
        cause = _("{file} cannot be joined on id: it and the corpus do not both have a column of ids.")
        if wanted == "text":
            cause = _("{file} cannot be joined on text: it and the corpus do not both have a column of texts.")
        raise Refusal(cause.format(file=self.file.path), _("Name it with --id or --text."), self._ask("join", JOINS))

    def _ask(self, option: str, choices: tuple[str, ...]) -> Question:
        return Question(option, self.file.path, choices)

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
        numbered = [plain(side.roles.id or "") in ("index", "idx") for side in (self.corpus, self.file)]
        return (
            None
            if numbered[0] != numbered[1] and not self.inputs.join and not _overlap(ours, theirs)
            else (ours, theirs)
        )

    def _texts(self) -> tuple[pa.ChunkedArray, pa.ChunkedArray] | None:
        alike = self.corpus.text_column if not is_unnamed(self.corpus.text_column or "") else None
        column = self.file.column(self.file.roles.text or alike)
        texts = self.file.table.texts or (None if column is None else TextColumn(cells.strings(column)))
        if self.corpus.texts is None or texts is None:
            return None
        return text_keys(self.corpus.texts), text_keys(texts)

    def _on_keys(self, on: Literal["id", "text"], ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> Match:
        keys = Keys.of(ours, theirs)
        if on == "id":
            keys = Keys(keys.corpus, np.where(cells.is_blank(theirs), UNKNOWN, keys.file))
        for mine, other in (
            (_split_names(self.corpus), _split_names(self.file)),
            (_groups(self.corpus, self.inputs.by), self.runs),
        ):
            if mine is not None and other is not None and keys.are_ambiguous(self.everywhere):
                keys = keys.within(Keys.of(mine, other))
        rows, runs = self._paired(on, keys), None
        if self.runs is not None and (rows == UNKNOWN).sum() > (keys.file == UNKNOWN).sum():
            rows, runs = rows.copy(), self.runs
            for run in self._each_run():
                rows[run] = self._paired(on, Keys(keys.corpus, keys.file[run]))
        if on == "id":
            _refuse_repeats(self.file, (rows == UNKNOWN) & (keys.file != UNKNOWN))
        self._check_known(on, rows, theirs)
        return Match(on, rows, runs)

    def _each_run(self) -> list[Ints]:
        _names, codes = cells.distinct(self.runs)
        return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])

    def _paired(self, on: str, keys: Keys) -> Ints:
        """Where a key recurs across splits, the predictions are for the splits that they fit."""
        anywhere = keys.paired(self.everywhere)
        if not keys.are_ambiguous(self.everywhere) or np.array_equal(keys.corpus, keys.file):
            return anywhere
        pool = self._fitting_pool(keys, on, anywhere)
        if on == "id" and keys.are_ambiguous(pool):
            check_ids(self.corpus, None)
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
            self._ask("splits", names),
        )

    def _check_known(self, on: str, rows: Ints, keys: pa.ChunkedArray) -> None:
        unknown = np.flatnonzero(rows == UNKNOWN)
        if not len(unknown) or (self.inputs.missing == "skip" and len(unknown) < len(rows)):
            return
        row = int(unknown[0])
        facts = {"place": self.file.table.place(row), "key": cells.shortened(keys[row].as_py()), "count": len(unknown)}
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
        if len(unknown) == len(rows):
            remedy = _("Choose another way with --join, or other columns with --id or --text.")
            raise Refusal(cause.format(**facts), remedy, self._ask("join", JOINS))
        remedy = _("Leave such rows out with --missing skip.")
        raise Refusal(cause.format(**facts), remedy, self._ask("missing", ("skip",)))

    def _by_row(self) -> Match:
        everything = np.arange(len(self.file))
        rows = np.full(len(self.file), UNKNOWN)
        repeated = self.runs is not None and len(self.file) > len(self.corpus)
        for run in self._each_run() if repeated else [everything]:
            given, documents = self._row_for_row(run)
            rows[given] = documents
        return Match("row", rows, self.runs if repeated else None)

    def _row_for_row(self, given: Ints) -> tuple[Ints, Ints]:
        ours, theirs = _split_names(self.corpus), _split_names(self.file)
        if ours is not None and theirs is not None:
            keys = Keys.of(ours, theirs.take(given))
            rows = keys.paired(self.everywhere)
            if (rows != UNKNOWN).all() and len(rows) == np.isin(keys.corpus, keys.file).sum():
                return given, rows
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
        cause = cause.format(
            file=self.file.path, rows=len(options[-1]), documents=len(self.corpus), splits=join_names(sizes)
        )
        raise Refusal(cause, question=self._ask("join", JOINS))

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


def _overlap(ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.is_in(ours, theirs.slice(0, 1000).combine_chunks())).as_py())
