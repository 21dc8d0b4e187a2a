"""The documents on which all models are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evenpoint.base.arrays import Bools, Ints, is_every_row, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Join
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Inputs
from evenpoint.joining.keys import UNKNOWN
from evenpoint.joining.matching import Match, in_splits
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.role_table import RoleTable


@dataclass(frozen=True, eq=False)
class Alignment:
    """The evaluated documents, and where each file answers them."""

    rows: Ints  # of the corpus
    positions: list[Ints]  # for each file, its row for each of them, `UNKNOWN` where it has none
    joins: list[Join]


def align(corpus: Corpus, matches: Sequence[Match], has_prediction: Sequence[Bools], inputs: Inputs) -> Alignment:
    """`has_prediction` are each file's rows that hold a prediction. A split that has none is not judged.

    An unlabelled document keeps its predictions, for when it gets a label.
    """
    predicted = np.full(len(corpus) + 1, not matches)  # the last takes the rows that are left out
    for match, given in zip(matches, has_prediction, strict=True):
        predicted[match.rows[given]] = True
    wanted = (corpus.labelled | predicted[:-1]) & _touched(corpus, matches, has_prediction, inputs)
    rows, positions = _slots(np.flatnonzero(wanted), matches, len(corpus))
    judged = judged_by_default(corpus, rows, inputs)
    joins = [
        Join(match.on, int(np.count_nonzero(found[judged] != UNKNOWN)), int(np.count_nonzero(judged)))
        for match, found in zip(matches, positions, strict=True)
    ]
    return Alignment(rows, positions, joins)


def check_missing(
    alignment: Alignment, corpus: Corpus, files: Sequence[RoleTable], matches: Sequence[Match], inputs: Inputs
) -> list[Finding]:
    """Ask what is to become of documents that have no prediction. The scope applies the answer."""
    rows, positions, findings = alignment.rows, alignment.positions, []
    judged = judged_by_default(corpus, rows, inputs)
    for file, match, found in zip(files, matches, positions, strict=True):
        if inputs.missing is None and len(missing := rows[judged & (found == UNKNOWN)]):
            raise _ask_about_missing(corpus, file, missing, int(np.count_nonzero(judged)))
        if match.on in ("id", "text") and (unknown := int(np.count_nonzero(match.rows == UNKNOWN))):
            text = ngettext(
                "{count:,} row of {file} is not in the corpus, and was left out.",
                "{count:,} rows of {file} are not in the corpus, and were left out.",
                unknown,
            )
            findings.append(Finding("unknown-documents", text.format(count=unknown, file=file.path.name)))
    if files and not len(rows):
        cause = _("No labelled document of {corpus} is left to evaluate.").format(corpus=corpus.name)
        raise Refusal(cause, question=Question("splits", choices=corpus.split_names) if inputs.splits else None)
    return findings


def judged_by_default(corpus: Corpus, rows: Ints, inputs: Inputs) -> Bools:
    """Which of these rows count, unless the user chooses others later."""
    wanted = np.zeros(len(corpus), dtype=bool)
    wanted[rows] = True
    wanted &= corpus.labelled
    return (wanted if inputs.splits else corpus.held_out(wanted))[rows]


def _touched(corpus: Corpus, matches: Sequence[Match], has_prediction: Sequence[Bools], inputs: Inputs) -> Bools:
    if corpus.splits is None or inputs.splits or not matches:
        return in_splits(corpus.splits, inputs.splits, len(corpus))
    touched = np.zeros(len(corpus.split_names) + 1, dtype=bool)  # the last is for documents in no split
    for match, given in zip(matches, has_prediction, strict=True):
        touched[corpus.splits.codes[match.rows[given & (match.rows != UNKNOWN)]]] = True
    return touched[corpus.splits.codes]


def _slots(rows: Ints, matches: Sequence[Match], documents: int) -> tuple[Ints, list[Ints]]:
    """A document is judged once, or once in each run that has it. A file without runs answers for all of them."""
    with_runs = {match: match.runs.names for match in matches if match.runs}
    if not with_runs:
        return rows, [rows if is_every_row(m.rows, documents) else _inverse(m.rows, documents)[rows] for m in matches]
    names = pa.chunked_array([chunk for own in with_runs.values() for chunk in own.cast(pa.large_string()).chunks])
    runs = np.split(cells.distinct(names)[1], np.cumsum([len(match.rows) for match in with_runs])[:-1])
    keys = {match: pair_keys(match.rows, run) for match, run in zip(with_runs, runs, strict=True)}
    slots = np.unique(np.concatenate(list(keys.values())))
    slots = slots[np.isin(slots >> 32, rows)]
    slots = np.sort(np.concatenate([slots, np.setdiff1d(rows, slots >> 32) << 32]))

    def positions(match: Match) -> Ints:
        if match not in keys:
            return _inverse(match.rows, documents)[slots >> 32]
        order = np.argsort(keys[match])
        found = order[np.minimum(np.searchsorted(keys[match][order], slots), len(order) - 1)]
        return np.where(keys[match][found] == slots, found, UNKNOWN)

    return slots >> 32, [positions(match) for match in matches]


def _inverse(rows: Ints, documents: int) -> Ints:
    positions = np.full(documents + 1, UNKNOWN, dtype=np.int32)  # the last takes the rows that are left out
    positions[rows] = np.arange(len(rows), dtype=np.int32)
    return positions


def _ask_about_missing(corpus: Corpus, file: RoleTable, missing: Ints, wanted: int) -> Refusal:
    ids = join_names([cells.shortened(name) for name in corpus.ids_of(missing[:3])])
    cause = _("{file} has no prediction for {count:,} of {wanted:,} documents, such as {ids}.")
    remedy = _("Count them as errors with --missing wrong, or leave them out with --missing skip.")
    cause = cause.format(file=file.path, count=len(missing), wanted=wanted, ids=ids)
    return Refusal(cause, remedy, Question("missing", file.path, ("wrong", "skip")))
