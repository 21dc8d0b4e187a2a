"""The corrected corpus: as a copy of the user's own file, or as a plain table."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from evenpoint.base.arrays import Bools
from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.base.i18n import _, join_sentences
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus
from evenpoint.data.inputs import Reading
from evenpoint.data.texts import BATCH
from evenpoint.report.blocks import Column, Table
from evenpoint.report.writers.copying.part import Unsupported
from evenpoint.report.writers.csv import write_csv
from evenpoint.report.writers.text import escape_line_ends
from evenpoint.report.writers.xlsx import add_sheet, new_workbook

PLAIN = (".xlsx", ".csv", ".jsonl")
_AS_XLSX = (".xls", ".xlsb", ".ods")  # workbooks that cannot be written
_OWN_NAMES = ("id", "text", "label", "split")  # in every language, since programs read them


@dataclass(frozen=True, eq=False)
class CorpusCopy:
    """An edited corpus, ready to be saved."""

    suffix: str  # what its name must end in; empty for a folder
    losses: tuple[str, ...]  # what it cannot keep, in sentences, for the user to read first
    save: Callable[[Path, Iterable[Path]], None]  # given the target and the input files


def prepare_copy(source: Corpus, edited: Corpus, reading: Reading, suffix: str | None = None) -> CorpusCopy:
    """`edited` in the format and shape in which `source` was read, changed only where it was edited.

    It is the plain table of `write_corpus` instead if that is asked for, by another `suffix` than the source's, or if
    the source's shape cannot hold the edits.
    """
    from evenpoint.report.writers.copying.own_format import copy_in_own_format

    losses: list[str] = []
    suffix, origin = suffix and suffix.lower(), source.source
    own = "" if origin is None else origin.path.suffix.lower()
    if origin and origin.stamp and (suffix in (None, own) or suffix not in PLAIN or own in _AS_XLSX):
        try:
            files, losses = copy_in_own_format(source, edited, origin.path, reading)
        except Unsupported:
            loss = _("These edits cannot be written in the layout of {file}, or it has changed since it was read.")
            losses = [loss.format(file=origin.path.name)]
        else:
            if suffix is None or suffix == Path(f"copy{files.suffix}").suffix:
                return CorpusCopy(files.suffix, (*dict.fromkeys(losses), *_identity_losses(source, edited)), files.save)
            if suffix not in PLAIN or suffix == own:
                raise Refusal(_wrong_ending(origin.path, files.suffix))
            losses = []
    suffix = (own if own in PLAIN else ".xlsx") if suffix is None else suffix
    if suffix not in PLAIN:
        raise Refusal(join_sentences([*losses, _("A plain table's name must end in .xlsx, .csv or .jsonl.")]))
    losses.append(_("The copy is a plain table: id, text, label, split, and the other columns as text."))
    return CorpusCopy(suffix, (*losses, *_identity_losses(source, edited)), partial(write_corpus, edited))


def _wrong_ending(source: Path, suffix: str) -> str:
    own = _("This copy of {file} must end in {ending}.") if suffix else _("This copy of {file} is a folder.")
    plain = _("A plain table's name must end in .xlsx, .csv or .jsonl.")
    return join_sentences([own.format(file=source.name, ending=suffix), plain])


def _identity_losses(source: Corpus, edited: Corpus) -> Iterator[str]:
    if source.ids is None and not edited.kept.all():
        yield _("The documents have no ids, so predictions that are joined by row will not fit the shorter copy.")
    if source.ids is not None and edited.splits is not source.splits:
        before, after = (_repeated_ids(corpus, edited.kept) for corpus in (source, edited))
        if after > before:
            yield _("Ids that were unique only within their split now repeat: {count:,}.").format(count=after)


def _repeated_ids(corpus: Corpus, kept: Bools) -> int:
    splits = 0 if corpus.splits is None else corpus.splits.codes
    return int(pd.DataFrame({"id": corpus.ids, "split": splits})[kept].duplicated().sum())


def write_corpus(corpus: Corpus, path: Path, sources: Iterable[Path] = ()) -> None:
    """As a plain table in JSON Lines, XLSX or CSV, by the name's ending, in the source's order."""
    if path.suffix.lower() == ".jsonl":
        with replacing(path, sources) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            for batch in _kept_batches(corpus):
                lines = (json.dumps(record, ensure_ascii=False) for record in batch.to_pylist())
                file.writelines(escape_line_ends(line) + "\n" for line in lines)
        return
    if path.suffix.lower() not in PLAIN:
        raise Refusal(_("{file} must end in .jsonl, .xlsx or .csv.").format(file=path))
    whole = plain_table(corpus)
    columns = [Column(name, _as_cells(whole[name]), "text") for name in whole.column_names]
    write_table(Table("corpus", corpus.name, columns), path, sources)


def plain_table(corpus: Corpus) -> pa.Table:
    """Id, text, label, split and the other columns of the documents that are not dropped."""
    return pa.concat_tables(_kept_batches(corpus))


def write_table(table: Table, path: Path, sources: Iterable[Path] = ()) -> None:
    """As XLSX if the name ends so, or else as CSV."""
    if path.suffix.lower() == ".xlsx":
        with new_workbook(path, sources) as workbook:
            add_sheet(workbook, table.key, table)
    else:
        write_csv(table, path, sources)


def _kept_batches(corpus: Corpus) -> Iterator[pa.Table]:
    labels = corpus.gold.as_column(corpus.classes, as_lists=corpus.multi_label)
    columns = {"id": corpus.ids, "label": labels, "split": corpus.splits}
    for name, column in corpus.columns.items():
        columns[_("{column} (source)").format(column=name) if name.strip().lower() in _OWN_NAMES else name] = column
    given = {name: column for name, column in columns.items() if column is not None}
    rest = pa.table({name: column if name == "label" else _strings(column) for name, column in given.items()})
    if corpus.texts is None:
        yield from (rest.slice(at, BATCH).filter(corpus.kept[at : at + BATCH]) for at in range(0, len(corpus), BATCH))
        return
    done = 0
    for texts in corpus.texts.batches():
        step(_("Writing {table}").format(table=corpus.name), done / len(corpus))
        batch = rest.slice(done, len(texts)).add_column(int("id" in given), "text", texts.cast(pa.large_string()))
        yield batch.filter(corpus.kept[done : done + len(texts)])
        done += len(texts)


def _strings(column: "pd.Series[str] | pd.Categorical") -> pa.Array:
    return pa.array(column).cast(pa.large_string())


def _as_cells(column: pa.ChunkedArray) -> list[str]:
    """Several labels become a JSON list, which no class name can be mistaken for."""
    if pa.types.is_list(column.type):
        return [json.dumps(labels, ensure_ascii=False) for labels in column.to_pylist()]
    return [cell or "" for cell in column.to_pylist()]
