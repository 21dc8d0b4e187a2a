"""From files to an evaluation."""

import os
import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.files import stamp
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.inputs import EVERY_SHEET, InputFile, Inputs
from evenpoint.joining.answer_columns import without_gold_marker
from evenpoint.joining.assembly import Assembly
from evenpoint.joining.placing import place_files
from evenpoint.joining.runs import split_by_model
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.label_column import with_gold_united
from evenpoint.readers.columns.names import find_column
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.class_list import names_in
from evenpoint.readers.io.storage import empty, refusing_unreadable
from evenpoint.readers.registry import read_table
from evenpoint.readers.table import RawTable


class ReadFiles:
    """Remembers the files that were read, as long as they do not change on disk. The window keeps one."""

    def __init__(self) -> None:
        self._files: dict[Path, tuple[Hashable, RoleTable]] = {}
        self._lock = threading.Lock()
        self.in_memory: dict[Path, RawTable] = {}  # what Python gave in place of a file
        self.names: dict[Path, str] = {}  # and what it called its models

    def open(self, file: InputFile) -> RoleTable:
        opened = self._read(file)
        if name := self.names.get(file.path):
            return replace(opened, table=replace(opened.table, source=replace(opened.table.source, name=name)))
        return opened

    def _read(self, file: InputFile) -> RoleTable:
        if (table := self.in_memory.get(file.path)) is not None:
            if not len(table):
                raise empty(file.path)
            return RoleTable(with_gold_united(table, file.reading.gold), file.reading)
        state = (file.reading, _state_of(file.path))
        with self._lock:
            known = self._files.get(file.path)
        if known and known[0] == state:
            return known[1]
        opened = _open(file)
        with self._lock:
            self._files[file.path] = (state, opened)
        return opened

    def keep_only(self, inputs: Inputs) -> None:
        with self._lock:
            self._files = {file.path: self._files[file.path] for file in inputs.files if file.path in self._files}


def _open(file: InputFile) -> RoleTable:
    return RoleTable(with_gold_united(read_table(file.path, file.reading), file.reading.gold), file.reading)


def _state_of(path: Path) -> Hashable:
    """Changes whenever the file, any file under the folder, or a class list beside it does."""
    with refusing_unreadable(path):
        states, folders = [stamp(path)], [path] if path.is_dir() else []
        while folders:
            step()
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    states.append((status.st_mtime_ns, status.st_size))
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry.path))
    return hash((*states, *names_in(path.parent, but=path).items()))


def load(inputs: Inputs, read: ReadFiles | None = None) -> Evaluation:
    """Reads and joins, or raises a `Refusal`. Without a corpus, the first prediction file's gold labels are one."""
    try:
        evaluation = assembly_of(inputs, read.open if read else _open).evaluation()
    except MemoryError as error:
        raise Refusal(_("There is not enough memory to read {file}.").format(file=inputs.files[-1].path)) from error
    if read:
        read.keep_only(inputs)
    return evaluation


def assembly_of(inputs: Inputs, open_file: Callable[[InputFile], RoleTable]) -> Assembly:
    if not inputs.files:
        raise Refusal(_("No file was given."), _("Name a corpus with --corpus, or a file of predictions."))
    # A file given twice is two models, so each needs an identity of its own.
    files = [open_file(file) for file in inputs.files]
    files = [replace(file) if file in files[:at] else file for at, file in enumerate(files)]
    check_named_columns(files)
    corpus = files.pop(0) if inputs.corpus else None
    if corpus is not None and (corpus.reading.predicted or corpus.reading.score):
        if files:  # those columns were meant for them
            corpus = RoleTable(corpus.table, replace(corpus.reading, predicted=(), score=()))
        else:
            files = [corpus]
            corpus = None
    names = {
        part: name for file in files for part, name in split_by_model(without_gold_marker(file), inputs.by).items()
    }
    if corpus is not None:
        return Assembly(corpus.without_last_blank_lines(), names, inputs)
    first = next((file for file in names if file.roles.gold or file.roles.label), next(iter(names)))
    return Assembly(max((part for part in names if part.table.source is first.table.source), key=len), names, inputs)


def check_named_columns(files: list[RoleTable]) -> None:
    """The command line names columns and sheets for all files at once. Each must be in one of them."""
    for file in files:
        alike = [other for other in files if other.reading == file.reading]
        for name in file.reading.named_columns:
            if all(other.column(name) is None for other in alike):
                columns = tuple(dict.fromkeys(column for other in alike for column in other.table.columns))
                cause, paths = _("There is no column “{name}” in {files}. There is {columns}."), (f.path for f in alike)
                cause = cause.format(name=name, files=join_names(list(map(str, paths))), columns=cells.quoted(columns))
                raise Refusal(cause, question=Question("gold", file.path, columns))
        sheets = tuple(sheet for other in alike for sheet in other.table.sheets)
        if file.reading.sheet and file.table.sheets and not find_column(file.reading.sheet, {*sheets, EVERY_SHEET}):
            cause = _("{file} has no sheet “{name}”. It has {sheets}.")
            cause = cause.format(file=file.path, name=file.reading.sheet, sheets=join_names(file.table.sheets))
            raise Refusal(cause, question=Question("sheet", file.path, file.table.sheets))


def with_files(inputs: Inputs, paths: Iterable[Path], read: ReadFiles | None = None) -> Inputs:
    """The inputs with some more files, each placed as the corpus or as predictions by what it holds.

    A new corpus replaces the open work. A file that cannot be read is placed all the same, and `load` says why.
    """
    return place_files(inputs, paths, (read or ReadFiles()).open)
