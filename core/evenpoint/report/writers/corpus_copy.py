"""The corrected corpus and the list of changes, for whoever takes the work over."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.texts import BATCH
from evenpoint.report.blocks import Column, Table
from evenpoint.report.writers.csv import write_csv
from evenpoint.report.writers.xlsx import add_sheet, new_workbook
from evenpoint.review.corrections import Corrections
from evenpoint.review.decision import Decision
from evenpoint.review.queue import join_labels

_OWN_NAMES = ("id", "text", "label", "split")  # in every language, since programs read them


def write_corpus(corpus: Corpus, path: Path, sources: Iterable[Path] = ()) -> None:
    """As JSON Lines, XLSX or CSV, by the name's ending. Every document is there, in the source's order."""
    if path.suffix.lower() == ".jsonl":
        with replacing(path, sources) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            for batch in _batches(corpus):
                file.writelines(_json_line(record) for record in batch.to_pylist())
        return
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise Refusal(_("{file} must end in .jsonl, .xlsx or .csv.").format(file=path))
    whole = pa.concat_tables(_batches(corpus))
    columns = [Column(name, _as_cells(whole[name]), "text") for name in whole.column_names]
    write_table(Table("corpus", corpus.name, columns), path, sources)


def write_table(table: Table, path: Path, sources: Iterable[Path] = ()) -> None:
    """As XLSX if the name ends so, or else as CSV."""
    if path.suffix.lower() == ".xlsx":
        with new_workbook(path, sources) as workbook:
            add_sheet(workbook, table.key, table)
    else:
        write_csv(table, path, sources)


def changes(corrections: Corrections) -> Table:
    """Every label that was changed, every note, and the decisions whose documents are gone."""
    latest = dict(corrections.history)
    noted = (replace(corrections.decided.get(row, latest[row]), note=latest[row].note) for row in sorted(latest))
    applied = [decision for decision in noted if decision.action == "relabel" or decision.note]
    outcomes = {"relabel": _("changed"), "keep": _("kept"), "skip": _("skipped")}
    status = [outcomes[decision.action] for decision in applied] + [_("not applied")] * len(corrections.unmatched)
    table = decisions_table("changes", _("Changes"), [*applied, *corrections.unmatched])
    return Table(table.key, table.title, [*table.columns[:3], Column(_("Status"), status, "text"), *table.columns[3:]])


def decisions_table(key: str, title: str, decisions: Sequence[Decision]) -> Table:
    cells = {
        _("Document"): [decision.document.name for decision in decisions],
        _("Before"): [join_labels(decision.document.labels) for decision in decisions],
        _("After"): [join_labels(decision.labels) for decision in decisions],
        _("Note"): [decision.note for decision in decisions],
        _("Author"): [decision.author for decision in decisions],
        _("Time (UTC)"): [decision.time.replace("T", " ").rstrip("Z") for decision in decisions],
        _("Text"): [decision.document.excerpt for decision in decisions],
    }
    if any(decision.document.split for decision in decisions):  # ids may recur across splits
        cells[_("Split")] = [decision.document.split or "" for decision in decisions]
    return Table(key, title, [Column(name, values, "text") for name, values in cells.items()])


def _batches(corpus: Corpus) -> Iterator[pa.Table]:
    names = pa.array(corpus.classes, pa.string())
    if corpus.multi_label:
        offsets = np.append(0, np.cumsum(corpus.gold.per_document)).astype(np.int32)
        labels = pa.ListArray.from_arrays(offsets, names.take(corpus.gold.codes))
    else:
        labels = names.take(pa.array(corpus.gold.single, mask=~corpus.labelled))
    columns = {"id": corpus.ids, "text": None, "label": labels, "split": corpus.splits}
    for name, column in corpus.columns.items():
        columns[_("{column} (source)").format(column=name) if name.strip().lower() in _OWN_NAMES else name] = column
    given = {name: column for name, column in columns.items() if column is not None}
    rest = pa.table({name: column if name == "label" else _strings(column) for name, column in given.items()})
    if corpus.texts is None:
        yield from (rest.slice(start, BATCH) for start in range(0, len(corpus), BATCH))
        return
    done = 0
    for texts in corpus.texts.batches():
        step(_("Writing {table}").format(table=corpus.name), done / len(corpus))
        yield rest.slice(done, len(texts)).add_column(int("id" in given), "text", texts.cast(pa.large_string()))
        done += len(texts)


def _strings(column: "pd.Series[str] | pd.Categorical") -> pa.Array:
    return pa.array(column).cast(pa.large_string())


def _json_line(record: dict[str, object]) -> str:
    # Some readers end a line at these three, which JSON allows as they are.
    line = json.dumps(record, ensure_ascii=False)
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085") + "\n"


def _as_cells(column: pa.ChunkedArray) -> list[str]:
    """Several labels become a JSON list, which no class name can be mistaken for."""
    if pa.types.is_list(column.type):
        return [json.dumps(labels, ensure_ascii=False) for labels in column.to_pylist()]
    return [cell or "" for cell in column.to_pylist()]
