"""From a corpus's edits to the files of its copy. A copy of tables is read back before it is offered."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.files import new_folder, replacing
from evenpoint.base.i18n import _, join_names
from evenpoint.base.progress import step
from evenpoint.data.corpus import Corpus, Source
from evenpoint.data.inputs import Reading
from evenpoint.data.vocabulary import Vocabulary
from evenpoint.readers.columns.gold import corpus_of
from evenpoint.readers.columns.label_column import LabelColumn
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.class_list import class_names, is_class_list
from evenpoint.readers.formats.folders import readable_names
from evenpoint.readers.io.storage import File, Folder, open_path
from evenpoint.readers.registry import read_table
from evenpoint.readers.table import RawTable
from evenpoint.report.writers.copying.class_folders import move_files
from evenpoint.report.writers.copying.columns import ColumnEditor
from evenpoint.report.writers.copying.edits import Changes
from evenpoint.report.writers.copying.layout import Layout, SourceTable
from evenpoint.report.writers.copying.lines import DecodedText
from evenpoint.report.writers.copying.part import Unsupported

_READ_ONLY_WORKBOOKS = re.compile(r"(?i)\.(xls|xlsb|ods)$")


@dataclass(frozen=True, eq=False)
class Files:
    """By its path in the copy, each file's new content, or its path in the source if it is unchanged."""

    contents: dict[str, bytes | str]
    source: File | Folder

    @property
    def is_folder(self) -> bool:
        return self.source.path.is_dir() or (isinstance(self.source, File) and len(self.contents) > 1)

    @property
    def suffix(self) -> str:
        if self.is_folder or isinstance(self.source, Folder):
            return "" if self.is_folder else ".zip"
        endings = Path(next(iter(self.contents))).suffixes
        return "".join(endings[-2:] if endings[-1:] == [".gz"] else endings[-1:]).lower()

    def save(self, target: Path, sources: Iterable[Path]) -> None:
        with (new_folder if self.is_folder else replacing)(target, sources) as draft:
            self.write(draft)

    def write(self, path: Path) -> None:
        """To a file, or into an empty folder."""
        files = ((name, self._data(name, done)) for done, name in enumerate(self.contents))
        if self.is_folder:
            for name, data in files:
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(data)
        elif isinstance(self.source, Folder):
            with zipfile.ZipFile(path, "w") as archive:
                for name, data in files:
                    archive.writestr(name, data, zipfile.ZIP_DEFLATED)
        else:
            path.write_bytes(next(files)[1])

    def _data(self, name: str, done: int) -> bytes:
        step(_("Writing {table}").format(table=self.source.path.name), done / len(self.contents))
        content = self.contents[name]
        return content if isinstance(content, bytes) else self.source.read(content)  # type: ignore[union-attr]


def copy_in_own_format(source: Corpus, edited: Corpus, path: Path, reading: Reading) -> tuple[Files, list[str]]:
    """The files, and what they cannot keep. Raises `Unsupported` rather than give a copy that reads otherwise."""
    read, bare, written, label_columns = _read_bare(path, reading, source.classes)
    edits, opened = Changes(source, bare, edited), open_path(path, reading.encoding)
    if not edits.fit_the_file(compare_texts=read.table.ordered):
        raise Unsupported
    contents: dict[str, bytes | str] = {}
    if isinstance(opened, Folder):
        contents = dict(zip(readable_names(opened.names, opened).to_pylist(), opened.names, strict=True))
    if read.table.ordered:
        layouts = [Layout(read, origins) for origins in _source_tables(read.table, opened, reading)]
        editor = ColumnEditor(read, layouts[0], edits)
        by_class = any(finding.code == "file-per-class" for finding in read.table.findings)
        by_split = by_class or len(layouts) > 1 or not editor.can_hold_splits()
        for layout in layouts:
            layout.plan_moves(edits, by_split, by_class)
        for part in (parts := [each.part for layout in layouts for each in layout.every]):
            part.name_classes(edits.spellings, edits.renamed)
        if not by_class:
            editor.write_labels([name for name in read.table.columns if name in label_columns], written.separators)
        if not by_split:
            editor.write_splits()
        for layout in layouts:
            layout.rearrange(edits)
            contents = {name: data for name, data in (contents | layout.files()).items() if name not in layout.emptied}
        losses = [*editor.losses, *(loss for part in parts for loss in part.losses)]
    else:
        losses = move_files(contents, edits)
    if edits.listed_names and not _update_class_list(contents, opened, edits):
        entries = [f"{spelling} = {name}" for spelling, name in edits.listed_names.items()]
        loss = _("The file holds numbers or codes, not names. Put these into its list of classes yourself: {entries}.")
        losses.append(loss.format(entries=join_names(entries, 30)))
    files = Files(contents, opened)
    if read.table.ordered:
        _read_back(files, reading, edits)
    return files, losses


