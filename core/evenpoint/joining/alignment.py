"""The documents on which all models are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evenpoint.base.arrays import Bools, Ints, pair_keys
from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _, join_names, join_sentences, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Join
from evenpoint.data.finding import Finding, Selection
from evenpoint.data.inputs import JOINS, Inputs
from evenpoint.data.labels import Labels
from evenpoint.joining.keys import UNKNOWN
from evenpoint.joining.matching import Match, in_splits
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.role_table import RoleTable


@dataclass(frozen=True, eq=False)
class Alignment:
    rows: Ints  # of the corpus
    positions: list[Ints]  # for each file, its row for each of them, `UNKNOWN` where it has none
    joins: list[Join]
    findings: tuple[Finding, ...] = ()


def align(corpus: Corpus, matches: Sequence[Match], answered: Sequence[Bools], inputs: Inputs) -> Alignment:
    """`answered` are each file's rows that hold a prediction. A split that has none is not judged."""
    wanted = corpus.labelled & _touched(corpus, matches, answered, inputs)
    rows, positions = _slots(np.flatnonzero(wanted), matches, len(corpus))
    joins = [
        Join(match.on, int(np.count_nonzero(found != UNKNOWN)), len(rows))
        for match, found in zip(matches, positions, strict=True)
    ]
    return Alignment(rows, positions, joins)


def apply_missing_policy(
    alignment: Alignment, corpus: Corpus, files: Sequence[RoleTable], matches: Sequence[Match], inputs: Inputs
) -> Alignment:
    """With the user's decision about documents that have no prediction."""
    rows, positions, findings = alignment.rows, alignment.positions, []
    for file, match, found in zip(files, matches, positions, strict=True):
        missing = rows[found == UNKNOWN]
        if len(missing):
            findings.append(_missing(corpus, file, missing, len(rows), inputs))
        if match.on in ("id", "text") and (unknown := int(np.count_nonzero(match.rows == UNKNOWN))):
            text = ngettext(
                "{count:,} row of {file} is not in the corpus, and was left out.",
                "{count:,} rows of {file} are not in the corpus, and were left out.",
                unknown,
            )
            findings.append(Finding("unknown-documents", text.format(count=unknown, file=file.path.name)))
    if inputs.missing == "skip" and positions:
        complete = np.logical_and.reduce([found != UNKNOWN for found in positions])
        rows, positions = rows[complete], [found[complete] for found in positions]
    if not len(rows):
        cause = _("No labelled document of {corpus} is left to evaluate.").format(corpus=corpus.name)
        raise Refusal(cause, question=Question("splits", choices=corpus.split_names) if inputs.splits else None)
    return Alignment(rows, positions, alignment.joins, tuple(findings))


def _touched(corpus: Corpus, matches: Sequence[Match], answered: Sequence[Bools], inputs: Inputs) -> Bools:
    if corpus.splits is None or inputs.splits or not matches:
        return in_splits(corpus.splits, inputs.splits, len(corpus))
    touched = np.zeros(len(corpus.split_names) + 1, dtype=bool)  # the last is for documents in no split
    for match, given in zip(matches, answered, strict=True):
        touched[corpus.splits.codes[match.rows[given & (match.rows != UNKNOWN)]]] = True
    return touched[corpus.splits.codes]


def _slots(rows: Ints, matches: Sequence[Match], documents: int) -> tuple[Ints, list[Ints]]:
    """A document is judged once, or once in each run that has it. A file without runs answers for all of them."""
    with_runs = [match for match in matches if match.runs is not None]
    if not with_runs:
        return rows, [_inverse(match.rows, documents)[rows] for match in matches]
    names = pa.chunked_array([chunk for match in with_runs for chunk in match.runs.cast(pa.large_string()).chunks])  # type: ignore[union-attr]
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


def _missing(corpus: Corpus, file: RoleTable, missing: Ints, wanted: int, inputs: Inputs) -> Finding:
    facts = {"file": file.path.name, "count": len(missing), "wanted": wanted}
    if inputs.missing is None:
        cause = _("{file} has no prediction for {count:,} of {wanted:,} documents, such as {ids}.").format(
            **facts | {"file": file.path},
            ids=join_names([cells.shortened(name) for name in corpus.ids_of(missing[:3])]),
        )
        remedy = _("Count them as errors with --missing wrong, or leave them out with --missing skip.")
        raise Refusal(cause, remedy, Question("missing", file.path, ("wrong", "skip")))
    text = _("{file} has no prediction for {count:,} of {wanted:,} documents. They count as errors.")
    if inputs.missing == "skip":
        text = _("{file} has no prediction for {count:,} of {wanted:,} documents. They are left out for every model.")
    documents = Selection(_("Documents without a prediction in {file}").format(**facts), lambda: missing)
    return Finding("missing-predictions", text.format(**facts), documents=documents)


def differing(corpus: Corpus, match: Match, gold: Labels) -> tuple[Ints, int]:
    """The file's rows whose own gold labels are not the corpus's, and how many could be compared."""
    rows = np.flatnonzero((match.rows != UNKNOWN) & (gold.per_document > 0))
    rows = rows[corpus.labelled[match.rows[rows]]]
    return rows[~gold.take(rows).equals(corpus.gold.take(match.rows[rows]))], len(rows)


def check_gold(
    corpus: Corpus, file: RoleTable, match: Match, gold: Labels | None, classes: Sequence[str], ordered: bool
) -> tuple[Finding, ...]:
    """A file's own gold labels show whether the join is right."""
    wrong, compared = (np.arange(0), 0) if gold is None else differing(corpus, match, gold)
    if match.on == "row" and not ordered and compared < len(match.rows) and not len(wrong):
        cause = _(
            "{file} cannot be joined by row, because documents in folders have no order. "
            "It needs a column of ids (each document's path), of texts or of gold labels."
        )
        raise Refusal(cause.format(file=file.path))
    if gold is None or not len(wrong):
        return ()
    row = int(wrong[0])
    text = _(
        "{place}: the gold label is “{label}”, but “{other}” in the corpus. "
        "They differ in {count:,} of {compared:,} documents."
    ).format(
        place=file.table.place(row),
        label=" | ".join(classes[code] for code in gold.of(row)),
        other=" | ".join(classes[code] for code in corpus.gold.of(int(match.rows[row]))),
        count=len(wrong),
        compared=compared,
    )
    if match.on == "row" or len(wrong) * 10 > compared:
        cause = join_sentences([text, _("So the rows are in another order, or belong to another corpus.")])
        remedy = _("Choose another way with --join, or name indices with --classes.")
        raise Refusal(cause, remedy, Question("join", file.path, JOINS))
    documents = Selection(
        _("Other gold labels in {file}").format(file=file.path.name), lambda: np.unique(match.rows[wrong])
    )
    return (Finding("gold-differs", join_sentences([text, _("The corpus's labels are used.")]), documents=documents),)
