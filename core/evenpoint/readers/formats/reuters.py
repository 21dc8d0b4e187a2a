"""Reuters-21578: the original SGML files, and the layout in which `cats.txt` lists each file's classes."""

import html
import posixpath
import re

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import first_lines
from evenpoint.readers.io.file_texts import FileTexts, left_out
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import Role, Table

_CATS = "cats.txt"
_ROLES: dict[str, Role] = {"id": "id", "split": "split", "topics": "gold", "text": "text"}


def recognises_sgml(file: File) -> bool:
    return bool(re.match(r"\s*(?:<!DOCTYPE[^>]*>\s*)?<REUTERS\s", file.head))


def read_sgml(file: File, reading: Reading) -> Table:
    return _stories([file], file.source(_("Reuters SGML")))


def recognises_sgml_folder(folder: Folder) -> bool:
    return any(map(recognises_sgml, _sgml_files(folder)[:1]))


def read_sgml_folder(folder: Folder, reading: Reading) -> Table:
    return _stories(_sgml_files(folder), Source(folder.path, _("Reuters SGML")))


def _sgml_files(folder: Folder) -> list[File]:
    return [folder.file(name) for name in folder.names if name.lower().endswith((".sgm", ".sgml", ".sgm.gz"))]


def _stories(files: list[File], source: Source) -> Table:
    ids: list[str] = []
    splits, topics, texts = [], [], []
    for file in files:
        stories = re.split(r"<REUTERS\s", file.text())[1:]
        for story in stories or [""]:
            attributes = dict(re.findall(r'\b(\w+)="([^"]*)"', story.partition(">")[0]))
            if story.count("</REUTERS>") != 1 or "NEWID" not in attributes:
                cause = _("{file} is damaged or cut short, after {count:,} stories of the collection.")
                raise Refusal(cause.format(file=file.path, count=len(ids)))
            ids.append(attributes["NEWID"])
            splits.append(_mod_apte(attributes))
            topics.append(re.findall("<D>([^<]*)</D>", _element(story, "TOPICS")))
            texts.append(_text(_element(story, "TEXT")))
    columns = {"id": column_of(ids), "split": column_of(splits), "topics": column_of(topics), "text": column_of(texts)}
    return Table(source, columns, _ROLES)


def _mod_apte(attributes: dict[str, str]) -> str:
    lewis = attributes.get("LEWISSPLIT", "")
    return lewis.lower() if attributes.get("TOPICS") == "YES" and lewis in ("TRAIN", "TEST") else "unused"


def _element(markup: str, tag: str) -> str:
    return markup.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0]


def _text(markup: str) -> str:
    """The title and the body. A story that its makers could not take apart has neither."""
    parts = [part for tag in ("TITLE", "BODY") if (part := _element(markup, tag))]
    return html.unescape("\n".join(parts) or markup).strip()


def recognises_cats_folder(folder: Folder) -> bool:
    return _cats_in(folder) is not None


def read_cats_folder(folder: Folder, reading: Reading) -> Table:
    cats = _cats_in(folder) or _CATS
    prefix, present = cats[: -len(_CATS)], set(folder.names)
    entries = [(number, line.split()) for number, line in enumerate(folder.file(cats).text().split("\n"), 1)]
    entries = [(number, words) for number, words in entries if words]
    for number, (name, *_classes) in entries:
        if prefix + name not in present:
            cause = _("{file}, line {line}: there is no document “{name}”.")
            raise Refusal(cause.format(file=folder.path / cats, line=number, name=name))
    ids = [words[0] for _number, words in entries]
    names = [prefix + name for name in ids]
    unlisted = left_out([name for name in sorted(present.difference(names)) if "/" in name.removeprefix(prefix)])
    columns = {"id": column_of(ids), "topics": column_of([words[1:] for _number, words in entries])}
    if all(map(split_of, set(splits := [name.rpartition("/")[0] for name in ids]))):
        columns["split"] = column_of(splits)
    source = (texts := FileTexts(folder, names)).source(_("Files listed in cats.txt"))
    return Table(source, columns, {name: _ROLES[name] for name in columns}, texts=texts, findings=unlisted)


def recognises_cats(file: File) -> bool:
    listed = first_lines(file, 1) if file.name.lower() == _CATS and file.path.is_file() else []
    return any(re.match(r"(training|test)/\d+\s", line) and (file.path.parent / "test").is_dir() for line in listed)


def read_cats(file: File, reading: Reading) -> Table:
    return read_cats_folder(Folder(file.path.parent, reading.encoding), reading)


def _cats_in(folder: Folder) -> str | None:
    """A document may be called cats.txt too. The list is told by naming the files beside it."""
    for cats in [name for name in folder.names if name.endswith(_CATS) and posixpath.basename(name) == _CATS][:3]:
        listed = {cats[: -len(_CATS)] + line.split()[0] for line in first_lines(folder.file(cats))}
        if not listed.isdisjoint(folder.names):
            return cats
    return None