def _read_bare(path: Path, reading: Reading, known: Sequence[str]) -> tuple[RoleTable, Corpus, LabelColumn, set[str]]:
    """Without any class list, so that labels are as the file spells them."""
    try:
        table = replace(read_table(path, reading), class_names={})
        read = RoleTable(table, replace(reading, classes=())).without_last_blank_lines()
        return read, *corpus_of(read, Vocabulary(False, [known]), known)
    except Refusal as refusal:
        raise Unsupported from refusal


def _source_tables(table: RawTable, opened: File | Folder, reading: Reading) -> list[list[SourceTable]]:
    """Those that hold the labels, and those that hold the texts where these are apart."""

    def origin(source: Source, lines: Ints | None) -> SourceTable:
        if isinstance(opened, File):
            return SourceTable(_READ_ONLY_WORKBOOKS.sub(".xlsx", opened.path.name), opened, source.sheet, lines)
        name = opened.names[0] if len(opened.names) == 1 else source.path.relative_to(opened.path).as_posix()
        if name not in opened.names:
            raise Unsupported
        return SourceTable(name, opened.file(name), source.sheet, lines)

    parts = table.parts or ((0, table.source),)
    labels = [origin(source, None if table.lines is None else table.lines[start:]) for start, source in parts]
    if not table.companions:
        return [labels]
    if len(table.companions) != len(parts) or not opened.path.is_dir():
        raise Unsupported
    texts = (read_table(path, reading) for path in table.companions)
    return [labels, [origin(each.source, each.lines) for each in texts]]


def _update_class_list(contents: dict[str, bytes | str], opened: File | Folder, edits: Changes) -> bool:
    """Rewrite the list inside a folder, if it has one. A new entry is made after the pattern of the last."""
    if isinstance(opened, File):
        return False
    for name in (name for name in opened.names if is_class_list(name.rpartition("/")[2])):
        if listed := class_names(file := opened.file(name)):
            text, (last, last_name) = DecodedText(file), list(listed.items())[-1]
            new = {listed[code]: new for code, new in edits.listed_names.items() if code in listed}
            words = "|".join(map(re.escape, sorted(listed.values(), key=len, reverse=True)))
            lines = re.sub(words, lambda found, new=new: new.get(found[0], found[0]), text.text).splitlines()  # type: ignore[misc]
            before, _old, after = text.text.strip().splitlines()[-1].rpartition(last_name)
            added = ((code, new) for code, new in edits.listed_names.items() if code not in listed)
            lines += [before.replace(last, code) + new + after.replace(last, code) for code, new in added]
            data = text.encode("".join(line + text.line_end for line in lines if line.strip()))
            rewritten = replace(file, open=partial(io.BytesIO, data), chosen_encoding=text.encoding)
            if class_names(rewritten) == listed | edits.listed_names:
                contents[name] = data
                return True
    return False


def _read_back(files: Files, reading: Reading, edits: Changes) -> None:
    if not files.contents:
        raise Unsupported
    with TemporaryDirectory() as folder:
        files.write(path := Path(folder, f"copy{files.suffix}"))
        if not edits.are_in(_read_bare(path, reading, edits.spellings)[1]):
            raise Unsupported
